"""What the rate tracker learns from: a PPG, any acceleration, and the true rates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import special_ortho_group

from ppg_sdk import frontend
from ppg_signals.arrays import Flags, Floats
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.chance import log_uniform
from ppg_signals.simulator.motion import at_rest_g, random_movement
from ppg_training.data.datasets import Recording
from ppg_training.student.examples import retimed, simulated
from ppg_training.student.examples.clean_segment import CleanSegment
from ppg_training.student.examples.sensor import through_random_sensor
from ppg_training.tracker import pulses
from ppg_training.tracker.pulses import DURATION_S, ENDS_S, RATE_HZ, TIMES_S, Pulses

NO_PULSE = -1.0
"""In place of a rate."""

_GONE_AFTER_S = 2.5  # a lost pulse must not be followed for as long as it stays in the spectra
_FREQUENCIES_HZ = np.fft.rfftfreq(2 * (len(TIMES_S) - 1), 1 / RATE_HZ)


class Scene(NamedTuple):
    ppg: Floats
    """At TIMES_S."""
    acceleration_g: Floats | None
    rates_bpm: Floats
    """At ENDS_S: NO_PULSE, or NaN where it is not known."""


def _without(rates_bpm: Floats, pulseless: Flags) -> Floats:
    ends = ENDS_S * RATE_HZ
    now, before = pulseless[ends], pulseless[ends - int(_GONE_AFTER_S * RATE_HZ)]
    return np.where(now & before, NO_PULSE, np.where(now | before, np.nan, rates_bpm))


def _as_on_a_wrist(pulse: Floats, rate_bpm: float, rng: np.random.Generator) -> Floats:
    """Rounder, and with a standard deviation of 1."""
    corner_hz = rate_bpm / 60 * log_uniform(1.1, 8, rng)
    spectrum = np.fft.rfft(np.nan_to_num(pulse), 2 * (len(pulse) - 1))
    pulse = np.fft.irfft(spectrum / (1 + (_FREQUENCIES_HZ / corner_hz) ** 3))[: len(pulse)]
    return np.asarray(pulse / (pulse.std() + 1e-9))


def _steps_bpm(rate_bpm: float, rng: np.random.Generator) -> float:
    """A runner's heart and stride often meet, and must then be followed together."""
    if rng.random() < 0.15:
        return float(np.clip(rate_bpm * np.exp(rng.normal(0, 0.07)), 55, 200))
    if rate_bpm > 120 and rng.random() < 0.5:
        return rng.uniform(130, 190)
    return rng.uniform(55, 190)


class Scenes:
    """Each public method is a kind that a config's `mix` can name."""

    def __init__(
        self,
        hospitals: Sequence[Recording],
        wrists: Sequence[Sequence[Recording]],
        sequences: simulated.Sequences,
    ) -> None:
        self._pulses, self._wrists, self._sequences = Pulses(hospitals), wrists, sequences

    def _at_rest(
        self, pulse: Floats, rates_bpm: Floats, rng: np.random.Generator, *, absent: bool = False
    ) -> Scene:
        if absent or rng.random() < 0.55:
            sensed = through_random_sensor(pulse, RATE_HZ, rng, absent=absent)
            pulse, rates_bpm = sensed.samples, _without(rates_bpm, sensed.pulseless)
        chance, acceleration_g = rng.random(), None
        if chance < 0.15:  # something moves, and the light does not feel it
            acceleration_g = random_movement(TIMES_S, rng.uniform(55, 190), 0, rng).acceleration_g
        elif chance < (0.7 if absent else 0.4):
            acceleration_g = at_rest_g(len(TIMES_S), rng)
        return Scene(pulse, acceleration_g, rates_bpm)

    def _of_segment(self, segment: CleanSegment, rng: np.random.Generator) -> Scene:
        assert segment.heartbeats is not None
        pulse = np.interp(TIMES_S * segment.rate_hz, np.arange(len(segment.pulse)), segment.pulse)
        return self._at_rest(pulse, pulses.rates_bpm(segment.heartbeats), rng)

    def patient(self, rng: np.random.Generator) -> Scene:
        """Any stretch of a hospital recording, with its own artefacts and rhythm."""
        return self._at_rest(*self._pulses.of_any_patient(rng), rng)

    def simulated(self, rng: np.random.Generator) -> Scene:
        """The rates and rhythms that the recordings lack."""
        return self._of_segment(simulated.segment(self._sequences, DURATION_S, rng), rng)

    def retimed(self, rng: np.random.Generator) -> Scene:
        """Pauses, block and weak beats, in which the spectrum's peak is not the heart rate."""
        return self._of_segment(retimed.segment(self._pulses.recordings, DURATION_S, rng), rng)

    def no_pulse(self, rng: np.random.Generator) -> Scene:
        return self._at_rest(np.zeros(len(TIMES_S)), np.zeros(len(ENDS_S)), rng, absent=True)

    def moving(self, rng: np.random.Generator) -> Scene:
        """A clean pulse under simulated strides and bursts, which sometimes bury it."""
        wanted_bpm = pulses.active_rate_bpm(rng)
        pulse, rates_bpm = self._pulses.clean(wanted_bpm, rng)
        mean_bpm = float(wanted_bpm.mean())
        stride_bias = (
            -3 if rng.random() < (0.35 if mean_bpm < 110 else 0.08) else rng.uniform(-0.5, 2)
        )
        movement = random_movement(TIMES_S, _steps_bpm(mean_bpm, rng), stride_bias, rng)
        pulse = _as_on_a_wrist(pulse, mean_bpm, rng) * movement.gain

        chance = rng.random()
        if chance < 0.08:
            pulse *= log_uniform(0.03, 0.4, rng)
        elif chance < 0.24:  # there is none from the start, or it stops
            pulseless = rng.uniform(-2.5 * DURATION_S, DURATION_S) < TIMES_S
            pulse, rates_bpm = np.where(pulseless, 0, pulse), _without(rates_bpm, pulseless)
        if rng.random() < 0.35:  # hard breathing, which is as fast as a slow heart
            breathing = Breathing(DURATION_S, rng.uniform(12, 55), rng, log_uniform(0.02, 0.2, rng))
            pulse += log_uniform(0.2, 4, rng) * breathing.wave(TIMES_S)

        chance = rng.random()
        acceleration_g: Floats | None = movement.acceleration_g
        if chance < 0.2:
            acceleration_g = None
        elif chance < 0.22:  # it is not on the limb that moves
            acceleration_g = at_rest_g(len(TIMES_S), rng)
        return Scene(pulse + movement.artefact, acceleration_g, rates_bpm)

    def wrist(self, rng: np.random.Generator) -> Scene:
        """A real wrist, faster or slower. Half get a clean pulse on top, at the wearer's rate."""
        recordings = self._wrists[int(rng.integers(len(self._wrists)))]
        recording = recordings[int(rng.integers(len(recordings)))]
        assert recording.heart_rate_trace is not None
        assert recording.acceleration_g is not None
        speed = log_uniform(0.75, 1.33, rng)
        source_s = rng.uniform(0, recording.duration_s - speed * DURATION_S) + speed * TIMES_S
        own_s = np.arange(len(recording.ppg)) / recording.rate_hz
        ppg, *axes = (
            np.interp(source_s, own_s, each)
            for each in (recording.ppg, *recording.acceleration_g.T)
        )
        # A reference is the mean of the 8 s before it.
        ends_s, traced_bpm = recording.heart_rate_trace
        wanted_bpm = speed * np.interp(source_s + frontend.ACQUIRE_S / 2, ends_s, traced_bpm)
        rates_bpm = wanted_bpm[(ENDS_S - frontend.ACQUIRE_S // 2) * RATE_HZ]
        if rng.random() < 0.5:
            pulse, rates_bpm = self._pulses.clean(wanted_bpm, rng)
            pulse = _as_on_a_wrist(pulse, float(wanted_bpm.mean()), rng)
            size = np.median(abs(np.nan_to_num(np.diff(ppg)))) / np.median(
                abs(np.diff(pulse)) + 1e-9
            )
            ppg = ppg + log_uniform(0.15, 1, rng) * size * pulse
        turned_g = np.column_stack(axes) @ special_ortho_group.rvs(3, random_state=rng)
        return Scene(ppg, None if rng.random() < 0.15 else turned_g, rates_bpm)
