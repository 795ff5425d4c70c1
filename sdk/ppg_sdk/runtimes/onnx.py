"""onnxruntime, on the caller's thread alone."""

import os
from functools import partial

import numpy as np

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
            session = onnxruntime.InferenceSession(
                network,
                session_options(),
                providers=["CPUExecutionProvider"],
                # In 1.20 and 1.21, this refuses a graph whose nodes have no names, as is so in
                # bundles from ppg-sdk 0.1.
                disabled_optimizers=["GatherSliceToSplitFusion"],
            )
        except Exception as error:  # its own errors share no narrower base
            raise ValueError(f"onnxruntime cannot load its network: {error}") from error
        inputs, outputs, binding = session.get_inputs(), session.get_outputs(), session.io_binding()
        self.ports = {}
        for attach, ports in (binding.bind_input, inputs), (binding.bind_output, outputs):
            for port in ports:
                if not all(isinstance(size, int) for size in port.shape):
                    raise ValueError(f"the network's {port.name} has no fixed shape")
                kind = np.uint8 if port.type == "tensor(uint8)" else np.float32
                self.ports[port.name] = array = np.zeros(port.shape, kind)
                attach(port.name, "cpu", 0, kind, array.shape, array.ctypes.data)
        self.run = partial(session.run_with_iobinding, binding)
