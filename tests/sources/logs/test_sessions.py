"""Claude Code and Codex, through `import`, `scan`, `replay` and `export`."""

import gzip
import json

import pytest

from refine_replay.model.fields import OTHER_FILES, is_seen_in_part
from tests.answers.writing import APP, PATH, SOUND, STUMP, patch
from tests.sources.logs.writing import SECRET, ClaudeLog, CodexLog
from tests.sources.test_git import Repository

EDITED = APP.replace(*SOUND)
BODY = APP[APP.index("export function total4") :]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "s.db"


@pytest.fixture
def imported(cli, db, tmp_path):
    """Gives the exported events."""

    def run(*logs):
        for log in logs:
            log.write(tmp_path / "logs" / f"{log.session}.jsonl")
        ran = cli("import", db, tmp_path / "logs")
        assert (ran.status, ran.err) == (0, "")
        return list(map(json.loads, cli("export", db).out.splitlines()))

    return run


def verdicts(cli, db):
    return [row["verdict"] for row in cli("scan", db, "--json").json]


def texts(events, name=PATH):
    """What each event leaves of the file."""
    values = [event["changes"][name] for event in events if name in event.get("changes", {})]
    return ["?" if is_seen_in_part(value) else value for value in values]


def added(text, name=PATH):
    lines = "".join(f"+{line}\n" for line in text.splitlines())
    return f"*** Begin Patch\n*** Add File: {name}\n{lines}*** End Patch\n"


def test_one_request_is_one_refine_and_its_calls_are_its_steps(cli, db, imported):
    log = ClaudeLog().user("Move the totals").edit(PATH, BODY, "", APP)
    failing = {"file_path": f"{log.root}/{PATH}", "old_string": "x", "new_string": "y"}
    log.tool("Edit", failing, "Error: not found", f"<tool_use_error>Not found\n{SECRET}", failed=True)
    log.write_file("src/totals.js", BODY).user("Tidy up").write_file("src/totals.js", STUMP, BODY)
    events = imported(log)

    assert [(e["app"], e["kind"], e.get("request")) for e in events] == [
        ("shop", "save", None),
        ("shop", "refine", "Move the totals"),
        ("shop", "refine", "Tidy up"),
    ]
    assert texts(events, "src/totals.js") == [None, BODY, STUMP]
    assert verdicts(cli, db) == ["ok", "destroyed"]
    [attempt] = cli("replay", db, events[1]["id"], "--json").json["attempts"]
    assert [edit["action"] for edit in attempt["decoded"]["edits"]] == ["edited", "refused", "created"]
    assert (events[1]["model"], attempt["input_tokens"], attempt["output_tokens"]) == ("claude-x", 1003, 120)
    assert attempt["accepted"] and SECRET not in json.dumps(events)


def test_only_a_persons_words_start_a_turn(imported):
    log = ClaudeLog().user(
        [{"type": "text", "text": "<ide_opened_file>a</ide_opened_file>"}, {"text": "Hello"}]
    )
    log.user("Base directory for this skill: x", isMeta=True).user("A summary", isCompactSummary=True)
    log.user("<task-notification>done</task-notification>").user("[Request interrupted by user]")
    log.user("Look around", isSidechain=True).user("<command-name>/theme</command-name>")
    log.user("<command-name>/fix</command-name><command-args>it</command-args>").edit(PATH, *SOUND, APP)
    assert [e["request"] for e in imported(log) if "request" in e] == ["Hello", "/fix it"]


def test_no_other_tool_output_is_kept(db, imported):
    log = ClaudeLog().user("Go").read(".env", SECRET).tool("Bash", {"command": f"echo {SECRET}"}, said=SECRET)
    codex = CodexLog("s2").user("Go").shell("cat .env", SECRET).patch(added(APP))
    assert SECRET not in json.dumps(imported(log.edit(PATH, *SOUND, APP), codex))


def test_the_edits_of_sub_agents_belong_to_the_turn(cli, db, imported, tmp_path):
    log = ClaudeLog().user("Go")
    for record in ClaudeLog("nested").edit("a.js", *SOUND, APP).records:
        log.add(type="progress", uuid=log.next_id, data={"message": record})
    helper = ClaudeLog().user("Do it", isSidechain=True).edit("b.js", *SOUND, APP, isSidechain=True)
    helper.write(tmp_path / "logs/s1/subagents/agent-1.jsonl")
    assert [event["changes"] for event in imported(log) if "request" in event] == [
        {"a.js": EDITED, "b.js": EDITED}
    ]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (lambda log: log, ["?", "?"]),
        (lambda log: log.read(PATH, APP), [APP, EDITED]),
        (lambda log: log.read(PATH, "// Stale\n" + APP), ["?", "?"]),
        (lambda log: log.read(PATH, APP).tool("Bash", {"command": f"prettier --write {PATH}"}), ["?", "?"]),
        (lambda log: log.read(PATH, APP).tool("Bash", {"command": f"wc {PATH} 2>&1"}), [APP, EDITED]),
    ],
)
def test_a_text_is_known_only_while_the_log_vouches_for_it(before, expected, cli, db, imported):
    events = imported(before(ClaudeLog().user("Go")).edit(PATH, *SOUND, APP, shows_original=False))
    assert texts(events) == expected
    assert verdicts(cli, db) == ["unverified" if "?" in expected else "ok"]


def test_a_later_look_tells_what_earlier_edits_started_from(imported):
    log = ClaudeLog().user("Go").edit(PATH, *SOUND, APP, shows_original=False).read(PATH, EDITED)
    assert texts(imported(log)) == [APP, EDITED]


def test_a_file_written_whole_is_rebuilt_from_the_reported_difference(imported):
    old = APP.replace("\n  ", "\n\t")
    new = old.replace("\tconst open3", "\tlet open3").replace("\tconst sum20", "\tlet sum20")
    assert texts(imported(ClaudeLog().user("Go").write_file(PATH, new, old))) == [old, new]


@pytest.mark.parametrize(
    ("new", "verdict"),
    [("// ... the rest of the code stays the same ...\n", "destroyed"), ("", "unverified")],
)
def test_a_placeholder_is_judged_even_where_the_whole_text_is_unknown(new, verdict, cli, db, imported):
    events = imported(CodexLog().user("Go").patch(patch(BODY, new)))
    assert verdicts(cli, db) == [verdict]
    assert cli("replay", db, events[-1]["id"], "--json").json["attempts"][0]["verdict"] == verdict
    assert cli("scan", db, "--json").json[0]["standing"] == ("missing" if new else None)
    assert "-export function total4" in cli("diff", db, events[-1]["id"]).out
    assert cli("verify", db, events[-1]["id"], "--json").json["verdict"] == "unverified"


def test_what_changed_between_turns_or_is_not_shown_is_nobodys_damage(cli, db, imported):
    small = "import { a } from './unseen.js';\nexport const b = a;\n"
    log = ClaudeLog().user("One").edit(PATH, *SOUND, APP).user("Two")
    log.edit(PATH, "export", "import './other.js';\nexport", small)
    later = ClaudeLog("s2", day=2).user("Anew").write_file(PATH, "export const c = 1;\n")
    events = imported(log, later)
    assert OTHER_FILES in events[0]["changes"] and not {"destroyed", "broken"} & set(verdicts(cli, db))
    assert cli("triage", db).status != 1


@pytest.mark.parametrize("is_bare", [False, True])
def test_codex_with_and_without_its_envelope(is_bare, cli, db, imported):
    log = CodexLog(is_bare=is_bare).user("Start").patch(added(APP)).user("Again").user("Again")
    log.patch(patch("nowhere\n", ""), "apply_patch verification failed: no such lines").patch(patch(*SOUND))
    log.user("Shorten").shell(f"cat > {PATH} <<'EOF'\n{STUMP}EOF")
    events = imported(log)
    assert [e.get("request") for e in events] == [None, "Start", "Again", "Again", "Shorten"]
    assert texts(events) == [None, APP, EDITED, STUMP] and verdicts(cli, db)[1:] == ["ok", "destroyed"]
    assert {e["app"] for e in events} == {"shop"}


@pytest.mark.parametrize(
    ("command", "known"), [("cat", True), ("sed -n '1,200p'", True), ("sed -n '1,120p'", False)]
)
def test_a_file_that_codex_printed_whole_is_known(command, known, imported):
    log = CodexLog().user("Go").shell(f"{command} {PATH}", APP).patch(patch(*SOUND))
    assert texts(imported(log)) == ([APP, EDITED] if known else ["?", "?"])


def test_the_repository_tells_what_the_log_does_not(cli, db, imported, tmp_path):
    shop = Repository(tmp_path / "shop")
    start = shop.commit("Start", {PATH: APP, "b.js": "other\n"})
    shop.commit("Later", {PATH: STUMP}, seconds_later=10**7)
    assert cli("import", db, shop.path).status == 0
    log = CodexLog(root=shop.path, commit=start).user("Go").patch(patch(*SOUND)).patch(patch(*SOUND, "b.js"))
    events = [event for event in imported(log) if event["app"] == "shop-agents"]
    assert (texts(events), texts(events, "b.js")) == ([APP, EDITED], ["?", "?"])
    assert events[0]["from_repository"] == [PATH]


def test_a_log_that_grows_imports_again_at_any_length_and_keeps_its_marks(cli, db, tmp_path):
    log = (
        ClaudeLog()
        .user("One")
        .edit(PATH, *SOUND, APP)
        .edit(PATH, BODY, STUMP, EDITED)
        .write_file("b.js", "b")
    )
    whole = log.user("Two").edit("b.js", "b", "c", "b").write(tmp_path / "whole.jsonl").read_bytes()
    cli("import", tmp_path / "once.db", tmp_path / "whole.jsonl")
    growing, marked = tmp_path / "growing.jsonl", None
    for end in [*range(600, len(whole), len(whole) // 12), len(whole), len(whole) // 2]:
        growing.write_bytes(whole[:end])
        ran = cli("import", db, growing)
        assert (ran.status, ran.err) == (0, "")
        if not marked and "destroyed" in verdicts(cli, db):
            marked = cli("scan", db, "--json").json[0]["id"]
            assert cli("mark", db, marked, "confirmed").status == 0
    events = list(map(json.loads, cli("export", db).out.splitlines()))
    assert [event["id"] for event in events if event.pop("mark", None)] == [marked]
    assert events == list(map(json.loads, cli("export", tmp_path / "once.db").out.splitlines()))


def test_another_request_under_the_same_id_is_a_bad_record(cli, db, imported, tmp_path):
    imported(ClaudeLog().user("One"))
    ran = cli("import", db, ClaudeLog().user("Other").write(tmp_path / "other.jsonl"))
    assert ran.status == 2 and "already there with other content" in ran.err


def test_a_folder_just_opens_with_an_app_for_each_project_and_exports_whole(cli, db, tmp_path):
    folder = tmp_path / "projects"
    for number, root in enumerate(["/a/shop", "/a/shop", "C:\\b\\shop", "/a/blog"]):
        log = ClaudeLog(f"s{number}", root, day=number + 1).user("Go").edit(PATH, *SOUND, APP)
        path = log.write(folder / f"{number}.jsonl")
    path.write_bytes(
        gzip.compress(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n", 1) + b"{cut\n{}\n")
    )
    (folder / "history.jsonl").write_text('{"text": "hello"}\n')
    ran = cli("scan", folder, "--json")
    assert [row["verdict"] for row in ran.json] == ["ok"] * 4 and len({row["app"] for row in ran.json}) == 3
    assert "left out 1 file" in ran.err and "1 line that cannot be read, first line 4" in ran.err
    cli("export", folder, "--out", tmp_path / "all.jsonl")
    assert cli("scan", tmp_path / "all.jsonl", "--json").json == ran.json


@pytest.mark.parametrize("odd", [None, 7, 1 << 70, "text", [], {}, [{"type": "tool_use"}]])
def test_no_value_of_another_type_crashes_the_import(odd, cli, db, tmp_path):
    def variants(value):
        yield odd
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for inner in variants(value[key]):
                yield (
                    {**value, key: inner}
                    if isinstance(value, dict)
                    else [*value[:key], inner, *value[key + 1 :]]
                )

    logs = (
        ClaudeLog().user("Go").read("a", "b\n").edit("a", "b", "c", "b\n"),
        CodexLog().user("Go").patch(added("a")),
    )
    for kind, log in enumerate(logs):
        for number, records in enumerate(list(variants(log.records))[1:]):
            (tmp_path / f"{kind}-{number}.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert cli("import", db, tmp_path, "--skip-bad").status != 70
    assert cli("scan", db).status != 70


@pytest.mark.parametrize(("line", "verdict"), [("nowhere();\n", "unverified"), ("if (a) {\n", "broken")])
def test_a_fault_blocks_only_if_the_changed_files_prove_it(line, verdict, cli, db, imported):
    imported(ClaudeLog().user("Go").edit(PATH, SOUND[0], line + SOUND[0], APP))
    assert verdicts(cli, db) == [verdict]
