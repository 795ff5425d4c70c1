"""A file as people really save it reads the same as a clean one, or is refused with the cause."""

import os
from datetime import datetime, timedelta

import numpy as np
import pytest

from ppg_signals.files import RecordingError, open_recording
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


TIMED = {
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
    np.testing.assert_allclose(samples, VALUES)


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
        (CLEAN, {"rate_hz": 100}, "contradicts the 50 Hz"),
        (CLEAN, {"column": "red"}, "no column 'red'; its signals are: ppg"),
        (CLEAN.replace("ppg", "ECG"), {}, "--column: ECG"),
        (BARE.replace(".", ","), {"rate_hz": 50}, "one number or two"),
        (CLEAN + "9000000,1\n", {}, "jumps by 104 days"),
        ("1," * 2000, {}, "2,001 columns"),
        ("1," * 100_000, {}, "one sample on each line"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_is_unclear_is_refused_with_the_cause(read, text, options, cause):
    with pytest.raises(RecordingError, match=cause):
        read(text, **options)


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(RecordingError, match="not a plain file"):
        open_recording(tmp_path / "pipe")
