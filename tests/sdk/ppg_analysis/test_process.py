import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest

from ppg_analysis import hrv, process
from ppg_sdk import SampleError, SettingError, Stream, analyze
from ppg_signals.files import RecordingError
from ppg_signals.simulator import simulate

PULSE = simulate("sinus", 180, 100)
START = pd.Timestamp("2026-01-31 23:59:00", tz="Europe/Oslo")
SERIES = pd.Series(PULSE, START + pd.to_timedelta(10 * np.arange(len(PULSE)), "ms"))


@pytest.fixture(scope="module")
def clean():
    return process(SERIES)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (PULSE, {"rate_hz": 100}),
        (PULSE.tolist(), {"rate_hz": 100}),
        (SERIES, {}),
        (pd.Series(PULSE, np.arange(len(PULSE)) / 100), {}),
        (pd.Series(PULSE, SERIES.index - START), {}),
        (pd.DataFrame({"ecg": 0.0, "note": "rest", "pleth": SERIES}), {}),
        (pd.DataFrame({"when": SERIES.index.astype(str), "ppg": PULSE}), {}),
    ],
)
def test_every_kind_of_source_gives_the_streams_readings(source, options):
    expected = np.array([each.heart_rate_bpm for each in analyze(PULSE, 100)], float)
    np.testing.assert_allclose(process(source, **options).readings["heart_rate_bpm"], expected)


def test_the_tables_are_flat_and_keep_the_wall_clock(tmp_path):
    samples = np.r_[simulate("pause", 60, 100), simulate("af", 120, 100, heart_rate_bpm=100)]
    pd.Series(samples, SERIES.index, name="ppg").to_csv(tmp_path / "a.csv")
    result = process(tmp_path / "a.csv")
    for table in result.readings, result.beats, result.episodes, result.alarms, result.hrv(60):
        assert not table.map(lambda cell: isinstance(cell, list | tuple | dict)).to_numpy().any()
    assert result.readings["time"].iloc[59] == START + pd.Timedelta(minutes=1)
    pause = result.alarms.set_index("kind").loc["pause"]
    assert (pause["start"] - START).total_seconds() == pytest.approx(pause["start_s"], abs=1e-3)
    assert pause["extreme"] == pytest.approx(4.5, abs=0.2)
    assert result.episodes["rhythm"].iloc[-1] == "af"
    assert result.hrv(60)["rmssd_ms"].isna().tolist() == [False, True, True]
    assert result.hrv(60)["rmssd_ms"][0] < 30


def test_a_hole_in_the_index_is_a_gap():
    readings = process(SERIES.drop(SERIES.index[6000:12_000])).readings
    assert (len(readings), set(readings["status"][61:119])) == (180, {"gap"})


def test_lost_rows_do_not_change_the_variability(clean):
    kept = SERIES[np.random.default_rng(0).random(len(SERIES)) > 0.03]
    assert process(kept).hrv(None)["rmssd_ms"][0] == pytest.approx(
        clean.hrv(None)["rmssd_ms"][0], abs=2
    )


def test_a_gap_of_days_has_few_readings_and_keeps_the_time(clean):
    later = SERIES.set_axis(SERIES.index + pd.Timedelta(days=20))
    result = process(pd.concat([SERIES, later]))
    assert (len(result.readings), result.duration_s) == pytest.approx(
        (2 * 180 + 240, 20 * 86_400 + 180), abs=1
    )
    later_s, first_s = result.beats["time_s"] - 20 * 86_400, clean.beats["time_s"]
    np.testing.assert_allclose(
        later_s[later_s.between(60, 170)], first_s[first_s.between(60, 170)], atol=2e-3
    )


@pytest.mark.parametrize(
    ("series", "rate_hz", "cause"),
    [
        (SERIES.drop(SERIES.index[500:600]), 100, "uneven"),
        (SERIES.drop(SERIES.index[500]), 100, "uneven"),
        (SERIES, 125, "gives 100 Hz, not 125"),
        (pd.Series(PULSE, np.arange(len(PULSE)) / 100), 50, "gives 100 Hz"),
    ],
)
def test_analyze_and_push_refuse_an_index_that_they_would_ignore(series, rate_hz, cause):
    for call in lambda: analyze(series, rate_hz), lambda: Stream(rate_hz).push(series):
        with pytest.raises(SampleError, match=f"{cause}.*process"):
            call()


def test_an_even_index_is_taken_and_a_hole_between_two_pushes_is_not():
    rounded = pd.Series(PULSE, pd.to_timedelta(np.round(np.arange(len(PULSE)) / 0.8), "ms"))
    assert analyze(rounded, 800) == analyze(PULSE, 800)
    stream = Stream(100)
    assert stream.push(SERIES[:1000]) + stream.push(SERIES[1000:2000]) == analyze(PULSE[:2000], 100)
    with pytest.raises(SampleError, match="gaps"):
        stream.push(SERIES[3000:4000])
    assert len(stream.skip(10) + stream.push(SERIES[3000:4000])) == 20


@pytest.mark.parametrize(("sign", "rate_hz"), [(1, 100), (-1, 25)])
def test_each_beat_has_its_landmarks_in_order(sign, rate_hz):
    beats = process(sign * simulate("sinus", 60, rate_hz), rate_hz).beats[1:-1]
    np.testing.assert_allclose(beats["peak_s"], beats["time_s"], atol=0.03)
    assert (beats["peak_s"] - beats["onset_s"]).between(0.1, 0.3).all()
    assert (beats["notch_s"] - beats["peak_s"]).between(0.05, 0.35).mean() > 0.9
    np.testing.assert_allclose(beats["amplitude"], 1, atol=0.4)


def test_the_waveform_is_upright_and_only_its_pulse_is_usable():
    samples = 5000 - 300 * PULSE
    samples[6000:9000] = np.random.default_rng(0).normal(5000, 300, 3000)
    waveform = process(samples, 100).waveform(30, 120)
    np.testing.assert_array_equal(waveform["raw"], samples[3000:12_000])
    assert np.corrcoef(waveform["clean"][:2500], PULSE[3000:5500])[0, 1] > 0.8
    assert waveform["usable"][:2500].all()
    assert not waveform["usable"][3200:5900].any()


def test_premature_beats_are_left_out_of_the_variability(clean):
    result = process(simulate("ectopy", 180, 100), 100)
    assert np.nanmedian(result.readings["rmssd_ms"]) > 100
    assert result.hrv(None)["rmssd_ms"][0] < 2 * clean.hrv(None)["rmssd_ms"][0]


@pytest.mark.parametrize(("swing_hz", "band"), [(0.1, "lf_ms2"), (0.25, "hf_ms2")])
def test_the_measures_have_their_textbook_values(swing_hz, band):
    times_s = np.arange(1, 600) / 2
    intervals_ms = 500 + 20 * np.sin(2 * np.pi * swing_hz * times_s)
    found = hrv.measures(times_s, intervals_ms, np.ones(599, bool), 300)
    rmssd_ms = 20 * np.sqrt(2) * np.sin(np.pi * swing_hz / 2)
    expected = {
        "sdnn_ms": 20 / 2**0.5,
        "rmssd_ms": rmssd_ms,
        "sd1_ms": rmssd_ms / 2**0.5,
        band: 200,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.02)
    assert found["sd1_ms"] ** 2 + found["sd2_ms"] ** 2 == pytest.approx(400, rel=0.02)


def test_a_window_too_short_for_a_band_has_none(clean):
    row = clean.hrv(60, step_s=30, start_s=30).iloc[0]
    assert row[["vlf_ms2", "lf_ms2", "hf_ms2"]].isna().tolist() == [True, True, False]
    assert (row["start_s"], row["end_s"], row["usable_share"] > 0.95) == (30, 90, True)


def test_mistakes_are_named_in_pythons_words(clean):
    with pytest.raises(RecordingError, match="give it with rate_hz="):
        process(PULSE)
    with pytest.warns(UserWarning, match="rate_hz=125 is used"):
        process(SERIES, 125)
    with pytest.raises(SettingError, match="within 180 s"):
        clean.waveform(200, 300)


def test_a_recording_with_no_pulse_has_empty_tables():
    result = process(simulate("no_finger", 12, 100), 100)
    assert (len(result.beats), len(result.episodes), len(result.alarms)) == (0, 0, 0)
    assert result.hrv()["sdnn_ms"].isna().all()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_the_example_notebook_runs_and_shows_its_plots(root, programs, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(programs), prepend=":")
    notebook = nbformat.read(root / "examples" / "whole_recording.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2
