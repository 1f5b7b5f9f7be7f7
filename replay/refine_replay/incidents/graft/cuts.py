"""What a newer text shows of the code that was cut out of it: a placeholder, or two lines that now touch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from operator import gt
from typing import NamedTuple

from refine_replay.checks.edit import Edit
from refine_replay.checks.loss.hollowed import hollows
from refine_replay.checks.loss.placeholders import new_remarks
from refine_replay.checks.loss.tracing import Tracer
from refine_replay.diff.matching import gaps_between
from refine_replay.incidents.graft.limits import (
    BACK,
    RECOGNISABLE,
    SAME_LINE,
    SUBSTANTIAL_LINES,
    SURROUNDINGS,
)
from refine_replay.incidents.graft.sheets import Sheet, is_telling
from refine_replay.syntax.chunks import Chunk


class Scar(NamedTuple):
    """The lines of the newer text that stood above and below a chunk. Only a placeholder lies between them."""

    above: int
    below: int


class Scars:
    """Finds them by the lines around a chunk, which may have been reworded, indented or moved since."""

    def __init__(self, old: Sheet, new: Sheet, stand_ins: Set[Chunk]) -> None:
        self._old, self._new = old, new
        self._lines = _written_lines(new, stand_ins)
        self._joints = defaultdict[tuple[str, str, int], list[int]](list)
        for index, (above, below) in enumerate(pairwise(self._lines), 1):
            if not stand_ins or any(new.bare_lines[above + 1 : below]):  # A placeholder says where to look.
                self._joints[_joint(new, above, below)].append(index)

    def of_chunks(self, gone: Set[Chunk]) -> dict[Chunk, Scar]:
        """Of the outermost large chunks that are known to be `gone`, or whose lines are. The best fit has a scar."""
        found = sorted(self._inside(self._old.whole, gone), key=lambda one: one[0])
        return {chunk: scar for scar, chunk in {scar: chunk for _, scar, chunk in found}.items()}

    def _inside(self, owner: Chunk, gone: Set[Chunk]) -> Iterator[tuple[int, Scar, Chunk]]:
        for chunk in owner.children:
            if chunk.end - chunk.start < SUBSTANTIAL_LINES or chunk.is_import:
                continue
            if fit := (chunk in gone or self._is_absent(chunk)) and self._scar_of(chunk):
                yield *fit, chunk
            elif chunk not in gone:
                yield from self._inside(chunk, gone)

    def _is_absent(self, chunk: Chunk) -> bool:
        old, new = self._old, self._new
        fewer = [
            new.line_counts[line] < old.line_counts[line]
            for line in old.bare_lines[chunk.start : chunk.end]
            if is_telling(line)
        ]
        return sum(fewer) > BACK * len(fewer)

    def _scar_of(self, chunk: Chunk) -> tuple[int, Scar] | None:
        old = self._old
        above, own, below = (
            [at for at in side if old.bare_lines[at]]
            for side in (
                range(chunk.start)[::-1],
                range(chunk.start, chunk.end),
                range(chunk.end, len(old.lines)),
            )
        )
        scores = {}
        for index in self._joints.get(_joint(old, above[0], below[0]), ()) if above and below else ():
            up, down = self._lines[max(index - SURROUNDINGS, 0) : index][::-1], self._lines[index:]
            sides = self._likeness(above, up), self._likeness(below, down)
            # Among look-alike neighbours, the chunk itself may be what stands on one side.
            rivals = self._likeness(own[::-1], up), self._likeness(own, down)
            if min(sides) >= SAME_LINE and all(map(gt, sides, rivals)):
                scores[index] = sum(sides)
        best = [index for index in scores if scores[index] == max(scores.values())]
        return (scores[best[0]], Scar(*self._lines[best[0] - 1 : best[0] + 1])) if len(best) == 1 else None

    def _likeness(self, had: Sequence[int], has: Sequence[int]) -> int:
        """How many telling lines are the same, for as far as code starts alike and comments are equal."""
        same = 0
        for at, new_at in zip(had[:SURROUNDINGS], has, strict=False):
            line, new_line = self._old.bare_lines[at], self._new.bare_lines[new_at]
            if line != new_line and (_start(line) != _start(new_line) or not self._old.code[at].strip()):
                break
            same += SAME_LINE if line == new_line and is_telling(line) else 1
        return same


def _written_lines(sheet: Sheet, stand_ins: Set[Chunk]) -> list[int]:
    """Those that are neither blank nor a placeholder's."""
    hidden = {line for one in stand_ins for line in range(one.start, one.end)}
    return [at for at, line in enumerate(sheet.bare_lines) if line and at not in hidden]


def _joint(sheet: Sheet, above: int, below: int) -> tuple[str, str, int]:
    step = len(sheet.indent(above)) - len(sheet.indent(below))
    return _start(sheet.bare_lines[above]), _start(sheet.bare_lines[below]), step


def _start(line: str) -> str:
    return line.partition(" ")[0].rstrip(">")


def clean_cuts(old: Sheet, new: Sheet, stand_ins: set[Chunk]) -> Iterator[Chunk]:
    """Large chunks whose lines are all gone, with nothing but a placeholder written in their place."""
    numbers = [at for at, line in enumerate(old.bare_lines) if line]
    had = [old.bare_lines[at] for at in numbers]
    has = [new.bare_lines[at] for at in _written_lines(new, stand_ins)]
    starting = {one.start: one for one in reversed([*old.whole.descendants()])}
    for start, end, new_start, new_end in gaps_between(had, has):
        if new_start < new_end or end - start < SUBSTANTIAL_LINES:
            continue
        # Where the lines at its two ends repeat, the cut may lie higher or lower. It is the one of whole chunks.
        while start and had[start - 1] == had[end - 1]:
            start, end = start - 1, end - 1
        while True:
            first = starting.get(numbers[start])
            siblings = first.group.chunks if first and first.group else []
            run = [one for one in siblings if numbers[start] <= one.start <= numbers[end - 1]]
            if run and run[-1].end == numbers[end - 1] + 1:
                yield from run
                break
            if had[start] not in had[end : end + 1]:
                break
            start, end = start + 1, end + 1


def stand_ins_of(old: Sheet, new: Sheet) -> set[Chunk]:
    """The chunks that only say that code was left out, or that make up a body which now does nothing."""
    edit = Edit({new.field: old.text}, {new.field: new.text})
    if not edit.changes:
        return set()
    remarks = {line for line, _ in new_remarks(edit.changes[new.field])}
    stubs = [one.shell for one in hollows(Tracer(edit), new.field) if one.is_stub and one.shell.body]
    names = {name for chunk in old.whole.descendants() for name in chunk.labels}
    found = set()
    for chunk in new.whole.descendants() if remarks or stubs else ():
        start, end = new.starts[chunk.start], new.starts[chunk.end]
        if not remarks.isdisjoint(range(chunk.start, chunk.end)) and not chunk.groups:
            is_bare = (
                new.bare_lines[chunk.start].startswith(("...", "…", "[...", "(..."))
                or not new.facts.has_grammar
            )
            if (
                chunk.is_comment
                or is_bare
                or (names.intersection(chunk.labels) and new.size(chunk) < RECOGNISABLE)
            ):
                found.add(chunk)
        lines = [new.bare_lines[at] for at in range(chunk.start, chunk.end) if at not in remarks]
        is_remnant = len(lines) > 1 and all(line in old.line_counts for line in lines)
        for shell in () if is_remnant else stubs:
            assert shell.body
            is_inside = shell.body.start <= start + len(new.indent(chunk.start)) < shell.body.end
            if is_inside or (not chunk.groups and start <= shell.span.start and shell.span.end <= end):
                found.add(chunk)
    return found
