"""A table with a cursor on one count."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.signs import Part
from refine_replay_tui.text.fleet.layout import GAP, aligned, width_of
from refine_replay_tui.text.fleet.tables import Behind, Table
from refine_replay_tui.widgets.text import strip_of, text

_WIDEST_GAP = 6


class Counts(Widget, can_focus=True, inherit_bindings=False):
    """Columns that do not fit are reached with the cursor; the last ones are shown first."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"counts--cursor"}
    DEFAULT_CSS = """
    Counts {
        height: 3;
        & > .counts--cursor { background: $primary 28%; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("enter", "choose", "List the edits behind the count", "list edits"),
        bind("down,j", "move(1, 0)", "The count below"),
        bind("up,k", "move(-1, 0)", "The count above"),
        bind("left,h", "move(0, -1)", "The count to the left"),
        bind("right,l", "move(0, 1)", "The count to the right"),
        bind("g,home", "jump(0)", "First row"),
        bind("G,end", "jump(-1)", "Last row"),
    ]

    @dataclass
    class Highlighted(Message):
        behind: Behind | None

    @dataclass
    class Chosen(Message):
        behind: Behind

    @dataclass
    class Left(Message):
        """The cursor has run off the top (-1) or the bottom (1)."""

        step: int

    def __init__(self, id: str, *, row: int = 0, column: int = -1) -> None:
        super().__init__(id=id, classes="panel")
        self.table: Table | None = None
        self.row, self.column = row, column
        self._lead: Sequence[Sequence[Part]] = ()
        self._cells: list[list[list[Part]]] = []
        self._widths: list[int] = []
        self._columns, self._margin, self._gap = range(0), 0, len(GAP)
        self._strips: dict[tuple[int, int], Strip] = {}

    def show(self, table: Table, *lead: Sequence[Part]) -> None:
        """The lines of `lead` stand above the table."""
        before, frame = [*self._lead, *self._cells], self._frame
        self.table, self._cells, self._lead = table, aligned(table), lead
        self._widths = [width_of(cell) for cell in self._cells[0]]
        self.row = min(self.row, len(table.rows) - 1)
        count = len(self._widths)
        self.column = max(1, min(self.column + count * (self.column < 0), count - 1))
        if frame != self._frame:
            self.styles.height = len(self._lead) + len(self._cells) + 2
            self._fit(again=True)
            return
        # A moved threshold changes only a few lines, and drawing the rest again would be felt.
        for y, (old, new) in enumerate(zip(before, [*self._lead, *self._cells], strict=True)):
            if old != new:
                self._strips = {key: strip for key, strip in self._strips.items() if key[0] != y}
                self.refresh(Region(0, y, self.size.width, 1))

    @property
    def _frame(self) -> object:
        return self.table and (self.table.title, self.table.note, self._widths, self._top, len(self._cells))

    @property
    def behind(self) -> Behind | None:
        return self.table.rows[self.row][self.column].behind if self.table else None

    def on_resize(self) -> None:
        self._columns = range(0)
        self._fit(again=True)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def on_focus(self) -> None:
        self.post_message(self.Highlighted(self.behind))

    def action_move(self, rows: int, columns: int) -> None:
        if self.table and 0 <= self.row + rows < len(self.table.rows):
            self._move_to(self.row + rows, max(1, min(self.column + columns, len(self._widths) - 1)))
        elif rows:
            self.post_message(self.Left(rows))

    def action_jump(self, row: int) -> None:
        if self.table:
            self._move_to(row % len(self.table.rows), self.column)

    def action_choose(self) -> None:
        if self.behind:
            self.post_message(self.Chosen(self.behind))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if (
            offset is None
            or self.table is None
            or not 0 <= (row := offset.y - self._top) < len(self.table.rows)
        ):
            return
        edge, column = self._margin + self._widths[0], self.column
        for shown in self._columns:
            column = shown if offset.x >= edge else column
            edge += self._gap + self._widths[shown]
        if (row, column) == (self.row, self.column) or event.chain > 1:
            self.action_choose()
        else:
            self._move_to(row, column)

    def render_line(self, y: int) -> Strip:
        marked = self.column if self.has_focus and y == self._top + self.row else 0
        if (y, marked) not in self._strips:
            line = strip_of(self, self._line(y, marked), self.visual_style)
            self._strips[y, marked] = line.adjust_cell_length(self.size.width, self.rich_style)
        return self._strips[y, marked]

    @property
    def _top(self) -> int:
        """The line of the first row."""
        return len(self._lead) + len(self._cells) - (len(self.table.rows) if self.table else 0)

    def _move_to(self, row: int, column: int) -> None:
        self.row, self.column = row, column
        self._fit(again=False)
        self.post_message(self.Highlighted(self.behind))

    def _fit(self, *, again: bool) -> None:
        """Choose the columns in view, and say on the border how many are not."""
        self.refresh()
        if self.table is None or (self.column in self._columns and not again):
            return

        def spare(start: int, stop: int) -> int:
            return self.size.width - self._widths[0] - sum(len(GAP) + w for w in self._widths[start:stop])

        start, stop, count = self.column, self.column + 1, len(self._widths)
        while start > max(self._columns.start, 1) and spare(start - 1, stop) >= 0:
            start -= 1
        while stop < count and spare(start, stop + 1) >= 0:
            stop += 1
        while start > 1 and spare(start - 1, stop) >= 0:
            start -= 1
        self._columns = range(start, stop)
        self._margin = int(spare(start, stop) > 1)
        self._gap = min(len(GAP) + max(0, spare(start, stop) - 2) // len(self._columns), _WIDEST_GAP)
        self._strips.clear()
        hidden = f"  ← {start - 1} more" * (start > 1) + f"  {count - stop} more →" * (stop < count)
        self.border_title = text(self.table.title, (hidden, "warn"))
        self.border_subtitle = text(self.table.note)

    def _line(self, y: int, marked: int) -> Content:
        if y < len(self._lead):
            return text(*self._lead[y]).pad_left(self._margin)
        if y >= len(self._lead) + len(self._cells):
            return Content()
        cells, cursor = self._cells[y - len(self._lead)], self.get_visual_style("counts--cursor")
        line = text(*cells[0]).pad_left(self._margin)
        for n in self._columns:
            cell = text(("▶" if n == marked else " ", "accent"), *cells[n])
            line += (cell.stylize_before(cursor) if n == marked else cell).pad_left(self._gap - 1)
        return line
