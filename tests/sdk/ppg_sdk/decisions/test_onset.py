import pytest

from ppg_sdk.decisions.onset import Onset, OnsetTracker

RUN = (150, 1.6, 0.9)


@pytest.mark.parametrize(
    ("seconds", "state"),
    [
        ([(100, 1.6, 0.9)], Onset.NOT_FAST),
        ([(189, 1.3, 0.9)], Onset.GRADUAL),
        ([(190, 1, 0.6)], Onset.SUDDEN),
        ([(101, 1.4, 0.6)], Onset.SUDDEN),
        ([(101, 1.4, 0.6), (101, 1, 0.9)], Onset.GRADUAL),
        ([RUN], Onset.RUN),
        ([RUN, (136, 1, 0)], Onset.RUN),
        ([RUN, (136, 1.6, 0.9), (134, 1, 0)], Onset.GRADUAL),
        ([RUN, (134, 1, 0), (150, 1, 0)], Onset.GRADUAL),
        ([RUN, (80, 1, 0)], Onset.NOT_FAST),
        ([(105, 1.6, 0.9), (96, 1, 0)], Onset.RUN_SLOWING),
        ([(105, 1.6, 0.9), (96, 1, 0), (104, 1, 0)], Onset.RUN),
        ([(75, 1, 0), (150, 2, 0.9)], Onset.RUN),
        ([(140, 1, 0), (150, 2, 0.9)], Onset.GRADUAL),
        ([(140, 1, 0), (150, 2.3, 0.9)], Onset.RUN),
    ],
)
def test_each_transition(seconds, state):
    """A second is its heart rate, the core's jump, and the probability of SVT or VT."""
    onset = OnsetTracker()
    assert [onset.advance(*second) for second in seconds][-1] is state


def test_forgetting_ends_a_run_and_the_earlier_rates():
    onset = OnsetTracker()
    for second in (75, 1, 0), RUN:
        onset.advance(*second)
    onset.forget()
    assert onset.advance(150, 2, 0.9) is Onset.GRADUAL
