"""The values of a reading, from the core's summary and the network's outputs."""

from collections.abc import Sequence
from typing import NamedTuple

from ppg_sdk import frontend
from ppg_sdk.decisions.pressure import PressureEstimator
from ppg_sdk.decisions.quality import NetworkJudge
from ppg_sdk.decisions.rhythm import RhythmLabeller
from ppg_sdk.decisions.tracking import FASTEST_BPM, Tracker
from ppg_sdk.manifest import Manifest
from ppg_sdk.network import PRESSURES, Network
from ppg_sdk.reading import BloodPressure, Probabilities, Status

_SHORTEST_WINDOW_S = 20  # of whole beat intervals behind a 30 s statistic
_FIRST_RHYTHM_S = 10
_FEWEST_RHYTHM_S = 6  # usable seconds
_FAINTEST_BREATH = 0.01  # sampling alone makes identical beats swing nearly this much
_BEATS_PER_BREATH = 2  # fewer cannot sample a breath


class Vitals(NamedTuple):
    """The fields of `Reading` from heart rate to blood pressure, in its order."""

    heart_rate_bpm: float | None = None
    sdnn_ms: float | None = None
    rmssd_ms: float | None = None
    pnn50_percent: float | None = None
    respiratory_rate_bpm: float | None = None
    rhythm_probabilities: Probabilities | None = None
    rhythm: str | None = None
    blood_pressure: BloodPressure | None = None


NO_VITALS = Vitals()


def _variability(core: frontend.Core) -> tuple[float | None, float | None, float | None]:
    if core.cover_s < _SHORTEST_WINDOW_S:
        return None, None, None
    return core.sdnn_ms, core.rmssd_ms, core.pnn50_percent


def respiratory_rate(probabilities: Sequence[float]) -> tuple[float, float]:
    """The median, which errs least where two rates compete, and the probability near it."""
    place, wanted = 0, 0.5
    while wanted > probabilities[place]:
        wanted -= probabilities[place]
        place += 1
    part = wanted / probabilities[place]
    near = sum(probabilities[max(place - 2, 0) : place + 3])
    return frontend.MIN_BREATH_BPM + min(max(place + part - 0.5, 0), frontend.BREATH_BINS - 1), near


class CoreVitals:
    """What the C core alone can give."""

    abnormal = False

    def __init__(self, core: frontend.Core) -> None:
        self._core = core

    def measure(self, tracker: Tracker) -> Vitals:
        if tracker.status is not Status.OK:
            return NO_VITALS
        return Vitals(self._core.pulse_rate_bpm, *_variability(self._core))


class NetworkVitals:
    def __init__(
        self, core: frontend.Core, network: Network, judge: NetworkJudge, manifest: Manifest
    ) -> None:
        self._judge, self._shape = judge, core.shape
        self._core, self._network, self._thresholds = core, network, manifest.thresholds
        self._rhythm = RhythmLabeller(manifest)
        self.pressure = PressureEstimator(manifest)

    @property
    def abnormal(self) -> bool:
        """Of the last rhythm label."""
        return self._rhythm.abnormal

    @property
    def pressure_inputs(self) -> list[float]:
        return [*self._network.estimates[: len(PRESSURES)], *self._shape.tolist()]

    def measure(self, tracker: Tracker) -> Vitals:
        """Call once a second."""
        core = self._core
        if tracker.status is not Status.OK:
            if not tracker.sign:
                self._rhythm.forget()
            self.pressure.withhold(tracker.status, core.seconds)
            return NO_VITALS

        estimates = self._network.estimates
        heart_rate_bpm = min(
            core.pulse_rate_bpm + 60 * self._judge.lost_beats / core.rate_cover_s, FASTEST_BPM
        )
        usable_s = tracker.usable.bit_count()
        probabilities = rhythm = pressure = None
        if core.seconds >= _FIRST_RHYTHM_S and usable_s >= _FEWEST_RHYTHM_S:
            probabilities = self._rhythm.probabilities(estimates[len(PRESSURES) :])
            rhythm = self._rhythm.label(
                probabilities,
                heart_rate_bpm,
                core.rmssd_ms,
                core.rate_jump,
                usable_s / min(core.seconds, frontend.WINDOW_S),
            )
        if probabilities and self._shape[-1]:  # which is 0 until two beats have been alike
            pressure = self.pressure.estimate(self._shape, estimates, core.seconds)
        else:
            self.pressure.withhold(tracker.status, core.seconds)
        return Vitals(
            heart_rate_bpm,
            *_variability(core),
            self._respiratory_rate_bpm(),
            probabilities,
            rhythm,
            pressure,
        )

    def _respiratory_rate_bpm(self) -> float | None:
        if self._core.cover_s < _SHORTEST_WINDOW_S or self._core.breath_depth < _FAINTEST_BREATH:
            return None
        rate_bpm, confidence = respiratory_rate(self._network.breathing.data)
        sampled = _BEATS_PER_BREATH * rate_bpm <= self._core.pulse_rate_bpm
        return rate_bpm if sampled and confidence >= self._thresholds.breathing else None
