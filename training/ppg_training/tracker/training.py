"""The rate tracker's training, as a job for the loop."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from ppg_sdk import frontend
from ppg_training.engine import loop
from ppg_training.engine.checkpoints import read_checkpoint
from ppg_training.errors import DataError
from ppg_training.models.tracker import RateTracker
from ppg_training.tracker.batches import Batch, Batches
from ppg_training.tracker.config import Config
from ppg_training.tracker.scenes import NO_PULSE, Scenes

_RATES_BPM = frontend.MIN_RATE_BPM + frontend.RATE_BIN_BPM * torch.arange(frontend.RATE_BINS)
_SPREAD_BPM = 2.0  # a label reaches the bins beside it, so that their mean resolves less than one


def loss(logits: Tensor, rates_bpm: Tensor) -> Tensor:
    """The cross-entropy of the seconds that have a label."""
    absent = rates_bpm == NO_PULSE
    known = absent | ((rates_bpm >= _RATES_BPM[0]) & (rates_bpm <= _RATES_BPM[-1]))
    distances = (_RATES_BPM.to(logits.device) - rates_bpm[known, None]) / _SPREAD_BPM
    present = (-0.5 * distances**2).softmax(1) * ~absent[known, None]
    return nn.functional.cross_entropy(logits[known], torch.cat([present, absent[known, None]], 1))


def train(
    scenes: Scenes, config: Config, run: Path, *, workers: int = 1
) -> Iterator[tuple[int, dict[str, float]]]:
    torch.manual_seed(config.seed)
    network = RateTracker()
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=config.weight_decay, foreach=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        config.learning_rate,
        config.steps,
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )

    def step_losses(model: nn.Module, batch: Batch, _: int) -> loop.Losses:
        return {"total": loss(model(batch.spectra), batch.rates_bpm)}

    job = loop.Job(
        asdict(config),
        config.seed,
        config.steps,
        network,
        optimiser,
        Batches(scenes, config.mix, config.seed),
        step_losses,
        schedule,
        gradient_limit=1.0,
        bfloat16=config.bfloat16,
    )
    return loop.run_job(job, run, workers)


def load_tracker(run: Path) -> tuple[RateTracker, Config]:
    checkpoint, network = read_checkpoint(run), RateTracker()
    try:
        config = Config(**checkpoint["config"])
        network.load_state_dict(checkpoint["model"])
    except (KeyError, RuntimeError, TypeError) as error:
        raise DataError(f"{run} is no run of this release's `ppg-train tracker`") from error
    if checkpoint["done"] < config.steps:
        raise DataError(f"{run} is not finished: run its command again")
    return network.eval(), config
