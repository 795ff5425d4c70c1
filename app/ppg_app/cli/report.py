"""`ppg report`: one printable page on a recording."""

import os
from pathlib import Path
from typing import Annotated

import typer

import ppg_command
from ppg_analysis.steps import Options
from ppg_app import typed
from ppg_app.cli.inputs import name_of, opened
from ppg_app.cli.options import (
    DEFAULT_ARCHIVE,
    AccelerationOption,
    ArchiveOption,
    ColumnOption,
    CuffOption,
    CurveOption,
    DecimalOption,
    DelimiterOption,
    FileRateOption,
    LlmModelOption,
    LlmTimeoutOption,
    LlmUrlOption,
    ModelOption,
    NotesOption,
    PolarityOption,
    RedOption,
    UNetOption,
    parse_curve,
)
from ppg_sdk import PpgError
from ppg_sdk.errors import needs_extra


def report(
    file: Annotated[Path, typer.Argument(help="Any file that `ppg analyze` reads.")],
    out: Annotated[Path, typer.Option(metavar="PAGE.html", help="The page to write.")],
    rate: FileRateOption = None,
    column: ColumnOption = None,
    red: RedOption = None,
    acceleration: AccelerationOption = None,
    delimiter: DelimiterOption = None,
    decimal: DecimalOption = None,
    polarity: PolarityOption = "auto",
    spo2_curve: CurveOption = None,
    cuff: CuffOption = None,
    episode: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Report on this one alone, from 1.")
    ] = None,
    waveform_only: Annotated[
        bool, typer.Option("--waveform-only", help="No patient, similar patients or guidelines.")
    ] = False,
    patient: Annotated[
        str | None, typer.Option(metavar="ID", help="Whose it is, among the archive's patients.")
    ] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    model: ModelOption = None,
    unet: UNetOption = None,
    notes: NotesOption = None,
    llm_url: LlmUrlOption = None,
    llm_model: LlmModelOption = "",
    llm_timeout: LlmTimeoutOption = 120,
) -> None:
    """Write a printable report on a recording. Nothing is added to the archive."""
    if out.suffix.lower() not in (".html", ".htm") or not out.parent.is_dir():
        raise PpgError(f"--out must be an .html file in a folder that exists, not {out}")
    with needs_extra("review", "a report"):
        from ppg_app.archive.analysis import Analysis
        from ppg_app.cli import reporting

    reporter = reporting.reporter(model, unet, notes, llm_url, llm_model, llm_timeout)
    context = None if waveform_only else reporting.context(archive, patient, reporter)
    options = Options(
        *(rate, column, red, acceleration, delimiter, decimal),
        *(polarity, model, parse_curve(spo2_curve)),
        cuffs=[typed.timed_cuff(text) for text in cuff or ()],
    )
    with opened(file, options) as recording:
        page = reporting.page(
            Analysis(name_of(file), recording, options), episode, context, reporter
        )
    out.unlink(missing_ok=True)  # others may be able to read the one that is there
    with os.fdopen(os.open(out, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as written:
        written.write(page.encode(errors="replace"))
    ppg_command.note(f"The report is in {out}.")
