"""Replay: why was this published, and would the fix have stopped it?"""

from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING, ClassVar, Self

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from refine_replay.comparing.policies import Comparison
from refine_replay.diff.versions import (
    Evidence,
    Place,
    Version,
    evidence_of,
    field_changes,
    is_news,
    place_of,
)
from refine_replay.errors import InputError
from refine_replay.model.records import Anchor, Event, PolicyName
from refine_replay.model.verdicts import Finding, RuleName
from refine_replay.refine.policies import DEFAULT_POLICY, POLICIES
from refine_replay.store import previous_tokens, recorded
from refine_replay.store.live_runs import live_runs
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.diff import DiffScreen
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.screens.raw_answer import RawAnswerScreen
from refine_replay_tui.screens.rendering import Rendering
from refine_replay_tui.screens.work import aside
from refine_replay_tui.signs import plain
from refine_replay_tui.text.story.answers import cautions
from refine_replay_tui.text.story.changes import fate_counts
from refine_replay_tui.text.story.live import live_note, live_told
from refine_replay_tui.text.story.replay import Story, stories, whereabouts
from refine_replay_tui.text.story.steps import Previous
from refine_replay_tui.text.story.told import PARTING, Told, printed
from refine_replay_tui.text.story.validation import findings_told
from refine_replay_tui.widgets.diff.view import DiffView
from refine_replay_tui.widgets.evidence import EvidenceList
from refine_replay_tui.widgets.policies import PolicyBar
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.rows import Column, Row, RowList
from refine_replay_tui.widgets.text import text

if TYPE_CHECKING:
    from refine_replay.model.entries import Entry
    from refine_replay.store import Snapshot

# The parent's blocks, and where a diff opens if none of them is singled out.
Fates = tuple[Sequence[Evidence], Place | None]


class ReplayScreen(BaseScreen):
    """`problem` says how the history around the refine is imperfect. `shown` has a live run to step through."""

    TITLE = "Replay"
    HELP = f"""
    Replay runs one edit's recorded attempts through three policies: ways to check and retry an edit.
    No model is called. Where a policy would send another prompt, the recorded answer is only assumed (≈).
    Where it wants a retry that was never recorded, the outcome is unknown (?).
    {PARTING} marks the first step at which another policy acts differently.
    Enter on a Decode step opens the model's raw answer, and on a Live step, a run of the rerun command.
    """
    CSS_PATH = "replay.tcss"
    AUTO_FOCUS = "#steps"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("left,h", "step(-1)", "Step back", "step"),
        bind("right,l", "step(1)", "Step forward", "step"),
        bind("p", "policy", "Replay under the next policy", "policy"),
        bind("d", "diff", "Diff: go to the lost code, or to the selected block or finding", "diff"),
        bind("b", "blocks", "Go to the list of blocks or findings, and back", "blocks"),
        bind("f", "fixture", "Save this edit as a regression test (a fixture)", "fixture"),
        bind("o", "render", "Render: run the result and the version before in Chromium", "render"),
        bind("n", "parting", "Go to the next step where policies differ"),
        bind("J", "scroll_detail(0.8)", "Scroll the step's explanation down"),
        bind("K", "scroll_detail(-0.8)", "Scroll the step's explanation up"),
    ]

    def __init__(
        self,
        event: Event,
        anchor: Anchor | None,
        previous: Previous | None = None,
        policy: PolicyName | None = None,
        *,
        problem: str | None = None,
        key: int | None = None,
        shown: Comparison | None = None,
    ) -> None:
        super().__init__()
        self.event, self.refine_anchor, self.policy = event, anchor, policy or DEFAULT_POLICY
        self._previous, self._problem = previous, problem
        self._event_key, self._shown = key, shown
        self._lives: list[tuple[Comparison, Told]] = []
        self._comparison: Comparison | None = None
        self._stories: dict[PolicyName, Story] = {}
        self._findings: list[Finding] | None = None
        self._rendering: Rendering | None = None
        self._fates: dict[tuple[Version, RuleName], Fates] = {}
        self._examining: tuple[Version, RuleName] | None = None
        self._previewed: tuple[Version, Place] | None = None
        self._is_diff_awaited = False
        self.told: list[Told] = []
        self.steps = RowList(Column(width=12), Column(grow=1), Column(width=1), id="steps", classes="panel")
        self.detail = Reader(id="detail", classes="panel", how_to_scroll="J K scroll")
        self.evidence = EvidenceList()
        self.raw = Reader(id="raw", classes="panel", how_to_scroll="enter opens it")
        self.view = DiffView()

    @classmethod
    def of(cls, snapshot: "Snapshot", entry: "Entry", policy: PolicyName | None = None) -> Self:
        event, anchor = recorded(snapshot, entry)
        return cls(
            event, anchor, previous_tokens(snapshot, entry), policy, problem=entry.problem, key=entry.key
        )

    def body(self) -> ComposeResult:
        notice = Static(id="cautions")
        notice.display = False
        yield notice
        yield PolicyBar()
        yield Horizontal(self.steps, Vertical(self.detail, self.evidence, self.raw, id="beside"), id="panes")
        yield self.view

    def on_mount(self) -> None:
        self.answer(("… replaying", "unsure"))
        self.locate(*whereabouts(self.event))
        self.rule_changed()

    def on_unmount(self) -> None:
        if self._rendering:
            self._rendering.stop()

    def data_changed(self) -> None:
        self.rule_changed()

    def rule_changed(self) -> None:
        snapshot = self.shell.snapshot
        rule, gauge_width = self.rule, 30 if self.app.size.width >= 180 else 10

        def replay() -> tuple[Comparison, dict[PolicyName, Story], list[str], list[tuple[Comparison, Told]]]:
            comparison = self._comparison or self._shown or Comparison(self.event, self.refine_anchor, aside)
            stored = live_runs(snapshot, self._event_key) if snapshot and self._event_key else []
            shown = map(comparison.showing, stored)
            lives = [(each, live_told(each, rule, index)) for index, each in enumerate(shown)]
            told = stories(comparison, rule, self._previous, gauge_width)
            return comparison, told, [] if self._shown else cautions(comparison, self._problem), lives

        self.work("replay", replay, lambda done: self._take_replay(*done), self._fail)

    def _fail(self, error: Exception) -> None:
        self.answer(("✗ ", "bad"), f"Nothing to replay: {error}.")
        self.steps.show(0, self._row, empty="Esc goes back.")
        self.evidence.list("", (), "")
        self.view.say_instead("")

    def _take_replay(
        self,
        comparison: Comparison,
        told: dict[PolicyName, Story],
        warnings: list[str],
        lives: list[tuple[Comparison, Told]],
    ) -> None:
        self._lives = lives
        is_first, self._comparison, self._stories = self._comparison is None, comparison, told
        notice = self.query_one("#cautions", Static)
        notice.display = bool(warnings)
        notice.update(text(("! " + " ".join(warnings), "warn")))
        if is_first and comparison.result:
            self._rendering = Rendering(self, comparison, self._show_story)
            self.work("findings", comparison.findings, self._take_findings)
        self._show_story(told[self.policy].turning_point if is_first else None)
        if is_first and self._is_diff_awaited and self.is_active:
            self.action_diff()

    def _take_findings(self, findings: list[Finding]) -> None:
        self._findings = findings
        self._show_story()

    def _show_story(self, cursor: int | None = None) -> None:
        story, result = self._stories[self.policy], self._comparison and self._comparison.result
        self.answer(*story.answer, live_note(len(self._lives)) if self._lives else "")
        self.query_one(PolicyBar).show(
            {name: each.outcome for name, each in self._stories.items()}, self.policy
        )
        self.told = list(story.steps)
        if result and self._rendering:
            self.told += [findings_told(result.label, self._findings), self._rendering.told()]
        self.told += [told for _, told in self._lives]
        self.steps.border_title = text(f"Steps under {self.policy}")
        is_parted = any(told.parting for told in self.told)
        unparted = "" if self._shown else "all policies agree"
        self.steps.border_subtitle = text((PARTING, "accent"), " policies differ") if is_parted else unparted
        self.steps.show(len(self.told), self._row, cursor=cursor)

    def _row(self, index: int) -> Row:
        told = self.told[index]
        title = text((told.sign.mark, told.sign.tone), " " + "  " * told.nested + told.title)
        return [title, told.note, (PARTING if told.parting else "", "accent")]

    @property
    def _output(self) -> Version | None:
        """The code that the selected step is about."""
        if self._comparison is None:
            return None
        if (live := self.told[self.steps.cursor].live) is not None:
            return self._lives[live][0].result
        number = self.told[self.steps.cursor].attempt
        return self._comparison.output(self.policy, number) if number else self._comparison.result

    def _show_step(self) -> None:
        told = self.told[self.steps.cursor]
        self.detail.border_title = text(told.heading)
        self.detail.show(told.lines)
        if self.focused is (self.raw if told.answer is None else self.evidence):
            self.steps.focus()
        self.set_class(told.answer is not None, "-decoding")
        self.raw.border_title = text("Raw answer")
        self.raw.show([line] for line in (told.answer or "").split("\n"))
        self._show_evidence()

    def _show_evidence(self) -> None:
        assert self._comparison is not None
        comparison, output, rule = self._comparison, self._output, self.rule
        if output is None:
            self.evidence.list("Blocks", (), "There is no usable output to compare.")
            self.view.say_instead("There is no usable output to compare.")
            self._previewed = None
            return

        def examine() -> Fates:
            changes = field_changes(comparison.parent.fields, output.fields)
            found = evidence_of(
                comparison.parent.fields, output.fields, comparison.judged(output.fields, rule), aside
            )
            return found, Place(changes[0].field) if changes else None

        def take(found: Fates) -> None:
            self._fates[output, rule] = found
            self._show_evidence()

        known = self._fates.get((output, rule))
        if known is None and self._examining != (output, rule):
            self._examining = output, rule
            self.work("fates", examine, take)
        title = f"What became of the code of {comparison.parent.label}"
        if findings := self.told[self.steps.cursor].findings:
            self.evidence.list("Findings", findings, "", "b, then enter, opens one")
        elif known is None:
            self.evidence.list(title, (), "Comparing…")
        else:
            self.evidence.list(
                title, known[0], "No function or other block was touched.", fate_counts(known[0])
            )
        self._preview()

    def _place(self) -> Place | None:
        """The selected evidence; but a block that was kept is no news until someone picks it."""
        selected, output = self.evidence.selected, self._output
        if (
            selected
            and selected.field
            and self._comparison
            and (self.focused is self.evidence or is_news(selected))
        ):
            return place_of(selected, self._comparison.parent.fields)
        return self._fates[output, self.rule][1] if output and (output, self.rule) in self._fates else None

    def _preview(self) -> None:
        output, place = self._output, self._place()
        if self._comparison and output and place and self._previewed != (output, place):
            self._previewed = output, place
            self.view.open(self._comparison.parent, output, place)
        elif output and not place and (output, self.rule) in self._fates:
            self._previewed = None
            self.view.say_instead("Nothing differs from the version before.")

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        if event.rows is self.steps:
            self._show_step()
        elif event.rows is self.evidence:
            self._preview()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        told = self.told[self.steps.cursor]
        if event.rows is self.steps and told.kind == "render" and not told.findings:
            self.action_render()
        elif event.rows is self.steps and told.answer is not None:
            self.app.push_screen(RawAnswerScreen(self.event, told))
        elif event.rows is self.steps and told.live is not None:
            shown = self._lives[told.live][0]
            policy = shown.shown_run[0].policy
            self.app.push_screen(
                ReplayScreen(self.event, self.refine_anchor, self._previous, policy, shown=shown)
            )
        else:
            self.action_diff()

    def on_policy_bar_clicked(self, event: PolicyBar.Clicked) -> None:
        self._switch_to(event.policy)

    def _switch_to(self, policy: PolicyName) -> None:
        self.policy = policy
        if not self._stories:
            return
        here, steps = self.told[self.steps.cursor], self._stories[policy].steps
        same = (
            at for at, told in enumerate(steps) if (told.title, told.attempt) == (here.title, here.attempt)
        )
        trailing = {"findings": len(steps), "render": len(steps) + 1}
        self._show_story(next(same, trailing.get(here.kind, len(steps) - 1)))

    def excerpt(self) -> Excerpt | None:
        if self.focused is self.view:
            return self.view.excerpt()
        lines = [self.answered, "", *(plain(*line) for told in self.told for line in printed(told))]
        return Excerpt(
            "\n".join(lines) + "\n", f"replay-{self.event.id[:12]}.txt", "every step of the replay"
        )

    def action_step(self, steps: int) -> None:
        self.steps.action_move(steps)

    def action_policy(self) -> None:
        names = list(POLICIES)
        self._switch_to(names[(names.index(self.policy) + 1) % len(names)])

    def action_parting(self) -> None:
        parting = [at for at, told in enumerate(self.told) if told.parting]
        if not parting:
            raise InputError("all policies decide alike on this edit")
        self.steps.move_to(next((at for at in parting if at > self.steps.cursor), parting[0]))

    def action_blocks(self) -> None:
        beside = self.raw if self.has_class("-decoding") else self.evidence
        (self.steps if self.focused is beside else beside).focus()

    def action_diff(self) -> None:
        if self._comparison is None:
            self._is_diff_awaited = True
            return
        if (output := self._output) is None:
            raise InputError("there is no usable output to compare")
        number, place = self.told[self.steps.cursor].attempt, self._place()
        base = self._comparison.base(self.policy, number) if number else None
        field, line, in_parent = astuple(place) if place else (None, None, False)
        parent, others = self._comparison.parent, [base] if base else []
        about = plain(*whereabouts(self.event)[:2]) if output.label.startswith("attempt") else self.event.app
        self.app.push_screen(
            DiffScreen(parent, output, field, line, in_parent=in_parent, others=others, about=about)
        )

    def action_scroll_detail(self, pages: float) -> None:
        self.detail.action_page(pages)

    def action_fixture(self) -> None:
        from refine_replay_tui.screens.fixture_form import FixtureForm

        self.app.push_screen(FixtureForm(self.event, self.refine_anchor))

    def action_render(self) -> None:
        if self._rendering is None:
            raise InputError("there is no usable output to render")
        self._rendering.run()
        self._show_story(len(self.told) - len(self._lives) - 1)
