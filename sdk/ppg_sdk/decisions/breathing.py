"""The respiratory rate, from the network's probability for each rate."""

from collections.abc import Sequence

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds


def respiratory_rate(probabilities: Sequence[float]) -> tuple[float, float]:
    """The median, which errs least where two rates compete, and the probability near it."""
    place, remaining = 0, 0.5
    while remaining > probabilities[place]:
        remaining -= probabilities[place]
        place += 1
    # Each bin reaches half a breath a minute to either side of its rate.
    median_bin = place + remaining / probabilities[place] - 0.5
    rate_bpm = frontend.MIN_BREATH_BPM + min(max(median_bin, 0), frontend.BREATH_BINS - 1)
    near = thresholds.NEAR_BREATHING_BPM
    return rate_bpm, sum(probabilities[max(place - near, 0) : place + near + 1])


def supported_respiratory_rate_bpm(
    core: frontend.Core, probabilities: list[float], least_confidence: float
) -> float | None:
    if core.cover_s < thresholds.SHORTEST_WINDOW_COVER_S:
        return None
    if core.breath_depth < thresholds.FAINTEST_BREATH:
        return None
    rate_bpm, confidence = respiratory_rate(probabilities)
    if confidence < least_confidence:
        return None
    if thresholds.FEWEST_BEATS_A_BREATH * rate_bpm > core.pulse_rate_bpm:
        return None
    return rate_bpm
