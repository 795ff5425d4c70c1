"""SpO2, from the ratio of ratios at trusted beats and the sensor's own curve."""

from statistics import median

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.beats import FoundBeat

Curve = tuple[float, float, float]
"""SpO2 in percent is a R^2 + b R + c, where R is the ratio of ratios."""


def on_curve(curve: Curve, ratio: float) -> float | None:
    """None where the curve does not reach: SpO2 falls as the ratio rises, and has its limits."""
    a, b, c = curve
    percent = a * ratio * ratio + b * ratio + c
    if 2 * a * ratio + b >= 0:
        return None
    if not thresholds.LOWEST_SPO2_PERCENT <= percent <= thresholds.HIGHEST_SPO2_PERCENT:
        return None
    return min(percent, 100.0)


def beat_ratio(core: frontend.Core, beat: FoundBeat) -> float | None:
    """Over the interval that ends at the beat. None if the lights do not show the same pulse."""
    time_s, interval_s, amplitude = beat
    if not 0 < interval_s <= thresholds.LONGEST_SPO2_BEAT_S:
        return None
    ratio, correlation, swing, perfusion = core.compare_lights(time_s - interval_s, time_s)
    if correlation < thresholds.LIGHTS_AGREE_FROM or perfusion > thresholds.LARGEST_PERFUSION:
        return None
    if swing > thresholds.LARGEST_SWING * amplitude:
        return None
    return ratio


class RatioOfRatios:
    def __init__(self, core: frontend.Core) -> None:
        self._core = core
        self._times_s: list[float] = []
        self._ratios: list[float] = []

    def advance(self, beats: list[FoundBeat], is_ok: bool) -> float | None:
        """Take a second's reported beats, and return the ratio if they support one."""
        now_s = self._core.seconds
        if not is_ok or self._core.motion_g >= thresholds.SPO2_MOTION_G:
            self._times_s.clear()
            self._ratios.clear()
            return None
        for beat in beats:
            if (ratio := beat_ratio(self._core, beat)) is not None:
                self._times_s.append(beat[0])
                self._ratios.append(ratio)
        while self._times_s and self._times_s[0] < now_s - thresholds.SPO2_WINDOW_S:
            del self._times_s[0], self._ratios[0]

        if len(self._ratios) < thresholds.FEWEST_SPO2_BEATS:
            return None
        if self._times_s[-1] < now_s - thresholds.NEWEST_SPO2_BEAT_S:
            return None
        middle = median(self._ratios)
        spread = median([abs(each - middle) for each in self._ratios])
        return middle if spread <= thresholds.WIDEST_RATIO_SPREAD * middle else None
