"""Which file an import leads to, by the rules of TypeScript, Vite, Node, browsers and Python."""

import posixpath

from refine_replay.model.fields import may_hold
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import FAMILIES, Import, exports_of, import_words, imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import python, web
from refine_replay.syntax.resolution.targets import Target


def resolve(project: Project, field: str, imported: Import) -> Target:
    """A Python folder with no `__init__.py` is `local` under its own path, which is no field."""
    rules = python.resolve if family_of(field) == "python" else web.resolve
    target: Target = project.derived(rules, field, imported.source, imported.kind)
    return target


def imported_files(project: Project, field: str) -> list[str]:
    """The files that this one imports or loads. In Python, `from package import module` counts for both."""
    found = []
    for imported in project.summary(imports_of, field):
        if (target := resolve(project, field, imported)).kind == "local":
            found.append(target.field)
            if family_of(field) == "python":
                found += [python.submodule(project, target.field, name) or "" for name in imported.names]
    return [one for one in dict.fromkeys(found) if one in project]


def importers_of(project: Project, fields: set[str]) -> set[str]:
    """The files that may import one of these, also through a file that forwards it."""
    found: set[str] = set()
    while fields:
        words = set()
        for folder, name in map(posixpath.split, fields):
            words.add(stem := name.partition(".")[0])
            if stem in ("index", "__init__") or family_of(name) == "python":
                words |= {posixpath.basename(folder).partition(".")[0], ""}
        everyone = may_hold(project.fields, project.in_family(*FAMILIES), words)
        others = (one for one in everyone if one not in found)
        importers = {one for one in others if not words.isdisjoint(project.summary(import_words, one))}
        found |= importers
        starred = (one for one in importers if "*" in project.text(one))
        fields = {one for one in starred if any(i.forwards for i in project.summary(imports_of, one))}
    return found


def may_export(project: Project, field: str, name: str) -> bool:
    """False only where it is sure that neither the file nor any that it forwards has the name."""
    if (field not in project or family_of(field) == "python") and (
        name[:2] == "__" or python.submodule(project, field, name)
    ):
        return True
    reached = [field] if field in project else []
    for field in reached:
        exports = project.summary(exports_of, field)
        if exports is None or name in exports or not isinstance(project.fields[field], str):
            return True
        for imported in project.summary(imports_of, field) if name != "default" else ():
            if imported.forwards:
                target = resolve(project, field, imported)
                if target.kind != "local" or target.field not in project:
                    return True
                reached += {target.field}.difference(reached)
    return False
