"""A stream counts samples, so it refuses a pandas Series whose time index says something else."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppg_sdk.errors import SampleError

_ADVICE = "use ppg_analysis.process, which follows it, or pass .to_numpy() to ignore it"
_RATE_TOLERANCE = 0.03
_ROUNDING_S = 0.001
_UNITS_S = 1, 1e-3, 1e-6, 1e-9, 60  # that bare numbers may be in
_TIME_NAME = re.compile(r"(?i)^(t|ts|ms|s)($|_)|time|sec|milli|stamp")


def _times_s(index: Any, rate_hz: float) -> NDArray[np.float64] | None:
    """None if it only numbers the rows."""
    kind = index.dtype.kind
    if kind in "mM":
        values = (index.tz_convert(None) if getattr(index, "tz", None) else index).to_numpy()
        durations = values - np.datetime64(0, "s") if kind == "M" else values
        return np.asarray(durations / np.timedelta64(1, "s"))
    is_time = kind == "f" or (kind in "iu" and _TIME_NAME.search(str(index.name)))
    if not is_time or len(index) < 2:
        return None
    numbers: NDArray[np.float64] = np.asarray(index, float)
    if (step := abs(float(np.nanmedian(np.diff(numbers))))) == 1:
        return numbers / rate_hz
    return numbers * min(
        _UNITS_S, key=lambda unit_s: abs(math.log(step * unit_s * rate_hz + 1e-30))
    )


class IndexCheck:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._last_s: list[float] = []  # of the push before

    def check(self, samples: object, rate_hz: float) -> None:
        """Raises SampleError."""
        index = getattr(samples, "index", None)
        times_s = _times_s(index, rate_hz) if hasattr(index, "dtype") else None
        if times_s is None or len(times_s) == 0:
            self.forget()
            return
        steps_s, period_s = np.diff(np.r_[self._last_s, times_s]), 1 / rate_hz
        usual_s = float(np.median(steps_s)) if len(steps_s) > 2 else period_s
        if not np.all(abs(steps_s - usual_s) <= max(usual_s / 2, 1.01 * _ROUNDING_S)):
            raise SampleError(f"the samples' time index is uneven, or has gaps: {_ADVICE}")
        slack_s = _RATE_TOLERANCE * len(steps_s) * period_s + max(period_s / 2, _ROUNDING_S)
        if abs(steps_s.sum() - len(steps_s) * period_s) > slack_s:
            own = f"{1 / steps_s.mean():.4g} Hz" if steps_s.mean() > 0 else "no rate"
            raise SampleError(f"the samples' time index gives {own}, not {rate_hz:g} Hz: {_ADVICE}")
        self._last_s = [float(times_s[-1])]
