"""`ppg analyze FILE... --out FOLDER`: many files on all cores, in a run that can be resumed."""

import csv
import hashlib
import json
import multiprocessing
import os
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, TextIO

import ppg_command
from ppg_analysis.steps import Options, open_file, started, steps_of
from ppg_app.cli.inputs import STANDARD_INPUT
from ppg_app.spreadsheets import as_text
from ppg_app.terminal import lines
from ppg_app.terminal.summary import Summary
from ppg_sdk import AlarmKind, PpgError, Priority, SettingError, __version__
from ppg_signals.files import RecordingError, Source, main_file

Row = dict[str, Any]

SUMMARY = "summary.csv"
_DONE = ".done"  # a folder with a file for each input: its row, and what that was made from
_FORMAT_VERSION = 1
_MEDIANS = "heart_rate_bpm", "respiratory_rate_bpm", "spo2_percent", "sdnn_ms", "rmssd_ms"
_COLUMNS = (
    *("file", "error", "readings", "column", "rate_hz", "started", "duration_s"),
    *("heart_rate_share", *_MEDIANS, "lowest_bpm", "highest_bpm", "longest_pause_s"),
    *("labelled_s", "af_s", "episodes", "alarms", "urgent_alarms", "notes"),
)


class Job(NamedTuple):
    file: Path
    readings: Path
    options: Options
    output: Literal["csv", "jsonl"]
    made_by: str
    """The release, the bundle and the options."""

    @property
    def receipt(self) -> Path:
        return self.readings.parent / _DONE / f"{_digest(self.file)}.json"

    def state(self) -> Row:
        """If any of this has changed, the work is done again."""
        files = [self.file]
        if self.file.suffix == ".hea" or "physio." in self.file.name:  # one of several
            stem = self.file.name.partition(".")[0]
            files += sorted(each for each in self.file.parent.iterdir() if each.stem == stem)
        stamps = [[each.stat().st_size, each.stat().st_mtime_ns] for each in files]
        return {"format_version": _FORMAT_VERSION, "made_by": self.made_by, "files": stamps}


def _digest(file: Path) -> str:
    return hashlib.sha256(os.fsencode(file.resolve())).hexdigest()[:12]


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """The file is there whole or not at all."""
    part = path.with_name(f".{path.name}.part")
    try:
        with part.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _summarised(summary: Summary) -> Row:
    findings = summary.findings
    alarms = [each for each in findings.alarms if each.kind is not AlarmKind.NO_SIGNAL]
    row = {name: summary.quantile(name, 0.5) for name in _MEDIANS if summary.share_given(name)}
    extremes = findings.slowest, findings.fastest, findings.longest_pause
    for name, extreme in zip(
        ("lowest_bpm", "highest_bpm", "longest_pause_s"), extremes, strict=True
    ):
        if extreme:
            row[name] = round(extreme.value, 1)
    return row | {
        "duration_s": summary.seconds,
        "heart_rate_share": round(summary.share_given("heart_rate_bpm"), 3),
        "labelled_s": summary.rhythms.total(),
        "af_s": summary.rhythms["af"],
        "episodes": len(summary.episodes),
        "alarms": len(alarms),
        "urgent_alarms": sum(each.priority is Priority.HIGH for each in alarms),
    }


def _analysed(job: Job) -> Row:
    recording, summary, start = open_file(job.file, job.options), Summary(), None
    with _replacing(job.readings) as file:
        write = lines.writer(job.output, job.options.rhythm_classes, file)
        for step in steps_of(recording, job.options):
            start = start or started(recording, step)
            summary.add(step)
            for record in lines.records(step, start):
                write(record)
        if summary.seconds == 0:
            raise RecordingError("it holds less than one second of samples")
    row = {"readings": job.readings.name, "started": start and start.isoformat()}
    if isinstance(recording, Source):
        notes = "; ".join(filter(None, [*recording.notes, recording.unused_acceleration]))
        row |= {"column": recording.column, "rate_hz": f"{recording.rate_hz:g}", "notes": notes}
    return row | _summarised(summary)


def _work(job: Job) -> Row:
    try:
        state, row = job.state(), _analysed(job)
    except Exception as error:  # a bad file stops nothing
        if _earlier_name(job.receipt) == job.readings.name:  # they are no longer this file's
            job.readings.unlink(missing_ok=True)
        is_explained = isinstance(error, PpgError | RecordingError)
        return {"error": str(error) if is_explained else getattr(error, "strerror", repr(error))}
    with _replacing(job.receipt) as file:
        json.dump({"state": state, "row": row}, file)
    return row


def _receipt(path: Path) -> Row:
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _earlier_name(receipt: Path) -> str | None:
    return _receipt(receipt).get("row", {}).get("readings")  # type: ignore[no-any-return]


def _finished_row(job: Job) -> Row | None:
    receipt = _receipt(job.receipt)
    with suppress(OSError):
        if job.readings.exists() and receipt.get("state") == job.state():
            return dict(receipt["row"])
    return None


def _jobs(
    files: Sequence[Path], out: Path, options: Options, output: Literal["csv", "jsonl"]
) -> list[Job]:
    """A recording's readings are named after it. Namesakes also get a mark of where they are."""
    mains: dict[Path, Path] = {}
    for file in files:
        with suppress(RecordingError):
            file = main_file(file)
        is_ours = file.parent.resolve() == out.resolve() and (
            file.name == SUMMARY or ".readings." in file.name
        )
        if not is_ours:
            mains.setdefault(file.resolve(), file)
    owners = {_earlier_name(each): each.stem for each in (out / _DONE).glob("*.json")}
    namesakes = Counter(file.stem.casefold() for file in mains.values())
    made_by = f"{__version__} {options.stream(100).bundle_id} {options} {output}"
    jobs = []
    for file in mains.values():
        name, digest = f"{file.stem}.readings.{output}", _digest(file)
        is_free = namesakes[file.stem.casefold()] == 1
        if name in owners:
            is_free = owners[name] == digest
        name = name if is_free else f"{file.stem}-{digest[:6]}.readings.{output}"
        jobs.append(Job(file, out / name, options, output, made_by))
    return jobs


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _in_parallel(jobs: Sequence[Job]) -> Iterator[tuple[Job, Row]]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    broken = []
    with ProcessPoolExecutor(min(cores or 1, len(jobs)), initializer=_ignore_interrupts) as pool:
        futures = {pool.submit(_work, job): job for job in jobs}
        try:
            for future in as_completed(futures):
                if isinstance(future.exception(), BrokenProcessPool):
                    broken.append(futures[future])
                else:
                    yield futures[future], future.result()
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
    # One file has taken its process down, and the pool with it. Halving finds which.
    if len(jobs) == len(broken) == 1:
        yield jobs[0], {"error": "reading it crashed, or took too much memory"}
    elif broken:
        for half in filter(None, (broken[::2], broken[1::2])):
            yield from _in_parallel(half)


def run(
    files: Sequence[Path], out: Path, options: Options, output: Literal["csv", "jsonl"]
) -> None:
    if STANDARD_INPUT in files:
        raise SettingError("--out takes saved files, and not standard input")
    if (out / SUMMARY).exists() and not (out / _DONE).is_dir():
        raise SettingError(f"{out} already holds another {SUMMARY}: name a new folder")
    (out / _DONE).mkdir(parents=True, exist_ok=True)
    jobs = _jobs(files, out, options, output)
    rows = {job.file: row for job in jobs if (row := _finished_row(job))}
    earlier, waiting = len(rows), [job for job in jobs if job.file not in rows]
    with ppg_command.progress_bar() as bar:
        task = bar.add_task("Analysing", total=len(jobs), completed=earlier)
        for job, row in _in_parallel(waiting) if waiting else ():
            rows[job.file] = row
            bar.advance(task)
    with _replacing(out / SUMMARY) as file:
        table = csv.DictWriter(file, _COLUMNS)
        table.writeheader()
        for job in jobs:
            row = {"file": str(job.file)} | rows[job.file]
            table.writerow({name: as_text(value) for name, value in row.items()})
    failed = sum("error" in row for row in rows.values())
    counts = f"{len(waiting) - failed} analysed, {earlier} done before, {failed} failed"
    if failed == len(jobs):
        raise PpgError(f"no file could be analysed: {out / SUMMARY} says why")
    ppg_command.note(f"Files: {counts}. The summary is {out / SUMMARY}.")
