"""One row of a diff as terminal cells: line numbers, signs, syntax colours, changed words and matches."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.cache import LRUCache
from textual.strip import Strip

from refine_replay.diff.layout import Layout, Row
from refine_replay.diff.search import Matches
from refine_replay.diff.texts import AFTER, BEFORE, NONE, Side, TextDiff, changed_words
from refine_replay.wording import plural
from refine_replay_tui.visible import visible
from refine_replay_tui.widgets.diff.highlighting import STYLES, Highlights
from refine_replay_tui.widgets.text import STYLES as TONES

_MARKED, _MATCHED = 32, 64
_RUN = re.compile(rb"(.)\1*", re.DOTALL)
_COLOUR: dict[Side, str] = {BEFORE: "error", AFTER: "success"}
_SIGN: dict[Side, str] = {BEFORE: "-", AFTER: "+"}
_CURSOR = "on $primary 22%"


def digits_of(diff: TextDiff) -> int:
    return max(2, *(len(str(side.lines[-1])) if side.lines else 0 for side in diff.sides))


def code_width(diff: TextDiff, width: int, split: bool) -> int:
    """The cells left for one side's code."""
    digits = digits_of(diff)
    return max(4, (width - 2) // 2 - digits - 3 if split else width - 2 * digits - 5)


def wrap_cuts(piece: str, width: int) -> list[int]:
    """The cells at which each of a piece's rows starts, and where the last ends."""
    shown = _shown(piece)
    if not shown.isascii():
        return [0, *accumulate(map(cell_len, chop_cells(shown, width)))]
    cuts = [0]
    while (end := cuts[-1] + width) < len(shown):
        cuts.append(shown.rfind(" ", end - width // 3, end) + 1 or end)
    return [*cuts, len(shown)]


def _shown(piece: str) -> str:
    return visible(_without_ending(piece), multiline=True)


def _without_ending(piece: str) -> str:
    return piece[:-1].removesuffix("\r") if piece.endswith("\n") else piece


@dataclass
class Painter:
    """`style` layers style strings over the pane's own. `unlexed` collects the chunks that were missed."""

    layout: Layout
    highlights: tuple[Highlights, Highlights]
    matches: Matches | None
    width: int
    wraps: bool
    underlines: bool
    style: Callable[..., RichStyle]

    def __post_init__(self) -> None:
        self.unlexed: set[tuple[Side, int]] = set()
        self._digits = digits_of(self.layout.diff)
        self.code_width = code_width(self.layout.diff, self.width, self.layout.split)
        self._marks: LRUCache[tuple[int, int], tuple[list[range], list[range]]] = LRUCache(256)

    def paint(self, row: Row, shift: int, has_cursor: bool) -> Strip:
        cursor = _CURSOR if has_cursor else ""
        segments = [Segment("▶" if has_cursor else " ", self.style(cursor, TONES["accent"]))]
        if row.kind == "fold":
            words = f" ⋯ {plural(row.n, 'unchanged line')}{' · enter unfolds' if has_cursor else ''}"
            segments.append(
                Segment(words.ljust(self.width), self.style("on $boost", cursor, TONES["accent"]))
            )
        elif self.layout.split:
            segments += [self._number(row, BEFORE, cursor), *self._code(row, BEFORE, shift)]
            segments.append(Segment("│", self.style("$foreground 25%")))
            segments += [self._number(row, AFTER, cursor), *self._code(row, AFTER, shift)]
        else:
            segments += [self._number(row, BEFORE, cursor), self._number(row, AFTER, cursor)]
            segments += self._code(row, row.sides[-1], shift)
        return Strip(segments)

    def overhang(self, rows: Iterable[Row]) -> int:
        """The cells by which the longest line of these rows is too long."""
        sides = self.layout.diff.sides
        pieces = (
            sides[side].pieces[row.piece(side)] for row in rows if row.kind != "fold" for side in row.sides
        )
        # Two more, for a line ending that has changed.
        return max((cell_len(_shown(piece)) + 2 for piece in pieces), default=0) - self.code_width

    def _number(self, row: Row, side: Side, cursor: str) -> Segment:
        text, piece, label = self.layout.diff.sides[side], row.piece(side), ""
        if side in row.sides and not row.n:
            label = "↳" if text.continues(piece) and not cursor else str(text.lines[piece])
        return Segment(
            f"{label:>{self._digits}} ", self.style(cursor, "bold" if cursor else "$foreground 50%")
        )

    def _code(self, row: Row, side: Side, shift: int) -> list[Segment]:
        if row.piece(side) == NONE:
            return [Segment(" " * (self.code_width + 2), self.style("on $foreground 3%"))]
        is_same = row.kind == "same"
        tint = "" if is_same else f"on ${_COLOUR[side]} 13%"
        whole = self._whole_piece(row, side, tint)
        start, end = shift, shift + self.code_width
        if self.wraps:
            cuts = wrap_cuts(self.layout.diff.sides[side].pieces[row.piece(side)], self.code_width)
            start = cuts[row.n] if row.n < len(cuts) - 1 else whole.cell_length
            end = cuts[row.n + 1] if row.n < len(cuts) - 2 else start + self.code_width
        code = list(whole.crop(start, end).adjust_cell_length(self.code_width, self.style(tint)))
        if not self.wraps and whole.cell_length > end:
            more = Segment("›", self.style(tint, "bold", TONES["accent"]))
            code = [*Strip(code).crop(0, self.code_width - 1), more]
        sign = " " if is_same or (row.n and start >= whole.cell_length) else _SIGN[side]
        return [Segment(f"{sign} ", self.style(tint, f"bold $text-{_COLOUR[side]}")), *code]

    def _whole_piece(self, row: Row, side: Side, tint: str) -> Strip:
        piece = self.layout.diff.sides[side].pieces[row.piece(side)]
        looks = self._looks(row, side)
        body = len(_without_ending(piece))
        segments = [
            Segment(
                visible(piece[run.start() : run.end()], multiline=True), self._look(run[0][0], side, tint)
            )
            for run in _RUN.finditer(looks, 0, body)
        ]
        if any(look & _MARKED for look in looks[body:]):  # The line ending is what changed.
            segments.append(Segment(visible(piece[body:]), self._look(_MARKED, side, tint)))
        return Strip(segments)

    def _looks(self, row: Row, side: Side) -> bytearray:
        """For each character of the piece, its colour and whether it is marked or matched."""
        text, piece = self.layout.diff.sides[side], row.piece(side)
        start, end = text.starts[piece : piece + 2]
        colours = self.highlights[side].of(piece)
        if colours is None:
            self.unlexed.add((side, self.highlights[side].chunk_of(piece)))
        looks = bytearray(colours or end - start)
        flagged = [(_MARKED, span) for span in self._changed_words(row)[side]]
        if self.matches:
            found, length = self.matches.starts[side], len(self.matches.query)
            near = found[bisect_left(found, start - length + 1) : bisect_left(found, end)]
            flagged += [
                (_MATCHED, range(max(at, start) - start, min(at + length, end) - start)) for at in near
            ]
        for flag, span in flagged:
            looks[span.start : span.stop] = bytes(look | flag for look in looks[span.start : span.stop])
        return looks

    def _changed_words(self, row: Row) -> tuple[list[range], list[range]]:
        pair = (row.left, row.right)
        if row.kind == "same" or NONE in pair:
            return [], []
        if pair not in self._marks:
            before, after = self.layout.diff.sides
            self._marks[pair] = changed_words(before.pieces[row.left], after.pieces[row.right])
        return self._marks[pair]

    def _look(self, look: int, side: Side, tint: str) -> RichStyle:
        if look & _MATCHED:
            return self.style("bold reverse $text-warning")
        marked = f"on ${_COLOUR[side]} 28%{' underline' if self.underlines else ''}" if look & _MARKED else ""
        return self.style(tint, marked, STYLES[look % _MARKED])
