"""Each file is written by its format's own library."""

import h5py
import numpy as np
import pytest
import vitaldb
from pyedflib import highlevel
from scipy.io import savemat

from ppg_sdk import find_pulse
from ppg_signals.files import RecordingError, open_recording
from ppg_signals.simulator import simulate

PULSE = simulate("sinus", 400, 100)
NOISE = np.random.default_rng(0).normal(size=len(PULSE))
TIMES_S = np.arange(len(PULSE)) / 100


def save_modern_mat(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["data/ppg"], file["data/ecg"], file["Fs"] = PULSE[None], NOISE[None], [[100.0]]


def save_edf(path):
    headers = [
        highlevel.make_signal_header(
            name, sample_frequency=rate_hz, physical_min=-6, physical_max=6
        )
        for name, rate_hz in (("EEG", 200), ("Pleth", 100))
    ]
    highlevel.write_edf(str(path), [np.repeat(NOISE, 2), PULSE], headers)


def save_vital(path):
    file = vitaldb.VitalFile()
    file.dtstart, file.dtend = 1.7e9, 1.7e9 + 400
    for name, samples in (("SNUADC/ART", NOISE), ("SNUADC/PLETH", PULSE)):
        seconds = samples.astype(np.float32).reshape(-1, 100)
        file.add_track(
            name, [{"dt": 1.7e9 + i, "val": s} for i, s in enumerate(seconds)], srate=100
        )
    file.add_track("Solar8000/PLETH_SPO2", [{"dt": 1.7e9, "val": 98.0}])
    file.to_vital(str(path))


SAVERS = {
    "timed.npy": lambda path: np.save(path, np.c_[TIMES_S, PULSE]),
    "rows.npy": lambda path: np.save(path, np.array([TIMES_S, NOISE, PULSE])),
    "named.npy": lambda path: np.save(
        path, np.rec.fromarrays([TIMES_S, NOISE, PULSE], names="t,x,ppg")
    ),
    "old.mat": lambda path: savemat(path, {"ecg": NOISE, "ppg": PULSE, "fs": 100, "note": "rest"}),
    "struct.mat": lambda path: savemat(path, {"data": {"time": TIMES_S, "pleth": PULSE}}),
    "modern.mat": save_modern_mat,
    "NIGHT.EDF": save_edf,
    "case.vital": save_vital,
}


def read(path, **options):
    source = open_recording(path, find_pulse=find_pulse, **options)
    return source, [samples for samples, _ in source.pieces()]


@pytest.mark.parametrize("name", SAVERS)
def test_the_pulse_and_its_rate_are_found_and_read_in_pieces(tmp_path, name):
    SAVERS[name](tmp_path / name)
    source, pieces = read(tmp_path / name)
    assert source.rate_hz == 100
    assert len(pieces) > 1
    np.testing.assert_allclose(np.concatenate(pieces), PULSE, atol=1e-3)


@pytest.mark.parametrize("name", SAVERS)
def test_a_file_that_is_not_its_format_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"not that at all" * 30)
    with pytest.raises(RecordingError, match="not a whole"):
        read(tmp_path / name)


def test_a_bare_array_asks_for_its_rate(tmp_path):
    np.save(tmp_path / "bare.npy", PULSE)
    with pytest.raises(RecordingError, match="--rate"):
        read(tmp_path / "bare.npy")


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", PULSE.astype(object))
    with pytest.raises(RecordingError, match="objects"):
        read(tmp_path / "objects.npy", rate_hz=100)


def save_columns(path, **columns):
    np.savetxt(
        path,
        np.transpose(list(columns.values()))[:4000],
        "%.4f",
        ",",
        header=",".join(columns),
        comments="",
    )
    return path


def test_of_one_sensors_lights_any_with_the_pulse_will_do(tmp_path):
    file = save_columns(tmp_path / "a.csv", red=PULSE, green=-PULSE, blue=NOISE, ambient=PULSE)
    assert read(file, rate_hz=100)[0].column in ("red", "green")


@pytest.mark.parametrize(
    "columns",
    [
        {"a": NOISE, "b": NOISE},
        {"a": PULSE, "b": PULSE},
        {"ppg1": PULSE, "ppg2": simulate("sinus", 400, 100, heart_rate_bpm=95)},
    ],
    ids=["no pulse", "unknown kinds", "two people"],
)
def test_columns_are_listed_when_the_pulse_does_not_settle_it(tmp_path, columns):
    with pytest.raises(RecordingError, match=f"--column: {', '.join(columns)}"):
        read(save_columns(tmp_path / "a.csv", **columns), rate_hz=100)


@pytest.mark.parametrize(
    "line",
    ["red=5, ir={:.4f}", " R[5] IR[{:.4f}] G[0]", "10:00:00.000 -> IR={:.4f}, BPM=70, Avg BPM=71"],
)
def test_a_saved_serial_monitor_is_read_by_its_labels(tmp_path, line):
    (tmp_path / "log.txt").write_text(
        "Initializing...\n" + "\n".join(map(line.format, PULSE[:2000]))
    )
    source, pieces = read(tmp_path / "log.txt", rate_hz=100)
    assert source.column.casefold() == "ir"
    np.testing.assert_allclose(np.concatenate(pieces), PULSE[:2000], atol=1e-3)
