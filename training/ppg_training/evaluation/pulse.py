"""Beats, heart rate and its variability."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.data.references import Events, count_matches, nearest_offset_s, pulse_lag_s
from ppg_training.evaluation.metric import Baseline, Metric, columns, mean_absolute_error
from ppg_training.evaluation.streams import PEER, StreamEvaluation, StreamRun


def _beats_to_score(run: StreamRun, found_s: Floats) -> tuple[Floats, Floats]:
    recording = run.recording
    true_s = recording.pulse_peaks_s
    if true_s is None:  # R peaks stand in, moved by their usual lag, where the ECG is trusted
        ecg = recording.heartbeats
        assert ecg is not None
        true_s = ecg.times_s + pulse_lag_s(found_s, ecg.times_s)
        true_s += np.median(nearest_offset_s(true_s, found_s)) if len(found_s) else 0
        trusted = np.r_[False, ecg.trusted, False]
        found_s = found_s[trusted[np.searchsorted(true_s, found_s - 0.15)]]
        true_s = true_s[trusted[:-1]]
    found_s, true_s = (s[(s >= 10) & (s <= recording.duration_s - 2)] for s in (found_s, true_s))
    return found_s, true_s


def _f1(
    runs: Sequence[StreamRun], beats: Callable[[StreamRun], Floats], tolerance_s: float
) -> tuple[float, int]:
    pairs = [_beats_to_score(run, beats(run)) for run in runs]
    matches = sum(count_matches(found_s, true_s, tolerance_s) for found_s, true_s in pairs)
    found, true = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    return 2 * matches / (found + true), true


def _reported_beats_s(run: StreamRun) -> Floats:
    return np.array([time_s for reading in run.readings for time_s in reading.beat_times_s])


def against_heartbeats(
    runs: Sequence[StreamRun],
    field: str,
    statistic: Callable[[Events, float, float], float | None],
    window_s: int,
) -> tuple[Floats, Floats, tuple[str, Floats]]:
    rows = [
        (true, getattr(reading, field), statistic(run.peer, end_s - window_s, end_s))
        for run in runs
        if (heartbeats := run.recording.heartbeats)
        for end_s, reading in run.every(window_s, 30)
        if (true := statistic(heartbeats, end_s - window_s, end_s)) is not None
    ]
    truths, given, peer = columns(rows, 3)
    return truths, given, (PEER, peer)


def at_rest(evaluation: StreamEvaluation) -> tuple[str, list[StreamRun]]:
    if evaluation.split == "test":
        return "capnobase", evaluation.runs("capnobase")
    return "bidmc, non-AF patients", evaluation.runs("bidmc") + evaluation.patients(af=False)


def heart_rate(evaluation: StreamEvaluation) -> Metric:
    source, runs = at_rest(evaluation)
    rates = against_heartbeats(runs, "heart_rate_bpm", Events.rate_bpm, 10)
    return mean_absolute_error("Heart rate, MAE bpm", source, *rates, headline=True)


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    source, runs = at_rest(evaluation)
    for tolerance_ms in (150, 20):
        ours, count = _f1(runs, _reported_beats_s, tolerance_ms / 1000)
        theirs, _ = _f1(runs, lambda run: run.peer.times_s, tolerance_ms / 1000)
        measure = f"Beats within {tolerance_ms} ms, F1"
        yield Metric(
            measure,
            source,
            ours,
            count,
            baseline=Baseline(PEER, theirs),
            headline=tolerance_ms == 150,
        )

    yield heart_rate(evaluation)
    rmssds = against_heartbeats(runs, "rmssd_ms", Events.rmssd_ms, 30)
    yield mean_absolute_error("RMSSD, MAE ms", source, *rmssds, headline=True)
    rates = against_heartbeats(evaluation.patients(af=True), "heart_rate_bpm", Events.rate_bpm, 10)
    yield mean_absolute_error("Heart rate in AF, MAE bpm", "AF patients", *rates)
