"""Fills the recordings' folder."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import requests

from ppg_training.data.fetching.download import download
from ppg_training.data.fetching.sources import OPEN, Remote
from ppg_training.errors import DataError


def _inside(folder: Path, name: str) -> Path:
    if not (file := folder / name).resolve().is_relative_to(folder.resolve()):
        raise DataError(f"the publisher names a file outside {folder}: {name}")
    return file


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            for member in opened.infolist():
                name = PurePosixPath(member.filename)
                file = _inside(folder, "/".join(name.parts[1:] or name.parts))
                if member.is_dir() or name.parts[0] == "__MACOSX" or file.exists():
                    continue
                file.parent.mkdir(parents=True, exist_ok=True)
                part = file.with_name(f"{file.name}.part")
                with opened.open(member) as source, part.open("wb") as stored:
                    shutil.copyfileobj(source, stored)
                part.replace(file)
    except zipfile.BadZipFile as error:
        archive.unlink()
        raise DataError(f"{archive} was damaged: {error}. Run this again") from error


def fetch(dataset: str, data: Path, mirror: str | None = None) -> Iterator[tuple[int, int]]:
    """Get what `data` lacks of one open dataset, yielding the files done and their total."""
    folder = data / dataset
    with requests.Session() as session:

        def get(remote: Remote) -> Path:
            url = remote.url.replace("https:/", mirror.rstrip("/"), 1) if mirror else remote.url
            download(session, url, file := _inside(folder, remote.name), remote.md5)
            if remote.unpack:
                _unpack(file, folder)
            return file

        remotes = list(OPEN[dataset](lambda remote: get(remote).read_text().split()))
        for done, remote in enumerate(remotes, 1):
            get(remote)
            yield done, len(remotes)
