"""Which field a path in an answer names."""

import posixpath
import re
from collections.abc import Collection

from refine_replay.model.fields import CORE_FIELDS

_FILE_NAME = re.compile(r"(?:[^\s:*?\"<>|`]*[./][\w+-]+|Dockerfile|Makefile|Procfile|Gemfile|LICENSE)")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def is_field_name(name: str, known: Collection[str]) -> bool:
    return name in known or name in CORE_FIELDS or (len(name) < 250 and bool(_FILE_NAME.fullmatch(name)))


def field_names(paths: Collection[str], known: Collection[str]) -> dict[str, str]:
    """Tools name files by absolute paths, so the project's root is found from the fields that there are."""
    names = {path: path if path in known or not path else _tidied(path) for path in paths}
    absolute = [name for name in names.values() if name not in known and _ABSOLUTE.match(name)]
    if not absolute:
        return names
    folders = {name[:at] for name in known for at, character in enumerate(name) if character == "/"}

    def fit(root: str) -> tuple[int, int]:
        inside = [name.removeprefix(root) for name in absolute if name.startswith(root)]
        nested = sum(name in known or name.split("/")[0] in folders for name in inside if "/" in name)
        return nested + sum(name in known for name in inside), -len(root)

    roots = {name[: at + 1] for name in absolute for at, character in enumerate(name) if character == "/"}
    root = max(sorted(roots), key=fit)
    return {path: name if name in known else name.removeprefix(root) for path, name in names.items()}


def _tidied(path: str) -> str:
    return posixpath.normpath(path.strip().replace("\\", "/"))
