"""Where each dataset is published, and which of its files this project reads."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ppg_training.data import datasets

_PHYSIONET = "https://physionet.org/files"
_GITHUB = "https://raw.githubusercontent.com"
_LIU = f"{_GITHUB}/zdzdliu/PPGArrhythmiaDetection/f663225f7b866ba780c249e356de936a8e06d25b"
_CLIPS = f"{_GITHUB}/minhwan123/ppg-arrhythmia-detection/c95c577a38b920548e3e092a6feba5e4c6933723"


class Remote(NamedTuple):
    url: str
    name: str
    """Within the dataset's folder."""
    md5: str = ""
    unpack: bool = False
    """A zip file, whose members go into the dataset's folder without their top folder."""


Lines = Callable[[Remote], list[str]]
"""Fetches a publisher's list of record names."""


def _records(dataset: str) -> list[str]:
    return [row["record"] for row in datasets.assignments() if row["dataset"] == dataset]


def _each(dataset: str, folder: str, *endings: str) -> Callable[[Lines], Iterator[Remote]]:
    return lambda _: (
        Remote(f"{folder}/{record}.{ending}", f"{record}.{ending}")
        for record in _records(dataset)
        for ending in endings
    )


def _mimic_perform_af(_: Lines) -> Iterator[Remote]:
    for name, md5 in (
        ("mimic_perform_af_wfdb.zip", "4bafa5bbb74848e9a9f32028df7e26b1"),
        ("mimic_perform_non_af_wfdb.zip", "a80b8869dbd921a40ad445c1bc090e27"),
    ):
        yield Remote(f"https://zenodo.org/records/6807403/files/{name}", name, md5, unpack=True)


def _vitaldb(_: Lines) -> Iterator[Remote]:
    folder = f"{_PHYSIONET}/vitaldb/1.0.0"
    yield Remote(f"{folder}/clinical_data.csv", "cases.csv")
    for case in _records("vitaldb"):
        yield Remote(f"{folder}/vital_files/{int(case):04}.vital", f"{case}.vital")


def _beat_annotations(lines: Lines) -> Iterator[Remote]:
    for database, endings in ("mitdb", ()), ("ltafdb", ()), ("afdb", ("qrs",)):
        folder = f"{_PHYSIONET}/{database}/1.0.0"
        for record in lines(Remote(f"{folder}/RECORDS", f"{database}/RECORDS")):
            for ending in ("hea", "atr", *endings):
                yield Remote(f"{folder}/{record}.{ending}", f"{database}/{record}.{ending}")


def _ppg_bp(_: Lines) -> Iterator[Remote]:
    yield Remote("https://ndownloader.figshare.com/files/9441097", "ppg_bp.zip", unpack=True)


def _vitaldb_clips(_: Lines) -> Iterator[Remote]:
    yield Remote(f"{_CLIPS}/PPG_data.zip", "PPG_data.zip")
    yield Remote(f"{_PHYSIONET}/vitaldb/1.0.0/clinical_data.csv", "cases.csv")


OPEN: dict[str, Callable[[Lines], Iterator[Remote]]] = {
    "beat_annotations": _beat_annotations,
    "bidmc": _each("bidmc", f"{_PHYSIONET}/bidmc/1.0.0", "hea", "dat", "breath"),
    "cinc2015": _each("cinc2015", f"{_PHYSIONET}/challenge-2015/1.0.0/training", "hea", "mat"),
    "liu2022": _each("liu2022", f"{_LIU}/valid_testDataset", "mat"),
    "mimic_perform_af": _mimic_perform_af,
    "ppg_bp": _ppg_bp,
    "vitaldb": _vitaldb,
    "vitaldb_clips": _vitaldb_clips,
}

_AS_LABELLED = "and lay it out as a labelled folder (docs/recordings.md)"
BY_HAND = {
    "bami": f"For research only. Ask Lee et al. (IEEE Sensors J 2018) for BAMI, {_AS_LABELLED}",
    "galaxy": f"Get GalaxyPPG from its authors at KAIST, {_AS_LABELLED}",
    "camera": f"Get https://github.com/ubicomplab/oximetry-phone-cam-data, {_AS_LABELLED}",
    "outpatients": f"Get the finger PPG of Vasquez Salazar et al. (2024), {_AS_LABELLED}",
    "uci": f"Get the UCI repository's Cuff-Less Blood Pressure Estimation set, {_AS_LABELLED}",
    "wrist_exercise": f"Get https://physionet.org/content/wrist/, {_AS_LABELLED}",
    "capnobase": "For research only. Get the CapnoBase IEEE TBME benchmark's .mat files from "
    "https://open.library.ubc.ca/collections/researchdata/items/1.0395424",
    "marsh": "For research only. Get MARSH from Tampere University (Pirhonen and Vehkaoja, 2020), "
    "and convert it to WFDB with a PLETH channel and a .breath annotation",
    "spc2015": "For research only. Ask Zhang et al. (TROIKA, IEEE TBME 2015) for the training .mat "
    "files of the 2015 IEEE Signal Processing Cup; their first download page is gone",
    "ext_ppg": "MIMIC-III-Ext-PPG needs a credentialed account at https://physionet.org",
}
