"""Which apps each kind of derived data is out of date for, so that finding out costs nothing."""

import sqlite3

from refine_replay.store.snapshot import Snapshot


def is_current(snapshot: Snapshot, task: str, stamp: str) -> bool:
    """`stamp` names all that the task's results depend on besides the events, such as a rule's revision."""
    is_stale = snapshot.value("SELECT 1 FROM stale WHERE task = ? LIMIT 1", (task,))
    return not is_stale and _stamp_of(snapshot, task) == stamp


def stale_apps(snapshot: Snapshot, task: str, stamp: str) -> list[int]:
    """The apps that the task has yet to do: all of them, if its stamp has changed."""
    if _stamp_of(snapshot, task) != stamp:
        with snapshot.writing(derived=True) as connection:
            connection.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?)", (task, stamp))
            connection.execute("INSERT OR IGNORE INTO stale SELECT ?, key FROM apps", (task,))
    return [app for (app,) in snapshot.rows("SELECT app FROM stale WHERE task = ?", (task,))]


def mark_stale(connection: sqlite3.Connection, app: int) -> None:
    connection.execute("INSERT OR IGNORE INTO stale SELECT name, ? FROM tasks", (app,))
    connection.execute("UPDATE apps SET changes = changes + 1 WHERE key = ?", (app,))


def change_counts(snapshot: Snapshot) -> dict[int, int]:
    """Read these before working on apps, and write an app's results only if it `is_unchanged`."""
    return dict(snapshot.rows("SELECT key, changes FROM apps WHERE key IN (SELECT app FROM stale)"))


def is_unchanged(snapshot: Snapshot, app: int, counts: dict[int, int]) -> bool:
    return bool(snapshot.value("SELECT changes = ? FROM apps WHERE key = ?", (counts.get(app), app)))


def mark_done(connection: sqlite3.Connection, task: str, app: int) -> None:
    connection.execute("DELETE FROM stale WHERE task = ? AND app = ?", (task, app))


def _stamp_of(snapshot: Snapshot, task: str) -> str | None:
    stamp: str | None = snapshot.value("SELECT stamp FROM tasks WHERE name = ?", (task,))
    return stamp
