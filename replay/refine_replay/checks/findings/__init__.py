"""Static findings: all that one version has, or those that an edit brought."""

from collections.abc import Iterable

from refine_replay.checks.findings.catalogue import CHECKS
from refine_replay.checks.findings.inheritance import mark_inherited
from refine_replay.checks.findings.registry import FileCheck
from refine_replay.checks.project import Edit, Project
from refine_replay.checks.verdicts import Finding
from refine_replay.history.fields import Fields

REMOVED_IN_USE = "removed-in-use"

_SEVERITIES = ("blocker", "unverified", "warning", "style")


def version_findings(fields: Fields) -> list[Finding]:
    """Everything that the static checks find in one version, blockers first."""
    project = Project(fields)
    found: list[Finding] = []
    for check in CHECKS:
        if isinstance(check, FileCheck):
            found += check.run(project, check.everywhere(project))
        else:
            found += check.run(project)
    return _in_order(found)


def edit_findings(parent: Fields, output: Fields) -> list[Finding]:
    """What is new since the anchor and, marked `inherited`, what it already had where the checks looked."""
    edit = Edit(parent, output)
    changes = edit.changes.values()
    found: list[Finding] = []
    for check in CHECKS:
        if isinstance(check, FileCheck):
            fields = check.affected(changes, edit.output)
            if now := list(check.run(edit.output, fields)):
                found += mark_inherited(now, list(check.run(edit.parent, fields)), edit)
        elif check.is_affected(changes) and (now := list(check.run(edit.output))):
            found += mark_inherited(now, list(check.run(edit.parent)), edit)
    return _in_order(found)


def _in_order(found: Iterable[Finding]) -> list[Finding]:
    return sorted(
        set(found),
        key=lambda one: (
            one.inherited,
            _SEVERITIES.index(one.severity),
            one.field,
            one.line,
            one.check,
            one.message,
        ),
    )
