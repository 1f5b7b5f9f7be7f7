import asyncio
import subprocess
import sys

import pytest

import refine_replay
from refine_replay import SENTINEL, Attempt, InputError, Recorder, judge_edit, run_refine, run_refine_async
from tests.answers import writing
from tests.fixtures.samples import case_of, examples_in

MIXED = case_of("retries/mixed-failures")
APP = MIXED.parent
INTACT, DESTROYED = (attempt.output for attempt in MIXED.attempts[:2])


def scripted(*answers):
    remaining = iter(answers)
    return lambda _: next(remaining)


def test_the_documented_example_runs_and_its_record_replays(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(examples_in("guarding.md", "python")), names)
    replayed = cli("replay", "history.jsonl", "v3", "--json").json
    assert (replayed["outcome"], replayed["assumed"], replayed["blocked_at"]) == ("published", False, 1)


def test_importing_the_package_loads_nothing_and_the_library_no_ui():
    code = """import sys, refine_replay
assert [name for name in sys.modules if name.startswith("refine_replay.")] == []
from refine_replay import *
judge_edit({"js": "let a;"}, {"js": "let b;"})
assert not {"textual", "rich", "click", "refine_replay_tui", "sqlite_utils", "pytest"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_public_name_is_documented():
    from tests.fixtures.samples import ROOT

    page = (ROOT / "docs/guarding.md").read_text(encoding="utf-8")
    assert [name for name in dir(refine_replay) if f"`{name}`" not in page] == []
    assert not hasattr(refine_replay, "run_refien")


def test_one_edit_is_judged_with_its_sentinels_resolved():
    assert judge_edit(APP, INTACT).verdict == "ok"
    assert judge_edit(APP, DESTROYED, rule="names-size").blocks
    with pytest.raises(InputError, match="output must map field names"):
        judge_edit(APP, "let a;")


@pytest.mark.parametrize("policy", ["legacy", "guarded", "strict"])
@pytest.mark.parametrize(
    "answers",
    [
        [INTACT, DESTROYED, INTACT],
        [DESTROYED, DESTROYED, DESTROYED],
        [None, b"not json", Attempt(INTACT, input_tokens=9)],
        [Attempt(INTACT, errors=("Too long.",), truncated=True), {"js": None}, INTACT],
    ],
)
@pytest.mark.parametrize("repairs", [[None] * 3, [DESTROYED, None, INTACT]])
def test_a_live_refine_replays_exactly(tmp_path, cli, policy, answers, repairs):
    validate = scripted(["No label."], *[None] * 5)
    live = run_refine(
        APP,
        "Ask",
        model=scripted(*answers),
        validate=validate,
        repair=scripted(*repairs),
        scope=["js"],
        policy=policy,
    )
    history = Recorder(tmp_path / "history.jsonl", "shed")
    history.version("parent", APP)
    history.refine("v2", live, model="m")
    replayed = cli("replay", history.path, "v2", "--policy", policy, "--json").json
    assert {key: replayed[key] for key in live.as_json()} == live.as_json()


def test_when_retries_run_out_the_customer_learns_what_was_at_stake():
    result = run_refine(APP, "Ask", model=lambda _: DESTROYED)
    assert (result.published, result.fields, len(result.as_json()["attempts"])) == (False, None, 3)
    assert "loadShed" in result.message
    assert "clear the history" in result.message


def test_after_the_history_is_cleared_there_is_nothing_to_lose():
    assert run_refine(None, "Start over", model=lambda _: DESTROYED).fields == {"js": DESTROYED["js"]}


def test_callbacks_that_edit_their_arguments_cannot_move_the_anchor():
    app = dict(APP)

    def model(call):
        call.fields["js"] = app["js"] = DESTROYED["js"]
        return call.fields

    assert not run_refine(app, "Ask", model=model, validate=lambda fields: fields.update(APP)).published


def test_a_repair_uses_no_retry_and_is_offered_once_an_attempt():
    result = run_refine(APP, "Ask", model=lambda _: DESTROYED, repair=lambda _: {"js": SENTINEL})
    assert [attempt["repair"] for attempt in result.as_json()["attempts"]] == [False, True] * 3


def test_a_validator_may_give_one_message_but_not_a_truth_value():
    result = run_refine(APP, "Ask", model=lambda _: INTACT, validate=scripted("No label.", ""))
    assert result.as_json()["attempts"][1]["feedback"] == ["No label."]
    with pytest.raises(TypeError, match="not True or False"):
        run_refine(APP, "Ask", model=lambda _: INTACT, validate=lambda _: False)


async def test_the_async_driver_takes_the_same_steps():
    answers = [INTACT, DESTROYED, INTACT]

    async def model(call):
        await asyncio.sleep(0)
        return answers[call.number - 1]

    async def validate(fields):
        return ["No label."]

    live = await run_refine_async(APP, "Ask", model=model, validate=validate)
    plain = run_refine(APP, "Ask", model=scripted(*answers), validate=lambda _: ["No label."])
    assert live.as_json() == plain.as_json()
    with pytest.raises(TypeError, match="await run_refine_async"):
        run_refine(APP, "Ask", model=model)


def test_an_error_of_the_model_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_refine(APP, "Ask", model=lambda _: 1 / 0)


def test_a_record_that_could_not_be_imported_is_refused(tmp_path):
    history = Recorder(tmp_path / "history.jsonl", "shed")
    history.version("v1", APP)
    with pytest.raises(InputError, match="`id`"):
        history.version("", APP)
    assert len(history.path.read_text().splitlines()) == 1
    assert history.path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("validate", [None, lambda fields: ["No eval."] if "eval" in fields["js"] else []])
def test_the_errors_that_an_attempt_carries_reject_it_and_are_told_once(validate):
    model = scripted(Attempt({"js": "eval('1');"}, errors=("No eval.",)), {"js": "let b;"})
    result = run_refine({"js": "let a;"}, "Rename it", model=model, validate=validate)
    first, second = result.as_json()["attempts"]
    assert (first["reasons"], result.fields) == (["validator"], {"js": "let b;"})
    assert "".join(second["feedback"]).count("No eval.") == 1


def test_raw_answers_are_decoded_told_what_did_not_match_and_recorded(cli, tmp_path):
    class Message:
        def model_dump(self, mode):
            return writing.call("Edit", file_path=writing.PATH, old_string=old, new_string=new)

    old, new = writing.SOUND
    answers, calls = iter([writing.search_replace("nowhere\n", ""), Message()]), []
    result = run_refine(writing.BASE, "Go", model=lambda call: calls.append(call) or next(answers), raw=True)
    assert result.fields == writing.BASE | {writing.PATH: writing.APP.replace(old, new)}
    assert calls[1].base == "anchor" and calls[1].feedback[0].endswith("It looked for:\nnowhere")

    recorder = Recorder(tmp_path / "h.jsonl", "shop")
    recorder.version("v1", writing.BASE)
    recorder.refine("v2", result)
    replayed = cli("replay", tmp_path / "h.jsonl", "v2", "--json").json
    assert [attempt["reasons"] for attempt in replayed["attempts"]] == [["unapplied"], []]
    assert not run_refine(writing.BASE, "Go", model=lambda _: writing.search_replace(old, new)).published
