import json

import pytest

from refine_replay.errors import InputError
from refine_replay.verify.toolchain import Toolchain
from refine_replay.verify.toolchain.backend import scenarios
from refine_replay.verify.toolchain.backend.scenario_files import read_scenario
from tests.verify.backend.apps import FASTAPI
from tests.verify.tools import edited, needs

STRICT = edited(FASTAPI, ("if not db.execute(", 'if book.title != "Emma" or not db.execute('))
AUTHOR = {"request": "POST /authors", "json": {"name": "Austen"}, "save": {"author": "id"}}
BOOK = {
    "request": "POST /books",
    "json": {"title": "Emma", "author_id": "{{author}}"},
    "save": {"book": "id"},
}
READ = {"request": "GET /books/{{book}}", "expect": {"status": 200, "json": {"title": "Emma"}}}
HEALTH = {"request": "GET /health"}


@pytest.fixture
def scenario(tmp_path):
    def read(*steps):
        (tmp_path / "lend.json").write_text(json.dumps({"steps": steps}))
        return read_scenario(tmp_path / "lend.json")

    return read


def tried(fields, *given, probe=True):
    return [trial for run in Toolchain(probe=probe, scenarios=given).run(fields) for trial in run.trials]


def verdicts(trials):
    return [trial.verdict for trial in trials if trial.name != "POST /authors"]


@needs()
def test_a_scenario_that_creates_and_reads_back_settles_a_refused_probe(scenario):
    assert verdicts(tried(STRICT, scenario(AUTHOR, BOOK, READ))) == ["ok", "ok"]


@needs()
def test_a_health_check_a_lone_success_and_a_failed_scenario_settle_nothing(scenario):
    wrong = {"request": "GET /authors", "expect": {"json": [{"name": "Eliot"}]}}
    trials = tried(STRICT, scenario(AUTHOR, BOOK, HEALTH), scenario(AUTHOR, BOOK, READ, wrong))
    assert verdicts(trials) == ["unverified", "ok", "broken"]
    [finding] = trials[-1].findings
    assert "step 4, GET /authors" in finding.message
    assert '200 [{"id":1,"name":"Austen"}]' in finding.message, "each scenario has a database of its own"


@needs()
def test_a_crash_that_was_seen_stays_a_failure(scenario):
    fields = edited(STRICT, ('raise HTTPException(404, "no such author")', "raise KeyError(book.author_id)"))
    assert verdicts(tried(fields, scenario(AUTHOR, BOOK, READ))) == ["broken", "ok"]


@needs()
def test_a_scenario_that_runs_out_of_time_is_unverified(scenario, monkeypatch):
    monkeypatch.setattr(scenarios, "SECONDS", 0.3)
    fields = edited(FASTAPI, ('return {"ok": True}', '__import__("time").sleep(60)'))
    assert verdicts(tried(fields, scenario(HEALTH), probe=False)) == ["unverified"]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([], "1 to 20 steps"),
        ([HEALTH] * 21, "1 to 20 steps"),
        ([{"request": "/health"}], "step 1: a request is a method and a path"),
        ([HEALTH | {"expects": {}}], "unknown field `expects`"),
        ([AUTHOR, READ], "step 2: no earlier step saves `book`"),
        ([AUTHOR | {"form": {}}], "not both"),
    ],
)
def test_a_bad_file_names_its_cause(scenario, steps, cause):
    with pytest.raises(InputError, match=cause):
        scenario(*steps)
