"""Stored flags and incidents, and what a review of an app reads to find them."""

import hashlib
import sqlite3
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from refine_replay.model.incidents import FLAG_KINDS, Flag, Incident
from refine_replay.model.records import Kind, MarkState, Status
from refine_replay.model.verdicts import RuleName, Verdict
from refine_replay.store.columns import text_column, time_column
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.timeline import app_key

_INCIDENTS = """
    SELECT urgency, lost, kind, state, i.events, first_event, worst_event, i.first_at, i.last_at, i.model,
        summary, mark, note, standing, today, coalesce(cause_event, worst_event), name, i.key
    FROM incidents i JOIN apps ON apps.key = i.app
"""
_OF_APP = "incident IN (SELECT key FROM incidents WHERE app = ? AND rule = ?)"
WORST_FIRST = "i.urgency DESC, i.lost DESC, i.last_at DESC"


class Reviewed(NamedTuple):
    """The little that a review needs of every event; the rest is read only for those that went wrong."""

    key: int
    id: str
    at: str
    kind: Kind
    status: Status
    model: str | None
    anchor: int | None
    size: int | None
    live: bool
    undone: bool
    verdict: Verdict | None
    lost: int | None
    mark: MarkState | None
    note: str | None


class Review(NamedTuple):
    """The incidents that were found in an app's `events`, and the `digest_of` those events if there are any."""

    incidents: list[tuple[Incident, list[Flag]]]
    events: int
    digest: bytes | None


class LastReview(NamedTuple):
    """It saw the app's first `events`. `breaking` has the flags of those that it blamed for a live fault."""

    events: int
    breaking: dict[int, Flag]


def events_to_review(snapshot: Snapshot, app: int, rule: RuleName) -> list[Reviewed]:
    rows = snapshot.rows(
        "SELECT e.key, id, e.at, kind, status, model, anchor, size, live, undone, verdict, lost, state, note "
        "FROM timeline t JOIN events e ON e.key = t.event LEFT JOIN marks ON marks.event = t.event "
        "LEFT JOIN verdicts v ON v.event = t.event AND rule = ? WHERE t.app = ? ORDER BY seq",
        (rule, app),
    )
    return list(map(Reviewed._make, rows))


def digest_of(events: Sequence[Reviewed], revisions: object) -> bytes:
    """Of all that blame depends on, which marks are not part of."""
    return hashlib.sha256(repr((revisions, [event[:-2] for event in events])).encode()).digest()


def last_review(
    snapshot: Snapshot, app: int, rule: RuleName, events: Sequence[Reviewed], revisions: object
) -> LastReview | None:
    """None unless what it went by is still the start of `events`."""
    for count, digest in snapshot.rows(
        "SELECT events, digest FROM reviews WHERE app = ? AND rule = ?", (app, rule)
    ):
        if digest == digest_of(events[:count], revisions):
            flags = _flags(snapshot, f"{_OF_APP} AND standing = 'breaks'", (app, rule))
            return LastReview(count, {flag.event: flag for flag in flags})
    return None


def store_review(connection: sqlite3.Connection, app: int, review: Review, rule: RuleName) -> None:
    connection.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?)", (app, rule, *review[1:]))
    of_app = "FROM incidents WHERE app = ? AND rule = ?"
    connection.execute(f"DELETE FROM flags WHERE incident IN (SELECT key {of_app})", (app, rule))
    connection.execute(f"DELETE {of_app}", (app, rule))
    for found, flags in review.incidents:
        rank = (found.urgency, found.lost, found.kind, found.state)
        span = (
            found.events,
            found.first_event,
            found.worst_event,
            *map(time_column, (found.first_at, found.last_at)),
        )
        words = (found.model, text_column(found.summary), found.mark, found.note)
        today = (found.standing, text_column(found.today), found.cause_event)
        key = connection.execute(
            f"INSERT INTO incidents VALUES (NULL{', ?' * 18})", (rule, app, *rank, *span, *words, *today)
        ).lastrowid
        connection.executemany(
            f"INSERT INTO flags VALUES (?{', ?' * 10})",
            [
                (
                    *(f.event, rule, f.kind, f.state, f.lost, text_column(f.summary), f.mended_by, key),
                    *(f.standing, text_column(f.today), text_column(f.preview)),
                )
                for f in flags
            ],
        )


def incident(snapshot: Snapshot, key: int) -> Incident | None:
    """None if a later review has replaced it."""
    return next(iter(_incidents(snapshot, "i.key = ?", (key,))), None)


def incidents_of(snapshot: Snapshot, app: str, rule: RuleName, *, most: int = -1) -> list[Incident]:
    """An app's incidents, worst first."""
    of_app = (
        f"i.app = ? AND +rule = ? ORDER BY {WORST_FIRST} LIMIT ?"  # The + keeps SQLite on the index by app.
    )
    return _incidents(snapshot, of_app, (app_key(snapshot, app), rule, most))


def incident_with(snapshot: Snapshot, event: int, rule: RuleName) -> Incident | None:
    holding = f"i.key IN (SELECT incident FROM flags WHERE event = ? AND rule = ?) ORDER BY {WORST_FIRST}"
    return next(iter(_incidents(snapshot, holding, (event, rule))), None)


def flags_in(snapshot: Snapshot, incident: Incident) -> list[Flag]:
    return _flags(snapshot, "incident = ?", (incident.key,))


def flags_of(snapshot: Snapshot, app: str, rule: RuleName) -> list[Flag]:
    """An app's flags, in the order of its events."""
    return _flags(snapshot, _OF_APP, (app_key(snapshot, app), rule))


def flags_on(snapshot: Snapshot, event: int, rule: RuleName) -> list[Flag]:
    """Gravest first."""
    flags = _flags(snapshot, "event = ? AND rule = ?", (event, rule))
    return sorted(flags, key=lambda flag: FLAG_KINDS.index(flag.kind))


def _flags(snapshot: Snapshot, condition: str, parameters: Sequence[Any]) -> list[Flag]:
    rows = snapshot.rows(
        "SELECT event, kind, state, lost, summary, mended_by, standing, today, preview "
        f"FROM flags JOIN timeline USING (event) WHERE {condition} ORDER BY seq, kind",
        parameters,
    )
    return [Flag(*row) for row in rows]


def _incidents(snapshot: Snapshot, condition: str, parameters: Sequence[Any]) -> list[Incident]:
    found = []
    for row in snapshot.rows(f"{_INCIDENTS} WHERE {condition}", parameters):
        values: list[Any] = [*row[:7], *map(datetime.fromisoformat, row[7:9]), *row[9:]]
        found.append(Incident(*values))
    return found
