"""The same samples, saved in each format that `ppg analyze` reads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from ppg_bridge.decoders import PROTOCOLS, WIRED
from ppg_bridge.recordings import Recorder
from ppg_bridge.session import Event, Settings
from ppg_bridge.simulated_sensor import as_device_samples
from ppg_signals.arrays import Floats

RATE_HZ = 100
_START_S = 1_700_000_000
_READ_S = 0.2  # a port is read about this often

Writer = Callable[[Path, Floats], None]


def _dates(counts: Floats) -> list[str]:
    milliseconds = 1000 * _START_S + np.arange(len(counts)) * (1000 // RATE_HZ)
    return list(np.datetime_as_string(milliseconds.astype("datetime64[ms]")))


def _text(heading: str, pattern: str, path: Path, counts: Floats) -> None:
    dates = _dates(counts) if "{date}" in pattern else [""] * len(counts)
    with path.open("w") as file:
        file.write(heading)
        for date, count in zip(dates, counts.astype(int).tolist(), strict=True):
            file.write(pattern.format(date=date, count=count))


def _edf(path: Path, counts: Floats) -> None:
    from edfio import Edf, EdfSignal

    Edf([EdfSignal(counts, RATE_HZ, label="PLETH")]).write(path)


def _wfdb(path: Path, counts: Floats) -> None:
    from wfdb import wrsamp

    wrsamp(path.stem, RATE_HZ, ["NU"], ["PLETH"], counts[:, None], write_dir=str(path.parent))


def _mat(path: Path, counts: Floats) -> None:
    from scipy.io import savemat

    savemat(path, {"ppg": counts})


def _parquet(path: Path, counts: Floats) -> None:
    from pyarrow import parquet, table

    parquet.write_table(table({"ppg": counts}), path)


def _recording(name: str, path: Path, counts: Floats) -> None:
    protocol, recorder = PROTOCOLS[name], Recorder(path, "bench", Settings(protocol=name))
    rate_hz = protocol.rate_hz or RATE_HZ
    wave = np.interp(np.arange(0, len(counts), RATE_HZ / rate_hz), range(len(counts)), counts)
    samples = enumerate(as_device_samples([wave], name))
    frames = [protocol.encode(sample, index, rate_hz) for index, sample in samples]
    size = round(_READ_S * rate_hz)
    for end in range(size, len(frames) + 1, size):
        time_s = end / rate_hz
        recorder.add(Event(time_s, _START_S + time_s, b"".join(frames[end - size : end])))
    recorder.close()


PLAINEST = ".npy"
FORMATS: dict[str, tuple[str, Writer]] = {
    PLAINEST: (".npy", np.save),
    "bare text": (".csv", partial(_text, "", "{count}\n")),
    "dated text": (".csv", partial(_text, "time,ppg\n", "{date},{count}\n")),
    "quoted text": (".csv", partial(_text, '"time","ppg"\n', '"{date}","{count}"\n')),
    "a serial log": (".txt", partial(_text, "", "IR={count}, BPM=71.4\n")),
    "EDF": (".edf", _edf),
    "WFDB": (".hea", _wfdb),
    ".mat": (".mat", _mat),
    "Parquet": (".parquet", _parquet),
    **{f"a recording of {name}": (".ppg", partial(_recording, name)) for name in WIRED},
}
"""By name: the file's ending, and what writes it. Some need the `files` extra."""
