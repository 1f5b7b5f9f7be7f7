"""Framework: a rival of the scaffold's framework is imported into it."""

import re
from collections.abc import Iterator

from refine_replay.checks.faults import Fault
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.manifests import manifest_folder, package_of, python_requirements
from refine_replay.syntax.modules import Import, imports_of
from refine_replay.syntax.paths import is_app_code
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import resolve
from refine_replay.syntax.values import calls, find

_PYTHON_FRAMEWORKS = {"fastapi": "FastAPI", "flask": "Flask", "django": "Django"}
_PYTHON_RIVAL = re.compile(r"(fastapi|flask)(?:\.|$)|(django)\.(?:http|urls|shortcuts|views)")
# A package that is imported though not declared, and the scaffolds in which it cannot work.
_SCRIPT_RIVALS = {
    "next": ("vite", "react-scripts"),
    "react-router-dom": ("next", "wouter"),
    "vue": ("react",),
    "react": ("vue", "svelte"),
    "fastify": ("express",),
    "koa": ("express",),
    "express": ("fastify", "koa"),
}
_BRIDGES = ("WSGIMiddleware", "WsgiToAsgi", "a2wsgi")


class RivalFramework(Fault, frozen=True):
    check = "framework"
    rival: str
    scaffold: str

    def sentence(self) -> str:
        return f"This imports {self.rival} into an app built on {self.scaffold}. Write it with {self.scaffold} instead."


def rivals_in(project: Project, field: str) -> Iterator[RivalFramework]:
    """At the first import of each."""
    found: dict[tuple[str, str], Import] = {}
    for imported in project.summary(imports_of, field):
        pair = (_python_rival if family_of(field) == "python" else _script_rival)(project, field, imported)
        is_needed = imported.kind in ("static", "dynamic")
        if pair and is_needed and resolve(project, field, imported).kind == "package":
            found.setdefault(pair, imported)
    for (rival, scaffold), imported in found.items():
        line = project.facts(field).line_at(imported.span.start)
        yield RivalFramework(field, line, rival, scaffold)


def _script_rival(project: Project, field: str, imported: Import) -> tuple[str, str] | None:
    rival = imported.source.partition("/")[0]
    package = package_of(project, field) if rival in _SCRIPT_RIVALS else None
    if package is None or package.is_library or rival in package.versions:
        return None
    scaffold = next((name for name in _SCRIPT_RIVALS[rival] if name in package.versions), None)
    # A shim in a bundler's configuration may stand for it.
    configs = (one for one in project.fields if re.search(r"(?:^|/)(?:vite|next|webpack)\.config\.", one))
    texts = (text for one in configs for text in find(project.facts(one), "string", rival))
    named = (text.name for text in texts if not text.inside("import"))
    return (
        (rival, scaffold) if scaffold and not any(name.partition("/")[0] == rival for name in named) else None
    )


def _python_rival(project: Project, field: str, imported: Import) -> tuple[str, str] | None:
    """The scaffold is the one framework that the manifests require or, failing that, that an app is created with."""
    if not (found := _PYTHON_RIVAL.match(imported.source)):
        return None
    required = python_requirements(project, field)
    declared = {one.name for one in required} & _PYTHON_FRAMEWORKS.keys()
    if declared == {rival := found[1] or found[2]}:
        return None
    folder = max((manifest_folder(one.field) for one in required), key=len, default="")
    files = (one for one in project.in_family("python") if one.startswith(folder) and is_app_code(one))
    created = {framework for one in files for framework in project.summary(_creates, one)}
    # With no app of its own, the project is a library, which may serve several frameworks.
    if not created or "" in created:
        return None
    own = project.summary(_creates, field)[:1]
    scaffold = min(declared if len(declared) == 1 else created if len(created) == 1 else own, default=rival)
    return (_PYTHON_FRAMEWORKS[rival], _PYTHON_FRAMEWORKS[scaffold]) if scaffold != rival else None


def _creates(facts: Facts) -> list[str]:
    """An empty name stands for a bridge, with which two frameworks do work together."""
    if any(find(facts, "name", *_BRIDGES)):
        return [""]
    is_django = any(find(facts, "string", "DJANGO_SETTINGS_MODULE"))
    return ["django"] if is_django else [call.name.lower() for call in calls(facts, "FastAPI", "Flask")]
