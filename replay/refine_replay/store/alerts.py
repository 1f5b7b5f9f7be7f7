"""Which open incidents `watch` has noticed, and the alerts that it has yet to deliver.

An incident gets a new key with each review, so it is known by the flags in it that still stand.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from refine_replay.errors import InputError
from refine_replay.model.incidents import OPEN_FROM, Incident
from refine_replay.model.verdicts import RuleName
from refine_replay.store.incidents import WORST_FIRST, incident
from refine_replay.store.snapshot import Snapshot


class Alert(NamedTuple):
    key: int
    row: dict[str, Any]
    is_printed: bool


@contextmanager
def sole_watcher(snapshot: Snapshot) -> Iterator[None]:
    """Two would tell of everything twice. SQLite's lock on an empty file ends with the process, on any system."""
    if snapshot.read_only:
        raise InputError(f"{snapshot.path} is read-only, so it cannot keep track of what was told")
    lock = f"{snapshot.path.resolve()}-watch"
    with snapshot.explained_errors(), closing(sqlite3.connect(lock, timeout=1)) as connection:
        try:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(f"another watch is running on {snapshot.path}") from None
        yield


def notice_incidents(
    snapshot: Snapshot, rule: RuleName, describe: Callable[[Incident], Mapping[str, Any]] | None
) -> None:
    """Queue an alert for each incident that has opened since the last call; with no `describe`, for none.

    One that has closed is forgotten, so it is news if it opens again.
    """
    with snapshot.reading():
        noticed = set(snapshot.rows("SELECT event, kind FROM noticed_flags WHERE rule = ?", (rule,)))
        standing: dict[int, set[tuple[int, str]]] = {}
        for key, event, kind in snapshot.rows(
            "SELECT i.key, f.event, f.kind FROM incidents i JOIN flags f ON f.incident = i.key "
            "WHERE i.rule = ? AND urgency >= ? AND f.state = 'standing' "
            f"ORDER BY {WORST_FIRST}",
            (rule, OPEN_FROM),
        ):
            standing.setdefault(key, set()).add((event, kind))
        opened = [incident(snapshot, key) for key, flags in standing.items() if flags.isdisjoint(noticed)]
        alerts = [(found.worst_event, json.dumps(describe(found))) for found in opened if found and describe]
    now = set().union(*standing.values())
    if now != noticed:
        with snapshot.writing() as connection:
            connection.executemany("INSERT INTO alerts VALUES (NULL, ?, ?, 0)", alerts)
            connection.execute("DELETE FROM noticed_flags WHERE rule = ?", (rule,))
            connection.executemany(
                "INSERT INTO noticed_flags VALUES (?, ?, ?)", [(*flag, rule) for flag in now]
            )


def waiting_alerts(snapshot: Snapshot) -> list[Alert]:
    rows = snapshot.rows("SELECT key, row, printed FROM alerts ORDER BY key")
    return [Alert(key, json.loads(row), bool(printed)) for key, row, printed in rows]


def mark_printed(snapshot: Snapshot, alert: Alert) -> None:
    with snapshot.writing() as connection:
        connection.execute("UPDATE alerts SET printed = 1 WHERE key = ?", (alert.key,))


def mark_delivered(snapshot: Snapshot, alert: Alert) -> None:
    with snapshot.writing() as connection:
        connection.execute("DELETE FROM alerts WHERE key = ?", (alert.key,))
