"""Keeps the libraries that training, export and `bench` use from sending usage data."""

import os

_OPT_OUTS = (
    "ORT_DISABLE_TELEMETRY",  # onnxruntime
    "NNCF_CI",  # NNCF
    "OPENVINO_TELEMETRY_OPTOUT",  # NNCF
    "HF_HUB_DISABLE_TELEMETRY",  # transformers
)


def switch_off() -> None:
    """The libraries read these variables when they are imported, and some import one another.

    So each package calls this from its `__init__`, before any of its modules can import them.
    """
    for variable in _OPT_OUTS:
        os.environ.setdefault(variable, "1")
