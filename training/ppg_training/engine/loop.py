"""The one training loop, on Accelerate: CPU or GPU, alone or under `torchrun`.

Every batch is made from its number alone, so a run resumes exactly where its checkpoint stands.
"""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import broadcast_object_list, send_to_device
from torch import Tensor, nn

from ppg_training.engine.checkpoints import CHECKPOINT, read_checkpoint, write_checkpoint
from ppg_training.errors import DataError

Losses = dict[str, Tensor]
"""All are reported, and `total` is the one that is minimised."""


@dataclass(frozen=True)
class Job:
    config: Mapping[str, Any]
    """Saved with the run, which resumes only under the same one."""
    seed: int
    steps: int
    model: nn.Module
    optimiser: torch.optim.Optimizer
    batches: torch.utils.data.Dataset[Any]
    losses: Callable[[nn.Module, Any, int], Losses]
    """From the model, a batch and the step's number from 1."""
    schedule: torch.optim.lr_scheduler.LRScheduler | None = None
    accumulation: int = 1
    """Batches for each step, on each process."""
    gradient_limit: float = math.inf
    bfloat16: bool = False
    """For the forward pass, on hardware that has instructions for it."""
    validate: Callable[[nn.Module], float] | None = None
    """Higher is better. The model ends with the weights that scored best."""
    validate_every: int = 1
    save_every: int = 250


def accelerator() -> Accelerator:
    # A model may run twice before one backward pass, which broadcasting its buffers would break.
    handlers = [DistributedDataParallelKwargs(broadcast_buffers=False)]
    return Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=handlers)


def _has_bfloat16(device: torch.device) -> bool:
    """Without its own instructions, bfloat16 is many times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def _start(job: Job, run: Path, is_main: bool) -> dict[str, Any]:
    """Only the main process needs the run's folder."""
    found = [read_checkpoint(run) if is_main and (run / CHECKPOINT).exists() else None]
    state = broadcast_object_list(found)[0] or {"config": dict(job.config), "done": 0}
    if state["config"] != job.config:
        raise DataError(f"{run} was trained with another config or other data: name a new folder")
    if is_main:
        run.mkdir(parents=True, exist_ok=True)
        (run / "config.json").write_text(json.dumps(job.config, indent=2) + "\n")
    return dict(state)


def run_job(job: Job, run: Path, workers: int = 1) -> Iterator[tuple[int, dict[str, float]]]:
    """Train into the folder `run`, yielding the count of steps done and that step's losses."""
    devices = accelerator()
    state = _start(job, run, devices.is_main_process)
    model, optimiser = devices.prepare(job.model, job.optimiser)
    parts: dict[str, Any] = {"model": job.model, "optimiser": job.optimiser}
    if job.schedule:
        parts["schedule"] = job.schedule
    for name in parts.keys() & state.keys():
        parts[name].load_state_dict(state[name])

    bfloat16 = job.bfloat16 and _has_bfloat16(devices.device)
    world, rank = devices.num_processes, devices.process_index
    per_step = job.accumulation * world
    numbers = range(state["done"] * per_step + rank, job.steps * per_step, world)
    batches = iter(
        torch.utils.data.DataLoader(job.batches, None, sampler=numbers, num_workers=workers)
    )
    for done in range(state["done"] + 1, job.steps + 1):
        model.train()
        optimiser.zero_grad()
        shown: dict[str, float] = {}
        for place, batch in enumerate(islice(batches, job.accumulation)):
            torch.manual_seed(job.seed + done * per_step + place * world + rank)  # for dropout
            with torch.autocast(devices.device.type, torch.bfloat16, bfloat16):
                losses = job.losses(model, send_to_device(batch, devices.device), done)
            devices.backward(losses["total"] / job.accumulation)
            for name, loss in losses.items():
                shown[name] = shown.get(name, 0) + loss.item() / job.accumulation
        devices.clip_grad_norm_(model.parameters(), job.gradient_limit)
        optimiser.step()
        if job.schedule:
            job.schedule.step()

        last = done == job.steps
        if job.validate and (last or done % job.validate_every == 0):
            if world > 1:  # each process has normalisation statistics of its own
                job.model.load_state_dict(broadcast_object_list([job.model.state_dict()])[0])
            shown["validation"] = score = job.validate(job.model.eval())
            if "best" not in state or not score <= state["best_score"]:
                state |= {"best": deepcopy(job.model.state_dict()), "best_score": score}
        if devices.is_main_process and (last or done % job.save_every == 0):
            state |= {name: part.state_dict() for name, part in parts.items()} | {"done": done}
            write_checkpoint(run, state)
        yield done, shown
    if "best" in state:
        job.model.load_state_dict(state["best"])
