"""Whether a second holds a pulse, and whether its beats can be used."""

import math

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def cannot_be_a_pulse(core: frontend.Core) -> bool:
    """What is certain from the core's features, whatever the network says."""
    if core.since_beat_s > thresholds.OVERDUE_S:
        return True
    if core.levels == 0:  # there are not yet two beats to measure
        return False
    return (
        core.levels < thresholds.FEWEST_CONVERTER_LEVELS
        or core.overtone_share < thresholds.FEWEST_OVERTONES
    )


def holds_a_pause(core: frontend.Core) -> bool:
    """Whether the usable intervals of the last 30 s include one, or one has begun."""
    longest_s = max(core.longest_s, core.since_beat_s)
    if longest_s <= thresholds.PAUSE_S:
        return False
    return longest_s > thresholds.PAUSE_RATIO * 60 / core.pulse_rate_bpm
