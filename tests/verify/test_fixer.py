import json
import shlex
import sys

import pytest

from refine_replay.errors import InputError
from refine_replay.model.verdicts import Finding
from refine_replay.sources.folders import read_version, write_version
from refine_replay.verify.fixer import CommandFixer
from refine_replay.verify.repair.loop import FixRequest
from refine_replay.verify.repair.rounds import Round

FIELDS = {"js": "start(\r\n", "old.txt": "x", "design_spec": {"colour": "red"}}
BLOCKER = Finding("syntax", "blocker", "js", 1, "close $(this) `bracket`; it's open")
PRELUDE = """import json, os, sys, time
from pathlib import Path
def report(**said): Path(os.environ['FIXER_REPORT']).write_text(json.dumps(said))
"""


def ask(script, *arguments, fields=FIELDS, **options):
    command = shlex.join([sys.executable, "-S", "-c", PRELUDE + script, *arguments])
    return CommandFixer(command, **options)(FixRequest(1, fields, (BLOCKER,), tokens_left=500))


def test_the_files_that_it_leaves_are_the_new_version():
    fix = ask("Path('js').write_text('start()'); os.remove('old.txt'); Path('yarn.lock').write_text('v1')")
    assert fix.fields == {"js": "start()", "yarn.lock": "v1", "design_spec": {"colour": "red"}}


def test_the_request_arrives_as_json_and_arguments_as_typed():
    fix = ask("Path('seen').write_text(json.dumps([json.load(sys.stdin), sys.argv[1:]]))", "$HOME", "a; b")
    request, arguments = json.loads(fix.fields["seen"])
    assert (request["protocol"], request["round"], request["tokens_left"]) == (1, 1, 500)
    assert request["blockers"][0]["message"] == BLOCKER.message
    assert BLOCKER.message in request["prompt"]
    assert arguments == ["$HOME", "a; b"]


@pytest.mark.parametrize(
    ("effect", "key", "words", "count"),
    [("cut-off", "ask_for_less", "Write less", 1), ("no-edit", "reminder", "Reminder", 2)],
)
def test_asking_again_says_why(effect, key, words, count):
    command = shlex.join(
        [sys.executable, "-S", "-c", "import sys; open('seen', 'w').write(sys.stdin.read())"]
    )
    blockers = (BLOCKER, BLOCKER)
    fix = CommandFixer(command)(FixRequest(1, FIELDS, blockers, (Round(1, 2, effect, blockers, blockers),)))
    seen = json.loads(fix.fields["seen"])
    assert (seen["protocol"], seen[key], words in seen["prompt"], len(seen["blockers"])) == (
        1,
        True,
        True,
        count,
    )


def test_a_script_is_found_from_where_the_command_was_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fix.sh").write_text('printf "start()" > "$1"')
    (tmp_path / "js").write_text("not the app's")
    fix = CommandFixer("sh fix.sh js")(FixRequest(1, FIELDS, (BLOCKER,)))
    assert (fix.fields["js"], fix.by) == ("start()", "fix.sh")
    assert (tmp_path / "js").read_text() == "not the app's"


def test_touching_nothing_attempts_no_edit_and_rewriting_the_same_does():
    assert ask("print('I give up')").fields is None
    assert ask("Path('js').write_bytes(Path('js').read_bytes())").fields == FIELDS
    assert ask("report(attempted=True)").fields == FIELDS


def test_it_can_report_tokens_and_a_cut_off():
    fix = ask(
        "Path('js').write_text('sta'); report(truncated=True, input_tokens=7, output_tokens=9); sys.exit(1)"
    )
    assert (fix.truncated, fix.fields, fix.input_tokens, fix.output_tokens) == (True, None, 7, 9)


@pytest.mark.parametrize(
    ("script", "note"),
    [
        ("Path('js').write_text(''); sys.exit('no credit')", "exit status 1: no credit"),
        ("report(input_tokens='many')", "bad `input_tokens`"),
        ("report(output_tokens=-1)", "bad `output_tokens`"),
        ("Path(os.environ['FIXER_REPORT']).write_text('{')", "not JSON"),
    ],
)
def test_a_failure_applies_nothing_and_says_why(script, note):
    fix = ask(script)
    assert (fix.failed, fix.fields) == (True, None)
    assert note in fix.note


def test_it_is_stopped_when_its_time_is_up():
    fix = ask("time.sleep(60)", seconds=0.2)
    assert (fix.failed, fix.note) == (True, "it was stopped after 0.2 s")


def test_it_cannot_write_through_a_link_of_the_original(tmp_path):
    write_version({"a.js": "start(", "yarn.lock": "v1"}, tmp_path)
    (tmp_path / "link.js").symlink_to(tmp_path / "a.js")
    fields = read_version(tmp_path)
    fix = ask("Path('link.js').write_text(Path('yarn.lock').read_text())", fields=fields, original=tmp_path)
    assert (fix.fields["link.js"], read_version(tmp_path)) == ("v1", fields)


@pytest.mark.parametrize("command", ["", "no-such-fixer --now", "sh -c 'open"])
def test_a_command_that_cannot_run_is_refused_at_once(command):
    with pytest.raises(InputError, match="fixer"):
        CommandFixer(command)
