"""What an edit touched, found without parsing."""

from functools import cached_property

from refine_replay.checks.project.view import Project
from refine_replay.history.fields import Fields, changed_fields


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
        before, after = self.before, self.after
        start = before.rfind("\n", 0, _shared_start(before, after)) + 1
        shared = _shared_end(before, after, min(len(before), len(after)) - start)
        line_end = before.find("\n", len(before) - shared)
        shared = len(before) - line_end if line_end >= 0 else 0
        return start, len(before) - shared, len(after) - shared

    @property
    def removed(self) -> str:
        """The lines that the edit took out or altered, as they were."""
        return self._lines[0]

    @property
    def added(self) -> str:
        """The lines that the edit put in or altered."""
        return self._lines[1]

    @cached_property
    def _lines(self) -> tuple[str, str]:
        start, before_end, after_end = self.span
        old, new = self.before[start:before_end], self.after[start:after_end]
        if min(len(old), len(new)) < _SMALL_SPAN:
            return old, new
        old_lines, new_lines = old.split("\n"), new.split("\n")
        return _unmatched(old_lines, new_lines), _unmatched(new_lines, old_lines)


class Edit:
    def __init__(self, parent: Fields, output: Fields) -> None:
        self.parent = Project(parent)
        self.output = Project(output)
        self.changes = {
            field: Change(field, self.parent, self.output) for field in changed_fields(parent, output)
        }


_SMALL_SPAN = 200


def _unmatched(lines: list[str], others: list[str]) -> str:
    from collections import Counter

    spare = Counter(others)
    left = []
    for line in lines:
        if spare.get(line):
            spare[line] -= 1
        else:
            left.append(line)
    return "\n".join(left)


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
