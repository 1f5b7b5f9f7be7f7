"""A column chart, with a row of signs and a row of labels under it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from refine_replay_tui.signs import Part, Tone, plain
from refine_replay_tui.widgets.text import strip_of, text

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_AXIS_WIDTH = 6
_WIDEST_COLUMN = 6


class Point(NamedTuple):
    """Where points share a column, the one of highest `weight` is drawn. A `divider` starts a new period."""

    value: float
    tone: Tone = "accent"
    sign: str = ""
    weight: int = 0
    divider: str = ""
    sign_tone: Tone | None = None


class Chart(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Chart { height: 8; }"

    @dataclass
    class Picked(Message):
        """A click on the column of a point."""

        index: int

    def __init__(self, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._points: Sequence[Point] = ()
        self._label: Callable[[int], str] = str
        self._amount: Callable[[float], str] = str
        self._cursor: int | None = None
        self._columns: list[int] = []
        self._tones: list[Tone] = []
        self._ticks: dict[int, str] = {}
        self._lines: list[Strip] | None = None

    def show(
        self, points: Sequence[Point], label: Callable[[int], str], amount: Callable[[float], str]
    ) -> None:
        """`label(i)` names the place of point `i`, such as its date; `amount` spells a value in five characters."""
        self._points, self._label, self._amount, self._lines = points, label, amount, None
        self.refresh()

    def point_at(self, index: int | None) -> None:
        self._cursor = index
        self.refresh()

    def on_resize(self) -> None:
        self._lines = None

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._lines = None

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and 0 <= offset.x - _AXIS_WIDTH < len(self._columns):
            self.post_message(self.Picked(self._columns[offset.x - _AXIS_WIDTH]))

    def render_line(self, y: int) -> Strip:
        if self._lines is None:
            self._lines = [self._strip(line) for line in self._draw()]
        if y < len(self._lines):
            return self._lines[y]
        return self._strip(self._axis() if self._lines and y == len(self._lines) else Content())

    def _strip(self, line: Content) -> Strip:
        return strip_of(self, line, self.visual_style).adjust_cell_length(self.size.width, self.rich_style)

    def _x_of(self, index: int) -> int:
        """The first column of a point."""
        count, width = len(self._points), len(self._columns)
        return -(-index * width // count) if count <= width else ((index + 1) * width - 1) // count

    def _draw(self) -> list[Content]:
        points, height = self._points, self.size.height - 2
        width = min(self.size.width - _AXIS_WIDTH - 1, len(points) * _WIDEST_COLUMN)
        if width < 1 or height < 1:
            return []
        self._columns, self._tones = [], []
        for x in range(width):
            start = x * len(points) // width
            shared = range(start, max(start + 1, (x + 1) * len(points) // width))
            self._columns.append(max(shared, key=lambda index: points[index].weight))
            # One flagged point in dozens gets its sign, but must not paint a whole history red.
            tone = points[self._columns[-1]].tone
            is_typical = 4 * sum(points[index].tone == tone for index in shared) >= len(shared)
            self._tones.append(tone if is_typical else "accent")
        top = max(point.value for point in points) or 1
        dividers = {self._x_of(index): point.divider for index, point in enumerate(points) if point.divider}
        rows = [self._bars(level, height, top, dividers) for level in reversed(range(height))]
        self._name_dividers(rows[0], dividers)
        scale = [self._amount(top), *[""] * (height - 2), self._amount(0)][:height]
        lines = [
            text((f"{amount:>5}┤" if amount else "     │", "muted"), *row)
            for amount, row in zip(scale, rows, strict=True)
        ]
        self._ticks = self._placed_labels()
        return [*lines, text(" " * _AXIS_WIDTH, *self._signs())]

    def _bars(self, level: int, height: int, top: float, dividers: dict[int, str]) -> list[Part]:
        cells: list[Part] = []
        for x, index in enumerate(self._columns):
            point = self._points[index]
            eighths = max(round(point.value / top * height * 8), point.value > 0)
            cell = _EIGHTHS[max(0, min(8, eighths - level * 8))]
            is_divider = x in dividers and (cell == " " or level == height - 1)
            cells.append(("┊", "strong") if is_divider else (cell, self._tones[x]))
        return cells

    @staticmethod
    def _name_dividers(row: list[Part], dividers: dict[int, str]) -> None:
        """A name goes beside its divider, where it hides no column."""
        for x in sorted(dividers):
            name = text(f" {dividers[x]} ")
            for start in (x + 1, x - name.cell_length):
                room = row[max(start, 0) : max(start + name.cell_length, 0)]
                if len(room) == name.cell_length and all(plain(cell) == " " for cell in room):
                    row[start : start + len(room)] = [(name.plain, "strong"), *[""] * (len(room) - 1)]
                    break

    def _signs(self) -> list[Part]:
        firsts = [index != before for index, before in zip(self._columns, [-1, *self._columns], strict=False)]
        points = [self._points[index] for index in self._columns]
        return [
            ((point.sign if first else "") or " ", point.sign_tone or point.tone)
            for point, first in zip(points, firsts, strict=True)
        ]

    def _placed_labels(self) -> dict[int, str]:
        ticks, free_from, previous = {}, 0, None
        for x, index in enumerate(self._columns):
            if x >= free_from:
                label = self._label(index)
                if label != previous and _AXIS_WIDTH + x + len(label) < self.size.width:
                    ticks[x], free_from, previous = f"╵{label}", x + len(label) + 4, label
        return ticks

    def _axis(self) -> Content:
        """The labels and the cursor, which hides a label whole rather than in part."""
        cursor = None if self._cursor is None else self._x_of(self._cursor)
        line = ""
        for x, label in self._ticks.items():
            if cursor is None or not x < cursor < x + len(label):
                line = line.ljust(x) + label
        if cursor is None:
            return text(" " * _AXIS_WIDTH, (line, "muted"))
        before, after = line[:cursor].ljust(cursor), line[cursor + 1 :]
        return text(" " * _AXIS_WIDTH, (before, "muted"), ("▲", "strong"), (after, "muted"))
