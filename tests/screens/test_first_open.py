"""A repository is opened at its newest commits, and read further back while the screens are up."""

import json
import shutil
import threading

import pytest

from refine_replay.incidents.review import reviewing
from refine_replay.store import Snapshot, entries
from refine_replay.store.incidents import incidents_of
from refine_replay.store.origins import partly_read
from refine_replay.store.upkeep.deepening import Deepening
from refine_replay_tui.app import ReplayApp
from refine_replay_tui.cli import run
from refine_replay_tui.cli.snapshots import open_snapshot
from refine_replay_tui.screens.triage import TriageScreen
from tests.histories import FRAGMENT, script
from tests.screens.driving import PATIENCE, running, settle, shown, until
from tests.sources.test_git import Repository

PAGE = '<script src="old.js"></script><script src="new.js"></script><script src="gone.js"></script>'


@pytest.fixture
def shop(tmp_path):
    """The second commit destroys one script, and the newest but one another."""
    shop = Repository(tmp_path / "shop")
    shop.commit(
        "Start", {"index.html": PAGE, "old.js": script(60), "new.js": script(50).replace("step", "go")}
    )
    shop.commit("Set the title", {"old.js": FRAGMENT})
    for number in range(12):
        shop.clock += 86400
        shop.commit("Take a note", {"notes.md": str(number)})
    shop.commit("Set it again", {"new.js": FRAGMENT})
    shop.commit("Take the last note", {"notes.md": "done"})
    return shop


def told(snapshot):
    reviewing("substance").run(snapshot)
    return [(one.summary, one.today) for one in incidents_of(snapshot, "shop", "substance")]


async def test_the_newest_faults_and_incidents_come_first_and_older_ones_fill_in(shop, monkeypatch):
    allowed, deepen = threading.Event(), Deepening.run
    monkeypatch.setattr(Deepening, "run", lambda *given: allowed.wait(PATIENCE) and deepen(*given))
    with open_snapshot(str(shop.path), newest=3) as snapshot:
        async with ReplayApp(snapshot, TriageScreen()).run_test(size=(100, 30)) as pilot:
            await until(pilot, lambda: "1 open incident so far" in shown(pilot) and "gone.js" in shown(pilot))
            assert "Still reading: now the newest 3 of 16 commits" in shown(pilot)
            assert "The newest version has 1 fault" in shown(pilot)
            assert "new.js" in shown(pilot) and "old.js" not in shown(pilot)
            allowed.set()
            await settle(pilot)
            assert "2 open incidents ·" in shown(pilot) and "Still reading" not in shown(pilot)


async def test_a_history_that_cannot_be_read_further_gets_no_all_clear(shop):
    with open_snapshot(str(shop.path), newest=2) as snapshot:
        shutil.rmtree(shop.path)
        async with running(TriageScreen(), snapshot=snapshot) as pilot:
            assert "Not all is judged" in shown(pilot) and "No incident" not in shown(pilot)


def test_reading_in_steps_keeps_the_verdicts_and_ends_as_reading_at_once(shop, tmp_path):
    with open_snapshot(str(shop.path), newest=3) as snapshot:
        first = told(snapshot)
        Deepening(9).run(snapshot)
        assert snapshot.value("SELECT count(*) FROM verdicts") == 2
        assert told(snapshot) == first and len(first) == 1
        Deepening().run(snapshot)
        stepwise = told(snapshot)
    assert run(["import", str(tmp_path / "whole.db"), str(shop.path)]) == 0
    with Snapshot(tmp_path / "whole.db") as whole:
        assert told(whole) == stepwise and len(stepwise) == 2


def test_a_restore_is_never_read_without_the_commit_that_it_went_back_to(shop):
    target = shop.git("rev-parse", "HEAD~5")
    shop.git("checkout", target, "--", ".")
    shop.commit(f"Reverted to commit {target}")
    with open_snapshot(str(shop.path), newest=3) as snapshot:
        assert entries(snapshot, "shop")[0].id == target
        assert partly_read(snapshot).read == 7


def test_a_command_first_reads_what_the_screens_left_unread(shop, capsys):
    with open_snapshot(str(shop.path), newest=3) as snapshot:
        path = snapshot.path
    assert "warning" not in capsys.readouterr().err
    assert run(["scan", str(path), "--json"]) == 1
    assert len(json.loads(capsys.readouterr().out)) == 15
