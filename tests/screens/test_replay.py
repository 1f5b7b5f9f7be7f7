import threading

import pytest

from refine_replay.checks.judge import version_findings
from refine_replay.model.records import Anchor, Attempt, Event
from refine_replay.store import find
from refine_replay.verify.render import PageError, Render, Renderer
from refine_replay.verify.repair.loop import Fix, auto_fix
from refine_replay.verify.repair.record import event_from_run
from refine_replay_tui.screens.diff import DiffScreen
from refine_replay_tui.screens.fixture_form import FixtureForm
from refine_replay_tui.screens.replay import ReplayScreen
from refine_replay_tui.widgets.policies import PolicyBar
from tests.answers.writing import search_replace
from tests.screens.driving import HOSTILE, HOSTILE_SHOWN, press, running, settle, shown
from tests.screens.refines import ADMIN_LINE, APP, AT, FUNCTIONS, incident_snapshot, refine, snapshot_of

WIDE = (200, 50)
PAGE = {"index.html": '<script type="module" src="a.js"></script>'}


@pytest.fixture
def incident(tmp_path):
    with incident_snapshot(tmp_path / "incident.db") as snapshot:
        yield snapshot


async def step_to(pilot, title, attempt=None):
    screen = pilot.app.screen
    screen.steps.move_to(
        next(
            at
            for at, told in enumerate(screen.told)
            if told.title == title and attempt in (None, told.attempt)
        )
    )
    await settle(pilot)
    return shown(pilot)


async def test_it_opens_on_the_answer_the_three_outcomes_and_the_gauges_at_80_by_24(incident):
    async with running(screen := ReplayScreen.of(incident, find(incident, "v3"), "guarded")) as pilot:
        page = shown(pilot)
        assert page.startswith(" BLOCKED by guarded on attempt 1. It really ran under legacy, and published")
        assert screen.answered.endswith(
            "given only attempt 1's fragment of the app, and nothing compared it with the version before."
        )
        for expected in (
            "legacy (as it ran)",
            "published, destroyed",
            "[guarded]",
            "┊",
            "≈ Attempt 2",
        ):
            assert expected in page
        assert page.count("blocked; retry unknown") == 2
        [selected] = [line for line in page.splitlines() if line.startswith("│▶")]
        assert selected.split()[1:5] == ["✗", "Compare", "js", "destroyed"]
        assert "◆" in selected


async def test_p_stays_on_the_step_and_legacy_still_says_what_the_rule_would(incident):
    async with running(screen := ReplayScreen.of(incident, find(incident, "v3")), size=WIDE) as pilot:
        await press(pilot, "p")
        assert screen.answered.startswith("NOT BLOCKED by legacy, but guarded and strict would block it.")
        assert "legacy compares nothing. The substance rule would say ✗ destroyed" in shown(pilot)
        await press(pilot, "r")
        assert "legacy compares nothing. The names-size rule would say ✗ destroyed" in shown(pilot)
        await press(pilot, "right")
        assert "The retry starts from attempt 1." in shown(pilot)
        await pilot.click(PolicyBar, (45, 0))
        await settle(pilot)
        assert "The retry starts from v1." in shown(pilot)
        await press(pilot, "left", "left")
        assert screen.told[screen.steps.cursor].title == "Validate"


async def test_guarded_shows_the_feedback_that_it_withholds_and_strict_parts_there(incident):
    screen = ReplayScreen.of(incident, find(incident, "mixed-failures/v2"), "guarded")
    async with running(screen, size=WIDE) as pilot:
        page = await step_to(pilot, "Feedback", 2)
        assert "1 left out" in page
        assert "alert()" in page.partition("is not told")[2]
        assert "◆ strict differs here: it sends other feedback" in page
        await press(pilot, "p")
        assert "≈ failed" in shown(pilot)
        await press(pilot, "g", "n", "n")
        assert screen.told[screen.steps.cursor].parting == ("guarded",)


async def test_tokens_stand_beside_the_previous_attempts_and_the_previous_refines():
    attempts = (
        Attempt({"js": "go();"}, ("no",), input_tokens=56_900, output_tokens=1_210),
        Attempt({"js": "let a;"}, input_tokens=35_708, output_tokens=90),
    )
    screen = ReplayScreen(*refine(fields={"js": "let a;"}, attempts=attempts), ("r0", 56_886, None), "legacy")
    async with running(screen, size=WIDE) as pilot:
        page = " ".join((await step_to(pilot, "Attempt 2")).split())
        for row in (
            "attempt 2 35,708 90",
            "attempt 1 56,900 1,210",
            "edit r0 56,886 –",
            "21,178 fewer input",
        ):
            assert row in page


async def test_d_goes_to_the_largest_lost_block_and_enter_to_any():
    async with running(replay := ReplayScreen(*refine(fields={"js": FUNCTIONS["a"]}))) as pilot:
        await press(pilot, "d")
        assert f"▶ {ADMIN_LINE} " in shown(pilot)
        assert "- function renderAdmin(order) {" in shown(pilot)
        await press(pilot, "escape", "b", "j")
        name = replay.evidence.selected.name
        await press(pilot, "enter")
        assert f"- function {name}(order) {{" in shown(pilot)
        assert pilot.app.screen.blocks.selected.name == name


async def test_an_attempt_is_compared_with_its_anchor_or_its_base(incident):
    async with running(ReplayScreen.of(incident, find(incident, "v3"), "legacy")) as pilot:
        await step_to(pilot, "Attempt 2")
        await press(pilot, "d")
        assert "v1 → attempt 2" in shown(pilot)
        await press(pilot, "A")
        assert "attempt 1 → attempt 2" in shown(pilot)


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (
            {"policy": "guarded", "fields": {"js": "go();"}},
            "recorded as published, but its own policy, guarded, wants",
        ),
        ({"status": "failed", "attempts": (Attempt({"js": APP}),)}, "legacy, publishes it in replay"),
        (
            {"fields": {"js": "other"}, "attempts": (Attempt({"js": APP}),)},
            "gives another js than was stored",
        ),
    ],
)
async def test_a_record_that_contradicts_its_own_policy_is_called_out(record, said):
    async with running(ReplayScreen(*refine(**record)), size=WIDE) as pilot:
        assert said in shown(pilot)


async def test_what_was_not_checked_never_looks_like_a_pass():
    event, _ = refine(fields={"js": APP})
    async with running(
        screen := ReplayScreen(event, None, problem="its parent x is not in the history")
    ) as pilot:
        assert screen.answered.startswith("NOT CHECKED: there is no earlier version")
        assert "its parent x is not in" in shown(pilot)
        assert {told.title for told in screen.told if told.sign.mark == "✓"} <= {"Findings"}


@pytest.mark.parametrize(
    "record", [{"kind": "chat"}, {"status": "failed"}, {"attempts": (Attempt("prose"),)}]
)
async def test_every_key_is_safe_where_there_is_no_code(record):
    async with running(screen := ReplayScreen(*refine(**record)), size=WIDE) as pilot:
        await press(pilot, "d", "o", "p", "n", "l", "enter", "b", "enter", "y", "r", "G")
        assert pilot.app.screen is screen
        assert "BLOCKED" not in screen.answered.replace("NOT BLOCKED", "")


async def test_users_text_is_text_on_every_step():
    attempts = (
        Attempt({HOSTILE: HOSTILE, "js": HOSTILE}, (HOSTILE,), extra={HOSTILE: [HOSTILE]}),
        Attempt(HOSTILE),
    )
    record = {"request": HOSTILE, "model": HOSTILE, "scope": (HOSTILE,), "extra": {"note": HOSTILE}}
    async with running(
        screen := ReplayScreen(*refine(status="failed", attempts=attempts, **record)), size=WIDE
    ) as pilot:
        for title in dict.fromkeys(told.title for told in screen.told):
            page = await step_to(pilot, title)
            quotes_it = title in ("Request", "Validate", "Merge", "Feedback")
            assert page.count(HOSTILE_SHOWN) >= 2 + quotes_it


async def test_findings_are_new_or_inherited_and_enter_opens_the_line():
    parent = {**PAGE, "a.js": "import { x } from './gone.js';\n" + APP}
    output = {**PAGE, "a.js": parent["a.js"] + "import { y } from './nowhere.js';\n"}
    async with running(ReplayScreen(*refine(parent, fields=output)), size=WIDE) as pilot:
        new, _, inherited = (await step_to(pilot, "Findings")).partition("Already there before this edit")
        assert "1 new blocker" in new
        assert "gone.js" in inherited
        await press(pilot, "enter")
        assert isinstance(pilot.app.screen, DiffScreen)
        assert pilot.app.screen.view.excerpt().line == output["a.js"].count("\n")


async def test_render_runs_only_when_asked_says_checking_and_is_remembered(tmp_path, monkeypatch):
    answered, mounted = threading.Event(), []

    def render(_, fields):
        mounted.append(fields["js"])
        answered.wait(30)
        errors = (PageError("go is not defined", "js", 1),) * (fields["js"] == "go();")
        return Render("broken" if errors else "ok", errors=errors, clock="virtual")

    monkeypatch.setattr(Renderer, "render", render)
    event, anchor = refine({"html": "<p>hi", "js": APP}, fields={"html": "<p>hi", "js": "go();"})
    with snapshot_of(tmp_path / "s.db", [event]) as snapshot:
        async with running(
            ReplayScreen(event, anchor), ReplayScreen(event, anchor), snapshot=snapshot
        ) as pilot:
            assert "not run" in await step_to(pilot, "Render")
            assert mounted == []
            await pilot.press("o")
            assert "… Render     checking" in shown(pilot)
            answered.set()
            await settle(pilot)
            for said in ("r2  ! does not open", "go is not", "r1  ✓ opens"):
                assert said in shown(pilot)
            await pilot.app.push_screen(ReplayScreen(event, anchor))
            await settle(pilot)
            assert "r2  ! does not open" in await step_to(pilot, "Render")
            assert mounted == ["go();", APP]


async def test_auto_fix_rounds_show_what_was_cleared_uncovered_and_why_it_stopped():
    def importing(name):
        return {**PAGE, "a.js": f"import {{ x }} from './{name}.js';\n{APP}"}

    run = auto_fix(importing("first"), version_findings, lambda _: Fix(importing("second")))
    anchor = refine({**PAGE, "a.js": APP})[1]
    screen = ReplayScreen(event_from_run(run, "shop", "r2", AT, anchor.fields), anchor, policy="legacy")
    async with running(screen, size=WIDE) as pilot:
        assert "INCOMPLETE after 3 rounds" in screen.answered
        assert "recorded as" not in shown(pilot)
        cleared, _, uncovered = (
            (await step_to(pilot, "Round 1")).partition("Cleared:")[2].partition("Uncovered:")
        )
        assert ("first.js" in cleared, "second.js" in uncovered) == (True, True)
        assert "stalled" in await step_to(pilot, "Loop stops")
        assert [told.title for told in screen.told[-4:]] == ["Loop stops", "Outcome", "Findings", "Render"]


async def test_a_block_of_code_that_only_moved_is_disputed():
    moved = refine({"a.js": APP}, fields={"a.js": "", "b.js": APP})
    async with running(screen := ReplayScreen(*moved, policy="guarded")) as pilot:
        assert screen.answered.startswith(
            "BLOCKED by guarded on attempt 1, though the substance rule would pass it."
        )
        assert "[guarded] (disputed)" in shown(pilot)
        assert "renderAdmin → b.js" in shown(pilot)
        await press(pilot, "b")
        assert "→ b.js:61" in shown(pilot)


async def test_f_opens_the_fixture_form_and_y_copies_every_step():
    async with running(screen := ReplayScreen(*refine(fields={"js": "go();"}))) as pilot:
        await press(pilot, "y")
        assert pilot.app.clipboard.startswith(screen.answered)
        assert "? Outcome  unknown" in pilot.app.clipboard
        await press(pilot, "f")
        assert isinstance(pilot.app.screen, FixtureForm)


async def test_an_unapplied_edit_is_shown_beside_the_nearest_text_and_the_raw_answer():
    answer = f"{HOSTILE}\n" + search_replace("const total = 2;\n", "", "js")
    event = Event("shop", "r2", AT, status="failed", attempts=(Attempt(answer=answer),))
    async with running(ReplayScreen(event, Anchor("r1", {"js": "let a;\nconst total = 1;\n"}))) as pilot:
        page = shown(pilot)
        for expected in (
            "UNAPPLIED",
            "1 unapplied",
            "- const total = 2;",
            "+ const total = 1;",
            HOSTILE_SHOWN,
        ):
            assert expected in page
        await press(pilot, "enter")
        assert ">>>>>>> REPLACE" in shown(pilot) and pilot.app.screen.excerpt().text == answer
        await press(pilot, "escape", "right")
        assert "Raw answer" not in shown(pilot)
