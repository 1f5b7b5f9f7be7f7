"""Addresses that are only partly known, and the route patterns that they may match."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from refine_replay.checks.project import Project

HOLE = "\0"  # stands for text that is known only when the app runs
ANYTHING = "*"
NOT_THE_APP = re.compile(
    r"(?:^|/)(?:__tests__|__mocks__|tests?|e2e|cypress)/|\.(?:test|spec|stories|d)\.|(?:^|/)test_"
)

_REST = re.compile(r"\*|\.\.\.|[:<]path[:}]|^:.*[+(]")
_PARAMETER = re.compile(r"[:{<\[(\0]")
_OPTIONAL = re.compile(r"\?$|^\{:")


class Piece(NamedTuple):
    """`text` is None if unknown. `name` is the variable that it came from, if any."""

    text: str | None
    name: str = ""


Address: TypeAlias = tuple[Piece, ...]


def spelled(address: Address) -> str:
    return "".join(HOLE if piece.text is None else piece.text for piece in address)


def shown(path: str) -> str:
    return path.replace(HOLE, "…")[:200]


def joined(*paths: str) -> str:
    return "/" + "/".join(filter(None, (path.strip("/") for path in paths)))


def without_query(path: str) -> str:
    return re.split("[?#]", path, maxsplit=1)[0]


def is_file(project: Project, path: str) -> bool:
    """Whether the address names a file, which a server can publish without a route."""
    return "." in path.rpartition("/")[2] or any(
        folder == f"public{path}" or folder.endswith(f"/public{path}")
        for folder in project.derived(_public_folders)
    )


def _public_folders(project: Project) -> list[str]:
    return [folder for folder in project.folders if "public/" in folder]


def is_catch_all(pattern: str) -> bool:
    steps = _steps(pattern)
    return len(steps) == 1 and _REST.search(steps[0]) is not None


def matches(pattern: str, path: str) -> bool:
    """Whether the path can match a route of React Router, Next.js, Express, FastAPI or Flask.

    A hole in the path stands for one step, or at its end for any number. `*` in the pattern stands for any.
    """
    start, known = _fixed_start(pattern), _known_start(path)
    if not (known.startswith(start) or (HOLE in path and start.startswith(known))):
        return False  # as most do: every address is tried on every route
    given = _steps(path.lower())
    reached = {0}  # how many of the given steps the pattern so far can have used
    for step in _steps(pattern.lower().replace("{/", "/{")):
        if len(given) in reached and given and given[-1].endswith(HOLE):
            return True
        if _REST.search(step):
            reached = set(range(min(reached), len(given) + 1))
            continue
        is_free = _PARAMETER.search(step) is not None
        onward = {
            at + 1 for at in reached if at < len(given) and (is_free or _fits(step.rstrip("?"), given[at]))
        }
        reached = onward | reached if _OPTIONAL.search(step) else onward
        if not reached:
            return False
    return len(given) in reached


@lru_cache(maxsize=4096)
def _fixed_start(pattern: str) -> str:
    """The steps before the first that can vary, each with a closing slash."""
    steps = _steps(pattern.lower().replace("{/", "/{"))
    return "".join(f"{step}/" for step in takewhile(re.compile(r"[\w-]+").fullmatch, steps))


@lru_cache(maxsize=64)
def _known_start(path: str) -> str:
    return "".join(f"{step}/" for step in _steps(path.lower())).partition(HOLE)[0]


def _fits(step: str, given: str) -> bool:
    known, hole, _ = given.partition(HOLE)
    return step.startswith(known) if hole else step == given


def _steps(path: str) -> list[str]:
    return [step for step in path.split("/") if step]
