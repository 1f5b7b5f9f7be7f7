import pytest

from refine_replay.store import Snapshot
from refine_replay_tui.screens.triage import TriageScreen
from tests.cli.commands.test_graft import FILE, damaged_shop
from tests.incidents.test_graft import PAGE, later
from tests.screens.driving import press, running, shown


@pytest.fixture
def repository(cli, tmp_path):
    repository = damaged_shop(tmp_path)
    cli("import", tmp_path / "s.db", repository.path)
    cli("triage", tmp_path / "s.db")
    with Snapshot(tmp_path / "s.db") as repository.snapshot:
        yield repository


@pytest.mark.parametrize("way", [["P"], ["R", "P"], ["d", "P"]])
async def test_a_few_keys_lead_from_triage_to_a_branch(repository, way):
    async with running(TriageScreen(), snapshot=repository.snapshot) as pilot:
        await press(pilot, *way, "enter", "enter", "enter")
        assert "Made the branch" in shown(pilot)
    [branch] = repository.git("branch", "--list", "graft-*").split()
    assert repository.git("show", f"{branch}:{FILE}") == later(PAGE).strip()


async def test_a_piece_can_be_left_and_taken_again(repository):
    async with running(TriageScreen(), snapshot=repository.snapshot, size=(140, 40)) as pilot:
        await press(pilot, "P", "space")
        assert "you chose to leave it" in shown(pilot).lower()
        await press(pilot, "space")
        assert "you chose to leave it" not in shown(pilot).lower()
