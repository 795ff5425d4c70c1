"""From simulated heartbeats to the light that a sensor would measure."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.chance import log_uniform
from ppg_signals.simulator.rhythms import Heartbeats, Origin

_PULSE_S = 3.0  # by then a beat's wave has drained away
_GRID_HZ = 100.0


@dataclass(frozen=True)
class Body:
    """A person's pulse shape, and how strongly breathing and filling time change it."""

    rise_s: float = 0.16
    drain_s: float = 0.35
    runoff: float = 0.6
    """The share of the pulse that drains slowly; the rest is a narrow systolic wave."""
    dome: float = 1.0
    """Above 1 the pulse stays high and then falls away, as it does on a wrist or an arm."""
    late_systole: float = 0.1
    diastolic_wave: float = 0.2
    diastolic_delay_s: float = 0.28
    filling: float = 0.8
    ventricular_strength: float = 0.6
    opening: float = 0.0
    """A beat under this share of the usual strength cannot open the aortic valve, and is lost."""
    breath_in_baseline: float = 0.15
    breath_in_amplitude: float = 0.08
    breath_in_width: float = 0.02

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Body":
        def between(low: float, high: float) -> float:
            return log_uniform(low, high, rng)

        body = cls(
            rise_s=rng.uniform(0.11, 0.24),
            drain_s=between(0.15, 0.7),
            runoff=rng.uniform(0.1, 0.9),
            late_systole=between(0.02, 0.5),
            diastolic_wave=between(0.04, 0.55),
            diastolic_delay_s=rng.uniform(0.22, 0.34),
            filling=rng.uniform(0.3, 1.5),
            ventricular_strength=rng.uniform(0.25, 0.9),
            opening=max(0, rng.uniform(-0.4, 0.45)),
            breath_in_baseline=between(0.01, 0.6),
            breath_in_amplitude=between(0.008, 0.25),
            breath_in_width=between(0.002, 0.05),
        )
        if rng.random() < 0.8:
            return body
        return replace(
            body,
            dome=rng.uniform(1.5, 3.5),
            drain_s=rng.uniform(0.5, 1.0),
            runoff=rng.uniform(0.85, 1),
            diastolic_wave=0.3 * body.diastolic_wave,
        )

    def wave(self, age_s: Floats) -> Floats:
        """One beat, `age_s` after its foot."""

        def hump(centre_s: float, width_s: float) -> Floats:
            return np.exp(-0.5 * ((age_s - centre_s) / width_s) ** 2)

        risen = np.sin(np.pi / 2 * np.clip(age_s / self.rise_s, 0, 1)) ** 2
        falling_s = np.maximum(np.hypot(age_s - self.rise_s, 0.03) - 0.03, 0) * (
            age_s > self.rise_s
        )
        wave = self.runoff * np.exp(-((falling_s / self.drain_s) ** self.dome))
        wave += (1 - self.runoff) * np.exp(-0.5 * (falling_s / (0.45 * self.rise_s)) ** 2)
        wave += self.late_systole * hump(self.rise_s + 0.11, 0.06)
        wave += self.diastolic_wave * hump(self.rise_s + self.diastolic_delay_s, 0.08)
        return np.asarray(risen * wave)


def _pace(intervals_s: Floats) -> float:
    """Systole shortens as the rate rises."""
    return min(1.0, math.sqrt(np.median(intervals_s) / 0.8))


def _intervals_s(feet_s: Floats) -> Floats:
    return np.diff(feet_s, prepend=2 * feet_s[0] - feet_s[1])


def heights(
    beats: Heartbeats, breathing: Breathing, body: Body, rng: np.random.Generator
) -> Floats:
    """Of each beat's pulse, about 1. A heart that fills for longer ejects more."""
    intervals_s = _intervals_s(beats.times_s)
    pace = _pace(intervals_s)

    def filled(interval_s: Floats | float) -> Floats:
        return np.asarray(1 - np.exp(-np.maximum(interval_s - 0.2 * pace, 0.01) / 0.35))

    sizes = (filled(intervals_s) / filled(float(np.median(intervals_s)))) ** body.filling
    sizes *= np.where(beats.origins == Origin.VENTRICULAR, body.ventricular_strength, 1)
    sizes = np.minimum(sizes, np.maximum(sizes - body.opening, 0) / (1 - body.opening))
    swing = body.breath_in_amplitude * breathing.wave(beats.times_s, rng.random())
    return np.asarray(sizes * (1 + swing))


def render(
    beats: Heartbeats,
    breathing: Breathing,
    body: Body,
    times_s: Floats,
    rng: np.random.Generator,
) -> Floats:
    """An upright, noiseless pulse of about unit height. Each beat's foot is at its time."""
    shown = beats.times_s <= times_s[-1]
    feet_s = beats.times_s[shown]
    sizes = heights(Heartbeats(feet_s, beats.origins[shown]), breathing, body, rng)
    pace = _pace(_intervals_s(feet_s))
    widths = pace * (1 + body.breath_in_width * breathing.wave(feet_s, rng.random()))

    # Drawn on a fixed grid, so the work does not grow with the sensor's rate.
    first = np.ceil((feet_s - feet_s[0]) * _GRID_HZ).astype(int)
    places = first[:, None] + np.arange(int(_PULSE_S * _GRID_HZ))
    ages_s = places / _GRID_HZ - (feet_s - feet_s[0])[:, None]
    table_s = np.arange(0, _PULSE_S, 0.002)
    table = body.wave(table_s)
    waves = sizes[:, None] * np.interp(ages_s / widths[:, None], table_s, table - table[-1])
    summed = np.bincount(places.ravel(), waves.ravel())
    pulse = np.interp(times_s, feet_s[0] + np.arange(len(summed)) / _GRID_HZ, summed)
    return np.asarray(pulse + body.breath_in_baseline * breathing.wave(times_s, rng.random()))
