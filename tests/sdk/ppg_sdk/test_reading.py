import copy
import json
import pickle
from dataclasses import FrozenInstanceError, asdict

import pytest

from ppg_sdk import analyze
from ppg_signals.simulator import simulate

READINGS = analyze(simulate("sinus", 35, 100), 100)


def test_to_dict_holds_every_field_as_plain_json():
    for reading in READINGS:
        plain = reading.to_dict()
        assert json.loads(json.dumps(plain, allow_nan=False)) == plain
        assert plain == json.loads(json.dumps(asdict(reading)))
    assert [name for name, value in plain.items() if value is None] == [
        "pulseless_s",
        "spo2_percent",
    ]


def test_a_reading_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        READINGS[-1].rhythm = "af"
    with pytest.raises(TypeError):
        READINGS[-1].rhythm_probabilities["af"] = 1


def test_a_reading_can_go_to_another_process_or_into_a_set():
    reading = READINGS[-1]
    assert {reading} == {pickle.loads(pickle.dumps(reading)), copy.deepcopy(reading)}
