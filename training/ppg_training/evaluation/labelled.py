"""A labelled folder, scored on the references that it has."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ppg_analysis.steps import Options, open_file, steps_of
from ppg_sdk import PpgError, Reading, Status
from ppg_signals.files import RecordingError
from ppg_training.data.datasets.labelled import LABELS_FILE, NUMBERS, Label, Labels
from ppg_training.data.rhythms import ABNORMAL_LABELS, MEANINGS
from ppg_training.errors import DataError
from ppg_training.evaluation.heart_rate import FAR_OFF_BPM
from ppg_training.evaluation.metric import Metric, columns, mean, mean_absolute_error

Judged = tuple[Label, Reading]

_RIGHT_WITHIN = dict.fromkeys(NUMBERS, 10) | {"respiratory_rate_bpm": 3}
_LAST_SECOND_S = 1  # a row may end with a part of a second that gives no reading


def _readings(file: Path, model: Path | None, **options: Any) -> Iterator[Reading]:
    chosen = Options(model=model, **options)
    for step in steps_of(open_file(file, chosen), chosen):
        yield from step.readings


def judge(file: Path, labels: Sequence[Label], model: Path | None, **options: Any) -> list[Judged]:
    """Each label with the reading at its end. The options are those of `open_recording`."""
    wanted_s, found, last = {int(label.end_s) for label in labels}, {}, None
    try:
        for last in _readings(file, model, **options):
            if int(last.time_s) in wanted_s:
                found[int(last.time_s)] = last
    except (RecordingError, PpgError) as error:
        raise DataError(f"{file}: {error}") from error
    except OSError as error:
        raise DataError(
            f"cannot read {file}, which {LABELS_FILE} names: {error.strerror}"
        ) from error
    if last is None or max(wanted_s) > last.time_s + _LAST_SECOND_S:
        raise DataError(
            f"{file} lasts {last.time_s if last else 0:.0f} s, and {LABELS_FILE} has a row that "
            f"ends at {max(wanted_s)} s: check the sample rate, and that end_s is in seconds"
        )
    found[0] = Reading(0, Status.WARMING_UP, 0)
    return [(label, found.get(int(label.end_s), last)) for label in labels]


def choose(labels: Labels, split: str | None) -> tuple[str, dict[Path, list[Label]]]:
    """The split's name and its rows. By default it is validation, or all rows if there is none."""
    splits = sorted({label.split for rows in labels.by_file.values() for label in rows})
    split = split or ("validation" if "validation" in splits else "all")
    if split != "all" and split not in splits:
        others = " or ".join(f"--split {name}" for name in [*filter(None, splits), "all"])
        raise DataError(f"{LABELS_FILE} has no row in the {split} split: give {others}")
    chosen = {
        file: [label for label in rows if split in ("all", label.split)]
        for file, rows in labels.by_file.items()
    }
    return split, {file: rows for file, rows in chosen.items() if rows}


def _people(judged: Sequence[Judged]) -> str:
    count = len({label.subject for label, _ in judged})
    return "1 person" if count == 1 else f"{count} people"


def _number(name: str, judged: Sequence[Judged]) -> Iterator[Metric]:
    is_pressure, source = name.endswith("_mmhg"), _people(judged)
    holders = [reading.blood_pressure if is_pressure else reading for _, reading in judged]
    true = np.array([label.numbers[name] for label, _ in judged])
    given = np.array([getattr(holder, name, None) for holder in holders], float)
    error = mean_absolute_error(f"{name}, MAE", source, true, given)
    yield error
    answered = np.isfinite(given)
    if name == "heart_rate_bpm":
        far_off = mean(abs(given - true)[answered] > FAR_OFF_BPM)
        yield Metric(f"{name}, over {FAR_OFF_BPM} off", source, far_off, len(true), error.answered)
    if is_pressure:
        range_name = name.replace("_mmhg", "_range_mmhg")
        lows, highs = columns((getattr(each, range_name, (None, None)) for each in holders), 2)
        inside = mean(((lows <= true) & (true <= highs))[answered])
        yield Metric(f"{name}, in range", source, inside, len(true), error.answered)


def _names_it(label: str, reference: str) -> bool:
    """A label may be finer than its reference, as a slow sinus rhythm is, or coarser."""
    if label == "tachycardia":  # which claims only a fast and even pulse
        return reference in ("tachycardia", "sinus_tachycardia", "tachyarrhythmia", "svt", "vt")
    if label == "arrhythmia":
        return reference in (*ABNORMAL_LABELS, *MEANINGS[label])
    return reference in (label, label.partition("_")[0], *MEANINGS.get(label, ()))


def _rhythm(name: str, judged: Sequence[Judged]) -> Metric:
    given = [reading.rhythm for _, reading in judged if reading.rhythm]
    right = mean([_names_it(label, name) for label in given])
    measure = f"rhythm {name}, labels that are right"
    return Metric(measure, _people(judged), right, len(judged), len(given) / len(judged))


def metrics(judged: Sequence[Judged]) -> Iterator[Metric]:
    for name in NUMBERS:
        if having := [each for each in judged if name in each[0].numbers]:
            yield from _number(name, having)
    for name in sorted({label.rhythm for label, _ in judged} - {""}):
        yield _rhythm(name, [each for each in judged if each[0].rhythm == name])


def merits(judged: Sequence[Judged]) -> dict[str, float]:
    """For each kind of reference, the share of rows that are right, less the share that are wrong.

    A withheld answer is neither, so silence and guessing both lower it.
    """
    points = defaultdict(list)
    for label, reading in judged:
        for name, true in label.numbers.items():
            holder = reading.blood_pressure if name.endswith("_mmhg") else reading
            given = getattr(holder, name, None)
            is_right = given is not None and abs(given - true) <= _RIGHT_WITHIN[name]
            points[name].append(0 if given is None else 1 if is_right else -1)
        if label.rhythm:
            is_right = _names_it(reading.rhythm or "", label.rhythm)
            points["rhythm"].append(0 if reading.rhythm is None else 1 if is_right else -1)
    return {name: mean(each) for name, each in points.items()}
