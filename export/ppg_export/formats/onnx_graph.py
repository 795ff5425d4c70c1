"""The streaming student as an ONNX graph, in float and in int8."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import nncf
import numpy as np
import onnx
import torch
from nncf.quantization.advanced_parameters import AdvancedQuantizationParameters
from nncf.quantization.range_estimator import RangeEstimatorParametersSet
from torch import Tensor, nn

from ppg_sdk import frontend
from ppg_sdk.network import INPUTS, OUTPUTS
from ppg_training.models.student import StreamingStudent, Student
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


def quantise(graph: onnx.ModelProto, examples: list[Feed]) -> onnx.ModelProto:
    nncf.set_log_level(logging.ERROR)
    hidden = {node.input[0] for node in graph.graph.node if node.op_type == "Clip"}
    last_layers = [
        node.name
        for node in graph.graph.node
        if node.op_type in ("Gemm", "Add", "Mul", "Softmax") and node.output[0] not in hidden
    ]
    quantised: onnx.ModelProto = nncf.quantize(
        graph,
        nncf.Dataset(examples),
        subset_size=len(examples),
        preset=nncf.QuantizationPreset.MIXED,
        # Pooling and the few weights that give the results stay in float.
        ignored_scope=nncf.IgnoredScope(last_layers, types=["Concat", "MatMul", "ReduceMax"]),
        advanced_parameters=AdvancedQuantizationParameters(
            activations_range_estimator_params=RangeEstimatorParametersSet.MINMAX,
            overflow_fix=nncf.OverflowFix.DISABLE,  # the runtime guards against saturation
        ),
    )
    _quantise_activations(quantised.graph)
    _quantise_state(quantised.graph)
    strip_notes(quantised)
    return quantised


def _quantise_activations(graph: onnx.GraphProto) -> None:
    """A layer runs in int8 only if its output is quantised, which NNCF omits ahead of float ones.

    Every layer ends in ReLU6, so the range is known.
    """
    graph.initializer.extend([
        onnx.numpy_helper.from_array(np.array(6 / 255, np.float32), "relu6_scale"),
        onnx.numpy_helper.from_array(np.array(0, np.uint8), "relu6_zero"),
    ])  # fmt: skip
    done = {node.input[0] for node in graph.node if node.op_type == "QuantizeLinear"}
    for place, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "Clip" and (name := node.output[0]) not in done:
            node.output[0] = f"{name}_float"
            steps = ("DequantizeLinear", "_int8", ""), ("QuantizeLinear", "_float", "_int8")
            for operator, source, result in steps:
                inputs = [name + source, "relu6_scale", "relu6_zero"]
                graph.node.insert(
                    place + 1, onnx.helper.make_node(operator, inputs, [name + result])
                )


def _quantise_state(graph: onnx.GraphProto) -> None:
    """All state but the first stage's comes from a ReLU6, so a byte holds it with no loss."""
    grid = ["relu6_scale", "relu6_zero"]
    for port in (*graph.input, *graph.output):
        kind, _, number = port.name.partition("_")
        if kind not in ("past", "present") or number == "0":
            continue
        port.type.tensor_type.elem_type, inner = onnx.TensorProto.UINT8, f"{port.name}_float"
        for node in graph.node:
            for names in node.input, node.output:
                names[:] = [inner if name == port.name else name for name in names]
        if kind == "past":
            node = onnx.helper.make_node("DequantizeLinear", [port.name, *grid], [inner])
            graph.node.insert(0, node)
        else:
            graph.node.append(onnx.helper.make_node("QuantizeLinear", [inner, *grid], [port.name]))


def strip_notes(model: onnx.ModelProto) -> None:
    """The exporter's notes hold stack traces with local paths, and outweigh the weights."""
    graph = model.graph
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    for node in graph.node:
        node.ClearField("name")
    ports = {port.name for port in (*graph.input, *graph.output)} | {""}
    short: dict[str, str] = {}

    def shorten(name: str) -> str:
        return name if name in ports else short.setdefault(name, f"t{len(short)}")

    for tensor in graph.initializer:
        tensor.name = shorten(tensor.name)
    for node in graph.node:
        node.input[:] = [shorten(name) for name in node.input]
        node.output[:] = [shorten(name) for name in node.output]
