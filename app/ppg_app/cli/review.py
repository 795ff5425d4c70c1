"""`ppg review`: the review app."""

from typing import Annotated

import typer

import ppg_command
from ppg_app.cli.options import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    LlmModelOption,
    LlmTimeoutOption,
    LlmUrlOption,
    ModelOption,
    NotesOption,
    UNetOption,
)
from ppg_sdk.errors import needs_extra


def review(
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any that is free.")] = 8501,
    model: ModelOption = None,
    unet: UNetOption = None,
    notes: NotesOption = None,
    llm_url: LlmUrlOption = None,
    llm_model: LlmModelOption = "",
    llm_timeout: LlmTimeoutOption = 120,
) -> None:
    """Look through recordings, episodes and reports in a browser, on this machine alone."""
    with needs_extra("review", "the review app"), ppg_command.until_stopped():
        from ppg_app.cli import reporting
        from ppg_app.review import server
        from ppg_app.review.pages.context import AppContext

        reporter = reporting.reporter(model, unet, notes, llm_url, llm_model, llm_timeout)
        server.serve(AppContext(archive, model, reporter), port)
