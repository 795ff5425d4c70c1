"""The command that downloads the datasets."""

from pathlib import Path
from typing import Annotated

import typer

import ppg_command
from ppg_sdk.errors import needs_extra
from ppg_training.errors import DataError


def fetch(
    data: Annotated[
        Path, typer.Option(envvar="PPG_DATA", file_okay=False, help="The recordings' folder.")
    ],
    names: Annotated[list[str] | None, typer.Argument(show_default="every dataset")] = None,
    mirror: Annotated[
        str | None, typer.Option(help="A URL that serves each file under its host and path.")
    ] = None,
) -> None:
    """Download the open datasets, and say where the others are. Run it again to resume."""
    with needs_extra("train", "fetching"):
        from ppg_training.data.fetching import fetch, sources

    known = [*sources.OPEN, *sources.BY_HAND]
    if unknown := set(names or ()) - set(known):
        raise DataError(f"{unknown.pop()!r} is not one of {', '.join(known)}")
    failures = []
    for name in names or known:
        if name in sources.BY_HAND:
            print(f"{name}: by hand, into {data / name}. {sources.BY_HAND[name]}")
            continue
        with ppg_command.progress_bar() as progress:
            task = progress.add_task(name, total=None)
            try:
                for done, total in fetch.fetch(name, data, mirror):
                    progress.update(task, completed=done, total=total)
                print(f"{name}: in {data / name}")
            except DataError as error:  # the other publishers may still answer
                print(f"{name}: incomplete")
                failures.append(error)
    if failures:
        raise failures[0]
