"""A damaging edit or save, with what standing needs to know of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from refine_replay.checks import rules
from refine_replay.model.fields import StoredFields
from refine_replay.model.verdicts import Finding, Judgement
from refine_replay.syntax.project import Project

# Nobody asks for code to be cut off, or replaced by a remark.
_ACCIDENTS = ("placeholder", "cut-off", "debris")
_ADDRESSES = ("routes", "endpoints")


@dataclass(frozen=True, eq=False)
class Damage:
    """`judgement` is None for a save that only `dropped` fields."""

    event: int
    short_id: str
    request: str | None
    is_confirmed: bool
    anchor: int
    code: Callable[[int], StoredFields]
    judgement: Judgement | None
    dropped: Sequence[str] = ()

    @property
    def parent(self) -> Project:
        return Project(self.code(self.anchor))

    @property
    def output(self) -> Project:
        return Project(self.code(self.event))

    @cached_property
    def _findings(self) -> list[Finding]:
        """`names-size` finds no faults, so what it flags is judged by `substance` too."""
        if self.judgement is None:
            return []
        if self.judgement.rule == "substance":
            return self.judgement.new_blockers
        return rules.judge(self.parent.fields, self.output.fields, "substance").new_blockers

    @property
    def blockers(self) -> list[Finding]:
        """The faults that it brought into its output."""
        return [found for found in self._findings if not found.in_parent]

    @property
    def loose_ends(self) -> list[Finding]:
        """The links and calls that it left leading nowhere, or may have."""
        findings = self.judgement.findings if self.judgement else ()
        return [one for one in findings if one.check in _ADDRESSES and not one.inherited]

    @property
    def cut_ends(self) -> list[Finding]:
        """The older links and calls whose route it took away, where something else may answer them."""
        parent, output = self.parent, self.output
        return [
            one
            for one in self.loose_ends
            if one.severity != "blocker"
            and output.text(one.field).split("\n")[one.line - 1].strip() in parent.text(one.field)
        ]

    @property
    def lost_fields(self) -> list[str]:
        """Largest loss first. A field that only lost a name still in use is not among them: that is a fault."""
        if self.judgement is None:
            return list(self.dropped)
        measured = {found.field for found in self.judgement.new_blockers if found.in_parent}
        checks = sorted(self.judgement.checked, key=lambda check: check.size_after - check.size_before)
        is_counted = self.judgement.rule == "names-size"
        return [
            check.field for check in checks if check.destroyed and (is_counted or check.field in measured)
        ]

    def is_accident(self, field: str) -> bool:
        return any(found.check in _ACCIDENTS and found.field == field for found in self._findings)
