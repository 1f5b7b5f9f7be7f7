"""Static findings: all that one version has, or those that an edit brought."""

from collections.abc import Iterable
from functools import lru_cache

from refine_replay.checks import catalogue as new_checks
from refine_replay.checks import edit as edits
from refine_replay.checks.findings.catalogue import CHECKS
from refine_replay.checks.findings.inheritance import mark_inherited
from refine_replay.checks.findings.registry import FileCheck
from refine_replay.checks.project import Edit, Project
from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding
from refine_replay.syntax import project as projects

REMOVED_IN_USE = "removed-in-use"

_SEVERITIES = ("blocker", "unverified", "warning", "style")


def version_findings(fields: Fields) -> list[Finding]:
    """Everything that the static checks find in one version, blockers first."""
    project = Project(fields)
    found = [fault.as_finding() for fault in new_checks.version_faults(projects.Project(fields))]
    for check in CHECKS:
        if isinstance(check, FileCheck):
            found += check.run(project, check.everywhere(project))
        else:
            found += check.run(project)
    return _in_order(found)


def edit_findings(parent: Fields, output: Fields) -> list[Finding]:
    """What is new since the anchor and, marked `inherited`, all that it already had. Reads both in full."""
    edit = Edit(parent, output)
    found = findings_of(edit)
    listed = {(one.field, one.line, one.severity) for one in found if not one.inherited}
    if others := [
        one for one in version_findings(output) if (one.field, one.line, one.severity) not in listed
    ]:
        found += [one for one in mark_inherited(others, version_findings(parent), edit) if one.inherited]
    return _in_order(found)


def findings_of(edit: Edit) -> list[Finding]:
    """What is new since the anchor, at a cost that follows the edit. Of the rest, what lies in its way."""
    from refine_replay.checks.breakage.text.damage import TextFault

    changes = edit.changes.values()
    faults = new_checks.edit_faults(edits.Edit(edit.parent.fields, edit.output.fields))
    malformed = {one.field for one in faults if isinstance(one, TextFault) and one.severity == "blocker"}
    found = [one.as_finding() for one in faults if isinstance(one, TextFault) or one.field not in malformed]
    for index in sorted({index for field in edit.changes for index in _checks_about(field)}):
        if isinstance(check := CHECKS[index], FileCheck):
            fields = check.affected(changes, edit.output)
            if now := list(check.run(edit.output, fields)):
                found += mark_inherited(now, list(check.run(edit.parent, fields)), edit)
        elif check.is_affected(changes) and (now := list(check.run(edit.output))):
            found += mark_inherited(now, list(check.run(edit.parent)), edit)
    return _in_order(found)


@lru_cache(maxsize=4096)
def _checks_about(field: str) -> tuple[int, ...]:
    """The places in the catalogue of the checks that a field of this name can concern."""
    about = (any(watch.is_about(field) for watch in check.watches) for check in CHECKS)
    return tuple(index for index, is_about in enumerate(about) if is_about)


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
