import json
import shlex
import shutil
import sys

import pytest

from refine_replay.demo import demo_events
from refine_replay.model.format import event_from_record
from refine_replay.sources.folders import read_version, write_version
from refine_replay.store import Snapshot, anchor_of, find, importing
from refine_replay.verify.repair.record import rounds_of
from refine_replay.verify.toolchain.backend import jobs
from tests.verify.backend.apps import FASTAPI
from tests.verify.browser import needs_browser
from tests.verify.tools import NODE_MODULES, edited, needs, needs_packages, package

HEALTHY = {"index.html": "<h1>Hi</h1><script src=app.js></script>", "app.js": "function start() {}\n"}
UNCLOSED = HEALTHY | {"app.js": "\nfunction start() {\n"}
NO_LOCK = {"package.json": "{}", "Dockerfile": "FROM node\nRUN npm ci\n"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(fields):
        write_version(fields, "app", overwrite=True)
        return "app"

    return write


def fixer(script):
    return shlex.join([sys.executable, "-S", "-c", script])


def test_a_healthy_app_is_ok_and_what_did_not_run_is_said(cli, folder):
    ran = cli("verify", folder(HEALTHY))
    assert (ran.status, ran.out.splitlines()[0]) == (0, "OK: no findings.")
    assert "render: not run" in ran.out


def test_a_blocker_is_printed_and_written_as_sarif(cli, folder, tmp_path):
    ran = cli("verify", folder(UNCLOSED), "--sarif", "out.sarif")
    assert (ran.status, "app.js:2: blocker: " in ran.out) == (1, True)
    [result] = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "app/app.js"


def test_json_for_a_file_and_for_an_object_of_fields(cli, folder, tmp_path):
    (tmp_path / "v.json").write_text(json.dumps({"js": UNCLOSED["app.js"]}))
    for target, field in ((f"{folder(UNCLOSED)}/app.js", "app.js"), ("v.json", "js")):
        said = cli("verify", target, "--json").json
        assert (said["verdict"], [(f["field"], f["line"]) for f in said["findings"]]) == (
            "broken",
            [(field, 2)],
        )


def test_a_name_that_the_platform_supplies_is_not_undefined(cli, tmp_path, monkeypatch):
    (tmp_path / "app.json").write_text(json.dumps({"html": "<p>Hi</p>", "js": "saveRecord();\nsave();"}))
    (tmp_path / "api.js").write_text("window.saveRecord = () => {};")
    assert [found["line"] for found in cli("verify", tmp_path / "app.json", "--json").json["findings"]] == [
        1,
        2,
    ]
    monkeypatch.setenv("REFINE_REPLAY_PLATFORM_API", str(tmp_path / "api.js"))
    assert [found["line"] for found in cli("verify", tmp_path / "app.json", "--json").json["findings"]] == [2]


def test_a_target_with_no_code_is_unverified(cli, folder):
    assert cli("verify", folder({"notes.txt": "Hello"})).status == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone"], "gone"),
        (["app", "--fix"], "--fix needs --out"),
        (["app", "--fixer", "true"], "--fixer needs --fix"),
        (["app", "--fix", "--out", "app/fixed"], "never changed"),
        (["app", "--fix", "--out", "."], "not an empty folder"),
        (["app", "--fix", "--out", "new", "--fixer", "no-such-fixer"], "not a program"),
        (["app", "--fix", "--out", "new", "--max-rounds", "0"], "--max-rounds"),
        (["app", "--toolchain", "--tool-seconds", "nan"], "--tool-seconds"),
        (["app", "--toolchain", "--severity", "tsc=fatal"], "tsc=fatal"),
        (["app/app.js", "--sarif", "app/app.js"], "being verified"),
        (["history.jsonl"], "name one"),
        (["app", "--probe"], "--probe needs --toolchain"),
        (["app", "--render", "--bisect"], "give DB and ID"),
        (["app", "--toolchain", "--packages", "app"], "neither"),
        (["app", "--toolchain", "--scenario", "app/app.js"], "app.js"),
        (["app", "--contract", "app/app.js"], "not an OpenAPI document"),
        (["app", "--judge", "no-such-judge"], "no-such-judge"),
    ],
)
def test_bad_usage_names_its_cause_and_changes_nothing(cli, folder, tmp_path, arguments, cause):
    folder(UNCLOSED)
    ran = cli("verify", *arguments)
    assert (ran.status, cause in ran.err) == (2, True)
    assert (read_version("app"), [path.name for path in tmp_path.iterdir()]) == (UNCLOSED, ["app"])


def test_without_the_browser_the_static_findings_still_come(cli, folder, monkeypatch):
    monkeypatch.setenv("REFINE_REPLAY_BROWSER", "no-such-browser")
    assert cli("verify", folder(HEALTHY), "--render").status == 3
    ran = cli("verify", folder(UNCLOSED), "--render", "--json")
    assert (ran.status, [f["severity"] for f in ran.json["findings"]]) == (1, ["blocker", "unverified"])


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_the_toolchain_runs_only_on_request(cli, folder):
    target = folder({"a.py": "import os\n"})
    assert cli("verify", target, "--json").json["toolchain"] is None
    ran = cli("verify", target, "--toolchain", "--severity", "ruff=blocker", "--json")
    assert (ran.status, ran.json["toolchain"]) == (1, [{"tool": "ruff", "field": "", "verdict": "broken"}])


def test_fixing_writes_a_whole_copy_and_a_history_that_replays(cli, folder, tmp_path):
    original = HEALTHY | NO_LOCK | {"logo.png": "pixels", "autofix.jsonl": "mine"}
    folder(original)
    (tmp_path / "app/app.js").chmod(0o755)
    ran = cli("verify", "app", "--fix", "--out", "fixed", "--json")
    assert (ran.status, ran.json["fix"]["stop"], ran.json["fix"]["changed"]) == (0, "clean", ["Dockerfile"])
    assert {name: (tmp_path / "app" / name).read_text() for name in original} == original
    assert {name: (tmp_path / "fixed" / name).read_text() for name in original} == original | {
        "Dockerfile": "FROM node\nRUN npm install\n"
    }
    assert (tmp_path / "fixed/app.js").stat().st_mode & 0o100
    history = ran.json["fix"]["history"]
    replayed = cli("replay", history, "autofix", "--json").json
    assert (replayed["outcome"], [attempt["repair"] for attempt in replayed["attempts"]]) == (
        "published",
        [False, True],
    )
    assert cli("verify", history, "original").status == 1
    assert cli("verify", history, "autofix").status == 0


def test_the_fixer_gets_what_the_built_in_fixes_leave(cli, folder, tmp_path):
    closing = fixer("open('app.js', 'a').write('}')")
    ran = cli("verify", folder(UNCLOSED | NO_LOCK), "--fix", "--out", "fixed", "--fixer", closing)
    assert (ran.status, "COMPLETE after 2 rounds" in ran.out) == (0, True)
    assert read_version("app") == UNCLOSED | NO_LOCK
    event = event_from_record(json.loads((tmp_path / "fixed/autofix.jsonl").read_text().splitlines()[1]))
    assert [each.cleared[0].check for each in rounds_of(event).rounds] == ["dockerfile", "syntax"]


@pytest.mark.parametrize(
    ("script", "budget", "stop"),
    [
        ("open('app.js', 'a').write(' ')", [], "no-progress"),
        ("open('app.js', 'a').write(' ')", ["--max-rounds", "1"], "rounds"),
        ("import time; time.sleep(60)", ["--max-seconds", "0.5"], "time"),
        ("import time; time.sleep(60)", ["--fixer-seconds", "0.2"], "fixer-failed"),
    ],
)
def test_a_run_that_ends_with_blockers_is_incomplete(cli, folder, script, budget, stop):
    ran = cli(
        "verify", folder(UNCLOSED), "--fix", "--out", "fixed", "--fixer", fixer(script), *budget, "--json"
    )
    assert (ran.status, ran.json["fix"]["outcome"], ran.json["fix"]["stop"]) == (1, "incomplete", stop)


@needs_browser
def test_a_folders_bad_verdict_outlives_the_command(cli, folder, tmp_path, monkeypatch):
    page = "<h1>Hi</h1><script src=lib.min.js></script>"
    target = folder({"index.html": page, "lib.min.js": "\nnull.x"})
    first = cli("verify", target, "--render", "--json", "--screenshot", "page.png")
    assert (first.status, first.json["render"]["errors"][0]["field"]) == (1, "lib.min.js")
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")
    monkeypatch.setenv("REFINE_REPLAY_BROWSER", "no-such-browser")
    assert cli("verify", target, "--render", "--json").json == first.json


@needs_browser
def test_the_demos_patch_refine_fails_on_its_undefined_call_and_its_parent_opens(cli, tmp_path):
    db = tmp_path / "demo.db"
    with Snapshot(db, create=True) as snapshot:
        with importing(snapshot) as batch:
            for event in demo_events(refines=0):
                batch.add(event)
        parent = anchor_of(snapshot, find(snapshot, "booking/r75")).id
    patch = cli("verify", db, "booking/r75", "--render", "--json")
    [error] = patch.json["render"]["errors"]
    assert (patch.status, error["field"], error["line"] > 0) == (1, "js", True)
    assert error["message"].startswith("ReferenceError") and error["message"].endswith("is not defined")
    opened = cli("verify", db, f"booking/{parent}", "--render", "--json")
    assert (opened.status, opened.json["render"]["verdict"]) == (0, "ok")


@needs_browser
@needs_packages
def test_a_recorded_version_is_built_with_lent_packages_and_bisected(cli, tmp_path):
    script = {"src/main.js": "document.body.append('Hi');\n"}
    app = package(["vite"], build="vite build") | {
        "index.html": "<body><script type=module src=/src/main.js></script>"
    }
    throwing = {"src/main.js": script["src/main.js"] + "null.x;\n"}
    versions = [app | script, app | throwing, app | throwing | {"a.txt": ""}]
    events = [
        {"app": "shop", "id": f"r{n}", "at": n + 1e9, "fields": fields} for n, fields in enumerate(versions)
    ]
    (tmp_path / "h.jsonl").write_text("\n".join(map(json.dumps, events)))
    command = ("verify", tmp_path / "h.jsonl", "r2", "--render", "--json")
    assert "add --toolchain" in cli(*command).json["render"]["reason"]
    ran = cli(*command, "--toolchain")
    assert (ran.status, ["--packages" in found["message"] for found in ran.json["findings"]]) == (3, [True])
    ran = cli(*command, "--toolchain", "--packages", NODE_MODULES, "--bisect")
    assert (ran.status, [(found["field"], found["line"]) for found in ran.json["findings"]]) == (
        1,
        [("src/main.js", 2)],
    )
    assert (ran.json["bisection"]["first_broken"], ran.json["bisection"]["last_open"]) == ("r1", "r0")


@needs()
def test_the_loop_replays_scenarios_after_each_change(cli, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "WATCHED_SECONDS", 0)
    steps = [{"request": "GET /health", "expect": {"json": {"ok": True}}}]
    (tmp_path / "up.json").write_text(json.dumps({"steps": steps}))
    target = folder(edited(FASTAPI, ('"ok": True', '"ok": False')))
    mend = fixer("text = open('main.py').read(); open('main.py', 'w').write(text.replace('False', 'True'))")
    ran = cli(
        "verify", target, "--toolchain", "--scenario", "up.json", "--fix", "--out", "fixed", "--fixer", mend
    )
    assert (ran.status, "scenario up passes its 1 step" in ran.out) == (0, True)
    told = cli("replay", "fixed/autofix.jsonl", "autofix").out
    assert told.index("up fails at step 1") < told.index("Round 1") < told.index("up passes its 1 step")


def test_the_code_is_held_to_a_contract_in_yaml_without_running_it(cli, folder, tmp_path):
    contract = "openapi: 3.1.0\npaths:\n  /authors:\n    get: {}\n"
    (tmp_path / "api.yaml").write_text(contract)
    assert cli("verify", folder(FASTAPI), "--contract", "api.yaml").status == 0
    (tmp_path / "api.yaml").write_text(f"{contract}    delete: {{}}\n")
    ran = cli("verify", "app", "--contract", "api.yaml", "--json")
    assert (ran.status, [found["check"] for found in ran.json["findings"]]) == (1, ["contract"])
