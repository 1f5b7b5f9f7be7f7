"""Stubs: a route handler that is not implemented, or that only claims success."""

import ast
import re
from collections.abc import Iterator

from tree_sitter import Node

from refine_replay.checks.findings.reading import python_backend, script_backend
from refine_replay.checks.findings.reading.addresses import NOT_THE_APP, shown
from refine_replay.checks.findings.reading.backend import HTTP_METHODS
from refine_replay.checks.findings.reading.python_backend import dotted
from refine_replay.checks.findings.reading.script import FUNCTIONS, Script, line_of, statements, text_of
from refine_replay.checks.findings.reading.served import Endpoint
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding

CHECK = "stubs"
WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")

_NOT_IMPLEMENTED = re.compile(
    r"NotImplemented|not (?:yet )?implemented|\b501\b|HTTP_501|(?-i:\bTODO\b(?! (?:API|[aA]pp|[lL]ist)))",
    re.I,
)
_LEFT_TO_DO = re.compile(r"(?:#|//|/\*)\s*+(?:TODO|FIXME)\b")
_EMPTY_ANSWER = re.compile(r"return(?: (?:None|\{\}|\[\]))?|.*\((?:null|\{\}|\[\])?\);?")
_SUCCESS = re.compile(
    r"success(?!\W*false)|\bok\b(?!\W*false)|created|updated|deleted|saved|executed|\bdone\b|^return True$|\b20[014]\b",
    re.I,
)
# For these, an answer is all that is asked.
_NEEDS_NO_WORK = re.compile(
    r"(?<![a-z])(?:health\w*+|ping|\w*beat|status|logs?|(?:log|sign)[_-]?(?:out|off)|\w*hooks?|callback|echo|test"
    r"|debug|track|analytics|report|verify|validate|check|o?auth)(?![a-z])",
    re.I,
)
_PYTHON_LOGGING = re.compile(r"print|(?:\w+\.)?log(?:ger|ging)?\.\w+")
_PYTHON_ANSWERS = re.compile(r"jsonify|dict|\w*Response|make_response")
_IDLE_STATEMENT = re.compile(
    r"console\.\w+\(|(?:const|let|var)\s[^=]*+=\s*+(?:await\s+)?(?:req(?:uest)?\.(?:body|params|query|json\(\))|params)[\w.]*;?$"
)
_ANSWER = re.compile(r"(?:return\s+)?(?:res(?:ponse)?\.|(?:new\s+)?(?:Next)?Response\b)|throw\s")
_OTHER_CALL = re.compile(
    r"\b(?!(?:status|json|send|sendStatus|end|Response|NextResponse|stringify|Error)\()\w++\(|\bawait\b|[<>?=]|\+\+|--"
)
_QUOTED = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
_GUARD = re.compile(r"auth|protect|admin|require|verify|check|valid", re.I)
_ONLY_SUPPLIES = re.compile(rf"\bget_|db|session|user|token|scheme|{_GUARD.pattern}", re.I)
_COMPUTATIONS = (ast.Compare, ast.BinOp, ast.BoolOp, ast.IfExp, ast.Subscript, ast.comprehension)
_NEXT_HANDLER = re.compile(r"(?:^|/)app/(.*/)?route\.[jt]s$")


def find(project: Project, field: str) -> Iterator[Finding]:
    if not NOT_THE_APP.search(field):
        for endpoint, line, flaw in project.fact(_stubs, field):
            route = f"{endpoint.method} {shown(endpoint.pattern or '/')}".strip()
            yield Finding(
                CHECK, "blocker", field, line, f"The handler of {route} {flaw}. Make it do the work."
            )


def _stubs(field: str, text: str) -> tuple[tuple[Endpoint, int, str], ...]:
    return tuple((_python_stubs if language_of(field) == "python" else _script_stubs)(field, text))


def _flaw(endpoint: Endpoint, name: str, answer: str | None, handler: str) -> str | None:
    """`answer` is the handler's one statement, or None if it has none. `handler` is all of its code."""
    if answer is None or _NOT_IMPLEMENTED.search(answer):
        return "is not implemented"
    is_expected_to_write = endpoint.method in WRITING_METHODS and (
        endpoint.method != "POST" or not _NEEDS_NO_WORK.search(f"{endpoint.pattern} {name}")
    )
    if _EMPTY_ANSWER.fullmatch(answer) and _LEFT_TO_DO.search(handler):
        return "is not implemented"
    is_claim = _SUCCESS.search(answer) or answer in ("return", "return None")
    return "only claims success" if is_expected_to_write and is_claim else None


def _python_stubs(field: str, text: str) -> Iterator[tuple[Endpoint, int, str]]:
    tree = python_backend.backend_tree(text)
    told, lines = set(), text.split("\n")
    for _, endpoint, function in python_backend.handlers(tree) if tree else ():
        body = [statement for statement in _tried(function.body) if not _is_idle(statement)]
        if (
            function in told
            or (body and not _is_bare_answer(body[0]))
            or _is_served_by_a_dependency(function)
        ):
            continue
        if not body and _NEEDS_NO_WORK.search(endpoint.pattern):
            continue
        code = "\n".join(lines[function.lineno - 1 : function.end_lineno])
        if flaw := _flaw(endpoint, function.name, ast.unparse(body[0]) if body else None, code):
            told.add(function)
            yield endpoint, function.lineno, flaw


def _tried(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A plain `try` stands for what it tries."""
    for statement in body:
        match statement:
            case ast.Try(tried, orelse=[], finalbody=[]):
                yield from tried
            case _:
                yield statement


def _is_served_by_a_dependency(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """One that does more than hand over a database or a user may be what does the work."""
    calls = (node for node in ast.walk(function.args) if isinstance(node, ast.Call))
    given = (dotted(call.args[0]) for call in calls if call.args and dotted(call.func) == "Depends")
    return any(name and not _ONLY_SUPPLIES.search(name) for name in given)


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call(function)):
            return _PYTHON_LOGGING.fullmatch(dotted(function)) is not None
        case ast.Assign(value=ast.Call(read) | ast.Await(ast.Call(read)) | read):
            return dotted(read).startswith("request.")
    return False


def _is_bare_answer(statement: ast.stmt) -> bool:
    """Whether it ends the handler with nothing worked out."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call) and dotted(statement.value.func) == "abort"
    works_something_out = any(
        isinstance(node, _COMPUTATIONS)
        or (isinstance(node, ast.Call) and not _PYTHON_ANSWERS.fullmatch(dotted(node.func)))
        for node in ast.walk(statement)
    )
    return isinstance(statement, ast.Raise) or (isinstance(statement, ast.Return) and not works_something_out)


def _script_stubs(field: str, text: str) -> Iterator[tuple[Endpoint, int, str]]:
    for endpoint, function, line in _script_handlers(field, text):
        body = [
            code
            for node in statements(function)[:8]
            if not _IDLE_STATEMENT.match(code := text_of(node)[:400])
        ]
        is_bare = not body or (_ANSWER.match(body[0]) and not _OTHER_CALL.search(_QUOTED.sub("", body[0])))
        is_short = len(body) <= 1 and len(statements(function)) <= 8
        if (
            is_bare
            and is_short
            and (flaw := _flaw(endpoint, "", body[0] if body else None, text_of(function)))
        ):
            yield endpoint, line, flaw


def _script_handlers(field: str, text: str) -> Iterator[tuple[Endpoint, Node, int]]:
    if route := _NEXT_HANDLER.search(field):
        module = Script(field, text)
        for name, value in module.declared_in(module.root).items():
            if name in HTTP_METHODS and value and value.type in FUNCTIONS:
                yield Endpoint(name, "/" + (route[1] or "").rstrip("/")), value, line_of(value)
    elif script := script_backend.backend_script(field, text):
        for _, endpoint, (*middleware, last), line in script_backend.handlers(script):
            # Other middleware, such as an upload, may be what does the work.
            only_guarded = all(
                each.type == "identifier" and _GUARD.search(text_of(each)) for each in middleware
            )
            if endpoint.method != "USE" and only_guarded and (function := script.function_of(last)):
                yield endpoint, function, line
