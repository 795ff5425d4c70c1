"""The archive's SQLite file: making or migrating it, and refusing one that is not ours."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ppg_sdk import PpgError

SCHEMA_VERSION = 2

_APPLICATION_ID = int.from_bytes(b"PPGa")
_LOCK_TIMEOUT_S = 120  # another tab may be saving a long recording


class ArchiveError(PpgError):
    """The archive cannot be opened, or refuses a change. What it held before still stands."""


def _version(path: Path) -> int:
    """0 for a new one. Raises ArchiveError for a database that this release must not touch."""
    uri = f"{path.resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, _LOCK_TIMEOUT_S, uri=True)) as connection:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if (tables or application or version) and application != _APPLICATION_ID:
        raise ArchiveError(f"{path} is another program's database")
    if version > SCHEMA_VERSION:
        raise ArchiveError(
            f"{path} has schema version {version}, and this release reads {SCHEMA_VERSION}: "
            "upgrade ppg-sdk"
        )
    return int(version) if tables else 0


def _migrate(connection: sqlite3.Connection) -> None:
    """Each version's script adds to the one before. All of them take effect, or none."""
    connection.execute("BEGIN IMMEDIATE")
    [version] = connection.execute("PRAGMA user_version").fetchone()  # another tab may have done it
    for number in range(version + 1, SCHEMA_VERSION + 1):
        for statement in Path(__file__).with_name(f"schema_{number}.sql").read_text().split(";"):
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
    connection.commit()


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():  # closing a descriptor of an open database would drop its locks
            os.close(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600))
        version = _version(path)
        with closing(sqlite3.connect(path, _LOCK_TIMEOUT_S)) as connection:
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            )
            if version < SCHEMA_VERSION:
                _migrate(connection)
            yield connection
    except sqlite3.Error as error:
        raise ArchiveError(f"cannot use the archive {path}: {error}") from error
