"""From a float ONNX graph of the student or the rate tracker to an int8 one, with NNCF."""

import logging

import nncf
import numpy as np
import onnx
from nncf.quantization.advanced_parameters import AdvancedQuantizationParameters
from nncf.quantization.range_estimator import RangeEstimatorParametersSet

from ppg_export.formats.onnx_graph import Feed
from ppg_export.formats.onnx_names import strip_notes

_RELU6 = ["relu6_scale", "relu6_zero"]
_CONVERSIONS = {"QuantizeLinear", "DequantizeLinear"}
_KEEP_THE_RANGE = _CONVERSIONS | {"Concat", "MaxPool", "Reshape", "Slice", "Transpose"}


def to_int8(graph: onnx.ModelProto, examples: list[Feed]) -> bytes:
    nncf.set_log_level(logging.ERROR)
    hidden = {node.input[0] for node in graph.graph.node if node.op_type == "Clip"}
    last_layers = [
        node.name
        for node in graph.graph.node
        if node.op_type in ("Gemm", "Add", "Sub", "Mul", "Softmax") and node.output[0] not in hidden
    ]
    quantised: onnx.ModelProto = nncf.quantize(
        graph,
        nncf.Dataset(examples),
        subset_size=len(examples),
        preset=nncf.QuantizationPreset.MIXED,
        # Pooling and the few weights that give the results stay in float.
        ignored_scope=nncf.Scope(
            last_layers, types=["Concat", "MatMul", "ReduceMax"], validate=False
        ),
        advanced_parameters=AdvancedQuantizationParameters(
            activations_range_estimator_params=RangeEstimatorParametersSet.MINMAX,
            overflow_fix=nncf.OverflowFix.DISABLE,  # the runtime guards against saturation
        ),
    )
    _quantise_activations(quantised.graph)
    _quantise_state(quantised.graph)
    _use_one_scale(quantised.graph)
    strip_notes(quantised)
    return bytes(quantised.SerializeToString())


def _quantise_activations(graph: onnx.GraphProto) -> None:
    """Quantises the outputs that NNCF leaves in float because a float layer reads them.

    A layer runs in int8 only if its output is quantised. Each ends in ReLU6, so its range is known.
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
                inputs = [name + source, *_RELU6]
                graph.node.insert(
                    place + 1, onnx.helper.make_node(operator, inputs, [name + result])
                )


def _quantise_state(graph: onnx.GraphProto) -> None:
    """All state but the student's frames lies in a ReLU6's range, so a byte holds it."""
    for port in (*graph.input, *graph.output):
        kind, _, number = port.name.partition("_")
        if kind not in ("past", "present", "row", "rows") or number == "0":
            continue
        port.type.tensor_type.elem_type, inner = onnx.TensorProto.UINT8, f"{port.name}_float"
        for node in graph.node:
            for names in node.input, node.output:
                names[:] = [inner if name == port.name else name for name in names]
        if kind in ("past", "rows"):
            node = onnx.helper.make_node("DequantizeLinear", [port.name, *_RELU6], [inner])
            graph.node.insert(0, node)
        else:
            graph.node.append(
                onnx.helper.make_node("QuantizeLinear", [inner, *_RELU6], [port.name])
            )


def _use_one_scale(graph: onnx.GraphProto) -> None:
    """Gives all that comes from a ReLU6 its scale, so that bytes are passed on as they are."""
    constants = {each.name for each in graph.initializer}
    in_range = {
        port.name
        for port in graph.input
        if port.type.tensor_type.elem_type != onnx.TensorProto.FLOAT
    }
    for node in graph.node:
        sources = set(node.input) - constants
        passes_on = node.op_type in _KEEP_THE_RANGE and sources and sources <= in_range
        if passes_on or node.op_type == "Clip":
            in_range.add(node.output[0])
        if passes_on and node.op_type in _CONVERSIONS:
            node.input[1:] = _RELU6
    used = {name for node in graph.node for name in node.input}
    for unused in [each for each in graph.initializer if each.name not in used]:
        graph.initializer.remove(unused)
