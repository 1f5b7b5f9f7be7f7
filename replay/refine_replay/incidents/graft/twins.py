"""Which chunks of an old text a newer one still has, changed or not, and where the others would stand in it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple, TypeVar

from refine_replay.diff.matching import gaps_between
from refine_replay.incidents.graft.cuts import Scar, Scars, clean_cuts, stand_ins_of
from refine_replay.incidents.graft.limits import (
    ALIKE,
    CONTAINED,
    MOST_PAIRS,
    RECOGNISABLE,
    RELATED,
    STRAYED,
)
from refine_replay.incidents.graft.sheets import Sheet
from refine_replay.syntax.chunks import Chunk, Group

T = TypeVar("T")


class Window(NamedTuple):
    """The new chunks `group.chunks[start:end]`, which stand between the twins of an old chunk's neighbours."""

    group: Group
    start: int
    end: int
    before: Chunk | None
    after: Chunk | None

    @property
    def chunks(self) -> list[Chunk]:
        return self.group.chunks[self.start : self.end]


class Twins:
    """`of` maps old chunks to new ones. Placeholders and stubs are `stand_ins`, and nobody's twin.

    Chunks that were cut out cleanly, or are known to be `gone`, choose last, so that they take no look-alike's twin.
    Their parts have twins only if they have one themselves.
    Of a text later than the edit, only the edit's own `remarks` are placeholders. If it wrote just one, the chunks
    that were `marked` by it belong wherever it stands now.
    """

    def __init__(
        self,
        old: Sheet,
        new: Sheet,
        gone: Set[Chunk] = frozenset(),
        remarks: Set[str] | None = None,
        marked: Sequence[Chunk] = (),
    ) -> None:
        self.old, self.new = old, new
        self.of: dict[Chunk, Chunk] = {}
        self.taken: set[Chunk] = set()
        self.groups: dict[Group, Group] = {}
        self._weights: dict[tuple[Sheet, Chunk], float] = {}
        self.stand_ins = {
            one
            for one in stand_ins_of(old, new)
            if remarks is None or remarks >= {*new.bare_lines[one.start : one.end]}
        }
        self.scars = Scars(old, new, self.stand_ins).of_chunks(gone)
        scarred = {owner for chunk in self.scars for owner in chunk.ancestors()}
        self.cuts = {*clean_cuts(old, new, self.stand_ins), *self.scars} - scarred
        self._waiting = {*gone, *(one for chunk in self.cuts for one in (chunk, *chunk.descendants()))}
        last = [one for one in self._waiting if next(one.ancestors()) not in self._waiting]
        last.sort(key=lambda chunk: chunk.start)
        self._holders = {owner for chunk in last for owner in chunk.ancestors()}
        self._spots: dict[Chunk, tuple[Group, int, int]] = {}
        for chunk, scar in self.scars.items():
            self._pair_around(chunk, scar)
        self._pair(old.whole, new.whole)
        for chunk, remark in product(marked, self.stand_ins if len(self.stand_ins) == 1 else ()):
            window = self.window(chunk)
            if remark.group and not (window and remark in window.chunks):
                index = remark.group.chunks.index(remark)
                self._spots[chunk] = remark.group, index, index + 1
        for chunk in last:
            window = None if chunk in self.of else self.window(chunk)
            free = [one for one in window.chunks if self._is_free(one)] if window else []
            if window and self.stand_ins.intersection(window.chunks):  # Then a look-alike is not it, renamed.
                free = [one for one in free if one.binds == chunk.binds]
                if chunk.binds and not free:
                    continue
            if chunk in self._spots and not (free or chunk.binds):
                continue  # Its gap is still open, so a look-alike elsewhere is not it.
            self._waiting.remove(chunk)
            for one, other in self._paired_siblings([chunk], free):
                self._pair(one, other)
        for owner in dict.fromkeys(
            owner for chunk in last for owner in chunk.ancestors() if owner in self.of
        ):
            self._pair_strays(owner, self.of[owner])

    def window(self, chunk: Chunk) -> Window | None:
        """None if neither what held the chunk nor any chunk beside it is there."""
        assert chunk.group
        siblings, index = chunk.group.chunks, chunk.group.chunks.index(chunk)
        sides = [
            [one for one in side if one in self.of]
            for side in (siblings[:index][::-1], siblings[index + 1 :])
        ]
        near = [self.of[side[0]] for side in sides if side and self._fits(side[0])]
        group = self.groups.get(chunk.group)
        if near and not any(twin.group is group for twin in near):
            group = near[0].group
        if chunk in self._spots:
            group = self._spots[chunk][0]
        if group is None:
            return None
        before, after = (next((one for one in side if self.of[one].group is group), None) for side in sides)
        start = group.chunks.index(self.of[before]) + 1 if before else 0
        end = group.chunks.index(self.of[after]) if after else len(group.chunks)
        # Neighbours that are known by name, and now touch, say more than a scar among look-alikes.
        is_plain = before and after and before.binds and after.binds and start == end
        if chunk in self._spots and (not is_plain or self.stand_ins):
            return Window(*self._spots[chunk], before, after)
        return Window(group, start, max(start, end), before, after)

    def has_holder_of(self, chunk: Chunk) -> bool:
        """Whether the element around it is still there, and opens as it did."""
        holder = next(chunk.ancestors())
        twin = self.of.get(holder) if holder.is_markup else None
        return twin is not None and self.old.bare_lines[holder.start] == self.new.bare_lines[twin.start]

    def survivors(self, chunk: Chunk) -> list[Chunk]:
        """The outermost chunks inside it that have twins."""
        return [
            one
            for child in chunk.children
            for one in ([child] if child in self.of else self.survivors(child))
        ]

    def _fits(self, chunk: Chunk) -> bool:
        """Whether what stood beside this chunk can stand beside its twin. No export can move into a function."""
        twin = self.of[chunk]
        is_like = twin.holder == chunk.holder or (
            twin.holder == "whole" and not chunk.is_markup and bool(chunk.binds)
        )
        return is_like and not chunk.is_comment

    def _is_free(self, new: Chunk) -> bool:
        return new not in self.stand_ins and self.taken.isdisjoint([new, *new.descendants()])

    def _pair_around(self, chunk: Chunk, scar: Scar) -> None:
        """What held the chunk is what holds its scar, however little of it is left."""
        holders = [self.new.whole]
        while inner := [
            one for one in holders[0].children if one.start <= scar.above and scar.below < one.end
        ]:
            holders[:0] = inner
        pairs = _in_order([*chunk.ancestors()], holders, self._holder_likeness)
        if pairs[0] != (next(chunk.ancestors()), holders[0]):
            return
        touching = (one for one in holders[0].groups if one.start <= scar.below and scar.above < one.end)
        group = next(touching, None) or Group(holders[0], scar.above + 1, scar.below, [])
        start, end = (sum(one.start < line for one in group.chunks) for line in (scar.above + 1, scar.below))
        self._spots[chunk] = group, start, end
        for old, new in pairs[:-1]:
            self._pair(old, new)

    def _holder_likeness(self, old: Chunk, new: Chunk) -> float:
        if old.kind != new.kind or old.kind == "whole":
            return old.kind == new.kind
        had, has = self.old.own_words(old), self.new.own_words(new)
        return 0.1 + (had[:1] == has[:1]) + len({*had} & {*has}) / max(len({*had, *has}), 1)

    def _pair(self, old: Chunk, new: Chunk) -> None:
        if old in self.of or new in self.taken:
            return
        if not self._waiting.isdisjoint(old.children) and old not in self._holders:
            self._waiting.difference_update(old.descendants())
        self.of[old] = new
        self.taken.add(new)
        for had, has in _in_order(old.groups, new.groups, self._group_likeness):
            self.groups[had] = has
            olds = [one for one in had.chunks if one not in self._waiting]
            for one, other in self._paired_siblings(olds, [x for x in has.chunks if x not in self.stand_ins]):
                self._pair(one, other)
        for had in old.groups:
            if had not in self.groups and (emptied := self._emptied(had, new)):
                self.groups[had] = emptied
        self._pair_strays(old, new)

    def _paired_siblings(self, olds: list[Chunk], news: list[Chunk]) -> list[tuple[Chunk, Chunk]]:
        had, has = (
            [sheet.text_of(one) for one in side] for sheet, side in ((self.old, olds), (self.new, news))
        )
        if had == has:
            return list(zip(olds, news, strict=True))
        if len(olds) * len(news) <= MOST_PAIRS:
            return _in_order(olds, news, self._likeness)
        pairs, done, new_done = list[tuple[Chunk, Chunk]](), 0, 0
        for start, end, new_start, new_end in [*gaps_between(had, has), (len(had), 0, len(has), 0)]:
            pairs += zip(olds[done:start], news[new_done:new_start], strict=True)
            if (end - start) * (new_end - new_start) <= MOST_PAIRS:
                pairs += _in_order(olds[start:end], news[new_start:new_end], self._likeness)
            done, new_done = end, new_end
        return pairs

    def _pair_strays(self, old: Chunk, new: Chunk) -> None:
        """Chunks that changed their order, or went into or out of another."""
        olds = [one for one in old.children if one not in self.of and one not in self._waiting]
        news = [one for one in new.children if one not in self.taken and one not in self.stand_ins]
        labelled = {(label, one.holder): one for one in news for label in one.labels}
        for one in olds:
            twin = next(
                (labelled[key] for label in one.labels if (key := (label, one.holder)) in labelled), None
            )
            if twin and twin not in self.taken:
                self._pair(one, twin)
        # A look-alike under another name has not taken over the parts of a function that is still called.
        whole = {part for one in olds if self._is_missed(one) for part in one.descendants()}
        olds = [one for one in _free(self.old, olds, self.of.keys()) if one not in self._waiting]
        olds = [one for one in olds if one not in whole]
        news = _free(self.new, news, self.taken)
        if len(olds) * len(news) > 10 * MOST_PAIRS:
            return
        found = [
            (shared * likeness, one, other)
            for one in olds
            for other in news
            if (one.kind == other.kind and not self._is_missed(one))
            or one.binds[:1] == other.binds[:1] != ()
            or one in self.old.lone_components
            if (likeness := self._dice(one, other, shared := self._shared(one, other))) >= STRAYED
            or ((likeness >= RELATED or one.is_markup) and self._has_same_mark(one, other))
        ]
        for _, one, other in sorted(found, key=lambda pair: -pair[0]):
            if one not in self.of and not self.survivors(one) and self._is_free(other):
                self._pair(one, other)

    def _likeness(self, old: Chunk, new: Chunk) -> float:
        """0 if they are not the same thing."""
        if old in self.of or new in self.taken:
            return (self.of.get(old) is new) * (3 + self._weight(self.old, old))
        if self.old.bare_lines[old.start : old.end] == self.new.bare_lines[new.start : new.end]:
            return 1 + 2 * bool(old.labels) + self._weight(self.old, old) if not old.is_comment else 0.5
        if old.is_comment or new.is_comment or old.is_import != new.is_import:
            return 0
        shared = self._shared(old, new)
        if not set(old.labels).isdisjoint(new.labels):
            return 2 + shared
        if old.kind != new.kind and not (old.is_markup and new.is_markup):
            return 0
        dice = self._dice(old, new, shared)
        if (
            old.labels and new.labels
        ):  # Renamed, perhaps. A key or a short variable under another name is another.
            return shared if dice >= STRAYED and old.groups and not self._is_missed(old) else 0
        smaller = min(self._weight(self.old, old), self._weight(self.new, new))
        head, new_head = self.old.own_words(old), self.new.own_words(new)
        is_sole = all(one.group and len(one.group.chunks) == 1 for one in (old, new))
        if self._has_same_mark(old, new) or (
            old.groups and head == new_head and (is_sole or shared >= RELATED * smaller)
        ):
            return 0.5 + shared
        is_one_line = old.end - old.start == new.end - new.start == 1
        is_emptied = new.end - new.start > 1 and self.stand_ins.issuperset(new.children)
        if old.is_markup and head[:1] == new_head[:1] and (is_one_line or (is_emptied and old.groups)):
            return (
                0.05 + shared + (old in self._holders)
            )  # The same tag, with other words in it or with none.
        is_contained = shared >= CONTAINED * smaller or (is_sole and bool(old.groups and new.groups))
        if dice < ALIKE and not (head[:1] == new_head[:1] and is_contained):
            return 0
        inner = [(one, new) for one in old.children] + [(old, one) for one in new.children]
        return 0 if any(self._dice(*pair, self._shared(*pair)) > dice for pair in inner) else 0.1 + shared

    def _is_missed(self, old: Chunk) -> bool:
        """The newer text still uses its name, so no look-alike is it under another."""
        return bool(old.groups) and not self.new.all_names.isdisjoint(old.binds)

    def _has_same_mark(self, old: Chunk, new: Chunk) -> bool:
        """The same name, or a component or a first line that each text has once."""
        if old.binds and new.binds:
            return old.binds[0] == new.binds[0] and bool(old.groups)
        if old in self.old.lone_components:
            return self.old.lone_components[old] == self.new.lone_components.get(new)
        line = self.old.bare_lines[old.start]
        is_same = line == self.new.bare_lines[new.start] and len(self.old.own_words(old)) > 2
        return is_same and self.old.line_counts[line] == self.new.line_counts[line] == 1

    def _group_likeness(self, old: Group, new: Group) -> float:
        if old.owner.kind == "whole":
            return 1
        had, has = (next((x for x in g.chunks if not x.is_comment), g.chunks[0]).holder for g in (old, new))
        if had != has and not all(one.is_comment for one in new.chunks):
            return 0
        shared = self._sum(_traits_of(self.old, old.chunks) & _traits_of(self.new, new.chunks))
        return 0.1 + shared + 5 * (self.old.bare_lines[old.start - 1] == self.new.bare_lines[new.start - 1])

    def _emptied(self, old: Group, new: Chunk) -> Group | None:
        """The spot between the two lines that stood around the group, if they now touch."""
        own = [line for line in new.own_lines() if self.new.bare_lines[line]]
        around = [
            *self.old.bare_lines[old.start - 1 : old.start],
            *self.old.bare_lines[old.end : old.end + 1],
        ]
        for above, below in pairwise(own):
            is_empty = not any(self.new.bare_lines[above + 1 : below])
            is_last = below == own[-1] and old.end == old.owner.end - 1
            is_body = is_last and (old.owner.is_markup or len(own) - 1 == len(old.owner.groups) == 1)
            lines = [self.new.bare_lines[above], self.new.bare_lines[below]]
            if is_empty and (around == lines or (is_body and around[1:] == lines[1:])):
                return Group(new, above + 1, below, [])
        return None

    @cached_property
    def _rarity(self) -> dict[int, float]:
        """What many chunks say tells little about any."""
        counts: Counter[int] = self.old.trait_counts | self.new.trait_counts
        return {trait: 1 / count for trait, count in counts.items()}

    def _sum(self, traits: Iterable[int]) -> float:
        return sum(map(self._rarity.__getitem__, traits))

    def _weight(self, sheet: Sheet, chunk: Chunk) -> float:
        if (sheet, chunk) not in self._weights:
            self._weights[sheet, chunk] = self._sum(sheet.traits(chunk))
        return self._weights[sheet, chunk]

    def _shared(self, old: Chunk, new: Chunk) -> float:
        return self._sum(self.old.traits(old) & self.new.traits(new))

    def _dice(self, old: Chunk, new: Chunk, shared: float) -> float:
        return shared and 2 * shared / (self._weight(self.old, old) + self._weight(self.new, new))


def _traits_of(sheet: Sheet, chunks: list[Chunk]) -> frozenset[int]:
    return frozenset[int]().union(*map(sheet.traits, chunks))


def _free(sheet: Sheet, chunks: list[Chunk], paired: Iterable[Chunk]) -> list[Chunk]:
    """These and all inside them that have no twin, and are large enough to be recognised anywhere."""
    inside = (one for chunk in chunks if chunk not in paired for one in (chunk, *chunk.descendants()))
    return [
        one
        for one in inside
        if one in sheet.lone_components or (not one.is_import and sheet.size(one) >= RECOGNISABLE)
    ]


def _in_order(olds: Sequence[T], news: Sequence[T], likeness: Callable[[T, T], float]) -> list[tuple[T, T]]:
    """The pairs that keep both orders and are most alike in sum."""
    best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
    for row in reversed(range(len(olds))):
        for column in reversed(range(len(news))):
            alike = likeness(olds[row], news[column])
            best[row][column] = max(
                best[row + 1][column], best[row][column + 1], alike and alike + best[row + 1][column + 1]
            )
    pairs, row, column = [], 0, 0
    while row < len(olds) and column < len(news):
        alike = likeness(olds[row], news[column])
        if alike and best[row][column] == alike + best[row + 1][column + 1]:
            pairs.append((olds[row], news[column]))
            row, column = row + 1, column + 1
        elif best[row][column] == best[row + 1][column]:
            row += 1
        else:
            column += 1
    return pairs
