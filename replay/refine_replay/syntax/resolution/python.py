"""Which file a Python import leads to. Any folder above a file may be the one that Python is started in."""

import posixpath
import re

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.known import known_names
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution.targets import PACKAGE, UNKNOWN, Target, absent, doubted

_ENDINGS = ("/__init__.py", ".py", ".pyi", ".pyx")
_USUAL_APP_FOLDERS = ("app", "src", "backend", "server", "api", "routers", "routes", "models", "services")
_ENTRY_POINTS = ("main.py", "app.py", "server.py", "manage.py", "run.py")
_MANIFEST = lazy_pattern(r"(?:requirements[^/]*\.(?:txt|in)|pyproject\.toml|Pipfile|setup\.cfg)$")


def resolve(project: Project, field: str, source: str, _kind: str) -> Target:
    dotted = source.lstrip(".")
    steps = dotted.split(".") if dotted else []
    if level := len(source) - len(dotted):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(field), *[".."] * (level - 1), *steps))
        return _module_at(project, path) or _absent(project, path)
    if not steps or steps[0] in known_names("python_modules"):
        return PACKAGE
    above = field.split("/")[:-1]
    roots = [*("/".join(above[:count]) for count in range(len(above), -1, -1)), "src"]
    roots = [root for root in roots if _is_own(project, field, root, steps[0])]
    for root in roots:
        if found := _module_at(project, posixpath.join(root, *steps)):
            return found
    path = "/".join(steps)
    is_elsewhere = project.named(f"{path}.py", f"{path}/__init__.py")
    if roots:
        target = _absent(project, posixpath.join(roots[0], path))
        return doubted(target) if is_elsewhere or "sys.path" in project.text(field) else target
    return UNKNOWN if is_elsewhere and not is_installed(project, steps[0]) else PACKAGE


def _absent(project: Project, path: str) -> Target:
    """A module may be compiled from another language."""
    is_built = posixpath.basename(path)[:1] == "_" and project.named("setup.py", "Cargo.toml", "meson.build")
    beside = (one for one in project.fields if one.startswith(f"{path}."))
    if is_built or any(one.endswith((".c", ".cpp", ".so", ".pyd")) for one in beside):
        return UNKNOWN
    return absent(project, f"{path}.py", f"{path}/")


def submodule(project: Project, package: str, name: str) -> str | None:
    """The file or folder that `from package import name` can load. `package` is what `resolve` gave."""
    if package in project and not package.endswith("__init__.py"):
        return None
    found = _module_at(project, posixpath.join(package.removesuffix("__init__.py"), name))
    return found.field if found else None


def is_installed(project: Project, name: str) -> bool:
    """Whether Python itself, or a word in the app's requirements, has this top-level name."""
    return name in known_names("python_modules") or name.lower() in project.derived(_required_words)


def _required_words(project: Project) -> set[str]:
    texts = (project.text(field) for field in project.fields if _MANIFEST.search(field))
    listed = r"""(?mi)(?:^|[\[,]\s*["']|^\s+["'])(?:python-)?([a-z][\w.-]*)"""
    return {word.lower().replace("-", "_") for text in texts for word in re.findall(listed, text)}


def _module_at(project: Project, path: str) -> Target | None:
    for ending in _ENDINGS:
        if (field := (path + ending).removeprefix("./")) in project:
            return Target("local", field)
    return Target("local", path) if path == "." or path in project.folders else None


def _is_own(project: Project, field: str, root: str, name: str) -> bool:
    """Whether this top-level name is the app's. A folder such as `alembic` hides no installed package."""
    path = posixpath.join(root, name)
    if name in _USUAL_APP_FOLDERS and path in project.folders:
        return any(one.startswith(f"{path}/") and one.endswith(".py") for one in project.fields)
    if f"{path}.py" == field or not (f"{path}.py" in project or f"{path}/__init__.py" in project):
        return False
    if root in ("", "src"):
        return True
    # app/celery.py is app.celery, not celery.
    wraps_it = any(one.source.partition(".")[0] == name for one in project.summary(imports_of, f"{path}.py"))
    return not (wraps_it or is_installed(project, name) or project.derived(_is_package, root))


def _is_package(project: Project, folder: str) -> bool:
    """Whether a folder's files are reached through its name, rather than run where they lie."""
    if any(f"{folder}/{name}" in project for name in _ENTRY_POINTS):
        users = [f"{folder}/{name}" for name in _ENTRY_POINTS if f"{folder}/{name}" in project]
    elif f"{folder}/__init__.py" in project:
        return True
    else:
        users = project.in_family("python")
    name = posixpath.basename(folder)
    return any(
        name in one.source.split(".") or (one.source.startswith(".") and posixpath.dirname(user) == folder)
        for user in users
        for one in project.summary(imports_of, user)
    )
