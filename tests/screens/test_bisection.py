"""History finds the first version that does not open, and Replay shows probes as steps."""

from datetime import UTC, datetime, timedelta

import pytest

from refine_replay.demo.backend import backend_events
from refine_replay.model.records import Event
from refine_replay.store import Snapshot, find, importing
from refine_replay_tui.screens.history import HistoryScreen
from refine_replay_tui.screens.replay import ReplayScreen
from tests.screens.driving import press, running, shown
from tests.verify.browser import needs_browser
from tests.verify.tools import needs, package

START = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def holding(tmp_path):
    with Snapshot(tmp_path / "s.db", create=True) as snapshot:

        def fill(events):
            with importing(snapshot) as batch:
                for event in events:
                    batch.add(event)
            return snapshot

        yield fill


def history(versions):
    return (
        Event("shop", f"r{n}", START + timedelta(days=n), fields=fields) for n, fields in enumerate(versions)
    )


@needs_browser
async def test_bisection_goes_to_the_first_version_that_does_not_open(holding):
    versions = [{"html": f"<p>{n}", "js": "null.x" if n >= 25 else ""} for n in range(40)]
    async with running(screen := HistoryScreen("shop"), snapshot=holding(history(versions))) as pilot:
        await press(pilot, "I")
        assert (screen.table.cursor, "stopped opening at r25" in shown(pilot)) == (25, True)


@needs_browser
@needs("node", "npm")
async def test_an_app_that_needs_a_build_asks_for_packages_first(holding, tmp_path, monkeypatch):
    app = package(build="mkdir dist && cp page.txt dist/index.html")
    (tmp_path / "node_modules").mkdir()
    monkeypatch.chdir(tmp_path)
    snapshot = holding(history([app | {"page.txt": "<p>Hi"}, app | {"page.txt": "<div></div>"}]))
    async with running(HistoryScreen("shop"), snapshot=snapshot) as pilot:
        await press(pilot, "I")
        assert "Packages to build with" in shown(pilot)
        await press(pilot, ".", "enter")
        assert "stopped opening at r1" in shown(pilot)


async def test_replay_shows_probes_and_scenarios_as_steps(holding):
    snapshot = holding(backend_events())
    screen = ReplayScreen.of(snapshot, find(snapshot, "vet-clinic/r2"))
    async with running(screen, snapshot=snapshot, size=(120, 50)) as pilot:
        rows = [" ".join(line.split()) for line in shown(pilot).splitlines()]
        assert any("Probe POST /owners" in row for row in rows)
        assert "Probe, after attempt 1" in shown(pilot), "it opens at the first that fails"
        assert any("Scenario Register a pet" in row for row in rows)
