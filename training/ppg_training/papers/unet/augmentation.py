"""Augmentation that removes a shortcut in the paper's training set.

There, a patient's clips are all normal or all abnormal, so a network that recognises the patient
knows the class.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from ppg_app.unet import clips
from ppg_signals.arrays import Floats
from ppg_training.data.datasets.vitaldb_clips import Clip

_LENGTH_JITTER, _HEIGHT_JITTER = 0.015, 0.045


def steady_twins(found: Sequence[Clip], rng: np.random.Generator) -> Iterator[Clip]:
    """For each abnormal clip, a normal one from the same patient: its unmarked beats end to end."""
    for clip in (each for each in found if each.label != "normal"):
        spans = pairwise(clips.peaks(clip.ppg))
        if not (beats := [clip.ppg[a : b + 1] for a, b in spans if not clip.abnormal[a:b].any()]):
            continue
        usual, ppg = int(np.median([len(beat) for beat in beats])), np.empty(0)
        while len(ppg) < len(clip.ppg) + usual:
            beat = beats[rng.integers(len(beats))]
            level = beat - np.linspace(beat[0], beat[-1], len(beat))
            places = np.linspace(
                0, len(beat) - 1, round(usual * rng.normal(1, _LENGTH_JITTER)), False
            )
            piece = np.interp(places, np.arange(len(beat)), level)
            ppg = np.r_[ppg, rng.normal(1, _HEIGHT_JITTER) * piece]
        ppg = ppg[rng.integers(usual) :][: len(clip.ppg)]
        yield Clip(clip.case, ppg, np.zeros(len(ppg)), "normal")


def reshaped(waves: Floats, rng: np.random.Generator) -> Floats:
    """Standardised waves as other arteries and sensors might give them."""

    def each(low: float, high: float) -> Floats:
        return rng.uniform(low, high, (len(waves), 1))

    rounding = uniform_filter1d(waves, 9, mode="nearest") - waves
    sway = np.sin(2 * np.pi * (each(0, 1.5) * np.linspace(0, 1, clips.LENGTH) + each(0, 1)))
    waves = (
        waves
        + each(-1, 1) * rounding
        + each(-0.15, 0.15) * waves**2
        + each(-2, 2) * np.gradient(waves, axis=1)
        + each(0, 0.5) * sway
        + each(0, 0.03) * rng.normal(size=waves.shape)
    )
    return np.asarray((waves - waves.mean(1, keepdims=True)) / waves.std(1, keepdims=True))
