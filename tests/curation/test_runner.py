import re
import shlex
import shutil
import sys
from xml.etree import ElementTree

import pytest

from refine_replay.curation.drafts import reclassify
from refine_replay.curation.junit import junit_xml
from refine_replay.curation.layout import MANIFEST
from refine_replay.curation.runner import run_corpus
from refine_replay.curation.subjects import Subject, choose_subject
from refine_replay.errors import InputError
from tests.curation.samples import CORPUS, ROOT, copy_of, edit_manifest, examples_in, failures

OWN = "tests.curation.pipelines:"


def python(*arguments):
    return shlex.join([sys.executable, *map(str, arguments)])


def test_a_destroyed_fixture_fails_once_its_edit_is_harmless(tmp_path):
    folder = copy_of("incident/patch", tmp_path)
    (folder / "output/app.js").write_text((folder / "parent/app.js").read_text() + "drawShed();\n")
    assert "expected: destroyed\n  actual:   ok" in failures(tmp_path)["patch"]


def test_a_control_fails_once_its_edit_loses_code(tmp_path):
    (copy_of("controls/rename", tmp_path) / "output/app.js").write_text("let nothing;\n")
    failure = failures(tmp_path)["rename"]
    assert "expected: ok\n  actual:   destroyed" in failure
    assert "Promote" not in failure


def test_a_known_miss_that_is_caught_fails_until_it_is_promoted(tmp_path):
    folder = copy_of("incident/known-miss", tmp_path)
    (folder / "output/app.js").write_text("let nothing;\n")
    assert (
        f"Promote it: refine-replay fixture reclassify {folder} --class destroyed"
        in failures(tmp_path)["known-miss"]
    )
    reclassify(folder, "destroyed")
    assert failures(tmp_path) == {}


@pytest.mark.parametrize(
    ("old", "new", "expected", "actual"),
    [
        ("base = 1, feedback = [1, 2]", "base = 2, feedback = [1, 2]", "base attempt 2", "base attempt 1"),
        ("feedback = [1, 2]", "feedback = [2]", "on attempt 2", "on attempt 1 and 2"),
        ('reasons = ["destroyed"]', 'reasons = ["missing"]', "rejected: missing", "rejected: destroyed"),
        (
            'outcome = "failed"',
            'outcome = "published"',
            "published attempt 3",
            "failed, with nothing published",
        ),
        ('mentions = ["', 'mentions = ["Please. ', "saying 'Please. ", "feedback on attempt 2, rejected"),
    ],
)
def test_a_sequence_shows_the_expected_and_the_actual_step(tmp_path, old, new, expected, actual):
    edit_manifest(copy_of("retries/mixed-failures", tmp_path), old, new)
    expected_line, actual_line = failures(tmp_path)["mixed-failures"].split("\n")[-2:]
    assert expected in expected_line
    assert actual in actual_line


@pytest.mark.parametrize("policy", ["legacy", "guarded", "strict"])
def test_a_sound_pipeline_passes_in_its_own_words(policy):
    assert failures(CORPUS, pipeline=OWN + "sound", policy=policy) == {}


@pytest.mark.parametrize(
    ("fault", "red", "shown"),
    [
        ("chained_bases", {"retries/bases-do-not-chain"}, "actual:   base attempt 2"),
        (
            "moving_anchor",  # A broken attempt becomes the anchor too, and then the same edit adds no blocker.
            {
                "signals/erosion-by-retries",
                "signals/call-defined-nowhere",
                "signals/cut-off",
                "signals/markdown-fence",
            },
            r"actual: +(published attempt 2|base attempt 1, .*, accepted)",
        ),
        (
            "latest_feedback",
            {
                "incident/retry-on-a-fragment",
                "retries/bases-do-not-chain",
                "retries/cut-off-then-missing",
                "retries/mixed-failures",
                "signals/erosion-by-retries",
            },
            "feedback on attempt 1 and 2",
        ),
    ],
)
def test_a_known_fault_turns_the_right_fixtures_red(fault, red, shown):
    found = failures(CORPUS, pipeline=OWN + fault)
    assert found.keys() == red
    assert all(re.search(shown, failure) for failure in found.values())


def test_what_is_published_is_checked():
    assert "retries-run-out" in failures(CORPUS / "retries", pipeline=OWN + "publishes_the_last")
    assert "differs in js" in failures(CORPUS / "controls", pipeline=OWN + "publishes_the_parent")["rename"]


def test_a_pipeline_may_be_async_or_a_command():
    folder, script = CORPUS / "retries/bases-do-not-chain", ROOT / "tests/curation/pipelines.py"
    assert failures(folder, pipeline=OWN + "sound_async") == {}
    assert failures(folder, pipeline=python(script, "sound")) == {}
    assert "base attempt 2" in failures(folder, pipeline=python(script, "chained_bases"))[folder.name]


def test_the_documented_adapter_passes(tmp_path, monkeypatch):
    (tmp_path / "documented_adapter.py").write_text(examples_in("fixtures.md", "python")[0])
    monkeypatch.syspath_prepend(tmp_path)
    assert failures(CORPUS, pipeline="documented_adapter:pipeline") == {}


def test_guards_are_held_to_one_rule():
    assert failures(CORPUS, guard=OWN + "production_guard", rule="names-size") == {}
    assert failures(CORPUS, guard=OWN + "better_guard") == {}
    assert "incident/known-miss" in failures(CORPUS, guard=OWN + "production_guard")
    caught = failures(CORPUS / "incident", guard=OWN + "better_guard", rule="names-size")
    assert caught.keys() == {"known-miss"}
    assert "Promote it" in caught["known-miss"]


def test_a_guard_that_blocks_or_passes_everything_fails():
    controls = {f"controls/{folder.name}" for folder in (CORPUS / "controls").iterdir()}
    assert controls <= failures(CORPUS, guard=OWN + "blocks_all").keys()
    lenient = failures(CORPUS, guard=OWN + "passes_all")
    assert {"incident/patch", "retries/retries-run-out"} <= lenient.keys()
    assert not controls & lenient.keys()


@pytest.mark.parametrize(
    ("subject", "said"),
    [
        ({"guard": OWN + "cannot_tell"}, "actual:   unverified"),
        ({"guard": OWN + "answers_yes"}, "the guard answered True"),
        ({"guard": OWN + "crashes"}, "raised KeyError('js') at "),
        ({"guard": python("-c", "print('hello')")}, "exited with 0 and no JSON answer: hello"),
        ({"guard": python("-c", "1 / 0")}, "ZeroDivisionError"),
        ({"guard": python("-c", "import time; time.sleep(60)"), "timeout": 0.2}, "no answer within 0.2 s"),
        ({"pipeline": python("-c", "print({})")}, "outcome is published, failed or unknown"),
        ({"pipeline": python("-c", """print('{"outcome": "failed"}')""")}, "lacks calls"),
        ({"pipeline": python("-c", """print('{"outcome": "failed", "calls": [1]}')""")}, "has base"),
    ],
)
def test_code_that_gives_no_answer_never_passes(subject, said):
    assert said in failures(CORPUS / "controls/rename", **subject)["rename"]


def test_a_guard_may_be_a_command():
    guard = python(
        "-c",
        """import json, sys
edit = json.load(sys.stdin)
print(json.dumps({"verdict": "ok" if len(edit["output"]["js"]) > len(edit["parent"]["js"]) / 2 else "broken"}))""",
    )
    assert failures(CORPUS / "incident/patch", guard=guard) == {}
    assert failures(CORPUS / "controls/rename", guard=guard) == {}


@pytest.mark.parametrize(
    ("subject", "said"),
    [
        ({"guard": "no_such.module:guard"}, "cannot import no_such.module:guard"),
        ({"guard": "os:sep"}, "is not a function"),
        ({"guard": "myapp.guard"}, "neither an import path"),
        ({"guard": "node 'x"}, "cannot read the command"),
        ({"guard": OWN + "blocks_all", "policy": "strict"}, "for a guard, name a rule"),
        ({"rule": "size"}, "there is no rule"),
        ({"timeout": float("nan")}, "the timeout must be"),
    ],
)
def test_a_subject_that_cannot_be_used_is_named(subject, said):
    with pytest.raises(InputError, match=said):
        choose_subject(**subject)


def test_junit_has_a_case_for_each_check(tmp_path):
    copy_of("controls/rename", tmp_path, "a<b>\x1b")
    edit_manifest(copy_of("incident/patch", tmp_path), 'strict = "failed"', 'strict = "published"')
    (copy_of("incident/known-miss", tmp_path) / MANIFEST).unlink()
    suite = ElementTree.fromstring(junit_xml(list(run_corpus(tmp_path, Subject())))).find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["11", "1", "1"]
    assert suite.find("testcase").get("classname") == "a<b><U+001B>"
    assert "expected: published" in suite.find("testcase[@classname='patch'][@name='strict']/failure").text


def test_an_empty_folder_is_no_pass(tmp_path):
    shutil.copy(ROOT / "LICENSE", tmp_path)
    with pytest.raises(InputError, match="holds no fixture"):
        failures(tmp_path)
