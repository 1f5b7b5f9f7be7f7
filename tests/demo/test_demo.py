"""The generator gives no verdicts, so these tests ask the engine what it makes of the demo."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import pytest

from refine_replay.checks.judge import version_findings
from refine_replay.checks.rules import judge
from refine_replay.demo import demo_events, fleet_events
from refine_replay.model.fields import resolve_sentinels
from refine_replay.model.records import Anchor, Event
from refine_replay.refine.replay import replay
from refine_replay.settings import Settings
from refine_replay.verify.repair.record import rounds_of


@dataclass
class Step:
    event: Event
    anchor: Anchor | None
    fields: dict | None

    def verdict(self, rule):
        return judge(self.anchor.fields, self.fields, rule).verdict

    def under(self, policy):
        return replay(self.event, self.anchor, policy)


def steps_of(events):
    steps, anchors = {}, {}
    for event in events:
        anchor, fields = anchors.get(event.app), None
        if event.restores:
            fields = steps[f"{event.app}/{event.restores}"].fields
        elif event.fields:
            fields = resolve_sentinels(event.fields, anchor.fields if anchor else {})
        steps[f"{event.app}/{event.id}"] = Step(event, anchor, fields)
        if fields:
            anchors[event.app] = Anchor(event.id, fields)
    return steps


@pytest.fixture(scope="module")
def demo():
    return steps_of(demo_events(refines=0))


@pytest.fixture(scope="module")
def fleet():
    return list(steps_of(demo_events()).values())


def of_app(demo, app, *kinds):
    return [step for step in demo.values() if step.event.app == app and step.event.kind in kinds]


def test_a_seed_gives_the_same_history_in_time_order():
    events = list(demo_events(7, refines=200))
    assert events == list(demo_events(7, refines=200)) != list(demo_events(8, refines=200))
    assert all(earlier.at <= later.at for earlier, later in pairwise(events))
    assert all(event.extra["synthetic"] and event.extra["customer_id"] for event in events)


def test_booking_grows_and_then_collapses(demo):
    refines = of_app(demo, "booking", "refine")
    old = [step for step in refines if step.event.model == "old-model"]
    assert len(old) == 70
    assert 68_000 < len(old[-1].fields["js"]) < 72_000
    assert [len(step.fields["js"]) for step in refines[70:74]] == [8000, 1400, 874, 510]
    assert refines[70].event.at.date().isoformat() == "2026-09-23"
    assert {step.verdict("substance") for step in old} == {"ok"}
    assert len(of_app(demo, "booking", "restore", "save")) == 37


def test_names_size_misses_one_of_thirteen_losses_and_substance_none(demo):
    new = [step for step in of_app(demo, "booking", "refine") if step.event.model == "new-model"]
    assert [step.event.id for step in new if step.verdict("names-size") != "destroyed"] == ["r90"]
    assert [step.verdict("substance") for step in new] == ["destroyed"] * 13


def test_the_first_loss_is_a_retry_on_a_fragment_that_the_guard_blocks(demo):
    run = demo["booking/r73"].under("legacy")
    assert [(tried.call.base, tried.accepted) for tried in run.attempts] == [("anchor", False), (1, True)]
    assert run.attempts[1].attempt.input_tokens == 35_708
    assert demo["booking/r71"].event.attempts[0].input_tokens == 56_886
    assert demo["booking/r73"].under("guarded").blocked_at == 1


def test_saves_drop_the_hidden_fields_and_pile_up_glue(demo):
    last = of_app(demo, "booking", "save")[-1]
    assert set(last.fields) == {"html", "css", "js"} < set(demo["booking/r71"].fields)
    assert last.fields["html"].count(Settings.glue_start) > 1


@pytest.mark.parametrize(
    "app", ["dead-code-removed", "feature-removed", "functions-renamed", "split-into-files", "eroded"]
)
def test_substance_passes_each_fair_shrink_and_each_step_of_erosion(demo, app):
    assert {step.verdict("substance") for step in of_app(demo, app, "refine")} == {"ok"}


def test_names_size_takes_the_split_for_a_loss(demo):
    assert demo["split-into-files/r6"].verdict("names-size") == "destroyed"


def test_the_eroded_app_has_lost_most_of_its_peak(demo):
    versions = [step.fields for step in of_app(demo, "eroded", "refine")]
    assert judge(max(versions, key=lambda fields: len(fields["js"])), versions[-1]).verdict == "destroyed"


def test_mixed_failures_hide_the_first_rule_from_the_third_attempt(demo):
    step = of_app(demo, "mixed-failures", "refine")[-1]
    guarded, strict = step.under("guarded"), step.under("strict")
    assert (guarded.blocked_at, guarded.outcome) == (2, "failed")
    assert "alert()" not in " ".join(guarded.attempts[2].call.feedback)
    assert "alert()" in " ".join(strict.attempts[2].call.feedback)


def test_the_stuck_customer_is_blocked_every_time(demo):
    runs = [step.under("guarded") for step in of_app(demo, "stuck-customer", "refine")[-6:]]
    assert [(run.blocked_at, run.outcome) for run in runs] == [(1, "failed")] * 6


def test_one_auto_fix_run_succeeds_and_one_stalls(demo):
    succeeds, stalls = (rounds_of(demo[f"auto-fix-{end}/r2"].event) for end in ("succeeds", "stalls"))
    assert (succeeds.stop, len(succeeds.rounds)) == ("clean", 3)
    assert any(each.uncovered for each in succeeds.rounds)
    assert stalls.stop == "stalled"


def test_healthy_code_has_no_findings(demo):
    for name in ("booking/r1", "booking/r71", "split-into-files/r7", "auto-fix-succeeds/r2"):
        assert version_findings(demo[name].fields) == []


def test_every_record_agrees_with_the_loop_under_its_own_policy(demo):
    for step in [*demo.values(), *steps_of(fleet_events(refines=600)).values()]:
        if step.event.kind == "refine" and not rounds_of(step.event):
            run = step.under(step.event.policy)
            assert (run.outcome, run.end.fields) == (step.event.status, step.fields)


def test_the_fleet_has_the_size_and_rates_of_the_field_report(fleet):
    published = [step for step in fleet if step.event.kind == "refine" and step.fields]
    refines = Counter(step.event.model for step in published)
    lost = Counter(step.event.model for step in published if step.verdict("names-size") == "destroyed")
    by_id = {(step.event.app, step.event.id): step.event.model for step in published}
    restored = Counter(by_id[step.event.app, step.anchor.id] for step in fleet if step.event.restores)
    assert 6000 < refines.total() < 6200
    assert restored["old-model"] / refines["old-model"] == pytest.approx(0.0045, rel=0.1)
    assert restored["new-model"] / refines["new-model"] == pytest.approx(0.0381, rel=0.1)
    assert 4 < (lost["new-model"] / refines["new-model"]) / (lost["old-model"] / refines["old-model"]) < 6


def test_the_fleet_scales_in_refines_and_in_size():
    steps = steps_of(fleet_events(refines=2500, app_size=70_000)).values()
    assert sum(step.event.kind == "refine" for step in steps) == 2500
    assert 60_000 < max(len(step.fields["js"]) for step in steps if step.fields) <= 70_000
