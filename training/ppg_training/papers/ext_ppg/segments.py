"""The labels of a segment of PPG, and the records that segments are read from."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ppg_signals.arrays import Floats


class Labels(NamedTuple):
    subject: str
    split: str
    rhythm: str = ""
    heart_rate_bpm: float = math.nan
    respiratory_rate_bpm: float = math.nan
    systolic_mmhg: float = math.nan
    diastolic_mmhg: float = math.nan
    bmi: float = math.nan
    sex: str = ""
    ethnicity: str = ""
    external: bool = False
    """From liu2022, which tests the tasks that do not train on it."""


class Record(NamedTuple):
    """A record that is listed and not yet read, so that a resumed run can skip it."""

    name: str
    labels: Labels
    """The labels that are known before it is read."""
    read: Callable[[], Iterator[tuple[Floats, Labels]]]


def split_of_fold(fold: int) -> str:
    return "train" if fold < 7 else "validation" if fold == 7 else "test"
