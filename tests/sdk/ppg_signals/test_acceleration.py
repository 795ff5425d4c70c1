"""A file's accelerometer, under the names and units that devices give it."""

import numpy as np
import pyedflib.highlevel
import pytest

from ppg_signals.files import RecordingError, all_channels, open_recording
from signals import running, write_wfdb

PPG, XYZ = running(110, 120, duration_s=20)
TIMES_S = np.arange(len(PPG)) / 50


def table(folder, names, rows=XYZ):
    file = folder / "run.csv"
    header = ",".join(["time_s", "ppg", *names])
    np.savetxt(
        file, np.c_[TIMES_S, PPG, rows], "%.6f", ",", header=header, comments="", encoding="utf-8"
    )
    return file


def rows_g(file, **options):
    pieces = list(all_channels(open_recording(file, **options)))
    assert all(len(samples) == len(rows) for samples, _, rows, _ in pieces)
    return np.concatenate([rows for _, _, rows, _ in pieces])


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("ACC_{X}", 1),
        ("a{x}", 1),
        ("acc{X}", 1000),
        ("ACCEL{X}", 9.80665),
        ("Accelerometer {X} (m/s²)", 9.80665),
        ("linear_acceleration.{x} [m/s^2]", 9.80665),
        ("{X} [mg]", 1000),
        ("{x}_acc_g", 1),
    ],
)
def test_it_is_found_by_name_and_comes_out_in_g(tmp_path, name, scale):
    names = [name.format(x=axis, X=axis.upper()) for axis in "xyz"]
    np.testing.assert_allclose(rows_g(table(tmp_path, names, scale * XYZ)), XYZ, atol=1e-5)


@pytest.mark.parametrize(
    "names", [["x", "y", "z"], ["gyro_x", "gyro_y", "gyro_z"], ["ax", "ay", "b"]]
)
def test_other_columns_are_not_taken_for_it(tmp_path, names):
    source = open_recording(table(tmp_path, names))
    assert (source.acceleration, source.unused_acceleration) == (None, "")
    assert next(all_channels(source)).acceleration_g is None


def test_it_is_never_taken_for_the_ppg(tmp_path):
    file = table(tmp_path, ["ax", "ay", "az"])
    file.write_text(file.read_text().replace("ppg", "value"))
    assert open_recording(file).column == "value"


def test_the_users_word_names_it_gives_its_unit_or_turns_it_off(tmp_path):
    file = table(tmp_path, ["ax", "ay", "az"], 1000 * (XYZ - [0, 0, 1]) / 4)
    assert "--acceleration ax,ay,az,g" in open_recording(file).unused_acceleration
    found = rows_g(file, acceleration="AY, 3, az, mg")
    np.testing.assert_allclose(found, (XYZ - [0, 0, 1])[:, [1, 0, 2]] / 4, atol=1e-5)
    off = open_recording(file, acceleration="none")
    assert (off.acceleration, off.unused_acceleration) == (None, "")


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("a,b", "takes X,Y,Z"),
        ("a,b,c,furlongs", "takes X,Y,Z"),
        ("a,b,d", "no column 'd'"),
        ("a,a,b", "three different"),
        ("a,b,c", "nothing tells the unit"),
        ("ppg,b,c,g", "PPG and acceleration too"),
    ],
)
def test_a_choice_that_cannot_be_used_is_refused_by_name(tmp_path, choice, cause):
    with pytest.raises(RecordingError, match=cause):
        open_recording(table(tmp_path, "abc", 16_384 * XYZ), column="ppg", acceleration=choice)


def test_rows_of_its_own_that_start_late_are_put_on_the_ppgs_time(tmp_path):
    lines = [(t, f"{t:.3f},{ppg:.5f},,,") for t, ppg in zip(TIMES_S, PPG, strict=True)]
    for t, (x, y, z) in zip(TIMES_S[150::2], XYZ[150::2], strict=True):
        lines.append((t, f"{t:.3f},,{x:.5f},{y:.5f},{z:.5f}"))
    file = tmp_path / "watch.csv"
    file.write_text("\n".join(["time_s,ppg,ax,ay,az", *(line for _, line in sorted(lines))]))
    found = rows_g(file)
    assert np.isnan(found[:150]).all()
    np.testing.assert_allclose(found[151:-2], XYZ[151:-2], atol=0.05)


def test_a_long_record_keeps_in_step_from_piece_to_piece(tmp_path):
    ppg, xyz = running(110, 120, duration_s=1500)
    channels = {"PLETH": ppg} | {f"ACC_{a}": 9.80665 * xyz[:, i] for i, a in enumerate("XYZ")}
    write_wfdb(tmp_path / "run", 50, channels, ["NU", *["m/s^2"] * 3])
    np.testing.assert_allclose(rows_g(tmp_path / "run.hea"), xyz, atol=1e-3)


@pytest.mark.parametrize(("step", "used"), [(2, True), (10, False)])
def test_a_slower_channel_is_used_down_to_10_hz(tmp_path, step, used):
    header = pyedflib.highlevel.make_signal_header
    headers = [header("Pleth", "", 50, -5, 5)]
    headers += [header(f"Accel {axis}", "mg", 50 // step, -4000, 4000) for axis in "XYZ"]
    axes = [1000 * XYZ[::step, axis] for axis in range(3)]
    pyedflib.highlevel.write_edf(str(tmp_path / "run.edf"), [PPG, *axes], headers)
    if used:
        np.testing.assert_allclose(rows_g(tmp_path / "run.edf")[:-1], XYZ[:-1], atol=0.05)
    else:
        assert "10 Hz is the least" in open_recording(tmp_path / "run.edf").unused_acceleration
