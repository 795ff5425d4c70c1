import neurokit2
import numpy as np
import pytest
import torch

from ppg_signals.simulator import simulate
from ppg_training.data.waveforms import preprocess
from ppg_training.models import MODELS


@pytest.mark.parametrize("name", MODELS)
def test_a_network_takes_any_length(name):
    model = MODELS[name](13).eval()
    assert {model(torch.randn(2, 1, length)).shape for length in (263, 1250, 3750)} == {(2, 13)}


def test_xresnet1d101_has_the_published_size():
    weights = sum(each.numel() for each in MODELS["xresnet1d101"](2).parameters())
    assert weights == pytest.approx(1.81e6, rel=0.005)


def test_preprocessing_matches_neurokit2():
    samples = 500 + simulate("af", 30, 125)
    clean = neurokit2.ppg_clean(samples, sampling_rate=125)
    np.testing.assert_allclose(
        preprocess(samples, 125), (clean - clean.mean()) / clean.std(), atol=1e-6
    )


def test_other_rates_are_brought_to_125_hz():
    found, expected = (preprocess(simulate("sinus", 30, rate_hz), rate_hz) for rate_hz in (50, 125))
    np.testing.assert_allclose(found[200:-200], expected[200:-200], atol=0.1)
