"""LiteRT, or its forerunner tflite-runtime, on the caller's thread alone."""

import ctypes
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from tempfile import TemporaryFile

import numpy as np

if find_spec("tflite_runtime") and not find_spec("ai_edge_litert"):
    from tflite_runtime.interpreter import Interpreter
else:
    from ai_edge_litert.interpreter import Interpreter

_GREETING = re.compile(rb"INFO: Created TensorFlow Lite XNNPACK delegate.*\n")


@contextmanager
def _without_greeting() -> Iterator[None]:
    """No setting keeps that line off standard error. Whatever else comes meanwhile is passed on."""

    def pass_on() -> None:
        os.dup2(original, 2)
        held.seek(0)
        os.write(2, _GREETING.sub(b"", held.read()))

    with ExitStack() as stack:
        with suppress(OSError):  # a service may have no standard error, or no writable folder
            stack.callback(os.close, original := os.dup(2))
            held = stack.enter_context(TemporaryFile())
            os.dup2(held.fileno(), 2)
            stack.callback(pass_on)
        yield


def _lasting(view: np.ndarray) -> np.ndarray:
    """The interpreter will not run while a view of its own exists, in case it has to move a tensor.
    It never does here, since no shape changes. `set_tensor` and `get_tensor` would make a run take
    half as long again."""
    memory = (ctypes.c_char * view.nbytes).from_address(view.ctypes.data)
    return np.frombuffer(memoryview(memory), view.dtype).reshape(view.shape)


class Loaded:
    def __init__(self, network: bytes) -> None:
        try:
            with _without_greeting():
                interpreter = Interpreter(model_content=network, num_threads=1)
                interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"TFLite cannot load its network: {error}") from error
        self.ports = {
            port["name"]: _lasting(interpreter.tensor(port["index"])())
            for port in (*interpreter.get_input_details(), *interpreter.get_output_details())
        }
        self.run = interpreter.invoke
