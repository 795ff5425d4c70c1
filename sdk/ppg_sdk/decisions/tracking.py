"""Finds a pulse, follows it, and knows which of the last 30 seconds to trust.

While there is no lock, each new second has the core decide polarity and scale afresh from its
last 8 s and replay them past the judge. Once locked, each second is analysed once.
"""

from ppg_sdk import frontend
from ppg_sdk.decisions.beats import BeatLog
from ppg_sdk.decisions.quality import Judge
from ppg_sdk.network import FULL_WINDOW
from ppg_sdk.reading import Status

SLOWEST_BPM, FASTEST_BPM = 20, 250

_LONGEST_PAUSE_S = 3.4  # just over one beat at the slowest rate
_PUREST_PULSE = 0.012  # a smaller share of overtones is a sine, such as aliased hum
_FEWEST_LEVELS = 2.5  # a toggling last bit spans one level of the converter
_SHORTEST_COVER_S = 4.0  # of whole beat intervals behind a heart rate
_SETTLING_S = 2  # at the start of a replay, when the judge has seen too little
_SETTLED = 0.9  # those seconds count only if their beats are this alike
_FEWEST_TO_LOCK = 5  # usable seconds in a replay
_LOST_AFTER_S = 5
_WARY_FROM, _STEADY = 0.2, 0.88


class Tracker:
    def __init__(self, core: frontend.Core, judge: Judge, sign: int) -> None:
        self._core, self._judge, self._wanted_sign = core, judge, sign
        self._pulse = 0.0
        self._gap_s = self._sensor_off_s = 0  # when each was last seen
        self._sightings = 0  # of a pulse, one bit for each of the last five seconds
        self._pulseless_s = 0
        self._trouble = 0.0  # how doubtful a pulse has been, over about the last 30 s
        self._steadiness = 0.0  # its quality over about the last 5 s
        self.sign = 0
        """1 or -1 while locked on an upright or an inverted pulse, and otherwise 0."""
        self.usable = 0
        """One bit a second, the newest lowest."""
        self.analysed = False
        """Whether the core has filtered the newest second."""
        self.quality = 0.0
        self.status = Status.WARMING_UP
        self.beats = BeatLog()

    def advance(self, sensor_off: bool) -> None:
        """Take in the second that the core has just completed."""
        core = self._core
        now_s, gap = core.seconds, core.had_gap
        self._pulse = self.quality = 0.0
        self.analysed = False
        if gap or sensor_off:
            self._gap_s = now_s
        if sensor_off:
            self._sensor_off_s = now_s
            self._unlock()
        elif self.sign:
            self._follow()
        elif not gap and now_s - self._sensor_off_s >= frontend.ACQUIRE_S:
            self._search()

        self._sightings = (self._sightings << 1 | (self._pulse >= 0.5)) & 0x1F
        # A doubt among sightings is no absence: loud noise leaves the detector deaf for a while.
        if self.analysed and self._pulse < 0.5 and self._sightings.bit_count() < 3:
            self._pulseless_s = now_s
        if sensor_off or self._pulseless_s == now_s:
            self.beats.forget()
        if self._pulse >= 0.5:
            self._trouble += (1 - self.quality - self._trouble) / frontend.WINDOW_S
        if sensor_off or gap:
            self.status, self.quality = Status.SENSOR_OFF if sensor_off else Status.GAP, 0.0
        elif self.usable & 1 and self._has_rate() and self._is_steady():
            self.status = Status.OK
            self.beats.release()
        else:
            self.quality = min(self.quality, self._judge.usable_from)
            if now_s - self._gap_s < frontend.ACQUIRE_S and (self._pulse >= 0.5 or not self.sign):
                self.status = Status.WARMING_UP
            else:
                self.status = Status.POOR_SIGNAL if self._pulse >= 0.5 else Status.NO_PULSE

    def _has_rate(self) -> bool:
        core = self._core
        enough = core.rate_cover_s >= _SHORTEST_COVER_S
        return enough and SLOWEST_BPM <= core.pulse_rate_bpm <= FASTEST_BPM

    def _is_steady(self) -> bool:
        """In lasting motion, a stride can pass for the pulse for a few seconds at a time."""
        return self._trouble < _WARY_FROM or self._steadiness >= _STEADY

    def _unlock(self) -> None:
        self.sign = self.usable = 0
        self.beats.doubt([])

    def _follow(self) -> None:
        self._core.step()
        self._analyse()
        lost = not self.usable & (1 << _LOST_AFTER_S + 1) - 1
        if lost or (self.usable & 0x3FF).bit_count() < 3 or len(self.beats.trusted_s) > 50:
            self._unlock()

    def _search(self) -> None:
        sign = self._core.acquire(self._wanted_sign)
        self._judge.restart()
        self._steadiness = _STEADY
        qualities: list[float] = []
        while self._core.step():
            # A replay starts cold, and can take hum for a pulse that was refused when it was new.
            time_s = self._core.seconds - frontend.ACQUIRE_S + len(qualities) + 1
            refused = time_s <= self._pulseless_s and time_s < self._core.seconds
            self._analyse(settling=len(qualities) < _SETTLING_S, refused=refused)
            qualities.append(self.quality)
            settled = self.usable & 1 and self._core.correlation >= _SETTLED
            if len(qualities) == _SETTLING_S + 1 and not settled:
                self.usable &= 1
                self._judge.discard(*range(1, _SETTLING_S + 1))
                self.beats.doubt([])
                self.beats.trusted_s += self._core.beat_times_s if self.usable else []
        judged = qualities[_SETTLING_S:]
        steady = self.usable & 1 and self.usable.bit_count() >= _FEWEST_TO_LOCK
        if steady and self._has_rate() and sum(judged) >= self._judge.lock_from * len(judged):
            self.sign = sign
        else:
            self._unlock()

    def _analyse(self, settling: bool = False, refused: bool = False) -> None:
        core = self._core
        usable = (self.usable << 1 | 1) & FULL_WINDOW
        core.summarize(usable)
        self.analysed = True
        self._pulse, self.quality = self._judge.judge(usable)
        if refused or self._cannot_be_a_pulse():
            self._pulse = self.quality = 0.0
        if not settling:
            self._steadiness += (self.quality - self._steadiness) / 4
        if core.step_has_gap:
            self.usable = usable & ~1
            self._judge.discard(0)
        elif (settling and not refused) or self.quality >= self._judge.usable_from:
            self.usable = usable
            self.beats.trusted_s += core.beat_times_s
        else:  # a fault is often plain only a second after it began
            self.usable = usable & ~3
            self._judge.discard(0, 1)
            self.beats.doubt(core.beat_times_s if self._pulse >= 0.5 else [])

    def _cannot_be_a_pulse(self) -> bool:
        """What is certain from the core's cues, whatever the judge believes."""
        core = self._core
        if core.since_beat_s > _LONGEST_PAUSE_S:
            return True
        return core.levels > 0 and (
            core.levels < _FEWEST_LEVELS or core.overtone_share < _PUREST_PULSE
        )
