"""Debris and cut-offs: a field that holds part of the model's answer around the code, or part of the code."""

from dataclasses import replace

from refine_replay.checks.findings.inheritance import mark_inherited
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change, Edit, Project
from refine_replay.checks.substance.debris.signs import is_other_source
from refine_replay.model.verdicts import Finding


def malformed_in_version(project: Project) -> list[Finding]:
    return [found for field in project.fields if (found := malformation(project, field))]


def malformed_by_edit(edit: Edit) -> list[Finding]:
    from refine_replay.checks.findings.syntax_gate import may_be_malformed

    found = []
    for field, change in edit.changes.items():
        is_source = language_of(field) or is_other_source(field)
        if is_source and change.after and may_be_malformed(change) and (one := _judge(edit, change)):
            found.append(one)
    return found


def malformation(project: Project, field: str) -> Finding | None:
    """A field's first debris or syntax error."""
    if not language_of(field) and not is_other_source(field):
        return None
    from refine_replay.checks.substance.debris.markers import first_malformation

    return project.fact(first_malformation, field)


def is_malformed(project: Project, field: str) -> bool:
    """Whether the field is in no state to tell what it defines."""
    found = malformation(project, field)
    return found is not None and found.severity != "warning"


def _judge(edit: Edit, change: Change) -> Finding | None:
    from refine_replay.checks.substance.debris.cut_offs import cut_off

    found = malformation(edit.output, change.field)
    cut = cut_off(change, found)
    if not (found := cut or found):
        return None
    if change.is_new:
        deleted = [field for field, other in edit.changes.items() if other.is_deleted]
        earlier = [old for field in deleted if (old := malformation(edit.parent, field))]
        return mark_inherited([found], earlier, edit)[0]
    old = malformation(edit.parent, change.field)
    if old is None or (old.severity != "blocker" and found.severity == "blocker"):
        return found
    # One syntax error hides the next, so none is new in a field that did not parse.
    is_old = old.message == found.message or (found.check != "debris" and not _is_page_text(old))
    return replace(found, inherited=is_old)


def _is_page_text(finding: Finding) -> bool:
    return finding.check == "debris" and language_of(finding.field) == "html"
