"""Tell what kind of source a path or URL is, and read it as events."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from refine_replay.errors import InputError
from refine_replay.model.records import Event, Kind
from refine_replay.sources.options import ImportOptions
from refine_replay.sources.rows import Columns, Row, should_have_code
from refine_replay.sources.urls import database_url
from refine_replay.wording import plural, short_id

if TYPE_CHECKING:
    from refine_replay.sources.connections import Connection

STANDARD_INPUT = "-"

# Where a record stands, and its event, or why it is bad.
Reading: TypeAlias = tuple[str, Event | InputError]


@dataclass(frozen=True, slots=True)
class Reader:
    """What a source may ask of whoever reads it. `cursor` is the one that the last import left.

    A repository ends by calling `check_out` with its app, its HEAD, and each commit's kind and restored commit.
    """

    warn: Callable[[str], None]
    known_ids: Callable[[str], Collection[str]] = lambda app: ()
    cursor: Any = None
    check_out: Callable[[str, str, Mapping[str, tuple[Kind, str | None]]], None] = lambda *branch: None
    commits: Callable[[str], list[tuple[str, str]]] = lambda start_of_hash: []
    repository_of: Callable[[str], Path | None] = lambda app: None


class Origin(ABC):
    """A source. `name` is for messages; `location`, if it can be read again, is for the snapshot to keep.

    While it is read, `extent` has a unit, how many are read and of how many. Afterwards `cursor` says where it ended.
    """

    is_repository = is_file = False
    # An agent's log is read after any repository, since it draws on its commits.
    is_log = False

    def __init__(self, name: str, location: str | None, options: ImportOptions) -> None:
        self.name, self.location, self.options = name, location, options
        self.extent: tuple[str, int, int] | None = None
        self.cursor: Any = None

    @abstractmethod
    def read(self, reader: Reader) -> Generator[Reading, None, None]: ...

    def is_unchanged_since(self, cursor: Any) -> bool:
        return False

    def complete(self, stored: Event, new: Event) -> Event | None:
        """The event to keep when an id comes back with other content, or None if that is a bad record."""
        return None


class _Records(Origin):
    """A source whose records are mapped to events."""

    def complete(self, stored: Event, new: Event) -> Event | None:
        from refine_replay.sources.remapping import is_better_mapped

        is_mapped = bool(self.options.renames or self.options.query or self.options.changed_only)
        return new if is_better_mapped(stored, new, is_mapped=is_mapped) else None


def locate(source: str | Path, options: ImportOptions, is_sqlite: Callable[[Path], bool]) -> Origin:
    text, path = str(source), Path(source)
    if text == STANDARD_INPUT:
        return _File(None, options)
    if url := None if os.path.exists(text) else database_url(text):
        if url.scheme == "postgresql":
            from refine_replay.sources.connections import postgres_connection

            return _Database(url.public, url.public, options, partial(postgres_connection, url))
        # Some write sqlite:///name for a relative path, and others for an absolute one.
        rest = url.public.removeprefix("sqlite://")
        path = Path(rest[1:] if rest.startswith("/") and os.path.isfile(rest[1:]) else rest)
        if path.exists() and not is_sqlite(path):
            raise InputError(f"{path} is not a SQLite database")
    if not os.path.exists(path):
        raise InputError(f"{path} does not exist")
    if agents_log := _as_log(path, options):
        return agents_log
    if path.is_dir():
        return _Repository(path, options)
    if is_sqlite(path):
        from refine_replay.sources.connections import sqlite_connection

        return _Database(str(path), str(path.resolve()), options, partial(sqlite_connection, path))
    return _File(path, options)


def _as_log(path: Path, options: ImportOptions) -> Origin | None:
    from refine_replay.sources.git_objects import git_folder
    from refine_replay.sources.logs.aider_commits import FILE_NAME, is_chat_history
    from refine_replay.sources.logs.finding import holds_logs, log_at

    if path.is_dir():
        return _Logs(path, options) if holds_logs(path, options.encoding) else None
    if not path.is_file() or str(path).startswith(("/dev/", "/proc/")) or options.renames:
        return None
    if not is_chat_history(path):
        return _Logs(path, options) if log_at(path, options.encoding) else None
    is_at_home = path.name == FILE_NAME and git_folder(path.parent)
    return _Repository(path.parent, options) if is_at_home else _ChatHistory(path, options)


def _stamp_of(path: Path) -> dict[str, int]:
    return {
        "size": (status := path.stat()).st_size,
        "modified": status.st_mtime_ns,
        "touched": status.st_ctime_ns,
    }


class _Logs(Origin):
    """The logs of Claude Code and Codex."""

    is_log = True

    def __init__(self, path: Path, options: ImportOptions) -> None:
        kept = ImportOptions(app=options.app, encoding=options.encoding, skip_bad=options.skip_bad)
        super().__init__(str(path), str(path.resolve()), kept)
        self._path = path

    def is_unchanged_since(self, cursor: Any) -> bool:
        from refine_replay.sources.logs.reading import stamps

        return isinstance(cursor, dict) and cursor.get("logs") == stamps(self._path)

    def read(self, reader: Reader) -> Generator[Reading, None, None]:
        from refine_replay.sources.logs.reading import LogReader, stamps

        last = reader.cursor if isinstance(reader.cursor, dict) else {}
        logs = LogReader(
            self.options, reader.warn, reader.known_ids, reader.repository_of, last.get("apps", {})
        )
        self.cursor = {"logs": stamps(self._path), "apps": logs.apps}
        are_kept = all(map(reader.known_ids, logs.apps.values()))
        before = last.get("logs", {}) if are_kept else {}
        unchanged = {path for path, stamp in self.cursor["logs"].items() if before.get(path) == stamp}
        for reading in logs.events(self._path, unchanged):
            self.extent = ("logs", logs.done, logs.total)
            yield reading

    def complete(self, stored: Event, new: Event) -> Event | None:
        from refine_replay.sources.logs.turns import fuller

        return fuller(stored, new)


class _ToldByAider(Origin):
    """A source whose aider chat history completes the commits that are stored."""

    def complete(self, stored: Event, new: Event) -> Event | None:
        from refine_replay.sources.logs.aider_commits import with_attempts

        return with_attempts(stored, new)


class _ChatHistory(_ToldByAider):
    """An aider chat history that lies apart from its repository."""

    is_log = True

    def __init__(self, path: Path, options: ImportOptions) -> None:
        super().__init__(str(path), str(path.resolve()), ImportOptions(app=options.app))
        self._path = path

    def read(self, reader: Reader) -> Generator[Reading, None, None]:
        from refine_replay.sources.logs.aider_commits import told_commits

        if not reader.commits(""):
            raise InputError(
                "it is an aider chat history, which tells of a repository's commits;"
                " name both, as in import DB REPOSITORY HISTORY"
            )
        yield from told_commits(self._path.read_bytes(), reader.commits, self.options.app, reader.warn)


class _File(_Records):
    is_file = True

    def __init__(self, path: Path | None, options: ImportOptions) -> None:
        lasting = path and path.is_file() and not str(path).startswith(("/dev/", "/proc/"))
        location = str(path.resolve()) if path and lasting else None
        options = replace(options, query=None, attempts_query=None, cursor=None, newest=None)
        super().__init__(str(path or "standard input"), location, options)
        self._path = path

    def is_unchanged_since(self, cursor: Any) -> bool:
        stamp = self._stamp()  # An older snapshot's stamp has fewer keys.
        return bool(cursor and stamp and cursor.items() <= stamp.items())

    def read(self, reader: Reader) -> Generator[Reading, None, None]:
        from refine_replay.sources.files import file_rows

        self.cursor = stamp = self._stamp()

        def advanced(position: int) -> None:
            if stamp:
                self.extent = ("MB", position // 10**6, max(position, stamp["size"]) // 10**6)

        columns = Columns(self.options)
        try:
            with self._opened() as file:
                rows = file_rows(file, self.name, self.options, columns, warn=reader.warn, advanced=advanced)
                yield from _readings(rows, columns, reader.warn)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from None

    def _opened(self) -> AbstractContextManager[IO[bytes]]:
        return self._path.open("rb") if self._path else nullcontext(sys.stdin.buffer)

    def _stamp(self) -> dict[str, int] | None:
        return _stamp_of(Path(self.location)) if self.location else None


class _Repository(_ToldByAider):
    is_repository = True

    def __init__(self, path: Path, options: ImportOptions) -> None:
        from refine_replay.sources.git import app_name

        self._path, self._app = path, options.app or app_name(path)
        self._newest = options.newest
        super().__init__(str(path), str(path.resolve()), ImportOptions(app=self._app))

    def is_unchanged_since(self, cursor: Any) -> bool:
        try:
            return cursor is not None and bool(cursor == self._stamp())
        except InputError:  # Reading it will say what is wrong.
            return False

    def read(self, reader: Reader) -> Generator[Reading, None, None]:
        from refine_replay.sources.git import Extent, git_events
        from refine_replay.sources.logs.aider_commits import history_of, told_commits

        self.cursor = self._stamp()
        extents: list[Extent] = []
        known = reader.known_ids(self._app)
        events = git_events(
            self._path,
            self._app,
            known,
            newest=self._newest,
            warn=reader.warn,
            expect=extents.append,
            check_out=reader.check_out,
        )
        with closing(events):
            for done, event in enumerate(events, 1):
                self.extent = ("commits", done, extents[0].new)
                yield f"commit {short_id(event.id)}", event
        _, unread, total = extents[0]
        if unread:
            self.cursor |= {"unread": unread, "total": total}
        if reader.commits("") and (history := history_of(self._path)):
            warn = (lambda lacking: None) if unread else reader.warn
            yield from told_commits(history, reader.commits, self._app, warn)

    def _stamp(self) -> dict[str, Any]:
        from refine_replay.sources.git_kinds import REVISION
        from refine_replay.sources.git_objects import open_repository
        from refine_replay.sources.logs.aider_commits import FILE_NAME

        history = self._path / FILE_NAME
        with open_repository(self._path) as repository:
            stamp: dict[str, Any] = {
                "head": repository.head,
                "shallow": repository.shallow_digest,
                "kinds": REVISION,
            }
            stamp["aider"] = _stamp_of(history) if history.is_file() else None
            return stamp | ({"subfolder": repository.subfolder} if repository.subfolder else {})


class _Database(_Records):
    def __init__(
        self,
        name: str,
        location: str,
        options: ImportOptions,
        connect: "Callable[[], AbstractContextManager[Connection]]",
    ) -> None:
        if not options.query:
            raise InputError(
                f"{name} is a database: say which rows to read, with import DB SOURCE --query SQL"
            )
        super().__init__(name, location, replace(options, encoding=None, format=None))
        self._connect = connect

    def read(self, reader: Reader) -> Generator[Reading, None, None]:
        from refine_replay.sources.databases import QueryReader

        columns = Columns(self.options)
        with self._connect() as connection:
            query = QueryReader(connection, self.options, columns, reader.cursor)
            with closing(query.rows(reader.warn)) as rows:
                yield from _readings(rows, columns, reader.warn)
            self.cursor = query.cursor


def _readings(rows: Iterator[Row], columns: Columns, warn: Callable[[str], None]) -> Iterator[Reading]:
    codeless, first_codeless, place = 0, "", ""
    for place, record in rows:
        try:
            event = record if isinstance(record, InputError) else columns.event(record)
        except InputError as error:
            event = error
        if isinstance(event, Event) and not event.brings_code and should_have_code(event):
            codeless, first_codeless = codeless + 1, first_codeless or place
        yield place, event
    if codeless:
        warn(
            f"no code came with {plural(codeless, 'published edit')}, first at {first_codeless}, so none of them"
            " can be judged; code goes in `fields`, or in `html`, `css` and `js` (see --map)"
        )
    if place:
        for message in columns.doubts():
            warn(message)
