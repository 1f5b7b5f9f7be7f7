"""Which file an import leads to, by the rules of TypeScript, Vite, Node, browsers and Python."""

from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import Import, imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import python, web
from refine_replay.syntax.resolution.targets import Target


def resolve(project: Project, field: str, imported: Import) -> Target:
    """A Python folder with no `__init__.py` is `local` under its own path, which is no field."""
    rules = python if family_of(field) == "python" else web
    return project.derived(rules.resolve, field, imported.source, imported.kind)


def imported_files(project: Project, field: str) -> list[str]:
    """The files that this one imports or loads. In Python, `from package import module` counts for both."""
    found = []
    for imported in project.summary(imports_of, field):
        if (target := resolve(project, field, imported)).kind == "local":
            found.append(target.field)
            if family_of(field) == "python":
                found += [python.submodule(project, target.field, name) or "" for name in imported.names]
    return [one for one in dict.fromkeys(found) if one in project]
