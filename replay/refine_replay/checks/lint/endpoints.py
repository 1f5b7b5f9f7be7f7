"""Endpoints: a request, written out as a literal, that no route of the app's own backend answers."""

import re
from collections.abc import Hashable, Iterator

from refine_replay.checks.faults import Fault, blocker_unless
from refine_replay.checks.lint.app import addresses
from refine_replay.checks.lint.app.addresses import HOLE, matches, spelled, without_query
from refine_replay.checks.lint.app.backend import own_ports, routes_of
from refine_replay.checks.lint.app.detours import is_answered_elsewhere, server_reroutes
from refine_replay.checks.lint.app.handlers import ANY_METHOD
from refine_replay.checks.lint.app.pages import front_ends, pages_in_sight
from refine_replay.checks.lint.app.requests import Request, requests_of
from refine_replay.syntax.project import Project

_LOCAL = re.compile(r"https?://(?:localhost|127\.0\.0\.1):(\d+)(?=/)")
_PLATFORM_PATH = re.compile(r"/(?:$|[_.@]|functions/v1|rest/v1|socket\.io|cdn-cgi|(?:docs|redoc)$)")


class UnansweredRequest(Fault, frozen=True):
    """`method` is empty if unknown. `allowed` are the methods that the path does have."""

    check = "endpoints"
    method: str
    path: str
    allowed: tuple[str, ...]

    def sentence(self) -> str:
        said = f"No route answers {self.method} {self.path}".replace("  ", " ")
        said += f", only {', '.join(self.allowed)}." if self.allowed else "."
        if self.severity != "blocker":
            return f"{said} Middleware or a rewrite may answer it; that was not checked."
        if self.allowed:
            return f"{said} Add that route, or change the method."
        return f"{said} Add it to the backend, or call an address that exists."

    @property
    def identity(self) -> Hashable:
        return UnansweredRequest, self.method, self.path


def faults_in(project: Project, field: str) -> Iterator[Fault]:
    for request in requests_of(project, field):
        path = _own_path(project, request)
        if path and (allowed := project.derived(_if_unanswered, request.method, path)) is not None:
            how = blocker_unless(project.derived(server_reroutes, path))
            yield UnansweredRequest(
                field, request.line, request.method, addresses.shown(path), allowed, severity=how
            )


def _own_path(project: Project, request: Request) -> str | None:
    """The path that a request asks of the app's own server, if it is certain to go there."""
    address, base = spelled(request.address) if request.is_sent else "", spelled(request.base)
    if base and "://" not in address and not address.startswith(HOLE):
        address = base.rstrip("/") + addresses.joined(address)
    if local := _LOCAL.match(address):
        return without_query(address[local.end() :]) if local[1] in project.derived(own_ports) else None
    return without_query(address) if addresses.is_path(address) else None


def _if_unanswered(project: Project, method: str, path: str) -> tuple[str, ...] | None:
    """The methods that the path has instead."""
    if _PLATFORM_PATH.match(path) or not (routes := project.derived(routes_of)):
        return None
    allowed = {route.method for route in routes if matches(route.pattern, path)}
    if allowed and (method in ("", "HEAD", "OPTIONS", *allowed) or ANY_METHOD in allowed):
        return None
    if addresses.is_file(project, path) or (method == "GET" and _is_page(project, path)):
        return None
    if project.derived(is_answered_elsewhere):
        return None
    near = [route for route in routes if route.pattern.rstrip("/") == path.rstrip("/")] or routes
    return tuple(sorted({route.method for route in near if matches(route.pattern, path.replace(HOLE, "_"))}))


def _is_page(project: Project, path: str) -> bool:
    """The server that hands out the front end answers for its pages."""
    pages = (
        page for folder in project.of_paths(front_ends) for page in project.derived(pages_in_sight, folder)
    )
    return not path.startswith("/api/") and any(
        matches(page.pattern, path) for page in pages if page.pattern and not page.is_fallback
    )


def offered(project: Project) -> set[Hashable]:
    return {(route.method, route.pattern) for route in project.derived(routes_of)}
