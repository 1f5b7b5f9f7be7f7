"""Forms: a base URL and a path joined with no slash, and a create form that updates the id `new`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.app.addresses import HOLE, matches, shown, spelled, without_query
from refine_replay.checks.lint.app.links import read_links
from refine_replay.checks.lint.app.pages import app_folder, front_ends, pages_of
from refine_replay.checks.lint.app.requests import requests_of
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import Value, calls, find

_NEW = ('"new"', "'new'", "`new`")
_BASE_URL = re.compile(r"https?://[^?#]*\w|/(?:[\w/-]*/)?(?:api|v\d+)")
_BASE_NAME = re.compile(r"url|base|api|host|server|endpoint|root|origin|backend", re.I)
_CREATES = re.compile(r"post|creat|\bnew\b", re.I)
_TELLS_NEW_APART = ("isNew", "isCreat", "isNaN", "Number(", "parseInt(", "typeof id")


class MissingSlash(Fault, frozen=True):
    check = "forms"
    base: str
    address: str

    def sentence(self) -> str:
        return f"{self.base} and the path are joined with no slash, which gives {self.address}. Put a / between them."


class UpdateOfNew(Fault, frozen=True):
    """`variable` holds the id, unless that is written out. `opened_at` is the link that gives it that value."""

    check = "forms"
    variable: str = ""
    opened_at: str = ""

    def sentence(self) -> str:
        who = f"Opened at {self.opened_at}, this form" if self.opened_at else "This form"
        when = f"When {self.variable} is `new`, create" if self.variable else "Create"
        return f"{who} sends an update to the id `new`, which no record has. {when} the record with POST."


def in_requests(project: Project, field: str) -> Iterator[Fault]:
    for request in requests_of(project, field):
        path = without_query(spelled(request.address)).rstrip("/")
        for base, rest in pairwise(request.address[:2]):
            is_base = _BASE_NAME.search(base.name) and _BASE_URL.fullmatch(base.text or "")
            if is_base and (rest.text or "")[:1].isalpha():
                address = shown(without_query(spelled(request.address)))
                yield MissingSlash(field, request.line, base.name, address)
        if request.method in ("PUT", "PATCH") and path.endswith("/new"):
            yield UpdateOfNew(field, request.line)
        elif request.method in ("PUT", "PATCH") and path.endswith(HOLE):
            last = next(
                piece.name for piece in reversed(request.address) if piece.text is None or HOLE in piece.text
            )
            if last in project.summary(_unguarded_parameters, field) and (
                link := _opened_as_new(project, field)
            ):
                yield UpdateOfNew(field, request.line, last, shown(link))


def _knows_new(facts: Facts) -> bool:
    """Whether it looks out for `new`, by comparing with it."""
    tests = (one for one in find(facts, None, "new", "NEW") if one.kind in ("operation", "call", "other"))
    tests = (one for one in tests if not one.name.startswith(("set", "useState", "navigate")))
    return any((part.string or "").strip("/") == "new" for test in tests for part in test.parts)


def _unguarded_parameters(facts: Facts) -> list[str]:
    holders = (call.parent for call in calls(facts, "useParams") if call.parent)
    found = [name for holder in holders for name in holder.parts[0].words.split()]
    return [] if not found or facts.holds(_TELLS_NEW_APART) or _knows_new(facts) else found


def _opened_as_new(project: Project, field: str) -> str | None:
    """A link that ends in `new` and reaches this file's page, for want of a route of its own."""
    folder = app_folder(project, field)
    components = {one.name for one in project.facts(field).declarations if one.name[:1].isupper()}
    pages = [page for page in project.derived(pages_of, folder) if not page.is_fallback]
    own = [page for page in pages if (page.field, page.shows) == (field, "page")]
    own += [page for page in pages if not components.isdisjoint(page.shows.split())]
    scripts = project.of_paths(front_ends).get(folder, []) if own else []
    for path in (link.path for script in scripts for link in project.summary(read_links, script)):
        reached = [page for page in pages if path.endswith("/new") and matches(page.pattern or "", path)]
        if reached and all(page in own and not (page.pattern or "").endswith("/new") for page in reached):
            return path
    return None


def in_state(project: Project, field: str) -> Iterator[Fault]:
    for line, variable in project.summary(_updates_of_new_state, field):
        yield UpdateOfNew(field, line, variable)


def _updates_of_new_state(facts: Facts) -> list[tuple[int, str]]:
    """`setEditingId("new")`, where any truthy `editingId` chooses an update."""
    setters = {
        call.name for call in find(facts, "call", *_NEW) if [one.string for one in call.arguments] == ["new"]
    }
    if not setters:
        return []
    states = (call.parent.parts[0].words.split() for call in calls(facts, "useState") if call.parent)
    found = []
    for name in (state[0] for state in states if state[1:] and state[1] in setters):
        for choice in find(facts, "choice", name):
            condition = choice.parts[0].resolved
            if set(condition.words.split()) - {"Boolean", "null", "undefined"} != {name}:
                continue
            is_negated = condition.name in ("==", "===") or (
                condition.name == "!" and condition.parts[0].name != "!"
            )
            taken = choice.all("alternative" if is_negated else "consequence")
            if any(_updates(value, name) for step in taken for value in step.find()) and _decides_alone(
                choice
            ):
                found.append((choice.line, name))
    return found


def _updates(value: Value, name: str) -> bool:
    if value.kind == "call":
        return bool(re.search("(?i)update|put|patch", value.dotted)) and name in value.words.split()
    return value.kind == "string" and value.name.upper() in ("PUT", "PATCH")


def _decides_alone(choice: Value) -> bool:
    """Whether no other test can choose to create the record, in the same function or in what calls it."""
    function = choice.inside("function") or choice
    others = (one for one in function.find("choice") if one.parts[0].words != choice.parts[0].words)
    is_chosen_here = _CREATES.search(function.words) or not _knows_new(choice.facts)
    return bool(is_chosen_here) and not any(_CREATES.search(other.words) for other in others)
