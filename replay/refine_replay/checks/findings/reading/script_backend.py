"""The routes of an Express file, and of the servers that copy its manner."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from refine_replay.checks.findings.reading.addresses import HOLE, spelled
from refine_replay.checks.findings.reading.requests import METHODS
from refine_replay.checks.findings.reading.script import (
    FUNCTIONS,
    Script,
    arguments,
    callee,
    child,
    line_of,
    parts_of,
    text_of,
)
from refine_replay.checks.findings.reading.served import ANY_METHOD, NOTHING, Endpoint, Mount, Router, Served

_SERVER = re.compile(
    r"""["']express["']|express\(\)|express\.Router|\(\s*+_?req(?:uest)?\b[^()]{0,40},\s*+res"""
)
_CREATION = re.compile(r"\b(?:express|Router)\(")
_ROUTER_NAME = re.compile(r"(?:this\.)?(?:app|server|\w*[rR]outer|\w*[rR]outes?)")
_ROUTING = re.compile(r"\.(?:get|post|put|patch|delete|all|use|route)\s*+[(<]")
_BINDING = re.compile(
    r"""(?:import\s++([^;'"()]{1,300}?)\bfrom\s*+|(?:const|let|var)\s++([^;=()]{1,300}+)=\s*+require\(\s*+)["']([^"'\n]++)"""
)
_REQUIRED = re.compile(r"""(?:require|import)\(\s*+["']([^"'\n]++)""")
_MIDDLEWARE = re.compile(
    r"cors|helmet|morgan|limit|session|passport|parser|logger|compress|middleware|express\.(?:json|raw|urlencoded)"
    r"|^(?:require|is|check|verify|ensure)[A-Z]|authenticate|error|notfound",
    re.I,
)
_PASSES_ON = re.compile(r"\bnext\b|\b404\b|sendFile")


class Handler(NamedTuple):
    """`chain` holds the middleware and, last, the handler."""

    router: str
    endpoint: Endpoint
    chain: list[Node]
    line: int


def backend_script(field: str, text: str) -> Script | None:
    return Script(field, text) if ("express" in text or "res." in text) and _SERVER.search(text) else None


def handlers(script: Script) -> Iterator[Handler]:
    """Calls of `use` too, with the method `USE`."""
    routers = _routers(script)
    for call in script.found(_ROUTING, "call_expression"):
        (owner, verb), given = callee(call), arguments(call)
        chained = None
        while (
            owner
            and owner.type == "call_expression"
            and callee(owner)[1] in (*METHODS, "all", "use", "route")
        ):
            if callee(owner)[1] == "route":
                chained = arguments(owner)[:1]
            owner = callee(owner)[0]
        router = text_of(owner)
        given = [*(chained or []), *given]
        if not given or verb == "route" or not (router in routers or _ROUTER_NAME.fullmatch(router)):
            continue
        paths = _paths(script, given[0])
        if verb == "use":
            has_path = len(given) > 1 and (HOLE not in paths[0] or "/" in paths[0] or _names_a_path(given[0]))
            paths, given = (paths, given) if has_path else ([""], [given[0], *given])
        for path in paths if len(given) > 1 else ():
            pattern = re.sub(f"{HOLE}[^/]*", "/*/*", path)
            yield Handler(
                router,
                Endpoint(ANY_METHOD if verb == "all" else verb.upper(), pattern),
                given[1:],
                line_of(call),
            )


def read_script_backend(field: str, text: str) -> Served:
    if (script := backend_script(field, text)) is None:
        return NOTHING
    routers, routes, mounts = _routers(script), [], []
    origins = {
        name: found[3]
        for found in _BINDING.finditer(text)
        for name in re.findall(r"[\w$]+", found[1] or found[2])
    }
    for router, endpoint, chain, _ in handlers(script):
        if router.endswith(("app", "server")):
            routers.setdefault(router, Router(True))
        if endpoint.method != "USE":
            routes.append((router, endpoint))
            continue
        for node in chain:
            code, name = text_of(node), re.split(r"[^\w$]", text_of(node), maxsplit=1)[0]
            required = _REQUIRED.search(code) if node.type not in FUNCTIONS else None
            source = required[1] if required else origins.get(name, "")
            is_router = name in routers or re.search("[rR]oute", name + source)
            function = script.value_of(node)
            if function and function.type in FUNCTIONS:
                if endpoint.pattern and not _PASSES_ON.search(text_of(function)):
                    mounts.append(Mount(router, endpoint.pattern, ""))
            elif is_router or not (
                _MIDDLEWARE.search(code[:60]) or (source == "express" and not endpoint.pattern)
            ):
                mounts.append(Mount(router, endpoint.pattern, name, source))
    ports = re.findall(r"\b\d{4,5}\b", text) if ".listen(" in text else []
    return Served(routers, tuple(routes), tuple(mounts), frozenset(ports))


def _routers(script: Script) -> dict[str, Router]:
    return {
        text_of(child(call.parent, "name") or child(call.parent, "left")): Router(
            callee(call)[1] == "express"
        )
        for call in script.found(_CREATION, "call_expression", "new_expression")
    }


def _paths(script: Script, node: Node) -> list[str]:
    given = parts_of(node) if node.type == "array" else [node]
    return [spelled(script.address(each)) for each in given] or [HOLE]


def _names_a_path(node: Node) -> bool:
    return (
        node.type not in FUNCTIONS
        and re.search(r"path|prefix|base|url", text_of(node)[:60], re.I) is not None
    )
