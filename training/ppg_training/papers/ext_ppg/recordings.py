"""Segments cut from long recordings: the open datasets, or any folder of WFDB records."""

import math
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ppg_signals.arrays import Floats
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording, bedside, vitaldb
from ppg_training.data.references import Events
from ppg_training.data.waveforms import is_clean, preprocess
from ppg_training.papers.ext_ppg.segments import Labels, Record, split_of_fold

_OPEN_SETS = "bidmc", "cinc2015", "mimic_perform_af", "vitaldb"
_LIU_RHYTHMS = {"sinus": "SR", "af": "AF", "svt": "SVTACH", "vt": "VTACH"}  # ectopy is left out
_WINDOW_S = 30


def _rhythm(recording: Recording, start_s: float, end_s: float, heart_rate_bpm: float) -> str:
    if recording.rhythms == ("af",):
        return "AF"
    if not (recording.heartbeats and recording.heartbeats.looks_sinus(start_s, end_s)):
        return ""
    if heart_rate_bpm < 60:
        return "SBRAD"
    return "STACH" if heart_rate_bpm > 100 else "SR"


def _rate_bpm(events: Events | None, start_s: float, end_s: float) -> float:
    rate_bpm = events.rate_bpm(start_s, end_s) if events else None
    return math.nan if rate_bpm is None else rate_bpm


def _windows(
    read: Callable[[Path], list[Recording]], path: Path, person: Labels
) -> Iterator[tuple[Floats, Labels]]:
    for recording in read(path):
        rate_hz, heartbeats, breaths = recording.rate_hz, recording.heartbeats, recording.breaths
        for end_s in range(_WINDOW_S, int(recording.duration_s) + 1, _WINDOW_S):
            start_s = end_s - _WINDOW_S
            samples = recording.ppg[int(start_s * rate_hz) :][: int(_WINDOW_S * rate_hz)]
            if not is_clean(samples):
                continue
            heart_rate_bpm = _rate_bpm(heartbeats, start_s, end_s)
            pressure_mmhg = recording.arterial.pressure_mmhg(end_s) if recording.arterial else None
            systolic_mmhg, diastolic_mmhg = pressure_mmhg or (math.nan, math.nan)
            labels = person._replace(
                rhythm=_rhythm(recording, start_s, end_s, heart_rate_bpm),
                heart_rate_bpm=heart_rate_bpm,
                respiratory_rate_bpm=_rate_bpm(breaths, start_s, end_s),
                systolic_mmhg=systolic_mmhg,
                diastolic_mmhg=diastolic_mmhg,
            )
            yield preprocess(samples, rate_hz), labels


def _clips(path: Path, person: Labels) -> Iterator[tuple[Floats, Labels]]:
    for clip in datasets.READERS["liu2022"](path):
        if (rhythm := _LIU_RHYTHMS.get(clip.rhythms[0])) and is_clean(clip.ppg):
            yield preprocess(clip.ppg, clip.rate_hz), person._replace(rhythm=rhythm, external=True)


def _assigned(folder: Path, dataset: str) -> Iterator[tuple[Path, Labels]]:
    for row in datasets.assignments():
        if row["dataset"] == dataset:
            yield folder / row["record"], Labels(f"{dataset}/{row['subject']}", row["split"])


def liu_records(folder: Path) -> Iterator[Record]:
    for path, person in _assigned(folder, "liu2022"):
        yield Record(f"liu2022/{path.name}", person, partial(_clips, path, person))


def has_open_sets(data: Path) -> bool:
    return any((data / dataset).is_dir() for dataset in _OPEN_SETS)


def open_records(data: Path) -> Iterator[Record]:
    """Sets that are limited to research are left out, since these models may become teachers."""
    for dataset in _OPEN_SETS:
        cases = vitaldb.cases(data / dataset)
        for path, person in _assigned(data / dataset, dataset):
            if case := cases.get(path.name):
                person = person._replace(sex=case["sex"], bmi=float(case["bmi"] or "nan"))
            read = partial(_windows, datasets.READERS[dataset], path, person)
            yield Record(f"{dataset}/{path.name}", person, read)


def wfdb_records(folder: Path) -> Iterator[Record]:
    """A patient is a subfolder, or else a record. The name decides the fold."""
    for header in sorted(folder.rglob("*.hea")):
        name = header.relative_to(folder).with_suffix("")
        person = Labels(name.parts[0], split_of_fold(zlib.crc32(name.parts[0].encode()) % 10))
        yield Record(
            name.as_posix(), person, partial(_windows, bedside.read, folder / name, person)
        )
