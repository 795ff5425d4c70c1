"""Tracking with a network: which seconds are usable, and when the lock is gained and lost."""

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.beats import BeatLog, FoundBeat, without_interval
from ppg_sdk.decisions.lost_beats import LostBeats
from ppg_sdk.decisions.motion import Motion, MotionHoldOff
from ppg_sdk.decisions.quality import cannot_be_a_pulse, sigmoid
from ppg_sdk.decisions.rate_follower import RateFollower
from ppg_sdk.decisions.seconds import RecentSeconds
from ppg_sdk.decisions.tracking import NOTHING, Finding, Tracker
from ppg_sdk.manifest import Thresholds
from ppg_sdk.network import MEMORY_S, Network


class NetworkTracker(Tracker):
    def __init__(
        self,
        core: frontend.Core,
        known_sign: int,
        network: Network,
        fitted: Thresholds,
        follower: RateFollower | None,
    ) -> None:
        super().__init__(core, known_sign)
        self._network, self._fitted, self._follower = network, fitted, follower
        self._beats = BeatLog()
        self._hold_off = MotionHoldOff()
        self._sightings = RecentSeconds()  # of a pulse
        self._last_absence_s = self._last_stride_s = 0
        self.usable = RecentSeconds()
        """No statistic reads the other seconds."""
        self._lost_beats = LostBeats(fitted)
        self.in_af = False
        """The rhythm's owner keeps this up to date."""
        self.heart_rate_bpm = 0.0
        """It has meaning while the status is `ok` or `rate_only`."""

    def advance(self, sensor_off: bool) -> None:
        super().advance(sensor_off)
        if self._follower and sensor_off:
            self._follower.forget()
        self._sightings.add(self.finding.pulse_seen)
        if self._pulse_is_absent():
            self._last_absence_s = self._core.seconds
            self._beats.forget_doubtful()
        if sensor_off:
            self._beats.forget_doubtful()

    def release_beats(self) -> list[FoundBeat]:
        return self._beats.release()

    def _analyse(self) -> Finding:
        follower = self._follower
        if follower is None or self._core.had_gap:
            return super()._analyse()
        if follower.start_second():
            self._last_stride_s = self._core.seconds
        finding = super()._analyse()
        if finding.has_rate:
            if follower.believes(self.heart_rate_bpm):
                return finding
            self._discard(0)
            self._beats.doubt([])
            self._beats.forget_doubtful()
            finding = Finding(analysed=True, pulse_seen=True, quality=self._fitted.usable)
        if not finding.analysed or self._core.since_beat_s > thresholds.OVERDUE_S:
            return finding
        earlier_s = thresholds.SEEN_TO_CARRY_ON_S - 1
        stays_seen = finding.pulse_seen and self._sightings.count(earlier_s) == earlier_s
        if (rate_bpm := follower.fill_in(stays_seen)) is None:
            return finding
        self.heart_rate_bpm = rate_bpm
        return finding._replace(has_tracked_rate=True)

    def _pulse_is_absent(self) -> bool:
        if self.finding.pulse_seen or not self.finding.analysed:
            return False
        return self._sightings.count(thresholds.SIGHTING_SPAN_S) < thresholds.FEWEST_SIGHTINGS

    # While searching

    def _search(self) -> Finding:
        now_s = self._core.seconds
        if self._last_stride_s == now_s:
            return self._filter_only()
        self._network.restart()
        self._lost_beats.restart()
        self._hold_off.start_replay()
        settled_s = now_s - frontend.ACQUIRE_S + thresholds.SETTLING_S
        # A replay starts cold, and can take for a pulse what was refused when it was new.
        last_refused_s = max(self._last_absence_s, self._last_stride_s)
        qualities: list[float] = []
        pulse_seen = False
        for time_s in frontend.replay(self._core, self._known_sign):
            refused = time_s <= last_refused_s
            if refused:
                self._pass_over(is_remembered=time_s > last_refused_s - MEMORY_S)
                pulse_seen, quality = False, 0.0
            else:
                pulse_seen, quality = self._estimate_quality(is_newest=time_s == now_s)
            if time_s <= settled_s:
                self._mark_second(pulse_seen, usable=not refused)
                continue
            qualities.append(quality)
            self._hold_off.note_recent(quality)
            self._mark_second(pulse_seen, usable=quality >= self._fitted.usable)
            if time_s == settled_s + 1:
                self._check_settling_seconds()
        if not qualities:  # the signal is flat
            return NOTHING

        if self._replay_holds_a_pulse(qualities):
            self._lock(self._core.sign)
        else:
            self._unlock()
        return self._conclude(pulse_seen, qualities[-1])

    def _pass_over(self, is_remembered: bool) -> None:
        """The network runs on a refused second only if that bears on a second that is judged."""
        self.usable.add(False)
        if is_remembered:
            self._network.step(self.usable.bits)
        else:
            self._network.skip()

    def _filter_only(self) -> Finding:
        """No beat can be trusted among strides, so the network is spared. The waveform is kept."""
        if not list(frontend.replay(self._core, self._known_sign)):
            return NOTHING
        self._core.summarize(0)
        return Finding(analysed=True, pulse_seen=True)

    def _check_settling_seconds(self) -> None:
        """They were taken on trust. They stay only if the next is usable and their beats agree."""
        if self.usable.newest and self._core.correlation >= thresholds.SETTLED_CORRELATION:
            return
        for age_s in range(1, thresholds.SETTLING_S + 1):
            self._discard(age_s)
        self._beats.doubt([])
        if self.usable.newest:
            self._beats.add(self._core.beats)

    def _replay_holds_a_pulse(self, qualities: list[float]) -> bool:
        return (
            self._core_has_rate()
            and self.usable.count(frontend.ACQUIRE_S) >= thresholds.FEWEST_USABLE_TO_LOCK_S
            and sum(qualities) >= self._fitted.lock * len(qualities)
        )

    # While locked

    def _follow(self) -> Finding:
        self._core.step()
        followed_a_usable_second = self.usable.newest
        pulse_seen, quality = self._estimate_quality(is_newest=True)
        if followed_a_usable_second and self._is_long_pause():
            return Finding(analysed=True)  # the second stays usable, so that the pause counts
        if self._last_stride_s == self._core.seconds:
            pulse_seen, quality = True, 0.0
        self._hold_off.note_recent(quality)
        self._mark_second(pulse_seen, usable=quality >= self._fitted.usable)
        if self._pulse_is_lost():
            self._unlock()
        return self._conclude(pulse_seen, quality)

    def _is_long_pause(self) -> bool:
        """The network no longer sees the last beat, and nothing has stirred since."""
        waited_s = self._core.since_beat_s
        return thresholds.OVERDUE_S < waited_s <= thresholds.LONGEST_PAUSE_S and self._core.in_pause

    def _pulse_is_lost(self) -> bool:
        return (
            self.usable.count(thresholds.LOST_AFTER_S) == 0
            or self.usable.count(thresholds.PATCHY_SPAN_S) < thresholds.FEWEST_USABLE_IN_SPAN_S
            or self._core.since_beat_s > thresholds.LONGEST_PAUSE_S
            or len(self._beats.waiting) > thresholds.MOST_UNREPORTED_BEATS
        )

    def _unlock(self) -> None:
        super()._unlock()
        self.usable.clear()
        self._beats.doubt([])

    # In both states

    def _estimate_quality(self, is_newest: bool) -> tuple[bool, float]:
        """Run the network on the second that the core has just analysed, as if it were usable.

        Returns whether it holds a pulse, and how likely its beats are to be right.
        """
        usable = self.usable
        usable.add(True)
        if is_newest:
            self._core.summarize(usable.bits)
        else:  # only the newest second's breathing is ever read
            self._core.summarize_beats(usable.bits)
        self._network.step(usable.bits)
        pulse_logit, quality_logit, log_lost_beats = self._network.quality_outputs[:3]
        clean_s = thresholds.CLEAN_BEFORE_LOST_BEAT_S
        clean = usable.count(clean_s) == clean_s
        self._lost_beats.note(self._core.beat_count, log_lost_beats, clean)
        if cannot_be_a_pulse(self._core):
            return False, 0.0
        return sigmoid(pulse_logit) >= thresholds.PULSE_LIKELY, sigmoid(quality_logit)

    def _mark_second(self, pulse_seen: bool, usable: bool) -> None:
        if self._core.step_has_gap:
            self._discard(0)
            self._beats.break_interval()
        elif usable:
            self._beats.add(self._usable_beats())
        else:
            self._discard(0)
            self._discard(1)  # a fault is often plain only a second after it began
            self._beats.doubt(self._core.beats if pulse_seen else [])

    def _usable_beats(self) -> list[FoundBeat]:
        """An interval that holds a lost beat is no heartbeat's. A pause keeps its length."""
        beats = self._core.beats
        if beats and self._lost_beats.likely_in_newest:
            longest = max(beats, key=lambda beat: beat[1])
            if longest[1] <= thresholds.PAUSE_S:
                beats[beats.index(longest)] = without_interval(longest)
        return beats

    def _discard(self, age_s: int) -> None:
        self.usable.discard(age_s)
        self._network.discard(age_s)
        self._lost_beats.discard(age_s)

    def _core_has_rate(self) -> bool:
        return (
            self.usable.newest
            and self._core.rate_cover_s >= thresholds.SHORTEST_RATE_COVER_S
            and thresholds.SLOWEST_BPM <= self._core.pulse_rate_bpm <= thresholds.FASTEST_BPM
        )

    def _conclude(self, pulse_seen: bool, quality: float) -> Finding:
        if pulse_seen:
            self._hold_off.note_long(quality)
        if self._core_has_rate() and self._hold_off.state is not Motion.HELD_OFF:
            rate_bpm = self._core.pulse_rate_bpm
            if self._lost_beats.any:
                rate_bpm *= 1 + self._lost_beats.share(self._core.rate_intervals, self.in_af)
            self.heart_rate_bpm = min(rate_bpm, thresholds.FASTEST_BPM)
            return Finding(True, pulse_seen, quality, has_rate=True)
        # A reading with no rate never shows a better quality than the least that is usable.
        return Finding(True, pulse_seen, min(quality, self._fitted.usable))
