"""Addresses that are only partly known, and the route patterns that they may match."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from refine_replay.checks.thresholds import MOST_ADDRESS_STEPS
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import Value

HOLE = "\0"  # Stands for text that is known only when the app runs.
ANYTHING = "*"

_REST = re.compile(r"\*|\.\.\.|[:<]path[:}]|^:.*[+(]")
_PARAMETER = re.compile(r"[:{<\[(\0]")
_OPTIONAL = re.compile(r"\?$|^\{:")


class Piece(NamedTuple):
    """`text` is None if unknown. `name` is the variable that it came from, if any."""

    text: str | None
    name: str = ""


Address: TypeAlias = tuple[Piece, ...]


def address_of(value: Value | None) -> Address:
    """A setting with a default, such as `env.API || "/api"`, counts as its default."""
    found, pending = [], list[tuple[str | Value | None, str]]([(value, "")])
    for _ in range(MOST_ADDRESS_STEPS):
        term, name = pending.pop()
        if not isinstance(term, Value):
            found.append(Piece(term, name))
        elif term.terms:
            pending += [(inner, name) for inner in reversed(term.terms)]
        elif term.resolved is not term:
            pending.append((term.resolved, term.name))
        elif term.kind == "operation" and term.name in ("||", "??") and "env" in term.parts[0].words.split():
            pending.append((term.parts[-1], name))
        else:
            found.append(Piece(None, term.dotted if term.kind == "name" or not name else name))
        if not pending:
            return tuple(found)
    return (*found, Piece(None))


def spelled(address: Address) -> str:
    return "".join(HOLE if piece.text is None else piece.text for piece in address)


def shown(path: str) -> str:
    return path.replace(HOLE, "…")[:200]


def joined(*paths: str) -> str:
    return "/" + "/".join(filter(None, (path.strip("/") for path in paths)))


def without_query(path: str) -> str:
    return re.split("[?#]", path, maxsplit=1)[0]


def is_path(address: str) -> bool:
    return address.startswith("/") and not address.startswith("//")


def is_file(project: Project, path: str) -> bool:
    """Whether the address names a file, which a server can publish without a route."""
    if "." in path.rpartition("/")[2]:
        return True
    path = path.rstrip("/")
    names = (f"/public{path}", f"{path}/index.html", f"{path}.html")
    return any(f"/{field}".endswith(names) and "templates/" not in field for field in project.fields)


def is_catch_all(pattern: str) -> bool:
    steps = _steps(pattern)
    return len(steps) == 1 and _REST.search(steps[0]) is not None


def matches(pattern: str, path: str) -> bool:
    """Whether the path can match a route of React Router, Next.js, Express, FastAPI or Flask.

    A hole in the path stands for one step, or at its end for any number. `*` in the pattern stands for any.
    """
    start, known = _fixed_start(pattern), _known_start(path)
    if not (known.startswith(start) or (HOLE in path and start.startswith(known))):
        return False  # Most do not, and every address is tried on every route.
    given = _steps(path)
    reached = {0}  # How many of the given steps the pattern so far can have used.
    for step in _steps(pattern):
        if len(given) in reached and given and given[-1].endswith(HOLE):
            return True
        if _REST.search(step):
            reached = set(range(min(reached), len(given) + 1))
            continue
        is_free = _PARAMETER.search(step) is not None
        onward = {
            at + 1 for at in reached if at < len(given) and (is_free or _fits(step.rstrip("?"), given[at]))
        }
        if not (reached := onward | reached if _OPTIONAL.search(step) else onward):
            return False
    return len(given) in reached


@lru_cache(maxsize=4096)
def _fixed_start(pattern: str) -> str:
    """The steps before the first that can vary, each with a closing slash."""
    return "".join(f"{step}/" for step in takewhile(re.compile(r"[\w-]+").fullmatch, _steps(pattern)))


@lru_cache(maxsize=64)
def _known_start(path: str) -> str:
    return "".join(f"{step}/" for step in _steps(path)).partition(HOLE)[0]


def _fits(step: str, given: str) -> bool:
    known, hole, _ = given.partition(HOLE)
    return step.startswith(known) if hole else step == given


def _steps(path: str) -> list[str]:
    return [step for step in path.lower().replace("{/", "/{").split("/") if step]
