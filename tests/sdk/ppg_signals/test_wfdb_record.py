import numpy as np
import pytest

from ppg_signals.files import RecordingError, open_recording
from ppg_signals.simulator import simulate
from signals import write_wfdb

PULSE = simulate("sinus", 600, 125)


@pytest.fixture
def record(tmp_path):
    write_wfdb(tmp_path / "bed", 125, {"II": np.cos(PULSE), "Pleth": PULSE}, ["mV", "NU"])
    return tmp_path / "bed"


@pytest.mark.parametrize("suffix", ["", ".hea", ".dat"])
def test_a_record_is_read_in_pieces_under_any_of_its_names(record, suffix):
    source = open_recording(record.with_suffix(suffix))
    pieces, shares = zip(*source.pieces(), strict=True)
    assert (source.column, source.rate_hz, shares[-1]) == ("Pleth", 125, 1)
    assert len(pieces) > 1
    np.testing.assert_allclose(np.concatenate(pieces), PULSE, atol=1e-4)


@pytest.mark.parametrize("suffix", [".hea", ".dat"])
def test_a_cut_record_is_refused(record, suffix):
    file = record.with_suffix(suffix)
    file.write_bytes(file.read_bytes()[:5])
    with pytest.raises(RecordingError, match="not a whole WFDB record"):
        list(open_recording(record).pieces())


def test_an_empty_segment_is_a_gap_and_format_8_runs_on_across_pieces(tmp_path):
    counts = np.round(100 * PULSE)
    np.diff(counts, prepend=counts[0]).astype(np.int8).tofile(tmp_path / "part.dat")
    (tmp_path / "part.hea").write_text(
        f"part 1 125 75000\npart.dat 8 1/NU 8 0 {counts[0]:.0f} 0 0 PLETH\n"
    )
    (tmp_path / "all.hea").write_text("all/3 1 125 150500\npart 75000\n~ 500\npart 75000\n")
    samples = np.concatenate([each for each, _ in open_recording(tmp_path / "all.hea").pieces()])
    np.testing.assert_array_equal(samples, np.r_[counts, [np.nan] * 500, counts])


def test_a_signal_file_alone_asks_for_its_header(record):
    record.with_suffix(".hea").unlink()
    with pytest.raises(RecordingError, match=r"needs its header, bed\.hea"):
        open_recording(record.with_suffix(".dat"))
