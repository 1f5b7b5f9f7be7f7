"""Which repository an app came from, also after its folder was renamed or moved."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.sources.git_objects import git_folder, open_repository
from refine_replay.store.columns import text_column
from refine_replay.store.database import is_snapshot
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.tasks import mark_stale

# Only a repository's cursor has a head. This reads every format of the snapshot.
_REPOSITORIES = """
    SELECT sources.key, location, apps.key, name FROM sources JOIN apps ON name = json_extract(options, '$.app')
    WHERE json_extract(cursor, '$.head') IS NOT NULL AND json_extract(cursor, '$.subfolder') IS NULL
"""
_HOLDING_COMMIT = f"{_REPOSITORIES} AND apps.key IN (SELECT app FROM events WHERE id = ?)"


def repository_of(snapshot: Snapshot, app: str) -> Path | None:
    """The repository that the app was last imported from, if it is still there."""
    rows = snapshot.rows(f"{_REPOSITORIES} AND name = ? ORDER BY imported_at DESC", (text_column(app),))
    return next((Path(location) for _, location, _, _ in rows if git_folder(Path(location))), None)


def commits_starting(snapshot: Snapshot, start: str) -> list[tuple[str, str]]:
    """The app and the id of the first few events whose ids are hashes that start so."""
    return snapshot.rows(
        "SELECT name, id FROM events JOIN apps ON apps.key = app "
        "WHERE id BETWEEN :start AND :start || 'g' AND length(id) IN (40, 64) LIMIT 20",
        {"start": start},
    )


def follow_move(snapshot: Snapshot, repository: Path, app: str, warn: Callable[[str], None]) -> None:
    """If the snapshot has this repository from a place that it has left, make that app this one."""
    others = snapshot.rows(f"{_REPOSITORIES} AND location != ?", (text_column(str(repository)),))
    if not others or not (oldest := _oldest_commit(repository)):
        return
    connection = snapshot.db.conn
    for source, location, key, name in snapshot.rows(_HOLDING_COMMIT, (oldest,)):
        is_name_free = not snapshot.value(
            "SELECT 1 FROM apps WHERE name = ? AND key != ?", (text_column(app), key)
        )
        if is_name_free and not _has_commit(Path(location), oldest):
            connection.execute("DELETE FROM sources WHERE key = ?", (source,))
            connection.execute("UPDATE apps SET name = ? WHERE key = ?", (text_column(app), key))
            connection.execute(
                "UPDATE OR REPLACE render_apps SET app = ? WHERE app = ?", (text_column(app), name)
            )
            connection.execute(
                "UPDATE sources SET options = ? WHERE json_extract(options, '$.app') = ?",
                (json.dumps({"app": app}), name),
            )
            mark_stale(connection, key)
            warn(
                f"it was imported before from {location}; that app's events and marks are now those of {app}"
            )


def bring_snapshot(repository: Path, home: Path) -> Path:
    """Where a repository's own snapshot is: at `home`, after moving there the one that it had under another path."""
    others = [path for path in sorted(home.parent.glob("*.db")) if is_snapshot(path)]
    oldest = _oldest_commit(repository) if others else None
    for other in others if oldest else ():
        # Not opened as a snapshot, which would migrate the files of unrelated repositories.
        with suppress(sqlite3.DatabaseError):
            with closing(sqlite3.connect(other)) as connection:
                rows = connection.execute(_HOLDING_COMMIT, (oldest,)).fetchall()
                [(count,)] = connection.execute("SELECT count(*) FROM apps")
            if count == 1 and rows and not any(_has_commit(Path(row[1]), oldest or "") for row in rows):
                is_in_use = Path(f"{other}-wal").exists()
                return other if is_in_use else other.rename(home)
    return home


def _oldest_commit(path: Path) -> str | None:
    with suppress(InputError), open_repository(path) as repository:  # Reading it will say what is wrong.
        return None if repository.subfolder else repository.oldest_commit()  # Sibling folders share it.
    return None


def _has_commit(path: Path, commit: str) -> bool:
    with suppress(InputError), open_repository(path) as repository:
        return repository.tree_of(commit) is not None
    return False
