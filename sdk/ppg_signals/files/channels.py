"""Which of a file's columns is the PPG."""

import re

from ppg_signals.files.source import Reader, RecordingError

_PPG_NAMES = (r"pleth\w*|photopleth\w*", r"ppg|bvp", r"ir|infrared")  # the surest first
_NOT_A_WAVE = {"quality", "sqi", "peak", "peaks", "rate", "bpm", "hr", "status", "flag", "ambient"}
_OTHER_SIGNALS = r"ecg|ekg|eeg|emg|resp|abp|art|cvp|acc|accel|gyro|spo2|i{1,3}|v\d?|av[rlf]"


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _listing(reader: Reader) -> str:
    return ", ".join(reader.names[place] for place in reader.signals[:60])


def _named(reader: Reader, column: str) -> int:
    wanted = column.strip().casefold()
    places = [place for place, name in enumerate(reader.names) if name.casefold() == wanted]
    if not places and wanted.isdecimal() and 0 < int(wanted) <= len(reader.names):
        places = [int(wanted) - 1]
    if not places:
        raise RecordingError(f"it has no column '{column}'; its signals are: {_listing(reader)}")
    if len(places) > 1:
        raise RecordingError(f"several columns are named '{column}': give a position from 1")
    return places[0]


def choose_channel(reader: Reader, column: str | None) -> int:
    if column is not None:
        return _named(reader, column)
    if not reader.signals:
        raise RecordingError("it has no column of samples")
    waves = {place: words(reader.names[place]) for place in reader.signals}
    waves = {place: name for place, name in waves.items() if not _NOT_A_WAVE.intersection(name)}
    for pattern in _PPG_NAMES:
        named = [p for p, name in waves.items() if any(re.fullmatch(pattern, w) for w in name)]
        if len(named) == 1:
            return named[0]
        if named:
            break
    if len(waves) == 1:
        [(place, name)] = waves.items()
        if not (name and re.fullmatch(_OTHER_SIGNALS, name[0])):
            return place
    raise RecordingError(f"say which column is the PPG with --column: {_listing(reader)}")
