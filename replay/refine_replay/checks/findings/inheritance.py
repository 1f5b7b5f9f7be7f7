"""Which of an output's findings the anchor already had."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from refine_replay.checks.project import Edit, Project
from refine_replay.model.verdicts import Finding


def mark_inherited(found: list[Finding], earlier: list[Finding], edit: Edit) -> list[Finding]:
    """Pair findings off, closest likeness first, so that shifted, moved or renamed code stays old."""
    found = list(found)
    for likeness in (_same_place, _same_words_in_field, _same_words, _same_code):
        waiting: defaultdict[Hashable, list[Finding]] = defaultdict(list)
        for old in earlier:
            waiting[likeness(old, edit.parent)].append(old)
        for index, new in enumerate(found):
            if not new.inherited and (twins := waiting.get(likeness(new, edit.output))):
                twins.pop()
                found[index] = replace(new, inherited=True)
        earlier = [old for twins in waiting.values() for old in twins]
        if not earlier:
            break
    return found


def _same_place(finding: Finding, project: Project) -> Hashable:
    return _same_words_in_field(finding, project), _same_code(finding, project)


def _same_words_in_field(finding: Finding, project: Project) -> Hashable:
    return finding.field, _same_words(finding, project)


def _same_words(finding: Finding, project: Project) -> Hashable:
    return finding.check, finding.severity, finding.message.replace(finding.field, "")


def _same_code(finding: Finding, project: Project) -> Hashable:
    lines = project.derived(_lines, finding.field)
    code = lines[finding.line - 1].strip() if 0 < finding.line <= len(lines) else ""
    return finding.check, finding.severity, code or finding.message


def _lines(project: Project, field: str) -> list[str]:
    return project.text(field).split("\n")
