"""One call from a recording to its tables."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ppg_analysis.steps import Cuff, Options, open_file, steps_of
from ppg_sdk import Alarms
from ppg_sdk.decisions.pressure import checked_cuff
from ppg_sdk.errors import needs_extra
from ppg_sdk.stream import Polarity
from ppg_signals.files import RecordingError, Source, source_of
from ppg_signals.files.columns import ColumnReader

if TYPE_CHECKING:
    from ppg_analysis.result import Result


def _in_python_words(message: str) -> str:
    """The readers' messages name the command's options."""
    message = re.sub(r"--rate( HZ)?", "rate_hz=", message)
    return re.sub(r"--(column|red|acceleration|delimiter|decimal)", r"\1=", message)


def process(
    source: Any,
    rate_hz: float | None = None,
    *,
    column: str | int | None = None,
    red: str | None = None,
    acceleration: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    polarity: Polarity = "auto",
    model: str | os.PathLike[str] | None = None,
    spo2_curve: Sequence[float] | None = None,
    cuffs: Iterable[tuple[float, float, float]] = (),
    **limits: float,
) -> "Result":
    """Analyse a whole recording. Raises RecordingError, which says what to change, or OSError.

    Args:
        source: a path, an array, or a pandas Series or DataFrame, whose time index is used.
        cuffs: each a time in seconds, and the systolic and diastolic pressures.
        limits: the keywords of `Alarms`. The others are those of `open_recording` and `Stream`.
    """
    with needs_extra("analysis", "process"):
        from ppg_analysis.frames import columns_of
        from ppg_analysis.result import Result

    Alarms(**limits)  # this checks them
    options = Options(
        rate_hz,
        None if column is None else str(column),
        red,
        acceleration if isinstance(acceleration, str | None) else ",".join(acceleration),
        delimiter,
        decimal,
        polarity,
        model,
        spo2_curve,
        [Cuff(time_s, *checked_cuff(*pressures)) for time_s, *pressures in cuffs],
        limits,
    )
    try:
        if isinstance(source, str | os.PathLike):
            recording = open_file(Path(source), options)
        else:
            recording = source_of(ColumnReader(columns_of(source)), **options.for_columns())
        result = Result(recording, steps_of(recording, options))
    except RecordingError as error:
        name = source if isinstance(source, str | os.PathLike) else f"the {type(source).__name__}"
        raise RecordingError(f"{name}: {_in_python_words(str(error))}") from None
    for note in recording.notes if isinstance(recording, Source) else ():
        warnings.warn(_in_python_words(note).replace("= ", "="), stacklevel=2)
    return result
