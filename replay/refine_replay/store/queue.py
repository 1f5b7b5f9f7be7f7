"""The lists of the work queue. Each is an array of keys in order, so that any row is one look-up away."""

from array import array
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from refine_replay.model.filters import Filter
from refine_replay.model.incidents import OPEN_FROM, IncidentState
from refine_replay.model.verdicts import RuleName, Verdict
from refine_replay.store.columns import text_column, time_column
from refine_replay.store.incidents import WORST_FIRST
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.timeline import app_key
from refine_replay.store.verdicts import SAVES


class AppSummary(NamedTuple):
    name: str
    events: int
    refines: int
    last_at: datetime
    size: int | None
    model: str | None


class Totals(NamedTuple):
    """`damaged`, `stuck` and `eroded` count the apps with an incident in that state that no mark has closed.

    `settled` counts the incidents that are not open, and `requested` those of them that only a guess has closed.
    """

    apps: int
    refines: int
    damaged: int
    stuck: int
    eroded: int
    settled: int
    requested: int


class DamagedApp(NamedTuple):
    """`first_event` is that of the app's worst incident."""

    name: str
    lost: int
    since: str | None
    first_event: int | None


def damaged_apps(snapshot: Snapshot, rule: RuleName) -> list[DamagedApp]:
    """The apps that still need recovery, largest loss first."""
    rows = snapshot.rows(
        "SELECT name, max(lost) AS most, i.first_at, first_event FROM incidents i JOIN apps ON apps.key = app "
        "WHERE rule = ? AND urgency >= ? AND state = 'damaged' GROUP BY app ORDER BY most DESC",
        (rule, OPEN_FROM),
    )
    return list(map(DamagedApp._make, rows))


def totals(snapshot: Snapshot, rule: RuleName) -> Totals:
    [(apps, refines)] = snapshot.rows("SELECT count(*), coalesce(sum(refines), 0) FROM apps")
    by_state: dict[IncidentState, int] = dict(
        snapshot.rows(
            "SELECT state, count(DISTINCT app) FROM incidents WHERE rule = ? AND urgency >= ? GROUP BY state",
            (rule, OPEN_FROM),
        )
    )
    [closed] = snapshot.rows(
        "SELECT count(*), count(iif(state = 'requested' AND mark IS NULL, 1, NULL)) FROM incidents "
        "WHERE rule = ? AND urgency < ?",
        (rule, OPEN_FROM),
    )
    burning = by_state.get("damaged", 0), by_state.get("stuck", 0), by_state.get("eroded", 0)
    return Totals(apps, refines, *burning, *closed)


def verdict_counts(snapshot: Snapshot, rule: RuleName, app: str | None = None) -> dict[Verdict, int]:
    of_app = "" if app is None else "AND event IN (SELECT key FROM events WHERE app = :app)"
    wanted = {"rule": rule, "app": None if app is None else app_key(snapshot, app)}
    return dict(
        snapshot.rows(
            f"SELECT verdict, count(*) FROM verdicts WHERE rule = :rule AND event NOT IN ({SAVES}) {of_app} "
            "GROUP BY 1",
            wanted,
        )
    )


def incident_keys(
    snapshot: Snapshot, rule: RuleName, wanted: Filter, *, only_open: bool = False
) -> Sequence[int]:
    """Worst first."""
    conditions = ["i.rule = :rule", *_incident_conditions(wanted), *_app_conditions(wanted, "i.app")]
    conditions += _within(wanted, "i.first_at", "i.last_at")
    if only_open:
        conditions.append(f"i.urgency >= {OPEN_FROM}")
    if wanted.model:
        conditions.append(
            "EXISTS (SELECT 1 FROM flags JOIN events e ON e.key = event WHERE incident = i.key AND e.model = :model)"
        )
    return _keys(snapshot, "i.key FROM incidents i", conditions, WORST_FIRST, rule, wanted)


def app_keys(snapshot: Snapshot, rule: RuleName, wanted: Filter) -> Sequence[int]:
    """Most recently active first."""
    conditions = _app_conditions(wanted, "a.key")
    if of_events := _event_conditions(wanted):
        conditions.append(
            f"EXISTS (SELECT 1 FROM events e WHERE e.app = a.key AND {' AND '.join(of_events)})"
        )
    if of_incidents := _incident_conditions(wanted):
        conditions.append(
            f"a.key IN (SELECT app FROM incidents i WHERE rule = :rule AND {' AND '.join(of_incidents)})"
        )
    return _keys(snapshot, "a.key FROM apps a", conditions, "a.last_at DESC", rule, wanted)


def disagreement_keys(snapshot: Snapshot, wanted: Filter) -> Sequence[int]:
    """The refines that one rule flags and the other does not, largest loss first."""
    source = (
        "e.key FROM verdicts s JOIN verdicts n ON n.event = s.event AND n.rule = 'names-size' "
        "JOIN events e ON e.key = s.event"
    )
    conditions = [
        "s.event IN (SELECT event FROM verdicts WHERE verdict IN ('destroyed', 'broken'))",  # It has an index.
        "s.rule = 'substance'",
        "e.kind = 'refine'",
        "(s.verdict IN ('destroyed', 'broken')) != (n.verdict = 'destroyed')",
    ]
    conditions += [*_app_conditions(wanted, "e.app"), *_event_conditions(wanted)]
    if wanted.verdict:
        conditions.append("s.verdict = :verdict")
    return _keys(snapshot, source, conditions, "max(s.lost, n.lost) DESC, e.at DESC", "substance", wanted)


def app_summary(snapshot: Snapshot, key: int) -> AppSummary | None:
    rows = snapshot.rows("SELECT name, events, refines, last_at, size, model FROM apps WHERE key = ?", (key,))
    for name, events, refines, last_at, size, model in rows:
        return AppSummary(name, events, refines, datetime.fromisoformat(last_at), size, model)
    return None


def matching_events(snapshot: Snapshot, app: str, words: str) -> list[int]:
    """The positions in an app's history of the events that hold `words`."""
    rows = snapshot.rows(
        f"SELECT seq FROM timeline t JOIN events e ON e.key = t.event WHERE t.app = :key AND ({_holds_words(words)}) "
        "ORDER BY seq",
        {"key": app_key(snapshot, app), "words": _pattern(words)},
    )
    return [seq for (seq,) in rows]


def _keys(
    snapshot: Snapshot, source: str, conditions: list[str], order: str, rule: RuleName, wanted: Filter
) -> Sequence[int]:
    since, until = wanted.period()
    parameters: dict[str, Any] = {
        "rule": rule,
        "app": _pattern(wanted.app),
        "model": text_column(wanted.model),
        "since": since and time_column(since),
        "until": until and time_column(until),
        "verdict": wanted.verdict,
        "state": wanted.state,
        "words": _pattern(wanted.words),
    }
    sql = f"SELECT {source} WHERE {' AND '.join(conditions) or 1} ORDER BY {order}"
    return array("q", [key for (key,) in snapshot.stream(sql, parameters)])


def _incident_conditions(wanted: Filter) -> list[str]:
    conditions = ["i.state = :state"] if wanted.state else []
    if wanted.verdict:
        conditions.append("EXISTS (SELECT 1 FROM flags WHERE incident = i.key AND flags.kind = :verdict)")
    return conditions


def _event_conditions(wanted: Filter) -> list[str]:
    return [*_within(wanted, "e.at", "e.at"), *(["e.model = :model"] if wanted.model else [])]


def _within(wanted: Filter, first: str, last: str) -> list[str]:
    return [
        test
        for test, given in ((f"{last} >= :since", wanted.since), (f"{first} <= :until", wanted.until))
        if given
    ]


def _app_conditions(wanted: Filter, app: str) -> list[str]:
    conditions = []
    if wanted.app:
        conditions.append(f"{app} IN (SELECT key FROM apps WHERE {_like('name', ':app', wanted.app)})")
    if wanted.words:
        conditions.append(
            f"{app} IN (SELECT key FROM apps WHERE {_like('name', ':words', wanted.words)} "
            f"UNION SELECT app FROM events e WHERE {_holds_words(wanted.words)})"
        )
    return conditions


def _holds_words(words: str) -> str:
    # Commands take an event as APP/ID, so people paste that form too.
    address = "(SELECT name FROM apps WHERE apps.key = e.app) || '/' || e.id" if "/" in words else "e.id"
    in_columns = " OR ".join(_like(column, ":words", words) for column in (address, "e.request", "e.extra"))
    return f"{in_columns} OR e.key IN (SELECT event FROM marks WHERE {_like('note', ':words', words)})"


def _like(column: str, parameter: str, sought: str) -> str:
    # SQLite ignores the case of ASCII letters only, and is far quicker when that is enough.
    return f"{column if sought.isascii() else f'casefold({column})'} LIKE {parameter} ESCAPE '\\'"


def _pattern(sought: str) -> str | None:
    escaped = sought.casefold().replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
    return text_column(f"%{escaped[:2000]}%")
