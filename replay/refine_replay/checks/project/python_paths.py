"""Which file a Python import leads to."""

import posixpath
import sys

from refine_replay.checks.project.modules import PACKAGE, UNKNOWN, Import, Target
from refine_replay.checks.project.shipping import absent
from refine_replay.checks.project.view import Project

_ENDINGS = ("/__init__.py", ".py", ".pyi", ".pyx")
_USUAL_APP_FOLDERS = ("app", "src", "backend", "server", "api", "routers", "routes", "models", "services")


def resolve(project: Project, field: str, imported: Import) -> Target:
    """A folder with no `__init__.py` is `local`, under its own path."""
    dotted = imported.source.lstrip(".")
    steps = dotted.split(".") if dotted else []
    if level := len(imported.source) - len(dotted):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(field), *[".."] * (level - 1), *steps))
        return module_at(project, path) or absent(project, f"{path}.py")
    if steps[0] in sys.stdlib_module_names:
        return PACKAGE
    roots = [root for root in _roots(field) if _is_own(project, field, posixpath.join(root, steps[0]))]
    for root in roots:
        if found := module_at(project, posixpath.join(root, *steps)):
            return found
    if roots and "sys.path" not in project.text(field):
        return absent(project, posixpath.join(roots[0], *steps) + ".py")
    if project.named(f"{'/'.join(steps)}.py", f"{'/'.join(steps)}/__init__.py"):
        return UNKNOWN  # it depends on how the app is started
    return UNKNOWN if roots else PACKAGE


def module_at(project: Project, path: str) -> Target | None:
    for ending in _ENDINGS:
        if (field := (path + ending).removeprefix("./")) in project:
            return Target("local", field)
    return Target("local", path) if path == "." or path in project.folders else None


def _roots(field: str) -> list[str]:
    """Any folder above a file may be the one that Python is started in."""
    steps = field.split("/")[:-1]
    return [*("/".join(steps[:count]) for count in range(len(steps), -1, -1)), "src"]


def _is_own(project: Project, field: str, path: str) -> bool:
    """Whether this top-level name is the app's. A folder such as `alembic` hides no installed package."""
    folder, name = posixpath.split(path)
    if folder and f"{folder}/__init__.py" in project and name not in _USUAL_APP_FOLDERS:
        return False  # app/celery.py is app.celery, not celery
    if f"{path}.py" in project:
        return f"{path}.py" != field
    return f"{path}/__init__.py" in project or (name in _USUAL_APP_FOLDERS and path in project.folders)
