"""What every page works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from ppg_app.reports.report import Reporter
from ppg_sdk import PpgError


@dataclass(frozen=True)
class AppContext:
    archive_file: Path
    model: Path | None
    reporter: Reporter


def show_error(message: str) -> None:
    """The message may quote a name or a file, so it stays out of the alert, which is Markdown."""
    st.error("That did not work.")
    st.text(message[:1].upper() + message[1:])


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except (PpgError, OSError) as error:
        show_error(str(error))


def go_to(**choices: object) -> None:
    """Sets widgets by their keys, which is only allowed before they are drawn."""
    st.session_state["choices"] = choices
    st.rerun()
