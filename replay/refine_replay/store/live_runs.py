"""Live runs, which are kept beside the record of their refine and never change it."""

import json
from datetime import datetime

from refine_replay.model.records import Attempt
from refine_replay.refine.live import LiveAnswer, LiveRun
from refine_replay.store.snapshot import Snapshot

_ATTEMPT_KEYS = ("answer", "truncated", "input_tokens", "output_tokens")


def store_live_run(snapshot: Snapshot, event: int, live: LiveRun) -> None:
    """Its `problem` is not kept: that quotes a command or a server, either of which may name a key."""
    answers = [
        {"base": each.base, "feedback": each.feedback}
        | {key: getattr(each.attempt, key) for key in _ATTEMPT_KEYS}
        for each in live.answers
    ]
    run = {"policy": live.policy, "model": live.model, "at": live.at.isoformat(), "first": live.first}
    with snapshot.writing() as connection:
        connection.execute(
            "INSERT INTO live_runs VALUES (NULL, ?, ?)", (event, json.dumps(run | {"answers": answers}))
        )


def live_runs(snapshot: Snapshot, event: int) -> list[LiveRun]:
    """Oldest first."""
    found = []
    for (stored,) in snapshot.rows("SELECT run FROM live_runs WHERE event = ? ORDER BY key", (event,)):
        run = json.loads(stored)
        answers = tuple(
            LiveAnswer(each["base"], tuple(each["feedback"]), Attempt(**{k: each[k] for k in _ATTEMPT_KEYS}))
            for each in run["answers"]
        )
        found.append(
            LiveRun(run["policy"], run["model"], datetime.fromisoformat(run["at"]), run["first"], answers)
        )
    return found
