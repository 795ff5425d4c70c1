"""ppg-sdk 0.1.0 wrote these files from a simulated pulse. The bundle is tiny and untrained."""

import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ppg_sdk import Stream

STORED = Path(__file__).parent
BUNDLE = STORED / "bundle-1"
SAMPLES = np.loadtxt(STORED / "bundle-1-samples.txt")


@pytest.mark.parametrize("runtime", ["onnx", "tflite"])
def test_a_format_1_bundle_gives_the_reading_that_it_gave(runtime):
    then = json.loads((STORED / "bundle-1-reading.json").read_text())
    now = Stream(25, model=BUNDLE, runtime=runtime).push(SAMPLES)[-1].to_dict()
    assert (now["status"], now["rhythm"]) == (then["status"], then["rhythm"])
    for name in "heart_rate_bpm", "rmssd_ms", "respiratory_rate_bpm", "rhythm_probabilities":
        assert now[name] == pytest.approx(then[name], rel=2e-3)
    for name in "systolic_mmhg", "diastolic_mmhg":
        assert now["blood_pressure"][name] == pytest.approx(then["blood_pressure"][name], abs=0.1)


def test_a_format_1_calibration_is_taken_up_whole(monkeypatch):
    saved = (STORED / "calibration-1.json").read_text()
    saved_at_s = json.loads(saved)["readings"][0]["unix_s"]
    monkeypatch.setattr(time, "time", lambda: saved_at_s + 60)
    stream = Stream(25, model=BUNDLE)
    stream.restore_calibration(saved, "7f3a")
    assert json.loads(stream.save_calibration("7f3a")) == json.loads(saved)
    pressure = stream.push(SAMPLES)[-1].blood_pressure
    assert pressure.calibrated
    assert (pressure.systolic_mmhg, pressure.diastolic_mmhg) == pytest.approx((150, 90), abs=3)


def test_a_format_1_bundle_takes_acceleration_and_runs_with_no_tracker():
    rows = np.random.default_rng(0).normal(0, 0.5, (len(SAMPLES), 3))
    readings = Stream(25, model=BUNDLE).push(SAMPLES, acceleration_g=rows)
    without = Stream(25, model=BUNDLE).push(SAMPLES)
    assert readings == [replace(each, respiratory_rate_bpm=None) for each in without]  # it sways
