"""The checks that do not yet read facts, as faults."""

from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.model.verdicts import Finding


class Older(Fault, frozen=True, kw_only=True):
    finding: Finding
    has_shrunk: bool

    @property
    def check(self) -> str:  # type: ignore[override]
        return self.finding.check

    @property
    def lost_from(self) -> str | None:
        return self.field if self.check == "removed-in-use" and self.has_shrunk else None

    def as_finding(self) -> Finding:
        return self.finding


def with_older_faults(edit: Edit, faults: list[Fault]) -> list[Fault]:
    from refine_replay.checks import findings, project

    known = {fault.as_finding() for fault in faults}
    older = findings.findings_of(project.Edit(edit.parent.fields, edit.output.fields))
    shrunk = sum(len(one.before.text) - len(one.after.text) for one in edit.changes.values())
    return faults + [
        Older(
            field=one.field,
            line=one.line,
            severity=one.severity,
            inherited=one.inherited,
            finding=one,
            has_shrunk=shrunk > 12,
        )
        for one in older
        if one not in known
    ]
