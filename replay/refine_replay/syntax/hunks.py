"""Where two texts differ, found quickly and without parsing."""

from typing import AnyStr, NamedTuple

_SMALL_HUNK = 400
_PROBE = 120
_MAX_SPLITS = 48


class Hunk(NamedTuple):
    """Whole lines of the old text, and those that stand in their place in the new one."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def hunks_between(old: str, new: str) -> list[Hunk]:
    """In order. They hold every changed line, and may hold unchanged ones: this is quick, not minimal."""
    pending, done, splits = [_trimmed(old, new, Hunk(0, len(old), 0, len(new)))], [], 0
    while pending:
        hunk = pending.pop(0)
        if splits < _MAX_SPLITS and (halves := _split(old, new, hunk)):
            splits += 1
            pending += halves
        elif hunk.old_start < hunk.old_end or hunk.new_start < hunk.new_end:
            done.append(hunk)
    return sorted(done)


def _split(old: str, new: str, hunk: Hunk) -> list[Hunk]:
    """Cut a hunk in two at a few lines that both sides have."""
    old_size, new_size = hunk.old_end - hunk.old_start, hunk.new_end - hunk.new_start
    if min(old_size, new_size) < _SMALL_HUNK:
        return []
    for quarter in (2, 1, 3):
        cut = old.find("\n", hunk.old_start + old_size * quarter // 4, hunk.old_end - _PROBE)
        if cut < 0:
            continue
        probe = old[cut : cut + _PROBE]
        # Code repeats itself, so look first where the lines can be if little else has changed.
        nearby = hunk.new_start + max(cut - hunk.old_start - abs(old_size - new_size) - _SMALL_HUNK, 0)
        twin = new.find(probe, nearby, hunk.new_end)
        if twin >= 0 or (twin := new.rfind(probe, hunk.new_start, hunk.new_end)) >= 0:
            return [
                _trimmed(old, new, Hunk(hunk.old_start, cut + 1, hunk.new_start, twin + 1)),
                _trimmed(old, new, Hunk(cut + 1, hunk.old_end, twin + 1, hunk.new_end)),
            ]
    return []


def _trimmed(old: str, new: str, hunk: Hunk) -> Hunk:
    """The hunk without the lines that its sides start and end with alike."""
    one, other = old[hunk.old_start : hunk.old_end], new[hunk.new_start : hunk.new_end]
    head = one.rfind("\n", 0, shared_start(one, other)) + 1
    tail = shared_end(one, other, min(len(one), len(other)) - head)
    if not all(len(side) - tail == head or side[-tail - 1] == "\n" for side in (one, other)):
        line_end = one.find("\n", len(one) - tail)
        tail = len(one) - line_end - 1 if line_end >= 0 else 0
    return Hunk(hunk.old_start + head, hunk.old_end - tail, hunk.new_start + head, hunk.new_end - tail)


def shared_start(one: AnyStr, other: AnyStr) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one.startswith(other[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def shared_end(one: AnyStr, other: AnyStr, limit: int) -> int:
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        if one.endswith(other[len(other) - middle : len(other) - low], 0, len(one) - low):
            low = middle
        else:
            high = middle - 1
    return low
