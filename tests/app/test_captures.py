"""Files as real devices saved them. Heart rates are the device's own, an ECG's or NeuroKit2's."""

import json

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("name", "options", "column", "rate_hz", "polarity", "heart_rate_bpm"),
    [
        ("smartcare.csv", [], "PLETH", 100, "upright", 78),
        ("smartcare.csv", ["--column", "ir_adc"], "IR_ADC", 100, "inverted", 78),
        ("polar_verity.txt", [], "channel", 55, "inverted", 52),
        ("phone_camera.csv", [], "R", 30, "inverted", 73),
        ("arduino_log.cap", [], "2", 63.7, "upright", 55),
        ("max30102_ir.log", ["--rate", 25], "1", 25, "inverted", 63),
        ("banglejs.csv", ["--column", "PPG_r"], "PPG_r", 25, "", 65),  # see docs/sensors.md
        ("wfdb/041s.hea", [], "PLETH", 125, "upright", 95.5),
        ("wfdb/mixedsignals.hea", [], "Pleth", 125, "upright", 104),
    ],
)
def test_a_capture_gives_its_heart_rate(
    command, data, name, options, column, rate_hz, polarity, heart_rate_bpm
):
    done = command("ppg", "analyze", data / "captures" / name, *options, "--format", "jsonl")
    given = [json.loads(line)["heart_rate_bpm"] for line in done.stdout.splitlines()]
    assert np.median([bpm for bpm in given if bpm]) == pytest.approx(heart_rate_bpm, abs=3)
    assert done.stderr.startswith(f"Column '{column}")
    assert float(done.stderr.split(" at ")[1].split()[0]) == pytest.approx(rate_hz, rel=0.02)
    assert f"Polarity: {polarity}" in done.stderr


def test_a_capture_with_no_steady_pulse_is_still_read(command, data):
    assert "at 64 Hz" in command("ppg", "analyze", data / "captures" / "empatica_BVP.csv").stderr


def test_a_capture_too_short_to_show_its_pulse_lists_its_columns(command, data):
    done = command("ppg", "analyze", data / "captures" / "shimmer.csv", status=2)
    assert "--column: Shimmer_40AC_Accel_LN_X_CAL, " in done.stderr
