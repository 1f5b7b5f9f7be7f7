from dataclasses import replace

import pytest

from refine_replay.fixtures.layout import MANIFEST, find_fixtures
from refine_replay.fixtures.reading import read_fixture
from refine_replay_tui.screens.fixture_form import FixtureForm
from refine_replay_tui.screens.fixtures import FixturesScreen
from refine_replay_tui.screens.replay import ReplayScreen
from refine_replay_tui.widgets.plain_text import PlainText
from tests.fixtures.samples import CORPUS, case_of, copy_of, edit_manifest
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN, press, running, settle, shown


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def replay_of(name, **changes):
    case = replace(case_of(name), **changes)
    return ReplayScreen(case.as_event(), case.anchor)


async def test_one_key_and_one_form_write_a_fixture_that_holds():
    async with running(replay_of("incident/retry-on-a-fragment")) as pilot:
        await press(pilot, "f")
        await pilot.press(*"gone", "enter")
        await settle(pilot)
        assert isinstance(pilot.app.screen, ReplayScreen)
        await press(pilot, "X")
        assert "✓ destroyed-gone" in shown(pilot)


async def test_the_preview_is_exactly_what_is_written(tmp_path):
    async with running(replay_of("retries/mixed-failures"), size=(200, 50)) as pilot:
        await press(pilot, "f", "down", "down", "down", "tab", "tab", "tab")
        previewed = set()
        for _ in range(8):
            previewed.add(pilot.app.screen.query_one(PlainText).content.encode())
            await press(pilot, "down")
        assert "borrower" not in shown(pilot).partition("Enter writes")[2]
        await press(pilot, "enter")
    [folder] = find_fixtures(tmp_path)
    assert read_fixture(folder).kind == "sequence"
    assert {path.read_bytes() for path in folder.rglob("*") if path.is_file()} == previewed


async def test_the_original_is_written_only_when_ticked_and_stays_text(tmp_path):
    async with running(replay_of("incident/patch", request=HOSTILE), size=(120, 40)) as pilot:
        await press(pilot, "f", "tab", "tab", "space")
        assert "YES: the customer's words are written" in shown(pilot)
        assert "rows[i] [/b]" in shown(pilot)
        await press(pilot, "enter")
    assert read_fixture(tmp_path / "fixtures/destroyed").case.request == HOSTILE


async def test_the_form_says_why_it_cannot_write_and_escape_writes_nothing(tmp_path):
    async with running(replay_of("incident/patch")) as pilot:
        await press(pilot, "f", "down", "enter")
        assert isinstance(pilot.app.screen, FixtureForm)
        assert "cannot be pinned as control" in shown(pilot)
        await press(pilot, "up", "escape")
    assert list(tmp_path.iterdir()) == []


async def test_the_corpus_is_shown_with_distances_and_opens_in_replay():
    async with running(FixturesScreen(CORPUS / "incident")) as pilot:
        assert "✓ All 4 fixtures hold." in shown(pilot)
        [row] = [line for line in shown(pilot).split("\n") if "✓ known-miss" in line]
        assert row.split()[4:6] == ["ok", "+70"]
        assert "There is no control" in shown(pilot)
        await press(pilot, "T", "ctrl+u", *"0.3,0.05", "enter")
        assert "3 fixtures would change sides (0 better, 3 worse)" in " ".join(shown(pilot).split())
        await press(pilot, "down", "enter")
        assert isinstance(pilot.app.screen, ReplayScreen)
        assert "BLOCKED" in shown(pilot)


async def test_a_failing_fixture_comes_first_and_is_promoted_in_place(tmp_path):
    copy_of("controls/rename", tmp_path, "a-control")
    folder = copy_of("incident/known-miss", tmp_path)
    (folder / "output/app.js").write_text("let nothing;")
    async with running(FixturesScreen(tmp_path)) as pilot:
        assert "Of 2 fixtures: 1 passed, 1 failed." in shown(pilot)
        assert "expected: ok" in shown(pilot)
        await press(pilot, "c", "g", "enter", "enter")
        assert "All 2 fixtures hold." in shown(pilot)
    assert read_fixture(folder).kind == "destroyed"


async def test_an_empty_or_malformed_corpus_is_never_a_pass(tmp_path):
    async with running(FixturesScreen(tmp_path), size=(200, 50)) as pilot:
        assert "Nothing is pinned" in shown(pilot)
        await press(pilot, "c", "T", "enter")
        edit_manifest(copy_of("incident/patch", tmp_path, HOSTILE.replace("/", "")), "format = 1", "")
        await press(pilot, "ctrl+r", "enter", "c")
        assert "1 malformed" in shown(pilot)
        assert HOSTILE_SHOWN.replace("/", "") in shown(pilot)
        assert f"{MANIFEST}: format is missing" in shown(pilot)
