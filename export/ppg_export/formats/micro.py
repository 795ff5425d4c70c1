"""What a network needs in TFLite Micro."""

from bisect import bisect

from tflite_micro.python.tflite_micro.runtime import Interpreter

_STEP = 64
_LARGEST = 1 << 20


def arena_bytes(network: bytes) -> int:
    """The smallest arena that the network loads in. Each failed try prints to stderr."""

    def fits(size: int) -> bool:
        try:
            Interpreter.from_bytes(network, arena_size=size)
        except RuntimeError:
            return False
        return True

    return _STEP * bisect(range(_LARGEST // _STEP), False, key=lambda steps: fits(_STEP * steps))
