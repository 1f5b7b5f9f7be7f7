import subprocess
import sys

import pytest

from refine_replay_tui.cli import COMMANDS
from tests.histories import FRAGMENT, app, history, script, snapshot_of, written
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN


def test_scan_gives_every_published_refine(cli, incident_file):
    ran = cli("scan", incident_file, "--rule", "names-size", "--json")
    [refine] = ran.json
    assert ran.status == 1
    assert {key: refine[key] for key in ("app", "id", "at", "model", "label", "verdict", "findings")} == {
        "app": "retry-on-fragment",
        "id": "v3",
        "at": "2026-09-23T21:00:00+00:00",
        "model": "new-model",
        "label": "restored",
        "verdict": "destroyed",
        "findings": [],
    }
    [check] = refine["checked"]
    assert (check["field"], check["destroyed"], check["names_kept"], check["names_total"]) == (
        "js",
        True,
        0,
        11,
    )


@pytest.mark.parametrize(
    ("options", "status", "ids"),
    [
        ([], 1, ["v2", "v3", "v4"]),
        (["--model", "old"], 0, ["v2"]),
        (["--since", "2026-09-01T04:00Z", "--rule", "names-size"], 3, ["v4"]),
        (["--model", "absent"], 3, []),
    ],
)
def test_scan_filters_and_exit_statuses(cli, tmp_path, options, status, ids):
    records = history(
        {"fields": app()},
        {"fields": app(script(31)), "model": "old"},
        {"fields": app(FRAGMENT)},
        {"fields": app("go()")},
    )
    ran = cli("scan", written(tmp_path, records), *options, "--json")
    assert (ran.status, [refine["id"] for refine in ran.json]) == (status, ids)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["replay", "DB", "v9"], "no event with the id 'v9'"),
        (["open", "DB", "v9"], "no event with the id 'v9'"),
        (["history", "DB", "shpo"], "no app 'shpo'"),
        (["scan", "DB", "--app", "shpo"], "it has shop"),
        (["scan", "DB", "--since", "soon"], "soon"),
        (["scan", "absent.db"], "does not exist"),
        (["scan", "DB", "--rule", "other"], "other"),
        (["triage", "DB", "state:odd"], "no state 'odd'"),
        (["mark", "DB", "v1", "resolved"], "no incident"),
        (["sacn"], "neither a command nor a file"),
        (["DB"], "need a terminal"),
        (["scan", "DB", "postgresql://me:hunter2@localhost/db"], "postgresql://me@localhost/db"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(cli, tmp_path, monkeypatch, args, cause):
    monkeypatch.chdir(tmp_path)
    snapshot_of(tmp_path, history({"fields": app()})).close()
    ran = cli(*("history.db" if arg == "DB" else arg for arg in args))
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err
    assert [path.name for path in tmp_path.iterdir() if path.suffix == ".db"] == ["history.db"]


def test_a_fault_exits_70_and_shows_no_local_variable(cli, incident_file, monkeypatch):
    monkeypatch.setattr("refine_replay.checks.rules.judge", lambda parent, output, rule: 1 / 0)
    ran = cli("scan", incident_file)
    assert (ran.status, "ZeroDivisionError" in ran.err, "consent" in ran.err) == (70, True, False)


@pytest.mark.parametrize(
    "args",
    [["scan"], ["triage"], ["history", HOSTILE], ["recover", HOSTILE], ["replay", "v2"], ["diff", "v2"]],
)
def test_users_text_is_printed_as_text(cli, tmp_path, args):
    records = history(
        {"fields": app()}, {"fields": app(HOSTILE), "request": HOSTILE, "model": HOSTILE}, name=HOSTILE
    )
    records = [{**record, "app": HOSTILE.replace("/", "")} for record in records]
    name, *rest = (HOSTILE.replace("/", "") if arg == HOSTILE else arg for arg in args)
    ran = cli(name, written(tmp_path, records), *rest)
    assert HOSTILE_SHOWN.replace("/", "") in ran.out.replace("/", "")
    assert "\x1b" not in ran.out + ran.err


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example(cli, name):
    ran = cli(name, "--help")
    assert ran.status == 0
    assert f"  refine-replay {name} " in ran.out.partition("Example")[2].replace("\n", " ")


def test_version_and_completion(cli):
    assert cli("--version").out.startswith("refine-replay, version ")
    assert "_REFINE_REPLAY_COMPLETE=bash_complete" in cli("completion", "bash").out
    asking = {"_REFINE_REPLAY_COMPLETE": "bash_complete", "COMP_WORDS": "refine-replay ca", "COMP_CWORD": "1"}
    offered = subprocess.run(
        [sys.executable, "-m", "refine_replay_tui"], env=asking, capture_output=True, text=True
    )
    assert offered.stdout.split() == ["plain,calibrate", "plain,canary"]
