"""Model bundles: a folder with a manifest and the network's files."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ppg_sdk import frontend, runtimes
from ppg_sdk.errors import BundleError
from ppg_sdk.manifest import FORMAT_VERSION, FRONT_END, Manifest, parse
from ppg_sdk.network import PRESSURES, QUALITY_OUTPUTS, Shared

SHIPPED = Path(__file__).parent / "model"
MANIFEST_FILE = "manifest.json"

_LOADING = threading.Lock()


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    runtime: str
    network: Shared
    id: str


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BundleError(
            f"cannot read the bundle file {error.filename}: {error.strerror}"
        ) from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise BundleError(f"cannot use the bundle {path}: {error}") from error


def read(folder: str | os.PathLike[str] | None, runtime: str) -> tuple[bytes, bytes]:
    """The manifest and one runtime's network, checked."""
    path, file_name = Path(SHIPPED if folder is None else folder), runtimes.FILE_NAMES[runtime]
    with _explained(path):
        manifest_json, network = ((path / name).read_bytes() for name in (MANIFEST_FILE, file_name))
        checksum = _read_manifest(manifest_json).sha256.get(file_name)
        if hashlib.sha256(network).hexdigest() != checksum:
            raise ValueError(f"{file_name} is damaged: its checksum is not the manifest's")
    return manifest_json, network


def load(folder: str | os.PathLike[str] | None, runtime: str = "auto") -> Model:
    """Check a bundle and load its network. Streams that name the same bundle share the result."""
    runtime = runtimes.fastest() if runtime == "auto" else runtime
    files = read(folder, runtime)
    with _explained(Path(SHIPPED if folder is None else folder)), _LOADING:
        return _load(*files, runtime)


@lru_cache(maxsize=8)
def _load(manifest_json: bytes, network: bytes, runtime: str) -> Model:
    manifest = _read_manifest(manifest_json)
    loaded = runtimes.load(runtime, network)
    shapes = {name: port.shape for name, port in loaded.ports.items()}
    for name, shape in _expected_shapes(manifest).items():
        if (found := shapes.get(name)) != shape:
            raise ValueError(
                f"the network's {name} has shape {found}; the manifest implies {shape}"
            )
    return Model(manifest, runtime, Shared(loaded), hashlib.sha256(manifest_json).hexdigest()[:12])


@lru_cache(maxsize=8)
def _read_manifest(manifest_json: bytes) -> Manifest:
    try:
        stored = json.loads(manifest_json)
    except ValueError as error:
        raise ValueError(f"{MANIFEST_FILE} is damaged: {error}") from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if version != FORMAT_VERSION:
        raise ValueError(
            f"its format version is {version}, and this release reads {FORMAT_VERSION}"
        )
    manifest = parse(Manifest, stored, "manifest")
    if manifest.front_end != FRONT_END:
        raise ValueError(f"it was trained on the front end {manifest.front_end}, not {FRONT_END}")
    if manifest.temperature <= 0:
        raise ValueError(f"manifest.temperature is not valid: {manifest.temperature}")
    for fit in manifest.systolic, manifest.diastolic:
        if not len(fit.weights) == len(fit.cuff_weights) == frontend.SHAPE_FEATURES:
            raise ValueError(f"a pressure's weights must number {frontend.SHAPE_FEATURES}")
    return manifest


def _expected_shapes(manifest: Manifest) -> dict[str, tuple[int, ...]]:
    return {
        "frames": (1, 1, frontend.FRAME_RATE_HZ, frontend.FRAME_CHANNELS),
        "pooling": (1, 1, 2, frontend.WINDOW_S),
        "cues": (1, frontend.FEATURES),
        "spectra": (1, 1, frontend.BREATH_BINS, frontend.BREATH_CHANNELS),
        "judgements": (1, len(QUALITY_OUTPUTS)),
        "estimates": (1, len(PRESSURES) + len(manifest.classes)),
        "breathing": (1, frontend.BREATH_BINS),
    }
