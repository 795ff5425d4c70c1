import shutil
import tracemalloc
from itertools import islice

import numpy as np
import pytest

from ppg_signals.simulator import simulate
from ppg_training.data.waveforms import preprocess
from ppg_training.errors import DataError
from ppg_training.papers.ext_ppg import cache, reader, recordings
from ppg_training.papers.ext_ppg.cache import Cache, prepare


def prepared(tree, folder):
    list(prepare(reader.records(tree), folder))
    return Cache(folder)


def test_a_stopped_run_resumes_and_gives_the_same_segments(make_tree, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SHARD_RECORDS", 6)
    tree = make_tree(tmp_path / "data", patients=3)
    list(islice(prepare(reader.records(tree), tmp_path / "cache"), 1))
    shutil.rmtree(tree / "p04" / "p040000")  # it is done, so it must not be read again
    found = prepared(tree, tmp_path / "cache")
    assert (len(found.labels), found.unreadable) == (18, [])
    expected = [preprocess(simulate("sinus", 30, 125, heart_rate_bpm=bpm), 125) for bpm in (60, 64)]
    np.testing.assert_allclose(
        found.samples([0, 12], 1250)[:, 0], np.array(expected)[:, 1250:2500], atol=0.01
    )
    assert found.labels["bmi"][0] == pytest.approx(70 / 1.7**2)


def test_metadata_saved_by_a_spreadsheet_reads_the_same(make_tree, tmp_path):
    tree = make_tree(tmp_path / "data", 1, lambda rows: rows[0].update(median_30s_hr=60.5))
    expected = prepared(tree, tmp_path / "clean").fingerprint
    text = (tree / "metadata.csv").read_text().replace(",", ";").replace("60.5", "60,5")
    text = text.replace('"', "").replace("[np.float64(1.0); nan; 1]", "")
    (tree / "metadata.csv").write_text(f"Ward 7\n\n{text.replace('subject', 'Subject')} \n;;\n")
    assert prepared(tree, tmp_path / "saved").fingerprint == expected


def test_changed_metadata_is_never_served_from_the_cache(make_tree, tmp_path):
    prepared(make_tree(tmp_path / "data", 1), tmp_path / "cache")
    tree = make_tree(tmp_path / "data", 1, lambda rows: rows[0].update(median_30s_hr=99))
    assert prepared(tree, tmp_path / "cache").labels["heart_rate_bpm"][0] == 99


def test_memory_does_not_grow_with_the_signal_data(make_tree, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SHARD_RECORDS", 30)

    def peak_bytes(copies):
        tree = make_tree(
            tmp_path / f"data{copies}", 1, lambda rows: rows.extend(rows * (copies - 1))
        )
        tracemalloc.start()
        prepared(tree, tmp_path / f"cache{copies}")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    added_signal_bytes = 6 * 90 * 3750 * 2
    assert -peak_bytes(10) + peak_bytes(100) < 0.1 * added_signal_bytes


def test_an_unreadable_record_is_named_and_tried_again(make_tree, tmp_path):
    tree = make_tree(tmp_path / "data", 1)
    next(tree.rglob("*_3.dat")).write_bytes(b"cut")
    [named] = prepared(tree, tmp_path / "cache").unreadable
    assert named.startswith("p04/p040000/3000060_0002_0_3: ")
    assert prepared(make_tree(tree, 1), tmp_path / "cache").unreadable == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows[2].update(strat_fold=8), "patient 0 is in more than one split"),
        (lambda rows: rows[2].update(event_rhythm="AFIB"), "line 4: 'AFIB' is no rhythm"),
        (lambda rows: rows[2].update(median_30s_hr="fast"), "line 4: median_30s_hr"),
        (lambda rows: [row.pop("strat_fold") for row in rows], "no column named strat_fold"),
    ],
)
def test_faulty_metadata_stops_the_run(make_tree, tmp_path, change, cause):
    with pytest.raises(DataError, match=cause):
        prepared(make_tree(tmp_path / "data", 1, change), tmp_path / "cache")


def test_a_plain_folder_of_records_is_labelled_from_its_other_channels(data, tmp_path):
    (tmp_path / "own" / "ward").mkdir(parents=True)
    for name in ("bidmc01.hea", "bidmc01.dat"):
        shutil.copy(data / "bidmc" / name, tmp_path / "own" / "ward")
    list(prepare(recordings.wfdb_records(tmp_path / "own"), tmp_path / "cache"))
    labels = Cache(tmp_path / "cache").labels
    assert len(labels) == 16
    assert np.nanmedian(labels["heart_rate_bpm"]) == pytest.approx(91, abs=2)
    assert np.nanmedian(labels["respiratory_rate_bpm"]) == pytest.approx(21, abs=2)
