"""The main screens on the demo, pinned as text. UPDATE_PICTURES=1 writes them anew, to be read in the diff."""

import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from refine_replay import wording
from refine_replay.fleet.tallying import tallying
from refine_replay.incidents.review import reviewing
from refine_replay.store import Snapshot
from refine_replay_tui.screens.triage import TriageScreen
from tests.screens.driving import press, running, shown

KEYS = {
    "triage": [],
    "history": ["enter"],
    "replay": ["enter", "enter"],
    "diff": ["d"],
    "recover": ["R"],
    "graft": ["P"],
    "fleet": ["F"],
    "glossary": ["question_mark", "tab"],
}


class DayAfterTheDemo(datetime):
    @classmethod
    def now(cls, tz=UTC):
        return datetime(2026, 10, 8, tzinfo=tz)


@pytest.fixture(scope="module")
def demo(demo_snapshot, tmp_path_factory):
    with Snapshot(shutil.copy(demo_snapshot, tmp_path_factory.mktemp("pictures"))) as snapshot:
        reviewing("substance").run(snapshot)
        tallying("substance").run(snapshot)
        yield snapshot


@pytest.mark.parametrize("size", [(80, 24), (160, 40)], ids=["narrow", "wide"])
@pytest.mark.parametrize("name", KEYS)
async def test_a_screen_looks_as_pinned(demo, monkeypatch, name, size):
    monkeypatch.setattr(wording, "datetime", DayAfterTheDemo)
    async with running(TriageScreen(), snapshot=demo, size=size) as pilot:
        await press(pilot, *KEYS[name])
        picture = "".join(f"{line.rstrip()}\n" for line in shown(pilot).split("\n"))
    path = Path(__file__).with_name("pictures") / f"{name}-{size[0]}x{size[1]}.txt"
    if os.environ.get("UPDATE_PICTURES"):
        path.write_text(picture, encoding="utf-8")
    assert picture == path.read_text(encoding="utf-8")
