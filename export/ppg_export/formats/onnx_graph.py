"""The streaming student and rate tracker as ONNX graphs, in float."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from ppg_sdk import frontend
from ppg_training.models.student import ROW_WIDTH, StreamingHeads, StreamingTrunk, Student
from ppg_training.models.tracker import RateTracker, StreamingTracker
from ppg_training.student.examples.batches import Group

Feed = dict[str, np.ndarray]


def _each_example(inputs: Mapping[str, Tensor]) -> Iterator[Feed]:
    for example in zip(*inputs.values(), strict=True):
        yield {n: value[None].numpy().copy() for n, value in zip(inputs, example, strict=True)}


def _tensors(example: Feed) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in example.items()}


@torch.no_grad()
def feeds(student: Student, groups: Iterable[Group]) -> tuple[list[Feed], list[Feed]]:
    """The trunk's inputs and the heads', as they stand in the last second of each example."""
    trunk = StreamingTrunk(student)
    for_trunk: list[Feed] = []
    for_heads: list[Feed] = []
    for frames, pooling, features, spectra in (group.inputs for group in groups):
        pasts = [torch.zeros(len(frames), 1, *shape) for shape in trunk.past_shapes()]
        rows = torch.zeros(len(frames), 1, frontend.WINDOW_S, ROW_WIDTH)
        for second in torch.split(frames, frontend.FRAME_RATE_HZ, dim=2):
            inputs = {"frames": second} | {f"past_{i}": past for i, past in enumerate(pasts)}
            _, row, *presents = trunk(*inputs.values())
            pasts = [now[:, :, -past.shape[2] :] for now, past in zip(presents, pasts, strict=True)]
            rows = torch.cat([rows[:, :, 1:], row], 2)
        for_trunk += _each_example(inputs)
        summary = {"rows": rows, "pooling": pooling, "cues": features, "spectra": spectra}
        for_heads += _each_example(summary)
    return for_trunk, for_heads


def traced(module: nn.Module, inputs: Mapping[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def trunk_to_onnx(student: Student, example: Feed) -> onnx.ModelProto:
    presents = [f"present_{i}" for i in range(len(student.stages))]
    return traced(StreamingTrunk(student), _tensors(example), ["judgements", "row", *presents])


def heads_to_onnx(student: Student, example: Feed) -> onnx.ModelProto:
    return traced(StreamingHeads(student), _tensors(example), ["estimates", "breathing"])


@torch.no_grad()
def tracker_feeds(tracker: RateTracker, spectra: Tensor) -> Iterator[Feed]:
    """The graph's inputs in the first and the last second of each example."""
    for example, states in zip(spectra, tracker.states(spectra), strict=True):
        for second, past in (example[0], torch.zeros_like(states[0])), (example[-1], states[-2]):
            yield {"spectra": second[None, None].numpy(), "past": past[None, None].numpy()}


def tracker_to_onnx(tracker: RateTracker, example: Feed) -> onnx.ModelProto:
    return traced(StreamingTracker(tracker), _tensors(example), ["rates", "present"])
