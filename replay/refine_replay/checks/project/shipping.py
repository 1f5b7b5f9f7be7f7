"""Whether a file that a version lacks is really missing, or only not recorded."""

import posixpath
import re
from fnmatch import fnmatchcase

from refine_replay.checks.project.modules import UNKNOWN, Target
from refine_replay.checks.project.view import Project

_BUILT_OR_INSTALLED = re.compile(
    r"(?:^|/)(?:node_modules|dist|build|out|vendor|attached_assets|\.(?!(?:env|\w+rc)$)[\w-]+|_*generated_*|[$+]types)(?:/|$)"
    r"|[._](?:gen|generated|min|bundle|pb2|pb2_grpc)(?:\.|$)|(?:^|/)_version\.py$"
)
_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|ico|svg|mp[34]|wav|ogg|webm|woff2?|[ot]tf|pdf|wasm|glb)$", re.I
)


def absent(project: Project, path: str) -> Target:
    is_outside = path.startswith(("../", "/")) or path == ".."
    if is_outside or _BUILT_OR_INSTALLED.search(path) or project.is_lone_file or _is_ignored(project, path):
        return UNKNOWN
    if _ASSET.search(path) and not project.derived(_records_binaries):
        return UNKNOWN
    return Target("missing", path)


def _records_binaries(project: Project) -> bool:
    return any(_ASSET.search(name) and not name.endswith(".svg") for name in project.fields)


def _is_ignored(project: Project, path: str) -> bool:
    """What git is told to ignore may well be on the author's disk."""
    if not (ignore_file := project.nearest(path, ".gitignore")):
        return False
    steps = path.removeprefix(ignore_file.removesuffix(".gitignore")).split("/")
    names = {*steps, *("/".join(steps[:count]) for count in range(2, len(steps) + 1))}
    patterns = [line.strip().strip("/") for line in project.text(ignore_file).splitlines()]
    patterns += [
        posixpath.splitext(one)[0] for one in patterns if one.endswith((".js", ".ts")) and "*" not in one
    ]
    return any(fnmatchcase(name, pattern) for pattern in patterns if pattern for name in names)
