"""Names that are used and defined nowhere, and whether the edit is to blame."""

from collections.abc import Iterator
from dataclasses import replace

from refine_replay.checks.findings import REMOVED_IN_USE
from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Change, Edit, Project
from refine_replay.checks.substance.dangling.glance import declares
from refine_replay.checks.substance.debris import is_malformed
from refine_replay.model.verdicts import Finding

CHECK = "undefined-name"


def undefined_in_version(project: Project) -> Iterator[Finding]:
    from refine_replay.checks.substance.dangling.members import missing_in_version
    from refine_replay.checks.substance.dangling.python_names import undefined_python_names
    from refine_replay.checks.substance.dangling.script_names import all_suspects, undefined_uses

    for field in project.in_language("python", "html", *SCRIPT_LANGUAGES):
        yield from missing_in_version(project, field)
    for field in project.in_language("python"):
        for name, line in project.fact(undefined_python_names, field).items():
            yield _undefined(field, name, line)
    for field in project.in_language("html", *SCRIPT_LANGUAGES):
        if suspects := all_suspects(project, field):
            for use in undefined_uses(project, field, suspects, frozenset()):
                yield _undefined(field, use.name, use.line)


def undefined_in_python(edit: Edit, change: Change) -> Iterator[Finding]:
    from refine_replay.checks.substance.dangling.python_names import undefined_python_names

    undefined = edit.output.fact(undefined_python_names, change.field)
    for name, line in undefined.items() if undefined and not is_malformed(edit.output, change.field) else ():
        finding = _undefined(change.field, name, line)
        if any(name in edit.parent.fact(undefined_python_names, old) for old in _origins(edit, change.field)):
            yield replace(finding, inherited=True)
        else:
            yield _blamed(edit, finding, name) if declares(change.before, name) else finding


def undefined_in_script(edit: Edit, field: str, called: set[str], unbound: set[str]) -> Iterator[Finding]:
    """`called` is what the changed lines call, and `unbound` what they may no longer define."""
    from refine_replay.checks.substance.dangling.scopes import scope_of
    from refine_replay.checks.substance.dangling.script_names import roles_in_scope, undefined_uses

    users = {field}
    if unbound and field in edit.parent:
        users.update(scope_of(edit.parent, field).fields)
    for user in sorted(one for one in users if one in edit.output):
        names = frozenset(unbound | called if user == field else unbound)
        # Reading the anchor is the dearer half, so first see whether any name is in doubt at all.
        if not (doubtful := frozenset(use.name for use in undefined_uses(edit.output, user, names, names))):
            continue
        roles = roles_in_scope(edit.parent, user, doubtful)
        were_defined = frozenset(
            name for name in roles if not _may_come_from_outside(edit, user, roles[name])
        )
        were_used = {
            use.name
            for origin in _origins(edit, user)
            for use in undefined_uses(edit.parent, origin, doubtful, doubtful)
        }
        for use in undefined_uses(edit.output, user, doubtful, were_defined):
            finding = _undefined(user, use.name, use.line)
            if use.name not in roles:
                yield replace(finding, inherited=use.name in were_used)
            else:
                yield _blamed(edit, finding, use.name) if "definition" in roles[use.name] else finding


def _origins(edit: Edit, field: str) -> list[str]:
    """The anchor's fields from which this one's code can have come."""
    is_python = language_of(field) == "python"
    kinds = ("python",) if is_python else ("html", *SCRIPT_LANGUAGES)
    shrunk = [name for name, change in edit.changes.items() if len(change.after) < len(change.before)]
    return [
        name for name in dict.fromkeys([field, *shrunk]) if name in edit.parent and language_of(name) in kinds
    ]


def _may_come_from_outside(edit: Edit, field: str, old_roles: set[str]) -> bool:
    """A new library may have taken the place of the app's own function, or a tool that of an import."""
    from refine_replay.checks.substance.dangling.scopes import scope_of

    scope = scope_of(edit.output, field)
    if not scope.is_open or field not in edit.parent:
        return False
    if "import" in old_roles:
        return True
    pages = [one for one in scope.fields if one in edit.changes and language_of(one) == "html"]
    return not scope_of(edit.parent, field).is_open or any(
        "<script" in edit.changes[one].added for one in pages
    )


def _undefined(field: str, name: str, line: int) -> Finding:
    return Finding(
        CHECK, "blocker", field, line, f"`{name}` is used here and defined nowhere. Define or import it."
    )


def _blamed(edit: Edit, finding: Finding, name: str) -> Finding:
    """A definition that went to another file, or whose file is still there, is out of reach but not lost."""
    changes = edit.changes.values()
    if any(declares(one.after, name) for one in changes) or not any(name in one.removed for one in changes):
        return finding
    message = f"The edit removes `{name}`, which is still used here. Restore it."
    return replace(finding, check=REMOVED_IN_USE, message=message)
