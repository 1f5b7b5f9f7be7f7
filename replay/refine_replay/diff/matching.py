"""Match two sequences within a budget of work that is linear in their length.

`difflib` alone is cubic on repetitive text. So rare items are matched first, as patience diff does, and
`difflib` gets only the small gaps between them. What the budget does not reach is left unmatched: the
diff is then coarser, and still true.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import compress
from typing import NamedTuple

_WORK_FOR_EACH_ITEM = 12
_LONG = 2000
_STRIDE = 23


class Gap(NamedTuple):
    """`before[start:end]` became `after[new_start:new_end]`. All that lies between gaps is equal."""

    start: int
    end: int
    new_start: int
    new_end: int


def gaps_between(before: Sequence[str], after: Sequence[str], spare_work: int = 0) -> list[Gap]:
    budget = _WORK_FOR_EACH_ITEM * (len(before) + len(after)) + spare_work
    found: list[Gap] = []
    pending = [Gap(0, len(before), 0, len(after))]
    while pending:
        start, end, new_start, new_end = pending.pop()
        if end - start == new_end - new_start and before[start:end] == after[new_start:new_end]:
            continue
        while start < end and new_start < new_end and before[start] == after[new_start]:
            start, new_start = start + 1, new_start + 1
        while start < end and new_start < new_end and before[end - 1] == after[new_end - 1]:
            end, new_end = end - 1, new_end - 1
        gap, old, new = Gap(start, end, new_start, new_end), end - start, new_end - new_start
        if not (old and new) or old == new == 1 or budget < old + new:
            found += [gap] if old or new else []
            continue
        budget -= old + new
        if anchors := _landmarks(before, after, gap) or _rare_matches(before, after, gap):
            pending += reversed(list(_around(gap, [(at, new_at, 1) for at, new_at in anchors])))
        elif (cost := old * new * min(old, new) // 16) <= budget:
            budget -= cost
            matcher = SequenceMatcher(None, before[start:end], after[new_start:new_end], autojunk=False)
            blocks = [(start + a, new_start + b, size) for a, b, size in matcher.get_matching_blocks()]
            found += _around(gap, blocks)
        else:
            found.append(gap)
    return found


def _around(gap: Gap, matches: list[tuple[int, int, int]]) -> Iterator[Gap]:
    start, new_start = gap.start, gap.new_start
    for at, new_at, size in [*matches, (gap.end, gap.new_end, 0)]:
        if at > start or new_at > new_start:
            yield Gap(start, at, new_start, new_at)
        start, new_start = at + size, new_at + size


def _landmarks(before: Sequence[str], after: Sequence[str], gap: Gap) -> list[tuple[int, int]]:
    """A sample of the unique items cuts a long stretch into short ones, most of which turn out equal."""
    if gap.end - gap.start < _LONG:
        return []
    old, new = before[gap.start : gap.end], after[gap.new_start : gap.new_end]
    sample = dict(zip(old[::_STRIDE], range(gap.start, gap.end, _STRIDE), strict=True))
    counts = Counter(filter(sample.__contains__, old))
    places = list(compress(range(gap.new_start, gap.new_end), map(sample.__contains__, new)))
    new_counts = Counter(map(after.__getitem__, places))
    unique = ((sample[item], at) for at in places if counts[item := after[at]] == 1 == new_counts[item])
    return _longest_rising(sorted(unique))


def _rare_matches(before: Sequence[str], after: Sequence[str], gap: Gap) -> list[tuple[int, int]]:
    """Of the items that occur equally often on both sides, pair the rarest, in an order both agree on."""
    counts, new_counts = _count(before, gap.start, gap.end), _count(after, gap.new_start, gap.new_end)
    rarest = min((count for item, count in counts.items() if new_counts.get(item) == count), default=0)
    places: dict[str, list[int]] = {}
    for new_at in reversed(range(gap.new_start, gap.new_end)):
        if new_counts[item := after[new_at]] == rarest == counts.get(item):
            places.setdefault(item, []).append(new_at)
    return _longest_rising(
        [(at, places[before[at]].pop()) for at in range(gap.start, gap.end) if before[at] in places]
    )


def _count(items: Sequence[str], start: int, end: int) -> dict[str, int]:
    """Unlike `Counter`, a plain loop lets the UI's thread run in between."""
    counts: dict[str, int] = {}
    for item in items[start:end]:
        counts[item] = counts.get(item, 0) + 1
    return counts


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    lowest_ends: list[int] = []
    holders: list[int] = []
    previous: list[int] = []
    for index, (_, value) in enumerate(pairs):
        length = bisect_left(lowest_ends, value)
        lowest_ends[length : length + 1], holders[length : length + 1] = [value], [index]
        previous.append(holders[length - 1] if length else -1)
    rising, index = [], holders[-1] if holders else -1
    while index >= 0:
        rising.append(pairs[index])
        index = previous[index]
    return rising[::-1]
