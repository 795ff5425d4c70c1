"""`process(...).hrv` against the ECG's own beats, over whole recordings."""

import warnings
from collections.abc import Iterator

import neurokit2
import numpy as np

from ppg_analysis import process
from ppg_training.data.references import Events
from ppg_training.evaluation.metric import Metric, columns, mean_absolute_error
from ppg_training.evaluation.pulse import at_rest
from ppg_training.evaluation.streams import PEER, StreamEvaluation

WINDOW_S = 120

# Each by our name: what is shown, and NeuroKit2's name.
_MEASURES = {
    "sdnn_ms": ("SDNN, MAE ms", "HRV_SDNN"),
    "rmssd_ms": ("RMSSD, MAE ms", "HRV_RMSSD"),
    "sd2_ms": ("SD2, MAE ms", "HRV_SD2"),
    "lf_hf": ("LF/HF, MAE of its log10", "HRV_LFHF"),
}


def _by_neurokit(beats: Events, start_s: float, end_s: float) -> dict[str, float]:
    """The reference comes from another library's formulas, so that it checks ours too."""
    peaks_ms = np.round(1000 * beats.between(start_s, end_s).times_s).astype(int)
    if len(peaks_ms) < 20:
        return dict.fromkeys(_MEASURES, np.nan)
    with warnings.catch_warnings(action="ignore"):
        found = dict(neurokit2.hrv_time(peaks_ms, 1000).iloc[0])
        found |= dict(neurokit2.hrv_frequency(peaks_ms, 1000, interpolation_rate=4).iloc[0])
    intervals_ms = np.diff(peaks_ms)
    found["HRV_SD2"] = np.std(intervals_ms[1:] + intervals_ms[:-1], ddof=1) / np.sqrt(2)
    return {name: float(found[theirs]) for name, (_, theirs) in _MEASURES.items()}


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    source, runs = at_rest(evaluation)
    windows = []
    for run in runs:
        recording, ecg = run.recording, run.recording.heartbeats
        ours = process(recording.ppg, recording.rate_hz, model=evaluation.model).hrv(WINDOW_S)
        for row in ours.to_dict("records"):
            span_s = row["start_s"], row["start_s"] + WINDOW_S
            if ecg and row["end_s"] == span_s[1] and ecg.looks_sinus(*span_s):
                windows.append((_by_neurokit(ecg, *span_s), row, _by_neurokit(run.peer, *span_s)))
    for name, (shown, _) in _MEASURES.items():
        values = columns(([each[name] for each in window] for window in windows), 3)
        true, given, peer = np.log10(values) if name == "lf_hf" else values
        yield mean_absolute_error(shown, source, true, given, (PEER, peer))
