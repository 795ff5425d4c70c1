"""An encoder and a task of your own, for `ppg-train score`. The task's signal is simulated."""

import numpy as np
import torch
from torch import nn

from ppg_signals.simulator import simulate
from ppg_training.suite import Clips, Encoder, Task

torch.manual_seed(0)  # a run resumes only with the weights that it started from
two_layers = Encoder(
    nn.Sequential(nn.Conv1d(1, 16, 9, 2, 4), nn.ReLU(), nn.Conv1d(16, 32, 9, 2, 4), nn.ReLU()),
    signal="ppg",
    rate_hz=50,
)


def read(split: str, signal: str) -> Clips:
    people = {"train": range(60), "validation": range(60, 80), "test": range(80, 100)}[split]
    fast = np.array(people) % 2
    samples = [
        simulate("sinus", 10, 100, heart_rate_bpm=65 + 55 * is_fast, seed=person)
        for person, is_fast in zip(people, fast, strict=True)
    ]
    return Clips(np.array(samples), rate_hz=100, targets=fast[:, None], subjects=people)


fast_pulse = Task("fast_pulse", "classification", read, signals=("ppg",))
