"""One narrow row for each refine, so that any count over the fleet is a condition on a single table."""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from refine_replay.model.lineage import Label
from refine_replay.model.verdicts import RuleName
from refine_replay.store.columns import text_column, time_column
from refine_replay.store.measures import NO_MODEL, Measure, Observation, Selection, Shrunk
from refine_replay.store.snapshot import Snapshot

CONDITIONS: dict[Measure, str] = {
    "asked": "1",
    "refines": "label IS NOT NULL",
    "continued": "label IS 'continued'",
    "restored": "label IS 'restored'",
    "undone": "undone",
    "destroyed": "verdict IS 'destroyed'",
    "unjudged": "(verdict IS 'skipped' OR verdict IS 'unverified')",
    "failed": "label IS NULL",
    "blocked": "blocked > 0",
    "blocked_attempts": "blocked",  # As a sum, it counts attempts; as a condition, their refines.
    "lost": "lost",
    "retried": "lost AND coalesce(retries, 0) > 0",
    "on_fragment": "on_fragment",
    "patch": "is_patch",
    "retried_patch": "is_patch AND coalesce(retries, 0) > 0",
    "short_rewrite": "lost AND NOT is_patch AND coalesce(retries, 0) = 0",
    "unrecorded": "lost AND retries IS NULL",
}
_SELECTED = "f.rule = :rule AND f.weight > :min_size AND f.at >= :since"


class Tally(NamedTuple):
    """`weight` is what a minimum size is held against. `retries` is None where no attempt was recorded."""

    event: int
    model: str
    at: str
    weight: int
    label: Label | None
    restored_at: str | None
    undone: bool
    verdict: str | None
    tokens: int | None
    retries: int | None
    blocked: int
    lost: bool
    on_fragment: bool
    is_patch: bool


class Recorded(NamedTuple):
    """A refine, with the characters of JavaScript in its anchor and in what it published."""

    event: int
    model: str
    at: str
    label: Label | None
    restored_at: str | None
    undone: bool
    verdict: str | None
    tokens: int | None
    retries: int | None
    policy: str
    anchor_script: int
    script: int | None
    is_tree: bool


def refines_of(snapshot: Snapshot, app: int, rule: RuleName) -> list[Recorded]:
    rows = snapshot.rows(
        """
        SELECT t.event, coalesce(nullif(e.model, ''), :unnamed), e.at, t.label,
            CASE WHEN t.label = 'restored' THEN (
                SELECT max(r.at, e.at) FROM timeline n JOIN events r ON r.key = n.event
                WHERE n.app = t.app AND n.seq > t.seq AND r.kind = 'restore' AND r.status = 'published'
                ORDER BY n.seq LIMIT 1
            ) END,
            t.undone, iif(m.state = 'intended' AND v.verdict = 'destroyed', 'intended', v.verdict),
            (SELECT output_tokens FROM attempts WHERE event = t.event ORDER BY number DESC LIMIT 1),
            (SELECT sum(step IS NOT 'repair' OR number = 1) - 1 FROM attempts WHERE event = t.event),
            e.policy, coalesce(a.script_size, 0), t.script_size, coalesce(a.is_tree, 0)
        FROM timeline t JOIN events e ON e.key = t.event LEFT JOIN timeline a ON a.event = t.anchor
            LEFT JOIN verdicts v ON v.event = t.event AND v.rule = :rule LEFT JOIN marks m ON m.event = t.event
        WHERE t.app = :app AND e.kind = 'refine' ORDER BY t.seq
        """,
        {"app": app, "rule": rule, "unnamed": NO_MODEL},
    )
    return list(map(Recorded._make, rows))


def judged_sizes(snapshot: Snapshot, event: int) -> list[tuple[str, int, int]]:
    """Each field that `names-size` judged, with its size before and after."""
    return snapshot.rows("SELECT field, size_before, size_after FROM name_checks WHERE event = ?", (event,))


def store_tallies(connection: sqlite3.Connection, app: int, tallies: list[Tally], rule: RuleName) -> None:
    connection.execute("DELETE FROM tallies WHERE app = ? AND rule = ?", (app, rule))
    connection.executemany(
        f"INSERT INTO tallies VALUES (?, ?{', ?' * len(Tally._fields)})",
        [(app, rule, *row) for row in tallies],
    )


def hourly_counts(snapshot: Snapshot, selection: Selection) -> Iterator[tuple[str, str, dict[Measure, int]]]:
    """For each model and hour: the model, the time of its first refine in that hour, and the counts."""
    sums = ", ".join(f"sum({condition})" for condition in CONDITIONS.values())
    for model, first_at, *counts in snapshot.rows(
        f"SELECT model, min(at), {sums} FROM tallies f WHERE {_SELECTED} GROUP BY substr(at, 1, 13), model",
        _parameters(selection),
    ):
        yield model, first_at, dict(zip(CONDITIONS, counts, strict=True))


def app_counts(snapshot: Snapshot, selection: Selection, measure: Measure) -> dict[str, int]:
    """For each model, how many apps the refines of a measure are in."""
    sql = f"SELECT model, count(DISTINCT app) FROM tallies f WHERE {_SELECTED} AND {CONDITIONS[measure]} GROUP BY 1"
    return dict(snapshot.rows(sql, _parameters(selection)))


def token_counts(snapshot: Snapshot, selection: Selection) -> list[tuple[str, bool, int, int]]:
    """The model, whether code was lost, a number of output tokens, and how many refines had it; fewest first."""
    return snapshot.rows(
        f"SELECT model, lost, tokens, count(*) FROM tallies f WHERE {_SELECTED} AND label IS NOT NULL "
        "AND tokens IS NOT NULL GROUP BY tokens, model, lost ORDER BY tokens",
        _parameters(selection),
    )


def shrunk_fields(snapshot: Snapshot, selection: Selection) -> Iterator[Shrunk]:
    rows = snapshot.stream(
        "SELECT n.event, model, f.label, field, 1.0 * names_kept / names_total, 1.0 * size_after / size_before "
        "FROM name_checks n CROSS JOIN timeline t ON t.event = n.event "
        "CROSS JOIN tallies f ON f.app = t.app AND f.event = n.event "
        f"WHERE names_kept < names_total AND size_after < size_before AND {_SELECTED} ORDER BY n.event",
        _parameters(selection),
    )
    return map(Shrunk._make, rows)


def refines_counted(
    snapshot: Snapshot,
    selection: Selection,
    measure: Measure,
    model: str | None = None,
    between: tuple[datetime, datetime] | None = None,
) -> Sequence[int]:
    """The keys of the refines behind a count, newest first."""
    start, stop = map(time_column, between) if between else ("", "~")
    rows = snapshot.stream(
        f"SELECT event FROM tallies f WHERE {_SELECTED} AND {CONDITIONS[measure]} "
        "AND (:model IS NULL OR model = :model) AND at >= :start AND at < :stop ORDER BY at DESC",
        _parameters(selection) | {"model": model, "start": start, "stop": stop},
    )
    return array("q", (event for (event,) in rows))


def newest_first(snapshot: Snapshot, events: Iterable[int]) -> Sequence[int]:
    listed = f"[{','.join(map(str, events))}]"
    sql = "SELECT key FROM events WHERE key IN (SELECT value FROM json_each(?)) ORDER BY at DESC"
    return array("q", (event for (event,) in snapshot.stream(sql, (listed,))))


def edition(snapshot: Snapshot) -> object:
    """Differs after any import, mark or forgetting, and while an app is yet to be tallied."""
    return snapshot.rows(
        "SELECT count(*), total(key), total(changes), "
        "(SELECT count(*) FROM stale WHERE task IN ('tally names-size', 'tally substance')) FROM apps"
    )


def has_trees(snapshot: Snapshot) -> bool:
    """Whether any app began as a tree of files, as a repository does."""
    first = "SELECT is_tree FROM timeline WHERE app = apps.key AND is_tree IS NOT NULL ORDER BY seq LIMIT 1"
    return bool(snapshot.value(f"SELECT 1 FROM apps WHERE ({first}) LIMIT 1"))


def tallied_models(snapshot: Snapshot, rule: RuleName) -> list[str]:
    return [
        name
        for (name,) in snapshot.rows("SELECT DISTINCT model FROM tallies WHERE rule = ? ORDER BY 1", (rule,))
    ]


def observations(
    snapshot: Snapshot, selection: Selection, baseline: str, candidate: str
) -> Iterator[Observation]:
    """What became known of two models' refines, in the order in which it did."""
    columns = "event, app, model = :candidate, label IS NOT NULL, verdict"
    chosen = f"FROM tallies f WHERE {_SELECTED} AND model IN (:baseline, :candidate)"
    rows = snapshot.stream(
        f"SELECT at, 0, {columns} {chosen} "
        f"UNION ALL SELECT restored_at, 1, {columns} {chosen} AND restored_at IS NOT NULL ORDER BY 1, 2, 3",
        _parameters(selection) | {"baseline": text_column(baseline), "candidate": text_column(candidate)},
    )
    return map(Observation._make, rows)


def _parameters(selection: Selection) -> dict[str, Any]:
    since = time_column(selection.since) if selection.since else ""
    return {"rule": selection.rule, "min_size": selection.min_size, "since": since}
