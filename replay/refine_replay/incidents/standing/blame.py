"""Which edit last brought in each of the newest version's faults."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from refine_replay.checks.catalogue import edit_faults
from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.incidents.standing.damage import Damage
from refine_replay.incidents.standing.today import Today
from refine_replay.model.fields import StoredFields, changed_fields
from refine_replay.model.verdicts import Finding
from refine_replay.syntax.project import Project

# In a version alone, what an edit removed while it was in use shows as another check's fault.
_REMOVED = "removed-in-use"
_LEAST_ALIKE_LINES = 0.7
_SHORTEST_TELLING_LINE = 12


class _Placed(NamedTuple):
    fault: Finding
    code: str
    text: str

    @property
    def place(self) -> tuple[str, str]:
        return self.fault.field, self.code


def blame(today: Today, live: Sequence[Damage], undone: Sequence[Damage]) -> dict[int, list[Fault]]:
    """Each guilty event with its live faults. Both lists are newest first.

    A restore does not always bring back all that it names, so an undone edit answers for what no live one does.
    """
    by_live, by_undone = (
        [(suspect, _brought_by(suspect)) for suspect in suspects if suspect.blockers]
        for suspects in (live, undone)
    )
    guilty: dict[int, list[Fault]] = defaultdict(list)
    explained: set[tuple[str, str]] = set()
    for fault in today.faults if by_live or by_undone else ():
        placed = _placed(today.project, fault.as_finding())
        culprits = (
            suspect
            for suspects, is_same in product((by_live, by_undone), _LIKENESSES)
            for suspect, blockers in suspects
            if any(is_same(old, placed) for old in blockers)
        )
        if culprit := next(culprits, None):
            guilty[culprit.event].append(fault)
            explained.add(placed.place)
    for suspect, blockers in by_live:
        unexplained = [old for old in blockers if old.place not in explained]
        for fault in _seen_only_beside_the_parent(today, suspect, unexplained):
            guilty[suspect.event].append(fault)
            explained.add(_placed(today.project, fault.as_finding()).place)
    return guilty


def _seen_only_beside_the_parent(today: Today, suspect: Damage, blockers: list[_Placed]) -> Iterator[Fault]:
    """A name that was defined before is surely the app's own, which no version alone can show.

    So the newest version is checked as an edit of itself with the suspect's fields as they were before.
    """
    project = today.project
    standing = [
        old
        for old in blockers
        if old.fault.field in today.in_use and old.code in project.text(old.fault.field)
    ]
    if not standing:
        return
    parent = suspect.parent.fields
    assert isinstance(project.fields, StoredFields) and isinstance(parent, StoredFields)
    touched = set(changed_fields(parent, suspect.output.fields))
    refs = {name: ref for name, ref in project.fields.refs.items() if name not in touched}
    refs |= {name: parent.refs[name] for name in touched if name in parent}
    for fault in dict.fromkeys(edit_faults(Edit(StoredFields(refs, project.fields.load), project.fields))):
        new = _placed(project, fault.as_finding())
        if fault.is_new_blocker and any(_same_place(old, new) for old in standing):
            yield fault


def _brought_by(suspect: Damage) -> list[_Placed]:
    output = suspect.output
    return [_placed(output, blocker) for blocker in suspect.blockers]


def _placed(project: Project, fault: Finding) -> _Placed:
    text = project.text(fault.field)
    return _Placed(fault, "".join(text.split("\n", fault.line)[fault.line - 1 : fault.line]).strip(), text)


def _same_place(old: _Placed, new: _Placed) -> bool:
    is_same_kind = old.fault.message == new.fault.message or old.fault.check == _REMOVED
    return old.place == new.place and is_same_kind


def _same_field(old: _Placed, new: _Placed) -> bool:
    """Its line may have been edited since. If today's line was there already, the edit brought another like it."""
    if old.fault.field != new.fault.field or new.code in old.text:
        return _same_place(old, new)
    if old.fault.check == _REMOVED:
        return SequenceMatcher(None, old.code[:300], new.code[:300]).ratio() >= _LEAST_ALIKE_LINES
    return old.fault.message == new.fault.message


def _moved(old: _Placed, new: _Placed) -> bool:
    """The faulty code has since been moved, or its fault is worded otherwise now."""
    is_telling = len(old.code) >= _SHORTEST_TELLING_LINE or old.fault.field == new.fault.field
    return is_telling and old.code == new.code and old.fault.check in (new.fault.check, _REMOVED)


_LIKENESSES: tuple[Callable[[_Placed, _Placed], bool], ...] = (_same_field, _moved)
