"""Ten-second clips of six rhythms, labelled from ECG by cardiologists (Liu et al., 2022)."""

from pathlib import Path

from scipy.io import loadmat

from ppg_training.data.datasets.recording import Recording

_CODES = ("sinus", "pvc", "pac", "vt", "svt", "af")
_CLIP_S = 10


def read(path: Path) -> list[Recording]:
    file = loadmat(f"{path}.mat")
    clips = zip(file["ppgseg"].astype(float), file["labels"].ravel(), strict=True)
    return [
        Recording(path.name, clip.copy(), len(clip) / _CLIP_S, rhythms=(_CODES[int(code)],))
        for clip, code in clips
    ]
