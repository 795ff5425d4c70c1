"""A real `Stream` and C core round a network that says what a test tells it to.

No weights take part, so these tests hold for any bundle and fail only when a decision changes.
"""

import math
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from ppg_sdk import Stream, frontend
from ppg_sdk.manifest import (
    FRONT_END,
    Manifest,
    PressureFit,
    RhythmClass,
    Thresholds,
    TrackerThresholds,
)
from signals import steady

RATE_HZ = 50

_PRESSURE = PressureFit(
    typical_mmhg=120,
    typical_score_mmhg=0,
    weights=[0] * frontend.SHAPE_FEATURES,
    gain_mmhg=1,
    below_mmhg=30,
    above_mmhg=30,
    cuff_weights=[0] * frontend.SHAPE_FEATURES,
    cuff_gain_mmhg=1,
    cuff_return=0.2,
    cuff_memory=0.4,
    cuff_spread_mmhg=20,
)
MANIFEST = Manifest(
    format_version=1,
    front_end=FRONT_END,
    sha256={},
    activation="softmax",
    temperature=1,
    classes=[
        RhythmClass(name, name, name != "sinus", name in ("svt", "vt"), start=0.8, hold=0.5)
        for name in ("sinus", "af", "pac", "pvc", "svt", "vt")
    ],
    thresholds=Thresholds(
        usable=0.5, lock=0.7, lost_beats=0.3, lone_lost_beat=0.9, breathing=0.3, reshaped=0.5
    ),
    systolic=_PRESSURE,
    diastolic=replace(_PRESSURE, typical_mmhg=70),
)
WITH_TRACKER = replace(
    MANIFEST,
    format_version=2,
    tracker=TrackerThresholds(
        with_acceleration=0.6,
        without_acceleration=0.7,
        to_start=0.85,
        contradicts=0.05,
        contradicts_in_motion=0.2,
    ),
)

OUTPUTS = {
    "pulse": 0.99,
    "quality": 0.99,
    "lost_beats": 1e-3,
    "reshaped": 0.01,
    "rhythm": {"sinus": 1},
    "breathing": {15: 1},
    "pressures": (0, 0),
}


def during(seconds, value, otherwise=None):
    """A script that changes one value for the seconds that end at those times."""
    return lambda time_s, is_replay: value if time_s in seconds else otherwise


@cache
def pulse(duration_s, rate_bpm=60):
    return steady(rate_bpm, duration_s, rate_hz=RATE_HZ)


def _logit(probability):
    return math.log(probability / (1 - probability))


class _Script:
    """Stands for the core and for the network."""

    def __init__(self, scripts):
        self._scripts, self._core = scripts, frontend.Core(RATE_HZ)
        self._time_s, self.discarded_s, self.restarts = 0, set(), 0
        self.stepped_s, self.estimated_s = [], []

    def _value(self, name):
        script = self._scripts.get(name)
        if callable(script):
            return script(self._time_s, self._time_s < self._core.seconds)
        return script

    def now(self, name):
        script = self._scripts.get(name)
        return script(self._core.seconds, False) if callable(script) else script

    def __getattr__(self, name):
        value = self.now(name) if name == "motion_g" else self._value(name)
        return getattr(self._core, name) if value is None else value

    def acquire(self, sign):
        self._time_s = self._core.seconds - frontend.ACQUIRE_S
        self._core.acquire(sign)

    def restart(self):
        self.restarts += 1
        self.discarded_s.clear()
        self.stepped_s.clear()

    def skip(self):
        pass

    def estimate(self):
        self.estimated_s.append(self._time_s)

    def discard(self, age_s):
        self.discarded_s.add(self._time_s - age_s)

    def step(self, usable=None):
        if usable is None:  # the core's step
            stepped = self._core.step()
            self._time_s += stepped
            return stepped
        self.stepped_s.append(self._time_s)
        now = {name: self._value(name) or usual for name, usual in OUTPUTS.items()}
        self.quality_outputs = (
            _logit(now["pulse"]),
            _logit(now["quality"]),
            math.log(now["lost_beats"]),
            _logit(now["reshaped"]),
        )
        logits = [math.log(now["rhythm"].get(each.name, 1e-9)) for each in MANIFEST.classes]
        self.estimates = [*now["pressures"], *logits]
        self.breathing = [0.0] * frontend.BREATH_BINS
        for rate_bpm, probability in now["breathing"].items():
            self.breathing[rate_bpm - frontend.MIN_BREATH_BPM] = probability
        return None


class _TrackerScript:
    def __init__(self, script):
        self._script, self.steps_s, self.starts = script, [], {}

    def restart(self):
        self.starts[self._script.seconds] = 0

    def step(self, known_bpm):
        now_s = self._script.seconds
        self.steps_s.append(now_s)
        if known_bpm:
            self.starts[now_s] = round(known_bpm)
        probabilities = [0.0] * (frontend.RATE_BINS + 1)
        rates = dict(self._script.now("rates"))
        probabilities[-1] = rates.pop("no pulse", 0.0)
        for rate_bpm, probability in rates.items():
            probabilities[(rate_bpm - frontend.MIN_RATE_BPM) // frontend.RATE_BIN_BPM] = probability
        return probabilities, self._script.now("explained") or 0


class Scripted:
    """Each keyword is one of OUTPUTS, or a field of the core that is to be overruled.

    With `rates`, a probability by rate or for "no pulse", the bundle has a rate tracker.
    `explained` is then the share of the signal that the acceleration explains, and `motion_g`
    gives an accelerometer.

    Its value is a constant, or a function of the analysed second's time and of whether that second
    is an old one in a replay. None leaves it as usual. `samples` are at RATE_HZ.
    """

    def __init__(self, samples, **scripts):
        self.network = script = _Script(scripts)
        self.tracker = _TrackerScript(script) if "rates" in scripts else None
        manifest = WITH_TRACKER if self.tracker else MANIFEST
        model = SimpleNamespace(
            manifest=manifest, network=None, rate_network=self.tracker, id="scripted"
        )
        with (
            patch("ppg_sdk.bundle.load", return_value=model),
            patch("ppg_sdk.frontend.Core", return_value=script),
            patch("ppg_sdk.stream.Network", return_value=script),
            patch("ppg_sdk.stream.RateNetwork", return_value=self.tracker),
        ):
            self.stream = Stream(RATE_HZ)
        self.at, self.locked_s = {}, []
        self.push(samples)

    def push(self, samples):
        for start in range(0, len(samples), RATE_HZ):
            self._keep(self.stream.push(samples[start : start + RATE_HZ]))
        return self

    def skip(self, duration_s, reason):
        for _ in range(duration_s):
            self._keep(self.stream.skip(1, reason))
        return self

    def _keep(self, readings):
        for reading in readings:
            self.at[int(reading.time_s)] = reading
            if self.stream.polarity:
                self.locked_s.append(int(reading.time_s))

    @property
    def last(self):
        return self.at[max(self.at)]

    def times_of(self, status):
        return [time_s for time_s, reading in self.at.items() if reading.status == status]

    def first_with(self, field):
        return next((t for t, each in self.at.items() if getattr(each, field) is not None), None)

    @property
    def unlocked_s(self):
        """After the first 8 s."""
        return [t for t in self.at if t >= frontend.ACQUIRE_S and t not in self.locked_s]

    @property
    def beat_seconds(self):
        """For each reported beat, the time at which the second that holds it ends."""
        return [math.ceil(t) for reading in self.at.values() for t in reading.beat_times_s]
