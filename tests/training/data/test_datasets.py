import gzip
from collections import defaultdict

import numpy as np
import pytest

from ppg_training.data import datasets
from ppg_training.data.datasets import beat_annotations, ppg_bp
from ppg_training.data.datasets.wfdb_record import WfdbRecord
from ppg_training.data.screening import breaths_from_impedance
from ppg_training.engine.config import STUDENT, read
from ppg_training.errors import DataError
from ppg_training.papers.pressure import sources
from ppg_training.student.config import Config
from ppg_training.student.examples.batches import Batches, Corpus

RESEARCH_ONLY = {"capnobase", "marsh", "spc2015"}


def first_record(data, dataset):
    name = next(row["record"] for row in datasets.assignments() if row["dataset"] == dataset)
    return datasets.READERS[dataset](data / dataset / name)


def test_no_patient_is_in_two_splits_and_research_sets_are_only_tested_on():
    splits = defaultdict(set)
    for row in datasets.assignments():
        splits[row["dataset"], row["subject"]].add(row["split"])
    assert all(len(found) == 1 for found in splits.values())
    assert all(found == {"test"} for (name, _), found in splits.items() if name in RESEARCH_ONLY)
    assert all("train" not in found for (name, _), found in splits.items() if name == "bami")


def test_a_missing_record_is_named(tmp_path):
    with pytest.raises(DataError, match="bidmc record bidmc01"):
        datasets.load(tmp_path, "bidmc", "validation")


@pytest.mark.parametrize(
    ("dataset", "rate_hz", "reference"),
    [
        ("bami", 50, "acceleration_g"),
        ("galaxy", 25, "heart_rate_trace"),
        ("wrist_exercise", 64, "acceleration_g"),
        ("bidmc", 125, "breaths"),
        ("capnobase", 300, "pulse_peaks_s"),
        ("cinc2015", 125, "heartbeats"),
        ("liu2022", 100, "rhythms"),
        ("marsh", 125, "breaths"),
        ("mimic_perform_af", 125, "rhythms"),
        ("spc2015", 125, "heart_rate_trace"),
        ("vitaldb", 50, "arterial"),
    ],
)
def test_each_reader_gives_the_pulse_and_its_reference(data, dataset, rate_hz, reference):
    recording = first_record(data, dataset)[0]
    assert recording.rate_hz == pytest.approx(rate_hz)
    assert recording.duration_s >= 10
    assert getattr(recording, reference) is not None


def test_cuff_segments_are_all_read(data):
    segments = ppg_bp.read_all(data / "ppg_bp")
    assert len(segments) == 657
    assert all(segment.cuff_mmhg[0] > segment.cuff_mmhg[1] for segment in segments)


def test_screened_breaths_agree_with_the_annotated_ones(data):
    errors = []
    for recording in datasets.load(data, "bidmc", "validation"):
        impedance = WfdbRecord(data / "bidmc" / recording.name).require("RESP")
        screened = breaths_from_impedance(impedance, recording.rate_hz, recording.heartbeats)
        for end_s in range(60, 480, 30):
            if rate_bpm := screened.rate_bpm(end_s - 30, end_s):
                errors.append(abs(rate_bpm - recording.breaths.rate_bpm(end_s - 30, end_s)))
    assert len(errors) > 10
    assert np.mean(errors) < 1


def test_real_recordings_make_finite_batches_with_every_label(data, tmp_path):
    (tmp_path / "mitdb").symlink_to(data / "beat_annotations" / "mitdb")
    config = read(Config, STUDENT)
    names = {*config.clip_mix, *config.window_mix} & datasets.READERS.keys()
    corpus = Corpus({n: first_record(data, n) for n in names}, beat_annotations.read_all(tmp_path))
    groups = [group for step in range(10) for group in Batches(corpus, config)[step]]
    assert all(
        each.isfinite().all() for group in groups for each in [*group.inputs, group.waveforms]
    )
    assert all(any(group.targets[i].nansum() != 0 for group in groups) for i in range(4))


def test_beat_sequences_leave_out_the_operations_that_are_tested_on(tmp_path):
    uneven_s = np.cumsum(np.random.default_rng(0).uniform(0.4, 1, 170))
    train, test = (
        next(r["record"] for r in datasets.assignments() if (r["dataset"], r["split"]) == key)
        for key in (("vitaldb", "train"), ("vitaldb", "test"))
    )
    cases = {train: ("N", uneven_s), test: ("N", uneven_s)}
    cases |= {"9001": ("AFIB/AFL", uneven_s), "9002": ("AFIB/AFL", 0.4 * np.arange(170))}
    with gzip.open(tmp_path / "vitaldb_arrhythmia.csv.gz", "wt") as file:
        print("time_second,beat_type,rhythm_label,bad_signal_quality,case_id", file=file)
        for case, (rhythm, times_s) in cases.items():
            file.writelines(f"{time_s},N,{rhythm},False,{case}\n" for time_s in times_s)
    found = beat_annotations.read_all(tmp_path)
    assert {name: len(kept) for name, kept in found.items()} == {"sinus": 1, "af": 1, "other": 1}


def test_the_pressure_study_reads_its_open_sets(data):
    tested = set()
    windows = list(sources.operations(data / "vitaldb", 6, tested))
    assert len(tested) == 11
    assert len({window.person.subject for window in windows}) > 25
    segments = list(sources.cuff_segments(data / "ppg_bp"))
    assert 600 < len(segments) < 619  # some repeat others
    assert len({fold for _, fold in segments}) == 5
