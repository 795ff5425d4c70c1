"""The CPU time of each call that takes a whole recording, on a short one and on a long one."""

import gc
import json
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ppg_analysis import process
from ppg_app.cli import app
from ppg_benchmark import saved_files
from ppg_benchmark.probes.costs import RATE_HZ
from ppg_sdk import Alarms, Stream, analyze
from ppg_signals.arrays import Floats

ANALYZE, PEER = "analyze", "NeuroKit2 ppg_process"
_MOST_RUNS, _ENOUGH_S = 3, 1.5

Calls = Iterator[tuple[str, Callable[[], object]]]


def _tables(samples: Floats) -> object:
    result = process(samples, RATE_HZ)
    return result.readings, result.beats, result.hrv()


def _pushed_by_the_second(seconds: list[list[float]]) -> object:
    return list(map(Stream(RATE_HZ).push, seconds))


def _library(samples: Floats) -> Calls:
    yield ANALYZE, partial(analyze, samples, RATE_HZ)
    yield "push, in lists", partial(_pushed_by_the_second, samples.reshape(-1, RATE_HZ).tolist())
    yield "Alarms", partial(Alarms().over, analyze(samples, RATE_HZ))
    if find_spec("pandas") and find_spec("scipy"):
        yield "process, with its tables", partial(_tables, samples)
    with suppress(ImportError):
        from neurokit2 import ppg_clean, ppg_findpeaks, ppg_process

        yield PEER, partial(ppg_process, samples, RATE_HZ)
        yield (
            "NeuroKit2 clean and peaks",
            lambda: ppg_findpeaks(ppg_clean(samples, RATE_HZ), RATE_HZ),
        )


def _ppg(*arguments: object) -> None:
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        app(list(map(str, arguments)), standalone_mode=False)


def _commands(samples: Floats, folder: Path) -> Calls:
    places = np.arange(0, len(samples), RATE_HZ / saved_files.RATE_HZ)
    wave = np.interp(places, range(len(samples)), samples)
    counts = np.round(np.interp(wave, (wave.min(), wave.max()), (10_000, 30_000)))
    for number, (name, (ending, write)) in enumerate(saved_files.FORMATS.items()):
        file = folder / f"signal{number}{ending}"
        with suppress(ModuleNotFoundError):
            write(file, counts)
        if not file.exists():
            continue
        rate = [] if ending == ".ppg" else ["--rate", saved_files.RATE_HZ]
        yield f"ppg analyze on {name}", partial(_ppg, "analyze", file, *rate)
        if name == saved_files.PLAINEST:
            yield "ppg analyze, to CSV", partial(_ppg, "analyze", file, *rate, "--format", "csv")
            if find_spec("jinja2") and find_spec("requests"):
                out = "--out", folder / "report.html"
                yield "ppg report", partial(_ppg, "report", file, *rate, *out)


def _cpu_s(call: Callable[[], object]) -> float:
    """The least of a few runs, since a busy neighbour only ever adds time."""
    gc.freeze()  # or a collection may charge this call for all that the others have loaded
    runs_s: list[float] = []
    while len(runs_s) < _MOST_RUNS and sum(runs_s) < _ENOUGH_S:
        start_s = time.process_time()
        call()
        runs_s.append(time.process_time() - start_s)
    return min(runs_s)


def main(signal_file: str, *loops: str) -> dict[str, list[float]]:
    """For each call, its seconds on each of those counts of loops of the signal."""
    short = np.load(signal_file)
    short = np.nan_to_num(short, nan=float(np.nanmean(short)))
    found: dict[str, list[float]] = {}
    for samples in (np.tile(short, int(count)) for count in loops):
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            for name, call in *_library(samples), *_commands(samples, Path(folder)):
                if name not in found:
                    call()  # this imports what it needs
                found.setdefault(name, []).append(_cpu_s(call))
    return found


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
