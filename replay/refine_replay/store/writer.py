"""Add events to a snapshot: all of an import, or none of it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.fields import Fields
from refine_replay.model.records import Attempt, Event, Kind
from refine_replay.store.columns import json_column, text_column, time_column
from refine_replay.store.layout import lay_out
from refine_replay.store.schema import JUDGED_TABLES
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.tasks import mark_stale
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
        self.added = self.known = self.problem_count = 0
        self.problems: list[Problem] = []
        self._snapshot = snapshot
        self._connection = connection
        self._versions = VersionWriter(snapshot, snapshot.texts)
        self._app_keys: dict[str, int] = {}
        self._grown: dict[int, str] = {}
        self._heads: dict[int, str] = {}
        self._newest_old_event = snapshot.value("SELECT max(key) FROM events") or 0

    @property
    def apps(self) -> list[str]:
        """The apps that this import has seen."""
        return list(self._app_keys)

    def add(self, event: Event) -> bool:
        """Add an event, and say whether it was new."""
        app, columns = self._app_key(event), _event_columns(event)
        stored = self._snapshot.rows(
            f"SELECT key, version, {', '.join(_EVENT_COLUMNS)} FROM events WHERE app = ? AND id = ?",
            (app, text_column(event.id)),
        )
        if stored:
            key, version, *stored_columns = stored[0]
            if difference := self._difference(event, columns, key, version, stored_columns):
                raise ConflictError(
                    f"{event.app}/{event.id} is already there with other content: its {difference} differs"
                )
            self.known += 1
        else:
            key = self._insert(app, event, columns)
            self._grown[app] = event.app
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
            # Events from a source that names no head may be newer than the head that was stored.
            self._connection.execute("UPDATE apps SET head = ? WHERE key = ?", (self._heads.get(app), app))
            for node in lay_out(self._snapshot, app):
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

    def _insert(self, app: int, event: Event, columns: list[Any]) -> int:
        outputs = [
            (self._versions.write(app, attempt.output), None)
            if isinstance(attempt.output, Mapping)
            else (None, self._snapshot.texts.store(attempt.output, None))
            for attempt in event.attempts
        ]
        version = None if event.fields is None else self._versions.write(app, event.fields)
        key = self._connection.execute(
            f"INSERT INTO events (app, id, version, {', '.join(_EVENT_COLUMNS)}) VALUES (?{', ?' * 12})",
            (app, text_column(event.id), version, *columns),
        ).lastrowid
        assert key is not None
        for number, (attempt, output) in enumerate(zip(event.attempts, outputs, strict=True), 1):
            row = (key, number, *_attempt_columns(attempt), *output)
            self._connection.execute(f"INSERT INTO attempts VALUES (?{', ?' * 9})", row)
        return key

    def _difference(
        self, event: Event, columns: list[Any], key: int, version: int | None, stored_columns: list[Any]
    ) -> str | None:
        for name, new, old in zip(_EVENT_COLUMNS, columns, stored_columns, strict=True):
            if new != old:
                return {"at": "time", "extra": "set of unknown keys"}.get(name, name)
        if not self._is_stored_as(event.fields, version):
            return "code"
        stored = self._snapshot.rows("SELECT * FROM attempts WHERE event = ? ORDER BY number", (key,))
        if len(stored) != len(event.attempts):
            return "number of attempts"
        for attempt, (_, number, *described, output, unusable) in zip(event.attempts, stored, strict=True):
            if isinstance(attempt.output, Mapping):
                is_same = self._is_stored_as(attempt.output, output)
            else:
                is_same = output is None and self._snapshot.texts.key_of(attempt.output) == unusable
            if not is_same or described != _attempt_columns(attempt):
                return f"attempt {number}"
        return None

    def _is_stored_as(self, fields: Fields | None, version: int | None) -> bool:
        if fields is None or version is None:
            return fields is None and version is None
        refs, texts = self._snapshot.versions.refs(version), self._snapshot.texts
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
