"""Simulated pulses whose beats are where a test puts them."""

import numpy as np

from ppg_sdk import Reading
from ppg_signals.simulator import rhythms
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
    return reading == Reading(reading.time_s, reading.status, reading.quality)


def write_wfdb(record, rate_hz, channels, units):
    """`channels` holds the samples by name."""
    import wfdb

    values = np.column_stack(list(channels.values())).astype(float)
    options = {"kind": "physical", "formats": "16", "channel_names": list(channels)}
    wfdb.write_signals(record, values, fs=rate_hz, units=units, **options)
