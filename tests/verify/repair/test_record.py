from dataclasses import replace
from datetime import UTC, datetime

import pytest

from refine_replay.model.records import Anchor, Attempt, Event
from refine_replay.refine.replay import replay
from refine_replay.verify.repair.loop import Fix
from refine_replay.verify.repair.record import event_from_run, rounds_of
from tests.verify.repair.scripted import app, run

AT = datetime(2026, 1, 1, tzinfo=UTC)
PAGE = {"html": "<p>Hello</p>"}


def successful():
    return run(
        app("syntax:a") | PAGE | {"old.txt": "x"},
        Fix(None, truncated=True, output_tokens=9),
        None,
        Fix(app("forms:b") | PAGE, by="agent", note="closed the brace"),
        app() | PAGE | {"new.txt": "y"},
    )


@pytest.mark.parametrize("anchor", [None, Anchor("r1", PAGE | {"gone.txt": "z"})])
def test_a_recorded_run_replays_to_the_version_that_it_ended_with(anchor):
    ran = successful()
    event = event_from_run(ran, "shop", "r2", AT, anchor and anchor.fields)
    replayed = replay(event, anchor, "legacy")
    assert [attempt.step for attempt in event.attempts] == [None, *["repair"] * 4]
    assert replayed.attempts[0].fields == ran.original
    assert (replayed.outcome, replayed.end.fields, event.fields) == ("published", ran.fields, ran.fields)


def test_rounds_are_read_back_as_they_ran():
    ran = successful()
    assert rounds_of(event_from_run(ran, "shop", "r2", AT)) == ran.rounds


def test_a_run_that_ends_with_blockers_publishes_nothing():
    event = event_from_run(run(*[app("syntax:a")] * 3), "shop", "r2", AT, model="m")
    assert (event.status, event.fields, event.model) == ("failed", None, "m")
    assert rounds_of(event).words == (
        "INCOMPLETE after 2 rounds, with 1 blocker left: "
        "two rounds in a row left the source unchanged or repeated an earlier state."
    )


def test_an_ordinary_refine_has_no_rounds():
    assert rounds_of(Event("shop", "r2", AT, attempts=(Attempt({}), Attempt({}, step="repair")))) is None


@pytest.mark.parametrize("said", [None, 7, {"blockers": [1]}, {"blockers": [{}], "effect": []}])
def test_a_malformed_record_falls_back_on_the_validators_errors(said):
    event = event_from_run(run(app("syntax:a"), app()), "shop", "r2", AT)
    attempts = tuple(replace(attempt, extra={"autofix": said}) for attempt in event.attempts)
    read = rounds_of(replace(event, attempts=attempts, extra={"autofix": {"format": 1, "stop": []}}))
    assert [found.message for found in read.rounds[0].cleared] == ["js, line 2: a"]
    assert read.why_stopped == "the reason was not recorded"
