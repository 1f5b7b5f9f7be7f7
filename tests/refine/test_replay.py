import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.model.fields import SENTINEL
from refine_replay.model.records import Anchor, Attempt, Event
from refine_replay.refine.replay import replay
from refine_replay.refine.steps import FeedbackStep
from tests.histories import FRAGMENT, START, app, script

ANCHOR = Anchor("v1", app())


def attempt(js, *errors, **options):
    return Attempt({"html": SENTINEL, "css": SENTINEL, "js": js}, errors, **options)


INTACT = attempt(script(31))
FORGETS_A_RULE = attempt(script(32), "No alert()")
DESTROYED = attempt(FRAGMENT)
BAD_FRAGMENT = attempt(FRAGMENT, "Unknown call")


def run(policy, *attempts, ran_under="legacy", anchor=ANCHOR):
    return replay(
        Event("shop", "v2", START, request="Add a field", policy=ran_under, attempts=attempts), anchor, policy
    )


def bases(result):
    return [tried.call.base for tried in result.attempts]


@pytest.mark.parametrize(
    ("first", "legacy", "guarded"),
    [
        (FORGETS_A_RULE, 1, 1),
        (BAD_FRAGMENT, 1, "anchor"),
        (Attempt("not an object"), "anchor", "anchor"),
        (attempt(script(31), truncated=True), "anchor", "anchor"),
        (Attempt({"html": SENTINEL, "css": SENTINEL}), "anchor", "anchor"),
    ],
)
def test_the_first_rejection_fixes_the_base_of_all_retries(first, legacy, guarded):
    assert bases(run("legacy", first, FORGETS_A_RULE, INTACT)) == ["anchor", legacy, legacy]
    for policy in ("guarded", "strict"):
        assert bases(run(policy, first, FORGETS_A_RULE, INTACT)) == ["anchor", guarded, guarded]


def test_a_retry_is_merged_into_its_base_and_compared_with_the_anchor():
    keeps_all = attempt(SENTINEL)
    assert run("legacy", BAD_FRAGMENT, keeps_all).end.fields["js"] == FRAGMENT
    assert run("guarded", BAD_FRAGMENT, keeps_all).end.fields["js"] == script()
    # Each step is mild against the one before, and the second is a ruin against the anchor.
    shrinking = run("guarded", attempt(script(16), "No alert()"), attempt(script(7)))
    assert [tried.reasons for tried in shrinking.attempts] == [("validator",), ("destroyed",)]


def test_a_missing_script_is_also_destroyed():
    [tried] = run("guarded", Attempt({"html": SENTINEL, "css": SENTINEL})).attempts
    assert tried.reasons == ("missing", "destroyed")


def test_feedback_on_a_destroyed_output_says_what_was_lost_and_repeats_the_request():
    [message] = run("guarded", DESTROYED, INTACT).attempts[1].call.feedback
    assert "0 of 30 names" in message
    assert "of its size" in message
    assert "complete app" in message
    assert message.endswith("Add a field")


def test_guarded_forgets_the_first_rejection_and_strict_does_not():
    guarded, strict = (
        run(policy, FORGETS_A_RULE, DESTROYED, FORGETS_A_RULE, ran_under="guarded")
        for policy in ("guarded", "strict")
    )
    assert "No alert()" not in guarded.attempts[2].call.feedback
    assert [step.withheld for step in guarded.steps if isinstance(step, FeedbackStep)] == [
        (),
        ("No alert()",),
    ]
    assert strict.attempts[2].call.feedback == ("No alert()", *guarded.attempts[2].call.feedback)
    assert [tried.assumed for tried in strict.attempts] == [False, False, True]
    assert (guarded.assumed, strict.assumed) == (False, True)
    assert "clear the history" in strict.end.message
    assert "clear" not in guarded.end.message


def test_nothing_is_published_once_retries_run_out():
    result = run("guarded", DESTROYED, DESTROYED, DESTROYED, INTACT, ran_under="guarded")
    assert (result.outcome, result.end.fields, len(result.attempts), result.blocked_at) == (
        "failed",
        None,
        3,
        1,
    )


def test_a_retry_that_was_never_recorded_is_unknown():
    result = run("guarded", DESTROYED)
    assert (result.outcome, result.blocked_at, result.assumed) == ("unknown", 1, False)


def test_a_repair_takes_its_attempts_place_and_uses_no_retry():
    repair = attempt(SENTINEL, "Still no", step="repair")
    result = run("legacy", FORGETS_A_RULE, repair, FORGETS_A_RULE, INTACT)
    assert (bases(result), result.outcome) == (["anchor", 1, 2, 2], "published")
    assert result.attempts[1].fields["js"] == script(32)


def test_a_repair_is_checked_like_any_attempt():
    result = run("guarded", FORGETS_A_RULE, attempt(FRAGMENT, step="repair"), INTACT)
    assert (bases(result), result.blocked_at) == (["anchor", 1, "anchor"], 2)


def test_with_no_anchor_there_is_nothing_to_compare():
    result = run("strict", DESTROYED, anchor=None)
    assert (result.outcome, result.attempts[0].judgement) == ("published", None)


def test_a_refine_with_no_attempts_is_its_fields_as_they_stand():
    event = Event("shop", "v2", START, fields={"html": SENTINEL})
    assert replay(event, ANCHOR, "legacy").end.fields == {"html": app()["html"]}
    assert replay(event, ANCHOR, "guarded").attempts[0].reasons == ("destroyed",)


@given(
    st.lists(
        st.sampled_from([INTACT, FORGETS_A_RULE, DESTROYED, BAD_FRAGMENT, Attempt(None)]),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(["guarded", "strict"]),
)
def test_a_guard_never_publishes_or_builds_on_a_fragment(attempts, policy):
    result = run(policy, *attempts)
    assert len(result.attempts) <= 3
    assert len(set(bases(result)[1:])) <= 1
    assert all(tried.call.fields["js"] != FRAGMENT for tried in result.attempts)
    assert (result.end.fields or {}).get("js") != FRAGMENT


def test_the_example_incident(cli, incident_file):
    def said(event, policy):
        ran = cli("replay", incident_file, event, "--policy", policy, "--json")
        attempts = ran.json["attempts"]
        assert {tried["anchor"] for tried in attempts} == {"v1"}
        told = [(tried["base"], tried["reasons"], tried["assumed"]) for tried in attempts]
        return ran.status, ran.json["outcome"], ran.json["blocked_at"], told, attempts[-1]["feedback"]

    assert said("retry-on-fragment/v3", "legacy")[:4] == (
        0, "published", None, [("anchor", ["validator"], False), (1, [], False)]
    )  # fmt: skip
    assert said("retry-on-fragment/v3", "guarded")[:4] == (
        1, "unknown", 1, [("anchor", ["validator", "destroyed"], False), ("anchor", ["destroyed"], True)]
    )  # fmt: skip
    *guarded, guarded_feedback = said("mixed-failures/v2", "guarded")
    *strict, strict_feedback = said("mixed-failures/v2", "strict")
    first_two = [("anchor", ["validator"], False), (1, ["destroyed"], False)]
    assert guarded == [1, "failed", 2, [*first_two, (1, ["validator"], False)]]
    assert strict == [1, "failed", 2, [*first_two, (1, ["validator"], True)]]
    assert ["alert()" in message for message in guarded_feedback] == [False]
    assert ["alert()" in message for message in strict_feedback] == [True, False]
