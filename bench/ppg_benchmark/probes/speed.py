"""Times every case on this processor. They take turns, so a busy moment affects all alike."""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import cycle, islice
from typing import Any

import numpy as np

from ppg_benchmark.probes import costs, peers
from ppg_benchmark.probes.costs import RATE_HZ, WARM_UP_S, each, read_every_field, updater
from ppg_sdk import Stream, bundle
from ppg_signals.simulator import simulate
from ppg_signals.simulator.lights import CURVE, lights
from ppg_signals.simulator.motion import at_rest_g, random_movement

_MANY = 1000
_PEER_CALLS = 36  # in a round


def _clock_us() -> float:
    return time.perf_counter_ns() / 1000


def _one_by_one(stream: Stream) -> Callable[[list[float]], None]:
    def update(second: list[float]) -> None:
        for sample in second:
            if readings := stream.push(sample):
                read_every_field(readings[0])

    return update


def _with_channels(
    samples: np.ndarray, **channels: np.ndarray
) -> tuple[Callable[[Any], object], Callable[[], list[Any]]]:
    """`channels` are the keywords of `push`."""
    stream, seconds = Stream(RATE_HZ, spo2_curve=CURVE if "red" in channels else None), []
    for start in range(0, len(samples), RATE_HZ):
        part = slice(start, start + RATE_HZ)
        seconds.append((samples[part], {name: values[part] for name, values in channels.items()}))

    def update(second: tuple[np.ndarray, dict[str, np.ndarray]]) -> None:
        read_every_field(stream.push(second[0], **second[1])[0])

    return update, lambda: seconds


def main(signal_file: str, others_file: str, cases: str, rounds: str) -> dict[str, Any]:
    samples = np.load(signal_file)
    seconds = list(samples.reshape(-1, RATE_HZ))
    noise = list(simulate("no_finger", len(seconds), RATE_HZ).reshape(-1, RATE_HZ))
    filled = np.nan_to_num(samples, nan=float(np.nanmean(samples)))
    ends = np.linspace(30 * RATE_HZ, len(samples), _PEER_CALLS).astype(int)
    windows = [filled[end - 30 * RATE_HZ : end] for end in ends]

    work: dict[str, tuple[Callable[[Any], object], Callable[[], list[Any]]]] = {}
    stages = {}
    for label, (runtime, folder) in json.loads(cases).items():
        work[label] = updater(Stream(RATE_HZ, runtime=runtime, model=folder)), lambda: 3 * seconds
        if runtime != "none":
            stages[label] = costs.stages(_clock_us, 4 * seconds, bundle.load(folder, runtime))
    work["one by one"] = _one_by_one(Stream(RATE_HZ)), lambda: [s.tolist() for s in seconds]
    rng = np.random.default_rng(0)
    work["still"] = _with_channels(samples, acceleration_g=at_rest_g(len(samples), rng))
    run = random_movement(np.arange(len(samples)) / RATE_HZ, 160, 3, rng)
    infrared, red = lights((filled - filled.mean()) / filled.std() + run.artefact, 97)
    work["moving"] = _with_channels(infrared, red=red, acceleration_g=run.acceleration_g)
    for name, table in np.load(others_file).items():
        channels = {"acceleration_g": table[:, 1:].copy()} if table.shape[1] > 1 else {}
        work[name] = _with_channels(table[:, 0].copy(), **channels)
    work["searching"] = updater(Stream(RATE_HZ)), lambda: noise
    # Each stream is at its own place in the recording, so that together they cover it.
    many = [
        (updater(Stream(RATE_HZ)), islice(cycle(seconds), place % len(seconds), None))
        for place in range(_MANY)
    ]
    for update, feed in many * WARM_UP_S:
        update(next(feed))
    work["interleaved"] = lambda pair: pair[0](next(pair[1])), lambda: many
    work |= {name: (call, lambda: windows) for name, call in peers.installed().items()}

    cpu_us: dict[str, list[float]] = defaultdict(list)
    latencies_us: dict[str, list[float]] = defaultdict(list)
    for round_number in range(1 + int(rounds)):
        for name, (call, make_arguments) in work.items():
            arguments, start_s = make_arguments(), time.process_time()
            timed = each(_clock_us, call, arguments)
            if round_number > 0:  # the first round only warms up
                cpu_us[name].append(1e6 * (time.process_time() - start_s) / len(timed))
                latencies_us[name] += timed
    medians_us = {name: float(np.median(each_us)) for name, each_us in cpu_us.items()}
    return {"cpu_us": medians_us, "latencies_us": latencies_us, "stages_us": stages}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
