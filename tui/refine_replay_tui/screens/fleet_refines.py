"""The refines behind one of the fleet's counts."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult

from refine_replay.errors import InputError
from refine_replay.model.entries import Entry
from refine_replay.store import entry
from refine_replay.store.trials import guard_verdict
from refine_replay.store.verdicts import judgement_of
from refine_replay.wording import plural, when
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.app_actions import ask_for_fixture
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.diff import DiffScreen
from refine_replay_tui.screens.disagreements import verdict_lines
from refine_replay_tui.screens.excerpts import Excerpt, id_of
from refine_replay_tui.screens.replay import ReplayScreen
from refine_replay_tui.signs import Part, signed
from refine_replay_tui.text.fleet.tables import Behind
from refine_replay_tui.text.fleet.trial import guard_said
from refine_replay_tui.text.incidents import aftermath, first_line, size_change
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.rows import Column, Row, RowList
from refine_replay_tui.widgets.text import text

_COLUMNS = (
    Column("Verdict", 12),
    Column("App", 14, grow=1),
    Column("Id", 8),
    Column("When", 16, needs=100),
    Column("Model", 14, needs=130),
    Column("Change", 6, right=True),
    Column("Then", 9),
    Column("Request", 12, grow=4),
)


class RefinesScreen(BaseScreen):
    TITLE = "Edits"
    AUTO_FOCUS = "RowList"
    DEFAULT_CSS = """
    RefinesScreen {
        #details { height: 6; padding: 0 0 0 1; }
        &.-tall #details { height: 9; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("d", "diff", "Show what the edit changed", "diff"),
        bind("f", "fixture", "Save the edit as a regression test (a fixture)", "fixture"),
        bind("H", "history", "Show the edit in its app's history", "history"),
    ]

    def __init__(self, behind: Behind) -> None:
        super().__init__()
        self._behind = behind
        self.keys: Sequence[int] = ()
        self.table = RowList(*_COLUMNS, empty="Loading…")
        self.details = Reader(id="details", classes="panel")

    def body(self) -> ComposeResult:
        yield self.table
        yield self.details

    def on_mount(self) -> None:
        snapshot = self.snapshot
        self.answer(f"Edits {self._behind.words}…")
        self.locate(("newest first", "muted"))
        self.work("list", lambda: self._behind.find(snapshot), self._loaded)

    def _loaded(self, keys: Sequence[int]) -> None:
        self.keys, self.details.display = keys, bool(keys)
        self.answer((plural(len(keys), "edit"), "strong"), f" {self._behind.words}.")
        self.table.show(len(keys), self._row, empty="This count is zero. Esc goes back.")

    def rule_changed(self) -> None:
        self.table.redraw()

    def _row(self, position: int) -> Row:
        event = entry(self.snapshot, self.keys[position])
        judgement = judgement_of(self.snapshot, event.key, self.rule)
        unjudged: Part = signed("failed") if event.status == "failed" else ("… not judged", "unsure")
        return [
            signed(judgement.verdict) if judgement else unjudged,
            event.app,
            event.short_id,
            (when(event.at), "muted"),
            (event.model or "", "muted"),
            size_change(event),
            aftermath(event),
            first_line(event.request),
        ]

    @property
    def selected(self) -> Entry:
        if not self.keys:
            raise InputError("the list is empty")
        return entry(self.snapshot, self.keys[self.table.cursor])

    def on_row_list_highlighted(self) -> None:
        event = self.selected
        facts = [f"{event.app}/{event.short_id}", when(event.at), event.model, f"under {event.policy}"]
        self.details.border_title = text(" · ".join(filter(None, facts)))
        lines = verdict_lines(self.snapshot, event)
        if said := guard_verdict(self.snapshot, event.key):
            lines.insert(0, [(f"{'your guard':11}", "muted"), guard_said(said)])
        self.details.show(lines)

    def excerpt(self) -> Excerpt:
        return id_of(self.selected)

    def on_row_list_chosen(self) -> None:
        self.app.push_screen(ReplayScreen.of(self.snapshot, self.selected, self._behind.policy))

    def action_diff(self) -> None:
        self.app.push_screen(DiffScreen.of(self.snapshot, self.selected))

    def action_fixture(self) -> None:
        ask_for_fixture(self, self.selected)

    def action_history(self) -> None:
        from refine_replay_tui.screens.history import HistoryScreen

        self.app.push_screen(HistoryScreen(self.selected.app, at=self.selected.key))
