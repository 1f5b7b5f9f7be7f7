"""A list that asks only for the rows in view, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, TypeAlias

from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from refine_replay.errors import InputError
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.widgets.text import Shown, strip_of, text

Row: TypeAlias = Sequence[Shown]
_GUTTER = 2
_ROOMY = 150


@dataclass(frozen=True)
class Column:
    """A column with `grow` has `width` at least, and that share of the spare cells.

    One with `needs` is left out while the list is narrower than that. One that `keeps_end`, as for
    paths, is shortened at its start.
    """

    title: str = ""
    width: int = 0
    grow: int = 0
    right: bool = False
    needs: int = 0
    keeps_end: bool = False


@lru_cache(maxsize=8)
def _centred(words: str, width: int) -> list[Content]:
    return text((words, "muted"), multiline=True).wrap(max(1, width - 2), align="center")


class RowList(ScrollView, can_focus=True, inherit_bindings=False):
    """Fill it with `show`. It has a heading if any column has a title."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"row-list--cursor", "row-list--heading"}
    DEFAULT_CSS = """
    RowList {
        height: 1fr; overflow-x: hidden; scrollbar-size-vertical: 1; background: $background;
        & > .row-list--heading { color: $foreground 62%; text-style: bold; }
        & > .row-list--cursor { background: $foreground 9%; }
        &:focus > .row-list--cursor { background: $primary 28%; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("enter", "choose", "Open the selected row", "open"),
        bind("down,j", "move(1)", "Next row"),
        bind("up,k", "move(-1)", "Previous row"),
        bind("ctrl+d", "page(0.5)", "Half a page down"),
        bind("ctrl+u", "page(-0.5)", "Half a page up"),
        bind("pagedown", "page(1)", "A page down"),
        bind("pageup", "page(-1)", "A page up"),
        bind("g,home", "first", "First row"),
        bind("G,end", "last", "Last row"),
    ]

    @dataclass
    class _AtRow(Message):
        rows: "RowList"
        index: int

        @property
        def control(self) -> "RowList":
            return self.rows

    class Highlighted(_AtRow):
        """The cursor has moved to a row, or the rows under it have changed."""

    class Chosen(_AtRow):
        """Enter, or a click on the row that the cursor is on."""

    def __init__(self, *columns: Column, empty: str = "", id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.columns = columns or (Column(grow=1),)
        self.empty = empty
        self.count = 0
        self.cursor = 0
        self._row: Callable[[int], Row] = lambda _: ()
        self._strips: LRUCache[tuple[int, int, bool], Strip] = LRUCache(512)

    def show(
        self, count: int, row: Callable[[int], Row], *, cursor: int | None = None, empty: str | None = None
    ) -> None:
        """`row(i)` gives a cell for each column. `empty` says what to do next when there are no rows."""
        self.count, self._row = count, row
        self.empty = self.empty if empty is None else empty
        self.virtual_size = Size(0, count + self._heading)
        self.redraw()
        self.move_to(self.cursor if cursor is None else cursor)

    def redraw(self) -> None:
        """Ask for the rows in view again."""
        self._strips.clear()
        self.refresh()

    def move_to(self, index: int) -> None:
        before, self.cursor = self.cursor, max(0, min(index, self.count - 1))
        self.refresh_line(before + self._heading)
        self.refresh_line(self.cursor + self._heading)
        self._reveal_cursor()
        if self.count:
            self.post_message(self.Highlighted(self, self.cursor))

    @property
    def _heading(self) -> int:
        return int(any(column.title for column in self.columns))

    @property
    def _page(self) -> int:
        return max(1, self.scrollable_content_region.height - self._heading)

    def _reveal_cursor(self) -> None:
        if not self.size.height:
            return
        top, page = self.scroll_offset.y, self._page
        if not top - page <= self.cursor < top + 2 * page:
            top = self.cursor - page // 2
        margin = min(2, (page - 1) // 2)
        top = max(min(top, self.cursor - margin), self.cursor + margin - page + 1)
        self.scroll_to(y=top, animate=False, force=True)

    def on_resize(self) -> None:
        self._reveal_cursor()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def action_move(self, rows: int) -> None:
        if 0 <= self.cursor + rows < self.count:
            self.move_to(self.cursor + rows)

    def action_page(self, pages: float) -> None:
        rows = int(self._page * pages) or (1 if pages > 0 else -1)
        self.scroll_to(y=self.scroll_offset.y + rows, animate=False)
        self.move_to(self.cursor + rows)

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(self.count - 1)

    def action_choose(self) -> None:
        if self.count:
            self.post_message(self.Chosen(self, self.cursor))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y < self._heading:
            return
        index = self.scroll_offset.y + offset.y - self._heading
        if index == self.cursor or event.chain > 1:
            self.action_choose()
        elif index < self.count:
            self.move_to(index)

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if not self.count:
            return self._empty_line(y, width)
        index = -1 if y < self._heading else self.scroll_offset.y + y - self._heading
        if index >= self.count:
            return Strip.blank(width, self.rich_style)
        key = (index, width, index == self.cursor)
        if (strip := self._strips.get(key)) is None:
            strip = self._strips[key] = self._draw(index, width)
        return strip

    def _draw(self, index: int, width: int) -> Strip:
        style, gutter = self.visual_style, text(" " * _GUTTER)
        if index == self.cursor:
            style, gutter = self.get_visual_style("row-list--cursor"), text(("▶ ", "accent"))
        try:
            if index < 0:
                style = self.get_visual_style("row-list--heading")
            cells = [column.title for column in self.columns] if index < 0 else self._row(index)
            line = self._fitted(cells, width)
        except InputError as error:
            line = text((str(error), "bad"))
        return strip_of(self, gutter + line, style).adjust_cell_length(width, style.rich_style)

    def _fitted(self, cells: Row, width: int) -> Content:
        between = 1 + (width >= _ROOMY)
        shown = [pair for pair in zip(self.columns, cells, strict=True) if width >= pair[0].needs]
        spare = max(0, width - _GUTTER - sum(column.width + between for column, _ in shown) + between)
        shares = sum(column.grow for column, _ in shown) or 1
        fitted = []
        for column, cell in shown:
            room = column.width + spare * column.grow // shares
            content = text(cell)
            if column.keeps_end and len(content) > room:
                content = text(("…", "muted"), content[len(content) - room + 1 :])
            content = content[: 2 * room + 1].truncate(room, ellipsis=True)
            gap = max(0, room - content.cell_length)
            fitted.append(content.pad_left(gap) if column.right else content.pad_right(gap))
        return Content(" " * between).join(fitted)

    def _empty_line(self, y: int, width: int) -> Strip:
        lines = _centred(self.empty, width)
        at = y - max(0, (self.size.height - len(lines)) // 3)
        line = lines[at].pad_left(1) if 0 <= at < len(lines) else Content()
        return strip_of(self, line, self.visual_style).adjust_cell_length(width, self.rich_style)
