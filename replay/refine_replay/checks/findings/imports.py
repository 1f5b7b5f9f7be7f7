"""Imports of a file, module or export that the app does not ship."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.modules import Import, read_module
from refine_replay.model.verdicts import Finding, Severity

CHECK = "local-imports"


class Unmet(NamedTuple):
    """An import in `field` that leads nowhere or, with a `name`, to a `target` that lacks it."""

    field: str
    imported: Import
    target: str
    name: str | None = None


def unmet_imports(project: Project, field: str) -> Iterator[Unmet]:
    for imported in project.module(field).needs:
        if imported.kind == "optional":
            continue
        target = project.resolve(field, imported)
        if target.kind == "missing" and imported.kind != "member":
            yield Unmet(field, imported, target.field)
        elif target.kind == "local" and not (imported.kind == "member" and _is_hidden(project, target.field)):
            for name in imported.names:
                if name != "*" and not may_export(project, target.field, name):
                    from refine_replay.checks.substance.debris import is_malformed

                    if not is_malformed(project, target.field):
                        yield Unmet(field, imported, target.field, name)


def _is_hidden(project: Project, module: str) -> bool:
    """Whether a Python package may offer something else under its module's name."""
    folder, name = posixpath.split(module.removesuffix("/__init__.py").removesuffix(".py"))
    package = posixpath.join(folder, "__init__.py")
    if package not in project:
        return False
    exports = project.module(package).exports
    return exports is None or name in exports or bool(project.module(package).forwards)


def may_export(project: Project, field: str, name: str) -> bool:
    """False only where it is sure that neither the file nor any that it forwards has the name."""
    if field not in project or field.endswith("__init__.py"):
        from refine_replay.checks.project.python_paths import module_at

        if module_at(project, posixpath.join(field.removesuffix("__init__.py"), name)) or name.startswith(
            "__"
        ):
            return True
        if field not in project:
            return False
    pending, seen = [field], {field}
    while pending:
        field = pending.pop()
        module = project.module(field)
        if module.exports is None or name in module.exports or not isinstance(project.fields[field], str):
            return True
        for forward in module.forwards if name != "default" else ():
            target = project.resolve(field, forward)
            if target.kind != "local":
                return True
            if target.field not in seen:
                seen.add(target.field)
                pending.append(target.field)
    return False


def as_finding(project: Project, unmet: Unmet) -> Finding:
    source = unmet.imported.source
    if unmet.name is None:
        verb = "loads" if unmet.imported.kind in ("tag", "style") else "imports"
        message = f"This {verb} `{source}`, which the app does not have. Add the file, or correct the path."
    else:
        what = "a default export" if unmet.name == "default" else f"`{unmet.name}`"
        verb = "uses" if unmet.imported.kind == "member" else "imports"
        message = f"This {verb} {what} from `{source}`, which has none. Export it, or correct the import."
    severity: Severity = (
        "warning" if _is_erased(project, unmet) or _is_only_looks(project, unmet) else "blocker"
    )
    return Finding(CHECK, severity, unmet.field, unmet.imported.line, message)


def _is_only_looks(project: Project, unmet: Unmet) -> bool:
    """A browser goes on without a style sheet. A bundler does not."""
    is_bundled = (
        unmet.field.endswith(".css")
        and "src/" in unmet.field
        and project.nearest(unmet.field, "package.json")
    )
    return unmet.imported.kind == "style" and not is_bundled


def _is_erased(project: Project, unmet: Unmet) -> bool:
    """A bundler drops an import that only types use, so the app starts all the same."""
    if unmet.imported.kind == "type" or unmet.field.endswith(".d.ts"):
        return True
    if language_of(unmet.field) not in ("typescript", "tsx") or not unmet.imported.names:
        return False
    names = [unmet.name] if unmet.name else unmet.imported.names
    if not all(name[0].isupper() for name in names):
        return False
    roles = {role for name in names for role in project.fact(_roles_of_imports, unmet.field).get(name, ())}
    return "type" in roles and roles <= {"type", "import", "other"}


def _roles_of_imports(field: str, text: str) -> dict[str, set[str]]:
    from refine_replay.checks.substance.dangling.occurrences import occurrences

    imported = (name for one in read_module(field, text).imports for name in one.names)
    roles: dict[str, set[str]] = {}
    for one in occurrences(field, text, frozenset(name for name in imported if name[0].isupper())):
        roles.setdefault(one.name, set()).add(one.role)
    return roles
