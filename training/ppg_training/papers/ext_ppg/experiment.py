"""Trains one network on one task, as the paper does, and predicts with it."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import gather_object
from torch import Tensor, nn

from ppg_signals.arrays import Floats
from ppg_training.data.benchmark_tasks import TASKS, Task
from ppg_training.data.datasets import SPLITS
from ppg_training.data.waveforms import RATE_HZ
from ppg_training.engine import loop
from ppg_training.errors import DataError
from ppg_training.models import MODELS
from ppg_training.models.benchmark_runs import InUnits
from ppg_training.papers.ext_ppg.cache import Cache
from ppg_training.papers.ext_ppg.metrics import Roc

_QUICK_SEGMENTS = 256


@dataclass(frozen=True)
class Protocol:
    """configs/benchmark.toml explains each key."""

    seed: int
    models: list[str]
    tasks: list[str]
    train_on_liu: list[str]
    epochs: int
    batch: int
    micro_batch: int
    learning_rate: float
    weight_decay: float
    resamples: int
    bfloat16: bool = False
    crop_s: dict[str, int] = field(default_factory=dict)
    quick: bool = False

    def __post_init__(self) -> None:
        tasks = [*self.tasks, *self.train_on_liu, *self.crop_s]
        for names, known in ((self.models, MODELS), (tasks, TASKS)):
            if unknown := set(names) - known.keys():
                raise ValueError(f"{unknown.pop()!r} is not one of {', '.join(known)}")
        if min(self.epochs, self.batch, self.resamples, *self.crop_s.values()) < 1:
            raise ValueError("epochs, batch, resamples and crop_s start at 1")
        if self.micro_batch < 2:
            raise ValueError("micro_batch starts at 2")

    def for_quick_run(self) -> "Protocol":
        return replace(self, epochs=2, batch=4, micro_batch=2, resamples=20, quick=True)


class TaskData:
    """The cache's rows that a task uses, by split."""

    def __init__(self, cache: Cache, task: Task, protocol: Protocol) -> None:
        self.cache, self.task = cache, task
        self._crop_s = protocol.crop_s.get(task.name)
        labels = cache.labels
        self.targets = task.targets(labels).astype(np.float32)
        labelled = np.isfinite(self.targets).all(axis=1)
        external = (labels["external"] == 1) & (task.name not in protocol.train_on_liu)
        chosen = {name: ~external & (labels["split"] == code) for code, name in enumerate(SPLITS)}
        self.rows = {
            name: np.flatnonzero(labelled & mask)
            for name, mask in (chosen | {"external": external}).items()
        }
        if protocol.quick:
            self.rows = {
                name: rows[:: len(rows) // _QUICK_SEGMENTS + 1] for name, rows in self.rows.items()
            }
        self.empty_splits = [name for name in SPLITS if len(self.rows[name]) == 0]

    def length(self, split: str) -> int:
        """Segments are cut to the shortest that the task has, so that they stack."""
        names = [split] if split == "external" else SPLITS
        return min(int(self.cache.labels["length"][self.rows[name]].min()) for name in names)

    def crop(self, split: str) -> int:
        """How many of a segment's samples the network reads at once."""
        length = self.length(split)
        return min(length, self._crop_s * RATE_HZ) if self._crop_s else length


class _Shuffled(torch.utils.data.Dataset[tuple[Tensor, Tensor]]):
    """Numbered micro-batches. Each epoch is a new order, and wraps round to fill its last step."""

    def __init__(self, data: TaskData, seed: int, size: int, per_epoch: int) -> None:
        self._data, self._seed, self._size, self._per_epoch = data, seed, size, per_epoch
        self._length, self._crop = data.length("train"), data.crop("train")
        self._epoch, self._order = -1, data.rows["train"]

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor]:
        epoch, place = divmod(number, self._per_epoch)
        if epoch != self._epoch:
            rng = np.random.default_rng([self._seed, epoch])
            self._epoch, self._order = epoch, rng.permutation(self._data.rows["train"])
        rows = self._order.take(place * self._size + np.arange(self._size), mode="wrap")
        crops = torch.from_numpy(self._data.cache.samples(rows, self._length))
        crops = crops.unfold(2, self._crop, 1)
        starts = np.random.default_rng([self._seed, epoch, place]).integers(
            crops.shape[2], size=self._size
        )
        return crops[np.arange(self._size), :, starts], torch.from_numpy(self._data.targets[rows])


class Experiment:
    def __init__(self, data: TaskData, model_name: str, protocol: Protocol) -> None:
        self.data, self.model_name, self._protocol = data, model_name, protocol
        self._devices = loop.accelerator()
        torch.manual_seed(protocol.seed)
        self.model = MODELS[model_name](len(data.task.outputs))
        if data.task.regression:
            self.model = InUnits(self.model, data.targets[data.rows["train"]])
        at_once = protocol.micro_batch * self._devices.num_processes
        if protocol.batch % at_once and not protocol.quick:
            raise DataError(
                f"batch must be a multiple of micro_batch times the processes, {at_once}"
            )
        self._accumulation = max(1, protocol.batch // at_once)
        self._epoch_steps = (
            2 if protocol.quick else math.ceil(len(data.rows["train"]) / protocol.batch)
        )
        self.steps = protocol.epochs * self._epoch_steps

    def train(self, run: Path, workers: int) -> Iterator[tuple[int, dict[str, float]]]:
        protocol, data = self._protocol, self.data
        loss = nn.MSELoss() if data.task.regression else nn.BCEWithLogitsLoss()
        per_epoch = self._epoch_steps * self._accumulation * self._devices.num_processes
        config = {
            k: v for k, v in asdict(protocol).items() if k not in ("models", "tasks", "resamples")
        }
        job = loop.Job(
            config
            | {"model": self.model_name, "task": data.task.name, "data": data.cache.fingerprint},
            protocol.seed,
            self.steps,
            self.model,
            torch.optim.AdamW(
                self.model.parameters(), protocol.learning_rate, weight_decay=protocol.weight_decay
            ),
            _Shuffled(data, protocol.seed, protocol.micro_batch, per_epoch),
            lambda model, batch, _: {"total": loss(model(batch[0]).float(), batch[1])},
            accumulation=self._accumulation,
            bfloat16=protocol.bfloat16,
            validate=lambda _: self._validation_score(),
            validate_every=self._epoch_steps,
            save_every=min(self._epoch_steps, 250),
        )
        return loop.run_job(job, run, workers)

    @torch.no_grad()
    def predict(self, split: str) -> Floats:
        """Logits or values, averaged over a segment's crops.

        Every process takes a part of the segments, and gets the whole.
        """
        devices, length, crop = self._devices, self.data.length(split), self.data.crop(split)
        rows = np.array_split(self.data.rows[split], devices.num_processes)[devices.process_index]
        self.model.eval()
        parts = []
        for first in range(0, len(rows), 16):
            samples = torch.from_numpy(self.data.cache.samples(rows[first : first + 16], length))
            crops = samples.to(devices.device).unfold(2, crop, crop).unbind(2)
            parts.append(torch.stack([self.model(each) for each in crops]).mean(0).cpu().numpy())
        return np.concatenate(gather_object(parts)).astype(float)

    def _validation_score(self) -> float:
        """Macro AUROC over the classes that can be scored, or minus the MAE."""
        true, given = self.data.targets[self.data.rows["validation"]], self.predict("validation")
        if self.data.task.regression:
            return -float(abs(given - true).mean())
        weights = np.ones(len(true))
        aurocs = [Roc(*pair)(weights)["auroc"] for pair in zip(true.T, given.T, strict=True)]
        scored = [auroc for auroc in aurocs if not math.isnan(auroc)]
        return float(np.mean(scored)) if scored else math.nan
