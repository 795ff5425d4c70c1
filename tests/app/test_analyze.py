import csv
import gzip
import json
import re
import subprocess
import tracemalloc
from datetime import datetime

import numpy as np
import pytest
from matplotlib.image import imread

from ppg_analysis.steps import Options, Step
from ppg_app.cli.analyze import show
from ppg_app.terminal import plots
from ppg_app.terminal.lines import writer
from ppg_app.terminal.summary import Summary
from ppg_app.wording import af_burden
from ppg_sdk import Reading, Status, Stream, analyze
from ppg_signals.files import open_recording
from ppg_signals.simulator import simulate
from ppg_signals.simulator.lights import lights
from signals import running

PULSE = simulate("sinus", 60, 100)
VITALS = ["Heart rate", "Respiratory rate", "SDNN", "RMSSD", "pNN50", "Rhythm", "Blood pressure"]


@pytest.fixture
def file(tmp_path):
    np.savetxt(tmp_path / "[red]$x^$.csv", PULSE)
    return tmp_path / "[red]$x^$.csv"


def totals(text):
    return {
        name: line[len(name) :].strip()
        for name in VITALS
        for line in text.splitlines()
        if line.startswith(name)
    }


def test_a_real_record_gives_every_vital_sign(command, data):
    found = totals(command("ppg", "analyze", data / "bidmc" / "bidmc01.hea").stdout)
    assert list(found) == VITALS
    assert "-" not in found.values()
    assert int(found["Heart rate"].split()[0]) == pytest.approx(91, abs=2)  # by its ECG
    assert int(found["Respiratory rate"].split()[0]) == pytest.approx(21, abs=2)  # as annotated


def test_the_demo_says_it_is_simulated_and_shows_its_three_scenes(command):
    done = command("ppg", "demo")
    assert "simulated" in done.stderr
    assert "no_signal" in done.stdout
    assert "pulse_lost" not in done.stdout
    assert (
        0 < done.stdout.index(" sinus ") < done.stdout.index(" af ") < done.stdout.index("no_pulse")
    )


def test_jsonl_is_the_readings_and_nothing_else(command, file):
    done = command("ppg", "analyze", file, "--rate", 100, "--format", "jsonl")
    assert list(map(json.loads, done.stdout.splitlines())) == [
        r.to_dict() | {"alarms": []} for r in analyze(PULSE, 100)
    ]
    assert "100 Hz" in done.stderr
    assert "upright" in done.stderr


def test_csv_has_a_cell_for_every_value(command, file):
    done = command("ppg", "analyze", file, "--rate", 100, "--format", "csv")
    first, *_, last = csv.DictReader(done.stdout.splitlines())
    expected = analyze(PULSE, 100)[-1]
    assert first["heart_rate_bpm"] == first["probability_af"] == first["systolic_mmhg"] == ""
    assert float(last["heart_rate_bpm"]) == pytest.approx(expected.heart_rate_bpm, abs=1e-3)
    high_mmhg = expected.blood_pressure.diastolic_range_mmhg[1]
    assert float(last["diastolic_high_mmhg"]) == pytest.approx(high_mmhg, abs=1e-3)


def test_a_bundles_label_stays_text_in_a_spreadsheet(capsys):
    writer("csv", [])(Reading(1.0, Status.OK, 1.0, rhythm="=1+1").to_dict() | {"alarms": []})
    assert ",'=1+1," in capsys.readouterr().out


def test_the_plot_is_drawn_and_the_files_name_stays_text(command, file, tmp_path):
    done = command("ppg", "analyze", file, "--rate", 100, "--plot", tmp_path / "out.png")
    assert file.name in done.stdout
    assert imread(tmp_path / "out.png").std() > 0.05


def test_a_recording_with_no_pulse_says_so_and_shows_no_number(command, tmp_path):
    np.savetxt(tmp_path / "noise.txt", simulate("no_finger", 30, 100))
    done = command(
        "ppg", "analyze", tmp_path / "noise.txt", "--rate", 100, "--plot", tmp_path / "o.png"
    )
    assert set(totals(done.stdout).values()) == {"-"}
    assert "No usable pulse" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "--rate"),
        (["--rate", "5"], "--rate must be from 20"),
        (["--rate", "fast"], "--rate"),
        (["--rate", "100", "--format", "xml"], "--format"),
        (["--rate", "100", "--column", "red"], "no column 'red'"),
        (["--rate", "100", "--model", "nowhere"], "manifest.json"),
        (["--rate", "100", "--plot", "nowhere/out.png"], "no folder"),
    ],
)
def test_a_mistake_ends_in_one_line_that_names_it(command, file, options, cause):
    done = command("ppg", "analyze", file, *options, status=2)
    assert done.stdout == ""
    assert cause in done.stderr.splitlines()[-1]


def test_a_missing_file_is_named(command):
    assert (
        command("ppg", "analyze", "no.csv", status=2).stderr
        == "ppg: no.csv: No such file or directory\n"
    )


def test_a_closed_pipe_ends_quietly(programs):
    arguments = [programs / "ppg", "demo", "--format", "jsonl"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert len(process.stderr.read().splitlines()) == 1  # that the signal is simulated


def test_memory_does_not_grow_with_the_recording(tmp_path):
    def peak_bytes(hours):
        rows = round(hours * 3600 * 20)
        samples = np.resize(simulate("sinus", 600, 20), rows)
        np.savetxt(tmp_path / "long.csv", np.c_[np.arange(rows) / 20, samples], "%.3f", ",")
        tracemalloc.start()
        show("long", open_recording(tmp_path / "long.csv"), Options(), "table", None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(1.5) * 1.15 > peak_bytes(6)


def test_episodes_and_the_af_burden_are_listed_and_shaded(command, tmp_path):
    samples = np.r_[PULSE, np.zeros(3000), simulate("af", 90, 100, heart_rate_bpm=100)]
    np.save(file := tmp_path / "af.npy", samples)
    *readings, closing = analyze(samples, 100)
    labels = [reading.rhythm for reading in readings if reading.rhythm]
    start_s = int(closing.episodes[0].start_s)

    text = command("ppg", "analyze", file, "--rate", 100, "--plot", tmp_path / "af.svg").stdout
    assert re.search(rf"af +{start_s // 60}:{start_s % 60:02} +3:00 .* the recording ended", text)
    burden, share = labels.count("af") / len(labels), len(labels) / 180
    assert f"{burden:.0%} of the labelled time, which is {share:.0%}" in text
    assert 'id="episodes"' in (tmp_path / "af.svg").read_text()
    table = command("ppg", "analyze", file, "--rate", 100, "--format", "csv").stdout
    assert f"af from {start_s} to 180 (flush)" in table.splitlines()[-1]


def test_af_burden_needs_enough_labelled_time():
    assert af_burden({"af": 14, "sinus": 4}, 20) is None
    assert af_burden({"af": 200, "sinus": 200}, 1000) is None
    assert af_burden({"af": 200, "sinus": 600}, 1000).startswith("25% of the labelled time")


def test_alarms_extremes_and_the_longest_pause_are_listed_with_their_times(command, tmp_path):
    np.save(file := tmp_path / "a.npy", np.r_[simulate("pause", 60, 100), simulate("run", 90, 100)])
    text = command("ppg", "analyze", file, "--rate", 100, "--plot", tmp_path / "a.svg").stdout
    assert re.search(r"pause +high +0:3\d +0:3\d +4\.5 s", text)
    assert re.search(r"tachycardia +high +1:3\d +2:\d\d +up to 18\d bpm", text)
    assert re.search(r"Longest pause +4\.5 s at 0:3\d", text)
    assert re.search(r"Lowest rate +4\d bpm at 0:[34]\d", text)
    assert re.search(r"Highest rate +18\d bpm at [12]:\d\d", text)
    assert 'id="alarms"' in (tmp_path / "a.svg").read_text()
    table = command("ppg", "analyze", file, "--rate", 100, "--format", "csv").stdout
    assert "pause (high) from 3" in table


def test_thinning_a_long_timeline_keeps_a_short_run(tmp_path):
    summary, stream = Summary(), Stream(100)
    for time_s in range(1, 20_000):
        in_run = time_s == 1001
        rhythm = "tachyarrhythmia" if in_run else "sinus"
        reading = Reading(time_s, Status.OK, 1, (), 190 if in_run else 70, rhythm=rhythm)
        summary.add(Step([reading], [[]], stream, 0))
    (stride,) = summary.rhythm_strides["tachyarrhythmia"]
    assert (summary.stride_s, stride, summary.rate_ranges_bpm[stride]) == (8, 125, (70, 190))
    plots.draw("", summary, tmp_path / "long.svg")
    assert 'id="rate ranges"' in (tmp_path / "long.svg").read_text()


def test_cuff_readings_calibrate_from_their_times_on(command, file):
    cuffs = [f"--cuff={each}" for each in ("0:40 = 150/95 mmHg", "2=120/80", "1:00:00=120/80")]
    done = command("ppg", "analyze", file, "--rate", 100, *cuffs, "--format", "jsonl")
    pressures = [json.loads(line)["blood_pressure"] for line in done.stdout.splitlines()]
    assert [each["calibrated"] for each in pressures[38:42]] == [False, False, True, True]
    assert pressures[40]["systolic_mmhg"] == pytest.approx(150, abs=2)
    assert "0:02 is unused: no usable pulse" in done.stderr
    assert "1:00:00 is unused: it is past the end" in done.stderr
    assert "90% range, cuff;" in command("ppg", "analyze", file, "--rate", 100, *cuffs).stdout


@pytest.mark.parametrize(
    ("cuff", "cause"), [("120/80", "5:00=128/82"), ("9=80/120", "above"), ("9=120", "128/82")]
)
def test_a_bad_cuff_reading_is_refused_with_the_cause(command, file, cuff, cause):
    assert cause in command("ppg", "analyze", file, "--cuff", cuff, status=2).stderr


def test_acceleration_is_found_used_and_named_and_rate_only_is_shown(command, tmp_path):
    file, plot = tmp_path / "run.csv", tmp_path / "run.svg"
    ppg, acceleration_g = running(125, 165)
    np.savetxt(file, np.c_[ppg, 1000 * acceleration_g], delimiter=",", header="ppg,accX,accY,accZ")
    done = command("ppg", "analyze", file, "--rate", 50, "--format", "csv", "--plot", plot)
    assert "Acceleration from 'accX', 'accY', 'accZ' in mg" in done.stderr
    last = list(csv.DictReader(done.stdout.splitlines()))[-1]
    assert (last["status"], last["rmssd_ms"]) == ("rate_only", "")
    assert float(last["heart_rate_bpm"]) == pytest.approx(125, abs=5)
    assert "rate_only" in plot.read_text()
    assert "rate_only" in command("ppg", "analyze", file, "--rate", 50).stdout
    off = command("ppg", "analyze", file, "--rate", 50, "--acceleration", "none")
    assert "rate_only" not in off.stdout
    assert "Acceleration" not in off.stderr


def test_gzipped_standard_input_gives_the_files_readings(command, file, tmp_path):
    (tmp_path / "piped").write_bytes(gzip.compress(file.read_bytes()))
    options = "--rate", 100, "--format", "csv"
    with (tmp_path / "piped").open("rb") as piped:
        from_pipe = command("ppg", "analyze", "-", *options, stdin=piped).stdout
    assert from_pipe == command("ppg", "analyze", file, *options).stdout


def test_spo2_the_wall_clock_and_a_gap_of_days(command, tmp_path):
    times_s = 1.7e9 + np.arange(6000) / 100 + 9 * 86_400 * (np.arange(6000) >= 3000)
    rows = np.c_[times_s, PULSE, *lights(PULSE, 91)]
    np.savetxt(file := tmp_path / "a.csv", rows, "%.3f", ",", header="time,pleth,IR_ADC,RED_ADC")
    options = "--spo2-curve", "0,-25,110", "--low-spo2", 93
    table = command("ppg", "analyze", file, *options, "--format", "csv").stdout
    *others, last = csv.DictReader(table.splitlines())
    assert len(others) < 400
    assert datetime.fromisoformat(last["time"]).timestamp() == pytest.approx(times_s[-1], abs=1)
    assert float(last["spo2_percent"]) == pytest.approx(91, abs=0.5)
    text = command("ppg", "analyze", file, *options, "--plot", tmp_path / "a.png").stdout
    assert re.search(r"216:0(1:00|0:59).*low_spo2.*SpO2 +91%", text, re.DOTALL)
