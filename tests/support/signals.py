"""Simulated pulses whose beats are where a test puts them."""

from dataclasses import replace

import numpy as np

from ppg_sdk import Reading
from ppg_signals.simulator import rhythms, simulate
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.pulse import Body, render

NOT_BREATHING = Body(breath_in_baseline=0, breath_in_amplitude=0, breath_in_width=0)


def drawn(times_s, body=NOT_BREATHING, rate_hz=100, duration_s=45):
    rng = np.random.default_rng(0)
    beats = rhythms.Heartbeats(np.asarray(times_s), np.zeros(len(times_s), int))
    axis_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    return render(beats, Breathing(duration_s, 15, rng), body, axis_s, rng)


def steady(rate_bpm, duration_s=45, **options):
    return drawn(np.arange(-2, duration_s + 5, 60 / rate_bpm), duration_s=duration_s, **options)


def is_empty(reading):
    return replace(reading, pulseless_s=None) == Reading(
        reading.time_s, reading.status, reading.quality
    )


def write_wfdb(record, rate_hz, channels, units):
    """`channels` holds the samples by name."""
    import wfdb

    values = np.column_stack(list(channels.values())).astype(float)
    options = {"kind": "physical", "formats": "16", "channel_names": list(channels)}
    wfdb.write_signals(record, values, fs=rate_hz, units=units, **options)


def with_pause(pause_s, noise=0.004, rate_hz=100):
    """60 bpm for 50 s, but for one long interval that starts at 25 s."""
    feet_s = np.r_[np.arange(-2, 25.5), 25 + pause_s + np.arange(30)]
    samples = drawn(feet_s, rate_hz=rate_hz, duration_s=50)
    return samples + np.random.default_rng(0).normal(0, noise, len(samples))


def running(rate_bpm, steps_bpm, duration_s=60, rate_hz=50, from_s=0):
    """A pulse under a stride three times its size, and the acceleration. No rate means no pulse."""
    times_s = np.arange(duration_s * rate_hz) / rate_hz
    rng, phases = np.random.default_rng(0), np.pi * steps_bpm / 60 * times_s
    moving = times_s >= from_s
    swing_g = np.c_[np.sin(phases), np.cos(2 * phases), 0.3 * np.sin(2 * phases + 1)]
    acceleration_g = [0, 0, 1] + 0.6 * swing_g * moving[:, None]
    samples = moving * (0.8 * np.sin(2 * phases + 2) + 0.4 * np.sin(phases))
    samples += rng.normal(0, 0.03, len(times_s))
    if rate_bpm:
        samples += simulate("sinus", duration_s, rate_hz, heart_rate_bpm=rate_bpm)
    return samples, acceleration_g + rng.normal(0, 0.005, acceleration_g.shape)


def rates_bpm(readings):
    return [reading.heart_rate_bpm for reading in readings if reading.heart_rate_bpm]
