"""When the rate tracker runs, when its rate is given, and when it overrules the beats."""

from collections.abc import Sequence
from enum import Enum, auto

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.manifest import TrackerThresholds
from ppg_sdk.rate_network import RateNetwork


class Following(Enum):
    ASLEEP = auto()
    """The network does not run: the beats are steady, or it has nothing to start from."""
    CHECKING = auto()
    """There are trusted beats, and it checks their rate."""
    CARRYING_ON = auto()
    """The beats have failed, and it follows on from their rate, for a while."""
    ALONE = auto()
    """The beats have failed, and the accelerometer lets it tell a stride from the pulse."""


def _near(probabilities: Sequence[float], rate_bpm: float, reach: int) -> range:
    place = round((rate_bpm - frontend.MIN_RATE_BPM) / frontend.RATE_BIN_BPM)
    return range(max(place - reach, 0), min(place + reach + 1, frontend.RATE_BINS))


def likeliest_rate(probabilities: Sequence[float]) -> tuple[float, float]:
    """The mean rate round the likeliest one, and the probability that lies there."""
    best = probabilities.index(max(probabilities[: frontend.RATE_BINS]))
    places = _near(
        probabilities,
        frontend.MIN_RATE_BPM + frontend.RATE_BIN_BPM * best,
        thresholds.NEAR_RATE_BINS,
    )
    total = moment = 0.0
    for place in places:
        total += probabilities[place]
        moment += probabilities[place] * place
    mean_place = moment / total if total else best
    return frontend.MIN_RATE_BPM + frontend.RATE_BIN_BPM * mean_place, total


class RateFollower:
    """Each second, call `start_second`, then `believes` if the beats give a rate, and then
    `fill_in` if they gave none or were not believed."""

    def __init__(
        self, core: frontend.Core, network: RateNetwork, fitted: TrackerThresholds
    ) -> None:
        self._core, self._network, self._fitted = core, network, fitted
        self.state = Following.ASLEEP
        self._probabilities: Sequence[float] = ()
        self._stepped_s = 0
        self._has_accelerometer = self._moving = False
        self._last_bpm, self._last_rate_s = 0.0, 0
        """The newest rate that was given, from the beats or from the tracker, and its time."""
        self._last_beats_s = 0
        self._last_motion_s = -100
        self._steady_s = 0

    def forget(self) -> None:
        self.state, self._last_bpm, self._steady_s, self._stepped_s = Following.ASLEEP, 0.0, 0, 0

    def _step(self) -> float:
        """Run the network, once a second at most. Returns the share that acceleration explains."""
        now_s, known_bpm = self._core.seconds, 0.0
        if self._stepped_s == now_s:
            return 0.0
        if now_s - self._stepped_s > thresholds.TRACKER_MEMORY_S:
            self._network.restart()
            if now_s - self._last_rate_s <= thresholds.TRACKER_MEMORY_S:
                known_bpm = self._last_bpm
        self._probabilities, explained = self._network.step(known_bpm)
        self._stepped_s = now_s
        return explained

    def start_second(self) -> bool:
        """Returns whether the motion is in the PPG, so that its beats may be strides."""
        motion_g = self._core.motion_g
        self._has_accelerometer, self._moving = motion_g >= 0, motion_g >= thresholds.MOVING_G
        if self._moving:
            self._last_motion_s = self._core.seconds
        return self._moving and self._step() >= thresholds.STRIDE_SHARE

    def believes(self, beats_bpm: float) -> bool:
        now_s = self._core.seconds
        holds_its_rate = abs(beats_bpm - self._last_bpm) <= thresholds.STEADY_WITHIN_BPM
        if holds_its_rate and self._last_beats_s == now_s - 1 and not self._moving:
            self._steady_s += 1
        else:
            self._steady_s = 0
        if self._steady_s >= thresholds.SLEEP_AFTER_S:
            self.state = Following.ASLEEP
        elif self._contradicts(beats_bpm):
            return False
        else:
            self.state = Following.CHECKING
        self._last_bpm, self._last_rate_s, self._last_beats_s = beats_bpm, now_s, now_s
        return True

    def _contradicts(self, beats_bpm: float) -> bool:
        self._step()
        if self._core.longest_s > thresholds.PAUSE_S and not self._moving:
            return False  # the spectrum shows the rate between pauses, which is not the heart rate
        places = _near(self._probabilities, beats_bpm, thresholds.AGREEING_RATE_BINS)
        least = self._fitted.contradicts_in_motion if self._moving else self._fitted.contradicts
        return sum(self._probabilities[places.start : places.stop]) < least

    def fill_in(self, doubtful_bpm: float) -> float | None:
        now_s = self._core.seconds
        can_carry_on = (
            self._last_bpm > 0
            and now_s - self._last_rate_s <= thresholds.CARRY_OVER_DOUBT_S
            and (
                self._has_accelerometer or now_s - self._last_beats_s <= thresholds.LONGEST_CARRY_S
            )
        )
        alone = (
            self._has_accelerometer and now_s - self._last_motion_s <= thresholds.FORGET_MOTION_S
        )
        if not (alone or can_carry_on or doubtful_bpm):
            self.state = Following.ASLEEP
            return None
        self._step()
        least = (
            self._fitted.with_acceleration
            if self._has_accelerometer
            else self._fitted.without_acceleration
        )
        rate_bpm, confidence = likeliest_rate(self._probabilities)
        if confidence < least or not thresholds.SLOWEST_BPM <= rate_bpm <= thresholds.FASTEST_BPM:
            return None
        if (
            abs(rate_bpm - doubtful_bpm) <= thresholds.LARGEST_STEP_BPM
            and confidence >= thresholds.CONFIRMS
        ):
            self._last_beats_s = now_s
        elif not alone and not (
            can_carry_on and abs(rate_bpm - self._last_bpm) <= thresholds.LARGEST_STEP_BPM
        ):
            return None
        self._last_bpm, self._last_rate_s = rate_bpm, now_s
        return rate_bpm
