"""The diff of two texts. Its unit is the piece: a line, or a part of a line too long to read or compare."""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, repeat, zip_longest
from typing import Literal, TypeAlias

from refine_replay.diff.matching import Gap, gaps_between

Side: TypeAlias = Literal[0, 1]
BEFORE: Side = 0
AFTER: Side = 1
SIDES = (BEFORE, AFTER)
NONE = -1

LONGEST_LINE = 400
# Cuts depend on the text around them, so two versions of a minified line are cut alike past an edit.
_CUTS = (";\n", "{\n", ">\n<", ". \n", ", \n", ',\n"')
_LONGEST_PIECE = 300
_WORD = re.compile(r"\w+|[ \t]+|.", re.DOTALL)
_ALIKE = 0.4
_SAME_START = 10


def _cut(line: str) -> list[str]:
    body = line.removesuffix("\n").removesuffix("\r")
    ending = line[len(body) :]
    for cut in _CUTS:
        body = body.replace(cut.replace("\n", ""), cut)
    pieces = body.removesuffix("\n").split("\n")
    if max(map(len, pieces)) > _LONGEST_PIECE:
        pieces = [
            each[at : at + _LONGEST_PIECE] for each in pieces for at in range(0, len(each), _LONGEST_PIECE)
        ]
    pieces[-1] += ending
    return pieces


class Pieces:
    """A text in pieces which, joined, give it back. `lines[i]` is the line that piece `i` is on, from 1."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.pieces = io.StringIO(text, newline="\n").readlines()
        self.lines: Sequence[int] = range(1, len(self.pieces) + 1)
        lengths = list(map(len, self.pieces))
        if max(lengths, default=0) > LONGEST_LINE:
            cut = [_cut(line) if len(line) > LONGEST_LINE else [line] for line in self.pieces]
            self.pieces = list(chain.from_iterable(cut))
            self.lines = list(chain.from_iterable(map(repeat, self.lines, map(len, cut))))
            lengths = list(map(len, self.pieces))
        self.starts = list(accumulate(lengths, initial=0))

    def continues(self, piece: int) -> bool:
        return piece > 0 and self.lines[piece - 1] == self.lines[piece]

    def piece_on_line(self, line: int) -> int:
        return min(bisect_left(self.lines, line), len(self.pieces) - 1)

    def piece_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


@dataclass(frozen=True)
class TextDiff:
    """`gaps` are the changes, as ranges of pieces."""

    sides: tuple[Pieces, Pieces]
    gaps: list[Gap]

    @cached_property
    def removed(self) -> int:
        return self._lines_touched(BEFORE)

    @cached_property
    def added(self) -> int:
        return self._lines_touched(AFTER)

    def _lines_touched(self, side: Side) -> int:
        lines = self.sides[side].lines
        return len({lines[at] for gap in self.gaps for at in range(gap[2 * side], gap[2 * side + 1])})

    def pairs(self, gap: Gap) -> Iterator[tuple[int, int]]:
        """The pieces of a change, each beside its counterpart or `NONE`."""
        return self._paired(gap, (None, _SAME_START))

    def _paired(self, gap: Gap, lengths: tuple[int | None, ...]) -> Iterator[tuple[int, int]]:
        """Re-indented pieces find their counterparts first, and then those that start alike."""
        lefts, rights = range(gap.start, gap.end), range(gap.new_start, gap.new_end)
        if not (lengths and lefts and rights) or len(lefts) == len(rights) == 1:
            yield from zip_longest(lefts, rights, fillvalue=NONE)
            return
        old, new = (
            [side.pieces[at].strip()[: lengths[0]] for at in pieces]
            for side, pieces in zip(self.sides, (lefts, rights), strict=True)
        )
        done = new_done = 0
        for start, end, new_start, new_end in [
            *gaps_between(old, new),
            Gap(len(old), len(old), len(new), len(new)),
        ]:
            yield from zip(lefts[done:start], rights[new_done:new_start], strict=True)
            unmatched = Gap(
                gap.start + start, gap.start + end, gap.new_start + new_start, gap.new_start + new_end
            )
            yield from self._paired(unmatched, lengths[1:])
            done, new_done = end, new_end


def diff_texts(before: str, after: str) -> TextDiff:
    old, new = Pieces(before), Pieces(after)
    return TextDiff((old, new), gaps_between(old.pieces, new.pieces, spare_work=100_000))


def changed_words(before: str, after: str) -> tuple[list[range], list[range]]:
    """The characters that differ between two pieces; none if the two have too little in common."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    starts, new_starts = [0, *accumulate(map(len, old))], [0, *accumulate(map(len, new))]
    gaps = gaps_between(old, new, spare_work=200)
    gone = [range(starts[gap.start], starts[gap.end]) for gap in gaps if gap.end > gap.start]
    come = [range(new_starts[g.new_start], new_starts[g.new_end]) for g in gaps if g.new_end > g.new_start]
    shared = _ink(before) - sum(_ink(before[span.start : span.stop]) for span in gone)
    return (gone, come) if 2 * shared >= _ALIKE * (_ink(before) + _ink(after)) else ([], [])


def _ink(text: str) -> int:
    return sum(map(len, text.split()))
