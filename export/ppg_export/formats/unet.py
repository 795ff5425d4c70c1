"""A trained U-Net as one ONNX file, which `ppg review --unet` reads."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ppg_app.unet.clinical import VARIABLES
from ppg_app.unet.clips import HRV_FEATURES, LENGTH
from ppg_export.formats.onnx_graph import traced
from ppg_export.formats.onnx_names import strip_notes
from ppg_training.models.unet import Network, load

_METADATA = {"ppg_unet_format_version": "1"}
_INPUTS = {"wave": LENGTH, "hrv": HRV_FEATURES, "clinical": len(VARIABLES)}


class _Exported(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, wave: Tensor, hrv: Tensor, clinical: Tensor) -> tuple[Tensor, ...]:
        classes, mask = self.network(wave, hrv, clinical)
        return classes.softmax(1), mask.sigmoid(), self.network.clinical_embedding(clinical)


def write(run: Path, out: Path) -> None:
    model = traced(
        _Exported(load(run)),
        {name: torch.zeros(1, width) for name, width in _INPUTS.items()},
        ["probabilities", "mask", "embedding"],
    )
    strip_notes(model)
    onnx.helper.set_model_props(model, _METADATA)
    out.write_bytes(model.SerializeToString())
