"""The static checks as `verify` reports them, and what they cost an edit."""

import subprocess
import sys

import pytest

from refine_replay.checks import rules
from refine_replay.checks.judge import version_findings
from refine_replay.checks.lint.triggers import FileCheck
from tests.checks.lint.scaffolds import EXPRESS, FLASK, LIBRARY, NEXT, PAGE
from tests.checks.lint.twins import each, edited

BOOKS = "frontend/src/Books.jsx"
DEAD_LINK = edited(LIBRARY, BOOKS, "/books/new", "/help")
APPS = each("fields", fastapi_and_vite=LIBRARY, flask=FLASK, express=EXPRESS, next=NEXT)


def verified(cli, folder, fields):
    for name, text in fields.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return cli("verify", folder, "--json")


@APPS
def test_a_healthy_folder_is_ok(cli, tmp_path, fields):
    ran = verified(cli, tmp_path, fields)
    assert (ran.status, ran.json["verdict"], ran.json["findings"]) == (0, "ok", [])


def test_a_folders_findings_come_with_their_place_and_blockers_first(cli, tmp_path):
    fields = edited(DEAD_LINK, "backend/main.py", "import os", "import os, httpx")
    ran = verified(cli, tmp_path, fields | {"Dockerfile": "FROM python\nCOPY worker.py .\n"})
    assert (ran.status, ran.json["verdict"]) == (1, "broken")
    assert [(f["check"], f["severity"], f["field"], f["line"]) for f in ran.json["findings"]] == [
        ("dockerfile", "blocker", "Dockerfile", 2),
        ("routes", "blocker", BOOKS, 11),
        ("packages", "warning", "backend/main.py", 1),
    ]


def test_a_blocker_that_the_anchor_had_is_shown_and_not_blamed():
    judged = rules.judge(DEAD_LINK, edited(DEAD_LINK, BOOKS, "Add a book", "Ask for help"))
    assert judged.verdict == "ok"
    assert [(found.check, found.inherited) for found in judged.findings] == [("routes", True)]


@each(
    "edit",
    style=(PAGE, "css", "1em", "2em"),
    heading=(EXPRESS, "public/index.html", "Tasks", "Chores"),
    client_code=(LIBRARY, BOOKS, "useState([])", "useState(() => [])"),
    handler_elsewhere=(EXPRESS, "public/tasks.js", "load();", "load().then(console.table);"),
)
def test_an_edit_that_cannot_concern_a_check_does_not_run_it(edit, monkeypatch):
    monkeypatch.setattr(FileCheck, "run", lambda check, *_: pytest.fail(f"{check.find} was run"))
    assert rules.judge(edit[0], edited(*edit)).findings == ()


@APPS
def test_a_file_cut_off_anywhere_is_read_without_a_crash(fields):
    for field, text in fields.items():
        for end in range(0, len(text), 61):
            cut = {**fields, field: text[:end]}
            for found in version_findings(cut):
                assert 1 <= found.line <= cut[found.field].count("\n") + 1


def test_an_edit_that_triggers_no_check_loads_none():
    program = (
        "import sys; from refine_replay.checks import rules\n"
        "rules.judge({'js': 'let a = 1;'}, {'js': 'let a = 2;'})\n"
        "print(*sorted(name.rpartition('.')[2] for name in sys.modules if '.lint.' in name))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "listing triggers\n"
