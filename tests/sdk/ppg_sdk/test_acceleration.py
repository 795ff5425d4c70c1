"""`acceleration_g` as callers pass it, and what the core makes of it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk import SampleError, Stream, analyze, frontend
from signals import running

PPG, XYZ = running(110, 160, duration_s=30, from_s=12)
WHOLE = analyze(PPG, 50, acceleration_g=XYZ)


def test_it_changes_the_readings():
    assert analyze(PPG, 50) != WHOLE


@given(st.lists(st.integers(0, len(PPG)), max_size=40))
def test_any_cutting_gives_identical_readings(cuts):
    stream, pieces = Stream(50), (np.split(each, sorted(cuts)) for each in (PPG, XYZ))
    pushes = zip(*pieces, strict=True)
    assert [r for ppg, xyz in pushes for r in stream.push(ppg, acceleration_g=xyz)] == WHOLE


def test_one_sample_takes_one_row():
    stream, pushes = Stream(50), zip(PPG.tolist(), XYZ.tolist(), strict=True)
    assert [r for ppg, xyz in pushes for r in stream.push(ppg, acceleration_g=xyz)] == WHOLE


def test_every_spelling_of_missing_rows_reads_the_same():
    gone = np.arange(len(PPG)) % 2 == 1
    marked = np.where(gone[:, None], np.nan, XYZ)
    expected = analyze(PPG, 50, acceleration_g=marked)
    for rows in (
        pd.DataFrame(marked),
        np.asfortranarray(marked),
        np.ma.masked_array(XYZ, np.isnan(marked)),
        np.where(gone[:, None], [0, np.inf, 0], XYZ),
        [[None] * 3 if is_gone else row for is_gone, row in zip(gone, XYZ.tolist(), strict=True)],
    ):
        assert analyze(PPG, 50, acceleration_g=rows) == expected

    stream = Stream(50)
    pushes = zip(PPG, XYZ, gone, strict=True)
    pushed = [stream.push(ppg, acceleration_g=None if off else xyz) for ppg, xyz, off in pushes]
    assert [reading for readings in pushed for reading in readings] == expected


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.zeros((99, 3)), r"\(100, 3\), not \(99, 3\)"),
        (np.zeros((3, 100)), r"not \(3, 100\)"),
        (np.zeros(300), r"not \(300,\)"),
        (np.zeros((100, 3, 1)), "shape"),
        ([0, 0, 1], r"not \(3,\)"),
        (1.0, "shape"),
        ([[0, 0, 1]] * 99 + [[0, 1]], "rows of three"),
        ([["0", "0", "1"]] * 100, "text"),
    ],
)
def test_rows_that_do_not_fit_are_refused_and_the_stream_goes_on(rows, cause):
    stream = Stream(50)
    readings = stream.push(PPG[:700], acceleration_g=XYZ[:700])
    with pytest.raises(SampleError, match=f"acceleration_g.*{cause}"):
        stream.push(PPG[700:800], acceleration_g=rows)
    assert readings + stream.push(PPG[700:], acceleration_g=XYZ[700:]) == WHOLE


def every(step, rows):
    return np.where(np.arange(len(rows))[:, None] % step == 0, rows, np.nan)


@pytest.mark.parametrize(
    "rows",
    [
        np.zeros_like(XYZ),
        np.full_like(XYZ, 0.6),
        np.full_like(XYZ, np.nan),
        9.81 * XYZ,
        np.round(16_384 * XYZ),
        1e300 * XYZ,
        every(10, XYZ),
    ],
    ids=["zeros", "constant", "missing", "m/s2", "counts", "huge", "5 Hz"],
)
def test_acceleration_that_is_of_no_use_counts_as_none(rows):
    assert analyze(PPG, 50, acceleration_g=rows) == analyze(PPG, 50)


def test_with_no_network_it_is_accepted_and_changes_nothing():
    assert analyze(PPG, 50, acceleration_g=XYZ, runtime="none") == analyze(PPG, 50, runtime="none")


def fed(samples, rows, rate_hz):
    core, position = frontend.Core(rate_hz), 0
    while position < len(samples):
        start, position = position, core.push(samples, position)
        core.push_acceleration(rows, start, position)
    return core


@pytest.mark.parametrize("rate_hz", [20, 25, 64, 1000])
def test_the_spectra_show_the_stride_and_then_the_pulse_under_it(rate_hz):
    core = fed(*running(111, 159, duration_s=12, rate_hz=rate_hz), rate_hz)
    spectra = np.empty((frontend.RATE_BINS, frontend.RATE_CHANNELS), np.float32)
    explained = core.rate_spectra(spectra, 90)
    peaks_bpm = frontend.MIN_RATE_BPM + frontend.RATE_BIN_BPM * spectra.argmax(axis=0)
    levelled, cleaned, acceleration, known = peaks_bpm[[0, 6, 9, 15]]
    assert (levelled, acceleration, known) == (159, 159, 90)
    assert cleaned == pytest.approx(111, abs=3)
    assert 0.6 < explained < 0.95
    assert core.motion_g == pytest.approx(0.6 * np.sqrt(1.045), rel=0.1)


@pytest.mark.parametrize(("stopped_s", "usable"), [(0.8, True), (1.2, False)])
def test_an_accelerometer_that_stops_is_given_up_after_a_second(stopped_s, usable):
    rows = XYZ.copy()
    rows[-round(50 * stopped_s) :] = np.nan
    assert (fed(PPG, rows, 50).motion_g > 0) == usable


def test_one_that_sticks_is_given_up_and_a_slower_one_is_not():
    assert fed(PPG, np.r_[XYZ[:-110], XYZ[[-110] * 110]], 50).motion_g < 0
    assert fed(PPG, every(4, XYZ), 50).motion_g > 0.5
