"""Read events with their code."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from refine_replay.errors import InputError
from refine_replay.model.entries import Entry
from refine_replay.model.fields import StoredFields
from refine_replay.model.records import Anchor, Attempt, Event
from refine_replay.store.columns import from_json
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.timeline import entries

_MOST_PASSED_LISTED = 100


def code_of(snapshot: Snapshot, key: int) -> StoredFields | None:
    """The whole version that an event left, with no sentinels; None if it left none."""
    rows = snapshot.rows("SELECT version, inherited FROM timeline WHERE event = ? AND version", (key,))
    return snapshot.versions.fields(*rows[0]) if rows else None


def version_of(snapshot: Snapshot, entry: Entry) -> StoredFields:
    fields = code_of(snapshot, entry.key)
    if fields is None:
        what = "failed refine" if entry.status == "failed" else entry.kind
        raise InputError(f"{entry.app}/{entry.short_id} is a {what} and has no code of its own")
    return fields


def anchor_of(snapshot: Snapshot, entry: Entry) -> Anchor | None:
    fields = code_of(snapshot, entry.anchor) if entry.anchor else None
    if fields is None or entry.anchor_id is None:
        return None
    return Anchor(entry.anchor_id, fields, _passed(snapshot, entry))


def recorded(snapshot: Snapshot, entry: Entry) -> tuple[Event, Anchor | None]:
    """What `replay` takes: the event, with its stored fields resolved, and its anchor."""
    event = stored_event(snapshot, entry.app, entry.key)
    return replace(event, fields=code_of(snapshot, entry.key), changes=None, mark=entry.mark), anchor_of(
        snapshot, entry
    )


def events(snapshot: Snapshot, app: str) -> Iterator[Event]:
    """An app's events in order, exactly as imported, with their marks."""
    return (_as_imported(snapshot, entry) for entry in entries(snapshot, app))


def previous_tokens(snapshot: Snapshot, entry: Entry) -> tuple[str, int | None, int | None] | None:
    """The id, and the last attempt's input and output tokens, of the published refine before this one."""
    rows = snapshot.rows(
        "SELECT e.id, input_tokens, output_tokens FROM events e LEFT JOIN attempts ON event = e.key "
        "WHERE e.key = (SELECT event FROM timeline WHERE app = (SELECT app FROM events WHERE key = ?) "
        "AND seq < ? AND label IS NOT NULL ORDER BY seq DESC LIMIT 1) ORDER BY number DESC LIMIT 1",
        (entry.key, entry.seq),
    )
    return rows[0] if rows else None


def _passed(snapshot: Snapshot, entry: Entry) -> tuple[str, ...]:
    passed: list[str] = []
    key = entry.key
    while len(passed) < _MOST_PASSED_LISTED:
        [(key, event_id)] = snapshot.rows(
            "SELECT p.key, p.id FROM events e JOIN timeline t ON t.event = e.key JOIN events p ON p.key = "
            "coalesce((SELECT key FROM events WHERE app = e.app AND id = e.parent), "
            "(SELECT event FROM timeline WHERE app = t.app AND seq = t.seq - 1)) WHERE e.key = ?",
            (key,),
        )
        if key == entry.anchor:
            break
        passed.append(event_id)
    return tuple(passed)


def attempts_of(snapshot: Snapshot, key: int) -> tuple[Attempt, ...]:
    rows = snapshot.rows(
        "SELECT step, truncated, errors, input_tokens, output_tokens, extra, version, unusable, answer "
        "FROM attempts WHERE event = ? ORDER BY number",
        (key,),
    )
    return tuple(
        Attempt(
            dict(snapshot.versions.fields(output)) if output else snapshot.texts.load(unusable),
            tuple(from_json(errors, ())),
            step,
            bool(truncated),
            tokens_in,
            tokens_out,
            from_json(extra, {}),
            None if answer is None else snapshot.texts.load(answer),
        )
        for step, truncated, errors, tokens_in, tokens_out, extra, output, unusable, answer in rows
    )


def stored_event(snapshot: Snapshot, app: str, key: int) -> Event:
    """An event as it was imported, without its mark. Its fields are read only when asked for."""
    [
        (event_id, at, kind, parent, version, restores, status, model, request, scope, policy, extra, changes)
    ] = snapshot.rows(
        "SELECT id, at, kind, parent, version, restores, status, model, request, scope, policy, extra, changes "
        "FROM events WHERE key = ?",
        (key,),
    )
    return Event(
        app,
        event_id,
        datetime.fromisoformat(at),
        kind,
        parent,
        snapshot.versions.fields(version) if version else None,
        restores,
        status,
        model,
        request,
        None if scope is None else tuple(json.loads(scope)),
        policy,
        attempts_of(snapshot, key),
        from_json(extra, {}),
        changes=snapshot.versions.fields(changes) if changes else None,
    )


def _as_imported(snapshot: Snapshot, entry: Entry) -> Event:
    event = stored_event(snapshot, entry.app, entry.key)
    fields, changes = (None if held is None else dict(held) for held in (event.fields, event.changes))
    return replace(event, fields=fields, changes=changes, mark=entry.mark)
