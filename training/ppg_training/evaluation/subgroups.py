"""Results by age and sex, on the records that state them."""

from collections.abc import Callable, Iterator

import numpy as np

from ppg_training.data.datasets import Recording
from ppg_training.data.references import Events
from ppg_training.evaluation import breathing, pulse, rhythm
from ppg_training.evaluation.metric import Metric, mean, mean_absolute_error
from ppg_training.evaluation.streams import StreamEvaluation

_GROUPS: dict[str, Callable[[Recording], bool]] = {
    "under 18": lambda recording: recording.age_years < 18,
    "18 to 64": lambda recording: 18 <= recording.age_years < 65,
    "65 and over": lambda recording: recording.age_years >= 65,
    "female": lambda recording: recording.sex == "F",
    "male": lambda recording: recording.sex == "M",
}


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    everyone = evaluation.runs("capnobase", "bidmc", "vitaldb")
    for name, belongs in _GROUPS.items():
        if not (runs := [run for run in everyone if belongs(run.recording)]):
            continue
        patients = {evaluation.subject(run.recording) for run in runs}
        source = f"{name}, {len(patients)} patients"
        rates = pulse.against_heartbeats(runs, "heart_rate_bpm", Events.rate_bpm, 10)
        yield mean_absolute_error("Heart rate, MAE bpm", source, *rates)
        true, given = breathing.rates_bpm(runs)
        yield mean_absolute_error("Respiratory rate, MAE /min", source, true, given)
        labels = rhythm.labels_of(
            [
                reading
                for run in runs
                if (heartbeats := run.recording.heartbeats)
                for end_s, reading in run.every(10, 40)
                if heartbeats.looks_sinus(end_s - 35, end_s)
            ]
        )
        false = mean(np.isin(labels[labels != ""], rhythm.ALARMING))
        yield Metric(
            "Steady beats with a false rhythm", source, false, len(labels), mean(labels != "")
        )
