import itertools

from refine_replay.model.verdicts import Finding
from refine_replay.verify.repair.loop import Budget, Fix, auto_fix
from tests.verify.repair.scripted import Scripted, app, check, run

ONE = app("syntax:a")
MANY = [app(*(f"syntax:{n}" for n in range(count))) for count in range(6, -1, -1)]
CUT_OFF = Fix(app(), truncated=True)


def effects(ran):
    return [each.effect for each in ran.rounds.rounds]


def test_it_stops_when_no_blocker_is_left():
    ran = run(app("syntax:a", "forms:b"), app("forms:b"), app())
    assert (ran.rounds.stop, ran.rounds.outcome, ran.fields) == ("clean", "complete", app())
    assert ran.rounds.words == "COMPLETE after 2 rounds: no blocker is left."


def test_warnings_are_not_handed_to_the_fixer():
    ran = auto_fix(app(), lambda _: [Finding("packages", "warning", "js", 1, "undeclared")], Scripted())
    assert (ran.rounds.stop, effects(ran), len(ran.findings)) == ("clean", [], 1)


def test_it_stops_after_two_unchanged_rounds():
    ran = run(ONE, ONE, ONE)
    assert (ran.rounds.stop, ran.rounds.outcome, effects(ran)) == ("stalled", "incomplete", ["unchanged"] * 2)


def test_it_stops_when_two_rounds_repeat_earlier_states():
    ran = run(app("syntax:a", "syntax:b"), ONE, app("syntax:a", "syntax:b"), ONE)
    assert (ran.rounds.stop, effects(ran)) == ("stalled", ["improved", "repeated", "repeated"])


def test_idle_rounds_must_come_in_a_row():
    assert run(MANY[4], MANY[4], MANY[5], MANY[5], MANY[6]).rounds.stop == "clean"


def test_it_stops_after_three_changes_that_do_not_improve():
    ran = run(ONE, *(app("syntax:a", text=n) for n in range(3)))
    assert (ran.rounds.stop, effects(ran)) == ("no-progress", ["changed"] * 3)
    assert ran.fields == app("syntax:a", text=2)


def test_an_improvement_starts_the_count_again():
    two = [app("syntax:a", "syntax:b", text=n) for n in range(3)]
    one = [app("syntax:a", text=n) for n in range(3)]
    assert run(*two, *one, app()).rounds.stop == "clean"


def test_an_answer_with_no_edit_is_prompted_once_more_in_its_round():
    ran = run(ONE, None, None)
    assert (ran.rounds.stop, ran.fields, effects(ran)) == ("no-edit", ONE, ["no-edit"] * 2)
    assert run(ONE, None, app(), budget=Budget(rounds=1)).rounds.stop == "clean"
    assert run(MANY[4], None, MANY[5], None, MANY[6]).rounds.stop == "clean"
    assert effects(run(ONE, None, remind=False)) == ["no-edit"]


def test_each_cut_off_asks_for_fewer_blockers_and_the_next_round_for_all():
    fixer = Scripted(CUT_OFF, CUT_OFF, CUT_OFF, MANY[1], app())
    auto_fix(MANY[0], check, fixer)
    assert [len(request.asked_for) for request in fixer.requests] == [6, 3, 1, 1, 5]


def test_start_up_comes_first_and_requirements_last():
    fixer = Scripted(app("requirements:x", "requirements:y"), app())
    ran = auto_fix(app("requirements:a", "probe:b", "start-up:c"), check, fixer)
    assert [found.message for found in fixer.requests[0].blockers] == ["c", "b", "a"]
    assert effects(ran) == ["improved"] * 2


def test_a_failure_that_hides_unmet_requirements_is_no_improvement():
    assert effects(run(app("requirements:a", "requirements:b"), app("probe:c"), app()))[0] == "changed"


def test_it_stops_when_the_fixer_fails():
    ran = run(ONE, Fix(app(), failed=True, note="exit status 1"))
    assert (ran.rounds.stop, ran.fields, ran.rounds.rounds[0].note) == ("fixer-failed", ONE, "exit status 1")


def test_it_stops_when_the_rounds_are_spent():
    ran = run(*MANY, budget=Budget(rounds=2))
    assert (ran.rounds.stop, ran.fields) == ("rounds", MANY[2])


def test_it_stops_when_the_tokens_are_spent():
    fixer = Scripted(*(Fix(version, input_tokens=300, output_tokens=100) for version in MANY[1:]))
    ran = auto_fix(MANY[0], check, fixer, Budget(tokens=1000))
    assert ran.rounds.stop == "tokens"
    assert [request.tokens_left for request in fixer.requests] == [1000, 600, 200]


def test_it_stops_when_the_time_is_spent():
    ran = run(*MANY, budget=Budget(seconds=25), clock=itertools.count(step=10).__next__)
    assert (ran.rounds.stop, len(ran.rounds.rounds)) == ("time", 2)


def test_a_fix_on_the_last_of_the_budget_is_complete():
    assert run(ONE, Fix(app(), output_tokens=99), budget=Budget(rounds=1, tokens=5)).rounds.stop == "clean"


def test_a_cut_off_answer_is_asked_for_again_within_its_round():
    ran = run(ONE, *[CUT_OFF] * 4, app(text="whole"), budget=Budget(rounds=1))
    assert (ran.rounds.stop, ran.fields) == ("clean", app(text="whole"))
    assert [each.number for each in ran.rounds.rounds] == [1] * 5


def test_it_stops_at_the_fifth_cut_off_and_applies_none():
    ran = run(ONE, *[CUT_OFF] * 5)
    assert (ran.rounds.stop, ran.fields) == ("cut-off", ONE)


def test_cut_off_answers_spend_tokens():
    ran = run(ONE, Fix(None, truncated=True, output_tokens=50), budget=Budget(tokens=50))
    assert ran.rounds.stop == "tokens"


def test_a_fix_that_lets_the_app_start_improves_it_whatever_it_uncovers():
    uncovered = app("forms:b", "routes:c", "stubs:d")
    ran = run(ONE, uncovered, None, None)
    first = ran.rounds.rounds[0]
    assert first.words == "Round 1 improved the app: 1 cleared, 3 uncovered, 3 left"
    assert ran.fields == uncovered


def test_more_errors_cause_no_rollback():
    worse = app("syntax:a", "syntax:b")
    assert run(ONE, worse, None, None).fields == worse


def test_a_blocker_that_moved_is_neither_cleared_nor_uncovered():
    first = run(app("syntax:a", "syntax:b"), app("syntax:b"), None, None).rounds.rounds[0]
    assert ([found.message for found in first.cleared], first.uncovered) == (["a"], ())


def test_only_identical_source_reuses_findings():
    checked = []
    other = app("syntax:a", text=" ")
    auto_fix(ONE, lambda fields: checked.append(fields) or check(fields), Scripted(other, ONE, other))
    assert checked == [ONE, other]


def test_a_fix_that_deletes_the_app_is_not_applied():
    code = "".join(
        f"function step{n}(rows) {{ return rows.filter(row => row.size{n} > {n}).map(r => r.name{n}); }}\n"
        for n in range(60)
    )
    original = {"js": code + ONE["js"]}
    fixer = Scripted(app(), app())
    ran = auto_fix(original, check, fixer)
    assert (ran.rounds.stop, effects(ran), ran.fields) == ("stalled", ["refused"] * 2, original)
    assert fixer.requests[1].fields == original
    assert "0 of 60 names" in fixer.requests[1].earlier[0].note
