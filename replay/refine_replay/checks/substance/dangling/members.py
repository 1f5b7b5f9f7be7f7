"""Calls of a method that its class or object lacks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from refine_replay.checks.findings import REMOVED_IN_USE
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Edit, Project
from refine_replay.checks.substance.dangling import glance
from refine_replay.checks.substance.dangling.names import CHECK
from refine_replay.checks.substance.debris import is_malformed
from refine_replay.model.verdicts import Finding


class MethodCall(NamedTuple):
    """A call on a class or an object, `owner`, whose members are known. `is_met`: it has this one.

    `is_sure`: nothing else, such as a framework's base class, can supply the method.
    """

    field: str
    line: int
    owner: str
    name: str
    is_met: bool
    is_sure: bool


def missing_in_version(project: Project, field: str) -> Iterator[Finding]:
    names = None if language_of(field) == "python" else glance.own_methods_called_in(project.text(field))
    for call in _unmet(project, field, names):
        if call.is_sure and call.field == field:
            yield _as_finding(call)


def missing_by_edit(edit: Edit, field: str, names: set[str] | None) -> Iterator[Finding]:
    """`names` are the methods that the changed lines call, or may no longer define; None is for all."""
    if not (unmet := _unmet(edit.output, field, names)):
        return
    origins = [name for name, change in edit.changes.items() if name == field or change.is_deleted]
    earlier = {
        (call.owner, call.name): call.is_met
        for origin in origins
        if origin in edit.parent and language_of(origin) == language_of(field)
        for call in _calls(edit.parent, origin, {call.name for call in unmet})
    }
    moved = _newly_defined(edit)
    for call in unmet:
        was_met = earlier.get((call.owner, call.name))
        if was_met and call.name not in moved:
            message = (
                f"The edit removes `{call.name}` from `{call.owner}`, and this still calls it. Restore it."
            )
            yield Finding(REMOVED_IN_USE, "blocker", call.field, call.line, message)
        elif call.is_sure or was_met:
            yield replace(_as_finding(call), inherited=was_met is False)


def _calls(project: Project, field: str, names: set[str] | None) -> list[MethodCall]:
    if names is None or language_of(field) == "python":
        from refine_replay.checks.substance.dangling.python_members import python_method_calls

        return project.fact(python_method_calls, field)
    from refine_replay.checks.substance.dangling.script_members import script_method_calls

    return script_method_calls(project, field, names) if names else []


def _unmet(project: Project, field: str, names: set[str] | None) -> list[MethodCall]:
    """The first call of each missing method."""
    calls = [call for call in _calls(project, field, names) if not call.is_met]
    if not calls or is_malformed(project, field):
        return []
    return list({(call.field, call.owner, call.name): call for call in reversed(calls)}.values())


def _newly_defined(edit: Edit) -> set[str]:
    """A method of one of these names only went to another class or file."""
    return {
        name
        for change in edit.changes.values()
        for name in _functions_in(change.added) - _functions_in(change.removed)
    }


def _functions_in(lines: str) -> set[str]:
    return glance.methods_in(glance.without_literals(lines)).union(
        re.findall(r"(?:def|function) ([\w$]+)", lines)
    )


def _as_finding(call: MethodCall) -> Finding:
    message = f"This calls `{call.name}`, which `{call.owner}` does not have. Define it, or correct the call."
    return Finding(CHECK, "blocker", call.field, call.line, message)
