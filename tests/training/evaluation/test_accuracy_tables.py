import numpy as np
import pytest

from ppg_signals.simulator import simulate
from ppg_training.data.datasets import Recording
from ppg_training.data.references import count_matches
from ppg_training.evaluation.faults import FAULTS
from ppg_training.evaluation.metric import mean_absolute_error


def test_a_true_beat_is_matched_only_once():
    assert count_matches(np.array([0.95, 1.05, 2.2, 3.0]), np.array([1.0, 2.0, 3.0]), 0.15) == 2


def test_a_withheld_answer_lowers_the_share_and_is_left_out_of_the_baseline_too():
    true, given, peer = np.array([[60, 60, 60], [61, 59, np.nan], [62, 62, 160]])
    metric = mean_absolute_error("", "", true, given, ("peer", peer))
    assert (metric.value, metric.answered, metric.baseline) == (1, 2 / 3, ("peer", 2))


@pytest.fixture(scope="module")
def printed(command, data):
    return command("ppg-train", "evaluate", "--data", data).stdout.splitlines()


def test_evaluation_defaults_to_validation_and_prints_every_row(printed):
    assert "validation" in printed[0]
    assert not [line for line in printed if "capnobase" in line]
    measures = "Beats", "Heart rate", "RMSSD", "Respiratory", "Six rhythms", "AF,", "Systolic"
    for measure in (*measures, "AF onset, median delay s"):
        assert any(line.startswith(f"| {measure}") for line in printed)


def test_it_prints_the_headings_and_columns_that_the_docs_hold(printed, root):
    def outline(lines):
        kept = [line for line in lines if line.startswith(("## ", "| Measure"))]
        return [" ".join(line.split()) for line in kept]

    documented = outline((root / "docs" / "results.md").read_text("utf-8").splitlines())
    assert outline(printed)[0] == "## Headline results"
    assert outline(printed) == documented[: len(outline(printed))]


@pytest.mark.parametrize(
    ("measure", "at_most", "least_answered_percent"),
    [
        ("Readings with a vital sign", 0.001, None),
        ("Labels af, tachyarrhythmia or arrhythmia", 0.005, 80),
        ("True alarms with a sinus label and no alarm", 0.05, None),
        ("Sinus clips with an abnormal label", 0.01, None),
        ("Readings labelled sinus", 0.05, None),
    ],
)
def test_the_shipped_model_meets_its_safety_targets(
    printed, measure, at_most, least_answered_percent
):
    row = next(line for line in printed if measure in line)
    value, answered = row.split("|")[4:6]
    assert float(value) <= at_most
    if least_answered_percent:
        assert float(answered.strip(" %")) >= least_answered_percent


def test_each_fault_does_what_its_name_says():
    clean = Recording("a", simulate("sinus", 100, 125), 125)
    slow, aliased, coarse, holed, inverted = (fault(clean) for fault in FAULTS.values())
    assert (slow.rate_hz, slow.duration_s) == (25, 100)
    np.testing.assert_array_equal(aliased.ppg, clean.ppg[::5])
    hum = Recording("a", np.sin(2 * np.pi * 49 * np.arange(1250) / 125), 125)
    assert abs(FAULTS["25 Hz"](hum).ppg[20:-20]).max() < 0.01
    assert (coarse.ppg.min(), coarse.ppg.max(), np.ptp(coarse.ppg % 1)) == (0, 127, 0)
    assert np.isnan(holed.ppg).mean() == pytest.approx(0.01, abs=0.003)
    assert np.corrcoef(inverted.ppg, clean.ppg)[0, 1] == pytest.approx(-1)
    assert np.ptp(inverted.ppg) / inverted.ppg.mean() < 0.004
