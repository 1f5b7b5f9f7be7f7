"""What each release offered and stored still works. Its folder was recorded by that release: change nothing in it."""

import json
import shutil
from pathlib import Path

import pytest

from tests.released.offer import make_repository, offered


@pytest.fixture(params=sorted(path.parent.name for path in Path(__file__).parent.glob("*/offer.txt")))
def release(request, tmp_path, monkeypatch):
    """A copy, and the working folder."""
    copy = shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "release")
    monkeypatch.chdir(copy)
    return copy


def events_in(text):
    return {(event["app"], event["id"]): event for event in map(json.loads, text.splitlines())}


def test_every_command_flag_key_and_argument_is_still_offered(release):
    assert set((release / "offer.txt").read_text().splitlines()) - set(offered()) == set()


def test_a_snapshot_opens_whole_with_its_marks(release, cli):
    assert events_in(cli("export", "snapshot.sqlite").out) == events_in(
        (release / "export.jsonl").read_text()
    )
    assert "confirmed" in cli("triage", "snapshot.sqlite").out


def test_a_snapshot_is_judged_again_by_the_newer_rule(release, cli):
    verdicts = {
        row["id"]: row["verdict"] for row in cli("scan", "snapshot.sqlite", "--app", "planner", "--json").json
    }
    assert verdicts == {"v2": "destroyed"}


def test_its_sources_can_be_imported_into_it_again(release, cli):
    before = events_in(cli("export", "snapshot.sqlite").out)
    make_repository(release / "shop")
    assert cli("import", "snapshot.sqlite", "shop", "history.jsonl").status == 0
    assert events_in(cli("export", "snapshot.sqlite").out) == before


@pytest.mark.parametrize("history", ["history.jsonl", "export.jsonl"])
def test_a_history_file_replays_as_it_ran(release, cli, history):
    replayed = cli("replay", history, "planner/v3", "--json").json
    assert (replayed["outcome"], replayed["blocked_at"], len(replayed["attempts"])) == ("failed", 1, 3)


def test_fixtures_hold_and_a_known_miss_says_that_it_is_now_caught(release, cli):
    ran = cli("fixture", "run", "fixtures")
    assert ran.status == 1
    assert "substance now catches this miss" in ran.out
    shutil.rmtree(release / "fixtures/known-miss")
    assert "All 2 fixtures hold" in cli("fixture", "run", "fixtures").out
