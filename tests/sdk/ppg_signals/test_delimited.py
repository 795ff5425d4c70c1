"""A file as people really save it reads the same as a clean one, or is refused with the cause."""

import gzip
import json
import os
import threading
from datetime import datetime, timedelta

import numpy as np
import pytest

from ppg_signals.files import RecordingError, open_recording, text_file
from ppg_signals.simulator import simulate

VALUES = np.round(1000 + 400 * simulate("sinus", 20, 50), 2)
ROWS = [(i / 50, value) for i, value in enumerate(VALUES.tolist())]
CLEAN = "time,ppg\n" + "".join(f"{time_s},{value}\n" for time_s, value in ROWS)
BARE = "".join(f"{value}\n" for value in VALUES)


def stamped(spelling, line="{},{}\n", header="when,ppg\n"):
    start = datetime(2026, 1, 31, 23, 59, 50)
    return header + "".join(
        line.format(f"{start + timedelta(seconds=time_s):{spelling}}", value)
        for time_s, value in ROWS
    )


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "saved.csv").write_bytes(text.encode(encoding))
        source = open_recording(tmp_path / "saved.csv", **options)
        return source.rate_hz, np.concatenate([samples for samples, _ in source.pieces()])

    return read_text


def with_stamps(name, stamp):
    return f"{name},ppg\n" + "".join(f"{stamp(time_s)},{value}\n" for time_s, value in ROWS)


def in_packets(template, size=10):
    packets = VALUES.reshape(-1, size)
    return "".join(template(n, packet.tolist()) + "\n" for n, packet in enumerate(packets))


TIMED = {
    "hours": with_stamps("time (h)", lambda t: t / 3600),
    "a spreadsheet's days": with_stamps("time", lambda t: 45_356.5 + t / 86_400),
    "one zero stamp": with_stamps("time", lambda t: 0 if t == 7 else 1.7e9 + t),
    "the first stamp is zero": with_stamps("time", lambda t: t and 1.7e9 + t),
    "a stamp lost a digit": with_stamps("millis", lambda t: 3.6e5 if t == 7 else 3.6e6 + 1000 * t),
    "the clock is set late": with_stamps("time", lambda t: t + 1.7e9 * (t >= 2)),
    "one stamp a packet": with_stamps("time_s", lambda t: t if round(50 * t) % 42 == 41 else ""),
    "a packet's stamp on each row": with_stamps("time", lambda t: round(50 * t) // 10 / 5),
    "newest first": "time,ppg\n" + "".join(f"{t},{v}\n" for t, v in ROWS[::-1]),
    "two rates": "ECG sampling rate: 125 Hz\nPPG sampling rate: 50 Hz\nppg\n" + BARE,
    "notes in Chinese": "time,ppg,备注\n" + "".join(f"{t},{v},手指已放好\n" for t, v in ROWS),
    "the only signal is named hr": CLEAN.replace("ppg", "hr"),
    "a stray quote": CLEAN.replace("ppg", "ppg,note").replace("\n10.0,", ',"oops\n10.0,'),
    "AcqKnowledge": "a.acq\n20 msec/sample\n2 channels\nPPG100C\nVolts\nRSP100C\nVolts\n"
    + "CH1\tCH2\t\n1000\t1000\t\n"
    + BARE.replace("\n", "\t0.5\t\n"),
    "LabChart": "Interval=\t0.02 s\nChannelTitle=\tTrigger\tPulse\nRange=\t10.0 V\t2.0 V\n"
    + "".join(f"{t}\t5\t{v}\n" for t, v in ROWS),
    "EmotiBit": in_packets(
        lambda n, p: (
            f"{200 * n},{2 * n},10,PI,1,100,{str(p)[1:-1].replace(' ', '')}\n"
            f"{200 * n},{2 * n + 1},1,AX,1,100,0.01"
        )
    ),
    "a batch a row": "\t".join(["Time[s]", "HR", *map(str, range(100))])
    + "\n"
    + in_packets(lambda n, p: "\t".join(map(str, [2 * n + 2, 70, *p])), 100),
    "a labelled log": stamped("%H:%M:%S.%f", "{} -> ir={}, red=5\n", ""),
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": "time;ppg\n" + "".join(f"{t};{v:,}\n" for t, v in ROWS),
    "quoted": "".join(f'"{line}"\n'.replace(",", '","') for line in CLEAN.split()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "upper case": CLEAN.upper(),
    "title": "Ward 7, bed 12\nExported 2026-01-31 10:00\n\n" + CLEAN,
    "padded title": "Ward 7,\n,\n" + CLEAN,
    "units row": CLEAN.replace("ppg\n", "ppg\ns,mV\n"),
    "empty rows": CLEAN.replace("0\n", "0\n\n,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "footer": CLEAN + "Total,1000\n",
    "repeated header": CLEAN.replace("\n10.0,", "\ntime,ppg\n10.0,"),
    "spoilt first row": CLEAN.replace("ppg\n", "ppg\n#REF!,1000\n"),
    "no header": CLEAN.partition("\n")[2],
    "index": ",time,ppg\n" + "".join(f"{i},{t},{v}\n" for i, (t, v) in enumerate(ROWS)),
    "other columns": "ECG,Time [s],note,PLETH\n" + "".join(f"{-v},{t},rest,{v}\n" for t, v in ROWS),
    "milliseconds": "timestamp,ppg\n" + "".join(f"{1.7e12 + 1000 * t:.0f},{v}\n" for t, v in ROWS),
    "nanoseconds": "t [ns],ppg\n" + "".join(f"{1e9 * t:.0f},{v}\n" for t, v in ROWS),
    "iso dates": stamped("%Y-%m-%dT%H:%M:%S.%fZ"),
    "day first": stamped("%d.%m.%Y %H:%M:%S.%f"),
    "month first": stamped("%m/%d/%Y %I:%M:%S.%f %p"),
    "serial monitor": stamped("%H:%M:%S.%f", "{} -> {}\n", ""),
    "bracketed": stamped("%Y-%m-%d %H:%M:%S.%f", "[{}] {}\n", ""),
    "rate in the title": "# Sampling rate (Hz): 50\n" + BARE,
    "empatica": "1551453301.00\n50.000000\n" + BARE,
}


@pytest.mark.parametrize("form", TIMED)
def test_a_file_that_tells_its_rate_needs_no_options(read, form):
    rate_hz, samples = read(TIMED[form])
    assert rate_hz == 50
    np.testing.assert_allclose(samples, VALUES, rtol=1e-5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_changes_nothing(read, encoding):
    np.testing.assert_allclose(read("Données de Zoë\n" + CLEAN, encoding)[1], VALUES)


@pytest.mark.parametrize(
    "text",
    [BARE, "Signal\n" + BARE.replace(".", ","), "Sensor ready\n\n" + BARE.replace("\n", "\n\n")],
    ids=["bare", "decimal commas", "banner"],
)
def test_a_single_column_takes_the_given_rate(read, text):
    np.testing.assert_allclose(read(text, rate_hz=50)[1], VALUES)


def test_an_empty_cell_is_a_missing_sample(read):
    cells = [*VALUES[:5], "", "NaN", "#N/A", *VALUES[8:]]
    _, samples = read(
        "n,ppg\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells)), rate_hz=50
    )
    np.testing.assert_allclose(samples, np.r_[VALUES[:5], [np.nan] * 3, VALUES[8:]])


def test_rows_that_the_clock_skips_are_a_gap(read):
    lines = CLEAN.splitlines()
    _, samples = read("\n".join(lines[:101] + lines[201:]))
    np.testing.assert_allclose(samples, np.r_[VALUES[:100], [np.nan] * 100, VALUES[200:]])


@pytest.mark.parametrize("column", ["b", " B ", "2"])
def test_a_column_is_chosen_by_name_in_any_case_or_by_position(read, column):
    text = "a,b\n" + "".join(f"{-value},{value}\n" for value in VALUES)
    np.testing.assert_allclose(read(text, column=column, rate_hz=50)[1], VALUES)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "empty"),
        ("only\nwords\n", {}, "no numbers"),
        (BARE, {}, "--rate"),
        ("time,ppg\n" + "".join(f"{i},{v}\n" for i, v in enumerate(VALUES)), {}, "--rate"),
        (CLEAN, {"column": "red"}, "no column 'red'; its signals are: ppg"),
        (CLEAN.replace("ppg", "ECG"), {}, "--column: ECG"),
        (BARE.replace(".", ","), {"rate_hz": 50}, "one number or two"),
        ("\n".join(["1," * 600] * 20), {}, "601 columns"),
        (CLEAN.replace(",", "~"), {}, "--delimiter"),
        (CLEAN, {"delimiter": "ab"}, "one character"),
        (with_stamps("ticks_time", lambda t: int(2048 * t)), {}, "'ticks_time' has no unit"),
        (with_stamps("time", lambda t: int(2048 * t)), {}, "'time' has no unit"),
        (with_stamps("ACQ_TIME_TICS", lambda t: round(400 * t)), {}, "no unit"),
        (with_stamps("time", lambda t: t / 3600), {}, "no unit"),
        ("ECG sampling rate: 125 Hz\n" + BARE, {}, "--rate"),
        ("A sampling rate: 125\nB sampling rate: 50\n" + BARE, {}, "--rate"),
        ("Sampling rate: 125\n" + CLEAN, {}, "header says 125 Hz, and column 'time' 50"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_is_unclear_is_refused_with_the_cause(read, text, options, cause):
    with pytest.raises(RecordingError, match=cause):
        read(text, **options)


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[CLEAN]).start()
    pieces = open_recording(tmp_path / "pipe").pieces()
    np.testing.assert_allclose(np.concatenate([samples for samples, _ in pieces]), VALUES)


@pytest.mark.parametrize(
    "text",
    [CLEAN, with_stamps("ticks", lambda t: int(2048 * t)), "Sampling rate: 125\n" + BARE],
    ids=["a clock", "ticks", "a header"],
)
def test_the_given_rate_always_wins(read, tmp_path, text):
    rate_hz, samples = read(text, rate_hz=100)
    assert rate_hz == 100
    np.testing.assert_allclose(samples[:990], VALUES[:990], atol=4)
    notes = open_recording(tmp_path / "saved.csv", rate_hz=100).notes
    assert bool(notes) == ("ticks" not in text)


@pytest.mark.parametrize(
    ("name", "stamp"),
    [("sample", lambda n: n), ("packet", lambda n: n // 10 % 16), ("time", lambda n: n // 10 / 5)],
)
def test_a_counter_or_packet_stamps_turn_losses_into_gaps(read, name, stamp):
    lost = np.isin(np.arange(1000) // 10, [3, 7, 8, 15, 22, 23, 24, 40, 41, 55, 60, 77, 81, 90])
    text = "".join(f"{stamp(n)},{VALUES[n]}\n" for n in np.flatnonzero(~lost))
    _, samples = read(f"{name},ppg\n{text}", rate_hz=50)
    np.testing.assert_allclose(samples, np.where(lost, np.nan, VALUES))


def test_a_long_empty_start_keeps_the_files_time(read):
    empty = "".join(f"{n / 50 - 400:.2f},\n" for n in range(20_000))
    _, samples = read(CLEAN.replace("ppg\n", f"ppg\n{empty}"))
    np.testing.assert_allclose(samples, np.r_[[np.nan] * 20_000, VALUES])


def test_blank_lines_in_a_lone_column_are_missing_samples(read):
    values = VALUES.copy()
    values[np.random.default_rng(0).integers(1, 999, 40)] = values[500:600] = np.nan
    text = "ppg\n" + "".join(f"{value}\n" for value in values).replace("nan", "") + "\n\n\n\n"
    np.testing.assert_allclose(read(text, rate_hz=50)[1], values)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (BARE.replace("\n", "\t"), {}),
        (BARE.replace("\n", ", "), {}),
        (f"1 2 40 280 {BARE.replace(chr(10), ' 5000 ')}5003\nPULS Freq Per: 67 896\n", {}),
        ("1,2,3\n" + BARE.replace("\n", ",165,\n"), {"column": "1"}),
        (BARE.replace(".", ","), {"decimal": ","}),
        (CLEAN.replace(",", "~"), {"delimiter": "~"}),
    ],
    ids=["a row", "a row with commas", "a scanner's", "a numbered header", "decimal", "delimiter"],
)
def test_other_layouts_take_the_given_rate(read, text, options):
    np.testing.assert_allclose(read(text, rate_hz=50, **options)[1], VALUES)


def test_a_fast_signal_is_filtered_down_and_does_not_alias(read):
    times_s = np.arange(20_480) / 2048
    fast = np.sin(2 * np.pi * times_s) + np.sin(2 * np.pi * 408.6 * times_s)
    rate_hz, samples = read("Sampling rate: 2048\n" + "".join(f"{each}\n" for each in fast))
    np.testing.assert_allclose(samples, np.sin(2 * np.pi * times_s[2::5]), atol=0.01)
    assert rate_hz == 409.6


@pytest.mark.parametrize("name", ["sub-01_task-rest_physio.tsv.gz", "sub-01_task-rest_physio.json"])
def test_bids_is_read_with_its_description(tmp_path, name):
    (folder := tmp_path / "sub-01").mkdir()
    rows = "".join(f"0\t{value}\n" for value in VALUES)
    (folder / "sub-01_task-rest_physio.tsv.gz").write_bytes(gzip.compress(rows.encode()))
    (folder / "sub-01_task-rest_physio.json").write_text('{"SamplingFrequency": 50}')
    inherited = {"SamplingFrequency": 1, "Columns": ["respiratory", "cardiac"]}
    (tmp_path / "task-rest_physio.json").write_text(json.dumps(inherited))
    source = open_recording(folder / name)
    assert (source.column, source.rate_hz) == ("cardiac", 50)
    np.testing.assert_allclose(next(source.pieces())[0], VALUES)


@pytest.mark.parametrize(
    ("form", "started"),
    [
        ("iso dates", "2026-01-31T23:59:50+00:00"),
        ("day first", "2026-01-31T23:59:50"),
        ("month first", "2026-01-31T23:59:50"),
        ("milliseconds", "2023-11-14T22:13:20+00:00"),
        ("the clock is set late", "2023-11-14T22:13:20+00:00"),
        ("a spreadsheet's days", "2024-03-05T12:00:00"),
        ("serial monitor", None),
        ("clean", None),
    ],
)
def test_the_wall_clock_is_kept_where_there_is_one(read, tmp_path, form, started):
    read(TIMED[form])
    found = open_recording(tmp_path / "saved.csv").started
    assert (found and found.isoformat()) == started


@pytest.mark.parametrize("block", [3000, 7777])
@pytest.mark.parametrize("form", ["clean", "iso dates", "one stamp a packet", "a labelled log"])
def test_how_a_file_is_cut_into_blocks_changes_nothing(read, monkeypatch, form, block):
    monkeypatch.setattr(text_file, "BLOCK", block)
    np.testing.assert_allclose(read(TIMED[form])[1], VALUES, rtol=1e-5)
