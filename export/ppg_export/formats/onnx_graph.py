"""The streaming student and rate tracker as ONNX graphs, in float."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from ppg_sdk import frontend
from ppg_sdk.network import INPUTS, OUTPUTS
from ppg_training.models.student import StreamingStudent, Student
from ppg_training.models.tracker import RateTracker, StreamingTracker
from ppg_training.student.examples.batches import Group

Feed = dict[str, np.ndarray]


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{i}" for i in range(count)]


@torch.no_grad()
def feeds(student: Student, groups: Iterable[Group]) -> Iterator[Feed]:
    """The graph's inputs as they stand in the last second of each example."""
    streaming = StreamingStudent(student)
    for frames, *summary in (group.inputs for group in groups):
        pasts = [torch.zeros(len(frames), 1, *shape) for shape in streaming.past_shapes()]
        for second in torch.split(frames, frontend.FRAME_RATE_HZ, dim=2):
            inputs = [second, *summary, *pasts]
            presents = streaming(*inputs)[len(OUTPUTS) :]
            pasts = [now[:, :, -past.shape[2] :] for now, past in zip(presents, pasts, strict=True)]
        names = [*INPUTS, *_numbered("past", len(pasts))]
        for example in zip(*inputs, strict=True):
            yield {n: value[None].numpy().copy() for n, value in zip(names, example, strict=True)}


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


def to_onnx(student: Student, example: Feed) -> onnx.ModelProto:
    inputs = {name: torch.from_numpy(values) for name, values in example.items()}
    presents = _numbered("present", len(example) - len(INPUTS))
    return traced(StreamingStudent(student), inputs, [*OUTPUTS, *presents])


@torch.no_grad()
def tracker_feeds(tracker: RateTracker, spectra: Tensor) -> Iterator[Feed]:
    """The graph's inputs in the first and the last second of each example."""
    for example, states in zip(spectra, tracker.states(spectra), strict=True):
        for second, past in (example[0], torch.zeros_like(states[0])), (example[-1], states[-2]):
            yield {"spectra": second[None, None].numpy(), "past": past[None, None].numpy()}


def tracker_to_onnx(tracker: RateTracker, example: Feed) -> onnx.ModelProto:
    inputs = {name: torch.from_numpy(values) for name, values in example.items()}
    return traced(StreamingTracker(tracker), inputs, ["rates", "present"])
