"""The study's analyses, written in the benchmark's report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import ppg_command
from ppg_signals.arrays import Flags, Floats
from ppg_training.errors import DataError
from ppg_training.evaluation.results import Measure, Results
from ppg_training.papers.ext_ppg import reader, report
from ppg_training.papers.ext_ppg.metrics import intervals
from ppg_training.papers.ext_ppg.scoring import by_subgroup, count_patients, plot_points
from ppg_training.papers.pressure import regressors, sources
from ppg_training.papers.pressure.grades import accuracy, grades
from ppg_training.papers.pressure.table import Table

_LEAST_QUALITY = 0.7
_TESTED_SHARE = 0.2


@dataclass(frozen=True)
class Study:
    """configs/pressure.toml explains each key."""

    seed: int
    windows_a_patient: int
    features_kept: int
    resamples: int
    grids: dict[str, dict[str, list[Any]]]
    quick: bool = False

    def __post_init__(self) -> None:
        for name, grid in self.grids.items():
            if name not in regressors.REGRESSORS:
                raise ValueError(f"{name!r} is not one of {', '.join(regressors.REGRESSORS)}")
            if unknown := grid.keys() - regressors.REGRESSORS[name].get_params().keys():
                raise ValueError(f"{name} has no setting {unknown.pop()!r}")
        if min(self.windows_a_patient, self.features_kept, self.resamples, len(self.grids)) < 1:
            raise ValueError("it needs a grid, and every count starts at 1")

    def for_quick_run(self) -> "Study":
        first = {name: {k: v[:1] for k, v in grid.items()} for name, grid in self.grids.items()}
        return replace(self, windows_a_patient=6, resamples=10, grids=first, quick=True)


def _scored(
    name: str,
    table: Table,
    tested: Flags,
    column: int,
    given: Floats,
    medians: Floats,
    resamples: int,
) -> Measure:
    true, subjects = table.pressures_mmhg[tested, column], table.subjects[tested]
    metrics = accuracy(true, given, medians)
    return Measure(
        name,
        metrics(np.ones(len(true))),
        intervals=intervals(metrics, subjects, resamples),
        details={
            "segments": len(true),
            "patients": count_patients(subjects),
            "grades": grades(given - true),
            "plot": plot_points((true + given) / 2, given - true),
            "subgroups": by_subgroup(metrics, subjects, table.subgroups(tested)),
        },
    )


def _experiment(
    title: str,
    table: Table,
    splits: Sequence[tuple[Flags, Flags]],
    study: Study,
    models: Sequence[str],
) -> Iterator[Measure]:
    """Each split is its training rows and its test rows. Their test rows are pooled."""
    ppg_command.note(f"Fitting: {title}.")
    if not (tested := np.any([held for _, held in splits], axis=0)).any():
        raise DataError(f"{title}: there is no window to test on")
    for column, output in enumerate(("Systolic", "Diastolic")):
        for model in models:
            given, medians = np.empty((2, len(tested)))
            for fitted, held in splits:
                best = regressors.search(
                    model, study.grids[model], study.features_kept, table, fitted, column
                )
                given[held] = best.predict(table.features[held])
                medians[held] = np.median(table.pressures_mmhg[fitted, column])
            measure = _scored(
                output, table, tested, column, given[tested], medians[tested], study.resamples
            )
            chosen = {key.rpartition("__")[2]: value for key, value in best.best_params_.items()}
            fit = {"settings": chosen, "best_features": regressors.best_features(best, table)}
            labels = {"task": title, "model": model, "split": "test"}
            yield replace(measure, labels=labels, details=fit | measure.details)


def _analyses(name: str, table: Table, patients: set[str], study: Study) -> Iterator[Measure]:
    models, gated = list(study.grids), table.quality > _LEAST_QUALITY
    held_out = {
        "patient": np.isin(table.subjects, list(patients)),
        "window": np.random.default_rng(study.seed).random(len(gated)) < _TESTED_SHARE,
    }
    for way, tested in held_out.items():
        for gate, kept in ("SQI gate", gated), ("no gate", np.ones_like(gated)):
            split = kept & ~tested, kept & tested
            yield from _experiment(f"{name}, split by {way}, {gate}", table, [split], study, models)
    for band in np.unique(ages := table.traits["Age"]):
        split = gated & (ages == band), gated & (ages != band)
        if count_patients(table.subjects[split[0]]) >= regressors.FOLDS and split[1].any():
            title = f"{name}, trained on ages {band} and tested on the others"
            yield from _experiment(title, table, [split], study, models[:1])


def _cuff_folds(folder: Path, study: Study) -> Iterator[Measure]:
    if not (segments := list(sources.cuff_segments(folder))):
        raise DataError(f"benchmark_folds.csv names no segment that is in {folder}")
    windows, names = zip(*segments, strict=True)
    splits = [(np.array(names) != fold, np.array(names) == fold) for fold in sorted(set(names))]
    yield from _experiment(
        "ppg_bp, its benchmark folds", Table(windows), splits, study, list(study.grids)
    )


def run(data: Path, out: Path, study: Study) -> None:
    tested: set[str] = set()
    unreadable: list[str] = []
    if (data / reader.METADATA).is_file():
        name = "Ext-PPG"
        windows = list(sources.intensive_care(data, study.windows_a_patient, tested, unreadable))
    else:
        name = "vitaldb"
        windows = list(sources.operations(data / "vitaldb", study.windows_a_patient, tested))
    if not windows:
        raise DataError(
            f"{data} has no usable window from an adult with an arterial line and an age"
        )
    out.mkdir(parents=True, exist_ok=True)
    measures, untrained = list(_analyses(name, Table(windows), tested, study)), []
    if (data / "ppg_bp" / "benchmark_folds.csv").is_file():
        measures += _cuff_folds(data / "ppg_bp", study)
    else:
        untrained.append("ppg_bp: there is no ppg_bp/benchmark_folds.csv")
    source = f"pulse features from {name}"
    skipped = {"untrained": untrained, "unreadable": unreadable}
    report.save(Results("ppg-train pressure", source, measures, asdict(study), skipped), out)
