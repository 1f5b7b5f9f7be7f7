"""Diff: what was lost?"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from refine_replay.comparing.stored import stored_versions
from refine_replay.diff.texts import BEFORE
from refine_replay.diff.versions import (
    Evidence,
    FieldChange,
    Place,
    Version,
    evidence_of,
    field_changes,
    is_news,
    judge_versions,
    place_of,
)
from refine_replay.errors import InputError
from refine_replay.incidents.review import known_flags
from refine_replay.model.incidents import Flag
from refine_replay.model.verdicts import Block, Judgement
from refine_replay.wording import plural
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.excerpts import Excerpt, save_excerpt
from refine_replay_tui.screens.prompt import Prompt
from refine_replay_tui.screens.work import aside
from refine_replay_tui.text.incidents import event_answer, today_line
from refine_replay_tui.text.story.changes import change_cells, diff_answer, fate_counts
from refine_replay_tui.widgets.diff.view import DiffView
from refine_replay_tui.widgets.evidence import EvidenceList
from refine_replay_tui.widgets.rows import Column, RowList
from refine_replay_tui.widgets.text import text

if TYPE_CHECKING:
    from refine_replay.model.entries import Entry
    from refine_replay.store import Snapshot


class DiffScreen(BaseScreen):
    """`others` are further versions that `A` compares `after` with, such as an attempt's base."""

    TITLE = "Diff"
    HELP = """
    Lines marked - are the older version's, and + the newer one's.
    ↳ continues a line too long to compare whole, as in minified code.
    y, Y and e take the whole field, of the side that the cursor is on.
    """
    CSS_PATH = "diff.tcss"
    AUTO_FOCUS = "DiffView"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("n", "next(1)", "Next change or, in a search, next match", "next"),
        bind("N", "next(-1)", "Previous change or match"),
        bind("slash", "search", "Search both sides of this field", "search"),
        bind("b", "blocks", "Go to the list of blocks, where enter jumps to each", "blocks"),
        bind("P", "graft", "Graft: put what this edit lost back into the live version", "put back"),
        bind("greater_than_sign", "follow", "Jump to where the selected block is now", "where to"),
        bind("left_square_bracket", "field(-1)", "Previous field", "field"),
        bind("right_square_bracket", "field(1)", "Next field", "field"),
        bind("A", "against", "Compare with the attempt's base, or its anchor again", "anchor/base"),
        bind("W", "wrap", "Wrap long lines, or stop wrapping", "wrap"),
        bind("vertical_line", "split", "Switch between side by side and unified", "split"),
        bind("z", "folds", "Unfold all unchanged lines, or fold them again", "unfold"),
        bind("number_sign", "line", "Go to a line"),
        bind("S", "save_older", "Save this field of the older version to a file"),
        bind("Z", "maximise", "Hide or show the lists"),
    ]

    def __init__(
        self,
        before: Version,
        after: Version,
        field: str | None = None,
        line: int | None = None,
        *,
        in_parent: bool = False,
        others: Sequence[Version] = (),
        about: str = "",
    ) -> None:
        super().__init__()
        self._befores, self.after, self._about = [before, *others], after, about
        self._event: Entry | None = None
        self._opening = Place(field, line, in_parent) if field is not None else None
        self.changes: list[FieldChange] = []
        columns = Column(width=1), Column(width=6, grow=1, keeps_end=True), Column(width=11, right=True)
        self.fields = RowList(*columns, id="fields", classes="panel")
        self.fields.display = self._is_judgement_due = False
        self._is_in_use = False  # Until it is, the diff goes to the worst loss as soon as that is known.
        self.blocks = EvidenceList()
        self.view = DiffView()

    @classmethod
    def of(cls, snapshot: "Snapshot", entry: "Entry", other: "Entry | None" = None) -> Self:
        """An event against its anchor or, given two, the first against the second."""
        screen = cls(*stored_versions(snapshot, entry, other), about=entry.app)
        screen._event = None if other else entry
        return screen

    @property
    def before(self) -> Version:
        return self._befores[0]

    def body(self) -> ComposeResult:
        yield Horizontal(self.fields, self.blocks, id="lists")
        yield self.view

    def on_mount(self) -> None:
        self.answer(("… comparing", "unsure"))
        self._compare()

    def _compare(self) -> None:
        before, after = self.before, self.after
        self.locate(f"{self._about} › " if self._about else "", before.label, (" → ", "muted"), after.label)
        if self._opening:
            self.view.open(before, after, self._opening)
        self.work(
            "changes", lambda: field_changes(before.fields, after.fields), self._take_changes, self._fail
        )

    def _fail(self, error: Exception) -> None:
        self.answer(("✗ ", "bad"), str(error))
        self.blocks.list("Blocks", (), "")
        if not self.view.prepared:
            self.view.say_instead("Esc goes back.")

    def _take_changes(self, changes: list[FieldChange]) -> None:
        self.changes = changes
        self.answer(*diff_answer(changes, None))
        names = [change.field for change in changes]
        place = self._opening or (Place(names[0]) if names else None)
        self.fields.border_title = text(plural(len(changes), "changed field"))
        cursor = names.index(place.field) if place and place.field in names else 0
        with self.fields.prevent(RowList.Highlighted):
            self.fields.show(len(changes), lambda index: change_cells(changes[index]), cursor=cursor)
        self.fields.display = len(changes) > 1
        if place is None:
            self.view.say_instead("Nothing differs. Esc goes back.")
        elif not self._opening:
            self.view.open(self.before, self.after, place)
        self.refresh_bindings()
        self._is_judgement_due = True
        if self._opening and self.view.prepared:
            self.call_after_refresh(self.on_diff_view_settled)

    def on_diff_view_settled(self) -> None:
        """Judging shares the interpreter with painting, so it starts once the code is in view."""
        if self._is_judgement_due:
            self._is_judgement_due = False
            self.rule_changed()

    def rule_changed(self) -> None:
        before, after, rule = self.before, self.after, self.rule
        event, snapshot = self._event, self._event and self.snapshot

        def examine() -> tuple[Judgement, Sequence[Evidence], list[Flag]]:
            judgement = judge_versions(before, after, rule, aside)
            flags = known_flags(snapshot, event, rule) if snapshot and event else []
            return judgement, evidence_of(before.fields, after.fields, judgement, aside), flags

        self.work("judgement", examine, lambda found: self._take_judgement(*found), self._fail)

    def _take_judgement(self, judgement: Judgement, found: Sequence[Evidence], flags: list[Flag]) -> None:
        answer = diff_answer(self.changes, judgement, found)
        answer = event_answer(self._event, flags, answer) if self._event else answer
        self.answer(*answer, " ", *today_line(flags))
        wanted = self._opening and (self._opening.field, self._opening.line)
        cursor = next(
            (at for at, each in enumerate(found) if (each.field, getattr(each, "line", 0)) == wanted), 0
        )
        empty = "The changed fields had no functions or blocks."
        self.blocks.list(
            f"Blocks of {self.before.label}, largest first", found, empty, fate_counts(found), cursor
        )
        if judgement.blocks and found and is_news(found[0]) and not self._opening and not self._is_in_use:
            self.go_to(place_of(found[0], self.before.fields))
        self._is_in_use = True

    async def on_event(self, event: events.Event) -> None:
        self._is_in_use |= isinstance(event, events.Key | events.MouseDown | events.MouseScrollDown)
        await super().on_event(event)

    def go_to(self, place: Place) -> None:
        self.view.open(self.before, self.after, place)
        at = next((at for at, change in enumerate(self.changes) if change.field == place.field), None)
        if at is not None:
            with self.fields.prevent(RowList.Highlighted):
                self.fields.move_to(at)

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        if event.rows is self.fields:
            self.view.open(self.before, self.after, Place(self.changes[event.index].field))
        elif event.rows is self.blocks:
            self.refresh_bindings()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if event.rows is self.fields:
            self.view.focus()
        elif self.blocks.selected:
            self.go_to(place_of(self.blocks.selected, self.before.fields))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        block = self.blocks.selected
        is_possible = {
            "field": len(self.changes) > 1,
            "graft": self._event is not None,
            "against": len(self._befores) > 1,
            "follow": self.focused is self.blocks and isinstance(block, Block) and block.to_field is not None,
        }
        return is_possible.get(action, True) or None

    def excerpt(self) -> Excerpt | None:
        return self.view.excerpt()

    def action_back(self) -> None:
        if self.view.wish and self.view.wish.query:
            self.view.change(query="")
        else:
            super().action_back()

    def action_next(self, step: int) -> None:
        self.view.next_stop(step)

    def action_search(self) -> None:
        hint = "Plain text; case counts once there is a capital. n and N go through the matches, esc ends."
        asked = self.view.wish.query if self.view.wish else ""
        self.app.push_screen(Prompt("Search", asked, hint=hint, submit=lambda q: self.view.change(query=q)))

    def action_line(self) -> None:
        def go(typed: str) -> None:
            number = typed.strip().removeprefix("-").replace(",", "")
            if not (number.isdecimal() and len(number) < 10 and int(number)):
                raise InputError("type a line number, such as 120, or -120 for the older version")
            if self.view.wish:
                self.go_to(Place(self.view.wish.field, int(number), typed.strip().startswith("-")))

        self.app.push_screen(
            Prompt("Go to line", hint="120 in the newer version, -120 in the older.", submit=go)
        )

    def action_blocks(self) -> None:
        self.query_one("#lists").display = True
        (self.view if self.focused is self.blocks else self.blocks).focus()

    def action_follow(self) -> None:
        if isinstance(block := self.blocks.selected, Block) and block.to_field:
            self.go_to(Place(block.to_field, block.to_line))

    def action_graft(self) -> None:
        if self._event:
            self.shell.open_graft(self._event)

    def action_field(self, step: int) -> None:
        self.fields.move_to((self.fields.cursor + step) % len(self.changes))

    def action_against(self) -> None:
        self._befores.append(self._befores.pop(0))
        self._opening = None
        self._compare()

    def action_wrap(self) -> None:
        self.view.change(wraps=not (self.view.wish and self.view.wish.wraps))

    def action_split(self) -> None:
        self.view.change(split=not (self.view.prepared and self.view.prepared.layout.split))

    def action_folds(self) -> None:
        self.view.change(folds=not (self.view.wish and self.view.wish.folds), opened=frozenset())

    def action_save_older(self) -> None:
        save_excerpt(self.app, self.view.excerpt(BEFORE))

    def action_maximise(self) -> None:
        lists = self.query_one("#lists")
        lists.display = not lists.display
        self.view.focus()
