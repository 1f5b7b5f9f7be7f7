"""Endpoints: a request, written out as a literal, that no route of the app's own backend answers."""

import re
from collections.abc import Iterator

from refine_replay.checks.findings.reading.addresses import (
    HOLE,
    NOT_THE_APP,
    is_file,
    joined,
    matches,
    shown,
    spelled,
    without_query,
)
from refine_replay.checks.findings.reading.backend import endpoints_of, own_ports
from refine_replay.checks.findings.reading.pages import app_folders, pages_in_sight
from refine_replay.checks.findings.reading.requests import Request, redirects_requests, requests_of
from refine_replay.checks.findings.reading.served import ANY_METHOD
from refine_replay.checks.languages import SCRIPT_LANGUAGES
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding

CHECK = "endpoints"

_LOCAL = re.compile(r"https?://(?:localhost|127\.0\.0\.1):(\d+)(?=/)")
_PROXY_CONFIG = re.compile(
    r"(?:^|/)(?:(?:vite|next)\.config\.\w+|vercel\.json|netlify\.toml|setupProxy\.js|[\w.]*nginx[\w.]*)$"
)
_SENDS_ELSEWHERE = re.compile(r"""[rR]ewrite|proxy_pass|redirects|basePath|target\s*+:\s*+["']https""")
_BACKEND_NOT_READ = re.compile(
    r"(?:^|/)(?:urls\.py|nest-cli\.json|go\.mod|pom\.xml|Gemfile|Cargo\.toml)$|\.(?:php|csproj)$"
)
_PLATFORM_PATH = re.compile(r"/(?:[_.@]|functions/v1|rest/v1|socket\.io|(?:docs|redoc)$)")


def find(project: Project, field: str) -> Iterator[Finding]:
    if NOT_THE_APP.search(field):
        return
    for request in requests_of(project, field):
        path = _own_path(project, request)
        if path is not None and (message := project.derived(_objection, request.method, path)):
            yield Finding(CHECK, "blocker", field, request.line, message)


def _own_path(project: Project, request: Request) -> str | None:
    """The path that a request asks of the app's own server, if it is certain to go there."""
    address, base = spelled(request.address), spelled(request.base)
    if base and "://" not in address and not address.startswith(HOLE):
        address = base.rstrip("/") + joined(address)
    if local := _LOCAL.match(address):
        return without_query(address[local.end() :]) if local[1] in project.derived(own_ports) else None
    return without_query(address) if address.startswith("/") and not address.startswith("//") else None


def _objection(project: Project, method: str, path: str) -> str | None:
    if path == "/" or _PLATFORM_PATH.match(path) or not (endpoints := project.derived(endpoints_of)):
        return None
    allowed = {endpoint.method for endpoint in endpoints if matches(endpoint.pattern, path)}
    is_answered = allowed and (method in ("", "HEAD", "OPTIONS", *allowed) or ANY_METHOD in allowed)
    if is_answered or is_file(project, path) or project.derived(_may_go_elsewhere):
        return None
    if method == "GET" and _is_page(project, path):
        return None
    exact = path.replace(HOLE, "_")
    near = [each for each in endpoints if each.pattern == path] or endpoints
    if only := ", ".join(sorted({each.method for each in near if matches(each.pattern, exact)})):
        return f"No route answers {method} {shown(path)}, only {only}. Add that route, or change the method."
    request = f"{method} {shown(path)}".strip()
    return f"No route answers {request}. Add it to the backend, or call an address that exists."


def _is_page(project: Project, path: str) -> bool:
    """The server that hands out the front end answers for its pages."""
    pages = (page for folder in app_folders(project) for page in project.derived(pages_in_sight, folder))
    return not path.startswith("/api/") and any(
        matches(page.pattern, path) for page in pages if page.pattern and not page.is_fallback
    )


def _may_go_elsewhere(project: Project) -> bool:
    return any(
        _BACKEND_NOT_READ.search(field)
        or (_PROXY_CONFIG.search(field) and _SENDS_ELSEWHERE.search(project.text(field)))
        for field in project.fields
    ) or any(project.fact(redirects_requests, field) for field in project.in_language(*SCRIPT_LANGUAGES))
