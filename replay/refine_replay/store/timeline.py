"""Find apps and events, and read them without their code."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.entries import Entry
from refine_replay.model.records import Mark
from refine_replay.store.columns import from_json, text_column
from refine_replay.store.snapshot import Snapshot
from refine_replay.wording import short_id

_SELECT = """
    SELECT e.key, apps.name, e.id, t.seq, e.at, e.kind, e.status, e.model, e.request, e.policy, e.extra,
        t.anchor, anchor.id, anchor_place.size, t.restored, e.restores, t.size, t.label, t.undone, t.live,
        t.problem, (SELECT count(*) FROM attempts WHERE event = e.key), marks.state, marks.note, marks.at
    FROM timeline t JOIN events e ON e.key = t.event JOIN apps ON apps.key = t.app
        LEFT JOIN events anchor ON anchor.key = t.anchor
        LEFT JOIN timeline anchor_place ON anchor_place.event = t.anchor
        LEFT JOIN marks ON marks.event = e.key
"""
_LAST_CHARACTER = "\U0010ffff"


def app_names(snapshot: Snapshot) -> list[str]:
    return [name for (name,) in snapshot.rows("SELECT name FROM apps ORDER BY name")]


def has_app(snapshot: Snapshot, app: str) -> bool:
    return bool(snapshot.value("SELECT 1 FROM apps WHERE name = ?", (text_column(app),)))


def app_key(snapshot: Snapshot, app: str) -> int:
    key: int | None = snapshot.value("SELECT key FROM apps WHERE name = ?", (text_column(app),))
    if key is None:
        from difflib import get_close_matches

        names = app_names(snapshot)
        hints = get_close_matches(app, names[:5000]) or names[:5]
        raise InputError(f"there is no app {app!r} in {snapshot.path}" + _hint("; it has", hints, len(names)))
    return key


def event_ids(snapshot: Snapshot, app: str) -> set[str]:
    rows = snapshot.rows(
        "SELECT id FROM events JOIN apps ON apps.key = app WHERE name = ?", (text_column(app),)
    )
    return {event_id for (event_id,) in rows}


def entry(snapshot: Snapshot, key: int) -> Entry:
    found = entries_where(snapshot, "t.event = ?", (key,))
    if not found:
        raise InputError("that event is no longer in the snapshot")
    return found[0]


def entries(snapshot: Snapshot, app: str, start: int = 0, count: int = 1 << 62) -> list[Entry]:
    """An app's events in order, from position `start`."""
    window = (app_key(snapshot, app), start, start + count)
    return entries_where(snapshot, "t.app = ? AND t.seq >= ? AND t.seq < ? ORDER BY t.seq", window)


def live_version(snapshot: Snapshot, app: str) -> Entry | None:
    """What the app's users have today: a repository's HEAD, or the newest version. None after a clear."""
    newest = "t.app = ? AND t.live AND t.size IS NOT NULL ORDER BY t.seq DESC LIMIT 1"
    return next(iter(entries_where(snapshot, newest, (app_key(snapshot, app),))), None)


def entries_where(snapshot: Snapshot, condition: str, parameters: Sequence[Any]) -> list[Entry]:
    return [_entry(*row) for row in snapshot.rows(f"{_SELECT} WHERE {condition}", parameters)]


def find(snapshot: Snapshot, reference: str, *, app: str | None = None) -> Entry:
    """The event that an id, a unique prefix or `APP/ID` names. A bare id is looked for in `app` first."""
    reference = text_column(reference) or ""
    named_app, slash, tail = reference.rpartition("/")
    readings: list[tuple[str | None, str]] = [(named_app, tail)] if slash else []
    readings += [(app, reference), (None, reference)] if app else [(None, reference)]
    for in_app, wanted in readings:
        for upper in (wanted, wanted + _LAST_CHARACTER) if wanted else ():
            scope = "AND e.app = (SELECT key FROM apps WHERE name = ?)" if in_app is not None else ""
            found = snapshot.rows(
                f"SELECT e.key, name, id FROM events e JOIN apps ON apps.key = e.app "
                f"WHERE id BETWEEN ? AND ? {scope} LIMIT 4",
                (wanted, upper, in_app) if scope else (wanted, upper),
            )
            if len(found) == 1:
                return entry(snapshot, found[0][0])
            if found:
                names = [f"{name}/{short_id(event_id)}" for _, name, event_id in found]
                raise InputError(
                    f"the id {reference!r} is ambiguous" + _hint(": it fits", names[:3], len(names))
                )
    if slash:
        app_key(snapshot, named_app)
    raise InputError(f"there is no event with the id {reference!r} in {snapshot.path}")


def _hint(lead: str, names: list[str], total: int) -> str:
    return f"{lead} {', '.join(names)}{' and more' if total > len(names) else ''}" if names else ""


def _entry(*row: Any) -> Entry:
    values: list[Any] = list(row[:-3])
    state, note, marked_at = row[-3:]
    values[4], values[10] = datetime.fromisoformat(row[4]), from_json(row[10], {})
    values[18], values[19] = bool(row[18]), bool(row[19])
    values.append(Mark(state, note, datetime.fromisoformat(marked_at)) if state else None)
    return Entry(*values)
