"""The requests that a script makes with `fetch` or Axios."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from refine_replay.checks.findings.reading.addresses import Address, Piece, spelled
from refine_replay.checks.findings.reading.script import (
    FUNCTIONS,
    Script,
    ancestors,
    arguments,
    callee,
    child,
    entries,
    line_of,
    literal,
    text_of,
)
from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Project

METHODS = ("get", "post", "put", "patch", "delete")

_CALL = re.compile(r"(?:fetch|axios|\.(?:get|post|put|patch|delete))\s*+[(<]")
_ON_A_CLIENT = re.compile(r"""\.(?:get|post|put|patch|delete)(?:<[^()\n]{0,80}>)?\(\s*+[`'"]""")
_SETS_BASE = re.compile(r"\.defaults\.baseURL|\bfetch\s*+=[^=]")


class Request(NamedTuple):
    """`method` is empty if unknown. `client` is the name that it was made on, if this script does not define it.

    `base` is the base URL of the Axios instance that made it.
    """

    method: str
    address: Address
    line: int
    base: Address = ()
    client: str = ""


def requests_of(project: Project, field: str) -> Iterator[Request]:
    """With the constants and the Axios instances that the file imports filled in."""
    for request in project.fact(_read_requests, field):
        source = _origin(project, field, request.client) if request.client else None
        if source or request.client not in ("", "axios"):
            bases = project.fact(_read_bases, source) if source else ()
            if not source or len(bases) != 1:
                continue
            request = request._replace(base=_filled(project, source, bases[0]))
        yield request._replace(
            address=_filled(project, field, request.address), base=_filled(project, field, request.base)
        )


def redirects_requests(field: str, text: str) -> bool:
    """Whether this file changes where every other file's requests go."""
    return (".baseURL" in text or ".fetch" in text) and _SETS_BASE.search(text) is not None


def _filled(project: Project, field: str, address: Address) -> Address:
    def value(piece: Piece) -> str | None:
        source = _origin(project, field, piece.name) if piece.text is None and piece.name else None
        return project.fact(_read_constants, source).get(piece.name) if source else piece.text

    return tuple(Piece(value(piece), piece.name) for piece in address)


def _origin(project: Project, field: str, name: str) -> str | None:
    """The local script that a name is imported from."""
    for imported in project.module(field).imports:
        if name in imported.names or project.fact(default_imports, field).get(name) == imported.source:
            target = project.resolve(field, imported)
            return (
                target.field
                if target.kind == "local" and language_of(target.field) in SCRIPT_LANGUAGES
                else None
            )
    return None


def default_imports(field: str, text: str) -> dict[str, str]:
    return dict(
        re.findall(r"""import\s++([\w$]++)(?:\s*+,\s*+\{[^{}]*+\})?\s*+from\s*+["']([^"'\n]++)""", text)
    )


def _read_constants(field: str, text: str) -> dict[str, str]:
    script = Script(field, text)
    addresses = {
        name: script.address(value) for name, value in script.declared_in(script.root).items() if value
    }
    return {name: spelled(found) for name, found in addresses.items() if all(piece.text for piece in found)}


def _read_bases(field: str, text: str) -> tuple[Address, ...]:
    if "axios.create" not in text:
        return ()
    script = Script(field, text)
    return tuple(
        _base_of(script, call) for call in script.found(re.compile(r"axios\.create\("), "call_expression")
    )


def _base_of(script: Script, creation: Node) -> Address:
    given = script.value_of(next(iter(arguments(creation)), None))
    options = entries(given)
    if "baseURL" in options:
        return script.address(options["baseURL"])
    return (Piece(None),) if "..." in options or (given and given.type != "object") else ()


def _read_requests(field: str, text: str) -> tuple[Request, ...]:
    if not ("fetch(" in text or "axios" in text or _ON_A_CLIENT.search(text)):
        return ()
    script = Script(field, text)
    found = [(call, _request(script, call)) for call in script.found(_CALL, "call_expression")]
    wrappers: dict[str, Request] = {}
    for call, request in found:
        if request and (wrapper := _wrapper_name(call, request)):
            wrappers[wrapper] = request
    direct = [each for call, request in found if request for each in _branches(script, call, request)]
    return (*direct, *_through_wrappers(script, wrappers))


def _request(script: Script, call: Node) -> Request | None:
    (owner, name), given = callee(call), arguments(call)
    if not given:
        return None
    on = text_of(owner) if owner and owner.type == "identifier" else "?" if owner else ""
    address, line = script.address(given[0]), line_of(call)
    last = script.value_of(given[-1]) if len(given) > 1 or name == "axios" else None
    options = entries(last)
    base = (Piece(None),) if "baseURL" in options else ()
    if name in ("fetch", "axios") and on in ("", "window"):
        is_known = (
            last is None or literal(last) is not None or (last.type == "object" and "..." not in options)
        )
        method = literal(options["method"]) or "" if "method" in options else "GET" if is_known else ""
        return Request(
            method.upper(), script.address(options["url"]) if "url" in options else address, line, base
        )
    if name not in METHODS or on in ("", "?"):
        return None
    client = script.value_of(owner)
    if client and client.type == "call_expression" and text_of(child(client, "function")) == "axios.create":
        return Request(name.upper(), address, line, base or _base_of(script, client))
    return Request(name.upper(), address, line, base, on) if client and client.type == "identifier" else None


def _branches(script: Script, call: Node, request: Request) -> list[Request]:
    """Two requests for `fetch(editing ? one : all, { method: editing ? "PUT" : "POST" })`."""
    url, *rest = (script.value_of(given) for given in arguments(call))
    method = script.value_of(entries(rest[0]).get("method")) if rest and not request.method else None
    if not (url and method and url.type == method.type == "ternary_expression"):
        return [request]
    if text_of(child(url, "condition")) != text_of(child(method, "condition")):
        return [request]
    return [
        request._replace(
            method=(literal(child(method, side)) or "").upper(), address=script.address(child(url, side))
        )
        for side in ("consequence", "alternative")
    ]


def _wrapper_name(call: Node, request: Request) -> str | None:
    """The name of the function around a request, if the address ends with that function's first parameter."""
    function = next((node for node in ancestors(call) if node.type in FUNCTIONS), None)
    if function is None or not request.address or (tail := request.address[-1]).text is not None:
        return None
    parameters = text_of(child(function, "parameters") or child(function, "parameter"))
    is_first = re.findall(r"[\w$]+", parameters)[:1] == [tail.name]
    name = text_of(child(function, "name") or child(function.parent, "name"))
    return name if is_first and len(request.address) > 1 else None


def _through_wrappers(script: Script, wrappers: dict[str, Request]) -> Iterator[Request]:
    if not wrappers:
        return
    for call in script.found(re.compile(r"""(?<![\w$.])[\w$]++\(\s*+["'`]"""), "call_expression"):
        if (request := wrappers.get(callee(call)[1])) and (given := arguments(call)):
            yield request._replace(
                address=request.address[:-1] + script.address(given[0]), line=line_of(call)
            )
