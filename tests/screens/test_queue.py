import json
import threading

import pytest

from refine_replay.incidents.review import reviewing
from refine_replay.store import Snapshot
from refine_replay.store.imports import import_source
from refine_replay.store.upkeep.background import Background
from refine_replay_tui.app import ReplayApp
from refine_replay_tui.screens.history import HistoryScreen
from refine_replay_tui.screens.triage import TriageScreen
from tests.histories import FRAGMENT, app, history, refused, restore, script, snapshot_of, written
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN, PATIENCE, press, running, shown, until
from tests.verify.browser import needs_browser

RECORDS = [
    *history(
        {"fields": app(script(60)), "model": "old", "customer": "cus_7"},
        {"fields": app(script(61)), "model": "old", "request": "Add a step"},
        {"fields": app(FRAGMENT), "model": "new", "request": "Set the title"},
        restore("v2"),
        {"fields": app(FRAGMENT), "model": "new", "request": "Try again"},
        name="booking",
    ),
    *history({"fields": app()}, refused(), refused(), refused(), name="refused"),
    *history({"fields": app(), "customer": "cus_9"}, {"fields": app(script(31))}, name="healthy"),
    *history({"fields": {"a.js": script()}}, {"fields": {"a.js": "", "b.js": script()}}, name="split"),
]


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with snapshot_of(tmp_path, RECORDS) as snapshot:
        yield snapshot


def selected(pilot):
    return next(line for line in shown(pilot).splitlines() if line.lstrip("│").startswith("▶"))


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_enter_leads_from_triage_to_the_lost_code(snapshot, size):
    async with running(TriageScreen(), snapshot=snapshot, size=size) as pilot:
        assert "1 app is still damaged and 1 customer is stuck" in shown(pilot)
        await press(pilot, "enter")
        assert "STILL DAMAGED" in shown(pilot)
        assert "switch to new" in shown(pilot)
        assert "v3" in selected(pilot)
        await press(pilot, "enter")
        assert "BLOCKED" in shown(pilot)
        await press(pilot, "d")
        assert "- function" in shown(pilot)
        await press(pilot, "escape", "escape", "q")
        assert "Triage" in shown(pilot)


async def test_from_a_customers_id_to_a_report_and_a_recovered_version(snapshot, tmp_path):
    async with running(TriageScreen(), snapshot=snapshot) as pilot:
        await press(pilot, "slash", *"cus_7", "enter")
        assert "1 incident for cus_7" in shown(pilot)
        await press(pilot, "w", "enter", "enter", "R")
        assert "Restore booking to v2" in shown(pilot)
        assert "Try again" in shown(pilot)
        await press(pilot, "enter", "enter")
    assert "Set the title" in (tmp_path / "booking-report.html").read_text()
    assert json.loads((tmp_path / "booking-v2/version.json").read_text()) == app(script(61))


async def test_a_search_finds_an_app_with_no_incident(snapshot):
    async with running(TriageScreen(), snapshot=snapshot) as pilot:
        await press(pilot, "slash", *"cus_9", "enter")
        assert "healthy" in selected(pilot)
        await press(pilot, "enter")
        assert "No damage was found in 1 judged refine" in shown(pilot)
        await press(pilot, "escape", "escape")
        assert "2 open incidents" in shown(pilot)


async def test_filters_narrow_the_list_and_escape_clears_them(snapshot):
    async with running(TriageScreen(), snapshot=snapshot) as pilot:
        await press(pilot, "s", "down", "down", "enter")
        assert "1 incident for state:stuck" in shown(pilot)
        await press(pilot, "M", "down", "enter")
        assert "Nothing fits the filter" in shown(pilot)
        await press(pilot, "escape", "slash", *"since:soon", "enter")
        assert "✗" in shown(pilot).partition("since:soon")[2]
        await press(pilot, "escape", "a")
        assert "4 apps" in shown(pilot)


async def test_marking_intended_ends_the_damage(snapshot):
    async with running(TriageScreen(), snapshot=snapshot) as pilot:
        await press(pilot, "m", "down", "enter", *"asked", "enter")
        assert shown(pilot).startswith(" 1 customer is stuck")
        assert "booking" not in shown(pilot)
        await press(pilot, "full_stop", "G")
        assert "Marked intended: asked" in shown(pilot)


async def test_the_rules_disagree_on_a_move(snapshot):
    async with running(TriageScreen(), snapshot=snapshot) as pilot:
        await press(pilot, "r", "full_stop", "G")
        assert "what a.js lost is back" in shown(pilot)
        await press(pilot, "D")
        assert selected(pilot).split()[1:6] == ["✗", "destroyed", "✓", "ok", "split"]


async def test_history_moves_between_flags_and_compares_any_two_versions(snapshot):
    async with running(TriageScreen(), snapshot=snapshot) as pilot:
        await press(pilot, "enter", "n")
        assert "v5" in selected(pilot)
        await press(pilot, "L")
        assert "last good" in selected(pilot)
        await press(pilot, "slash", *"title", "enter")
        assert "v3" in selected(pilot)
        await press(pilot, "space", "g", "d")
        assert "v1 → v3" in shown(pilot)


async def test_an_app_that_is_judged_is_answered_while_the_others_wait(snapshot, monkeypatch):
    reviewing("substance").run(snapshot, app="booking")
    release, run = threading.Event(), Background.run
    monkeypatch.setattr(Background, "run", lambda *job: release.wait(PATIENCE) and run(*job))
    async with ReplayApp(snapshot, HistoryScreen("healthy"), HistoryScreen("booking")).run_test() as pilot:
        await until(pilot, lambda: "STILL DAMAGED" in shown(pilot))
        await pilot.press("R")
        await until(pilot, lambda: "Restore booking to v2" in shown(pilot))
        assert "1 app so far" in shown(pilot)
        await pilot.press("q", "q")
        await until(pilot, lambda: "not judged" in shown(pilot))
        assert shown(pilot).startswith(" Judging…")
        release.set()
        await until(pilot, lambda: "No damage was found" in shown(pilot))


async def test_one_key_imports_again(tmp_path):
    with Snapshot(tmp_path / "history.db", create=True) as snapshot:
        import_source(snapshot, written(tmp_path, RECORDS[:2]))
        async with running(TriageScreen(), snapshot=snapshot) as pilot:
            assert "No incident is open" in shown(pilot)
            written(tmp_path, RECORDS[:3])
            await press(pilot, "i")
            assert "1 app is still damaged" in shown(pilot)


async def test_an_empty_snapshot_says_what_to_do_and_no_key_crashes(tmp_path):
    with snapshot_of(tmp_path, []) as snapshot:
        async with running(TriageScreen(), snapshot=snapshot) as pilot:
            assert "refine-replay import" in shown(pilot)
            await press(pilot, "enter", "m", "R", "w", "d", "t", "i", "y", "a", "enter", "q", "D", "d", "q")
            assert "This snapshot is empty" in shown(pilot)


async def test_users_text_stays_text(tmp_path):
    hostile = {"request": HOSTILE, "model": HOSTILE, "id": HOSTILE, HOSTILE: HOSTILE}
    records = history({"fields": {"a.js": script()}, "model": "old"}, {"fields": {}, **hostile}, name=HOSTILE)
    with snapshot_of(tmp_path, records) as snapshot:
        async with running(TriageScreen(), snapshot=snapshot, size=(200, 50)) as pilot:
            for keys in ([], ["m"], ["escape", "M"], ["escape", "a"], ["enter"], ["R"], ["q", "q", "q", "D"]):
                await press(pilot, *keys)
                assert HOSTILE_SHOWN in shown(pilot)


@needs_browser
async def test_one_key_marks_where_the_app_stopped_opening(tmp_path):
    records = history(
        {"fields": app()},
        {"fields": app(script() + "null.crash;")},
        {"fields": app(script(31) + "null.crash;")},
    )
    with snapshot_of(tmp_path, records) as snapshot:
        async with running(TriageScreen(), snapshot=snapshot, size=(120, 40)) as pilot:
            await press(pilot, "a", "enter")
            assert "open" not in selected(pilot)
            await press(pilot, "o")
            assert "stopped opening at v2" in shown(pilot)
            assert "does not open" in selected(pilot)


async def test_recover_says_why_it_offers_the_version_before_the_incident(snapshot):
    async with running(TriageScreen(), snapshot=snapshot) as pilot:
        await press(pilot, "slash", *"cus_7", "enter", "R", "B")
        assert "The incident's first event was built on it." in shown(pilot)
