"""Model bundles: a folder with a manifest and the networks' files."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_sdk import frontend, locks, runtimes
from ppg_sdk.errors import BundleError
from ppg_sdk.manifest import FORMAT_VERSION, FRONT_END, Manifest, parse
from ppg_sdk.network import PRESSURES, QUALITY_OUTPUTS, Shared
from ppg_sdk.rate_network import SHAPES as TRACKER_SHAPES
from ppg_sdk.rate_network import SharedRateNetwork

SHIPPED = Path(__file__).parent / "model"
MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    runtime: str
    network: Shared
    rate_network: SharedRateNetwork | None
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


class Files(NamedTuple):
    manifest_json: bytes
    networks: tuple[bytes, ...]

    @property
    def by_name(self) -> dict[str, bytes]:
        return dict(zip(_read_manifest(self.manifest_json).graphs, self.networks, strict=True))


def read(folder: str | os.PathLike[str] | None, runtime: str) -> Files:
    """The manifest and one runtime's networks, checked."""
    path = Path(SHIPPED if folder is None else folder)
    with _explained(path):
        manifest_json = (path / MANIFEST_FILE).read_bytes()
        manifest = _read_manifest(manifest_json)

        def checked(file_name: str) -> bytes:
            network = (path / file_name).read_bytes()
            if hashlib.sha256(network).hexdigest() != manifest.sha256.get(file_name):
                raise ValueError(f"{file_name} is damaged: its checksum is not the manifest's")
            return network

        networks = tuple(checked(f"{name}.{runtime}") for name in manifest.graphs)
        return Files(manifest_json, networks)


def load(folder: str | os.PathLike[str] | None, runtime: str = "auto") -> Model:
    """Check a bundle and load its networks. Streams that name the same bundle share the result."""
    runtime = runtimes.fastest() if runtime == "auto" else runtime
    files = read(folder, runtime)
    with _explained(Path(SHIPPED if folder is None else folder)), locks.LOADING:
        return _load(files, runtime)


def _check_shapes(
    ports: Mapping[str, np.ndarray], expected_shapes: Mapping[str, tuple[int, ...]]
) -> None:
    for name, shape in expected_shapes.items():
        if (found := ports[name].shape if name in ports else None) != shape:
            raise ValueError(
                f"the network's {name} has shape {found}; the manifest implies {shape}"
            )


@lru_cache(maxsize=8)
def _load(files: Files, runtime: str) -> Model:
    manifest, tracker = _read_manifest(files.manifest_json), None
    graphs = {name: runtimes.load(runtime, network) for name, network in files.by_name.items()}
    if "student" in graphs:
        graphs["trunk"] = graphs["heads"] = graphs["student"]
    _check_shapes({**graphs["trunk"].ports, **graphs["heads"].ports}, _expected_shapes(manifest))
    student = Shared(graphs["trunk"], graphs["heads"])
    if "tracker" in graphs:
        _check_shapes(graphs["tracker"].ports, TRACKER_SHAPES)
        tracker = SharedRateNetwork(graphs["tracker"])
    bundle_id = hashlib.sha256(files.manifest_json).hexdigest()[:12]
    return Model(manifest, runtime, student, tracker, bundle_id)


@lru_cache(maxsize=8)
def _read_manifest(manifest_json: bytes) -> Manifest:
    try:
        stored = json.loads(manifest_json)
    except ValueError as error:
        raise ValueError(f"{MANIFEST_FILE} is damaged: {error}") from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"its format version is {version}, and this release reads 1 to {FORMAT_VERSION}"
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
        "judgements": (1, len(QUALITY_OUTPUTS) - (manifest.thresholds.reshaped is None)),
        "estimates": (1, len(PRESSURES) + len(manifest.classes)),
        "breathing": (1, frontend.BREATH_BINS),
    }
