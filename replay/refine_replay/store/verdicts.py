"""Stored verdicts: what has yet to be judged, and what was found."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from refine_replay.model.fields import OTHER_FILES, StoredFields
from refine_replay.model.incidents import Standing
from refine_replay.model.lineage import Label
from refine_replay.model.verdicts import Judgement, RuleName, Verdict
from refine_replay.store.columns import text_column, time_column
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.texts import UNKNOWN_KEY
from refine_replay.store.timeline import app_key

# Saves are judged too, but only refines are listed and counted.
SAVES = "SELECT key FROM events WHERE kind = 'save'"


class Span(NamedTuple):
    """The events of an app from position `start`, up to but not including `stop`."""

    app: int
    start: int
    stop: int


class Edit(NamedTuple):
    """A published refine or save. `is_partial`: some of its code, or its anchor's, is not in the history."""

    event: int
    parent: StoredFields | None
    output: StoredFields | None
    is_partial: bool
    problem: str | None


class PackedVerdict(NamedTuple):
    """A judgement as the rows that store it, which is cheap to send between processes."""

    row: tuple[int, str, int, str, int, str]
    name_checks: list[tuple[int, str, int, int, int, int]]


class Scanned(NamedTuple):
    app: str
    id: str
    at: str
    model: str | None
    label: Label
    undone: bool
    verdict: Verdict
    request: str | None
    judgement_json: str
    standing: Standing | None
    today: str | None

    @property
    def judgement(self) -> Judgement:
        return Judgement.from_json(json.loads(self.judgement_json))


def event_counts(snapshot: Snapshot, apps: Iterable[int]) -> dict[int, int]:
    listed = json.dumps(list(apps))
    return dict(
        snapshot.rows("SELECT key, events FROM apps WHERE key IN (SELECT value FROM json_each(?))", (listed,))
    )


def unjudged(snapshot: Snapshot, span: Span, rule: RuleName, revision: int) -> Iterator[Edit]:
    for event, version, inherited, base, base_inherited, anchor_unknown, problem, label in snapshot.rows(
        "SELECT t.event, t.version, t.inherited, a.version, a.inherited, t.anchor_unknown, t.problem, t.label "
        "FROM timeline t LEFT JOIN timeline a ON a.event = t.anchor "
        "WHERE t.app = ? AND t.seq >= ? AND t.seq < ? AND (t.label IS NOT NULL "
        f"OR t.event IN ({SAVES}) AND t.version AND t.anchor) AND NOT EXISTS "
        "(SELECT 1 FROM verdicts WHERE event = t.event AND rule = ? AND revision = ?) ORDER BY t.seq",
        (*span, rule, revision),
    ):
        parent = snapshot.versions.fields(base, base_inherited) if base else None
        output = snapshot.versions.fields(version, inherited) if version else None
        if label is None and output and OTHER_FILES in output:
            continue  # A save in an agent's log is only the files as the agent found them.
        has_unknown_field = any(
            held and side is not None and UNKNOWN_KEY in side.refs.values()
            for held, side in ((base_inherited, parent), (inherited, output))
        )
        yield Edit(event, parent, output, bool(anchor_unknown) or has_unknown_field, problem)


def pack(event: int, judgement: Judgement) -> PackedVerdict:
    whole = json.dumps(judgement.as_json(), separators=(",", ":"))
    name_checks = [
        (event, check.field, check.names_kept, check.names_total, check.size_before, check.size_after)
        for check in (judgement.checked if judgement.rule == "names-size" else ())
    ]
    return PackedVerdict(
        (event, judgement.rule, judgement.revision, judgement.verdict, judgement.lost, whole), name_checks
    )


def store_verdicts(connection: sqlite3.Connection, app: int, verdicts: list[PackedVerdict]) -> None:
    connection.executemany(
        "INSERT OR REPLACE INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        [verdict.row for verdict in verdicts],
    )
    connection.executemany(
        "INSERT OR REPLACE INTO name_checks VALUES (?, ?, ?, ?, ?, ?)",
        [check for verdict in verdicts for check in verdict.name_checks],
    )


def judgement_of(snapshot: Snapshot, event: int, rule: RuleName) -> Judgement | None:
    stored = snapshot.value("SELECT judgement FROM verdicts WHERE event = ? AND rule = ?", (event, rule))
    return Judgement.from_json(json.loads(stored)) if stored else None


def model_names(snapshot: Snapshot) -> list[str]:
    return [
        name for (name,) in snapshot.rows("SELECT DISTINCT model FROM events WHERE model > '' ORDER BY 1")
    ]


def scanned(
    snapshot: Snapshot,
    rule: RuleName,
    *,
    app: str | None = None,
    model: str | None = None,
    since: datetime | None = None,
) -> Iterator[Scanned]:
    """The judged refines, app by app and in order."""
    wanted = {
        "apps.key = ?": None if app is None else app_key(snapshot, app),
        "e.model = ?": text_column(model),
        "e.at >= ?": since and time_column(since),
    }
    conditions = {condition: value for condition, value in wanted.items() if value is not None}
    rows = snapshot.stream(
        "SELECT apps.name, e.id, e.at, e.model, t.label, t.undone, v.verdict, e.request, v.judgement, "
        "f.standing, f.today "
        "FROM apps CROSS JOIN timeline t ON t.app = apps.key CROSS JOIN events e ON e.key = t.event "
        "CROSS JOIN verdicts v ON v.event = t.event "
        "LEFT JOIN flags f ON f.event = t.event AND f.rule = v.rule AND f.kind = v.verdict "
        f"WHERE {' AND '.join(['v.rule = ?', *conditions])} "
        "AND t.label IS NOT NULL ORDER BY apps.name, t.seq",
        (rule, *conditions.values()),
    )
    return map(Scanned._make, rows)
