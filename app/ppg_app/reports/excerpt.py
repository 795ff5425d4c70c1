"""Half a minute of a stored recording, as it is shown."""

import math
from typing import NamedTuple

import numpy as np

from ppg_app.archive.records import Recording
from ppg_app.archive.store import Archive
from ppg_app.unet.model import UNet
from ppg_signals.arrays import Flags, Floats

LENGTH_S = 30
_LEAD_S = 10  # a finding is dated some seconds after its cause begins
_MINUTE_S = 60  # the U-Net's clips are cut from whole minutes, so scrolling moves no mark


class Excerpt(NamedTuple):
    times_s: Floats
    samples: Floats
    withheld: Flags
    marks: Flags | None
    """The U-Net's, if there is one."""


def start_before(time_s: float) -> int:
    return max(int(time_s) - _LEAD_S, 0)


def read(archive: Archive, recording: Recording, start_s: int, unet: UNet | None) -> Excerpt:
    start_s = max(min(start_s, recording.duration_s - LENGTH_S), 0)
    first_s = start_s // _MINUTE_S * _MINUTE_S
    last_s = math.ceil((start_s + LENGTH_S) / _MINUTE_S) * _MINUTE_S
    times_s, samples = archive.waveform(recording, first_s, last_s)
    vitals = archive.vitals(recording, first_s, last_s)
    answered_s = vitals["time_s"][np.isfinite(vitals["heart_rate_bpm"])]
    usable = np.isin(np.floor(times_s) + 1, answered_s)
    shown = (times_s >= start_s) & (times_s < start_s + LENGTH_S)
    marks = unet.marks(times_s, samples, usable)[shown] if unet else None
    return Excerpt(times_s[shown], samples[shown], ~usable[shown], marks)
