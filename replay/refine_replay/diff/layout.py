"""The rows in which a diff is shown: side by side or unified, with unchanged runs folded."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from refine_replay.diff.matching import Gap
from refine_replay.diff.texts import AFTER, BEFORE, NONE, SIDES, Side, TextDiff

CONTEXT = 3
_FEWEST_FOLDED = 3


class Row(NamedTuple):
    """`left` and `right` are pieces, or `NONE`. A `removed` or `added` row shows only one of the pair.

    A fold starts at these pieces and hides `n` of them. In other rows, `n` counts up as the pieces wrap.
    """

    kind: Literal["same", "changed", "removed", "added", "fold"]
    left: int
    right: int
    n: int = 0

    def piece(self, side: Side) -> int:
        return self.right if side == AFTER else self.left

    @property
    def sides(self) -> tuple[Side, ...]:
        """Those that the row shows."""
        if self.kind in ("removed", "added"):
            return (BEFORE,) if self.kind == "removed" else (AFTER,)
        return tuple(side for side in SIDES if self.piece(side) != NONE)


@dataclass
class Layout:
    """`hunks` are the rows on which a change starts. `row_of[side][piece]` may be a fold."""

    diff: TextDiff
    split: bool
    rows: list[Row] = field(default_factory=list)
    hunks: list[int] = field(default_factory=list)
    row_of: tuple[list[int], list[int]] = field(default_factory=lambda: ([], []))


def lay_out(
    diff: TextDiff,
    *,
    split: bool = False,
    context: int | None = CONTEXT,
    opened: Collection[tuple[Side, int]] = (),
    height: Callable[[str], int] | None = None,
) -> Layout:
    """With no `context`, nothing is folded; nor is a run with an `opened` piece. `height` wraps pieces."""
    layout = Layout(diff, split)
    rows, row_of = layout.rows, layout.row_of
    for row in _rows(layout, context, opened):
        for side in row.sides:
            row_of[side].extend([len(rows)] * (row.n or 1))
        rows.append(row)
        if height and row.kind != "fold":
            parts = max(height(diff.sides[side].pieces[row.piece(side)]) for side in row.sides)
            rows.extend(row._replace(n=part) for part in range(1, parts))
    return layout


def _rows(layout: Layout, context: int | None, opened: Collection[tuple[Side, int]]) -> Iterator[Row]:
    diff = layout.diff
    ends = [len(side.pieces) for side in diff.sides]
    last = Gap(ends[0], ends[0], ends[1], ends[1])
    wanted = [sorted(piece for of, piece in opened if of == side) for side in SIDES]
    at = new_at = 0
    for index, gap in enumerate([*diff.gaps, last]):
        length = gap.start - at
        hidden = range(0)
        if context is not None:
            hidden = range(context if index else 0, length - (0 if gap is last else context))
        is_opened = any(
            bisect_left(pieces, start + hidden.start) < bisect_left(pieces, start + hidden.stop)
            for pieces, start in zip(wanted, (at, new_at), strict=True)
        )
        if len(hidden) < _FEWEST_FOLDED or is_opened:
            hidden = range(length, length)
        yield from (Row("same", at + n, new_at + n) for n in range(hidden.start))
        if hidden:
            yield Row("fold", at + hidden.start, new_at + hidden.start, len(hidden))
        yield from (Row("same", at + n, new_at + n) for n in range(hidden.stop, length))
        if gap is not last:
            layout.hunks.append(len(layout.rows))
            yield from _changed_rows(diff, gap, layout.split)
        at, new_at = gap.end, gap.new_end


def _changed_rows(diff: TextDiff, gap: Gap, split: bool) -> Iterator[Row]:
    pairs = list(diff.pairs(gap))
    if split:
        yield from (Row("changed", left, right) for left, right in pairs)
    else:
        yield from (Row("removed", left, right) for left, right in pairs if left != NONE)
        yield from (Row("added", left, right) for left, right in pairs if right != NONE)
