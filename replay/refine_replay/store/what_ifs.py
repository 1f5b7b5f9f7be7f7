"""How each refine ends when it is replayed under a policy."""

import sqlite3
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from refine_replay.model.records import PolicyName
from refine_replay.store.measures import WhatIfMeasure
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.verdicts import Span

CONDITIONS: dict[WhatIfMeasure, str] = {
    "refines": "1",
    "blocked": "blocked",
    "published": "outcome = 'published'",
    "failed": "outcome = 'failed'",
    "unknown": "outcome = 'unknown'",
    "assumed": "assumed",
    "unjudged": "unjudged",
}


class WhatIf(NamedTuple):
    """`unjudged`: it is published, and the policy has no rule, or its rule could not judge it."""

    event: int
    policy: PolicyName
    stamp: str
    outcome: str
    blocked: bool
    assumed: bool
    unjudged: bool


def unreplayed(snapshot: Snapshot, span: Span, policy: PolicyName, stamp: str) -> list[int]:
    rows = snapshot.rows(
        "SELECT t.event FROM timeline t JOIN events e ON e.key = t.event "
        "WHERE t.app = ? AND seq >= ? AND seq < ? AND kind = 'refine' AND NOT EXISTS "
        "(SELECT 1 FROM what_ifs w WHERE w.event = t.event AND w.policy = ? AND stamp = ?) ORDER BY seq",
        (*span, policy, stamp),
    )
    return [event for (event,) in rows]


def store_what_ifs(connection: sqlite3.Connection, _app: int, what_ifs: list[WhatIf]) -> None:
    connection.executemany("INSERT OR REPLACE INTO what_ifs VALUES (?, ?, ?, ?, ?, ?, ?)", what_ifs)


def what_if_counts(snapshot: Snapshot, policy: PolicyName) -> dict[WhatIfMeasure, int]:
    sums = ", ".join(f"coalesce(sum({condition}), 0)" for condition in CONDITIONS.values())
    [counts] = snapshot.rows(f"SELECT {sums} FROM what_ifs WHERE policy = ?", (policy,))
    return dict(zip(CONDITIONS, counts, strict=True))


def refines_ending(snapshot: Snapshot, policy: PolicyName, measure: WhatIfMeasure) -> Sequence[int]:
    """The keys of the refines behind a count, newest first."""
    rows = snapshot.stream(
        "SELECT event FROM what_ifs w JOIN events e ON e.key = event "
        f"WHERE w.policy = ? AND {CONDITIONS[measure]} ORDER BY at DESC",
        (policy,),
    )
    return array("q", (event for (event,) in rows))
