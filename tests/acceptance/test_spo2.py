"""The ratio of ratios on real light. It is two people, and no calibration. -s prints it."""

import csv

import numpy as np

from ppg_analysis.steps import Options, open_file, steps_of
from ppg_sdk import frontend
from ppg_signals.files import all_channels, open_recording


def ratio_of_a_clip(file):
    """They are too short for a stream, so the core compares the lights over each second."""
    source = open_recording(file, red=True)
    infrared, red, *_ = next(all_channels(source))
    core, start = frontend.Core(source.rate_hz), 0
    while start < len(infrared):
        end = core.push(infrared, start)
        core.push_lights(infrared, red, start, end)
        start = end
    starts_s = np.arange(0, len(infrared) / source.rate_hz - 1.1, 0.25)
    return np.median([core.compare_lights(each, each + 1)[0] for each in starts_s])


def test_the_ratio_rises_as_saturation_falls(data):
    rows = list(csv.DictReader((data / "desaturation" / "labels.csv").read_text().splitlines()))
    ratios = [ratio_of_a_clip(data / "desaturation" / row["file"]) for row in rows]
    correlation = np.corrcoef(ratios, [float(row["spo2_percent"]) for row in rows])[0, 1]
    print(f"desaturation: {len(rows)} clips, correlation {correlation:.3f}")
    assert correlation < -0.9


def test_an_oximeters_raw_light_gives_a_steady_ratio_that_fits_its_own_spo2(data):
    file, options = data / "captures" / "smartcare.csv", Options(spo2_curve=(0, -25, 110))
    steps = steps_of(open_file(file, options), options)
    percents = np.array([each.spo2_percent for step in steps for each in step.readings], float)
    own = np.nanmedian(next(open_recording(file, column="SPO2_PCT").pieces())[0])
    ratios = (110 - percents[np.isfinite(percents)]) / 25
    print(
        f"smartcare: ratio {np.median(ratios):.3f} +- {ratios.std():.3f} in "
        f"{len(ratios) / len(percents):.0%} of seconds; the device says {own}"
    )
    assert len(ratios) > 0.6 * len(percents)
    assert ratios.std() < 0.06
    assert abs(np.nanmedian(percents) - own) < 4
