"""Which file a script's import leads to."""

import posixpath

from refine_replay.checks.project.modules import PACKAGE, UNKNOWN, Import, Target
from refine_replay.checks.project.view import Project


def resolve(project: Project, field: str, imported: Import) -> Target:
    source = imported.source
    if source.startswith("."):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(field), source))
    elif source.startswith("@/"):
        path = f"src/{source[2:]}"
    else:
        return PACKAGE
    for stem in (path, f"{path}/index"):
        for ending in ("", ".ts", ".tsx", ".js", ".jsx"):
            if stem + ending in project:
                return Target("local", stem + ending)
    return UNKNOWN
