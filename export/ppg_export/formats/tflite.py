"""An ONNX graph as a TFLite file, with its weights and scales, in TFLite Micro's operators.

ONNX expresses int8 as a quantise and a dequantise node around each float operator, and puts
channels first. TFLite has int8 operators, and puts channels last. So those nodes, and the
transposes around each convolution, are not written: they only set a tensor's scale and layout.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import onnx
from ai_edge_litert.schema_py_generated import ActivationFunctionType, Padding

from ppg_export.formats.flatbuffer import Flatbuffer, Quantisation, Tensor
from ppg_sdk import PpgError

_TO_FIRST, _TO_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


class ExportError(PpgError):
    """The network holds something that cannot be written."""


class _Constant(NamedTuple):
    values: np.ndarray
    scales: np.ndarray | None = None


def _refuse(node: onnx.NodeProto, why: str = "") -> ExportError:
    return ExportError(f"the operator {node.op_type} cannot be written to TFLite{why}")


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}


class _Translation:
    def __init__(self, model: onnx.ModelProto) -> None:
        self._graph = graph = onnx.shape_inference.infer_shapes(model).graph
        self._file = Flatbuffer()
        self._shapes = {
            value.name: tuple(axis.dim_value for axis in value.type.tensor_type.shape.dim)
            for value in (*graph.input, *graph.value_info, *graph.output)
        }
        self._constants = {
            each.name: _Constant(onnx.numpy_helper.to_array(each)) for each in graph.initializer
        }
        self._readers = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)
        self._values: dict[str, Tensor] = {}
        self._channels_first: set[str] = set()
        self._conversions: dict[tuple[Tensor, Quantisation | None], Tensor] = {}
        self._integer_lists: dict[tuple[int, ...], Tensor] = {}

    def write(self) -> bytes:
        for port in self._graph.input:
            reader = self._readers[port.name][0]
            quantisation = (
                self._quantisation(reader) if reader.op_type == "DequantizeLinear" else None
            )
            self._values[port.name] = self._file.tensor(self._shapes[port.name], quantisation)
        inputs = dict(self._values)
        for node in self._graph.node:
            if node.op_type not in _WRITERS:
                raise _refuse(node)
            if node.input[0] in self._channels_first and node.op_type != "Transpose":
                if node.op_type not in _ACCEPT_CHANNELS_FIRST:
                    raise _refuse(node, " with channels first")
                self._channels_first.add(node.output[0])
            if node.output[0] not in self._values and (done := _WRITERS[node.op_type](self, node)):
                self._values[node.output[0]] = done
        outputs = {
            port.name: self._values[port.name]
            if port.type.tensor_type.elem_type != onnx.TensorProto.FLOAT
            else self._as(None, port.name)
            for port in self._graph.output
        }
        return self._file.finish(inputs, outputs)

    def _quantisation(self, node: onnx.NodeProto) -> Quantisation:
        scale, zero = (self._constants[name].values for name in node.input[1:])
        return Quantisation((scale.item(),), zero.item() - (128 if zero.dtype == np.uint8 else 0))

    def _as(self, quantisation: Quantisation | None, name: str) -> Tensor:
        """The value with that quantisation, or in float for None."""
        if name in self._constants:
            return self._file.constant(self._constants[name].values)
        return self._converted(self._values[name], quantisation)

    def _converted(self, tensor: Tensor, quantisation: Quantisation | None) -> Tensor:
        if tensor.quantisation != quantisation and (tensor, quantisation) not in self._conversions:
            converted = self._file.tensor(tensor.shape, quantisation)
            self._file.operator("QUANTIZE" if quantisation else "DEQUANTIZE", [tensor], converted)
            self._conversions[tensor, quantisation] = converted
        return self._conversions.get((tensor, quantisation), tensor)

    def _result(self, node: onnx.NodeProto, quantisation: Quantisation | None = None) -> Tensor:
        shape = self._shapes[node.output[0]]
        if node.output[0] in self._channels_first:
            shape = tuple(shape[axis] for axis in _TO_LAST)
        return self._file.tensor(shape, quantisation)

    def _integers(self, values: Any) -> Tensor:
        if (key := tuple(values)) not in self._integer_lists:
            self._integer_lists[key] = self._file.constant(np.array(values, np.int32))
        return self._integer_lists[key]

    def _only_reader(self, node: onnx.NodeProto, kind: str) -> onnx.NodeProto | None:
        readers = self._readers[node.output[0]]
        return readers[0] if readers and all(each.op_type == kind for each in readers) else None

    def quantise(self, node: onnx.NodeProto) -> Tensor:
        return self._as(self._quantisation(node), node.input[0])

    def dequantise(self, node: onnx.NodeProto) -> Tensor | None:
        if node.input[0] in self._values:
            return self._values[node.input[0]]
        weights, scales, zeros = (self._constants[name].values for name in node.input)
        if zeros.any() or weights.dtype != np.int8:
            raise _refuse(node, " for weights that are not symmetric int8")
        self._constants[node.output[0]] = _Constant(weights, np.broadcast_to(scales, len(weights)))
        return None

    def transpose(self, node: onnx.NodeProto) -> Tensor:
        first = node.input[0] in self._channels_first
        if _attributes(node)["perm"] != (_TO_LAST if first else _TO_FIRST):
            raise _refuse(node, ", except round convolutions")
        if not first:
            self._channels_first.add(node.output[0])
        return self._values[node.input[0]]

    def _layer(
        self, node: onnx.NodeProto, weights: _Constant, name: str, options: str, **fields: Any
    ) -> Tensor:
        """Weights, then any bias, ReLU6 and quantisation, as one operator."""
        bias = np.zeros(len(weights.values), np.float32)
        if len(node.input) > 2:
            bias = self._constants[node.input[2]].values
        if clip := self._only_reader(node, "Clip"):
            if [self._constants[limit].values for limit in clip.input[1:]] != [0, 6]:
                raise _refuse(clip, ", except as a layer's ReLU6")
            fields["fusedActivationFunction"] = ActivationFunctionType.RELU6
        source, quantisation = self._values[node.input[0]], None
        if weights.scales is None:
            inputs = [self._as(None, node.input[0])]
            inputs += map(self._file.constant, (weights.values, bias))
        elif source.quantisation and (
            quantise := self._only_reader(clip or node, "QuantizeLinear")
        ):
            quantisation, steps = (
                self._quantisation(quantise),
                weights.scales * source.quantisation.scales[0],
            )
            inputs = [
                source,
                self._file.constant(weights.values, Quantisation(tuple(weights.scales))),
                self._file.constant(
                    np.round(bias / steps).astype(np.int32), Quantisation(tuple(steps))
                ),
            ]
        else:
            raise _refuse(node, " with int8 weights, unless its input and output are int8")
        result = self._file.operator(
            name, inputs, self._result(node, quantisation), options, **fields
        )
        if clip:
            self._values[clip.output[0]] = result
        return result

    def clip(self, node: onnx.NodeProto) -> Tensor:
        raise _refuse(node, ", except as a layer's ReLU6")

    def convolution(self, node: onnx.NodeProto) -> Tensor:
        given, (weights, scales) = _attributes(node), self._constants[node.input[1]]
        dilations, pads = given.get("dilations", [1, 1]), given.get("pads", [0] * 4)
        same = 2 * list((np.array(weights.shape[2:]) - 1) * dilations / 2)
        plain = given.get("group", 1) == 1 and given.get("strides", [1, 1]) == [1, 1]
        if not plain or node.input[0] not in self._channels_first or pads not in ([0] * 4, same):
            raise _refuse(node, " with groups, a stride, uneven padding or no transpose before it")
        return self._layer(
            node,
            _Constant(weights.transpose(_TO_LAST), scales),
            "CONV_2D",
            "Conv2DOptions",
            padding=Padding.SAME if any(pads) else Padding.VALID,
            strideH=1,
            strideW=1,
            dilationHFactor=dilations[0],
            dilationWFactor=dilations[1],
        )

    def dense(self, node: onnx.NodeProto) -> Tensor:
        given = {"transA": 0, "transB": 0, "alpha": 1, "beta": 1} | _attributes(node)
        if given != {"transA": 0, "transB": 1, "alpha": 1, "beta": 1}:
            raise _refuse(node, ", except as a linear layer")
        weights = self._constants[node.input[1]]
        return self._layer(node, weights, "FULLY_CONNECTED", "FullyConnectedOptions")

    def product(self, node: onnx.NodeProto) -> Tensor:
        if node.input[1] in self._constants:
            weights = _Constant(self._constants[node.input[1]].values.T)
            return self._layer(
                node, weights, "FULLY_CONNECTED", "FullyConnectedOptions", keepNumDims=True
            )
        # TFLite Micro keeps a permanent float copy of the right side, unless it comes transposed.
        right = self._values[node.input[1]]
        order = np.arange(len(right.shape))
        order[-2:] = order[-1], order[-2]
        turned = self._file.tensor([right.shape[axis] for axis in order], right.quantisation)
        self._file.operator("TRANSPOSE", [right, self._integers(order)], turned)
        inputs = [self._as(None, node.input[0]), self._converted(turned, None)]
        result = self._result(node)
        return self._file.operator("BATCH_MATMUL", inputs, result, "BatchMatMulOptions", adjY=True)

    def _largest(self, node: onnx.NodeProto, span: list[int], strides: list[int]) -> Tensor:
        source = self._values[node.input[0]]
        return self._file.operator(
            "MAX_POOL_2D",
            [source],
            self._result(node, source.quantisation),
            "Pool2DOptions",
            padding=Padding.VALID,
            filterHeight=span[0],
            filterWidth=span[1],
            strideH=strides[0],
            strideW=strides[1],
        )

    def max_pool(self, node: onnx.NodeProto) -> Tensor:
        given = _attributes(node)
        unsupported = any(given.get("pads", [])) or given.get("dilations", [1, 1]) != [1, 1]
        if unsupported or given.get("ceil_mode") or node.input[0] not in self._channels_first:
            raise _refuse(node, " with padding, dilation or no transpose before it")
        return self._largest(node, given["kernel_shape"], given["strides"])

    def reduce_max(self, node: onnx.NodeProto) -> Tensor:
        before, after = self._shapes[node.input[0]], self._shapes[node.output[0]]
        if len(before) != 4 or after != (*before[:2], 1, before[3]):
            raise _refuse(node, ", except over time")
        return self._largest(node, [1, before[2]], [1, 1])

    def concatenate(self, node: onnx.NodeProto) -> Tensor:
        quantisations = {self._values[name].quantisation for name in node.input}
        quantisation = quantisations.pop() if len(quantisations) == 1 else None
        return self._file.operator(
            "CONCATENATION",
            [self._as(quantisation, name) for name in node.input],
            self._result(node, quantisation),
            "ConcatenationOptions",
            axis=_attributes(node)["axis"],
        )

    def slice(self, node: onnx.NodeProto) -> Tensor:
        source = self._values[node.input[0]]
        starts, _, axes, steps = (self._constants[name].values for name in node.input[1:])
        if (steps != 1).any():
            raise _refuse(node, " with a step")
        begin = np.zeros(len(source.shape), int)
        begin[axes] = starts % np.array(source.shape)[axes]
        result = self._result(node, source.quantisation)
        inputs = [source, self._integers(begin), self._integers(result.shape)]
        return self._file.operator("SLICE", inputs, result)

    def reshape(self, node: onnx.NodeProto) -> Tensor:
        source = self._values[node.input[0]]
        result = self._result(node, source.quantisation)
        return self._file.operator("RESHAPE", [source, self._integers(result.shape)], result)

    def arithmetic(self, node: onnx.NodeProto) -> Tensor:
        inputs, kind = [self._as(None, name) for name in node.input], node.op_type
        return self._file.operator(kind.upper(), inputs, self._result(node), f"{kind}Options")

    def softmax(self, node: onnx.NodeProto) -> Tensor:
        source = self._as(None, node.input[0])
        if _attributes(node).get("axis", -1) not in (-1, len(source.shape) - 1):
            raise _refuse(node, ", except on the last axis")
        result = self._result(node)
        return self._file.operator("SOFTMAX", [source], result, "SoftmaxOptions", beta=1.0)


_ACCEPT_CHANNELS_FIRST = {"QuantizeLinear", "DequantizeLinear", "Conv", "Clip", "MaxPool"}
_WRITERS: dict[str, Callable[[_Translation, onnx.NodeProto], Tensor | None]] = {
    "QuantizeLinear": _Translation.quantise,
    "DequantizeLinear": _Translation.dequantise,
    "Transpose": _Translation.transpose,
    "Conv": _Translation.convolution,
    "Gemm": _Translation.dense,
    "MatMul": _Translation.product,
    "Clip": _Translation.clip,
    "MaxPool": _Translation.max_pool,
    "ReduceMax": _Translation.reduce_max,
    "Concat": _Translation.concatenate,
    "Slice": _Translation.slice,
    "Reshape": _Translation.reshape,
    "Add": _Translation.arithmetic,
    "Sub": _Translation.arithmetic,
    "Mul": _Translation.arithmetic,
    "Softmax": _Translation.softmax,
}


def from_onnx(network: bytes) -> bytes:
    return _Translation(onnx.load_from_string(network)).write()
