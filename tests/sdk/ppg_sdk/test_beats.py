from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk.decisions.beats import BeatLog


def reported(doubted_s, next_s, meanwhile=lambda log: None):
    log = BeatLog()
    log.trusted_s += [1.0, 2.0, 3.0, 4.0, 5.0]
    log.release()
    log.take()
    log.doubt(doubted_s)
    meanwhile(log)
    assert log.take() == ()
    log.trusted_s.append(next_s)
    log.release()
    return log.take()


def test_doubtful_beats_that_keep_the_pace_are_reported_late():
    assert reported([6.0, 6.5, 7.1, 7.7, 9.0], 10.0) == (6.0, 7.1, 9.0, 10.0)


def test_nothing_is_cleared_across_a_lost_pulse_or_a_long_doubt():
    assert reported([6.0], 7.0, BeatLog.forget) == (7.0,)
    assert reported([6.0, 19.0], 20.0) == (20.0,)


@given(st.lists(st.floats(4, 13)))
def test_reported_beats_are_in_order_and_never_crowded(doubted_s):
    times_s = [5.0, *reported(sorted(doubted_s), 12.0)]
    assert all(later - earlier >= 0.5 for earlier, later in pairwise(times_s))
