import shlex
import sys

import pytest

from refine_replay.store import Snapshot
from refine_replay_tui.screens.fleet import FleetScreen
from refine_replay_tui.screens.replay import ReplayScreen
from tests.histories import FRAGMENT, app, history, restore, script, snapshot_of
from tests.screens.driving import press, running, shown

HERE = "tests.fleet.test_trial"
EVENTS = [
    {"fields": app()},
    {"fields": app(script(31))},
    {"fields": app(script(32), css="")},
    {"fields": app(FRAGMENT, css="")},
    restore("v3"),
    {"fields": app(script(33), css="")},
    {"kind": "save", "fields": app(script(34), css="")},
]


def minds_css(parent, output):
    return "destroyed" if parent["css"] and not output["css"] else "ok"


def minds_size(parent, output):
    return {"verdict": "destroyed" if len(output["js"]) < len(parent["js"]) / 2 else "ok"}


def fails_once(parent, output):
    assert output["js"] != script(31)
    return minds_size(parent, output)


def ids(rows):
    return [f"{row['app']}/{row['id']}" for row in rows]


@pytest.fixture
def db(tmp_path):
    snapshot_of(tmp_path, history(*EVENTS)).close()
    return tmp_path / "history.db"


def test_it_lists_what_the_guard_misses_and_what_it_alone_blocks(cli, db):
    ran = cli("trial", db, "--guard", f"{HERE}:minds_css", "--json")
    assert (ran.status, ran.json["refines"], ran.json["blocked"], ran.json["blocked_kept"]) == (1, 4, 1, 1)
    assert (ids(ran.json["missed"]), ids(ran.json["extra"])) == (["shop/v4"], ["shop/v3"])
    assert cli("trial", db, "--guard", f"{HERE}:minds_css").out.startswith(
        "Your guard misses 1 that substance catches, and blocks 1 that substance lets through."
    )
    assert cli("trial", db, "--guard", f"{HERE}:minds_size").status == 0


def test_a_command_is_asked_as_for_fixtures(cli, tmp_path):
    events = [{"fields": app(script(3) + f"// {n}\n")} for n in range(8)]
    snapshot_of(tmp_path, history(*events)).close()
    code = 'import json, sys; print(json.dumps({"verdict": "broken" if "// 7" in json.load(sys.stdin)["output"]["js"] else "ok"}))'  # noqa: E501
    ran = cli(
        "trial", tmp_path / "history.db", "--guard", shlex.join([sys.executable, "-Sc", code]), "--json"
    )
    assert (ran.json["refines"], ids(ran.json["extra"])) == (7, ["shop/v8"])


def test_a_guard_that_gives_no_answer_never_counts_as_agreeing(cli, db):
    ran = cli("trial", db, "--guard", f"{HERE}:fails_once", "--json")
    assert (ran.status, ids(ran.json["unanswered"])) == (3, ["shop/v2"])
    assert "AssertionError" in ran.json["unanswered"][0]["problem"]
    for guard, cause in (("false", "the guard does not work"), ("no.such:guard", "cannot import")):
        ran = cli("trial", db, "--guard", guard)
        assert ran.status == 2 and cause in ran.err


def test_an_app_that_was_tried_can_be_forgotten(cli, db):
    cli("trial", db, "--guard", f"{HERE}:fails_once")
    assert cli("forget", db, "shop", "--yes").status == 0
    with Snapshot(db) as snapshot:
        assert snapshot.rows("SELECT * FROM guard_verdicts") == []


@pytest.mark.parametrize("size", [(80, 24), (170, 50)])
async def test_the_fleet_shows_the_trial_and_enter_opens_a_disagreement(cli, db, size):
    cli("trial", db, "--guard", f"{HERE}:minds_css")
    with Snapshot(db) as snapshot:
        async with running(FleetScreen(), snapshot=snapshot, size=size) as pilot:
            await press(pilot, "4")
            assert shown(pilot).startswith(" Your guard misses 1 that substance catches")
            await press(pilot, "enter")
            assert "1 edit that your guard misses" in shown(pilot) and "your guard ✓ ok" in shown(pilot)
            await press(pilot, "enter")
            assert isinstance(pilot.app.screen, ReplayScreen) and "v4" in shown(pilot)


async def test_a_trial_shows_even_where_every_app_is_too_small_for_the_rates(cli, tmp_path):
    with snapshot_of(tmp_path, history({"fields": app("a();")}, {"fields": app("a();", css="")})) as snapshot:
        cli("trial", snapshot.path, "--guard", f"{HERE}:minds_css")
        async with running(FleetScreen(), snapshot=snapshot) as pilot:
            await press(pilot, "1", "tab", "p", "plus")
            assert "Your guard blocks" in shown(pilot)
