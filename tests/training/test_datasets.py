from collections import defaultdict

import numpy as np
import pytest

from ppg_training import datasets
from ppg_training.config import SHIPPED, Config, read
from ppg_training.datasets import beat_annotations, ppg_bp
from ppg_training.datasets.wfdb_record import WfdbRecord
from ppg_training.errors import DataError
from ppg_training.examples.batches import Batches, Corpus
from ppg_training.screening import breaths_from_impedance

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


def test_a_missing_record_is_named(tmp_path):
    with pytest.raises(DataError, match="bidmc record bidmc01"):
        datasets.load(tmp_path, "bidmc", "validation")


@pytest.mark.parametrize(
    ("dataset", "rate_hz", "reference"),
    [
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
    config = read(Config, SHIPPED)
    names = {*config.clip_mix, *config.window_mix} & datasets.READERS.keys()
    corpus = Corpus({n: first_record(data, n) for n in names}, beat_annotations.read_all(tmp_path))
    groups = [group for step in range(10) for group in Batches(corpus, config)[step]]
    assert all(each.isfinite().all() for inputs, _ in groups for each in inputs)
    assert all(any(targets[i].nansum() != 0 for _, targets in groups) for i in range(4))
