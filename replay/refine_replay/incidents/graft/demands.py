"""What an edit took away that the rest of the app still asks for: an export, a name, a page or an endpoint."""

from collections import defaultdict

from refine_replay.checks.breakage.undefined import UndefinedName, in_edit
from refine_replay.checks.catalogue import edit_faults
from refine_replay.checks.edit import Edit
from refine_replay.checks.lint.endpoints import UnansweredRequest
from refine_replay.checks.lint.routes import DeadLink
from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding
from refine_replay.syntax.modules import exports_of, imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import importers_of, may_export, resolve


class Demands:
    """`names` are those that each field used to define. `addresses` are the fixed starts of paths."""

    def __init__(self, edit: Edit) -> None:
        self.names: defaultdict[str, set[str]] = defaultdict(set)
        self.addresses: set[str] = set()
        for fault in (one for one in edit_faults(edit) if one.is_new_blocker):
            if isinstance(fault, UndefinedName):
                self.names[fault.field].add(fault.name)
            elif isinstance(fault, DeadLink | UnansweredRequest):
                self.addresses.add(fault.path.partition("/…")[0])
        for field, change in edit.changes.items():
            had = exports_of(change.before) or {}
            if field in edit.output and had.keys() - (exports_of(change.after) or {}).keys():
                self.names[field] |= {
                    had[name] or name for name in unmet_exports(edit.output, field) & had.keys()
                }

    def is_answered_by(self, text: str) -> bool:
        return any(f"{quote}{address}" in text for address in self.addresses - {"/", ""} for quote in "\"'")


def unmet_exports(project: Project, field: str) -> set[str]:
    """The names that other files import from this one, and that it does not offer."""
    return {
        name
        for user in importers_of(project, {field})
        for imported in project.summary(imports_of, user)
        if resolve(project, user, imported).field == field
        for name in imported.names
        if name != "*" and not may_export(project, field, name)
    }


def undefined_again(old_texts: Fields, onto: Fields, result: Fields) -> list[Finding]:
    """Names that old code brings along undefined. Only the old texts show that they were the app's own."""
    hindsight = {**onto, **old_texts}
    found = [one for one in in_edit(Edit(hindsight, result)) if one.is_new_blocker]
    known = {one.identity for one in in_edit(Edit(hindsight, onto))} if found else set()
    return [one.as_finding() for one in found if one.identity not in known]
