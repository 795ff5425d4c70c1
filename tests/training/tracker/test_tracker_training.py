from dataclasses import replace

import numpy as np
import pytest
import torch

from ppg_export import bundling
from ppg_export.formats import tflite
from ppg_sdk import frontend, runtimes
from ppg_sdk.rate_network import RateNetwork, SharedRateNetwork
from ppg_training.data.datasets import Recording
from ppg_training.data.references import Events
from ppg_training.engine.config import TRACKER, read
from ppg_training.errors import DataError
from ppg_training.tracker import pulses, training
from ppg_training.tracker.batches import Batches, write_spectra
from ppg_training.tracker.config import Config
from ppg_training.tracker.scenes import NO_PULSE, Scene, Scenes
from signals import drawn, running

CONFIG = read(Config, TRACKER)
CONFIG = replace(CONFIG, steps=40, bfloat16=False, mix=dict.fromkeys(CONFIG.mix, 1))


@pytest.fixture(scope="module")
def scenes(tiny_training):
    feet_s = np.arange(-2, 220, 0.7)
    patient = Recording(
        "a", drawn(feet_s, duration_s=210), 100, heartbeats=Events.annotated(feet_s)
    )
    ppg, rows = running(120, 160, duration_s=90)
    trace = np.array([8.0, 90]), np.array([120.0, 120])
    wrist = Recording("b", ppg, 50, heart_rate_trace=trace, acceleration_g=rows)
    return Scenes([patient], [[wrist]], tiny_training[0].sequences)


def spectra_of(scene):
    spectra = np.empty((len(pulses.ENDS_S), frontend.RATE_BINS, frontend.RATE_CHANNELS), np.float32)
    write_spectra(scene, 0, spectra)
    return spectra


def test_a_replayed_pulse_beats_at_its_label(scenes):
    rng, recordings = np.random.default_rng(0), scenes._pulses.recordings
    for wanted_bpm in 55, 100, 170:
        ppg, rates_bpm = pulses.Pulses(recordings).clean(wanted_bpm + pulses.TIMES_S / 4, rng)
        plain = spectra_of(Scene(ppg, None, rates_bpm))[:, :, 5]
        peaks_bpm = frontend.MIN_RATE_BPM + frontend.RATE_BIN_BPM * plain.argmax(axis=1)
        np.testing.assert_allclose(peaks_bpm, rates_bpm, atol=2.5)
        np.testing.assert_allclose(rates_bpm, wanted_bpm + (pulses.ENDS_S - 4) / 4, atol=0.5)


def test_a_doubtful_heartbeat_gives_no_label():
    heartbeats = Events(np.arange(-1.0, 42), np.arange(42) != 20)
    labelled = np.isfinite(pulses.rates_bpm(heartbeats))
    assert pulses.ENDS_S[~labelled].tolist() == list(range(20, 28))


def test_the_loss_reads_rates_and_no_pulse_and_skips_the_unknown():
    logits = torch.zeros(1, 3, frontend.RATE_BINS + 1, requires_grad=True)
    training.loss(logits, torch.tensor([[90, NO_PULSE, torch.nan]])).backward()
    assert logits.grad[0, :2].argmin(1).tolist() == [24, frontend.RATE_BINS]
    assert not logits.grad[0, 2].any()


def test_an_unknown_kind_of_example_is_named(scenes):
    with pytest.raises(DataError, match="swimming"):
        Batches(scenes, {"swimming": 1}, 0)


def test_it_learns_and_its_int8_files_stream_what_it_learnt(scenes, tmp_path):
    losses = [each["total"] for _, each in training.train(scenes, CONFIG, tmp_path, workers=0)]
    assert np.mean(losses[-10:]) < 0.9 * losses[0]
    tracker, _ = training.load_tracker(tmp_path)
    network = bundling.int8_tracker(tracker, Batches(scenes, CONFIG.mix, 0))

    ppg, rows = running(125, 165, duration_s=pulses.DURATION_S, rate_hz=pulses.RATE_HZ)
    with torch.no_grad():
        expected = tracker(torch.tensor(spectra_of(Scene(ppg, rows, None)))[None]).softmax(2)[0]
    for runtime, file in ("onnx", network), ("tflite", tflite.from_onnx(network)):
        core, position, found = frontend.Core(pulses.RATE_HZ), 0, []
        stream = RateNetwork(SharedRateNetwork(runtimes.load(runtime, file)), core)
        while position < len(ppg):
            start, position = position, core.push(ppg, position)
            core.push_acceleration(rows, start, position)
            if core.seconds >= frontend.ACQUIRE_S:
                found.append(stream.step(0)[0])
        assert abs(np.array(found) - expected.numpy()).sum(axis=1).max() < 0.1
