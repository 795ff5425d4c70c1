"""The shipped bundle, adapted to a labelled folder, and the tests that it must then pass."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ppg_export import bundling
from ppg_sdk import bundle
from ppg_training.data.datasets.labelled import LABELS_FILE, Label, Labels
from ppg_training.errors import DataError
from ppg_training.evaluation import labelled, safety
from ppg_training.student import shipped, training
from ppg_training.student.config import Config
from ppg_training.student.distillation import Ensemble
from ppg_training.student.examples import own
from ppg_training.student.examples.batches import Batches, Corpus
from ppg_training.student.runs import load_student

Rows = Mapping[Path, Sequence[Label]]

_FEWEST_TO_TRAIN, _FEWEST_SUBJECTS = 2, 3


class People(NamedTuple):
    training: Rows
    held_out: Rows


def split_people(labels: Labels) -> People:
    """By the `split` column if it names who trains and who does not; or else a third are held out.

    Beside `validation` rows, `test` rows stay unread.
    """
    splits = {label.subject: label.split for rows in labels.by_file.values() for label in rows}
    if len(splits) < _FEWEST_SUBJECTS:
        raise DataError(
            f"fine-tuning needs at least {_FEWEST_SUBJECTS} subjects, so that some can be held "
            f"out, and {LABELS_FILE} has {len(splits)}"
        )
    held_out = "validation" if "validation" in splits.values() else "test"
    if not {"train", held_out} <= set(splits.values()):
        shuffled = sorted(splits, key=lambda name: hashlib.sha256(name.encode()).digest())
        splits = {name: "train" if place % 3 else held_out for place, name in enumerate(shuffled)}
    if (count := list(splits.values()).count("train")) < _FEWEST_TO_TRAIN:
        raise DataError(
            f"fine-tuning needs {_FEWEST_TO_TRAIN} subjects in the train split, and "
            f"{LABELS_FILE} has {count}"
        )

    def rows_of(split: str) -> Rows:
        chosen = {
            file: [label for label in rows if splits[label.subject] == split]
            for file, rows in labels.by_file.items()
        }
        return {file: rows for file, rows in chosen.items() if rows}

    return People(rows_of("train"), rows_of(held_out))


def judge(rows: Rows, model: Path | None, **options: Any) -> list[labelled.Judged]:
    return [each for file in rows for each in labelled.judge(file, rows[file], model, **options)]


def read_corpus(rows: Rows, **options: Any) -> Corpus:
    windows = [each for file in rows for each in own.windows(file, rows[file], **options)]
    if not windows:
        raise DataError(f"{LABELS_FILE} has no row to train on that ends after the first second")
    return Corpus({"own": windows}, {})


def train(corpus: Corpus, config: Config, folder: Path) -> Iterator[tuple[int, dict[str, float]]]:
    start = shipped.as_run(folder / "shipped")
    teachers = Ensemble([start], students_teach_pressure=True)
    return training.train(corpus, config, folder / "run", teachers=teachers, start_from=start)


def write_bundle(corpus: Corpus, folder: Path) -> Path:
    """From the run that `train` made there. The tracker and the decisions stay the shipped ones."""
    student, config = load_student(folder / "run")
    trunk, heads = bundling.int8_student(student, Batches(corpus, config))
    networks = bundling.Networks(trunk, heads, bundling.shipped_tracker())
    checksums = bundling.unfitted(networks, config.classes).sha256
    manifest = replace(bundle.load(None).manifest, sha256=checksums)
    bundling.write(folder / "bundle", networks, manifest)
    return folder / "bundle"


def faults(
    before: Sequence[labelled.Judged], after: Sequence[labelled.Judged], model: Path
) -> Iterator[str]:
    merits_before, merits_after = labelled.merits(before), labelled.merits(after)
    for name, merit in merits_after.items():
        if merit < merits_before[name]:
            yield (
                f"{name} is worse on the held-out people: right less wrong answers fell from "
                f"{merits_before[name]:.1%} to {merit:.1%} of the rows"
            )
    for name, share, limit in safety.checks(model):
        if share > limit:
            yield f"generated {name} is {share:.2%}, over the limit of {limit:.1%}"
