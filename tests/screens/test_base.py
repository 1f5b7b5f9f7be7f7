import os
import subprocess
import sys
import threading
from contextlib import nullcontext
from types import SimpleNamespace
from typing import ClassVar

import pytest
from textual import events
from textual.widget import Widget

from refine_replay.errors import InputError
from refine_replay_tui.app import ReplayApp
from refine_replay_tui.keys import actions_of, bind
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.screens.palette import Palette
from refine_replay_tui.screens.prompt import Choice, Prompt
from refine_replay_tui.signs import signed
from refine_replay_tui.widgets.rows import Column, RowList
from refine_replay_tui.widgets.text import text
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN, press, running, settle, shown, until


def refuse():
    raise InputError(f"damaged {HOSTILE}")


class Sample(BaseScreen):
    TITLE = "Sample"
    BINDINGS: ClassVar = [
        bind("b", "refuse", "Meet bad input"),
        bind("c", "crash", "Crash"),
        bind("left_square_bracket", "count", "Count one more"),
        *(bind(str(n), f"nothing({n})", f"Do nothing {n}", f"long-word-{n}") for n in range(9)),
    ]

    def __init__(self, count=1_000_000):
        super().__init__()
        self.count, self.asked, self.rules, self.counted = count, set(), [], 0

    def body(self):
        columns = Column("No", 7, right=True), Column("Verdict", 11), Column("Request", grow=1)
        self.rows = RowList(*columns, empty="Import something first.", classes="panel")
        yield self.rows

    def on_mount(self):
        self.answer(("Two apps", "bad"), " ", HOSTILE)
        self.rows.border_title = text(HOSTILE)
        self.rows.show(self.count, self.row)

    def row(self, index):
        self.asked.add(index)
        return [str(index), signed("destroyed"), HOSTILE]

    def on_row_list_chosen(self, chosen):
        self.answer(f"chose {chosen.index}")
        if chosen.index == 1:
            refuse()

    def excerpt(self):
        return Excerpt("é\r\n", "../src/a b.js", "the field")

    def rule_changed(self):
        self.rules.append(self.rule)

    def action_refuse(self):
        refuse()

    def action_count(self):
        self.counted += 1

    def action_crash(self):
        prompt = "".join(["customer", "secret"])
        raise RuntimeError(len(prompt))


async def test_users_text_is_shown_as_text_in_the_answer_title_and_rows():
    async with running(Sample()) as pilot:
        lines = shown(pilot).splitlines()
        assert lines[0].strip() == f"Two apps {HOSTILE_SHOWN}"
        assert HOSTILE_SHOWN in lines[2]
        assert f"0 ✗ destroyed {HOSTILE_SHOWN}" in lines[4]


async def test_a_million_rows_are_read_only_where_they_are_seen():
    async with running(screen := Sample()) as pilot:
        await press(pilot, "G", "k", "enter")
        assert "chose 999998" in shown(pilot)
        assert "999999 ✗" in shown(pilot)
        await press(pilot, "g", "ctrl+d", "ctrl+d", "ctrl+u", "j")
        assert screen.rows.cursor == 10
        assert len(screen.asked) < 100


async def test_a_click_selects_a_row_and_a_second_opens_it():
    async with running(screen := Sample()) as pilot:
        await pilot.click(RowList, (10, 5))
        assert (screen.rows.cursor, "chose" in shown(pilot)) == (3, False)
        await pilot.click(RowList, (12, 5))
        await settle(pilot)
        assert "chose 3" in shown(pilot)


async def test_an_empty_list_says_what_to_do():
    async with running(Sample(0)) as pilot:
        await press(pilot, "j", "G", "enter")
        assert "Import something first." in shown(pilot)
        assert "chose" not in shown(pilot)


async def test_the_footer_drops_keys_to_fit_but_never_help():
    async with running(Sample()) as pilot:
        footer = shown(pilot).splitlines()[-1].strip()
        assert footer.startswith("enter open  0 long-word-0")
        assert footer.endswith("? help")


async def test_help_and_palette_list_every_action():
    async with running(screen := Sample(), size=(80, 60)) as pilot:
        tooltips = {action.binding.tooltip for action in actions_of(screen)}
        assert {"Next row", "Count one more", "Go back", "Quit"} <= tooltips
        offered = {hit.text async for hit in Palette(screen).discover()}
        assert tooltips - offered == {"Search all actions"}
        await press(pilot, "?")
        assert [tooltip for tooltip in tooltips if tooltip not in shown(pilot)] == []
        await press(pilot, "escape", ":")
        await pilot.press(*"count one")
        await until(pilot, lambda: "Count one more" in shown(pilot) and "Crash" not in shown(pilot))
        await press(pilot, "enter")
        await until(pilot, lambda: screen.counted)
        assert screen.counted == 1


async def test_only_a_synthetic_snapshot_has_the_badge():
    for synthetic in (True, False):
        async with running(Sample(), snapshot=SimpleNamespace(synthetic=synthetic, notice=print)) as pilot:
            assert ("synthetic" in shown(pilot)) == synthetic


async def test_a_hidden_screen_learns_of_a_new_rule_when_it_is_shown_again():
    async with running(under := Sample(), over := Sample()) as pilot:
        await press(pilot, "r")
        assert (under.rules, over.rules) == ([], ["names-size"])
        await press(pilot, "escape")
        assert under.rules == ["names-size"]
        assert "rule names-size" in shown(pilot)


async def test_q_goes_back_and_then_quits_while_escape_never_quits():
    async with running(first := Sample(), Sample()) as pilot:
        await press(pilot, "q", "escape")
        assert (pilot.app.screen, pilot.app.return_code) == (first, None)
        await pilot.press("q")
        assert pilot.app.return_code == 0


@pytest.mark.parametrize("where", ["action", "handler", "job"])
async def test_bad_input_is_a_notice_and_the_screen_lives_on(where):
    async with running(screen := Sample(), size=(120, 30)) as pilot:
        if where == "job":
            screen.work("load", refuse, print)
        await press(pilot, *{"action": ["b"], "handler": ["j", "enter"], "job": ["g"]}[where])
        assert f"damaged {HOSTILE_SHOWN}" in shown(pilot)
        await press(pilot, "G", "enter")
        assert "chose 999999" in shown(pilot)


class Unpaintable(Widget):
    def render(self):
        prompt = "".join(["customer", "secret"])
        raise RuntimeError(len(prompt))


@pytest.mark.parametrize(
    "crash",
    [
        lambda screen: screen.app.simulate_key("c"),
        lambda screen: screen.mount(Unpaintable()),
        lambda screen: screen.work("load", screen.action_crash, print),
    ],
    ids=["key", "widget", "job"],
)
def test_a_crash_is_raised_to_the_command_and_prints_no_local_variable(capfd, crash):
    async def drive(pilot):
        crash(pilot.app.screen)

    with pytest.raises(RuntimeError, match="14"):
        ReplayApp(None, Sample()).run_to_the_end(headless=True, auto_pilot=drive)
    assert "customersecret" not in "".join(capfd.readouterr())


async def test_only_the_latest_job_of_a_name_is_answered():
    release, answers = threading.Event(), []
    async with running(screen := Sample()) as pilot:
        screen.work("load", release.wait, answers.append)
        await pilot.press("j")
        assert screen.rows.cursor == 1
        screen.work("load", lambda: "latest", answers.append)
        release.set()
        await settle(pilot)
        assert answers == ["latest"]


async def test_saving_writes_the_exact_text_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with running(Sample(), size=(200, 24)) as pilot:
        await press(pilot, "y", "Y", "enter")
        assert pilot.app.clipboard == "é\r\n"
        assert (tmp_path / "a_b.js").read_bytes() == "é\r\n".encode()
        (tmp_path / "a_b.js").write_text("mine")
        await press(pilot, "Y", "enter")
        assert "exists" in shown(pilot)
        assert (tmp_path / "a_b.js").read_text() == "mine"


async def test_prompts_and_choices_show_users_text_as_text():
    answers = []
    async with running(Sample(0)) as pilot:
        pilot.app.push_screen(Prompt("Note", HOSTILE), answers.append)
        await settle(pilot)
        assert HOSTILE_SHOWN in shown(pilot)
        await press(pilot, "enter")
        pilot.app.push_screen(Prompt("Note"), answers.append)
        await settle(pilot)
        pilot.app.post_message(events.Paste(HOSTILE))
        await settle(pilot)
        assert HOSTILE_SHOWN in shown(pilot)
        await press(pilot, "escape")
        pilot.app.push_screen(Choice("Which", ["one", HOSTILE]), answers.append)
        await settle(pilot)
        assert HOSTILE_SHOWN in shown(pilot)
        await press(pilot, "j", "enter")
    assert answers == [HOSTILE, None, 1]


async def test_the_editor_gets_a_copy_and_a_missing_one_is_said(tmp_path, monkeypatch):
    monkeypatch.setattr(ReplayApp, "suspend", lambda _: nullcontext())
    monkeypatch.setenv("VISUAL", f"""sh -c 'cp "$0" {tmp_path}'""")
    async with running(Sample(), size=(120, 30)) as pilot:
        await press(pilot, "e")
        assert (tmp_path / "a_b.js").read_bytes() == "é\r\n".encode()
        monkeypatch.setenv("VISUAL", str(tmp_path / "absent"))
        await press(pilot, "e")
        assert "cannot run the editor" in shown(pilot)


async def test_the_footer_and_the_rule_can_be_clicked():
    async with running(Sample()) as pilot:
        await pilot.click(offset=(72, 1))
        await until(pilot, lambda: "rule names-size" in shown(pilot))
        await pilot.click(offset=(shown(pilot).splitlines()[-1].index("help"), 23))
        await settle(pilot)
        assert "Sample: keys" in shown(pilot)


def test_the_light_theme_can_be_asked_for_at_the_start():
    code = """
import asyncio, sys
from refine_replay_tui.app import ReplayApp
async def main():
    async with ReplayApp(None).run_test() as pilot:
        await pilot.pause()
        print("background", pilot.app.screen.styles.background.hex, file=sys.__stdout__)
asyncio.run(main())
"""
    environment = os.environ | {"TEXTUAL_THEME": "replay-light"}  # Textual reads it when it is imported.
    ran = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert b"background #FFFFFF" in ran.stdout
