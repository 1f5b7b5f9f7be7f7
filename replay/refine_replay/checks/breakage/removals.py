"""What the checks of references share: the fault of removing what is still in use, and whether it is lost."""

import re
from collections import Counter
from itertools import pairwise
from typing import Literal, TypeAlias

from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.thresholds import CHECKED_WHOLE, MAX_LOST_IN_RENAME
from refine_replay.syntax.hunks import Hunk
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.project import Project
from refine_replay.syntax.statements import Span

# A variable of one line is only `dropped`: the edit is broken, but has thrown no real code away.
Fate: TypeAlias = Literal["lost", "dropped", "renamed"]


class RemovedInUse(Fault, frozen=True):
    """Stands at the use. `what` was in the parent's field `holder`."""

    check = "removed-in-use"

    what: str
    holder: str
    fate: Fate
    use: str = "uses"

    def sentence(self) -> str:
        what = self.what if self.holder in (self.field, self.what) else f"{self.what} from {self.holder}"
        if self.fate == "renamed":
            return f"The edit renames or moves {what}, and this still {self.use} the old one. Update it."
        return f"The edit removes {what}, and this still {self.use} it. Restore it."

    @property
    def lost_from(self) -> str | None:
        return self.holder if self.fate == "lost" and self.is_new_blocker else None


def old_spans(change: Change) -> list[Span]:
    """The hunks, less their last line end, so that they touch no statement that only follows."""
    return [Span(hunk.old_start, hunk.old_end - 1) for hunk in _hunks(change)]


def new_spans(change: Change) -> list[Span]:
    return [Span(hunk.new_start, hunk.new_end - 1) for hunk in _hunks(change)]


def _hunks(change: Change) -> list[Hunk]:
    """A new comment may swallow the unchanged lines between two hunks."""
    if len(change.hunks) > 1 and opens_comment(change):
        first, last = change.hunks[0], change.hunks[-1]
        return [Hunk(first.old_start, last.old_end, first.new_start, last.new_end)]
    return change.hunks


def opens_comment(change: Change) -> bool:
    return any(change.added.count(sign) > change.removed.count(sign) for sign in ("<!--", "/*", '"""'))


def spans_to_check(change: Change) -> list[Span]:
    """What changed or, so that its inherited faults are listed too, all of a small file."""
    size = len(change.after.text)
    return [Span(0, size)] if size < CHECKED_WHOLE else new_spans(change)


def fate_of(edit: Edit, field: str, name: str = "") -> Fate:
    """What became of the code that had this name in the parent's field, or of the whole field."""
    if not (change := edit.changes.get(field)):
        return "dropped"
    before = change.before
    named = (one for one in before.declarations if name == one.name.rpartition("::")[2])
    found = [one for one in named if one.span.touches(old_spans(change))]
    lines = [line for line in change.removed.split("\n") if name in line]
    code = "\n".join([before.code[slice(*one.span)] for one in found] or lines[:1]) if name else before.code
    pairs = {pair: count for pair, count in _pairs(code).items() if name not in pair}
    lost = edit.output.derived(_lost_pairs, edit)
    if sum(min(count, lost[pair]) for pair, count in pairs.items()) < MAX_LOST_IN_RENAME * sum(
        pairs.values()
    ):
        return "renamed"
    is_one_line = "\n" not in code and not code.rstrip().endswith(("{", "(", "["))
    return "dropped" if name and is_one_line and all(one.kind == "value" for one in found) else "lost"


def _lost_pairs(_: Project, edit: Edit) -> Counter[tuple[str, str]]:
    """Those that the edit took out and put in nowhere. Code that is commented out counts as taken out."""
    old, new = [], []
    for change in edit.changes.values():
        if change.hunks and (change.after.has_grammar or change.before.has_grammar):
            first, last = change.hunks[0], change.hunks[-1]
            old.append(change.before.code[first.old_start : last.old_end])
            new.append(change.after.code[first.new_start : last.new_end])
    return _pairs(" ".join(old)) - _pairs(" ".join(new))


def _pairs(code: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(re.findall(r"[\w$]+|[=;{}]", code)))


def is_declared_anew(edit: Edit, name: str) -> bool:
    """Whether a changed file declares the name more often than it did: the code has only gone elsewhere."""
    return any(
        sum(one.name == name for one in change.after.declarations)
        > sum(one.name == name for one in change.before.declarations)
        for change in edit.changes.values()
        if name in change.added
    )


def removed_functions(change: Change) -> list[Declaration]:
    """Those that stood in the changed lines and that their owner no longer has."""
    if not (spans := [span for span in old_spans(change) if span.start <= span.end]):
        return []
    touched = [
        one
        for span in spans
        for one in change.before.declarations_in(span)
        if one.kind == "function" and span.start <= one.span.start <= span.end
    ]
    kept = {one.path for one in change.after.declarations} if touched else set()
    return [one for one in touched if one.path not in kept]
