"""Put chunks of an old text into a newer one. Nothing of the newer text goes but what stands in for them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from operator import eq
from typing import NamedTuple

from refine_replay.incidents.graft.sheets import Sheet
from refine_replay.incidents.graft.twins import Twins, Window
from refine_replay.syntax.chunks import Chunk


class Insertion(NamedTuple):
    """Old lines that go before the new text's line `at`. `order` is where they stood, and `shift` re-indents them."""

    at: int
    order: int
    lines: list[int]
    shift: tuple[str, str] = ("", "")


@dataclass(slots=True)
class Placement:
    """`removed` are lines of the new text. Those that are `displaced` were no placeholder or stub."""

    chunk: Chunk
    insertions: list[Insertion]
    removed: set[int] = field(default_factory=set)
    displaced: list[int] = field(default_factory=list)
    window: Window | None = None
    is_guess: bool = False


def place(
    twins: Twins,
    chunk: Chunk,
    has_moved: Callable[[Chunk], bool] = lambda _: False,
    *,
    beside_its_twin: bool = False,
) -> Placement | None:
    """None if the newer text has no place for it."""
    if chunk in twins.of and beside_its_twin:
        return Placement(
            chunk, [Insertion(twins.of[chunk].end, chunk.start, list(range(chunk.start, chunk.end)))]
        )
    if chunk in twins.of:
        return _in_place_of(twins, chunk, twins.of[chunk])
    if (
        chunk.is_markup
        and chunk not in twins.scars
        and (around := _around_survivors(twins, chunk, has_moved))
    ):
        return around
    window = twins.window(chunk)
    if window is None:
        return None
    rivals = [one for one in window.group.chunks if not one.is_comment and one not in twins.stand_ins]
    if not chunk.is_comment and rivals and not (chunk.is_in_a_list and rivals[0].is_in_a_list):
        rivals = [one for one in rivals if one in window.chunks]
        if rivals or not chunk.is_in_a_list:
            return _around_rival(twins, chunk, rivals[0], has_moved) if len(rivals) == 1 else None
    stand_ins = [one for one in window.chunks if one in twins.stand_ins]
    chunks = window.group.chunks
    if chunk.is_import:  # A placeholder under a heading stands for the code that it headed.
        headed = {below for above, below in pairwise(chunks) if above.is_comment and above not in twins.taken}
        stand_ins = [one for one in stand_ins if one not in headed]
    index, is_guess = _index(twins, chunk, window, stand_ins)
    at = chunks[index].start if index < len(chunks) else window.group.end
    lines = _lines_of(twins, chunk, has_moved)
    removed = {line for one in stand_ins for line in range(one.start, one.end)}
    insertion = Insertion(at, chunk.start, lines, _shift(twins, chunk, window))
    # Its neighbour may have been wrapped alone, or together with the gap.
    is_wrapped = chunk.group in twins.groups and twins.groups[chunk.group] is not window.group
    is_guess |= is_wrapped and not stand_ins and chunk not in twins.scars
    return Placement(chunk, [insertion], removed, window=window, is_guess=is_guess)


def _index(twins: Twins, chunk: Chunk, window: Window, stand_ins: list[Chunk]) -> tuple[int, bool]:
    """Before which chunk of the window's group it goes, and whether another spot would do as well."""
    old, new, chunks = twins.old, twins.new, window.group.chunks
    if stand_ins:
        named = (one for one in stand_ins if any(name in new.text_of(one) for name in chunk.binds))
        return chunks.index(next(named, stand_ins[0])), False
    assert chunk.group
    siblings = chunk.group.chunks
    first = siblings.index(window.before) + 1 if window.before else 0
    last = siblings.index(window.after) if window.after else len(siblings)
    above, below = siblings[first : siblings.index(chunk)], siblings[siblings.index(chunk) + 1 : last]
    # Code goes after the imports and the variables that it reads, and not after a `return`.
    used = old.names(chunk.start, chunk.end).union(*(old.names(one.start, one.end) for one in above))
    spots = range(window.start, window.end + 1)
    ends = [
        at
        for at in spots[:-1]
        if "return" in chunks[at].labels or (chunk.is_import and not _is_preamble(chunks[at]))
    ]
    spots = range(spots.start, min(ends, default=window.end) + 1)
    needed = [
        at + 1
        for at in spots[:-1]
        if (not chunks[at].groups and not used.isdisjoint(chunks[at].binds))
        or (chunks[at].is_import and not _is_preamble(chunk))
    ]
    spots = range(max(needed, default=spots.start), spots.stop)
    if len(spots) == 1 or (window.before and window.before.is_comment and window.before.end == chunk.start):
        return spots[0], False
    # What was taken out between two blank lines has left them both.
    blanks = old.blanks(siblings[first].start - 1, -1) + old.blanks(siblings[last - 1].end, 1)
    gaps = [at for at in spots if blanks and _blanks_before(twins, window, at) == blanks]
    if len(gaps) == 1 and (blanks > 1 or (chunk.is_import and gaps[0] < spots[-1])):
        return gaps[0], False
    headings = [at for at in spots if at > window.start and _heads_nothing(twins, window, at)]
    if len(headings) == 1 and not chunk.is_import:
        return headings[0], True
    parted = [at for at in spots if blanks and _blanks_before(twins, window, at)]
    if parted and not (chunk.is_import and parted[0] == spots[-1]):
        spots = range(parted[0], parted[-1] + 1)
    if len(above) + len(below) == len(spots) - 1:
        return spots[len(above)], not chunk.is_import
    if chunk.is_import:
        kinship = (
            _kinship(old, window.before, siblings[first]),
            _kinship(old, siblings[last - 1], window.after),
        )
        return spots[-1 if kinship[1] > kinship[0] else 0], False
    # It stays beside the neighbour that it touched, or else at its end of the group.
    is_nearer_below = not window.after or old.blanks(chunk.start - 1, -1) > old.blanks(chunk.end, 1)
    return spots[-1 if window.before and is_nearer_below and not (above or below) else 0], True


def _kinship(old: Sheet, one: Chunk | None, other: Chunk | None) -> int:
    """How many folders the sources of two imports share. It is -1 unless both are imports."""
    if not (one and other and one.is_import and other.is_import):
        return -1
    folders = (old.text_of(side).split()[-1].split("/") for side in (one, other))
    return sum(takewhile(bool, map(eq, *folders)))


def _is_preamble(chunk: Chunk) -> bool:
    return chunk.is_import or chunk.is_comment or (chunk.start == 0 and not chunk.groups and not chunk.labels)


def _heads_nothing(twins: Twins, window: Window, index: int) -> bool:
    """Whether a comment stands just above that spot, and no code right below it."""
    chunks = window.group.chunks
    return chunks[index - 1].is_comment and (index == len(chunks) or _blanks_before(twins, window, index) > 0)


def _blanks_before(twins: Twins, window: Window, index: int) -> int:
    chunks = window.group.chunks
    return twins.new.blanks((chunks[index].start if index < len(chunks) else window.group.end) - 1, -1)


def _shift(twins: Twins, chunk: Chunk, window: Window) -> tuple[str, str]:
    """The indentation that its neighbours had, and that which they have now."""
    old, new = twins.old, twins.new
    near = [one for one in (window.before, window.after) if one] or [next(chunk.ancestors())]
    shifts = [
        (old.indent(one.start), new.indent(twins.of[one].start))
        for one in near
        if one in twins.of and one.group
    ]
    return ("", "") if not shifts or any(had == has for had, has in shifts) else shifts[0]


def _lines_of(twins: Twins, chunk: Chunk, has_moved: Callable[[Chunk], bool]) -> list[int]:
    """Less the elements inside it that are shown elsewhere now."""
    doubled: set[int] = set()
    for one in chunk.descendants() if chunk.is_markup and chunk not in twins.scars else ():
        if one.is_markup and one.is_in_a_list and one.groups and (one in twins.of or has_moved(one)):
            doubled.update(range(one.start, one.end + twins.old.blanks(one.end, 1)))
    return [line for line in range(chunk.start, chunk.end) if line not in doubled]


def _in_place_of(twins: Twins, chunk: Chunk, rival: Chunk) -> Placement:
    shift = twins.old.indent(chunk.start), twins.new.indent(rival.start)
    lines = range(rival.start, rival.end)
    insertion = Insertion(rival.start, chunk.start, list(range(chunk.start, chunk.end)), shift)
    words = set(twins.new.words(rival))
    is_shortened = words <= set(twins.old.words(chunk)) and "default" not in rival.labels
    is_stub = is_shortened and not (rival.groups or rival.is_markup)
    return Placement(chunk, [insertion], set(lines), [] if is_stub else list(lines))


def _around_survivors(twins: Twins, chunk: Chunk, has_moved: Callable[[Chunk], bool]) -> Placement | None:
    """An element of which some parts are left, side by side, goes back around them."""
    survivors = [one for one in twins.survivors(chunk) if one.is_markup]
    if not survivors:
        return None
    group = twins.of[max(survivors, key=twins.old.size)].group
    kept: list[Chunk] = []
    for one in survivors:
        if twins.of[one].group is group and (not kept or twins.of[kept[-1]].start < twins.of[one].start):
            kept.append(one)
    first, last = twins.of[kept[0]], twins.of[kept[-1]]
    if not (first.is_in_a_list == chunk.is_in_a_list or chunk.kind == first.kind):
        return None
    lines = _lines_of(twins, chunk, has_moved)
    edges = [(chunk.start, kept[0].start, first.start), (kept[-1].end, chunk.end, last.end)]
    edges += [(one.end, other.start, twins.of[other].start) for one, other in pairwise(kept)]
    insertions = [
        Insertion(at, start, [line for line in lines if start <= line < end]) for start, end, at in edges
    ]
    return Placement(chunk, insertions)


def _around_rival(
    twins: Twins, chunk: Chunk, rival: Chunk, has_moved: Callable[[Chunk], bool]
) -> Placement | None:
    """Where only one thing can stand, the old element takes the new one in as its last part."""
    if not (chunk.is_markup and rival.is_markup):
        return _in_place_of(twins, chunk, rival) if not twins.survivors(chunk) and not rival.groups else None
    holders = [
        one for one in (chunk, *chunk.descendants()) if one.groups and one.groups[-1].chunks[-1].is_markup
    ]
    groups = (one.groups[-1] for one in holders if one.groups[-1].chunks[-1].is_in_a_list)
    if (group := next(groups, None)) is None:
        return None
    lines = _lines_of(twins, chunk, has_moved)
    head, tail = [line for line in lines if line < group.end], [line for line in lines if line >= group.end]
    return Placement(
        chunk,
        [Insertion(rival.start, chunk.start, head), Insertion(rival.end, group.end, tail)],
        is_guess=True,
    )


def joined(
    twins: Twins, placements: Iterable[Placement], rewritten: dict[int, str], respelled: dict[int, str]
) -> list[tuple[str, Chunk | None]]:
    """The new text's lines with the placements made, each with the chunk that brought it.

    `rewritten` replaces lines of the new text, and `respelled` lines of the old one.
    """
    old, new = twins.old, twins.new
    placements = list(placements)
    ending = "\r\n" if (new.lines or old.lines)[0].endswith("\r\n") else "\n"
    removed = set[int]().union(*(one.removed for one in placements))
    quoted = {
        line
        for span in old.facts.strings
        for line in range(old.facts.line_at(span.start), old.facts.line_at(span.end - 1))
    }
    waiting: dict[int, list[tuple[Insertion, Placement]]] = {}
    for placement in placements:
        for insertion in (one for one in placement.insertions if one.lines):
            waiting.setdefault(insertion.at, []).append((insertion, placement))
    texts = {at: rewritten.get(at, line) for at, line in enumerate(new.lines)}
    olds = {at: respelled.get(at, line) for at, line in enumerate(old.lines)}
    _mend_commas(twins, placements, removed, olds, texts)

    def ended(text: str) -> str:
        return text.rstrip("\r\n") + ending

    result: list[tuple[str, Chunk | None]] = []
    owed: list[str] = []  # Blank lines that are still to follow the last insertion.
    for at in range(len(new.lines) + 1):
        arriving = sorted(waiting.get(at, ()), key=lambda pair: pair[0].order)
        for insertion, placement in arriving:
            first, spare = insertion.lines[0], list[str]()
            if placement.window and (at not in removed or placement.chunk.is_import):
                # The blank lines that are there are shared out as they were, and those that are missing come back.
                while result and not result[-1][0].strip():
                    spare.insert(0, result.pop()[0])
                surplus = len(spare) - sum(len(_blanks_below(old, *pair)) for pair in arriving)
                if result and (placement.chunk.is_import or not placement.window.start):
                    surplus = 0
                count = max(old.blanks(first - 1, -1) if result else 0, surplus)
                above = [*spare, *old.lines[first - count : first][len(spare) :]][:count]
                result += [(ended(text), None) for text in above]
                spare = spare[count:]
            elif owed:
                result += [(ended(text), None) for text in owed]
            had, has = insertion.shift
            for line in insertion.lines:
                text = olds[line].lstrip("\ufeff")
                is_shifted = text.strip() and text.startswith(had) and line not in quoted
                if olds[line]:
                    result.append((ended(has + text[len(had) :] if is_shifted else text), placement.chunk))
            result += [(text, None) for text in spare]
            is_apart = _is_set_apart(placement, at) and (at not in removed or len(waiting[at]) > 1)
            owed = _blanks_below(old, insertion, placement)[len(spare) :] if is_apart else []
        if at < len(new.lines) and at not in removed and texts[at]:
            result += [(ended(text), None) for text in owed if texts[at].strip()]
            owed = [] if texts[at].strip() else owed[1:]
            result.append((texts[at] if texts[at].endswith("\n") else texts[at] + ending, None))
    if result and not (old if result[-1][1] else new).text.endswith("\n"):
        result[-1] = result[-1][0].rstrip("\r\n"), result[-1][1]
    return result


def _blanks_below(old: Sheet, insertion: Insertion, placement: Placement) -> list[str]:
    """What was the last of its group, and no longer is, is parted from the next as it was from the one before."""
    chunk, window, end = placement.chunk, placement.window, insertion.lines[-1] + 1
    was_last = chunk.group and chunk.group.chunks[-1] is chunk
    if was_last and window and insertion.at < window.group.end:
        return old.lines[chunk.start - old.blanks(chunk.start - 1, -1) : chunk.start]
    return old.lines[end : end + old.blanks(end, 1)]


def _is_set_apart(placement: Placement, at: int) -> bool:
    """Whether the blank lines below it come back too. They do not part an import from newer ones."""
    chunk, window = placement.chunk, placement.window
    if not (window and chunk.group) or (at == window.group.end and chunk is not chunk.group.chunks[-1]):
        return False
    return not (chunk.is_import and any(one.is_import and one.start >= at for one in window.chunks))


def _mend_commas(
    twins: Twins, placements: list[Placement], removed: set[int], olds: dict[int, str], news: dict[int, str]
) -> None:
    """In a list with commas, each entry but the last gets one. The last has one only if its list is written so."""
    old, new = twins.old, twins.new
    for group in {one.window.group for one in placements if one.window}:
        arriving = [
            one for one in placements if one.window and one.window.group is group and not one.chunk.is_comment
        ]
        entries = [((one.insertions[0].at, 0, one.chunk.start), old, olds, one.chunk) for one in arriving]
        staying = [one for one in group.chunks if one.start not in removed and not one.is_comment]
        entries += [((one.start, 1, 0), new, news, one) for one in staying]
        was = [
            one
            for found in arriving[:1]
            if found.chunk.group
            for one in found.chunk.group.chunks
            if not one.is_comment
        ]
        ends = [
            [sheet.code[one.end - 1].rstrip().endswith(",") for one in side]
            for sheet, side in ((old, was), (new, staying))
        ]
        is_listed = any(side[:-1] and all(side[:-1]) for side in ends)
        if not is_listed or any(one.is_markup for one in was):
            continue
        entries.sort(key=lambda entry: entry[0])
        for entry in entries:
            _, sheet, texts, chunk = entry
            line, end = chunk.end - 1, len(sheet.code[chunk.end - 1].rstrip())
            has_comma = sheet.code[line][end - 1 : end] == ","
            if entry is not entries[-1] and not has_comma:
                texts[line] = f"{texts[line][:end]},{texts[line][end:]}"
            elif entry is entries[-1] and has_comma and sheet is old and not ends[0][-1]:
                texts[line] = texts[line][: end - 1] + texts[line][end:]
