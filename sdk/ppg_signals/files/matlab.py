"""MATLAB files of any version, with their structs and cells."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals.files.arrays import Arrays, Variable
from ppg_signals.files.source import explained
from ppg_signals.files.stated_rates import rate_of
from ppg_signals.names import time_unit_s

# A bare `rate` is as likely a heart's.
_RATE_NAME = re.compile(
    r"(^|[._])(fs|sf|sr|sfreq|srate|fsample|sampl\w*?(rate|freq[a-z]*))(_\w+)?(\.|$)", re.I
)
_LABEL_NAMES = "labels", "label", "name", "title"
_DEEPEST, _MOST_MEMBERS = 8, 500

Found = Iterator[tuple[str, Any]]
"""Paths, each with an array or a list of texts."""


def _members(name: str, members: list[Any], file: Any, depth: int) -> Found:
    if members and all(isinstance(each, str) for each in members):
        yield name, [each.strip() for each in members]
        return
    for number, member in enumerate(members[:_MOST_MEMBERS], 1):
        yield from _walk(f"{name}({number})", member, file, depth + 1)


def _walk(name: str, value: Any, file: Any, depth: int = 0) -> Found:
    """`file` is the open HDF5 file of version 7.3, whose cells are references."""
    attributes = getattr(value, "attrs", {})
    if hasattr(value, "_fieldnames"):
        value = {field: getattr(value, field) for field in value._fieldnames}
    if depth > _DEEPEST or "MATLAB_sparse" in attributes or hasattr(value, "nnz"):
        return
    if isinstance(value, Mapping):
        for key in value:
            if key[0] not in "_#":  # MATLAB's own bookkeeping
                yield from _walk(f"{name}.{key}".strip("."), value[key], file, depth + 1)
    elif isinstance(value, str | list):
        yield from _members(name, [value] if isinstance(value, str) else value, file, depth)
    elif attributes.get("MATLAB_class") in (b"char", "char"):
        rows = np.atleast_2d(np.transpose(value[:200]))[:_MOST_MEMBERS]
        yield name, ["".join(map(chr, row)).strip() for row in rows]
    elif (array := value if hasattr(value, "dtype") else np.asarray(value)).dtype.kind in "OU":
        members = np.ravel(array[()])[:_MOST_MEMBERS].tolist()
        yield from _members(
            name, [file[each] for each in members] if file else members, file, depth
        )
    elif array.dtype.kind in "fiu" and "MATLAB_empty" not in attributes:
        yield name, array


def _parent(name: str) -> str:
    """In version 7.3, a struct array's number stands after the field's name."""
    struct, dot, field = name.rpartition(".")
    return struct + dot + "".join(re.findall(r"\(\d+\)$", field))


def _variables(found: dict[str, Any]) -> Iterator[Variable]:
    texts = {name: value for name, value in found.items() if isinstance(value, list)}
    arrays = {name: value for name, value in found.items() if name not in texts}
    scalars = {name: float(np.ravel(a[()])[0]) for name, a in arrays.items() if a.size == 1}
    rates_hz = {
        name: value
        for name, value in scalars.items()
        if _RATE_NAME.search(re.sub(r"\(.*?\)", "", name))
    }
    if scalars.get("isi") and (unit_s := time_unit_s("".join(texts.get("isi_units", "")))):
        rates_hz["isi"] = round(1 / (scalars["isi"] * unit_s), 6)  # as AcqKnowledge saves it
    for name, array in arrays.items():
        beside = {key: hz for key, hz in rates_hz.items() if _parent(key) == _parent(name)}
        labels = [
            label
            for key, value in texts.items()
            if _parent(key) == _parent(name) and _field(key) in _LABEL_NAMES
            for label in value
        ]
        # A label is that of the only signal beside it, or of each channel.
        siblings = sum(_parent(key) == _parent(name) and a.size > 1 for key, a in arrays.items())
        labels = labels if siblings == 1 or len(labels) > 1 else []
        yield Variable(name, array, rate_of(name, beside) or rate_of(name, rates_hz), labels)


def _field(name: str) -> str:
    return name.rpartition(".")[2].partition("(")[0].casefold()


def read_mat(path: Path) -> Arrays:
    import h5py
    from scipy.io import loadmat

    with explained("MATLAB file"):
        file = h5py.File(path) if h5py.is_hdf5(path) else None
        top = file or loadmat(path, squeeze_me=True, struct_as_record=False)
        return Arrays(_variables(dict(_walk("", top, file))))
