"""The runtimes that can run a bundle's network. Each is imported only when it is asked for."""

from importlib import import_module

from ppg_sdk.errors import MissingDependencyError, needs_extra
from ppg_sdk.network import Runtime

_FILE_NAMES = {"onnx": "student.onnx"}


def file_name(runtime: str) -> str:
    if runtime not in _FILE_NAMES:
        raise MissingDependencyError(
            f"this release has no {runtime} runtime and no '{runtime}' extra to install: "
            'use runtime="onnx"'
        )
    return _FILE_NAMES[runtime]


def load(runtime: str, network: bytes) -> Runtime:
    """Raises ValueError if the runtime cannot read the network."""
    with needs_extra(runtime, f"the {runtime} runtime"):
        module = import_module(f"{__name__}.{runtime}")
    loaded: Runtime = module.Loaded(network)
    return loaded
