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
