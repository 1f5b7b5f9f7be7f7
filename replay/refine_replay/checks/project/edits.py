"""What an edit touched, found without parsing."""

from functools import cached_property
from typing import NamedTuple

from refine_replay.checks.project.view import Project
from refine_replay.model.fields import Fields, changed_fields

# Characters under which a changed field is read in full, and not only where it changed.
SMALL_FIELD = 1000

_SMALL_HUNK = 400
_PROBE = 120
_BLANK_EDGE = 200
_MAX_SPLITS = 48


class Hunk(NamedTuple):
    """Whole lines of the old text, and those that stand in their place in the new one."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Change:
    """One field that was added, removed or altered. An absent side has the empty text."""

    def __init__(self, field: str, parent: Project, output: Project) -> None:
        self.field = field
        self.is_new = field not in parent
        self.is_deleted = field not in output
        self._parent = parent
        self._output = output

    @cached_property
    def before(self) -> str:
        return self._parent.text(self.field)

    @cached_property
    def after(self) -> str:
        return self._output.text(self.field)

    @cached_property
    def span(self) -> tuple[int, int, int]:
        """Where the first changed line starts, and where the last one ends in `before` and in `after`."""
        whole = _trimmed(self.before, self.after, Hunk(0, len(self.before), 0, len(self.after)))
        return whole.old_start, whole.old_end, whole.new_end

    @cached_property
    def hunks(self) -> list[Hunk]:
        """In order. They hold every changed line, and may hold unchanged ones: this is quick, not minimal."""
        start, old_end, new_end = self.span
        pending, done, splits = [Hunk(start, old_end, start, new_end)], [], 0
        while pending:
            hunk = pending.pop(0)
            if splits < _MAX_SPLITS and (halves := _split(self.before, self.after, hunk)):
                splits += 1
                pending += halves
            elif hunk.old_start < hunk.old_end or hunk.new_start < hunk.new_end:
                done.append(hunk)
        return sorted(done)

    @cached_property
    def removed(self) -> str:
        """The old side of the hunks."""
        return "".join([self.before[hunk.old_start : hunk.old_end] for hunk in self.hunks])

    @cached_property
    def added(self) -> str:
        """The new side of the hunks."""
        return "".join([self.after[hunk.new_start : hunk.new_end] for hunk in self.hunks])

    @cached_property
    def opens_comment(self) -> bool:
        """Whether a comment may now swallow lines that the edit did not touch."""
        if "/*" not in self.added and "<!--" not in self.added:
            return False
        pieces = [self.after[hunk.new_start : hunk.new_end] for hunk in self.hunks]
        return any(
            one.rfind("/*") > one.rfind("*/") or one.rfind("<!--") > one.rfind("-->") for one in pieces
        )

    @cached_property
    def touches_script(self) -> bool:
        """Of a page: whether a changed line lies in a script element, or starts or ends one."""
        if any(tag in lines for tag in ("<script", "</script") for lines in (self.added, self.removed)):
            return True
        return "<script" in self.after and any(
            self.after.rfind("<script", 0, hunk.new_start) > self.after.rfind("</script", 0, hunk.new_start)
            for hunk in self.hunks
        )

    @property
    def is_small(self) -> bool:
        return len(self.after) < SMALL_FIELD

    @property
    def touches_start(self) -> bool:
        return self.span[0] < _BLANK_EDGE and not self.after[: self.span[0]].strip()

    @property
    def touches_end(self) -> bool:
        return len(self.after) - self.span[2] < _BLANK_EDGE and not self.after[self.span[2] :].strip()


class Edit:
    def __init__(self, parent: Fields, output: Fields) -> None:
        self.parent = Project(parent, output)
        self.output = Project(output, parent)
        self.changes = {
            field: Change(field, self.parent, self.output) for field in changed_fields(parent, output)
        }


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
    head = one.rfind("\n", 0, _shared_start(one, other)) + 1
    tail = _shared_end(one, other, min(len(one), len(other)) - head)
    if not all(len(side) - tail == head or side[-tail - 1] == "\n" for side in (one, other)):
        line_end = one.find("\n", len(one) - tail)
        tail = len(one) - line_end - 1 if line_end >= 0 else 0
    return Hunk(hunk.old_start + head, hunk.old_end - tail, hunk.new_start + head, hunk.new_end - tail)


def _shared_start(one: str, other: str) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one.startswith(other[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def _shared_end(one: str, other: str, limit: int) -> int:
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        if one.endswith(other[len(other) - middle : len(other) - low], 0, len(one) - low):
            low = middle
        else:
            high = middle - 1
    return low
