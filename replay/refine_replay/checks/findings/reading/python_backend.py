"""The routes of a FastAPI or Flask file."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.findings.reading.addresses import ANYTHING
from refine_replay.checks.findings.reading.served import ANY_METHOD, NOTHING, Endpoint, Mount, Router, Served
from refine_replay.checks.project.python_modules import parse_python

APPS = {"FastAPI": "8000", "Flask": "5000", "Quart": "5000"}  # with the port that each has by default
ROUTERS = ("APIRouter", "Blueprint")
DECORATORS = ("get", "post", "put", "patch", "delete", "route", "api_route", "websocket")
MOUNTS = ("include_router", "register_blueprint", "mount")
OTHER_WAYS = ("add_api_route", "add_url_rule", "add_route", "add_resource", "add_namespace")

_SIGNS = re.compile(
    rf"@\w+\.(?:{'|'.join(DECORATORS)})\(|(?:{'|'.join((*APPS, *ROUTERS, *MOUNTS, *OTHER_WAYS))})\("
)


class Handler(NamedTuple):
    router: str
    endpoint: Endpoint
    function: ast.FunctionDef | ast.AsyncFunctionDef


def dotted(node: ast.AST) -> str:
    """`users.router` for that expression; empty if it is more than names."""
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(names)]) if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    return dotted(node).rpartition(".")[2]


def backend_tree(text: str) -> ast.Module | None:
    return parse_python(text) if _SIGNS.search(text) else None


def handlers(tree: ast.Module) -> Iterator[Handler]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for call in (decorator for decorator in node.decorator_list if isinstance(decorator, ast.Call)):
                router, _, verb = dotted(call.func).rpartition(".")
                path = _text(call, 0, "path", "rule")
                if router and verb in DECORATORS and path is not None and path[:1] in ("", "/", ANYTHING):
                    yield from (
                        Handler(router, Endpoint(method, path), node) for method in _methods(call, verb)
                    )


def read_python_backend(field: str, text: str) -> Served:
    if (tree := backend_tree(text)) is None:
        # A file that cannot be read may serve anything.
        return (
            Served({"": Router(True)}, (("", Endpoint(ANY_METHOD, "/*/*")),))
            if _SIGNS.search(text)
            else NOTHING
        )
    routers, mounts, ports = {}, [], set(re.findall(r"\b\d{4,5}\b", text))
    routes = [(handler.router, handler.endpoint) for handler in handlers(tree)]
    origins = dict(_origins(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
            name, kind = (
                dotted(node.targets[0] if isinstance(node, ast.Assign) else node.target),
                last_name(node.value.func),
            )
            if kind in APPS or kind in ROUTERS:
                routers[name] = Router(
                    kind in APPS, _text(node.value, 9, "prefix", "url_prefix", "root_path") or ""
                )
                ports.add(APPS.get(kind, ""))
        elif isinstance(node, ast.Call) and node.args:
            router, _, verb = dotted(node.func).rpartition(".")
            if verb in OTHER_WAYS:
                path = _text(node, verb == "add_resource") or ANYTHING
                routes.append((router, Endpoint(ANY_METHOD, f"/*/{path}")))
            elif verb in MOUNTS:
                mounted = node.args[-1] if verb == "mount" else node.args[0]
                prefix = _text(node, 0 if verb == "mount" else 9, "prefix", "url_prefix")
                first, _, rest = dotted(mounted).partition(".")
                source = ".".join(filter(None, (origins[first], rest))) if first in origins else ""
                is_static = isinstance(mounted, ast.Call) and "Static" in dotted(mounted.func)
                if not (is_static and prefix == "/"):
                    replaces = verb == "register_blueprint" and prefix is not None
                    mounts.append(Mount(router, prefix or "", dotted(mounted), source, replaces))
    has_app = any(router.is_app for router in routers.values())
    return Served(routers, tuple(routes), tuple(mounts), frozenset(ports if has_app else ()))


def _origins(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Each imported name with its whole dotted path: `users` may be `.routers.users`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (f"{node.module}." if node.module else "")
            yield from ((alias.asname or alias.name, module + alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                first = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (first, first)


def _text(call: ast.Call, position: int, *keywords: str) -> str | None:
    """An argument's text: None if it is not given, and a wildcard if it is not a literal."""
    given = [
        *call.args[position : position + 1],
        *(word.value for word in call.keywords if word.arg in keywords),
    ]
    if not given:
        return None
    return given[0].value if isinstance(given[0], ast.Constant) and isinstance(given[0].value, str) else "*/*"


def _methods(call: ast.Call, verb: str) -> list[str]:
    listed = next((word.value for word in call.keywords if word.arg == "methods"), None)
    if listed is None:
        return ["GET" if verb in ("route", "api_route", "websocket") else verb.upper()]
    given = getattr(listed, "elts", [None])
    return [str(method.value).upper() if isinstance(method, ast.Constant) else ANY_METHOD for method in given]
