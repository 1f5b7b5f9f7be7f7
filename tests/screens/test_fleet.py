import re

import pytest

from refine_replay.fleet.tallying import tallying
from refine_replay.incidents.review import reviewing
from refine_replay.store import Snapshot
from refine_replay_tui.screens.fleet import FleetScreen
from refine_replay_tui.screens.fleet_refines import RefinesScreen
from refine_replay_tui.screens.replay import ReplayScreen
from refine_replay_tui.screens.triage import TriageScreen
from tests.fleet import field_report
from tests.histories import FRAGMENT, add, app, history, restore, script, snapshot_of
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN, press, running, settle, shown

RULE = "names-size"


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    with snapshot_of(tmp_path_factory.mktemp("field-report"), field_report.records()) as snapshot:
        reviewing(RULE).run(snapshot)
        tallying(RULE).run(snapshot)
        yield snapshot


@pytest.fixture
def small(tmp_path):
    events = [{"fields": app()}, {"fields": app(script(31))}, {"fields": app(FRAGMENT)}, restore("v2")]
    with snapshot_of(tmp_path, history(*events, {"fields": app(script(31) + "missing();")})) as snapshot:
        yield snapshot


def fleet(snapshot, size=(80, 24), rule=RULE):
    return running(FleetScreen(), snapshot=snapshot, size=size, rule=rule)


def row(pilot, label):
    """The words after a label, up to its pane's border."""
    return re.search(rf"│ *{label} ([^│]*)│", shown(pilot))[1].replace("▶", " ").split()


async def test_it_answers_first_and_shows_rates_and_the_switch(reported):
    async with fleet(reported) as pilot:
        assert shown(pilot).startswith(" new is WORSE than old: its edits are restored 8.4× as often")
        assert " ".join(row(pilot, "Customer restored")) == "19 0.45% (0.29–0.70) ▲60 3.81% (3.0–4.9)"
        assert "that a restore followed, by " in shown(pilot) and "┊ new from 2026-09-23" in shown(pilot)
        await press(pilot, "down", "down")
        assert "destroyed code, by " in shown(pilot)
        await press(pilot, "2")
        assert "(70%) went through a retry" in shown(pilot) and "old lost code too" in shown(pilot)
        assert row(pilot, "rewrote it shorter")[-2:] == ["26", "23%"]
        assert row(pilot, "of the losses")[-2] == "300"


async def test_counts_follow_the_thresholds_with_no_work_left_to_wait_for(reported):
    async with fleet(reported) as pilot:
        await press(pilot, "3")
        assert row(pilot, "30%, 40% yours")[1:4] == ["27", "73", "27"]
        for keys, pair, counts in (
            ("x", "30%, 40%", "25 67 27"),
            ("++", "30%, 50%", "33 76 27"),
            ("....", "50%, 50%", "46 87 29"),
            (",,,,,,----", "20%, 30%", "15 60 25"),
            ("0", "30%, 40%", "25 67 27"),
        ):
            await pilot.press(*keys)
            assert not pilot.app.screen.is_working
            await settle(pilot)
            assert row(pilot, f"{pair} yours")[1:4] == counts.split()
        assert "That flags 27 of 79 (34.2%) edits that customers then restored" in shown(pilot)


async def test_enter_opens_the_refines_behind_a_count_and_then_a_replay(reported):
    async with fleet(reported) as pilot:
        await press(pilot, "enter")
        assert pilot.app.screen.answered == "60 edits on new that a restore followed."
        await press(pilot, "escape", "3", "left", "enter")
        assert pilot.app.screen.answered == "27 edits on old flagged at 30%, 40% that customers built on."
        await press(pilot, "enter")
        assert isinstance(pilot.app.screen, ReplayScreen)
        assert pilot.app.screen.answered.startswith("BLOCKED by guarded")
        await press(pilot, "escape", "d")
        assert pilot.app.screen.TITLE == "Diff"
        await press(pilot, "escape", "H")
        assert pilot.app.screen.TITLE == "History"
        await press(pilot, "escape", "escape")
        assert row(pilot, "30%, 40% yours")[1] == "27"


async def test_every_count_has_just_that_many_refines_behind_it(reported):
    async with fleet(reported, (200, 50)) as pilot:
        screen = pilot.app.screen
        rows = [*screen.rates.table.rows, *screen.losses.table.rows[:-2], *screen.yours.table.rows]
        for cell in (cell for cells in rows for cell in cells[1:]):
            assert len(cell.behind.find(reported)) == int(re.sub(r"\D", "", cell.parts[0][0]))
        assert "◆27/100" in shown(pilot)
        assert len(screen.map.behind.find(reported)) == 127


async def test_the_size_and_the_period_narrow_what_is_counted(reported):
    async with fleet(reported) as pilot:
        await press(pilot, "u", "down", "enter", "t", *"soon", "enter")
        assert "✗" in shown(pilot)
        await pilot.press("ctrl+u", *"2026-09-09")
        await press(pilot, "enter")
        assert row(pilot, "Edits published") == ["3,157", "1,468"]


async def test_a_wide_terminal_shows_all_at_once_and_a_narrow_one_a_page(reported):
    titles = (
        "What became of",
        "What the counts show",
        "How edits lost",
        "rule would flag",
        "What if",
        "Every pair",
    )
    async with fleet(reported, (200, 50)) as pilot:
        assert all(title in shown(pilot) for title in titles)
        await press(pilot, "tab")
        await pilot.resize_terminal(80, 24)
        await settle(pilot)
        assert [title for title in titles if title in shown(pilot)] == list(titles[1:3])
        for page in "123":
            await press(pilot, page)
            assert shown(pilot).count("╭") == shown(pilot).count("╰") == 2


async def test_arrows_and_tab_lead_through_every_page(small):
    async with fleet(small) as pilot:
        visited = []
        for key in ("G", "down", "G", "down", "tab", "tab", "shift+tab", "g", "up"):
            await press(pilot, key)
            visited.append(pilot.app.focused.id)
            assert "▶" in shown(pilot)
        assert " ".join(visited) == "rates losses losses yours what-if rates what-if what-if yours"


async def test_the_mouse_turns_pages_and_opens_counts_and_columns(small):
    async def click(words, right=0):
        y, line = next((y, line) for y, line in enumerate(shown(pilot).splitlines()) if words in line)
        await pilot.click(offset=(line.index(words) + right, y))
        await settle(pilot)

    async with fleet(small) as pilot:
        await click("█")
        assert pilot.app.screen.answered.startswith(
            "1 edit that a restore followed, in the hour from 2026-09-01 03"
        )
        await press(pilot, "escape")
        await click("2 Cause")
        await click("rewrote it shorter", 20)
        await click("rewrote it shorter", 20)
        assert (
            pilot.app.screen.answered
            == "1 edit that rewrote the JavaScript much shorter at the first attempt."
        )


async def test_a_what_if_is_replayed_on_request_and_kept(small):
    async with fleet(small) as pilot:
        await press(pilot, "3", "tab", "enter")
        assert row(pilot, "guarded: names-size")[:4] == ["1", "2", "0", "1"]
        assert row(pilot, "strict: substance")[:2] == ["press", "p"]
        await press(pilot, "p")
        assert [row(pilot, policy)[0] for policy in ("legacy: no check", "strict: substance")] == ["0", "2"]
        await press(pilot, "down", "enter")
        assert pilot.app.screen.answered == "2 edits that under strict would have an attempt blocked."
    async with fleet(small) as pilot:
        await press(pilot, "3")
        assert row(pilot, "strict: substance")[0] == "2"


async def test_it_follows_the_rule_and_what_was_imported_meanwhile(small):
    add(small, history({"fields": app("go();\n" * 900)}, {"fields": app("go();\n" * 901)}, name="nameless"))
    async with running(TriageScreen(), snapshot=small, rule=RULE) as pilot:
        await press(pilot, "F")
        assert (row(pilot, "Edits published"), row(pilot, "Could not be judged")[0]) == (["4"], "1")
        await press(pilot, "r")
        assert "Could not be judged" not in shown(pilot)
        await press(pilot, "enter")
        assert isinstance(pilot.app.screen, RefinesScreen)
        add(small, history({"fields": app()}, {"fields": app()}, name="cafe"))
        await press(pilot, "F")
        assert row(pilot, "Edits published") == ["5"]


async def test_many_models_with_hostile_names_are_reached_with_the_cursor(tmp_path):
    names = [HOSTILE[:14], *(f"a-model-with-a-very-long-name-{n:02}" for n in range(8))]
    events = [{"fields": app()}, *({"fields": app(), "model": name} for name in names)]
    with snapshot_of(tmp_path, history(*events, hours_apart=30)) as snapshot:
        async with fleet(snapshot) as pilot:
            assert "← 8 more" in shown(pilot) and "long-name-07" in shown(pilot)
            await press(pilot, *["left"] * 9)
            assert "more →" in shown(pilot) and HOSTILE_SHOWN[:14] in shown(pilot)
            await press(pilot, "g", "enter")
            assert HOSTILE_SHOWN[:14] in pilot.app.screen.answered


async def test_with_nothing_to_count_it_says_what_to_do(tmp_path):
    with Snapshot(tmp_path / "history.db", create=True) as snapshot:
        async with fleet(snapshot) as pilot:
            await press(pilot, *"123.+0xp", "tab", "enter", "down")
            assert "refine-replay import" in shown(pilot)
        add(snapshot, history({"fields": app(FRAGMENT)}, {"fields": app(FRAGMENT * 2)}))
        async with fleet(snapshot) as pilot:
            assert shown(pilot).startswith(" NOTHING TO COUNT") and "u counts smaller apps" in shown(pilot)
            await press(pilot, "u", "g", "enter")
            assert row(pilot, "Edits published") == ["1"]


async def test_a_repository_has_no_models_retries_or_tokens_to_show(tmp_path):
    versions = ({"src/app.js": script(count), "index.html": "<p>Shop</p>"} for count in (30, 31, 2))
    with snapshot_of(tmp_path, history(*({"fields": fields} for fields in versions))) as snapshot:
        async with fleet(snapshot, (200, 50)) as pilot:
            assert pilot.app.screen.answered.startswith("No second model to compare. Of 2 edits")
            assert (row(pilot, "Lost over 60% of it")[0], row(pilot, "after a retry")) == ("1", ["?"])
            assert "Output tokens" not in shown(pilot)


async def test_it_writes_the_fleets_report(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with fleet(small) as pilot:
        await press(pilot, "w", "enter")
    [page] = tmp_path.glob("*.html")
    assert "<h2>How the models compare</h2>" in page.read_text(encoding="utf-8")
