"""A TFLite file, put together tensor by tensor and operator by operator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

_TYPES = {
    "float32": schema.TensorType.FLOAT32,
    "int8": schema.TensorType.INT8,
    "int32": schema.TensorType.INT32,
}
_SCHEMA_VERSION = 3
_ALIGNMENT = 16  # of constants, which runtimes read in place


class Quantisation(NamedTuple):
    """An integer stands for scale * (integer - zero). Weights have a scale for each output."""

    scales: tuple[float, ...]
    zero: int = 0


@dataclass(frozen=True)
class Tensor:
    index: int
    shape: tuple[int, ...]
    quantisation: Quantisation | None


class _Builder(flatbuffers.Builder):  # type: ignore[misc]
    """Stores equal vectors once: the zero points alone would add a tenth to the file."""

    def __init__(self) -> None:
        super().__init__()
        self._stored: dict[tuple[str, bytes], int] = {}

    def CreateNumpyVector(self, x: np.ndarray) -> int:
        if (key := (x.dtype.name, x.tobytes())) not in self._stored:
            if x.dtype == np.uint8:
                self.Prep(_ALIGNMENT, x.size)
            self._stored[key] = super().CreateNumpyVector(x)
        return self._stored[key]


def _record(kind: str, **fields: Any) -> Any:
    record = getattr(schema, f"{kind}T")()
    for name, value in fields.items():
        setattr(record, name, value)
    return record


def _indices(tensors: Sequence[Tensor]) -> np.ndarray:
    return np.array([tensor.index for tensor in tensors], np.int32)


class Flatbuffer:
    def __init__(self) -> None:
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._buffers = [_record("Buffer")]  # the first is for tensors with no data
        self._codes: list[int] = []

    def tensor(self, shape: Sequence[int], quantisation: Quantisation | None = None) -> Tensor:
        """An int8 tensor if `quantisation` is given, and otherwise a float one."""
        record = _record(
            "Tensor",
            shape=np.array(shape, np.int32),
            type=_TYPES["int8" if quantisation else "float32"],
        )
        if quantisation:
            record.quantization = _record(
                "QuantizationParameters",
                scale=np.array(quantisation.scales, np.float32),
                zeroPoint=np.full(len(quantisation.scales), quantisation.zero, np.int64),
            )
        self._tensors.append(record)
        return Tensor(len(self._tensors) - 1, tuple(shape), quantisation)

    def constant(self, values: np.ndarray, quantisation: Quantisation | None = None) -> Tensor:
        tensor = self.tensor(values.shape, quantisation)
        self._tensors[-1].type = _TYPES[values.dtype.name]
        self._tensors[-1].buffer = len(self._buffers)
        self._buffers.append(_record("Buffer", data=np.frombuffer(values.tobytes(), np.uint8)))
        return tensor

    def operator(
        self, name: str, inputs: Sequence[Tensor], output: Tensor, options: str = "", **fields: Any
    ) -> Tensor:
        """`name`, `options` and `fields` are the schema's."""
        if (code := getattr(schema.BuiltinOperator, name)) not in self._codes:
            self._codes.append(code)
        record = _record(
            "Operator",
            opcodeIndex=self._codes.index(code),
            inputs=_indices(inputs),
            outputs=_indices([output]),
        )
        if options:
            record.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            record.builtinOptions = _record(options, **fields)
        self._operators.append(record)
        return output

    def finish(self, inputs: dict[str, Tensor], outputs: dict[str, Tensor]) -> bytes:
        for name, tensor in (inputs | outputs).items():
            self._tensors[tensor.index].name = name
        graph = _record(
            "SubGraph",
            tensors=self._tensors,
            operators=self._operators,
            inputs=_indices(list(inputs.values())),
            outputs=_indices(list(outputs.values())),
        )
        codes = [
            _record("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127))
            for code in self._codes
        ]
        model = _record(
            "Model",
            version=_SCHEMA_VERSION,
            operatorCodes=codes,
            subgraphs=[graph],
            buffers=self._buffers,
        )
        builder = _Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())
