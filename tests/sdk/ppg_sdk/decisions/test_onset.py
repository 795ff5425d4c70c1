import pytest

from ppg_sdk.decisions.onset import Onset, OnsetTracker

REST, RUN = (95, 1, 0), (150, 1.6, 0.9)


@pytest.mark.parametrize(
    ("seconds", "state"),
    [
        ([(100, 1.6, 0.9)], Onset.NOT_FAST),
        ([(140, 1, 0.9)], Onset.UNSEEN),
        ([REST, (101, 1.3, 0.9)], Onset.GRADUAL),
        ([(95 + second, 1, 0) for second in range(60)], Onset.GRADUAL),
        ([REST, (110, 1, 0), (130, 1, 0)], Onset.UNSEEN),
        ([REST, (150, 1.6, 0.6)], Onset.SUDDEN),
        ([REST, (150, 1.6, 0.6), *[(150, 1, 0)] * 60], Onset.SUDDEN),
        ([REST, (150, 1.6, 0.6), (150, 1, 0.9)], Onset.RUN),
        ([REST, RUN, (130, 1, 0)], Onset.RUN),
        ([REST, RUN, (180, 1, 0), (150, 1, 0)], Onset.UNSEEN),
        ([REST, RUN, (80, 1, 0)], Onset.NOT_FAST),
        ([(140, 1, 0), (150, 2, 0.9)], Onset.UNSEEN),
    ],
)
def test_each_transition(seconds, state):
    """A second is its heart rate, the core's jump, and the probability of SVT or VT."""
    onset = OnsetTracker()
    assert [onset.advance(*second) for second in seconds][-1] is state


def test_forgetting_ends_a_run_and_the_earlier_rates():
    onset = OnsetTracker()
    for second in REST, RUN:
        onset.advance(*second)
    onset.forget()
    assert onset.advance(150, 2, 0.9) is Onset.UNSEEN
