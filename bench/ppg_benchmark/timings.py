"""The timed cases, which pytest-benchmark runs. Each round is SECONDS updates."""

import os
from collections.abc import Callable
from dataclasses import fields
from itertools import islice
from operator import attrgetter

import neurokit2
import numpy as np
import pytest
from pytest_benchmark.fixture import BenchmarkFixture

from ppg_benchmark.workload import RATE_HZ, SECONDS, SIGNAL_VARIABLE, seconds
from ppg_sdk import Reading, Stream
from ppg_sdk.stream import RuntimeName
from ppg_signals.arrays import Floats
from ppg_signals.simulator import simulate

_read_every_field = attrgetter(*(field.name for field in fields(Reading)))


@pytest.fixture(scope="module")
def samples() -> Floats:
    return np.asarray(np.load(os.environ[SIGNAL_VARIABLE]))


def _time(benchmark: BenchmarkFixture, one_round: Callable[[], None], rounds: int = 15) -> None:
    benchmark.pedantic(one_round, rounds=rounds, warmup_rounds=1)  # type: ignore[no-untyped-call]


def _updates(streams: list[Stream], samples: Floats, count: int) -> Callable[[], None]:
    pieces = seconds(samples)

    def one_round() -> None:
        for piece in islice(pieces, count):
            for stream in streams:
                _read_every_field(stream.push(piece)[0])

    return one_round


def bench_peer(benchmark: BenchmarkFixture, samples: Floats) -> None:
    looped = np.nan_to_num(np.tile(samples, 2), nan=float(np.nanmean(samples)))

    def one_round() -> None:
        for start in range(0, SECONDS * RATE_HZ, RATE_HZ):
            clean = neurokit2.ppg_clean(looped[start : start + 30 * RATE_HZ], RATE_HZ)
            neurokit2.ppg_findpeaks(clean, RATE_HZ)

    _time(benchmark, one_round, rounds=5)


@pytest.mark.parametrize("runtime", ["onnx", "none"])
def bench_update(benchmark: BenchmarkFixture, samples: Floats, runtime: RuntimeName) -> None:
    _time(benchmark, _updates([Stream(RATE_HZ, runtime=runtime)], samples, SECONDS))


def bench_searching(benchmark: BenchmarkFixture) -> None:
    _time(benchmark, _updates([Stream(RATE_HZ)], simulate("no_finger", SECONDS, RATE_HZ), SECONDS))


def bench_one_by_one(benchmark: BenchmarkFixture, samples: Floats) -> None:
    stream, values = Stream(RATE_HZ), samples.tolist()

    def one_round() -> None:
        for value in values:
            if readings := stream.push(value):
                _read_every_field(readings[0])

    _time(benchmark, one_round)


def bench_interleaved(benchmark: BenchmarkFixture, samples: Floats) -> None:
    streams = [Stream(RATE_HZ) for _ in range(1000)]
    one_round = _updates(streams, samples, 1)
    for _ in range(30):
        one_round()
    benchmark.extra_info["updates"] = len(streams)
    _time(benchmark, one_round, rounds=30)
