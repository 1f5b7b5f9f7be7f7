"""What one file of a FastAPI, Flask or Express backend serves."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.lint.app.addresses import HOLE, address_of, spelled
from refine_replay.checks.lint.app.requests import VERBS
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.values import Value, calls, find

ANY_METHOD = ""
# With the port that each has by default.
APPS = {"FastAPI": "8000", "Flask": "5000", "Quart": "5000", "express": ""}
ROUTERS = ("APIRouter", "Blueprint", "Router")

_ROUTING = (*VERBS, "all", "route", "api_route", "websocket")
_MOUNTING = ("use", "include_router", "register_blueprint", "mount")
_ADDING = ("add_api_route", "add_url_rule", "add_route", "add_resource", "add_namespace")
_ROUTER_NAME = re.compile(r"(?:this\.)?(?:app|server|\w*[rR]outer|\w*[rR]outes?)")
_MIDDLEWARE = re.compile(
    r"cors|helmet|morgan|limit|session|passport|parser|logger|compress|middleware|express\.(?:json|raw|urlencoded)"
    r"|^(?:require|is|check|verify|ensure)[A-Z]|authenticate|error|notfound",
    re.I,
)
_INTERCEPTS = (
    *("before_request", ".middleware(", "BaseHTTPMiddleware", "wsgi_app", "Dispatcher", "errorhandler(404"),
    *("exception_handler(404", "req.url = ", "roxyMiddleware", "routes=["),
)


class Route(NamedTuple):
    """`router` is the name that it is declared on. `line` is the handler's."""

    method: str
    pattern: str
    field: str = ""
    line: int = 1
    router: str = ""


class Handler(NamedTuple):
    """`function` is None if it is not in this file. `wrappers` are its middleware, or its other decorators."""

    route: Route
    function: Value | None
    wrappers: list[Value]


class Router(NamedTuple):
    """An app is the root of its routes. Any other router is served only where it is mounted."""

    is_app: bool
    prefix: str = ""
    line: int = 1


class Mount(NamedTuple):
    """`router` serves `child` under `prefix`. The child is a name in this file, or empty if it is not known."""

    router: str
    prefix: str
    child: str = ""
    replaces_prefix: bool = False


class Served(NamedTuple):
    """`ports` are those that it may listen on. If it `intercepts`, it may answer addresses that it has no route for."""

    routers: dict[str, Router]
    routes: tuple[Route, ...]
    mounts: tuple[Mount, ...]
    ports: frozenset[str]
    intercepts: bool


def read_served(facts: Facts) -> Served | None:
    if not _is_server(facts):
        return None
    routers, ports = {}, set()
    for call in calls(facts, *APPS, *ROUTERS):
        if call.parent and call.parent.kind == "binding":
            prefix = call.argument(9, "prefix", "url_prefix", "root_path")
            routers[call.parent.parts[0].dotted] = Router(
                call.name in APPS, _pattern(prefix) if prefix else "", call.line
            )
            ports.add(APPS.get(call.name, ""))
    routes = [handler.route for handler in handlers_of(facts)]
    mounts = [mount for call in calls(facts, *_MOUNTING, *_ADDING) for mount in _mounts(call)]
    for name in [*(one.router for one in routes), *(one.router for one in mounts)]:
        if name.endswith(("app", "server")) and facts.family != "python":  # As in `function addRoutes(app)`.
            routers.setdefault(name, Router(True))
    if facts.has_error and facts.family == "python":
        routes.append(Route(ANY_METHOD, "/*/*"))  # A file that cannot be read may serve anything.
    if ports - {""} or ".listen(" in facts.text:
        ports |= {
            value.name for value in find(facts, None, "port", "PORT", "listen(") for value in _numbers(value)
        }
    middleware = (one.resolved for call in calls(facts, "use") for one in call.arguments)
    intercepts = facts.holds(_INTERCEPTS) or any(map(_answers_by_address, middleware))
    return Served(routers, tuple(routes), tuple(mounts), frozenset(ports), intercepts)


def _answers_by_address(middleware: Value) -> bool:
    used = {one.dotted for one in middleware.find(None, "req.", "res.")}
    answers = (call.dotted for call in middleware.find("call", "res."))
    return bool(used & {"req.path", "req.url"} and {"res.json", "res.send", "res.redirect"} & {*answers})


def handlers_of(facts: Facts) -> Iterator[Handler]:
    for call in calls(facts, *_ROUTING) if _is_server(facts) else ():
        if call.role == "decorator" and (function := call.parent) and call.owner:
            path = call.argument(0, "path", "rule")
            if path and (pattern := _pattern(path))[:1] in ("", "/"):
                others = [one for one in function.all("decorator") if one.name not in _ROUTING]
                for method in _methods(call):
                    yield Handler(
                        Route(method, pattern, "", function.line, call.owner.dotted), function, others
                    )
        elif call.name != "route" and facts.family != "python":
            router, given = _router_of(call)
            for path in _listed(given[0]) if router and len(given) > 1 else ():
                method = ANY_METHOD if call.name == "all" else call.name.upper()
                route = Route(method, _pattern(path), "", call.line, router)
                last = given[-1].resolved
                if re.search("(?i)async|catch", last.dotted) and last.arguments:
                    last = last.arguments[0]
                yield Handler(route, last if last.kind == "function" else None, given[1:-1])


def _is_server(facts: Facts) -> bool:
    signs = ("express", "req, res", "req,res", "res: ", "request, response")
    return facts.holds(("@", "_router(", "add_", *APPS, *ROUTERS) if facts.family == "python" else signs)


def _router_of(call: Value) -> tuple[str, list[Value]]:
    """Its name, and the arguments with the path first, also in `router.route("/").get(list).post(add)`."""
    owner, path = call.owner, list[Value]()
    while owner and owner.kind == "call" and owner.name in (*_ROUTING, "use"):
        path = owner.arguments[:1] if owner.name == "route" and not path else path
        owner = owner.owner
    is_router = owner and (
        _ROUTER_NAME.fullmatch(owner.dotted) or owner.resolved.name in ("express", "Router")
    )
    return owner.dotted if owner and is_router else "", [*path, *call.arguments]


def _mounts(call: Value) -> Iterator[Mount]:
    router, first = call.owner.dotted if call.owner else "", call.argument(0, "router", "path", "rule")
    if not (router and first):
        return
    if call.name == "use":
        yield from _used(*_router_of(call))
    elif call.name in ("include_router", "register_blueprint"):
        prefix = call.argument(9, "prefix", "url_prefix")
        name = first.dotted if first.kind != "call" else ""
        yield Mount(router, _pattern(prefix) if prefix else "", name, "url_prefix" in call.entries)
    elif call.name == "mount":
        child = call.argument(1, "app") or first
        is_named = child.kind != "call" or child.name == "StaticFiles"
        yield Mount(router, _pattern(first), child.dotted if is_named else "")
    else:  # These add routes that are not read.
        yield Mount(router, next((one.string for one in call.arguments if one.string), "/*"))


def _used(router: str, given: list[Value]) -> Iterator[Mount]:
    """Express mounts routers and middleware alike."""
    first = given[0]
    has_path = given[1:] and (
        first.resolved.terms or first.kind == "list" or re.search("(?i)path|prefix|base|url", first.dotted)
    )
    for prefix in map(_pattern, _listed(given[0])) if has_path else [""]:
        for child in given[bool(has_path) :] if router else ():
            made_by = child.resolved.words if child.resolved.kind == "call" else ""
            if child.resolved.kind == "function":
                if prefix and not {"next", "404", "sendFile"} & set(child.resolved.words.split()):
                    yield Mount(router, prefix)
            elif re.search("[rR]oute", f"{child.dotted} {made_by}") or not _MIDDLEWARE.search(child.dotted):
                yield Mount(router, prefix, child.dotted)


def _listed(paths: Value) -> list[Value]:
    return paths.parts if paths.kind == "list" else [paths]


def _pattern(path: Value) -> str:
    """What is not known of it may be any steps."""
    return re.sub(f"{HOLE}[^/]*", "/*/*", spelled(address_of(path)))


def _methods(decorator: Value) -> list[str]:
    if (listed := decorator.entries.get("methods")) is None:
        return [decorator.name.upper() if decorator.name in VERBS else "GET"]
    return [(method.string or ANY_METHOD).upper() for method in _listed(listed.resolved)]


def _numbers(value: Value) -> list[Value]:
    is_setting = value.kind in ("binding", "entry", "call") and re.search("(?i)port$|^listen$", value.name)
    return [one for one in value.find() if one.name.isdigit()] if is_setting else []
