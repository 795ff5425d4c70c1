"""One file over HTTP. It gets its final name only once it is whole."""

import hashlib
from http import HTTPStatus
from pathlib import Path

import requests

from ppg_training.errors import DataError

_TIMEOUT_S = 60
_PIECE_BYTES = 1 << 16


def download(session: requests.Session, url: str, file: Path, md5: str = "") -> None:
    """Resume `file.part`, if the server still has the version that `file.version` names."""
    if file.exists():
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    part, version = (file.with_name(f"{file.name}.{end}") for end in ("part", "version"))
    try:
        _transfer(session, url, part, version)
    except requests.RequestException as error:
        raise DataError(f"cannot fetch {url}: {error}. Run this again to resume") from error
    version.unlink()
    if part.stat().st_size == 0:
        part.unlink()
        raise DataError(f"{url} gave an empty file. Try later")
    with part.open("rb") as stored:
        damaged = md5 and hashlib.file_digest(stored, "md5").hexdigest() != md5
    if damaged:
        part.unlink()
        raise DataError(f"{url} does not have its published checksum. Run this again")
    part.replace(file)


def _transfer(session: requests.Session, url: str, part: Path, version: Path) -> None:
    headers = {"Accept-Encoding": "identity"}  # so that ranges count the file's own bytes
    if part.exists() and version.exists() and (known := version.read_text()):
        # One byte is asked for again, so that the range is valid even if the part is whole.
        headers |= {"Range": f"bytes={max(part.stat().st_size - 1, 0)}-", "If-Range": known}
    with session.get(url, headers=headers, stream=True, timeout=_TIMEOUT_S) as reply:
        reply.raise_for_status()
        if reply.status_code not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
            raise DataError(f"{url} answered {reply.status_code} in place of the file. Try later")
        if reply.headers.get("Content-Type", "").startswith("text/html"):
            raise DataError(f"{url} gave a web page in place of the file")
        resumed = reply.status_code == HTTPStatus.PARTIAL_CONTENT
        with part.open("ab") as stored:
            stored.truncate(max(stored.tell() - 1, 0) if resumed else 0)
            if not resumed:
                version.write_text(
                    reply.headers.get("ETag") or reply.headers.get("Last-Modified", "")
                )
            stored.writelines(reply.iter_content(_PIECE_BYTES))
