"""How the project's commands talk.

Results go to standard output, and all else to standard error. A user's mistake ends in one line and
exit status 2.
"""

import os
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from rich.console import Console
from rich.progress import Progress

from ppg_sdk.errors import PpgError


def new_app(summary: str) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

    @app.callback(help=summary, invoke_without_command=True)
    def before_any_command(
        context: typer.Context,
        show_version: Annotated[
            bool, typer.Option("--version", help="Print the version and stop.")
        ] = False,
    ) -> None:
        if show_version:
            print(f"ppg-sdk {version('ppg-sdk')}")
            raise typer.Exit
        if context.invoked_subcommand is None:
            print(context.get_help())

    return app


def progress_bar() -> Progress:
    """On standard error, only on a terminal, and gone when done."""
    console = Console(stderr=True)
    hidden = not console.is_terminal
    return Progress(console=console, transient=True, disable=hidden, redirect_stdout=False)


def markdown_table(headings: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """Reads well in a terminal, and goes into the docs unchanged."""
    rows = [headings, *body]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def until_stopped() -> Iterator[None]:
    """For a command that runs until Ctrl-C, or a service manager's signal. Neither is a failure."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def abandon_output() -> None:
    """What is still buffered for a bad pipe or a full disk must not fail or block again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> NoReturn:
    printable = "".join(char if char.isprintable() else " " for char in message)
    note(f"{Path(sys.argv[0]).stem}: {printable}")
    sys.exit(2)


def run(app: typer.Typer) -> NoReturn:
    try:
        status = app(standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        _fail(error.format_message())
    except PpgError as error:
        _fail(str(error))
    except SystemExit as end:  # how typer answers a closed pipe, which is no failure
        status = 0 if isinstance(end.__context__, BrokenPipeError) else end.code
    except OSError as error:
        abandon_output()
        if not isinstance(error, BrokenPipeError):
            file = error.filename2 or error.filename
            _fail(f"{file}: {error.strerror}" if file else str(error))
        status = 0
    sys.exit(status)
