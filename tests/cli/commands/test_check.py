import json
import subprocess
import sys

import pytest

from refine_replay.model.fields import SENTINEL
from refine_replay.sources.folders import write_version
from tests.sources.histories import BIG, SMALL


@pytest.fixture
def check(cli, tmp_path):
    def run(files, parent, output, *options):
        write_version(
            {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()},
            tmp_path,
        )
        return cli("check", tmp_path / parent, tmp_path / output, *options)

    return run


@pytest.mark.parametrize(
    ("files", "parent", "output", "field"),
    [
        ({"old.js": BIG, "new.txt": SMALL}, "old.js", "new.txt", "old.js"),
        ({"app.js.orig": BIG, "app.js": SMALL}, "app.js.orig", "app.js", "app.js"),
        ({"before": BIG, "after": SMALL}, "before", "after", "js"),
        ({"before.txt": BIG, "after.txt": SMALL}, "before.txt", "after.txt", "js"),
        ({"a/src/x.ts": BIG, "b/src/x.ts": SMALL}, "a", "b", "src/x.ts"),
        ({"a.json": {"js": BIG, "css": "p {}"}, "b.json": {"css": SENTINEL}}, "a.json", "b.json", "js"),
        ({"a.json": {"js": BIG}, "b.json": "\ufeff" + json.dumps({"JS": SMALL})}, "a.json", "b.json", "js"),
        ({"a.json": {"js": BIG}, "b.js": SMALL}, "a.json", "b.js", "js"),
    ],
)
@pytest.mark.parametrize("rule", ["names-size", "substance"])
def test_each_kind_of_side(check, files, parent, output, field, rule):
    ran = check(files, parent, output, "--rule", rule, "--json")
    assert (ran.status, ran.json["verdict"]) == (1, "destroyed")
    assert [(found["field"], found["names_kept"], found["names_total"]) for found in ran.json["checked"]] == [
        (field, 0, 40)
    ]


def test_a_sentinel_is_resolved(check):
    files = {"a.json": {"js": BIG}, "b.json": {"js": SENTINEL}, "a.js": BIG, "b.js": SENTINEL + "\n"}
    assert check(files, "a.json", "b.json", "--rule", "names-size").status == 0
    assert check(files, "a.js", "b.js", "--rule", "names-size").status == 0


def test_one_file_against_a_whole_version_changes_only_that_field(check):
    files = {"a.json": {"js": BIG, "html": "<p id='a'><p id='b'><p id='c'>" * 200}, "b.js": BIG + SMALL}
    assert check(files, "a.json", "b.js", "--rule", "names-size").status == 0


def test_the_text_gives_the_numbers_and_what_was_not_judged(check):
    files = {"a/x.js": BIG, "b/x.js": SMALL, "a/\x1b[2J.js": "1", "b/\x1b[2J.js": "2"}
    out = check(files, "a", "b", "--rule", "names-size").out
    assert out.startswith(f"DESTROYED under names-size: {len(BIG) - len(SMALL):,} characters lost from x.js.")
    assert "0 of 40 kept (0%, threshold 30%)" in out
    assert "Not judged (under 3,000 characters): ␛[2J.js" in out


def test_nothing_judged_is_not_a_pass(check):
    ran = check({"a.js": SMALL, "b.js": ""}, "a.js", "b.js", "--rule", "names-size")
    assert (ran.status, ran.out.split()[0]) == (3, "SKIPPED")


@pytest.mark.parametrize(
    ("files", "output", "cause"),
    [
        ({}, "none.js", "No such file"),
        ({"b.json": "{oops"}, "b.json", "not valid JSON"),
        ({"b.json": "[]"}, "b.json", "an object of fields, not a list"),
        ({"b/1.js": "", "b/2.js": ""}, "b", "cannot tell which field"),
    ],
)
def test_a_bad_side_gets_one_line(check, files, output, cause):
    ran = check(files | {"a.js": BIG}, "a.js", output)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert cause in ran.err


def test_it_loads_neither_the_snapshot_nor_the_screens(tmp_path):
    (tmp_path / "a.js").write_text(BIG)
    script = "import sys; from refine_replay_tui.cli import run; run(['check', 'a.js', 'a.js']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    ).stdout.split()
    assert "refine_replay.sources.folders" in loaded
    assert not {"sqlite3", "rich", "textual", "pygments", "zstandard"} & set(loaded)


@pytest.mark.parametrize("rule", ["names-size", "substance"])
@pytest.mark.parametrize(
    "files", [{"a.json": {"js": SENTINEL}, "b.json": {"js": SMALL}}, {"a.js": SENTINEL + "\n", "b.js": SMALL}]
)
def test_a_sentinel_in_the_parent_is_unknown_code_and_no_pass(check, files, rule):
    ran = check(files, *files, "--rule", rule, "--json")
    assert (ran.status, ran.json["verdict"]) == (3, "unverified")


def test_a_sentinel_in_a_folder_may_end_with_a_line_break(check):
    assert check({"old/app.js": BIG, "new/app.js": SENTINEL + "\n"}, "old", "new").status == 0


@pytest.mark.parametrize("rule", ["names-size", "substance"])
def test_two_empty_folders_are_no_pass(cli, tmp_path, rule):
    assert cli("check", tmp_path, tmp_path, "--rule", rule, "--json").json["verdict"] == "skipped"
