import numpy as np

from ppg_sdk import Stream
from ppg_training.data import datasets


def test_the_runtimes_agree_on_the_rhythm_of_the_test_recordings(data):
    for name in "liu2022", "mimic_perform_af", "capnobase":
        alike = [
            one.rhythm == other.rhythm
            for each in datasets.load(data, name, "test")
            for one, other in zip(
                *(Stream(each.rate_hz, runtime=r).push(each.ppg)[9:] for r in ("onnx", "tflite")),
                strict=True,
            )
        ]
        assert len(alike) > 3000
        assert np.mean(alike) >= 0.995, name
