import pytest

from refine_replay.model.records import Attempt, Event
from tests.histories import app, history, written
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN
from tests.screens.refines import APP, AT, snapshot_of


@pytest.mark.parametrize(
    ("refine", "policy", "status", "outcome", "blocked_at", "bases", "assumed"),
    [
        ("v3", "legacy", 0, "published", None, ["anchor", 1], [False, False]),
        ("v3", "guarded", 1, "unknown", 1, ["anchor", "anchor"], [False, True]),
        ("mixed-failures/v2", "guarded", 1, "failed", 2, ["anchor", 1, 1], [False, False, False]),
        ("mixed-failures/v2", "strict", 1, "failed", 2, ["anchor", 1, 1], [False, False, True]),
    ],
)
def test_the_example_incident(
    cli, incident_file, refine, policy, status, outcome, blocked_at, bases, assumed
):
    ran = cli("replay", incident_file, refine, "--policy", policy, "--json")
    assert (ran.status, ran.json["outcome"], ran.json["blocked_at"]) == (status, outcome, blocked_at)
    assert [attempt["base"] for attempt in ran.json["attempts"]] == bases
    assert [attempt["assumed"] for attempt in ran.json["attempts"]] == assumed
    assert {attempt["anchor"] for attempt in ran.json["attempts"]} == {"v1"}
    assert ran.json["policies"][policy]["outcome"] == outcome


def test_it_prints_the_answer_every_outcome_and_the_steps(cli, incident_file):
    lines = cli("replay", incident_file, "v3").out.splitlines()
    assert lines[0].startswith("BLOCKED by strict on attempt 1. It really ran under legacy, and published")
    assert lines[3:6] == [
        " legacy   ✗ published, destroyed (as it ran)",
        " guarded  ✓ blocked; retry unknown",
        "[strict]  ✓ blocked; retry unknown",
    ]
    assert {"✓ Before  v1", "≈ Attempt 2  assumed", "? Attempt 3  not recorded"} <= set(lines)


def test_an_unknown_outcome_with_nothing_blocked_is_3_and_users_text_is_text(cli, tmp_path):
    attempts = (Attempt({"js": APP + "let a;"}, (HOSTILE,)),)
    events = [
        Event("shop", "r1", AT, "generate", fields={"js": APP}),
        Event("shop", "r2", AT, parent="r1", status="failed", request=HOSTILE, attempts=attempts),
    ]
    snapshot_of(tmp_path / "s.db", events).close()
    ran = cli("replay", tmp_path / "s.db", "r2")
    assert ran.status == 3
    assert "wants attempt 2, which was never recorded" in ran.out
    assert (ran.out.count(HOSTILE_SHOWN), "\x1b" in ran.out) == (4, False)


@pytest.mark.parametrize(
    ("event", "cause"),
    [("v9", "no event with the id 'v9'"), ("v5", "is a save, not a refine; diff shows"), ("v2", "ambiguous")],
)
def test_bad_input_gets_one_line(cli, incident_file, event, cause):
    ran = cli("replay", incident_file, event)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err.splitlines()[-1]


def test_a_refine_whose_anchor_is_not_in_the_history_is_no_all_clear(cli, tmp_path):
    events = history(
        {"fields": app()}, {"parent": "absent", "fields": app()}, {"kind": "clear"}, {"fields": app()}
    )
    path = written(tmp_path, events)
    assert [cli("replay", path, event).status for event in ("v2", "v4")] == [3, 0]
