"""Framework: a rival of the scaffold's framework is imported into it."""

import re
from collections.abc import Iterator

from refine_replay.checks.findings.reading.addresses import NOT_THE_APP
from refine_replay.checks.findings.reading.manifests import (
    manifest_folder,
    python_requirements,
    script_packages,
)
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding

CHECK = "framework"
PYTHON_FRAMEWORKS = {"fastapi": "FastAPI", "flask": "Flask", "django": "Django"}
# A package that is imported though not declared, and the scaffolds in which it cannot work.
SCRIPT_RIVALS = {
    "next": ("vite", "react-scripts"),
    "react-router-dom": ("next", "wouter"),
    "vue": ("react",),
    "react": ("vue", "svelte"),
    "fastify": ("express",),
    "koa": ("express",),
    "express": ("fastify", "koa"),
}

_PYTHON_RIVAL = re.compile(r"(fastapi|flask)(?:\.|$)|(django)\.(?:http|urls|shortcuts|views)")
_CREATES_APP = re.compile(r"^\s{0,16}\w++\s*+=\s*+(?:\w+\.)?(FastAPI|Flask)\(", re.M)
_NEEDED = ("static", "dynamic")
_BRIDGES = ("WSGIMiddleware", "WsgiToAsgi", "a2wsgi")


def find(project: Project, field: str) -> Iterator[Finding]:
    for rival, (scaffold, line) in rivals_in(project, field).items():
        message = f"This imports {rival} into an app built on {scaffold}. Write it with {scaffold} instead."
        yield Finding(CHECK, "blocker", field, line, message)


def rivals_in(project: Project, field: str) -> dict[str, tuple[str, int]]:
    """Each rival that a file imports, with the scaffold and the line of the first such import."""
    rivals = _python_rivals if language_of(field) == "python" else _script_rivals
    return {} if NOT_THE_APP.search(field) else dict(reversed(list(rivals(project, field))))


def _script_rivals(project: Project, field: str) -> Iterator[tuple[str, tuple[str, int]]]:
    declared = script_packages(project, field) or frozenset()
    for imported in project.module(field).imports if declared else ():
        rival = imported.source.partition("/")[0]
        scaffold = next((name for name in SCRIPT_RIVALS.get(rival, ()) if name in declared), None)
        is_suspect = scaffold and rival not in declared and imported.kind in _NEEDED
        if (
            scaffold
            and is_suspect
            and project.resolve(field, imported).kind == "package"
            and not _is_aliased(project, rival)
        ):
            yield rival, (scaffold, imported.line)


def _is_aliased(project: Project, package: str) -> bool:
    """A shim, in a bundler's config or in a package of another workspace, may stand for it."""
    configs = (
        field for field in project.fields if re.search(r"(?:^|/)(?:vite|next|webpack)\.config\.", field)
    )
    return any(
        re.search(rf"""["']{package}[/"'][^;\n]{{0,40}}(?::|replacement)""", project.text(field))
        for field in configs
    )


def _python_rivals(project: Project, field: str) -> Iterator[tuple[str, tuple[str, int]]]:
    for imported in project.module(field).imports:
        if (found := _PYTHON_RIVAL.match(imported.source)) and imported.kind in _NEEDED:
            rival, scaffold = found[1] or found[2], _python_scaffold(project, field)
            if scaffold and scaffold != rival:
                yield PYTHON_FRAMEWORKS[rival], (PYTHON_FRAMEWORKS[scaffold], imported.line)


def _python_scaffold(project: Project, field: str) -> str | None:
    """The one framework that the manifests require or, failing that, that an app is created with."""
    required = python_requirements(project, field)
    declared = {each.name for each in required} & PYTHON_FRAMEWORKS.keys()
    folder = max((manifest_folder(each.field) for each in required), key=len, default="")
    created = project.derived(_apps_created, folder)
    if None in created:
        return None
    own = project.fact(_creates, field)
    candidates = declared if len(declared) == 1 else created if len(created) == 1 else set(own[:1])
    return next(iter(candidates), None)


def _apps_created(project: Project, folder: str) -> set[str | None]:
    files = (field for field in project.in_language("python") if field.startswith(folder))
    return {framework for field in files for framework in project.fact(_creates, field)}


def _creates(field: str, text: str) -> tuple[str | None, ...]:
    """None stands for a bridge, with which two frameworks do work together."""
    if any(bridge in text for bridge in _BRIDGES):
        return (None,)
    return (
        ("django",)
        if "DJANGO_SETTINGS_MODULE" in text
        else tuple(name.lower() for name in _CREATES_APP.findall(text))
    )
