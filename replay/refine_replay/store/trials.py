"""What a user's guard said of each published refine, in the latest trial."""

from array import array
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple, TypeAlias

from refine_replay.model.verdicts import RuleName, Verdict
from refine_replay.store.columns import text_column, time_column
from refine_replay.store.snapshot import Snapshot

TrialMeasure: TypeAlias = Literal["refines", "blocked", "agreed", "missed", "extra", "unanswered"]
# All refines, those that customers kept, and those that they undid.
Cohort: TypeAlias = Literal["all", "kept", "undone"]

_THEY_BLOCK = "g.verdict IN ('destroyed', 'broken')"
_WE_BLOCK = "v.verdict IN ('destroyed', 'broken')"
_MEASURES: dict[TrialMeasure, str] = {
    "refines": "1",
    "blocked": _THEY_BLOCK,
    "agreed": f"{_THEY_BLOCK} AND {_WE_BLOCK}",
    "missed": f"g.verdict IN ('ok', 'skipped') AND {_WE_BLOCK}",
    "extra": f"{_THEY_BLOCK} AND NOT {_WE_BLOCK}",
    "unanswered": "coalesce(g.verdict, 'unverified') = 'unverified'",
}
_COHORTS: dict[Cohort, str] = {"all": "1", "kept": "label = 'continued' AND NOT undone", "undone": "undone"}
_JUDGED = (
    "verdicts v JOIN timeline t ON t.event = v.event AND t.label IS NOT NULL "
    "LEFT JOIN guard_verdicts g ON g.event = v.event"
)


class GuardVerdict(NamedTuple):
    """With no `verdict`, `problem` says why."""

    event: int
    verdict: Verdict | None
    problem: str | None = None


class Trial(NamedTuple):
    guard: str
    at: datetime
    counts: dict[tuple[TrialMeasure, Cohort], int]


def published_refines(snapshot: Snapshot) -> list[tuple[int, int | None]]:
    """The key of each, and of its anchor, app by app and in order."""
    return snapshot.rows("SELECT event, anchor FROM timeline WHERE label IS NOT NULL ORDER BY app, seq")


def store_trial(snapshot: Snapshot, guard: str, verdicts: Iterable[GuardVerdict]) -> None:
    with snapshot.writing(derived=True) as connection:
        connection.execute("DELETE FROM guard_verdicts")
        connection.execute("DELETE FROM trial")
        connection.execute(
            "INSERT INTO trial VALUES (?, ?)", (text_column(guard), time_column(datetime.now(UTC)))
        )
        connection.executemany(
            "INSERT INTO guard_verdicts SELECT key, ?, ? FROM events WHERE key = ?",
            ((verdict, text_column(problem), event) for event, verdict, problem in verdicts),
        )


def latest_trial(snapshot: Snapshot, rule: RuleName) -> Trial | None:
    """Refines that came after it count as unanswered."""
    for guard, at in snapshot.rows("SELECT guard, at FROM trial"):
        cells = [(measure, cohort) for measure in _MEASURES for cohort in _COHORTS]
        sums = ", ".join(f"coalesce(sum({_condition(*cell)}), 0)" for cell in cells)
        [counts] = snapshot.rows(f"SELECT {sums} FROM {_JUDGED} WHERE rule = ?", (rule,))
        return Trial(guard, datetime.fromisoformat(at), dict(zip(cells, counts, strict=True)))
    return None


def refines_in_trial(
    snapshot: Snapshot, rule: RuleName, measure: TrialMeasure, cohort: Cohort = "all"
) -> Sequence[int]:
    """The keys of the refines behind a count, newest first."""
    rows = snapshot.stream(
        f"SELECT v.event FROM {_JUDGED} JOIN events e ON e.key = v.event "
        f"WHERE rule = ? AND {_condition(measure, cohort)} ORDER BY e.at DESC",
        (rule,),
    )
    return array("q", (event for (event,) in rows))


def guard_verdict(snapshot: Snapshot, event: int) -> GuardVerdict | None:
    rows = snapshot.rows("SELECT event, verdict, problem FROM guard_verdicts WHERE event = ?", (event,))
    return GuardVerdict(*rows[0]) if rows else None


def _condition(measure: TrialMeasure, cohort: Cohort) -> str:
    return f"{_MEASURES[measure]} AND {_COHORTS[cohort]}"
