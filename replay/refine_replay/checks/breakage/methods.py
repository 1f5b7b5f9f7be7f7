"""Calls of a method that the app's own class or object lacks."""

from collections.abc import Iterator

from refine_replay.checks.breakage.removals import RemovedInUse, fate_of, is_declared_anew, removed_functions
from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import is_garbled
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import importers_of, members
from refine_replay.syntax.resolution.members import MethodCall, method_calls
from refine_replay.syntax.resolution.scopes import scope_of

_FAMILIES = ("script", "python", "page")


class MissingMethod(Fault, frozen=True):
    check = "undefined-name"

    owner: str
    name: str

    def sentence(self) -> str:
        return (
            f"This calls `{self.name}`, which `{self.owner}` does not have. Define it, or correct the call."
        )


def in_version(project: Project) -> Iterator[Fault]:
    for field in project.in_family(*_FAMILIES):
        for call in _unmet(project, field, members.doubtful_methods(project, field, project.text(field))):
            if call.is_sure:
                yield MissingMethod(field, call.line, call.owner, call.name)


def in_edit(edit: Edit) -> Iterator[Fault]:
    suspects: dict[str, set[str]] = {}
    for field, change in edit.changes.items():
        if family_of(field) in _FAMILIES and not change.is_deleted:
            suspects.setdefault(field, set()).update(
                members.doubtful_methods(edit.output, field, change.added)
            )
            removed = (
                removed_functions(change)
                if members.may_define_method(change.removed, change.before.text)
                else []
            )
            if gone := {one.name for one in removed if one.owner}:
                scope = scope_of(edit.output, field)
                for user in (*scope.fields, *(importers_of(edit.output, {field}) if scope.is_module else ())):
                    suspects.setdefault(user, set()).update(gone)
    for field, names in sorted(suspects.items()):
        if unmet := _unmet(edit.output, field, names):
            origins = [field, *(one for one in edit.deleted if family_of(one) == family_of(field))]
            earlier = {
                (call.owner, call.name): call.is_met
                for one in origins
                for call in method_calls(edit.parent, one, {call.name for call in unmet})
            }
            for call in unmet:
                was_met = earlier.get((call.owner, call.name))
                if was_met and not is_declared_anew(edit, call.name):
                    fate = fate_of(edit, call.home, call.name)
                    yield RemovedInUse(
                        field, call.line, f"`{call.owner}.{call.name}`", call.home, fate, "calls"
                    )
                elif call.is_sure or was_met:
                    yield MissingMethod(field, call.line, call.owner, call.name, inherited=was_met is False)


def _unmet(project: Project, field: str, names: set[str]) -> list[MethodCall]:
    """The first call of each missing method."""
    calls = [call for call in method_calls(project, field, names) if call.is_met is False]
    first = {(call.owner, call.name): call for call in reversed(calls)}.values()
    return [call for call in first if not any(is_garbled(project.facts(one)) for one in (field, call.home))]
