import numpy as np
import pytest

from ppg_app.unet import clips
from ppg_signals.simulator import simulate


@pytest.mark.parametrize("bpm", [45, 72, 130])
def test_a_recording_is_cut_into_clips_of_about_five_beats(bpm):
    pulse = 130_000 + 200 * simulate("sinus", 130, 100, heart_rate_bpm=bpm)
    pieces = list(clips.cut(pulse))
    assert sum(piece.stop - piece.start for piece in pieces) == len(pulse)
    assert np.mean([len(pulse[piece]) for piece in pieces]) == pytest.approx(30_000 / bpm, rel=0.1)
    rates_bpm = [clips.variability(pulse[piece])[0] for piece in pieces]
    assert np.median(rates_bpm) == pytest.approx(bpm, rel=0.05)
    wave = clips.standardised(pulse[pieces[0]])
    assert (len(wave), wave.mean(), wave.std()) == pytest.approx((286, 0, 1), abs=1e-6)


def test_gaps_and_flat_lines_give_no_clip():
    pulse = simulate("sinus", 180, 100)
    pulse[1000:1010], pulse[6000:12_000], pulse[15_000:17_000] = np.nan, 3, 0
    pieces = list(clips.cut(pulse))
    assert len(pieces) > 15
    assert all(pulse[piece].std() > 0 for piece in pieces)


def test_variability_is_that_of_the_peaks():
    times = np.arange(500)
    wave = sum(np.exp(-(((times - peak) / 8) ** 2)) for peak in (50, 130, 210, 310, 390))
    assert clips.variability(wave) == pytest.approx([60 / 0.85, 100, 163.3, 66.67], rel=1e-3)
    assert np.isnan(clips.variability(wave[:150])).all()
