"""The demo, as its first user sees it."""

import pytest

from refine_replay.demo import demo_events
from refine_replay_tui.screens.triage import TriageScreen
from tests.screens.driving import press, running, shown
from tests.screens.refines import snapshot_of


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    events = [event for event in demo_events(refines=0) if event.app == "booking"]
    with snapshot_of(tmp_path_factory.mktemp("demo") / "demo.db", events) as snapshot:
        yield snapshot


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_enter_leads_to_the_first_loss_and_d_to_its_largest_block(demo, size):
    async with running(TriageScreen(), snapshot=demo, size=size) as pilot:
        await press(pilot, "d")
        assert "- function renderAdmin" in shown(pilot)
        await press(pilot, "q", "enter", "enter")
        assert "The retry was given only attempt 1's fragment" in pilot.app.screen.answered
        for said in ("booking › r73", "synthetic", "limits: code 45%; names 30% and"):
            assert said in shown(pilot)
        await press(pilot, "d")
        assert "- function renderAdmin" in shown(pilot)
