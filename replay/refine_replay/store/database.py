"""The snapshot as a file: creating it, refusing others, connections and transactions."""

import os
import shutil
import sqlite3
import stat
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from sqlite_utils import Database

from refine_replay.errors import InputError
from refine_replay.sources.connections import connect_where_nothing_can_be_written
from refine_replay.store.schema import APPLICATION_ID, FORMAT_VERSION, migrations

Parameters: TypeAlias = Sequence[Any] | Mapping[str, Any]

_SQLITE_MAGIC = b"SQLite format 3\0"
_APPLICATION_ID_AT = slice(68, 72)
_SECONDS_TO_WAIT_FOR_A_WRITER = 10
_SECONDS_THAT_MEAN_AN_IMPORT = 2
_CACHE_KIBIBYTES = 8192
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is being written by another process; try again when that has finished",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full; it keeps all that it had",
    sqlite3.SQLITE_IOERR: "could not be read or written (is the disk full?); it keeps all that it had",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore a copy, or import its sources into a new snapshot",
    sqlite3.SQLITE_NOTADB: "is damaged; restore a copy, or import its sources into a new snapshot",
}
_open_files: "weakref.WeakValueDictionary[int, SnapshotFile]" = weakref.WeakValueDictionary()


def is_sqlite(path: Path) -> bool:
    return _header(path).startswith(_SQLITE_MAGIC)


def is_snapshot(path: Path) -> bool:
    header = _header(path)
    return header.startswith(_SQLITE_MAGIC) and int.from_bytes(header[_APPLICATION_ID_AT]) == APPLICATION_ID


def _header(path: Path) -> bytes:
    if not path.is_file():
        return b""
    # Closing any descriptor of a file drops this process's locks on it, so an open snapshot is never peeked at.
    if any(
        held.is_connected and held.path.resolve() == path.resolve() for held in list(_open_files.values())
    ):
        return _SQLITE_MAGIC.ljust(_APPLICATION_ID_AT.start) + APPLICATION_ID.to_bytes(4)
    with path.open("rb") as file:
        return file.read(100)


class SnapshotFile:
    """Usable from any thread: each has a connection of its own.

    `notice` is told of what slows the work without ending it, such as a wait for another process.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = self.working_path = path
        self._connections: dict[int, Database] = {}
        self._copying = threading.Lock()
        self._unwritten: list[object] = []
        self.notice: Callable[[str], object] = lambda message: None
        self.created = create and (not path.exists() or (path.is_file() and path.stat().st_size == 0))
        with self.explained_errors():
            if self.created:
                _create(path)
            if not path.exists():
                raise InputError(f"{path} does not exist")
            if not is_snapshot(path):
                what = "another program's SQLite file" if is_sqlite(path) else "something else"
                raise InputError(f"{path} is not a refine-replay snapshot but {what}; it was left untouched")
            self.read_only = not (_is_writable(path) and _is_writable(path.resolve().parent))
            _open_files[id(self)] = self
            self._migrate()

    @property
    def db(self) -> Database:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = self._connect()
        return self._connections[thread]

    @property
    def is_connected(self) -> bool:
        return bool(self._connections)

    def close(self) -> None:
        """Close every connection. The next query opens a new one."""
        while self._connections:
            self._connections.popitem()[1].close()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        try:
            return self.db.conn.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError:
            with self.explained_errors():
                raise

    def stream(self, sql: str, parameters: Parameters = ()) -> Iterator[Any]:
        with self.explained_errors():
            # Through `iter`, so that a stream left half-read does not close its cursor after the connection.
            yield from iter(self.db.conn.execute(sql, parameters).fetchone, None)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Queries inside see one state of the file, whatever another process writes meanwhile."""
        with self.explained_errors(), self.db.atomic():
            yield

    @contextmanager
    def writing(self, *, derived: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction.

        What is `derived` can be worked out again, so it goes to a passing copy if the file is read-only or
        another process is importing. Anything else goes to the file itself, and ends the work on that copy.
        """
        if self.read_only and not derived:
            raise InputError(f"{self.path} is read-only; copy it to a place where you can write")
        with self.explained_errors():
            if derived and (self.read_only or self._is_being_imported_into()):
                self._work_on_a_copy()
            elif not derived:
                self.return_to_the_file()
            with self.db.atomic():
                # Take the write lock first: a transaction that has read cannot wait for it.
                self.db.conn.execute("DELETE FROM tasks WHERE 0")
                yield self.db.conn

    @contextmanager
    def writing_in_turn(self, what: str) -> Iterator[sqlite3.Connection]:
        """As `writing`, for what a person typed: it waits as long as another process writes."""
        self._unwritten.append(ticket := object())
        try:
            while self._unwritten[0] is not ticket:
                time.sleep(0.02)
            self.return_to_the_file()
            with self.explained_errors():
                if self._is_being_imported_into():
                    self.notice(f"Another process is writing {self.path}. {what} is saved when it finishes.")
                    while self._is_being_imported_into():
                        pass  # Each look waits in SQLite.
            with self.writing() as connection:
                yield connection
        finally:
            self._unwritten.remove(ticket)

    def finish_writing(self) -> None:
        """Wait for what other threads are `writing_in_turn`."""
        if self._unwritten:
            self.notice("Waiting to save what you entered. Ctrl+C gives it up.")
        while self._unwritten:
            time.sleep(0.02)

    def return_to_the_file(self) -> None:
        """Leave the copy, if there is one, and so see what other processes have added."""
        if self.working_path != self.path and not self.read_only:
            self.working_path, self._connections = self.path, {}

    @contextmanager
    def explained_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if str(error).startswith(("no such table", "Could not decode", "malformed")):
                cause = _CAUSES[sqlite3.SQLITE_CORRUPT]
            if cause is None:
                raise
            raise InputError(f"{self.path} {cause} (SQLite: {error})") from error

    def _connect(self) -> Database:
        path, is_read_only = self.working_path.resolve(), self.read_only and self.working_path == self.path
        options: dict[str, Any] = {
            "timeout": _SECONDS_TO_WAIT_FOR_A_WRITER,
            "isolation_level": None,
            "check_same_thread": False,
        }
        if is_read_only and not all(Path(f"{path}{ending}").exists() for ending in ("-wal", "-shm")):
            connection = connect_where_nothing_can_be_written(path, **options)
        else:
            connection = sqlite3.connect(
                f"{path.as_uri()}?mode={'ro' if is_read_only else 'rw'}", uri=True, **options
            )
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KIBIBYTES}")
        connection.create_function("casefold", 1, lambda text: text and text.casefold(), deterministic=True)
        return Database(connection, execute_plugins=False)

    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            self.close()
            raise InputError(
                f"{self.path} has format {version}, newer than this refine-replay's {FORMAT_VERSION}; "
                "upgrade refine-replay to open it"
            )
        if version < FORMAT_VERSION:
            with self.writing(derived=self.read_only):
                migrations.apply(self.db)

    def _is_being_imported_into(self) -> bool:
        """Only an import keeps the write lock for long."""
        connection = self.db.conn
        if connection.in_transaction:
            return False
        connection.execute(f"PRAGMA busy_timeout = {_SECONDS_THAT_MEAN_AN_IMPORT * 1000}")
        try:
            connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
        except sqlite3.OperationalError as error:
            return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
        finally:
            connection.execute(f"PRAGMA busy_timeout = {_SECONDS_TO_WAIT_FOR_A_WRITER * 1000}")
        return False

    def _work_on_a_copy(self) -> None:
        with self._copying:
            if self.working_path != self.path:
                return
            folder = Path(tempfile.mkdtemp(prefix="refine-replay-"))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            with closing(sqlite3.connect(folder / "copy.db")) as copy:
                self.db.conn.backup(copy)
                copy.execute("PRAGMA journal_mode = WAL")
            self.working_path = folder / "copy.db"
            self._connections = {}  # Not closed: another thread may be reading from one.


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and bool(
        path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    )


def _create(path: Path) -> None:
    """Build it beside its place and move it in, so that a kill leaves no half-made snapshot."""
    if not path.parent.is_dir():
        raise InputError(f"cannot create {path}: the folder {path.parent} does not exist")
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # For its owner only.
    os.close(descriptor)
    try:
        with Database(draft, execute_plugins=False) as db:
            migrations.apply(db)
            db.enable_wal()
        if not path.exists() or path.stat().st_size == 0:
            os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
