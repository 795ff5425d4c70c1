"""Other libraries, run on the newest 30 s. Each is timed only if it is installed."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO

import numpy as np

from ppg_benchmark.probes.costs import RATE_HZ

Peer = Callable[[np.ndarray], object]
FASTEST = "NeuroKit2, beats alone"


def _neurokit() -> Peer:
    from neurokit2 import ppg_clean, ppg_findpeaks

    return lambda window: ppg_findpeaks(ppg_clean(window, RATE_HZ), RATE_HZ)


def _heartpy() -> Peer:
    from heartpy import process
    from heartpy.exceptions import BadSignalWarning

    def call(window: np.ndarray) -> None:
        with suppress(BadSignalWarning):  # HeartPy raises this warning as an error
            process(window, RATE_HZ)

    return call


def _xresnet() -> Peer:
    import torch

    from ppg_sdk.runtimes.onnx import Loaded
    from ppg_training.models import MODELS

    file, example = BytesIO(), (torch.zeros(1, 1, 30 * RATE_HZ),)
    model = MODELS["xresnet1d101"](1).eval()
    torch.onnx.export(model, example, file, input_names=["window"], dynamo=False)  # type: ignore[arg-type]
    network = Loaded(file.getvalue())

    def call(window: np.ndarray) -> None:
        network.ports["window"][:] = window
        network.run()

    return call


def installed() -> dict[str, Peer]:
    makers = {FASTEST: _neurokit, "HeartPy": _heartpy, "XResNet1d101, untrained, onnx": _xresnet}
    found = {}
    for name, make in makers.items():
        with suppress(ImportError), warnings.catch_warnings(action="ignore"):
            found[name] = make()
    return found
