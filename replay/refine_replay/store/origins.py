"""Where a snapshot's events came from, so that they can be fetched again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from refine_replay.store.columns import text_column, time_column
from refine_replay.store.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Source:
    """`location` and `options` never hold a password. `cursor` is any JSON that says how far it was read."""

    location: str
    options: Mapping[str, Any]
    cursor: Any
    imported_at: datetime


class Part(NamedTuple):
    """The newest `read` of the `total` commits of the repository at `location`."""

    location: str
    read: int
    total: int


def partly_read(snapshot: Snapshot) -> Part | None:
    """A repository whose older commits have yet to be imported."""
    for location, unread, total in snapshot.rows(
        "SELECT location, json_extract(cursor, '$.unread') AS unread, json_extract(cursor, '$.total') "
        "FROM sources WHERE unread AND json_extract(cursor, '$.head') IS NOT NULL"
    ):
        return Part(location, total - unread, total)
    return None


def sole_repository(snapshot: Snapshot) -> str | None:
    """The name of the snapshot's app, if it has no other and this one is a repository."""
    apps = snapshot.rows("SELECT name, head FROM apps LIMIT 2")
    return apps[0][0] if len(apps) == 1 and apps[0][1] else None


def sources(snapshot: Snapshot) -> list[Source]:
    rows = snapshot.rows("SELECT location, options, cursor, imported_at FROM sources ORDER BY key")
    return [
        Source(location, json.loads(options), json.loads(cursor), datetime.fromisoformat(at))
        for location, options, cursor, at in rows
    ]


def remember_source(
    snapshot: Snapshot, location: str, options: Mapping[str, Any], cursor: Any = None
) -> None:
    """Call it inside `importing`, so that the cursor moves only if the events are kept."""
    now = time_column(datetime.now(UTC))
    with snapshot.writing() as connection:
        connection.execute(
            "INSERT INTO sources VALUES (NULL, ?, ?, ?, ?) ON CONFLICT (location, options) "
            "DO UPDATE SET cursor = excluded.cursor, imported_at = excluded.imported_at",
            (text_column(location), json.dumps(options, sort_keys=True), json.dumps(cursor), now),
        )


def forget_other_readings(snapshot: Snapshot, location: str, options: Mapping[str, Any]) -> None:
    """Drop the other ways in which the same records were read, which fetching again would bring back."""

    def records(given: Mapping[str, Any]) -> tuple[str | None, list[str]]:
        return given.get("app"), given.get("query", "").lower().partition("from")[2].split()

    with snapshot.writing() as connection:
        for key, stored in snapshot.rows(
            "SELECT key, options FROM sources WHERE location = ?", (text_column(location),)
        ):
            if records(json.loads(stored)) == records(options):
                connection.execute("DELETE FROM sources WHERE key = ?", (key,))


def reach(snapshot: Snapshot) -> datetime | None:
    """The time of the newest event."""
    newest = snapshot.value("SELECT max(last_at) FROM apps")
    return datetime.fromisoformat(newest) if newest else None
