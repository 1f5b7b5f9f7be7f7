"""Bring sources into a snapshot: all of an import, or none of it."""

import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.records import Event
from refine_replay.progress import Progress, no_progress
from refine_replay.sources.locations import Origin, Reader, Reading, locate
from refine_replay.sources.options import ImportOptions
from refine_replay.store import (
    Batch,
    ConflictError,
    Problem,
    Snapshot,
    app_names,
    importing,
    is_snapshot,
    is_sqlite,
    reach,
    remember_source,
    sources,
)
from refine_replay.store.origins import forget_other_readings, partly_read
from refine_replay.store.repositories import commits_starting, follow_move, repository_of
from refine_replay.store.rereading import Rereading
from refine_replay.store.timeline import event_ids

_MOST_LISTED = 10_000
_SECONDS_BETWEEN_PROGRESS = 0.1


@dataclass(frozen=True, slots=True)
class BadRecord:
    source: str
    place: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}, {self.place}: {self.reason}"


@dataclass(slots=True)
class ImportReport:
    """`known` events were there already, and `completed` ones have been filled in.

    The lists hold the first of what their counts count.
    """

    added: int = 0
    known: int = 0
    completed: int = 0
    apps: list[str] = field(default_factory=list)
    skipped_count: int = 0
    skipped: list[BadRecord] = field(default_factory=list)
    problem_count: int = 0
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def import_into(
    path: Path,
    given: Sequence[str | Path],
    options: ImportOptions | None = None,
    progress: Progress = no_progress,
    *,
    full: bool = False,
) -> ImportReport:
    """Import into the snapshot at a path, creating it if need be. A first import that fails leaves no file.

    `full` fetches a database's rows from the start.
    """
    origins = _locate_all(given, options)
    existed = path.exists()
    snapshot = Snapshot(path, create=True)
    try:
        return _import(snapshot, origins, progress, full=full)
    except BaseException:
        is_unused = not existed and not app_names(snapshot)
        snapshot.close()
        if is_unused and not os.path.exists(f"{path}-wal"):  # A log that stays is another process's.
            path.unlink(missing_ok=True)
        raise
    finally:
        snapshot.close()


def import_source(
    snapshot: Snapshot,
    source: str | Path,
    options: ImportOptions | None = None,
    progress: Progress = no_progress,
) -> ImportReport:
    """Import a file, repository or database, unless it has not changed since it was last imported."""
    return _import(snapshot, _changed(snapshot, _locate_all([source], options)), progress)


def reimport(snapshot: Snapshot, progress: Progress = no_progress, *, databases: bool = True) -> ImportReport:
    """Fetch what is new from each remembered source. One that fails is among `failures`, and stops no other."""
    report = ImportReport()
    snapshot.return_to_the_file()
    for source in sources(snapshot):
        if source.options.get("query") and not databases:
            continue
        try:
            origins = _locate_all([source.location], ImportOptions.from_json(source.options))
            _import(snapshot, _changed(snapshot, origins), progress, report=report)
        except InputError as error:
            report.failures.append(str(error))
    return report


def preview(
    given: Sequence[str | Path], options: ImportOptions, count: int, warn: Callable[[str], None]
) -> Iterator[tuple[str, Reading]]:
    """How the first records of each source would be read. Nothing is written."""
    for origin in _locate_all(given, options):
        with closing(_read(origin, Reader(warn))) as readings:
            yield from ((origin.name, reading) for reading in islice(readings, count))


def _locate_all(given: Sequence[str | Path], options: ImportOptions | None) -> list[Origin]:
    options = options or ImportOptions()
    for source in given:
        if not options.query and os.path.isfile(source) and is_snapshot(Path(source)):
            raise InputError(f"{source} is a snapshot, which comes first; to copy from it, export it")
    origins = [locate(source, options, is_sqlite) for source in given]
    if options.query and not any(origin.options.query for origin in origins):
        raise InputError("--query reads a PostgreSQL URL or a SQLite file, and no source is one")
    repositories: dict[str | None, Origin] = {}
    for origin in origins:
        if (
            origin.is_repository
            and repositories.setdefault(origin.options.app, origin).location != origin.location
        ):
            raise InputError(
                f"{repositories[origin.options.app].name} and {origin.name} would both be the app"
                f" {origin.options.app}; import them one at a time, each with its own --app"
            )
    return sorted(origins, key=lambda origin: origin.is_log)


def _changed(snapshot: Snapshot, origins: list[Origin]) -> list[Origin]:
    return [origin for origin in origins if not origin.is_unchanged_since(_last_cursor(snapshot, origin))]


def _last_cursor(snapshot: Snapshot, origin: Origin) -> Any:
    wanted = (origin.location, origin.options.as_json())
    return next(
        (known.cursor for known in sources(snapshot) if (known.location, known.options) == wanted), None
    )


def _import(
    snapshot: Snapshot,
    origins: list[Origin],
    progress: Progress,
    *,
    full: bool = False,
    report: ImportReport | None = None,
) -> ImportReport:
    report = report or ImportReport()
    if not origins:
        return report
    with importing(snapshot) as batch:
        for origin in origins:
            _add_all(
                snapshot, batch, origin, report, progress, None if full else _last_cursor(snapshot, origin)
            )
        if not batch.added and reach(snapshot) is None:
            raise InputError(f"there are no events in {', '.join(origin.name for origin in origins)}")
    report.added += batch.added
    report.known += batch.known
    report.completed += batch.completed
    report.apps = sorted({*report.apps, *batch.apps})
    if not partly_read(snapshot):  # Else the oldest commit only seems to lack its parent.
        report.problem_count += batch.problem_count
        report.problems += batch.problems
    return report


def _add_all(
    snapshot: Snapshot,
    batch: Batch,
    origin: Origin,
    report: ImportReport,
    progress: Progress,
    cursor: Any,
) -> None:
    def warn(message: str) -> None:
        if len(report.warnings) < _MOST_LISTED:
            report.warnings.append(f"{origin.name}: {message}")

    count = bad_count = conflicts = 0
    first_bad = None
    next_progress = 0.0
    if origin.is_repository:
        follow_move(snapshot, Path(origin.location or ""), origin.options.app or "", warn)
    added_before, completed_before = batch.added, batch.completed
    rereading = Rereading(snapshot, origin)
    reader = Reader(
        warn,
        lambda app: event_ids(snapshot, app),
        cursor,
        batch.check_out,
        partial(commits_starting, snapshot),
        partial(repository_of, snapshot),
    )
    with closing(_read(origin, reader)) as readings:
        for count, (place, event) in enumerate(readings, 1):
            if error := _add(batch, event, rereading) if isinstance(event, Event) else event:
                bad = BadRecord(origin.name, place, str(error))
                if not origin.options.skip_bad:
                    is_one_of_many = count > 1 and not isinstance(error, ConflictError)
                    raise InputError(
                        f"{bad}{' (--skip-bad leaves such records out)' if is_one_of_many else ''}"
                    )
                bad_count, first_bad = bad_count + 1, first_bad or bad
                conflicts += isinstance(error, ConflictError)
                if len(report.skipped) < _MOST_LISTED:
                    report.skipped.append(bad)
            if time.monotonic() >= next_progress:
                unit, done, total = origin.extent or ("events", count, 0)
                progress(f"Importing {Path(origin.name).name} ({unit})", done, total)
                next_progress = time.monotonic() + _SECONDS_BETWEEN_PROGRESS
    if first_bad and bad_count == count and not conflicts and reach(snapshot) is None and not batch.added:
        raise InputError(f"{first_bad} (and no record could be read)")
    rereading.finish(batch.added - added_before)
    report.skipped_count += bad_count
    if origin.location:
        if origin.is_file or (origin.options.query and batch.completed > completed_before):
            forget_other_readings(snapshot, origin.location, origin.options.as_json())
        # A row that was left out must be fetched again, in case it has been mended.
        reached = cursor if bad_count > conflicts and origin.options.cursor else origin.cursor
        remember_source(snapshot, origin.location, origin.options.as_json(), reached)


def _add(batch: Batch, event: Event, rereading: Rereading) -> ConflictError | None:
    try:
        batch.add(event, rereading.complete)
    except ConflictError as conflict:
        return conflict
    rereading.saw(event)
    return None


def _read(origin: Origin, reader: Reader) -> Generator[Reading, None, None]:
    try:
        yield from origin.read(reader)
    except InputError as error:
        joint = ", " if str(error).startswith(("line ", "row ")) else ": "
        raise InputError(f"{origin.name}{joint}{error}") from None
