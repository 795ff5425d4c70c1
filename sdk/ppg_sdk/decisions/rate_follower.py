"""When the rate tracker runs, when its rate is given, and when it overrules the beats."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.quality import holds_a_pause
from ppg_sdk.manifest import TrackerThresholds
from ppg_sdk.rate_network import RateNetwork


class Following(Enum):
    ASLEEP = auto()
    """The network does not run: the beats go on at rest, or it has nothing to start from."""
    CHECKING = auto()
    """The beats are new, or the sensor moves, so it checks their rate."""
    CARRYING_ON = auto()
    """The beats have failed, and it follows on from the last rate, in small steps."""
    ALONE = auto()
    """The beats have failed, and the accelerometer lets it tell a stride from the pulse."""


class _Rate(NamedTuple):
    bpm: float
    time_s: float


_NO_RATE = _Rate(0, -math.inf)


def _near(rate_bpm: float, reach: int) -> range:
    place = round((rate_bpm - frontend.MIN_RATE_BPM) / frontend.RATE_BIN_BPM)
    return range(max(place - reach, 0), min(place + reach + 1, frontend.RATE_BINS))


def likeliest_rate(probabilities: Sequence[float]) -> tuple[float, float]:
    """The mean rate round the likeliest one, and the probability that lies there."""
    best = probabilities.index(max(probabilities[: frontend.RATE_BINS]))
    places = _near(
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
        self._last_motion_s = self._last_fit_s = -math.inf
        self._last = self._last_from_beats = _NO_RATE
        """The newest rate that was given, and the newest that came from trusted beats."""
        self._had_pause = False
        self._absence = thresholds.FIRST_ABSENCE
        """The recent mean of the network's probability that there is no pulse."""

    def forget(self) -> None:
        self._last = self._last_from_beats = _NO_RATE
        self.state, self._stepped_s = Following.ASLEEP, 0

    def _step(self) -> float:
        """Run the network, once a second at most. Returns the share that acceleration explains."""
        now_s, known_bpm = self._core.seconds, 0.0
        if self._stepped_s == now_s:
            return 0.0
        if now_s - self._stepped_s > thresholds.TRACKER_MEMORY_S:
            self._network.restart()
            self._absence = thresholds.FIRST_ABSENCE
            if now_s - self._last.time_s <= thresholds.TRACKER_MEMORY_S:
                known_bpm = self._last.bpm
        self._probabilities, explained = self._network.step(known_bpm)
        self._absence += (self._probabilities[-1] - self._absence) / thresholds.ABSENCE_MEMORY_S
        self._stepped_s = now_s
        return explained

    def start_second(self) -> bool:
        """Returns whether the motion is in the PPG, so that its beats may be strides."""
        self._probabilities = ()
        motion_g = self._core.motion_g
        self._has_accelerometer, self._moving = motion_g >= 0, motion_g >= thresholds.MOVING_G
        if not self._moving:
            return False
        self._last_motion_s = float(self._core.seconds)
        return self._step() >= thresholds.STRIDE_SHARE

    def believes(self, beats_bpm: float) -> bool:
        now_s = self._core.seconds
        # At rest, unbroken beats show a sudden run or block some seconds before a spectrum can.
        is_unbroken = now_s - self._last_from_beats.time_s <= thresholds.TRACKER_MEMORY_S
        self.state = Following.ASLEEP if is_unbroken and not self._moving else Following.CHECKING
        if self.state is Following.CHECKING and self._contradicts(beats_bpm):
            return False
        self._last = self._last_from_beats = _Rate(beats_bpm, now_s)
        self._had_pause = holds_a_pause(self._core)
        return True

    def _contradicts(self, beats_bpm: float) -> bool:
        self._step()
        if self._core.longest_s > thresholds.PAUSE_S and not self._moving:
            return False  # the spectrum shows the rate between pauses, which is not the heart rate
        places = _near(beats_bpm, thresholds.AGREEING_RATE_BINS)
        least = self._fitted.contradicts_in_motion if self._moving else self._fitted.contradicts
        return sum(self._probabilities[places.start : places.stop]) < least

    def fill_in(self, pulse_seen: bool) -> float | None:
        """The tracker's own rate, if it may be given. `pulse_seen` is the student's word on the
        last few seconds."""
        self.state = self._state_without_beats()
        if self.state is Following.ASLEEP:
            return None
        self._step()
        rate_bpm, confidence = likeliest_rate(self._probabilities)
        if confidence < self._needed_for(rate_bpm):
            return None
        if not thresholds.SLOWEST_BPM <= rate_bpm <= thresholds.FASTEST_BPM:
            return None
        if self.state is Following.CARRYING_ON:
            # The spectra hold a pulse for 8 s after it has gone or changed, so it must still show.
            still_shows = self._beats_fit(rate_bpm) and pulse_seen
            if not (still_shows and self._follows_on(rate_bpm)):
                return None
        self._last = _Rate(rate_bpm, self._core.seconds)
        return rate_bpm

    def _needed_for(self, rate_bpm: float) -> float:
        """The less a rate follows on from the last, the more confidence it needs."""
        fitted, last, is_alone = self._fitted, self._last, self.state is Following.ALONE
        if is_alone and self._absence > thresholds.PULSE_DOUBTED_FROM:
            return fitted.to_start
        if self._is_new() or abs(rate_bpm - last.bpm) > thresholds.LARGEST_DRIFT_BPM:
            if is_alone and self._absence < thresholds.PULSE_PLAIN_BELOW:
                return min(fitted.to_start, thresholds.TO_START_ON_A_PLAIN_PULSE)
            return fitted.to_start
        if not self._has_accelerometer:
            return fitted.without_acceleration
        had_a_break = self._core.seconds - last.time_s > thresholds.TRACKER_MEMORY_S
        if had_a_break and is_alone:
            return (fitted.with_acceleration + fitted.to_start) / 2
        return fitted.with_acceleration

    def _state_without_beats(self) -> Following:
        now_s = self._core.seconds
        if self._has_accelerometer and now_s - self._last_motion_s <= thresholds.MOTION_LINGERS_S:
            return Following.ALONE
        if self._had_pause or self._is_new():
            return Following.ASLEEP
        since_beats_s = now_s - self._last_from_beats.time_s
        if since_beats_s > thresholds.LONGEST_CARRY_S and not self._has_accelerometer:
            return Following.ASLEEP
        return Following.CARRYING_ON

    def _is_new(self) -> bool:
        return self._core.seconds - self._last.time_s > thresholds.CARRY_OVER_DOUBT_S

    def _follows_on(self, rate_bpm: float) -> bool:
        if abs(rate_bpm - self._last.bpm) > thresholds.LARGEST_STEP_BPM:
            return False
        drift_bpm = abs(rate_bpm - self._last_from_beats.bpm)
        return self._has_accelerometer or drift_bpm <= thresholds.LARGEST_DRIFT_BPM

    def _beats_fit(self, rate_bpm: float) -> bool:
        """Whether a recent beat, trusted or not, was like the one before and came at that rate."""
        core = self._core
        misfits = (abs(interval_s * rate_bpm / 60 - 1) for _, interval_s, _ in core.beats)
        is_alike = core.last_correlation >= thresholds.FITTING_CORRELATION
        if is_alike and min(misfits, default=1) < thresholds.FITTING_WITHIN:
            self._last_fit_s = float(core.seconds)
        last_s = max(self._last_fit_s, self._last_from_beats.time_s)
        return core.seconds - last_s <= thresholds.LONGEST_WITHOUT_FIT_S
