"""Stubs: a route handler that is not implemented, or that only claims success."""

import re
from collections.abc import Iterator

from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.app.backend import METHODS
from refine_replay.checks.lint.app.handlers import Handler, Route, handlers_of
from refine_replay.checks.lint.triggers import words
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import Value, declared

_NOT_IMPLEMENTED = re.compile(
    r"NotImplemented|not (?:yet )?implemented|\b501\b|HTTP_501|(?-i:\bTODO\b(?! (?:API|[aA]pp|[lL]ist)))",
    re.I,
)
_SUCCESS = re.compile(
    r"success(?!\W*false)|\bok\b(?!\W*false)|created|updated|deleted|saved|executed|\bdone\b|^True$|^None$|^$|\b20[014]\b",
    re.I,
)
# For these, an answer is all that is asked.
_NEEDS_NO_WORK = re.compile(
    r"(?<![a-z])(?:health\w*+|ping|\w*beat|status|logs?|(?:log|sign)[_-]?(?:out|off)|\w*hooks?|callback|echo|test"
    r"|debug|track|analytics|report|verify|validate|check|o?auth|favicon)(?![a-z])",
    re.I,
)
_LOGGING = re.compile(r"print|console\.\w+|(?:\w+\.)?log(?:ger|ging)?\.\w+")
_ANSWERING = re.compile(
    r"jsonify|dict|\w*Response|make_response|abort|status|json|send|sendStatus|end|stringify|\w*Error|\w*Exception"
)
_PLAIN_DATA = ("name", "constant", "string", "member", "object", "entry", "list", "return", "raise")
_GUARD = re.compile(r"auth|protect|admin|require|verify|check|valid|cross_origin|limit", re.I)
_ONLY_SUPPLIES = re.compile(rf"\bget_|db|session|user|token|scheme|{_GUARD.pattern}", re.I)
_NEXT_HANDLER = re.compile(r"(?:^|/)app/(.*/)?route\.[jt]s$")


class Stub(Fault, frozen=True):
    check = "stubs"
    method: str
    path: str
    claims_success: bool

    def sentence(self) -> str:
        flaw = "only claims success" if self.claims_success else "is not implemented"
        return f"The handler of {f'{self.method} {self.path}'.strip()} {flaw}. Make it do the work."


def faults_in(project: Project, field: str) -> Iterator[Fault]:
    named = _NEXT_HANDLER.search(field)
    for route, claims_success in project.summary(_next_stubs if named else _stubs, field):
        path = f"/{(named[1] or '').rstrip('/')}" if named else route.pattern or "/"
        if not (named and claims_success and route.method == "POST" and _NEEDS_NO_WORK.search(path)):
            yield Stub(field, route.line, route.method, path, claims_success)


def _next_stubs(facts: Facts) -> list[tuple[Route, bool]]:
    functions = ((method, declared(facts, method)) for method in METHODS)
    handlers = (Handler(Route(method, "", "", one.line), one, []) for method, one in functions if one)
    return [stub for handler in handlers for stub in _judged(handler)]


def _stubs(facts: Facts) -> list[tuple[Route, bool]]:
    found = (stub for handler in handlers_of(facts) for stub in _judged(handler))
    return list(
        {route.line: (route, claims_success) for route, claims_success in reversed(list(found))}.values()
    )


def _judged(handler: Handler) -> Iterator[tuple[Route, bool]]:
    """The route of a stub, and whether it claims success."""
    route, function, wrappers = handler
    is_whole = function and function.kind == "function" and not function.has_error
    if not (function and is_whole) or route.method in ("OPTIONS", "HEAD"):
        return
    work = (statement for statement in function.statements if not _is_idle(statement))
    answer = next(work, None)
    if answer and not (_is_bare_answer(answer) and (answer.kind in ("return", "raise") or not any(work))):
        return
    # Middleware such as an upload, or a dependency that does more than supply something, may do the work.
    supplied = (call for one in function.all("parameter") for call in one.find("call", "Depends("))
    if not all(
        _GUARD.search(one.dotted) and (one.kind, one.role) != ("call", "argument") for one in wrappers
    ) or any(call.arguments and not _ONLY_SUPPLIES.search(call.arguments[0].dotted) for call in supplied):
        return
    needs_work = not _NEEDS_NO_WORK.search(f"{route.pattern} {function.name}")
    if answer is None:
        yield from [(route, False)] if needs_work else ()
    elif _NOT_IMPLEMENTED.search(answer.words) or (
        _is_empty(answer) and re.search("TODO|FIXME", function.comments)
    ):
        yield route, False
    elif route.method in METHODS[1 if needs_work else 2 :] and _SUCCESS.search(answer.words):
        yield from [(route, True)] if answer.kind != "raise" and (answer.words or not answer.parts) else ()


def _is_idle(statement: Value) -> bool:
    """Whether it only logs, reads the request or fills the space."""
    if statement.kind == "binding" and statement.value:
        source = statement.value.dotted
        is_read = statement.value.kind != "call" or statement.value.name in words("json get_json get form")
        return is_read and source.partition(".")[0] in ("req", "request", "params")
    is_logging = statement.kind == "call" and _LOGGING.fullmatch(statement.dotted) is not None
    return is_logging or statement.kind in ("constant", "string")


def _is_bare_answer(statement: Value) -> bool:
    """Whether it answers with nothing worked out."""
    return statement.kind in ("return", "raise", "call") and all(
        value.kind in _PLAIN_DATA or (value.kind == "call" and _answers(value)) for value in statement.find()
    )


def _answers(call: Value) -> bool:
    owner = call.owner
    is_on_answer = (
        not owner or owner.kind == "call" or re.fullmatch(r"res|reply|JSON|\w*[rR]esponse", owner.dotted)
    )
    return bool(is_on_answer and _ANSWERING.fullmatch(call.name))


def _is_empty(answer: Value) -> bool:
    return all(word in ("None", "null", "res") or _ANSWERING.fullmatch(word) for word in answer.words.split())
