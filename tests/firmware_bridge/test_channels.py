"""Red, infrared and acceleration, from the wire to the readings."""

import json

import numpy as np
import pytest

from links import run
from ppg_bridge.decoders import framed
from ppg_bridge.decoders.sample import Sample
from ppg_signals.simulator import simulate
from ppg_signals.simulator.lights import CURVE, lights
from signals import running

INFRARED, RED = np.round(lights(simulate("sinus", 40, 50), 86))
PULSE, XYZ = running(125, 165)


def lines(texts):
    return [((n + 1) / 50, f"{text}\n".encode()) for n, text in enumerate(texts)]


def frames(samples):
    return [((n + 1) / 50, framed.encode([each], n, 50)) for n, each in enumerate(samples)]


def given(updates, field):
    return [value for each in updates if (value := getattr(each.reading, field))]


@pytest.mark.parametrize(
    ("template", "settings"),
    [
        ("red={1:.0f}, ir={0:.0f}", {}),
        (" R[{1:.0f}] IR[{0:.0f}] G[0]", {}),
        ('{{"pleth": 1, "IR": {0}, "Red": {1}}}', {}),
        ("{1:.0f},{0:.0f}", {"column": "2", "red": "1"}),
        (None, {}),
    ],
)
def test_two_lights_give_spo2_and_its_alarm(template, settings):
    pairs = list(zip(INFRARED, RED, strict=True))
    if template:
        sent = lines(template.format(*pair) for pair in pairs)
    else:
        sent = frames(Sample(infrared, red=red) for infrared, red in pairs)
    updates = run(sent, spo2_curve=CURVE, **settings)
    assert given(updates[12:], "spo2_percent") == pytest.approx([86] * len(updates[12:]), abs=0.5)
    assert [alarm.kind for alarm in updates[-1].alarms] == ["low_spo2"]
    assert not given(run(sent, **settings), "spo2_percent")


def test_which_of_two_unlabelled_lights_is_red_is_never_guessed():
    sent = lines(f"{a:.0f},{b:.0f}" for a, b in zip(INFRARED, RED, strict=True))
    updates = run(sent, spo2_curve=CURVE)
    assert given(updates, "heart_rate_bpm")
    assert not given(updates, "spo2_percent")


def test_the_devices_own_spo2_raises_the_alarm_at_the_sensors_limit():
    sent = lines(f"ir={value:.0f}, SpO2=92" for value in INFRARED)
    assert not run(sent)[-1].alarms
    assert [alarm.extreme for alarm in run(sent, low_spo2_percent=94)[-1].alarms] == [92]


def running_rows(scale=1):
    rows = (XYZ - XYZ.mean(axis=0)) * 0.5 + [0, 0, 1]
    return np.column_stack([np.round(20_000 + 300 * PULSE), np.round(scale * rows, 3)]).tolist()


@pytest.mark.parametrize(
    "sent",
    [
        lambda: lines("ppg:{} ax:{} ay:{} az:{}".format(*row) for row in running_rows()),
        lambda: lines("{},{},{},{}".format(*row) for row in running_rows()),
        lambda: lines("{1} {2} {3} {0}".format(*row) for row in running_rows(9.81)),
        lambda: lines(["ppg,ax,ay,az", *("{},{},{},{}".format(*r) for r in running_rows(1000))]),
        lambda: lines(json.dumps({"ppg": r[0], "acc_mg": r[1:]}) for r in running_rows(1000)),
        lambda: frames(Sample(r[0], acceleration_g=tuple(r[1:])) for r in running_rows()),
    ],
)
def test_a_runner_gets_the_pulses_rate_and_not_the_strides(sent):
    updates = run(sent())[25:]
    assert len(given(updates, "heart_rate_bpm")) > 0.8 * len(updates)
    np.testing.assert_allclose(given(updates, "heart_rate_bpm"), 125, rtol=0.05)


@pytest.mark.parametrize("gravity", [1, 9.81, 1000, 4096, 16_384])
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [1, 2, 3, 0]])
def test_an_accelerometer_that_looks_like_a_pulse_is_never_taken_for_one(gravity, order):
    rng, steps = np.random.default_rng(0), simulate("sinus", 40, 50, heart_rate_bpm=150)
    axes = gravity * (np.outer(steps, [0.3, 0.2, 0.4]) + np.array([0, 0, 0.9]))
    rows = np.column_stack([rng.normal(600, 40, len(steps)), axes])[:, order]
    updates = run(lines(",".join(f"{value:.3f}" for value in row) for row in rows))
    assert not given(updates, "heart_rate_bpm")


def test_two_fields_with_different_pulses_are_asked_about():
    other = simulate("sinus", 40, 50, heart_rate_bpm=110)
    updates = run(lines(f"{a:.0f},{b:.3f}" for a, b in zip(INFRARED, other, strict=True)))
    assert not given(updates, "heart_rate_bpm")
    assert "different rhythms" in str(updates[-1].problem)
