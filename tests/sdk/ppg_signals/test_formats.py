"""Each file is written by its format's own library."""

import gzip

import edfio
import h5py
import numpy as np
import pandas as pd
import pytest
import vitaldb
from pyedflib import highlevel
from scipy import sparse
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
        file["ppg_notes"] = np.array([[ord(letter)] for letter in "at rest " * 99], np.uint16)
        file["ppg_notes"].attrs["MATLAB_class"] = np.bytes_("char")


def save_modern_cells(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        cells = [
            file.create_dataset(f"#refs#/{n}", data=x[None]) for n, x in enumerate([NOISE, PULSE])
        ]
        file["runs"], file["fs"] = (
            np.array([[each.ref for each in cells]], h5py.ref_dtype),
            [[100.0]],
        )


def save_struct_array(path):
    kinds = [("name", object), ("fs", object), ("data", object)]
    savemat(path, {"signals": np.array([("ECG", 500, NOISE), ("PPG", 100, PULSE)], kinds)})


def save_cells(path):
    cells = np.empty(3, object)
    cells[:] = "rest", NOISE, PULSE
    savemat(path, {"runs": cells, "fs": 100, "links": sparse.eye(300).tocsc()})


def save_parquet(path):
    times = pd.Timestamp("2026-01-31", tz="Europe/Oslo") + pd.to_timedelta(TIMES_S, "s")
    pd.DataFrame({"note": "rest", "pleth": PULSE}, times).to_parquet(path)


def save_gzipped_npy(path):
    with gzip.open(path, "wb") as file:
        np.save(file, np.c_[TIMES_S, PULSE])


def save_edf(path):
    headers = [
        highlevel.make_signal_header(
            name, sample_frequency=rate_hz, physical_min=-6, physical_max=6
        )
        for name, rate_hz in (("EEG", 200), ("Pleth", 100))
    ]
    highlevel.write_edf(str(path), [np.repeat(NOISE, 2), PULSE], headers)


def save_vital(path, packed=False):
    file = vitaldb.VitalFile()
    file.dtstart, file.dtend = 1.7e9, 1.7e9 + 400
    for name, samples in (("SNUADC/ART", NOISE), ("SNUADC/PLETH", PULSE)):
        seconds = samples.astype(np.float32).reshape(-1, 100)
        file.add_track(
            name, [{"dt": 1.7e9 + i, "val": s} for i, s in enumerate(seconds)], srate=100
        )
    file.add_track("Solar8000/PLETH_SPO2", [{"dt": 1.7e9, "val": 98.0}])
    file.to_vital(str(path), packed=packed)


SAVERS = {
    "timed.npy": lambda path: np.save(path, np.c_[TIMES_S, PULSE]),
    "rows.npy": lambda path: np.save(path, np.array([TIMES_S, NOISE, PULSE])),
    "named.npy": lambda path: np.save(
        path, np.rec.fromarrays([TIMES_S, NOISE, PULSE], names="t,x,ppg")
    ),
    "old.mat": lambda path: savemat(path, {"ecg": NOISE, "ppg": PULSE, "fs": 100, "note": "rest"}),
    "struct.mat": lambda path: savemat(path, {"data": {"time": TIMES_S, "pleth": PULSE}}),
    "modern.mat": save_modern_mat,
    "modern cells.mat": save_modern_cells,
    "struct array.mat": save_struct_array,
    "cells and a sparse matrix.mat": save_cells,
    "acqknowledge.mat": lambda path: savemat(
        path, {"data": np.c_[NOISE, PULSE], "isi": 10, "isi_units": "ms", "labels": ["RSP", "PPG"]}
    ),
    "frame.parquet": save_parquet,
    "timed.npy.gz": save_gzipped_npy,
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


@pytest.mark.parametrize("name", list(SAVERS)[:-3] + list(SAVERS)[-2:])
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
        {"ppg1": PULSE, "ppg2": simulate("sinus", 400, 100, heart_rate_bpm=95)},
    ],
    ids=["no pulse", "two people"],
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


def test_of_columns_with_the_same_pulse_the_clearest_is_taken(tmp_path):
    file = save_columns(tmp_path / "a.csv", finger=PULSE + 0.06 * NOISE, ear=PULSE)
    assert read(file, rate_hz=100)[0].column == "ear"


def test_neither_an_ecg_nor_an_accelerometer_is_taken_for_the_pulse(data):
    for file in sorted((data / "spc2015").glob("*[0-9].mat")):
        try:
            column = open_recording(file, rate_hz=125, find_pulse=find_pulse).column
        except RecordingError as error:
            column = str(error)
        assert column in ("sig 2", "sig 3") or "--column" in column


@pytest.mark.parametrize("more", [{"heart": {"rate": 67}}, {"rate": 67}, {"fs_ecg": 500}])
def test_another_rate_is_no_sample_rate(tmp_path, more):
    savemat(tmp_path / "a.mat", {"ppg": PULSE} | more)
    with pytest.raises(RecordingError, match="--rate"):
        read(tmp_path / "a.mat")


@pytest.mark.parametrize(
    ("spoil", "lost_s", "note"),
    [
        (lambda saved: saved[:-100], 1, "the last 1 s are missing"),
        (lambda saved: saved[:236] + b"-1      " + saved[244:], 0, "still being written"),
        (lambda saved: saved.replace(b"uV", b"\xb5V").replace(b"EEG ", b"EEG\xe9"), 0, ""),
    ],
)
def test_an_edf_file_is_read_as_far_as_it_goes(tmp_path, capfd, spoil, lost_s, note):
    save_edf(file := tmp_path / "a.edf")
    file.write_bytes(spoil(file.read_bytes()))
    source, pieces = read(file)
    np.testing.assert_allclose(np.concatenate(pieces), PULSE[: 100 * (400 - lost_s)], atol=1e-3)
    assert (note in "".join(source.notes), bool(source.notes)) == (True, bool(note))
    assert capfd.readouterr().out == ""


def test_a_break_in_edf_plus_d_is_a_gap(tmp_path):
    signal = edfio.EdfSignal(PULSE[:500], 100, label="Pleth")
    saved = edfio.Edf([signal], annotations=[]).to_bytes().replace(b"EDF+C", b"EDF+D")
    saved = saved.replace(b"+3\x14\x14", b"+7\x14\x14").replace(b"+4\x14\x14", b"+8\x14\x14")
    (tmp_path / "a.edf").write_bytes(saved)
    expected = np.r_[PULSE[:300], [np.nan] * 400, PULSE[300:500]]
    np.testing.assert_allclose(np.concatenate(read(tmp_path / "a.edf")[1]), expected, atol=1e-3)


def test_a_packed_vital_files_gap_is_no_value(tmp_path):
    file, counts = vitaldb.VitalFile(), np.round(1000 * PULSE[:600]).astype(np.int16)
    file.dtstart, file.dtend = 1.7e9, 1.7e9 + 9
    packets = [{"dt": 1.7e9, "val": counts[:300]}, {"dt": 1.7e9 + 6, "val": counts[300:]}]
    file.add_track("SNUADC/PLETH", packets, srate=100)
    file.trks["SNUADC/PLETH"].fmt = 5
    file.to_vital(str(tmp_path / "a.vital"), packed=True)
    expected = np.r_[counts[:300], [np.nan] * 300, counts[300:]]
    np.testing.assert_array_equal(np.concatenate(read(tmp_path / "a.vital")[1]), expected)


@pytest.mark.parametrize("packed", [False, True])
def test_a_cut_vital_file_says_so_and_is_no_gap(tmp_path, packed):
    save_vital(file := tmp_path / "a.vital", packed)
    file.write_bytes(file.read_bytes()[:-40_000])
    try:
        source, pieces = read(file)
        said, samples = source.notes[0], np.concatenate(pieces)
        np.testing.assert_allclose(samples, PULSE[: len(samples)], atol=1e-3)
    except RecordingError as error:
        said = str(error)
    assert "cut short" in said
