"""What every page works with."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from ppg_app.archive.records import Patient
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


def go_to(notice: str | None = None, /, **choices: object) -> None:
    """Sets widgets by their keys, which is only allowed before they are drawn.

    `notice` is shown above the page, and says what has just been done.
    """
    st.session_state["choices"], st.session_state["notice"] = choices, notice
    st.rerun()


def in_address(name: str) -> int | None:
    """The address keeps the reader's place across a reload. It holds keys, and never a name."""
    text = st.query_params.get(name, "")
    return int(text) if text.isdecimal() else None


def put_in_address(name: str, key: int | None) -> None:
    if key is None:
        st.query_params.pop(name, None)
    elif in_address(name) != key:
        st.query_params[name] = str(key)


def download_name(patient: Patient, day: str, ending: str) -> str:
    safe_id = re.sub(r"[^\w-]+", "_", patient.patient_id)[:60]
    return f"{safe_id}-{day[:10]}{ending}"
