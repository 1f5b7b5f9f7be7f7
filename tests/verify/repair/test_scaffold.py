import json

import pytest

from refine_replay.sources.folders import write_version
from refine_replay.verify.fixing import fix_into
from refine_replay.verify.repair.loop import Fix
from refine_replay.verify.repair.scaffold import scaffold_findings
from refine_replay.verify.verification import Verifier

MAIN = {"api/main.py": "from fastapi import FastAPI\n\napp = FastAPI()\n"}
WHOLE = MAIN | {"api/requirements.txt": "fastapi\npasslib[bcrypt]\n"}


def test_a_file_that_an_earlier_edit_deleted_is_put_back_with_its_pairs_pinned(cli, tmp_path):
    versions = [WHOLE, MAIN, MAIN | {"api/more.py": "x = 1\n"}]
    events = [
        {"app": "shop", "id": f"r{n}", "at": n + 1e9, "fields": fields} for n, fields in enumerate(versions)
    ]
    (tmp_path / "h.jsonl").write_text("\n".join(map(json.dumps, events)))
    [finding] = cli("verify", tmp_path / "h.jsonl", "r2", "--json").json["findings"]
    assert (finding["check"], finding["severity"], finding["field"]) == (
        "scaffold",
        "blocker",
        "api/requirements.txt",
    )
    ran = cli("verify", tmp_path / "h.jsonl", "r2", "--fix", "--out", tmp_path / "out", "--json")
    assert (ran.status, len(ran.json["fix"]["rounds"])) == (0, 1)
    assert (tmp_path / "out/api/requirements.txt").read_text() == "fastapi\npasslib[bcrypt]\nbcrypt<4.1\n"


def test_a_folder_is_compared_with_the_parent_that_is_named(cli, tmp_path):
    write_version(WHOLE, tmp_path / "old")
    write_version(MAIN, tmp_path / "new")
    assert cli("verify", tmp_path / "new").status == 0
    assert cli("verify", tmp_path / "new", "--parent", tmp_path / "old").status == 1


def test_a_file_that_the_fixer_deletes_comes_back(tmp_path):
    start = MAIN | {"api/requirements.txt": "fastapi\n", "a.py": "def f(:"}
    assert (
        fix_into(tmp_path, start, "shop", Verifier(), lambda _: Fix(MAIN)).run.fields.keys() == WHOLE.keys()
    )


@pytest.mark.parametrize(
    "fields",
    [
        WHOLE,
        MAIN | {"pyproject.toml": ""},
        MAIN | {"requirements/base.txt": ""},
        {"api/main.py": "print('FastAPI')"},
    ],
)
def test_a_file_that_moved_or_is_not_needed_is_not_missed(fields):
    assert scaffold_findings(fields, [WHOLE]) == []
