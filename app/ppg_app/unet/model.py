"""A trained U-Net, as `ppg-export unet` writes it."""

from pathlib import Path

import numpy as np

from ppg_app.unet import clinical, clips
from ppg_sdk import BundleError
from ppg_sdk.runtimes.onnx import onnxruntime, session_options  # type: ignore[attr-defined]
from ppg_signals.arrays import Flags, Floats

FORMAT_VERSION = "1"
_VERSION_KEY = "ppg_unet_format_version"


class UNet:
    def __init__(self, path: Path) -> None:
        try:
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), session_options(), providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise BundleError(f"cannot load the U-Net {path}: {error}") from error
        version = self._session.get_modelmeta().custom_metadata_map.get(_VERSION_KEY)
        if version is None:
            raise BundleError(f"{path} is not a file that `ppg-export unet` wrote")
        if version != FORMAT_VERSION:
            raise BundleError(f"{path} has format version {version}, not {FORMAT_VERSION}")

    def _run(self, output: str, wave: Floats, hrv: list[float], known: dict[str, float]) -> Floats:
        given = {"wave": wave, "hrv": hrv, "clinical": clinical.as_row(known)}
        feed = {name: np.array([row], np.float32) for name, row in given.items()}
        return np.asarray(self._session.run([output], feed)[0][0], float)

    def embedding(self, variables: dict[str, float]) -> Floats:
        return self._run("embedding", np.zeros(clips.LENGTH), [0] * clips.HRV_FEATURES, variables)

    def marks(self, times_s: Floats, samples: Floats, usable: Flags) -> Flags:
        """The abnormal samples of an upright waveform. Only clips that are usable get any."""
        even_s = np.arange(times_s[0], times_s[-1], 1 / clips.RATE_HZ)
        even = np.interp(even_s, times_s, np.where(usable, samples, np.nan))
        marked = np.zeros(len(even))
        for piece in clips.cut(even):
            clip = even[piece]
            mask = self._run("mask", clips.standardised(clip), clips.variability(clip), {})
            marked[piece] = clips.resized_mask(mask, len(clip))
        return np.asarray(np.interp(times_s, even_s, marked) > 0.5)
