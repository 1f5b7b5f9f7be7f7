"""Add events to a snapshot: all of an import, or none of it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.fields import Fields, StoredFields
from refine_replay.model.format import OPTIONAL_KEYS, event_from_record, plain_key, record_from_event
from refine_replay.model.records import Attempt, Completion, Event, Kind
from refine_replay.store.columns import json_column, text_column, time_column
from refine_replay.store.layout import lay_out
from refine_replay.store.reader import stored_event
from refine_replay.store.schema import JUDGED_TABLES
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.tasks import mark_stale
from refine_replay.store.texts import Texts
from refine_replay.store.versions import VersionWriter

_EVENT_COLUMNS = (
    "at",
    "kind",
    "status",
    "parent",
    "restores",
    "model",
    "policy",
    "scope",
    "request",
    "extra",
)
_MOST_PROBLEMS_KEPT = 1000


class ConflictError(InputError):
    """An id came back with other content. Nothing was written for it, so the import may go on."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something imperfect about an event's place in its history."""

    app: str
    id: str
    message: str


class Batch:
    """`problems`, the first of `problem_count`, are those of the new events, known once the import ends."""

    def __init__(self, snapshot: Snapshot, connection: sqlite3.Connection) -> None:
        self.added = self.known = self.completed = self.problem_count = 0
        self.problems: list[Problem] = []
        self._snapshot = snapshot
        self._connection = connection
        self._versions = VersionWriter(snapshot, snapshot.texts)
        self._app_keys: dict[str, int] = {}
        self._grown: dict[int, str] = {}
        self._completed: set[int] = set()
        self._heads: dict[int, str | None] = {}
        self._newest_old_event = snapshot.value("SELECT max(key) FROM events") or 0

    @property
    def apps(self) -> list[str]:
        """The apps that this import has seen."""
        return list(self._app_keys)

    def add(self, event: Event, complete: Completion | None = None) -> bool:
        """Add an event, and say whether it was new. One that `complete` changes keeps its key and its mark."""
        app, columns = self._app_key(event), _event_columns(event)
        stored = self._snapshot.rows(
            f"SELECT key, version, changes, {', '.join(_EVENT_COLUMNS)} FROM events WHERE app = ? AND id = ?",
            (app, text_column(event.id)),
        )
        if stored:
            key = stored[0][0]
            if self._difference(event, stored[0]) and self._complete(app, event, stored[0], complete):
                self.completed += key <= self._newest_old_event
            else:
                self.known += 1
        else:
            key = self._write(app, event, columns)
            self._grown[app] = event.app
            self._heads.setdefault(app, None)  # It may be newer than the head that was stored.
            self.added += 1
        if event.mark:
            changed = self._connection.execute(
                "INSERT INTO marks VALUES (?, ?, ?, ?) ON CONFLICT (event) DO UPDATE SET "
                "state = excluded.state, note = excluded.note, at = excluded.at WHERE excluded.at > marks.at",
                (key, event.mark.state, text_column(event.mark.note), time_column(event.mark.at)),
            )
            if changed.rowcount:
                mark_stale(self._connection, app)
        return not stored

    def check_out(self, app: str, head: str, kinds: Mapping[str, tuple[Kind, str | None]]) -> None:
        """Make `head` the app's live version. `kinds` corrects the kind of stored commits, and what they restore."""
        [(key, old_head)] = self._snapshot.rows(
            "SELECT key, head FROM apps WHERE name = ?", (text_column(app),)
        )
        stored = self._snapshot.rows("SELECT key, id, kind, restores FROM events WHERE app = ?", (key,))
        wrong = [
            (*kinds[commit], event)
            for event, commit, kind, restores in stored
            if kinds.get(commit, (kind, restores)) != (kind, restores)
        ]
        self._connection.executemany("UPDATE events SET kind = ?, restores = ? WHERE key = ?", wrong)
        for table in JUDGED_TABLES:
            self._connection.executemany(f"DELETE FROM {table} WHERE event = ?", [row[-1:] for row in wrong])
        self._heads[key] = head
        if wrong or head != old_head:
            self._grown[key] = app

    def finish(self) -> None:
        for app, name in self._grown.items():
            if app in self._heads:
                self._connection.execute("UPDATE apps SET head = ? WHERE key = ?", (self._heads[app], app))
            for node in lay_out(self._snapshot, app, self._completed):
                if node.problems and node.key > self._newest_old_event:
                    self.problem_count += 1
                    if len(self.problems) < _MOST_PROBLEMS_KEPT:
                        self.problems.append(Problem(name, node.id, "; ".join(node.problems)))
            mark_stale(self._connection, app)

    def _app_key(self, event: Event) -> int:
        if event.app not in self._app_keys:
            name = text_column(event.app)
            key = self._snapshot.value("SELECT key FROM apps WHERE name = ?", (name,))
            if key is None:
                new_app = (name, event.extra.get("synthetic") is True)
                key = self._connection.execute(
                    "INSERT INTO apps (name, synthetic) VALUES (?, ?)", new_app
                ).lastrowid
            self._app_keys[event.app] = key
        return self._app_keys[event.app]

    def _complete(self, app: int, event: Event, row: Sequence[Any], complete: Completion | None) -> bool:
        key = row[0]
        stored = stored_event(self._snapshot, event.app, key)
        if _is_read_anew(stored, event):
            return False
        kept = complete(stored, event) if complete else None
        if kept is None:
            raise ConflictError(
                f"{event.app}/{event.id} is already there with other content:"
                f" its {self._difference(event, row)} differs"
            )
        if kept is stored or not self._difference(kept, row):
            return False
        for table in (*JUDGED_TABLES, "attempts"):
            self._connection.execute(f"DELETE FROM {table} WHERE event = ?", (key,))
        self._connection.execute("DELETE FROM reviews WHERE app = ?", (app,))
        self._write(app, kept, _event_columns(kept), row)
        self._grown[app] = event.app
        self._completed.add(key)
        return True

    def _write(self, app: int, event: Event, columns: list[Any], row: Sequence[Any] | None = None) -> int:
        """Insert the event, or put it in place of the stored `row`."""
        texts = self._snapshot.texts
        outputs = [
            (self._versions.write(app, attempt.output), None, None)
            if isinstance(attempt.output, Mapping)
            else (None, texts.store(attempt.output, None), _stored_answer(attempt, texts))
            for attempt in event.attempts
        ]
        versions = [
            old
            if self._is_stored_as(fields, old)
            else None
            if fields is None
            else self._versions.write(app, fields)
            for fields, old in zip(
                (event.fields, event.changes), row[1:3] if row else (None, None), strict=True
            )
        ]
        names = f"version, changes, {', '.join(_EVENT_COLUMNS)}"
        if row:
            key = row[0]
            update = f"UPDATE events SET ({names}) = (?{', ?' * 11}) WHERE key = ?"
            self._connection.execute(update, (*versions, *columns, key))
        else:
            insert = f"INSERT INTO events (app, id, {names}) VALUES (?{', ?' * 13})"
            key = self._connection.execute(
                insert, (app, text_column(event.id), *versions, *columns)
            ).lastrowid
        for number, (attempt, output) in enumerate(zip(event.attempts, outputs, strict=True), 1):
            values = (key, number, *_attempt_columns(attempt), *output)
            self._connection.execute(f"INSERT INTO attempts VALUES (?{', ?' * 10})", values)
        return int(key)

    def _difference(self, event: Event, row: Sequence[Any]) -> str | None:
        key, version, changes, *stored_columns = row
        for name, new, old in zip(_EVENT_COLUMNS, _event_columns(event), stored_columns, strict=True):
            if new != old:
                return {"at": "time", "extra": "set of unknown keys"}.get(name, name)
        if not (self._is_stored_as(event.fields, version) and self._is_stored_as(event.changes, changes)):
            return "code"
        stored = self._snapshot.rows("SELECT * FROM attempts WHERE event = ? ORDER BY number", (key,))
        if len(stored) != len(event.attempts):
            return "number of attempts"
        key_of = self._snapshot.texts.key_of
        for attempt, (_, number, *described, output, unusable, answer) in zip(
            event.attempts, stored, strict=True
        ):
            if isinstance(attempt.output, Mapping):
                is_same = self._is_stored_as(attempt.output, output)
            elif attempt.answer is not None:
                is_same = answer is not None and key_of(attempt.answer) == answer
            else:
                is_same = output is None and answer is None and key_of(attempt.output) == unusable
            if not is_same or described != _attempt_columns(attempt):
                return f"attempt {number}"
        return None

    def _is_stored_as(self, fields: Fields | None, version: int | None) -> bool:
        if fields is None or version is None:
            return fields is None and version is None
        refs, texts = self._snapshot.versions.refs(version), self._snapshot.texts
        if isinstance(fields, StoredFields) and fields.load == texts.load:
            return fields.refs == refs
        return refs.keys() == fields.keys() and all(
            (isinstance(value, str) and texts.load(refs[name]) == value) or texts.key_of(value) == refs[name]
            for name, value in fields.items()
        )


@contextmanager
def importing(snapshot: Snapshot) -> Iterator[Batch]:
    try:
        with snapshot.writing() as connection:
            batch = Batch(snapshot, connection)
            yield batch
            batch.finish()
    except BaseException:
        snapshot.clear_caches()  # They may hold keys that the rollback has freed.
        raise


def _stored_answer(attempt: Attempt, texts: Texts) -> int | None:
    return None if attempt.answer is None else texts.store(attempt.answer, None)


def _is_read_anew(stored: Event, event: Event) -> bool:
    """Format 1 stored `changes` and `answer` as a user's own keys, and such an event keeps that meaning."""
    extras = [stored.extra, *(attempt.extra for attempt in stored.attempts)]
    if not any(plain_key(key) in OPTIONAL_KEYS for extra in extras for key in extra):
        return False
    return event_from_record(record_from_event(stored)) == replace(event, mark=None)


def _event_columns(event: Event) -> list[Any]:
    return [
        time_column(event.at),
        event.kind,
        event.status,
        text_column(event.parent),
        text_column(event.restores),
        text_column(event.model),
        event.policy,
        None if event.scope is None else json.dumps(event.scope),
        text_column(event.request),
        json_column(event.extra),
    ]


def _attempt_columns(attempt: Attempt) -> list[Any]:
    return [
        text_column(attempt.step),
        attempt.truncated,
        json_column(attempt.errors),
        attempt.input_tokens,
        attempt.output_tokens,
        json_column(attempt.extra),
    ]
