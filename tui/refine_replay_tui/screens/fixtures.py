"""Fixtures: what do we pin, and does it still hold?"""

import os
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult

from refine_replay.checks.names_size import PRODUCTION, parse_thresholds
from refine_replay.errors import InputError
from refine_replay.fixtures import review
from refine_replay.fixtures.drafts import DEFAULT_CORPUS, reclassify
from refine_replay.fixtures.layout import MANIFEST
from refine_replay.fixtures.records import CLASSES, FixtureClass
from refine_replay.fixtures.runner import Result, run_corpus, summary
from refine_replay.fixtures.subjects import Subject
from refine_replay.model.records import PolicyName
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens import fixture_rows
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.screens.fixture_form import last_corpus
from refine_replay_tui.screens.prompt import Choice, Prompt
from refine_replay_tui.signs import Part
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.rows import RowList
from refine_replay_tui.widgets.text import text

_HOW_TO_START = "Press f on a refine to pin it, or O to open another folder."


class FixturesScreen(BaseScreen):
    TITLE = "Fixtures"
    HELP = (
        "Each fixture pins what the rules and policies say of one edit, or of a sequence of attempts. "
        "The number after a verdict is its distance from the rule's threshold, in percentage points: "
        "below zero is flagged. Trying other thresholds changes no file."
    )
    CSS_PATH = "fixtures.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("c", "reclassify", "Reclassify the fixture, and pin what is said of it today", "class"),
        bind("T", "thresholds", "Try other thresholds for names-size", "thresholds"),
        bind("ctrl+r", "run", "Run the corpus again", "run"),
        bind("O", "folder", "Open another folder of fixtures", "folder"),
    ]

    def __init__(self, corpus: Path | None = None) -> None:
        super().__init__()
        self._corpus = corpus
        self._was_left = False
        self._thresholds = PRODUCTION
        self._results: list[Result] = []
        self._warnings: list[str] = []
        self._moves: dict[str, review.Move] = {}
        self._rows = RowList(*fixture_rows.COLUMNS, id="fixtures", classes="panel")
        self._details = Reader(id="details", classes="panel", how_to_scroll="tab, ↓ for more")
        self._notes = Reader(id="notes")

    @property
    def corpus(self) -> Path:
        return self._corpus or last_corpus.get(self.app, Path(DEFAULT_CORPUS))

    def body(self) -> ComposeResult:
        self._notes.can_focus = False
        yield self._notes
        yield self._rows
        yield self._details

    def on_mount(self) -> None:
        self.action_run()

    def came_into_view(self) -> None:
        if self._was_left:  # A fixture may have been added from there.
            self._was_left = False
            self.action_run()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("reclassify", "thresholds") or bool(self._results)

    def action_run(self) -> None:
        corpus = last_corpus[self.app] = self.corpus
        self.answer(("… Running the fixtures.", "unsure"))
        self.locate(("in ", "muted"), str(corpus))

        def run() -> tuple[list[Result], list[str]]:
            results = sorted(run_corpus(corpus, Subject()), key=lambda result: result.status == "passed")
            return results, review.warnings_about(results, corpus)

        self.work("run", run, lambda ran: self._show(*ran), self._show_nothing)

    def _show_nothing(self, error: Exception) -> None:
        self._show([], [])
        self.answer((f"Nothing is pinned: {error}.", "warn"))
        self._details.show([])

    def _show(self, results: list[Result], warnings: list[str]) -> None:
        was_on = self._results[self._rows.cursor].name if self._results else None
        self._results, self._warnings = results, warnings
        self._draw(cursor=next((at for at, result in enumerate(results) if result.name == was_on), 0))
        self.refresh_bindings()

    def _draw(self, cursor: int | None = None) -> None:
        results, thresholds = self._results, self._thresholds
        moves = review.moves(results, thresholds)
        self._moves = {move.name: move for move in moves}
        holds = all(result.status == "passed" for result in results)
        what_if: list[Part] = []
        if thresholds != PRODUCTION:
            what_if = [" ", (review.moves_in_words(moves, thresholds), "accent")]
        self.answer((f"{'✓' if holds else '✗'} {summary(results)}", "good" if holds else "bad"), *what_if)
        notes = [f"→ {move.name} ({move.kind}) {move.words}" for move in moves]
        notes += [f"! {warning}" for warning in self._warnings]
        self._notes.show(text((note, "warn")) for note in notes)
        self._notes.display = self._notes.can_focus = bool(notes)
        self._rows.show(
            len(results),
            lambda at: fixture_rows.row(results[at], thresholds, self._moves.get(results[at].name)),
            cursor=cursor,
            empty=_HOW_TO_START,
        )

    @on(RowList.Highlighted)
    def _explain(self) -> None:
        if self._results:
            result = self._results[self._rows.cursor]
            self._details.border_title = text(result.name)
            self._details.show(fixture_rows.details(result, self._thresholds))

    def on_row_list_chosen(self, chosen: RowList.Chosen) -> None:
        from refine_replay_tui.screens.replay import ReplayScreen

        result = self._results[chosen.index]
        if result.fixture is None:
            raise InputError(result.error)
        case, self._was_left = result.fixture.case, True
        policy: PolicyName = "guarded" if result.fixture.rule == "names-size" else "strict"
        self.work(
            "open",
            case.as_event,
            lambda event: self.app.push_screen(ReplayScreen(event, case.anchor, policy=policy)),
        )

    def excerpt(self) -> Excerpt | None:
        if not self._results:
            return None
        manifest = self._results[self._rows.cursor].folder / MANIFEST
        try:
            return Excerpt(manifest.read_text(encoding="utf-8", errors="replace"), MANIFEST, "the manifest")
        except OSError as error:
            raise InputError(f"cannot read {manifest}: {error.strerror}") from None

    def action_reclassify(self) -> None:
        result = self._results[self._rows.cursor]
        if (fixture := result.fixture) is None:
            raise InputError(result.error)
        kinds = [kind for kind in CLASSES if (kind == "sequence") == (fixture.kind == "sequence")]

        def rewrite(kind: FixtureClass, reason: str | None) -> None:
            if reason is not None:
                self.work("pin", lambda: reclassify(result.folder, kind, reason), lambda _: self.action_run())

        def ask_why(at: int | None) -> None:
            if at is not None:
                hint = "What the rules and policies say today is pinned with it."
                prompt = Prompt(f"Why is it {kinds[at]}?", fixture.reason, hint=hint)
                self.app.push_screen(prompt, lambda reason: rewrite(kinds[at], reason))

        options = [text((f"{kind:<11}", "strong"), (CLASSES[kind], "muted")) for kind in kinds]
        self.app.push_screen(Choice(f"Class of {result.name}", options, kinds.index(fixture.kind)), ask_why)

    def action_thresholds(self) -> None:
        def use(typed: str) -> None:
            self._thresholds = parse_thresholds(typed) if typed.strip() else PRODUCTION
            self._draw()

        now = f"{self._thresholds.kept:g},{self._thresholds.size:g}"
        hint = "names-size flags a field under both shares. Leave it empty for those of production."
        self.app.push_screen(Prompt("Names kept, size", now, hint=hint, submit=use))

    def action_folder(self) -> None:
        def use(typed: str) -> None:
            folder = Path(os.path.expanduser(typed.strip()))
            if not typed.strip() or not folder.is_dir():
                raise InputError(f"{typed!r} is not a folder")
            self._corpus = folder
            self.action_run()

        self.app.push_screen(Prompt("Folder of fixtures", str(self.corpus), submit=use))
