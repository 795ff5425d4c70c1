"""Labels for each second: is there a pulse, are the detector's beats right, and were any lost?"""

import numpy as np

from ppg_sdk.network import QUALITY_OUTPUTS
from ppg_signals.arrays import Flags, Floats
from ppg_training.data.references import Events, nearest_offset_s, pulse_lag_s
from ppg_training.student.examples.analysis import Analysis
from ppg_training.student.examples.clean_segment import CleanSegment, Traced
from ppg_training.student.examples.sensor import SensorOutput

_DETECTION_DELAY_S = 0.4  # from a peak to the second that confirms it
_INTERVALS_CHECKED = 3
_LOOKS_LIKE_A_PAUSE_S = 4
_SETTLING_S = 2  # the trunk has seen too little to tell


def _seconds(times_s: Floats, duration_s: int) -> Flags:
    """Flags the second in which the detector reports each of these times, and the next."""
    flags = np.zeros(duration_s + 2, bool)
    first = np.clip(times_s + _DETECTION_DELAY_S, 0, duration_s).astype(int)
    flags[first] = flags[first + 1] = True
    return flags[:duration_s]


def _check_beats(
    analysis: Analysis, heartbeats: Events, has_weak_beats: bool
) -> tuple[Floats, Floats]:
    """For each second, whether the detector's beats are right, and how many had no pulse."""
    found_s, duration_s = analysis.found_s, len(analysis.frames)
    if len(heartbeats.times_s) < 3:
        return np.full(duration_s, np.nan), np.full(duration_s, np.nan)
    due_s = heartbeats.times_s + pulse_lag_s(found_s, heartbeats.times_s)
    intervals_s = np.diff(due_s)
    usual_s = np.sort(intervals_s)[int(0.7 * len(intervals_s))]
    # An early beat is slow to open the aortic valve, so its pulse may come late.
    early = np.r_[False, intervals_s < 0.85 * usual_s]
    tolerances_s = np.where(early, min(0.22, 0.4 * usual_s), min(0.12, 0.3 * usual_s))
    nearest = np.searchsorted(due_s[:-1] + intervals_s / 2, found_s)
    covered = (found_s > due_s[0]) & (found_s < due_s[-1])
    extra_s = found_s[covered & (abs(due_s[nearest] - found_s) > tolerances_s[nearest])]
    # An early or very fast beat may eject nothing: losing it is no fault of the signal.
    filled = (intervals_s > 0.88 * usual_s) & (intervals_s > 0.42) & (due_s[1:] < duration_s - 0.7)
    filled &= not has_weak_beats
    unseen = abs(nearest_offset_s(due_s[1:], found_s)) > tolerances_s[1:]
    following = np.searchsorted(found_s, due_s[1:][unseen])
    reported_in_s = analysis.reported_in_s[following[(following > 0) & (following < len(found_s))]]
    lost = np.bincount(reported_in_s.astype(int), minlength=duration_s)

    labels = np.where(_seconds(np.r_[extra_s, due_s[1:][filled & unseen]], duration_s), 0.0, 1.0)
    grid_s = np.arange(0, duration_s - 1, 0.25)
    trusted = np.r_[False, heartbeats.trusted, False][np.searchsorted(due_s, grid_s)]
    labels[_seconds(grid_s[~trusted], duration_s)] = np.nan
    return labels, np.where(labels == 1, lost, np.nan)


def _check_rate(analysis: Analysis, traced: Traced) -> Floats:
    """For each second, whether the newest intervals fit the heart rate. In motion, a stride that
    happens to fit it is not known to be right."""
    labels = np.full(len(analysis.frames), np.nan)
    for second, (rate_bpm, is_still) in enumerate(zip(*traced, strict=True)):
        newest_s = analysis.found_s[analysis.reported_in_s <= second][-_INTERVALS_CHECKED - 1 :]
        if len(newest_s) <= _INTERVALS_CHECKED:
            continue
        misfits = abs(np.log(np.maximum(np.diff(newest_s), 0.01) * rate_bpm / 60))
        if misfits[-2:].max() > 0.35 or (not is_still and np.median(misfits) > 0.12):
            labels[second] = 0
        elif is_still and misfits.max() < 0.18:
            labels[second] = 1
    return labels


def label_seconds(sensed: SensorOutput, segment: CleanSegment, analysis: Analysis) -> Floats:
    """One row a second of QUALITY_OUTPUTS, with NaN for what is not known."""
    duration_s, rate_hz = len(analysis.frames), segment.rate_hz
    if segment.is_motion_alone:
        labels = np.full((duration_s, len(QUALITY_OUTPUTS)), np.nan)
        labels[_SETTLING_S:, QUALITY_OUTPUTS.index("usable")] = 0
        return labels
    disturbed = _seconds(np.flatnonzero(sensed.disturbed) / rate_hz, duration_s)
    lost = np.full(duration_s, np.nan)
    if segment.traced is not None:
        usable = _check_rate(analysis, segment.traced)
        lost[usable == 1] = 0
    elif segment.heartbeats is None:
        usable = np.where(disturbed | sensed.is_reshaped, np.nan, 1.0)
    else:
        has_weak_beats = segment.is_retimed and not sensed.disturbed.any()
        usable, lost = _check_beats(analysis, segment.heartbeats, has_weak_beats)
    near_usable = np.convolve(usable == 1, np.ones(5), "same") > 0
    # Clips and wrists come filtered already, so their shape is not known to be their own.
    reshaped = np.where(
        (usable == 1) & (segment.heartbeats is not None), sensed.is_reshaped, np.nan
    )
    pulse = np.where(near_usable | disturbed, 1.0, np.nan)
    labels = np.stack([pulse, usable, lost, reshaped], axis=1)

    labels[_seconds(np.flatnonzero(sensed.pulseless) / rate_hz, duration_s)] = np.nan
    ends = (np.arange(1, duration_s + 1) * rate_hz).astype(int) - 1
    starts = np.maximum(ends - int(1.7 * rate_hz), 0)
    labels[sensed.pulseless[starts] & sensed.pulseless[ends], :2] = 0
    if sensed.pulseless.any() and not sensed.pulseless[0]:
        lost_s = sensed.pulseless.argmax() / rate_hz
        next_s = min(analysis.found_s[analysis.found_s > lost_s], default=np.inf)
        # A pulse that stops with nothing in its place is a pause, as far as the wave shows.
        labels[int(lost_s) : int(min(next_s, lost_s + _LOOKS_LIKE_A_PAUSE_S)), 1] = np.nan
    labels[:_SETTLING_S] = np.nan
    return labels
