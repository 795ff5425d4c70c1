import numpy as np
import pytest

from ppg_sdk import Stream, analyze
from ppg_signals.simulator import simulate

SINUS, AF = simulate("sinus", 60, 100), simulate("af", 60, 100, heart_rate_bpm=100)


def ended(readings):
    return [each for reading in readings for each in reading.episodes if each.end_s is not None]


@pytest.mark.parametrize("hop_s", [1, 7, 500])
def test_af_between_sinus_rhythm_is_one_episode_whatever_the_hop(hop_s):
    samples = np.r_[SINUS, AF, SINUS]
    (af,) = ended(analyze(samples, 100, hop_s=hop_s))
    assert af.rhythm == "af"
    assert 60 <= af.start_s < 72
    assert 120 < af.end_s < 150
    assert af.ended_by in ("rhythm_change", "uncertain")


def test_reset_forgets_an_episode():
    stream = Stream(100)
    assert stream.push(AF)[-1].episodes
    stream.reset()
    assert stream.push(SINUS) == analyze(SINUS, 100)
