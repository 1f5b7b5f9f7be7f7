from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.checks.names_size import Thresholds
from refine_replay.fleet.overview import overview
from refine_replay.fleet.rates import Rate, fleet_rates
from refine_replay.fleet.sweep import STEPS, Sweep
from refine_replay.fleet.tallying import tallying
from refine_replay.fleet.what_if import what_if
from refine_replay.model.fields import SENTINEL
from refine_replay.refine.policies import POLICIES
from refine_replay.store import Snapshot, entry, forget, what_ifs
from refine_replay.store.measures import Selection, Shrunk
from refine_replay.store.upkeep.background import Background
from refine_replay_tui.signs import plain
from refine_replay_tui.text.fleet.words import conclusions, rates_answer
from tests.fleet.field_report import PATCH
from tests.histories import FRAGMENT, START, add, app, history, refused, restore, script, snapshot_of

ALL = Selection("names-size")
SHAPES = ("lost", "retried", "on_fragment", "patch", "retried_patch", "short_rewrite", "unrecorded")


def tried(*outputs, **event):
    """A refine whose validator rejects all attempts but the last."""
    attempts = [{"output": output, "errors": ["a rule is broken"]} for output in outputs]
    attempts[-1]["errors"] = []
    return {"fields": outputs[-1], "attempts": attempts, **event}


def rates_of(folder, records):
    with snapshot_of(folder, records) as snapshot:
        tallying(ALL.rule).run(snapshot)
        return fleet_rates(snapshot, ALL)


def fleet(model, healthy, restored=0, day=0):
    for number in range(healthy + restored):
        events = [{"fields": app()}, {"model": model, "fields": app()}, restore("v1")][
            : 2 + (number < restored)
        ]
        for n, record in enumerate(history(*events, name=f"{model}{day}-{number}")):
            yield record | {"at": (START + timedelta(days=day, minutes=number, seconds=n)).isoformat()}


@pytest.mark.parametrize(
    ("refine", "shapes"),
    [
        (tried(app(script(31))), ""),
        (tried({"html": SENTINEL, "css": SENTINEL, "js": PATCH}), "lost patch"),
        (tried(app(PATCH, html="<p>Another page</p>")), "lost short_rewrite"),
        (tried(app(script(3))), "lost short_rewrite"),
        (tried(app(FRAGMENT), app(script(3))), "lost retried on_fragment"),
        (tried(app(script(31)), app(script(3))), "lost retried"),
        (tried("not an object", app(script(3))), "lost retried"),
        (tried(app(FRAGMENT), app(PATCH)), "lost retried on_fragment patch retried_patch"),
        ({"fields": app(script(3))}, "lost short_rewrite unrecorded"),
    ],
)
def test_a_loss_has_its_shape(tmp_path, refine, shapes):
    counts = rates_of(tmp_path, history({"fields": app()}, refine)).counts
    assert [shape for shape in SHAPES if counts[shape]] == shapes.split()


def test_a_call_that_the_anchor_made_too_is_no_sign_of_a_patch(tmp_path):
    counts = rates_of(tmp_path, history({"fields": app(script() + PATCH)}, tried(app(PATCH)))).counts
    assert (counts["patch"], counts["short_rewrite"]) == (0, 1)


def test_a_repair_is_no_retry(tmp_path):
    refine = tried(app(FRAGMENT), app(script(3)))
    refine["attempts"][1]["step"] = "repair"
    counts = rates_of(tmp_path, history({"fields": app()}, refine)).counts
    assert (counts["retried"], counts["short_rewrite"]) == (0, 1)


def test_blocked_attempts_and_failed_refines_are_counted_apart_from_published_ones(tmp_path):
    saved = tried(app(FRAGMENT), app(script(31)), policy="guarded")
    saved["attempts"][0]["errors"] = []
    events = [{"fields": app()}, refused(), {"status": "failed"}, saved, {"fields": app()}, restore("v1")]
    [model] = rates_of(tmp_path, history(*events)).models
    assert (model.rate("failed"), model.rate("blocked")) == (Rate(2, 4), Rate(2, 4))
    assert (model.counts["blocked_attempts"], model.rate("restored"), model.rate("undone")) == (
        4,
        (1, 2),
        (2, 2),
    )


@pytest.mark.parametrize("policy", POLICIES)
def test_a_what_if_agrees_with_replaying_each_refine(cli, tmp_path, policy):
    refines = [
        tried(app(script(31))),
        tried(app(FRAGMENT)),
        tried(app(FRAGMENT), app(script(31))),
        tried(app(script(30) + "missing();")),
        {"fields": app(script(10))},
        {"status": "failed"},
        refused(),
    ]
    records = [
        record
        for n, refine in enumerate(refines)
        for record in history({"fields": app()}, refine, name=str(n))
    ]
    with snapshot_of(tmp_path, records) as snapshot:
        counts = what_if(snapshot, policy)
        runs = {
            str(n): cli("replay", snapshot.path, f"{n}/v2", "--policy", policy, "--json").json
            for n in range(len(refines))
        }
        for measure in ("published", "failed", "unknown", "blocked", "assumed"):
            expected = {
                name
                for name, run in runs.items()
                if run["outcome"] == measure or run.get("blocked_at" if measure == "blocked" else measure)
            }
            behind = what_ifs.refines_ending(snapshot, policy, measure)
            assert ({entry(snapshot, key).app for key in behind}, counts[measure]) == (
                expected,
                len(expected),
            )
    assert counts["refines"] == counts["published"] + counts["failed"] + counts["unknown"] == len(refines)
    assert bool(counts["blocked"]) == (policy != "legacy")


ratios = st.sampled_from(STEPS[:-1]) | st.floats(0, 0.999)


@given(st.lists(st.lists(st.tuples(ratios, ratios), min_size=1, max_size=3), max_size=8), st.data())
def test_the_table_of_steps_agrees_with_the_rule(refines, data):
    pair = Thresholds(data.draw(st.sampled_from(STEPS)), data.draw(st.sampled_from(STEPS)))
    sweep = Sweep([Shrunk(n, "m", "other", "js", *field) for n, of in enumerate(refines) for field in of])
    expected = sum(any(pair.flag(*field) for field in fields) for fields in refines)
    assert sweep.flagged(pair).total() == len(sweep.behind(pair)) == expected


def test_intervals_are_wilsons():
    assert Rate(19, 4207).interval == pytest.approx((0.002893, 0.007043), abs=1e-6)
    assert Rate(0, 10).interval == pytest.approx((0, 0.27753), abs=1e-5)
    assert (Rate(10, 10).interval[1], Rate(0, 0).interval) == (1, (0, 1))


def test_a_trial_is_no_switch_and_the_chart_holds_every_refine(tmp_path):
    rates = rates_of(
        tmp_path, [*fleet("a", 40), *fleet("b", 1), *fleet("a", 30, day=5), *fleet("b", 9, 1, day=6)]
    )
    assert [(model.name, model.switched_at and model.switched_at.day) for model in rates.models] == [
        ("a", None),
        ("b", 7),
    ]
    length, periods = rates.over_time(10)
    assert (length, [period.switched_to for period in periods]) == (timedelta(days=1), [*[None] * 6, "b"])
    assert sum((period.counts for period in periods), Counter()) == rates.counts


@pytest.mark.parametrize(
    ("old", "new", "answer"),
    [
        ((100, 0), (20, 10), "new is WORSE than old: its edits are restored more often (33.3% against 0%)."),
        ((70, 30), (100, 0), "new does better than old: "),
        ((100, 1), (100, 2), "No difference is shown between new and old"),
        ((100, 1), (10, 0), "TOO FEW TO TELL: new has 10 edits."),
        ((100, 0), (0, 2), "CANNOT TELL: edits by new are restored more often, but in only 2 apps."),
    ],
)
def test_the_answer_says_no_more_than_the_counts_support(tmp_path, old, new, answer):
    rates = rates_of(tmp_path, [*fleet("old", *old), *fleet("new", *new, day=1)])
    assert plain(*rates_answer(rates)).startswith(answer)
    assert "old had no such loss" in conclusions(rates)[1]


def test_an_overview_is_kept_only_until_the_snapshot_changes(tmp_path):
    with snapshot_of(tmp_path, fleet("a", 2)) as snapshot:

        def counted():
            tallying(ALL.rule).run(snapshot)
            return overview(snapshot, ALL)

        assert counted() is counted()
        add(snapshot, fleet("b", 1))
        assert counted().rates.counts["refines"] == 3
        forget(snapshot, "b0-0")
        assert counted().rates.counts["refines"] == 2


def test_another_process_tallies_what_a_read_only_snapshot_lacks(tmp_path):
    with snapshot_of(tmp_path, fleet("a", 1)) as snapshot:
        tallying(ALL.rule).run(snapshot)
        add(snapshot, fleet("b", 80))
    snapshot.path.chmod(0o400)
    with Snapshot(snapshot.path) as snapshot:
        Background(snapshot).run(tallying(ALL.rule))
        assert tallying(ALL.rule).is_done(snapshot)
        assert fleet_rates(snapshot, ALL).counts["refines"] == 81
