"""onnxruntime, on the caller's thread alone."""

import os
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ppg_sdk.network import Tensor

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import

import onnxruntime


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Without VNNI, x86 sums of int8 products saturate unless this is set.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return options


class Loaded:
    def __init__(self, network: bytes) -> None:
        try:
            self._session = onnxruntime.InferenceSession(
                network, session_options(), providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # its own errors share no narrower base
            raise ValueError(f"onnxruntime cannot load its network: {error}") from error
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        self._inputs = {port.name for port in inputs}
        self.shapes = {port.name: tuple(port.shape) for port in [*inputs, *outputs]}

    def bind(self, tensors: Mapping[str, Tensor]) -> Callable[[], None]:
        binding = self._session.io_binding()
        for name, shape in self.shapes.items():
            attach = binding.bind_input if name in self._inputs else binding.bind_output
            attach(name, "cpu", 0, np.float32, shape, tensors[name].ctypes.data)
        return partial(self._session.run_with_iobinding, binding)
