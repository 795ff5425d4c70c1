"""The `ppg` command line."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

import ppg_command
from ppg_app import cuffs, simulation
from ppg_app import demo as demo_recording
from ppg_app import live as live_sensor
from ppg_app.analysis import Progress, report, through_stream
from ppg_app.options import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    BaudOption,
    ColumnOption,
    FileRateOption,
    FormatOption,
    LlmModelOption,
    LlmTimeoutOption,
    LlmUrlOption,
    ModelOption,
    NotesOption,
    PlotOption,
    PolarityOption,
    UNetOption,
)
from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.recording import Replay, is_recording
from ppg_sdk import PpgError, Stream, find_pulse
from ppg_sdk.arguments import number_between, one_of
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source, open_recording

app = ppg_command.new_app("Vital signs from a photoplethysmogram (PPG).")

_PROTOCOL_HELP = f"One of {', '.join(PROTOCOLS)}."


@contextmanager
def _named(file: Path) -> Iterator[None]:
    try:
        yield
    except RecordingError as error:
        raise PpgError(f"{file}: {error}") from error


@contextmanager
def _opened(file: Path, column: str | None, rate_hz: float | None) -> Iterator[Source]:
    with _named(file):
        with needs_extra("files", f"reading {file.name}"):
            source = open_recording(file, column=column, rate_hz=rate_hz, find_pulse=find_pulse)
        Stream(source.rate_hz, runtime="none")  # which refuses a rate that is out of range
        ppg_command.note(
            f"Column {source.column!r} at {source.rate_hz:.5g} Hz, {source.rate_origin}."
        )
        yield source


@contextmanager
def _until_stopped() -> Iterator[None]:
    """Ctrl-C is how these commands end, and a service manager's signal means the same."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


@app.command()
def analyze(
    file: Annotated[
        Path,
        typer.Argument(help="Delimited text, WFDB, EDF, .npy, .mat, .vital or a --record file."),
    ],
    rate: FileRateOption = None,
    column: ColumnOption = None,
    output: FormatOption = "table",
    plot: PlotOption = None,
    polarity: PolarityOption = "auto",
    model: ModelOption = None,
    cuff: Annotated[
        list[str] | None,
        typer.Option(metavar="M:SS=128/82", help="A cuff reading and its time. Repeat it."),
    ] = None,
) -> None:
    """Analyse a saved recording."""
    timed_cuffs = list(map(cuffs.timed, cuff or ()))
    if is_recording(file):
        if timed_cuffs:
            raise PpgError("--cuff is for sample files: this replays the readings given live")
        given = {"rate_hz": rate, "column": column, "polarity": polarity, "model": model}
        replay = Replay(file, **{k: v for k, v in given.items() if v not in (None, "auto")})
        steps = (Progress([u.reading], u, replay.share_read) for u in live_sensor.narrated(replay))
        with _named(file):
            report(file.name, steps, replay.settings.rhythm_classes, output, plot)
        return
    with _opened(file, column, rate) as source:
        stream = Stream(source.rate_hz, polarity=polarity, model=model)
        report(
            file.name,
            through_stream(source, stream, timed_cuffs),
            stream.rhythm_classes,
            output,
            plot,
        )


@app.command()
def demo(output: FormatOption = "table", plot: PlotOption = None) -> None:
    """Analyse a simulated recording: sinus rhythm, then AF, then no finger."""
    source = demo_recording.source()
    stream = Stream(source.rate_hz)
    ppg_command.note(demo_recording.DESCRIPTION)
    report(
        "Simulated recording", through_stream(source, stream), stream.rhythm_classes, output, plot
    )


@app.command()
def live(
    port: Annotated[
        str | None, typer.Argument(help="A serial port or a pyserial URL. Leave out to list ports.")
    ] = None,
    protocol: Annotated[str | None, typer.Option(metavar="NAME", help=_PROTOCOL_HELP)] = None,
    baud: BaudOption = None,
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="Stop if the measured rate is not this.")
    ] = None,
    column: ColumnOption = None,
    output: FormatOption = "table",
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save, for `ppg analyze` to replay.")
    ] = None,
    polarity: PolarityOption = "auto",
    model: ModelOption = None,
    cuff: Annotated[
        bool, typer.Option("--cuff", help="Take cuff readings, typed as 128/82 and Enter.")
    ] = False,
) -> None:
    """Read a sensor. Its baud rate, protocol, sample rate and polarity are found for you."""
    if port is None:
        live_sensor.show_ports()
        return
    settings = {"protocol": protocol, "baud": baud, "rate_hz": rate, "column": column}
    with _until_stopped():
        live_sensor.watch(port, output, record, cuff, **settings, polarity=polarity, model=model)


@app.command()
def simulate(
    file: Annotated[Path | None, typer.Argument(help="Play this in place of a rhythm.")] = None,
    protocol: Annotated[str, typer.Option(metavar="NAME", help=_PROTOCOL_HELP)] = "text",
    rhythm: Annotated[simulation.Rhythm, typer.Option(help="With no file.")] = "sinus",
    heart_rate: Annotated[float, typer.Option(metavar="BPM", min=20, max=250)] = 72,
    rate: FileRateOption = None,
    column: ColumnOption = None,
    send_rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="In place of the protocol's rate, or 100.")
    ] = None,
    baud: BaudOption = None,
    link: Annotated[Path | None, typer.Option(help="Also give the port this name.")] = None,
) -> None:
    """Be a sensor on a pty, and print its port."""
    usual_hz = PROTOCOLS[one_of("--protocol", protocol, *PROTOCOLS)].rate_hz or 100
    rate_hz = number_between("--send-rate", usual_hz if send_rate is None else send_rate, 1, 2000)
    with _until_stopped():
        if file is None:
            pieces = simulation.endless(rhythm, heart_rate, rate_hz)
            simulation.play(pieces, protocol, rate_hz, baud, link)
        else:
            with _opened(file, column, rate) as source:
                simulation.play(simulation.at_rate(source, rate_hz), protocol, rate_hz, baud, link)


@app.command()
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
    with needs_extra("review", "the review app"), _until_stopped():
        from ppg_app.review import commands

        reporter = commands.reporter(model, unet, notes, llm_url, llm_model, llm_timeout)
        commands.review(archive, model, reporter, port)


@app.command("report")
def write_report(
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
        from ppg_app.review import commands
        from ppg_app.review.examination import examine

    reporter = commands.reporter(model, unet, notes, llm_url, llm_model, llm_timeout)
    about = None if waveform_only else commands.context(archive, patient, reporter)
    with _named(file):
        page = commands.report(examine(file, column, rate, model), episode, about, reporter)
    out.write_text(page, "utf-8", "replace")
    ppg_command.note(f"The report is in {out}.")


def main() -> None:
    ppg_command.run(app)
