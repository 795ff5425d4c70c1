"""The cost of each update and each stage, by any clock. It needs only numpy and the SDK, since it
also runs under an emulator, where the clock is a count of instructions."""

import json
import mmap
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import numpy as np

from ppg_sdk import Reading, Stream, bundle, frontend
from ppg_sdk.network import FULL_WINDOW, Network
from ppg_sdk.stream import RuntimeName

RATE_HZ = 125
WARM_UP_S = 32
"""Until the window is full, an update is cheaper."""

Clock = Callable[[], float]
read_every_field = attrgetter(*(field.name for field in fields(Reading)))


def each(clock: Clock, call: Callable[[Any], object], arguments: Iterable[Any]) -> list[float]:
    costs = []
    for argument in arguments:
        start = clock()
        call(argument)
        costs.append(clock() - start)
    return costs


def updater(stream: Stream) -> Callable[[np.ndarray], object]:
    return lambda second: read_every_field(stream.push(second)[0])


def stages(
    clock: Clock, seconds: Sequence[np.ndarray], model: bundle.Model
) -> dict[str, list[float]]:
    core, marks = frontend.Core(RATE_HZ), []
    network = Network(model.network, core)
    for done, second in enumerate(seconds):
        if done == frontend.ACQUIRE_S:
            list(frontend.replay(core, 0))
        start = clock()
        core.push(second, 0)
        resampled = clock()
        core.step()
        detected = clock()
        core.summarize(FULL_WINDOW)
        summarised = clock()
        network.step(FULL_WINDOW)
        network.estimate()
        marks.append((start, resampled, detected, summarised, clock()))
    costs = np.diff(marks[WARM_UP_S:]).T.tolist()
    return dict(zip(("resampler", "filters and beats", "summary", "network"), costs, strict=True))


def _counted(signal_file: str, counter_file: str, cases: str) -> dict[str, Any]:
    with Path(counter_file).open("rb") as file:
        counter = memoryview(mmap.mmap(file.fileno(), 8, prot=mmap.PROT_READ)).cast("Q")
    samples, found = np.load(signal_file), {}
    seconds = list(samples.reshape(-1, RATE_HZ))

    def clock() -> float:
        return counter[0]

    for label, (runtime, folder) in json.loads(cases).items():
        stream = Stream(RATE_HZ, runtime=cast(RuntimeName, runtime), model=folder)
        readings: list[Reading] = []

        def update(second: np.ndarray, stream: Stream = stream, kept: Any = readings) -> None:
            kept += stream.push(second)
            read_every_field(kept[-1])

        found[label] = {
            "updates": each(clock, update, seconds)[WARM_UP_S:],
            "readings": [reading.to_dict() for reading in readings],
        }
        if runtime != "none":
            found[label]["stages"] = stages(clock, seconds, bundle.load(folder, runtime))
    return found


if __name__ == "__main__":
    print(json.dumps(_counted(*sys.argv[1:])))
