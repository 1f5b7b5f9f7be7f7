"""What a check finds: a typed record, from which the public `Finding` and its sentence are made."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import ClassVar, TypeVar

from msgspec import Struct, structs

from refine_replay.checks.edit import Edit
from refine_replay.model.verdicts import Finding, Severity
from refine_replay.syntax.project import Project


class _Place(Struct, frozen=True):
    field: str
    line: int


class Fault(_Place, frozen=True, kw_only=True):
    """Each kind of fault is a subclass that lies beside its check, and adds what its sentence needs.

    `line` counts from 1, in the output unless the kind is `in_parent`. An `inherited` one was in the anchor too.
    """

    check: ClassVar[str]
    in_parent: ClassVar[bool] = False

    severity: Severity = "blocker"
    inherited: bool = False

    def sentence(self) -> str:
        """What happened, in plain words, and what to change."""
        raise NotImplementedError

    @property
    def identity(self) -> Hashable:
        """What stays the same when the faulty code shifts or moves to another file."""
        own = (name for name in self.__struct_fields__ if name not in ("field", "line", "inherited"))
        return type(self), *(getattr(self, name) for name in own)

    @property
    def lost_from(self) -> str | None:
        """The parent's field that has lost code, if this fault shows that one has. The edit is then destroyed."""
        return None

    @property
    def is_sign_of_a_cut(self) -> bool:
        """Whether the field seems to hold only a part of the answer, so that a smaller loss counts."""
        return self.check == "cut-off"

    @property
    def is_new_blocker(self) -> bool:
        return self.severity == "blocker" and not self.inherited

    def as_finding(self) -> Finding:
        return Finding(
            self.check, self.severity, self.field, self.line, self.sentence(), self.inherited, self.in_parent
        )


F = TypeVar("F", bound=Fault)


def blocker_unless(doubt: object) -> Severity:
    """A blocker must be certain."""
    return "warning" if doubt else "blocker"


def compared(edit: Edit, find: Callable[[Project, str], Iterable[F]], fields: Iterable[str]) -> list[F]:
    """What `find` reports in these fields of the output. The parent is read only if there is something."""
    fields = list(fields)
    found = [fault for field in fields if field in edit.output for fault in find(edit.output, field)]
    if not found:
        return []
    origins = [field for field in dict.fromkeys([*fields, *edit.shrunk]) if field in edit.parent]
    return mark_inherited(found, [fault for field in origins for fault in find(edit.parent, field)], edit)


def mark_inherited(found: Iterable[F], earlier: Iterable[Fault], edit: Edit) -> list[F]:
    """Pairs faults off, closest likeness first, so that those of shifted, moved or renamed code stay old."""
    marked, unpaired = list(found), list(earlier)
    for likeness in (_same_place, _same_field, _same_fault, _same_code):
        waiting: defaultdict[Hashable, list[Fault]] = defaultdict(list)
        for old in unpaired:
            waiting[likeness(old, edit.parent)].append(old)
        for index, new in enumerate(marked if unpaired else ()):
            if not new.inherited and (twins := waiting.get(likeness(new, edit.output))):
                twins.pop()
                marked[index] = structs.replace(new, inherited=True)
        unpaired = [old for twins in waiting.values() for old in twins]
    return marked


def _same_place(fault: Fault, project: Project) -> Hashable:
    return _same_field(fault, project), _same_code(fault, project)


def _same_field(fault: Fault, project: Project) -> Hashable:
    return fault.field, fault.identity


def _same_fault(fault: Fault, project: Project) -> Hashable:
    return fault.identity


def _same_code(fault: Fault, project: Project) -> Hashable:
    lines = project.derived(_lines, fault.field)
    code = lines[fault.line - 1].strip() if 0 < fault.line <= len(lines) else ""
    return fault.check, fault.severity, code or fault.identity


def _lines(project: Project, field: str) -> list[str]:
    return project.text(field).split("\n")
