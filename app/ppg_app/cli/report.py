"""`ppg report`: one printable page on a recording."""

from pathlib import Path
from typing import Annotated

import typer

import ppg_command
from ppg_app.cli.inputs import errors_naming
from ppg_app.cli.options import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    ColumnOption,
    FileRateOption,
    LlmModelOption,
    LlmTimeoutOption,
    LlmUrlOption,
    ModelOption,
    NotesOption,
    UNetOption,
)
from ppg_sdk import PpgError
from ppg_sdk.errors import needs_extra


def report(
    file: Annotated[Path, typer.Argument(help="Any file that `ppg analyze` reads.")],
    out: Annotated[Path, typer.Option(metavar="PAGE.html", help="The page to write.")],
    rate: FileRateOption = None,
    column: ColumnOption = None,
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
        from ppg_app.archive.analysis import analysis_of
        from ppg_app.cli import reporting

    reporter = reporting.reporter(model, unet, notes, llm_url, llm_model, llm_timeout)
    context = None if waveform_only else reporting.context(archive, patient, reporter)
    with errors_naming(file):
        page = reporting.page(analysis_of(file, column, rate, model), episode, context, reporter)
    out.write_text(page, "utf-8", "replace")
    ppg_command.note(f"The report is in {out}.")
