"""The runtimes that can run a bundle's network. Each is imported only when it is asked for."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from ppg_sdk.errors import needs_extra

NAMES = "tflite", "onnx"
"""The fastest first. Each is also the ending of its files."""
_PACKAGES = {"tflite": ("ai_edge_litert", "tflite_runtime"), "onnx": ("onnxruntime",)}


class Runtime(Protocol):
    """A loaded network, for one thread at a time."""

    @property
    def ports(self) -> Mapping[str, np.ndarray]:
        """Every input and output, at a fixed address."""

    def run(self) -> None:
        """Reads and writes those very arrays."""


def installed() -> list[str]:
    return [name for name in NAMES if any(map(find_spec, _PACKAGES[name]))]


@cache
def fastest() -> str:
    """With none installed, this names the one to install."""
    return [*installed(), "tflite"][0]


def load(runtime: str, network: bytes) -> Runtime:
    """Raises ValueError if the runtime cannot read the network."""
    with needs_extra(runtime, f"the {runtime} runtime"):
        module = import_module(f"{__name__}.{runtime}")
    loaded: Runtime = module.Loaded(network)
    return loaded
