"""Where an import leads, and whether a file that a version lacks is really missing or only not recorded."""

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.project import Project

_BUILT_OR_INSTALLED = lazy_pattern(
    r"(?:^|/)(?:node_modules|dist|build|out|vendor|attached_assets|\.(?!(?:env|\w+rc)$)[\w-]+|_*generated_*|[$+]types)(?:/|$)"
    r"|[._](?:gen|generated|min|bundle|pb2|pb2_grpc)(?:\.|$)|(?:^|/)_version\.py$"
)
_ASSET = lazy_pattern(
    r"\.(?:png|jpe?g|gif|webp|avif|ico|svg|mp[34]|wav|ogg|webm|woff2?|[ot]tf|pdf|wasm|glb)$", re.I
)


class Target(NamedTuple):
    """`field` is the file for `local`, and the path that was looked for if `missing`.

    An `unknown` one has that path too if nothing is there, and configuration that cannot be read may lead elsewhere.
    """

    kind: Literal["local", "package", "missing", "unknown"]
    field: str = ""


PACKAGE = Target("package")
UNKNOWN = Target("unknown")


def absent(project: Project, path: str, *other_names: str) -> Target:
    """What git is told to ignore, under this name or another, may well be on the author's disk."""
    if f"{path}/".startswith(("../", "/")) or _BUILT_OR_INSTALLED.search(path) or project.is_lone_file:
        return UNKNOWN
    if _ASSET.search(path) and not project.of_paths(_records_binaries):
        return UNKNOWN
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        if text := project.text(posixpath.join(folder, ".gitignore")):
            names = (name.removeprefix(folder).lstrip("/") for name in (path, *other_names))
            if any(map(_ignored_by(text), names)):
                return UNKNOWN
    return Target("missing", path)


def doubted(target: Target) -> Target:
    return Target("unknown", target.field) if target.kind == "missing" else target


def _records_binaries(project: Project) -> bool:
    return any(_ASSET.search(name) and not name.endswith(".svg") for name in project.fields)


@lru_cache(maxsize=32)
def _ignored_by(text: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(text.removeprefix("\ufeff").splitlines()).match_file
    except (ValueError, re.error):  # What such a file ignores is not known.
        return lambda _: True
