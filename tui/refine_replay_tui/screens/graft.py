"""Graft: what will come back, and is the result sound?"""

from collections.abc import Callable
from typing import ClassVar, Self

from textual.app import ComposeResult
from textual.containers import Container

from refine_replay.diff.versions import Place, Version
from refine_replay.errors import InputError
from refine_replay.incidents.graft.pieces import Graft, Piece, PieceKey
from refine_replay.incidents.graft.plans import Plan
from refine_replay.model.entries import Entry
from refine_replay.store import Snapshot
from refine_replay.wording import plural
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.screens.graft_targets import ask_where_to_write
from refine_replay_tui.signs import Part
from refine_replay_tui.text import grafts as words
from refine_replay_tui.widgets.diff.view import DiffView
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.rows import Column, Row, RowList
from refine_replay_tui.widgets.text import text

_NOTHING = Version("nothing", {})


class GraftScreen(BaseScreen):
    TITLE = "Graft"
    HELP = """
    A graft puts what an edit lost back into the live version, and keeps all later work.
    A piece is one lost function, element, rule or file. One that is left stays out, and one that is present
    is there already. Nothing is written until you press enter and say where.
    """
    AUTO_FOCUS = "#pieces"
    DEFAULT_CSS = """
    GraftScreen {
        #top { height: 10; }
        #details { height: 4; padding: 0 0 0 1; }
        &.-tall #top { height: 16; }
        &.-tall #details { height: 6; }
        &.-wide #top { layout: horizontal; }
        &.-wide.-tall #top { height: 13; }
        &.-wide #pieces { width: 3fr; }
        &.-wide #top #details { width: 2fr; height: 1fr; }
    }
    """
    FOOTER_FIRST = ("take/leave", "write")
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("space", "take", "Take or leave the selected piece", "take/leave"),
        bind("ctrl+a", "take_file", "Take or leave all pieces of the selected piece's file"),
        bind("enter", "write", "Write the result to a branch, a patch or a folder", "write", priority=True),
        bind("n", "next(1)", "Next piece that is left", "next left"),
        bind("N", "next(-1)", "Previous piece that is left"),
        bind("J", "scroll_detail(0.8)", "Scroll the diff down", "scroll"),
        bind("K", "scroll_detail(-0.8)", "Scroll the diff up", "scroll"),
        bind("d", "diff", "Open the whole graft in Diff", "diff"),
    ]

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._before = self._after = Version(plan.onto.short_id, plan.fields)
        self._choices: dict[PieceKey, bool] = {}
        self._graft: Graft | None = None  # None while the newest choice is being worked out.
        self._rows: list[tuple[Piece, words.Outcome]] = []
        columns = Column(width=9), Column(width=20, grow=1), Column(width=16, grow=1, keeps_end=True)
        self.pieces = RowList(*columns, empty="Looking for what was lost…", id="pieces", classes="panel")
        self.details = Reader(id="details", classes="panel", how_to_scroll="tab, ↓ for more")
        self.view = DiffView()

    @classmethod
    def of(cls, snapshot: Snapshot, event: Entry) -> Self:
        return cls(Plan(snapshot, [event]))

    def body(self) -> ComposeResult:
        yield Container(self.pieces, self.details, id="top")
        yield self.view

    def on_mount(self) -> None:
        plan = self._plan
        self.locate(f"{plan.app} › {words.edits_of(plan)}", (" onto ", "muted"), plan.onto.short_id)
        self.answer(("… looking for what was lost", "unsure"))
        self._work_out()

    def _work_out(self) -> None:
        plan, choices, self._graft = self._plan, dict(self._choices), None

        def job() -> tuple[Graft, list[Part]]:
            graft = plan.graft(lambda piece: choices.get(piece.key, not piece.doubt))
            return graft, words.checks_line(graft) if graft.changed else []

        self.work("graft", job, lambda found: self._show(*found), self._fail)

    def _fail(self, error: Exception) -> None:
        self.answer(("✗ ", "bad"), str(error))
        self.view.say_instead("Esc goes back.")

    def _show(self, graft: Graft, checks: list[Part]) -> None:
        self._graft, self._after = graft, Version("grafted", graft.fields)
        self._rows = list(words.outcomes_of(graft).items())
        self.answer(*words.graft_answer(self._plan, graft), " ", *checks)
        self.pieces.border_title = text(plural(len(self._rows), "piece"))
        self.pieces.border_subtitle = None
        self.pieces.show(len(self._rows), self._row, empty="This edit lost nothing.")
        self.details.display = bool(self._rows)
        if not self._rows:
            self.view.say_instead("Esc goes back.")

    def _row(self, index: int) -> Row:
        piece, outcome = self._rows[index]
        return [words.STATE_WORDS[outcome.state], piece.name, (piece.field, "muted")]

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        if event.rows is not self.pieces or (graft := self._graft) is None:
            return
        piece, outcome = self._rows[self.pieces.cursor]
        self.details.border_title = text(piece.name[:60])
        self.details.show([*words.piece_details(graft, piece, outcome), *words.finding_lines(graft)])
        if outcome.state == "back":
            self.view.open(self._before, self._after, Place(piece.field, graft.line_of(piece)))
        else:
            old = Version(f"before {piece.edit}", {piece.origin: piece.text})
            self.view.open(old, _NOTHING, Place(piece.origin))

    @property
    def _settled(self) -> Graft:
        if self._graft is None:
            raise InputError("the graft is still being worked out")
        if not self._graft.changed:
            raise InputError("no piece goes back, so the result is the live version")
        return self._graft

    def excerpt(self) -> Excerpt | None:
        if not self._rows:
            return super().excerpt()
        piece = self._rows[self.pieces.cursor][0]
        displaced = self._graft.displaced_by(piece) if self._graft else []
        if displaced:
            return Excerpt("".join(one.text for one in displaced), piece.field, displaced[0].name)
        return Excerpt(piece.text, piece.origin, f"the old text of {piece.name}")

    def _toggle(self, goes_with: Callable[[Piece, Piece], bool]) -> None:
        if not self._rows:
            return
        selected = self._rows[self.pieces.cursor][0]
        pieces = [piece for piece, _ in self._rows if piece.can_be_taken and goes_with(piece, selected)]
        if not pieces:
            raise InputError(f"{selected.name} cannot be taken: {selected.obstacle or selected.present}")
        are_taken = all(self._choices.get(piece.key, not piece.doubt) for piece in pieces)
        self._choices |= {piece.key: not are_taken for piece in pieces}
        self.pieces.border_subtitle = "checking…"
        self._work_out()

    def action_take(self) -> None:
        self._toggle(lambda piece, selected: piece is selected)

    def action_take_file(self) -> None:
        self._toggle(lambda piece, selected: piece.field == selected.field)

    def action_next(self, step: int) -> None:
        left = {one.piece for one in self._graft.left} if self._graft else set()
        others = [(self.pieces.cursor + step * (n + 1)) % len(self._rows) for n in range(len(self._rows))]
        if (found := next((at for at in others if self._rows[at][0] in left), None)) is None:
            raise InputError("no piece is left")
        self.pieces.move_to(found)

    def action_scroll_detail(self, pages: float) -> None:
        self.view.action_page(pages)

    def action_diff(self) -> None:
        from refine_replay_tui.screens.diff import DiffScreen

        after = Version("grafted", self._settled.fields)
        self.app.push_screen(DiffScreen(self._before, after, about=self._plan.app))

    def action_write(self) -> None:
        ask_where_to_write(self, self._plan, self._settled)
