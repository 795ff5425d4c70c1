"""The values of a reading, from the core's summary and the network's outputs."""

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.breathing import supported_respiratory_rate_bpm
from ppg_sdk.decisions.core_tracker import CoreTracker
from ppg_sdk.decisions.network_tracker import NetworkTracker
from ppg_sdk.decisions.pressure import PressureEstimator
from ppg_sdk.decisions.quality import holds_a_pause, sigmoid
from ppg_sdk.decisions.rate_follower import RateFollower
from ppg_sdk.decisions.rhythm import Labelling, RhythmLabeller, Window
from ppg_sdk.decisions.seconds import RecentSeconds
from ppg_sdk.decisions.tracking import Tracking
from ppg_sdk.manifest import Manifest
from ppg_sdk.network import PRESSURES, Network
from ppg_sdk.rate_network import RateNetwork
from ppg_sdk.reading import BloodPressure, Probabilities, Status


class Vitals:
    """The fields of `Reading` from heart rate to blood pressure. Each is None until it is set."""

    def __init__(self, heart_rate_bpm: float | None = None) -> None:
        self.heart_rate_bpm = heart_rate_bpm
        self.sdnn_ms: float | None = None
        self.rmssd_ms: float | None = None
        self.pnn50_percent: float | None = None
        self.respiratory_rate_bpm: float | None = None
        self.rhythm_probabilities: Probabilities | None = None
        self.rhythm: str | None = None
        self.blood_pressure: BloodPressure | None = None


NO_VITALS = Vitals()


def _of_trusted_beats(core: frontend.Core, heart_rate_bpm: float) -> Vitals:
    vitals = Vitals(heart_rate_bpm)
    if core.cover_s >= thresholds.SHORTEST_WINDOW_COVER_S:
        vitals.sdnn_ms, vitals.rmssd_ms = core.sdnn_ms, core.rmssd_ms
        vitals.pnn50_percent = core.pnn50_percent
    return vitals


class CoreVitals:
    """What the C core alone can give."""

    rhythm_is_abnormal = False

    def __init__(self, core: frontend.Core, known_sign: int) -> None:
        self._core = core
        self.tracker = CoreTracker(core, known_sign)

    def measure(self) -> Vitals:
        """Call once a second, after the tracker has advanced."""
        if self.tracker.status is not Status.OK:
            return NO_VITALS
        return _of_trusted_beats(self._core, self._core.pulse_rate_bpm)


class NetworkVitals:
    def __init__(
        self,
        core: frontend.Core,
        known_sign: int,
        network: Network,
        rate_network: RateNetwork | None,
        manifest: Manifest,
    ) -> None:
        self._core, self._network, self._fitted = core, network, manifest.thresholds
        self._shape = core.shape  # a view, which the core keeps up to date
        self._rhythm = RhythmLabeller(manifest)
        follower = None
        if rate_network and manifest.tracker:
            follower = RateFollower(core, rate_network, manifest.tracker)
        self.tracker = NetworkTracker(core, known_sign, network, manifest.thresholds, follower)
        self.pressure = PressureEstimator(manifest)
        self._reshaped: list[float] = []  # the newest few probabilities
        self._is_reshaped = False
        self._swaying = RecentSeconds()

    @property
    def rhythm_is_abnormal(self) -> bool:
        return self._rhythm.state is Labelling.ABNORMAL

    @property
    def pressure_inputs(self) -> list[float]:
        return [*self._network.estimates[: len(PRESSURES)], *self._shape.tolist()]

    def measure(self) -> Vitals:
        """Call once a second, after the tracker has advanced."""
        core, tracker = self._core, self.tracker
        self._swaying.add(core.motion_g >= thresholds.SWAYING_G)
        if tracker.state is not Tracking.LOCKED:
            self._rhythm.forget()
        if tracker.status is not Status.OK:
            self.pressure.withhold(tracker.status, core.seconds)
            if tracker.status is Status.RATE_ONLY:
                return Vitals(tracker.heart_rate_bpm)
            return NO_VITALS

        self._network.estimate()
        heart_rate_bpm = tracker.heart_rate_bpm
        vitals = _of_trusted_beats(core, heart_rate_bpm)
        vitals.respiratory_rate_bpm = self._respiratory_rate_bpm()
        vitals.rhythm_probabilities, vitals.rhythm = self._measure_rhythm(heart_rate_bpm)
        self._note_reshaping()
        if vitals.rhythm_probabilities is not None and self._supports_pressure(heart_rate_bpm):
            estimates = self._network.estimates
            vitals.blood_pressure = self.pressure.estimate(self._shape, estimates, core.seconds)
        else:
            self.pressure.withhold(tracker.status, core.seconds)
        return vitals

    def _respiratory_rate_bpm(self) -> float | None:
        if self._swaying.count(frontend.WINDOW_S) >= thresholds.MOST_SWAYING_S:
            return None
        probabilities = self._network.breathing
        return supported_respiratory_rate_bpm(self._core, probabilities, self._fitted.breathing)

    def _measure_rhythm(self, heart_rate_bpm: float) -> tuple[Probabilities | None, str | None]:
        core, usable_s = self._core, self.tracker.usable.count(frontend.WINDOW_S)
        now_s = core.seconds
        if now_s < thresholds.FIRST_RHYTHM_S or usable_s < thresholds.FEWEST_USABLE_FOR_RHYTHM_S:
            return None, None
        probabilities = self._rhythm.probabilities(self._network.estimates[len(PRESSURES) :])
        self.tracker.in_af = probabilities.get("af", 0) > thresholds.AF_LIKELY
        unevenness = core.rmssd_ms * core.pulse_rate_bpm / 60_000
        alternates = (
            unevenness >= thresholds.BIGEMINY_FROM
            and core.rmssd_ms >= thresholds.ALTERNATING_FROM * core.sdnn_ms
        )
        with_most_lost_bpm = (1 + thresholds.MOST_LOST_IN_SINUS) * core.pulse_rate_bpm
        window = Window(
            heart_rate_bpm,
            unevenness,
            core.rate_jump,
            clean_share=usable_s / min(now_s, frontend.WINDOW_S),
            has_pause=holds_a_pause(core),
            loses_beats=heart_rate_bpm > with_most_lost_bpm,
            alternates=alternates,
            is_erratic=unevenness >= thresholds.REGULAR_BELOW and self._ignores_breathing(),
        )
        return probabilities, self._rhythm.label(probabilities, window)

    def _ignores_breathing(self) -> bool:
        if self._core.cover_s < thresholds.SHORTEST_ERRATIC_COVER_S:
            return False
        swing = self._core.features[frontend.SINUS_ARRHYTHMIA_FEATURE]
        return bool(swing < thresholds.FOLLOWS_BREATHING_FROM)

    def _supports_pressure(self, heart_rate_bpm: float) -> bool:
        """Pressure is read from the pulse's shape, so that must be whole, and of a known kind."""
        if self._shape.item(-1) == 0:  # it is all 0 until two beats have been alike
            return False
        if self._core.clipped_share > thresholds.MOST_CLIPPED or self._is_reshaped:
            return False
        return thresholds.SLOWEST_PRESSURE_BPM <= heart_rate_bpm <= thresholds.FASTEST_PRESSURE_BPM

    def _note_reshaping(self) -> None:
        if self._fitted.reshaped is not None:
            self._reshaped.append(sigmoid(self._network.quality_outputs[3]))
            del self._reshaped[: -frontend.RATE_WINDOW_S]
            self._is_reshaped = sum(self._reshaped) >= self._fitted.reshaped * len(self._reshaped)
