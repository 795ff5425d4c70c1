"""Samples in, readings out."""

import os
from collections.abc import Sequence
from typing import ClassVar, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ppg_sdk import bundle, calibration, frontend
from ppg_sdk.arguments import (
    as_acceleration,
    as_curve,
    as_red,
    as_samples,
    number_between,
    one_of,
)
from ppg_sdk.decisions.reporting import Reporter
from ppg_sdk.decisions.vitals import CoreVitals, NetworkVitals
from ppg_sdk.errors import CalibrationError, SettingError
from ppg_sdk.indexes import IndexCheck
from ppg_sdk.network import Network
from ppg_sdk.rate_network import RateNetwork
from ppg_sdk.reading import Reading

RuntimeName = Literal["auto", "onnx", "tflite", "none"]
Polarity = Literal["auto", "upright", "inverted"]

_SIGNS = {"auto": 0, "upright": 1, "inverted": -1}
_LONGEST_HOP_S = 86_400
_LONGEST_SKIP_S = 40 * 86_400
_REPORTED_GAP_S = 120  # by then every episode and alarm of the pulse has ended
_MISSING = np.full(4096, np.nan)


class Stream:
    """One person's PPG from one sensor. Use each stream from one thread at a time.

    Args:
        sample_rate_hz: from 20 to 1000, whole or not.
        runtime: what runs the network. "none" gives beats, quality, heart rate and HRV alone.
        model: a bundle's folder, in place of the shipped one.
        hop_s: whole seconds from one reading to the next.
        polarity: "upright" if the signal rises with each beat. "auto" finds out.
        spo2_curve: the sensor's a, b and c, for SpO2 = a R^2 + b R + c. Without it there is none.
    """

    WAVEFORM_RATE_HZ: ClassVar[int] = frontend.RATE_HZ

    def __init__(
        self,
        sample_rate_hz: float,
        *,
        runtime: RuntimeName = "auto",
        model: str | os.PathLike[str] | None = None,
        hop_s: float = 1.0,
        polarity: Polarity = "auto",
        spo2_curve: Sequence[float] | None = None,
    ) -> None:
        self._curve = None if spo2_curve is None else as_curve(spo2_curve)
        self._rate_hz = number_between(
            "sample_rate_hz", sample_rate_hz, frontend.MIN_RATE_HZ, frontend.MAX_RATE_HZ
        )
        self._hop_s = int(number_between("hop_s", hop_s, 1, _LONGEST_HOP_S))
        if self._hop_s != hop_s:
            raise SettingError(f"hop_s must be a whole number of seconds, not {hop_s}")
        self._known_sign = _SIGNS[one_of("polarity", polarity, *_SIGNS)]
        one_of("runtime", runtime, "auto", "onnx", "tflite", "none")
        if not isinstance(model, str | os.PathLike | None):
            raise SettingError(f"model must be the path of a bundle's folder, not {model!r}")
        if runtime == "none" and model is not None:
            raise SettingError('runtime="none" runs no model, so it cannot be given one')
        self._model = None
        if runtime != "none":
            self._model = bundle.load(model, runtime)
        self.reset()

    def reset(self) -> None:
        """Start again for a new person: time returns to 0, and any cuff reading is forgotten."""
        self._core = core = frontend.Core(self._rate_hz)
        self._measurer: CoreVitals | NetworkVitals
        if self._model is None:
            self._measurer = CoreVitals(core, self._known_sign)
        else:
            network = Network(self._model.network, core)
            rates = (
                RateNetwork(self._model.rate_network, core) if self._model.rate_network else None
            )
            self._measurer = NetworkVitals(
                core, self._known_sign, network, rates, self._model.manifest
            )
        self._reporter = Reporter(core, self._measurer, self._hop_s, self._curve)
        self._tracker = self._reporter.tracker
        self._index = IndexCheck()
        self._unskipped_samples = 0.0  # the fraction that `skip` carries from call to call

    @property
    def sample_rate_hz(self) -> float:
        return self._rate_hz

    @property
    def runtime(self) -> str:
        """The one in use: "tflite", "onnx" or "none"."""
        return self._model.runtime if self._model else "none"

    @property
    def bundle_id(self) -> str | None:
        """Names the networks and their thresholds: it changes whenever the bundle does."""
        return self._model.id if self._model else None

    @property
    def rhythm_classes(self) -> tuple[str, ...]:
        """The keys of `Reading.rhythm_probabilities`."""
        return tuple(each.name for each in self._model.manifest.classes) if self._model else ()

    @property
    def polarity(self) -> Literal["upright", "inverted"] | None:
        """The polarity in use; None while "auto" has no pulse to tell it from."""
        sign = self._known_sign or self._tracker.sign
        if sign == 0:
            return None
        return "upright" if sign > 0 else "inverted"

    @property
    def waveform(self) -> NDArray[np.float32]:
        """Up to 10 s of the filtered, upright pulse at WAVEFORM_RATE_HZ, for a display.

        It ends at the last whole second, and is empty while there is nothing to filter.
        """
        samples = np.empty(10 * frontend.RATE_HZ, np.float32)
        count = self._core.waveform(samples) if self._tracker.finding.analysed else 0
        return samples[:count]

    @property
    def ratio_of_ratios(self) -> float | None:
        """The R behind the newest second's SpO2. It needs no curve, so it serves to fit one."""
        return self._reporter.ratio_of_ratios

    def push(
        self,
        samples: ArrayLike,
        *,
        red: ArrayLike | None = None,
        acceleration_g: ArrayLike | None = None,
    ) -> list[Reading]:
        """Take a number or a run of numbers, and return the readings that fall due.

        NaN and infinity are missing samples. With `red`, the samples are the infrared, and both
        are raw light. `acceleration_g` has a row of x, y and z for each sample, and a slower
        accelerometer leaves its other rows NaN.
        """
        if red is None and acceleration_g is None:
            if isinstance(samples, float) or (type(samples) is int and abs(samples) < 1e18):
                return self._reporter.end_second() if self._core.push_one(samples) else []
            if type(samples) is np.ndarray:
                return self._reporter.feed(as_samples(samples), None, None, False)
        array = as_samples(samples)
        reds = None if red is None else as_red(red, len(array))
        rows = None if acceleration_g is None else as_acceleration(acceleration_g, len(array))
        self._index.check(samples, self._rate_hz)
        return self._reporter.feed(array, reds, rows, False)

    def skip(
        self, duration_s: float, reason: Literal["gap", "sensor_off"] = "gap"
    ) -> list[Reading]:
        """Let time pass with no samples, and return the readings that fall due."""
        duration_s = number_between("duration_s", duration_s, 0, _LONGEST_SKIP_S)
        sensor_off = one_of("reason", reason, "gap", "sensor_off") == "sensor_off"
        self._index.forget()
        self._unskipped_samples += duration_s * self._rate_hz
        count = max(round(self._unskipped_samples), 0)
        self._unskipped_samples -= count
        readings: list[Reading] = []
        for done in range(0, count, len(_MISSING)):
            readings += self._reporter.feed(_MISSING[: count - done], None, None, sensor_off)
        return readings

    def leap(self, duration_s: float) -> list[Reading]:
        """As `skip`, but a long gap costs nothing: only its first and last minutes get readings."""
        duration_s = number_between("duration_s", duration_s, 0, _LONGEST_SKIP_S)
        leapt_s = int(duration_s - 2 * _REPORTED_GAP_S) // self._hop_s * self._hop_s
        if leapt_s <= 0:
            return self.skip(duration_s)
        readings = self.skip(_REPORTED_GAP_S)
        self._core.leap(leapt_s)
        return readings + self.skip(duration_s - leapt_s - _REPORTED_GAP_S)

    def correct_rate(self, sample_rate_hz: float) -> None:
        """Take a better measurement of the rate, within a tenth of the first, from here on."""
        rate_hz = number_between(
            "sample_rate_hz", sample_rate_hz, frontend.MIN_RATE_HZ, frontend.MAX_RATE_HZ
        )
        if not self._core.correct_rate(rate_hz):
            raise SettingError(f"{rate_hz:g} Hz is too far from the first rate: make a new stream")
        self._rate_hz = rate_hz

    def doubt_timing(self) -> None:
        """Say that a few samples were just lost, in unknown places.

        That would pass for an irregular pulse, so for the next 30 s there is only a heart rate.
        """
        self._reporter.doubt_timing()

    def flush(self) -> list[Reading]:
        """End of input: return a last reading, if there are whole seconds or an episode to end."""
        return self._reporter.flush()

    def calibrate_blood_pressure(self, systolic_mmhg: float, diastolic_mmhg: float) -> None:
        """Anchor blood pressure to a cuff reading taken now, for the next 30 minutes."""
        self._network_vitals.pressure.calibrate(systolic_mmhg, diastolic_mmhg, self._core.seconds)

    def save_calibration(self, subject_id: str) -> str:
        """The cuff readings in force, as JSON text that is dated by the wall clock."""
        cuffs = self._network_vitals.pressure.cuffs
        return calibration.dumps(cuffs, self._core.seconds, subject_id, str(self.bundle_id))

    def restore_calibration(
        self, saved: str, subject_id: str, *, unix_s: float | None = None
    ) -> None:
        """Take up saved readings, unless they lapsed or are another subject's or bundle's.

        `unix_s` stands in for the wall clock, when a recording is replayed.
        """
        self._network_vitals.pressure.take(
            calibration.loads(saved, self._core.seconds, subject_id, str(self.bundle_id), unix_s)
        )

    @property
    def pressure_inputs(self) -> list[float]:
        """What the newest blood pressure was made from, for fitting a bundle."""
        return self._network_vitals.pressure_inputs

    @property
    def _network_vitals(self) -> NetworkVitals:
        if not isinstance(self._measurer, NetworkVitals):
            raise CalibrationError('runtime="none" gives no blood pressure to calibrate')
        return self._measurer


class _Settings(TypedDict, total=False):
    runtime: RuntimeName
    model: str | os.PathLike[str] | None
    hop_s: float
    polarity: Polarity
    spo2_curve: Sequence[float] | None


def analyze(
    samples: ArrayLike,
    sample_rate_hz: float,
    *,
    red: ArrayLike | None = None,
    acceleration_g: ArrayLike | None = None,
    **settings: Unpack[_Settings],
) -> list[Reading]:
    """Every reading of a whole recording. The keywords are those of `Stream` and its `push`."""
    stream = Stream(sample_rate_hz, **settings)
    return stream.push(samples, red=red, acceleration_g=acceleration_g) + stream.flush()


def find_pulse(samples: ArrayLike, sample_rate_hz: float) -> tuple[float, float]:
    """How much of a signal holds a usable pulse, from 0 to 1, and its median rate in bpm or NaN."""
    readings = analyze(samples, sample_rate_hz)[frontend.ACQUIRE_S - 1 :]
    found = [reading for reading in readings if reading.heart_rate_bpm]
    if not found:
        return 0.0, np.nan
    rate_bpm = np.median(np.array([reading.heart_rate_bpm for reading in found]))
    return sum(reading.quality for reading in found) / len(readings), float(rate_bpm)
