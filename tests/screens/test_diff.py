import threading

import pytest

from refine_replay.diff.versions import Version, anchor_version
from refine_replay.errors import InputError
from refine_replay.model.fields import StoredFields
from refine_replay_tui.screens.diff import DiffScreen
from refine_replay_tui.widgets.diff import view
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN, press, running, settle, shown
from tests.screens.refines import ADMIN_LINE, APP, FUNCTIONS

LINES = "".join(f"step({n});\n" for n in range(1, 301))
EDITED = LINES.replace("step(50)", "leap(50)").replace("step(200);\n", "")


def diff(before, after, *place, **options):
    before, after = ({"js": side} if isinstance(side, str) else side for side in (before, after))
    return DiffScreen(Version("r1", before), Version("r2", after), *place, **options)


def at_cursor(pilot):
    return " ".join([line for line in shown(pilot).splitlines() if "▶" in line][-1].strip("│▶").split())


def style_of(pilot, words, on_line_with):
    strips = pilot.app.screen._compositor.render_strips()
    [line] = [strip for strip in strips if on_line_with in strip.text]
    return next(segment.style for segment in line if words in segment.text)


async def test_it_is_unified_at_80_columns_and_side_by_side_when_wide():
    async with running(diff(LINES, EDITED, "js")) as pilot:
        assert at_cursor(pilot).startswith("50 - step(50);")
        assert "⋯ 46 unchanged lines" in shown(pilot)
        await pilot.resize_terminal(160, 40)
        await settle(pilot)
        assert at_cursor(pilot).startswith("50 - step(50); │ 50 + leap(50);")
        await press(pilot, "|")
        assert "│" not in at_cursor(pilot)


async def test_changed_words_are_marked_and_syntax_is_coloured():
    async with running(diff("const price = 1;\n", "const cost = 1;\n")) as pilot:
        keyword, word, sign = (style_of(pilot, each, "const cost") for each in ("const", "cost", "="))
        assert word.bgcolor != sign.bgcolor == keyword.bgcolor
        assert keyword.color != sign.color


async def test_without_colour_changed_words_are_underlined(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(diff("const price = 1;\n", "const cost = 1;\n")) as pilot:
        assert style_of(pilot, "cost", "const cost").underline
        assert not style_of(pilot, "const", "const cost").underline


async def test_n_goes_round_the_changes_and_enter_unfolds():
    async with running(diff(LINES, EDITED, "js")) as pilot:
        await press(pilot, "n")
        assert at_cursor(pilot).startswith("200 - step(200);")
        assert "change 2 of 2" in shown(pilot)
        await press(pilot, "n", "g", "enter", "j")
        assert at_cursor(pilot).startswith("2 2 step(2);")
        await press(pilot, "z", "G")
        assert at_cursor(pilot).startswith("300 299 step(300);")


async def test_search_reaches_into_folds_and_escape_ends_it_before_it_goes_back():
    async with running(diff("", ""), screen := diff(LINES, EDITED)) as pilot:
        await press(pilot, "/")
        await pilot.press(*"(12")
        await press(pilot, "enter", "n")
        assert at_cursor(pilot).startswith("121 121 step(121);")
        assert "“(12” 3 of 11" in shown(pilot)
        assert style_of(pilot, "(", "step(121)").reverse
        assert not style_of(pilot, "step", "step(121)").reverse
        await press(pilot, "/", "x", "enter")
        assert "“x” is not in this field" in shown(pilot)
        await press(pilot, "escape")
        assert pilot.app.screen is screen
        await press(pilot, "escape")
        assert "IDENTICAL" in shown(pilot)


async def test_it_opens_on_a_line_and_goes_to_one_even_in_a_fold():
    async with running(diff(LINES, EDITED, "js", 250)) as pilot:
        assert at_cursor(pilot).startswith("251 250 step(251);")
        await press(pilot, "#", "x", "enter")
        assert "type a line number" in shown(pilot)
        await press(pilot, "backspace", "-", "9", "enter")
        assert at_cursor(pilot).startswith("9 9 step(9);")


@pytest.mark.parametrize("filler", ["x", "漢", "\t", "\u202e"])
async def test_the_end_of_a_long_line_can_be_reached_wrapped_or_not(filler):
    async with running(diff("", f"{filler * 37}-{filler * 37}☃\n"), size=(80, 30)) as pilot:
        assert "☃" in shown(pilot)
        assert filler != "漢" or shown(pilot).count("漢") == 74
        await press(pilot, "W")
        assert "☃" not in shown(pilot)
        pilot.app.screen.view.action_shift(10_000)
        await press(pilot, "l")
        assert "☃" in shown(pilot)


async def test_a_changed_line_ending_is_shown():
    async with running(diff("one();\ntwo();", "one();\r\ntwo();\n")) as pilot:
        assert "+ one();␍" in shown(pilot)
        assert "+ two();↵" in shown(pilot)


async def test_a_move_lists_fields_and_blocks_and_a_key_follows_the_code():
    moved = FUNCTIONS["renderAdmin"]
    screen = diff({"src/app.js": APP}, {"src/app.js": APP.replace(moved, ""), "src/admin.js": f"\n\n{moved}"})
    async with running(screen, size=(120, 40)) as pilot:
        assert screen.answered.startswith("✓ OK")
        assert all(
            said in shown(pilot) for said in ("2 changed fields", "→ moved", "→ src/admin.js:3", "11 kept")
        )
        await press(pilot, "b", ">")
        assert "3 + function renderAdmin" in at_cursor(pilot)
        assert screen.fields.cursor == 1
        await press(pilot, "enter")
        assert at_cursor(pilot).startswith(f"{ADMIN_LINE} - function renderAdmin")
        await press(pilot, "]")
        assert screen.view.wish.field == "src/admin.js"


async def test_the_rule_key_changes_the_answer_and_lists_lost_names():
    page = "".join(f'<p class="row"><input id="field{n}"></p>\n' for n in range(120))
    async with running(screen := diff({"a.html": page}, {"a.html": "<p>", "b.html": page})) as pilot:
        assert "DESTROYED" not in screen.answered
        await press(pilot, "r")
        assert screen.answered.startswith("✗ DESTROYED: it kept 3 of")
        screen.blocks.move_to(
            next(at for at, each in enumerate(screen.blocks.items) if "field77" in each.name)
        )
        await press(pilot, "b", "enter")
        assert 'id="field77"' in at_cursor(pilot)


async def test_users_text_is_text_in_code_titles_and_lists():
    async with running(diff({HOSTILE: "a\n" * 99, "b": [1]}, {HOSTILE: HOSTILE}), size=(200, 40)) as pilot:
        assert shown(pilot).count(HOSTILE_SHOWN) >= 3
        await press(pilot, "]")
        assert "- [" in shown(pilot)


async def test_copy_and_save_take_the_whole_field(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with running(diff(LINES, EDITED, "js")) as pilot:
        await press(pilot, "j", "y", "S", "enter")
        assert pilot.app.clipboard == EDITED
        assert (tmp_path / "app.js").read_text() == LINES


async def test_keys_are_answered_while_the_diff_is_still_being_made(monkeypatch):
    release, diff_field = threading.Event(), view.diff_field
    monkeypatch.setattr(view, "diff_field", lambda *args: release.wait(30) and diff_field(*args))
    async with running(diff("", "")) as pilot:
        await pilot.app.push_screen(diff(LINES, EDITED))
        await pilot.press("n", "j", "W", "|", "enter", "y", "?")
        assert "Diff: keys" in shown(pilot)
        release.set()
        await press(pilot, "escape")
        assert "leap(50)" in shown(pilot)


async def test_a_damaged_snapshot_is_said_and_is_no_crash():
    def load(_):
        raise InputError("s.db is damaged")

    async with running(screen := diff(StoredFields({"js": 1}, load), StoredFields({"js": 2}, load))) as pilot:
        await press(pilot, "n", "r", "b", "enter")
        assert screen.answered == "✗ s.db is damaged"


async def test_with_no_anchor_the_diff_gives_no_pass():
    async with running(DiffScreen(anchor_version(None), Version("r2", {"js": LINES}))) as pilot:
        assert "SKIPPED" in shown(pilot)
