"""What one edit lost: the stretches of its parent that its output lacks, and which of them it did not mean to."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from refine_replay.checks.loss.tracing import Tracer, is_mostly
from refine_replay.checks.thresholds import FEWEST_WORDS, HOLLOW, KEPT, MOSTLY
from refine_replay.incidents.graft.demands import Demands
from refine_replay.incidents.graft.limits import (
    MOVED,
    REPLACED,
    REWRITTEN,
    SCATTERED,
    SUBSTANTIAL_LINES,
    SUBSTANTIAL_WORDS,
    SURROUNDINGS,
)
from refine_replay.incidents.graft.sheets import is_telling
from refine_replay.incidents.graft.twins import Twins
from refine_replay.syntax.chunks import Chunk
from refine_replay.syntax.names import bindings_of


@dataclass(eq=False, slots=True)
class Stretch:
    """Chunks in a row that the edit took out. `surroundings` are the output's lines around the spot."""

    chunks: list[Chunk]
    words: int
    surroundings: list[str]
    stand_ins: list[str]
    is_in_use: bool
    is_replaced: bool
    is_rewritten: bool
    is_related: bool = False

    @property
    def is_substantial(self) -> bool:
        lines = sum(chunk.end - chunk.start for chunk in self.chunks if not chunk.is_import)
        return self.words >= SUBSTANTIAL_WORDS and max(lines, self.words // 10) >= SUBSTANTIAL_LINES

    @property
    def is_certain(self) -> bool:
        return bool(self.stand_ins) or self.is_in_use


class Likelihood(NamedTuple):
    """The signs that a removal was an accident, the strongest first."""

    is_clean_cut: bool
    stands_alone: bool
    strands: bool
    words: int


class FieldLoss:
    """Of a field that is text on both sides. `gone` holds every chunk that was taken out and not moved."""

    def __init__(self, tracer: Tracer, twins: Twins, demands: Demands, is_destroyed: bool) -> None:
        self._tracer, self.twins, self.is_destroyed = tracer, twins, is_destroyed
        self.old, self.field, self._demands = twins.old, twins.old.field, demands
        self._lost_runs = tracer.taken_out(self.field).keys() - tracer.written
        for home in tracer.homes(self.field) if self._lost_runs else ():
            self._lost_runs -= tracer.after(home).runs.keys()
        self.stretches = list(self._stretches(self.old.whole))
        self.gone = {chunk for stretch in self.stretches for chunk in stretch.chunks}
        self.without_twin = {one for chunk in self.gone for one in _untwinned(chunk, twins)}
        self.remarks = {line for one in twins.stand_ins for line in twins.new.bare_lines[one.start : one.end]}
        marked = (chunk for one in self.stretches if one.stand_ins for chunk in one.chunks)
        self.marked = list(marked) if len(twins.stand_ins) == 1 else []
        sizes = [stretch.words for stretch in self.stretches]
        certain = [stretch.words for stretch in self.stretches if stretch.is_certain]
        plain = sum(certain) or max(sizes, default=0)
        self.is_rewritten = is_destroyed and sum(sizes) - plain > (1 - KEPT if certain else SCATTERED) * (
            self.old.size(self.old.whole) - plain
        )
        self.did_work = any(
            is_telling(line) and line not in self.old.line_counts and line not in self.remarks
            for one in twins.new.whole.children
            if not one.is_import
            for line in twins.new.bare_lines[one.start : one.end]
        )
        # An edit with a plain accident, which also did work in this field, may have meant its other removals.
        self.is_explained = bool(sum(certain) and self.did_work) and not self.is_rewritten

    def likelihood(self, stretch: Stretch) -> Likelihood:
        """A removal that was meant takes along what the code used, and what used it."""
        code = [chunk for chunk in stretch.chunks if not (chunk.is_import or chunk.is_comment)]
        is_cut = len(code) == 1 and code[0] in self.twins.cuts
        others = [chunk for chunk in self.gone if not chunk.is_import and chunk not in code]
        is_tidy = any(self._uses(one, other) or self._uses(other, one) for one in code for other in others)
        return Likelihood(is_cut, not is_tidy, self._strands(stretch), stretch.words)

    def _uses(self, user: Chunk, declared: Chunk) -> bool:
        return (
            bool(declared.binds)
            and declared.group is not None
            and declared.group.owner in user.ancestors()
            and not self.old.names(user.start, user.end).isdisjoint(declared.binds)
        )

    def _strands(self, stretch: Stretch) -> bool:
        """Whether it was the last user of something that is still declared. A tidy removal takes that along."""
        new = self.twins.new
        used = set[str]().union(*(self.old.names(chunk.start, chunk.end) for chunk in stretch.chunks))
        return any(
            name not in new.names(0, one.start) | new.names(one.end, len(new.lines))
            for one in new.whole.descendants()
            if not one.is_import
            for name in used.intersection(one.binds)
        )

    def accidents(self) -> list[Stretch]:
        """Those that the edit seems not to have meant."""
        found = [
            one
            for one in self.stretches
            if one.is_certain
            or (one.is_substantial and not one.is_replaced and (self.is_destroyed or not one.is_rewritten))
            or (self.is_rewritten and one.words and (one.is_substantial or not one.is_replaced))
        ]
        largest = sorted(self.stretches, key=lambda one: one.words)[-1:]
        return found + [
            one
            for one in largest
            if one not in found and self.is_destroyed and (self.is_rewritten or not found)
        ]

    def slighter(self) -> list[Stretch]:
        """What there is to put back where the edit had no accident: whatever it removed outright."""
        return [
            one
            for one in self.stretches
            if one.words >= FEWEST_WORDS // 2 and not one.is_rewritten
            if not one.is_replaced or (one.is_substantial and any(chunk.binds for chunk in one.chunks))
        ]

    def has_moved(self, chunk: Chunk) -> bool:
        """Whether most of its code stands elsewhere in the output."""
        runs = self.old.runs(chunk)
        if chunk.holder == "whole" and "import" in map(bindings_of(self.twins.new.facts).get, chunk.binds):
            return True
        if chunk.binds and chunk not in self.twins.of and self._is_marked(chunk) and self._is_in_use(chunk):
            return False
        cut = next((one for one in (chunk, *chunk.ancestors()) if one in self.twins.cuts), None)
        if cut and not chunk.is_import:
            if chunk is not cut and chunk.end - chunk.start < SUBSTANTIAL_LINES:
                return self.has_moved(cut)  # So small a part may well have a look-alike in new code.
            is_elsewhere = len(runs & self._lost_runs) < (1 - MOVED) * len(runs)
            return is_elsewhere and not (self._is_marked(cut) or self._is_in_use(cut))
        if chunk.is_import or len(runs) < FEWEST_WORDS:
            line = self.old.bare_lines[chunk.start]
            return (
                bool(runs)
                and not chunk.is_import
                and self.twins.new.line_counts[line] >= self.old.line_counts[line]
            )
        own = runs - self._common(chunk)
        own = own if len(own) >= FEWEST_WORDS else runs
        return len(own & self._lost_runs) < (1 - MOVED) * len(own) or (
            not is_mostly(self._lost_runs, own) and not (self.is_destroyed and chunk.groups)
        )

    def _is_marked(self, chunk: Chunk) -> bool:
        window = self.twins.window(chunk)
        return window is not None and not self.twins.stand_ins.isdisjoint(window.chunks)

    def _common(self, chunk: Chunk) -> set[int]:
        """The runs that other code of the field had too."""
        counts, words = self._tracer.before(self.field).runs, self.old.size(chunk)
        return {run for run in self.old.runs(chunk) if counts[run] > 1} if words else set()

    def _stretches(self, owner: Chunk) -> Iterator[Stretch]:
        for group in owner.groups:
            for is_gone, run in groupby(group.chunks, self._is_gone):
                chunks = list(run)
                if not is_gone:
                    for chunk in chunks:
                        if not chunk.is_import:
                            yield from self._stretches(chunk)
                elif kept := self._unmoved(chunks):
                    yield self._stretch(kept)

    def _unmoved(self, chunks: list[Chunk]) -> list[Chunk]:
        """A comment goes with the code right below it."""
        moved = set(filter(self.has_moved, chunks))
        for above, below in reversed([*pairwise(chunks)]):
            if above.is_comment and above.end == below.start and below in moved:
                moved.add(above)
        return [chunk for chunk in chunks if chunk not in moved]

    def _is_gone(self, chunk: Chunk) -> bool:
        """A statement that lost only its wrapping is not. One that shrank to a single line is."""
        twins = self.twins
        if chunk in twins.of:
            twin = twins.of[chunk]
            is_flat = not any(group in twins.groups for group in chunk.groups) and not twins.survivors(chunk)
            has_shrunk = twins.new.size(twin) < HOLLOW * self.old.size(chunk)
            if chunk.is_markup and not any(one.is_markup for one in chunk.children):
                return False  # It has only fewer attributes.
            return (
                is_flat and has_shrunk and not chunk.is_import and self.old.size(chunk) >= SUBSTANTIAL_WORDS
            )
        if chunk.labels == ("default",) and any("default" in one.labels for one in twins.new.whole.children):
            return False
        kept = self.old.size(*twins.survivors(chunk))
        cut = self.old.size(*(one for one in twins.cuts if chunk in one.ancestors()))
        if cut and kept > cut and kept + cut >= MOVED * self.old.size(chunk):
            return False  # The cut inside it is the loss.
        if chunk.is_markup and not chunk.is_in_a_list and kept:
            return not any(twins.of[one].is_in_a_list for one in chunk.children if one in twins.of)
        return (
            not kept or chunk.is_markup or kept < (MOSTLY if chunk.binds else HOLLOW) * self.old.size(chunk)
        )

    def _stretch(self, chunks: list[Chunk]) -> Stretch:
        twins, old, new = self.twins, self.old, self.twins.new
        code = [chunk for chunk in chunks if not chunk.is_import]
        words = old.size(*code) - old.size(*(one for chunk in code for one in twins.survivors(chunk)))
        window = twins.window(chunks[0])
        there = window.chunks if window else []
        fresh = [
            one
            for one in there
            if one not in twins.stand_ins and one not in twins.taken and not one.is_import
        ]
        fresh += [twins.of[chunk] for chunk in chunks if chunk in twins.of]
        written = new.size(*fresh) - new.size(
            *(one for chunk in fresh for one in _outermost(chunk, twins.taken))
        )
        runs = set[int]().union(*map(old.runs, code)) & self._lost_runs
        runs -= self._tracer.after(self.field).runs.keys()
        return Stretch(
            chunks,
            words,
            self._surroundings(chunks[0]),
            stand_ins=[new.bare_lines[one.start] for one in there if one in twins.stand_ins],
            is_in_use=any(self._is_in_use(chunk) for chunk in code if chunk not in twins.of),
            is_replaced=written >= REPLACED * words and written > 0,
            is_rewritten=words >= SUBSTANTIAL_WORDS and self._tracer.rewritten(self.field, runs) >= REWRITTEN,
        )

    def _is_in_use(self, chunk: Chunk) -> bool:
        """Whether the output still asks for it, or speaks of its name where it was known and declares it nowhere."""
        if self._demands.names[self.field].intersection(chunk.binds) or self._demands.is_answered_by(
            self.old.text_of(chunk)
        ):
            return True
        scope = self.twins.of.get(next(chunk.ancestors()))
        if not (scope and chunk.binds and chunk.groups):
            return False
        new = self.twins.new
        used = new.names(scope.start, scope.end).intersection(chunk.binds)
        for one in new.whole.descendants() if used else ():
            used -= new.names(one.start, one.end) if one.is_import else {*one.binds}
        own = [line for one in (scope, *scope.ancestors()) for line in one.own_lines()]
        return bool(used.difference(*(new.names(line, line + 1) for line in own)))

    def _surroundings(self, chunk: Chunk) -> list[str]:
        new, window = self.twins.new, self.twins.window(chunk)
        if window:
            line = window.group.chunks[window.start - 1].end if window.start else window.group.start
        else:
            line = next(self.twins.of[one] for one in chunk.ancestors() if one in self.twins.of).start
        imports = {at for one in new.whole.children if one.is_import for at in range(one.start, one.end)}
        sides = (range(line - 1, -1, -1), range(line, len(new.lines)))
        telling = (
            [new.bare_lines[at] for at in side if is_telling(new.bare_lines[at]) and at not in imports]
            for side in sides
        )
        return [text for side in telling for text in side[:SURROUNDINGS]]


def _untwinned(chunk: Chunk, twins: Twins) -> list[Chunk]:
    """The chunk and its parts, if none of them lives on."""
    whole = [chunk, *chunk.descendants()]
    return whole if twins.of.keys().isdisjoint(whole) else []


def _outermost(chunk: Chunk, among: set[Chunk]) -> list[Chunk]:
    return [
        one for child in chunk.children for one in ([child] if child in among else _outermost(child, among))
    ]
