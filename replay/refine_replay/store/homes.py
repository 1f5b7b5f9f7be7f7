"""The snapshot of a history that is opened directly. It shows what the file holds now, and keeps the marks."""

from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.progress import Progress
from refine_replay.sources.options import ImportOptions
from refine_replay.store.imports import ImportReport, import_into, import_source
from refine_replay.store.origins import sources
from refine_replay.store.rereading import OtherHistoryError
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.tasks import mark_stale

_EVENT = "SELECT events.key, app FROM events JOIN apps ON apps.key = app WHERE name = ? AND id = ? AND at = ?"
_MARKS = """
    SELECT name, id, events.at, state, note, marks.at
    FROM marks JOIN events ON events.key = event JOIN apps ON apps.key = events.app
"""


def import_at_home(
    source: Path, first_home: Path, progress: Progress, newest: int | None = None
) -> tuple[Path, ImportReport]:
    """Gives the snapshot's path. When another export has taken the file's place, it gets a snapshot of its own.

    With `newest`, a repository's older commits are left for later.
    """
    names = (first_home.with_stem(f"{first_home.stem}-{n}") if n > 1 else first_home for n in count(1))
    homes = list(takewhile(Path.exists, names))
    options = ImportOptions(is_whole=True, newest=newest)
    if not homes:
        return first_home, import_into(first_home, [source], options, progress)
    try:
        with Snapshot(homes[-1]) as snapshot:
            # What the user has imported into it since, and how, still holds.
            known = {each.location: each.options for each in sources(snapshot)}
            stored = ImportOptions.from_json(known.pop(str(source.resolve()), {}))
            stored = replace(stored, is_whole=not known, newest=newest)
            return homes[-1], import_source(snapshot, source, stored, progress)
    except OtherHistoryError:
        home = first_home.with_stem(f"{first_home.stem}-{len(homes) + 1}")
    except InputError as error:
        raise InputError(
            f"{error} (what was read from it before, and its marks, are in {homes[-1]})"
        ) from error
    report = import_into(home, [source], options, progress)
    _carry_marks(homes, home)
    report.warnings.insert(
        0,
        f"{source} is no longer the history that was opened before, so it has a new snapshot. Events that are in both"
        f" keep their marks; the earlier history is in {homes[-1]}",
    )
    return home, report


def _carry_marks(homes: list[Path], new_home: Path) -> None:
    """The newest snapshot that has an event says what its mark is, or that it was taken off."""
    marks: dict[tuple[str, ...], tuple[str, ...]] = {}
    for home in homes:
        with Snapshot(home) as snapshot:
            marks = {event: mark for event, mark in marks.items() if not snapshot.rows(_EVENT, event)}
            marks |= {row[:3]: row[3:] for row in snapshot.rows(_MARKS)}
    with Snapshot(new_home) as snapshot, snapshot.writing() as connection:
        for event, mark in marks.items():
            for key, app in snapshot.rows(_EVENT, event):
                connection.execute("INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?)", (key, *mark))
                mark_stale(connection, app)
