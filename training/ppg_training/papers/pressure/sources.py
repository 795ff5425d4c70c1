"""The study's windows, from each dataset that has a pressure beside its PPG."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ppg_training.data import datasets
from ppg_training.data.datasets import ppg_bp, tables, vitaldb
from ppg_training.data.datasets.wfdb_record import WfdbRecord
from ppg_training.papers.ext_ppg import reader
from ppg_training.papers.pressure.windows import Person, Window, cut, described, smoothed


def _is_adult(person: Person) -> bool:
    return 18 <= person.age_years < 90


def operations(folder: Path, most: int, tested: set[str]) -> Iterator[Window]:
    """Adds the patients of the project's test split to `tested`."""
    for row in (row for row in datasets.assignments() if row["dataset"] == "vitaldb"):
        person = Person(row["subject"], *vitaldb.age_and_sex(folder / row["record"]))
        if row["split"] == "test":
            tested.add(person.subject)
        if _is_adult(person):
            yield from cut(*vitaldb.channels(folder / row["record"]), person, most)


def intensive_care(
    folder: Path, most: int, tested: set[str], unreadable: list[str]
) -> Iterator[Window]:
    """From a folder in the layout of MIMIC-III-Ext-PPG."""
    taken: Counter[str] = Counter()
    for name, labels, age_years in reader.listed(folder):
        person = Person(labels.subject, age_years, labels.sex, labels.ethnicity)
        if labels.split == "test":
            tested.add(person.subject)
        if not (_is_adult(person) and labels.systolic_mmhg > 0 and taken[person.subject] < most):
            continue
        try:
            record = WfdbRecord(folder / name)
            signals = record.require("PLETH", "PPG"), record.require("ABP")
        except Exception as error:  # a reader raises whatever its parsing happens to meet
            unreadable.append(f"{name}: {error}")
            continue
        for window in cut(*signals, record.rate_hz, person, most - taken[person.subject]):
            taken[person.subject] += 1
            yield window


def cuff_segments(folder: Path) -> Iterator[tuple[Window, str]]:
    """Each with its fold. A segment that repeats an earlier one is left out."""
    listed = tables.rows(folder / "benchmark_folds.csv", "segment", "fold")
    folds = {row["segment"]: row["fold"] for _, row in listed if row["fold"]}
    seen = set()
    for segment in ppg_bp.read_all(folder):
        if segment.name in folds and segment.cuff_mmhg and segment.ppg.tobytes() not in seen:
            seen.add(segment.ppg.tobytes())
            person = Person(segment.name.partition("_")[0], segment.age_years, segment.sex)
            description = described(smoothed(segment.ppg, segment.rate_hz), person)
            found, quality = description or ({"age": person.age_years}, 0.0)
            yield Window(person, found, quality, segment.cuff_mmhg), folds[segment.name]
