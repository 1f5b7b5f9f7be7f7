"""Forms: a base URL and a path joined with no slash, and a create form that updates the id `new`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from refine_replay.checks.findings.reading.addresses import (
    HOLE,
    NOT_THE_APP,
    matches,
    shown,
    spelled,
    without_query,
)
from refine_replay.checks.findings.reading.requests import Request, requests_of
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding

CHECK = "forms"
NEW = "new"
UPDATES = ("PUT", "PATCH")

_BASE_URL = re.compile(r"https?://[^?#]*\w|/(?:[\w/-]*/)?(?:api|v\d+)")
_BASE_NAME = re.compile(r"url|base|api|host|server|endpoint|root|origin|backend", re.I)
_ROUTE_PARAMETERS = re.compile(r"\{([^{}]{1,200}+)\}\s*+=\s*+useParams\b")
_KNOWS_NEW = re.compile(
    r"""(?:["'`]|/)new["'`]\s*+[=!]=|[=!]=\s*+["'`]new|\(["'`]/?new|\bis(?:New|Creat)|isNaN|\b(?:Number|parseInt)\("""
)


def find(project: Project, field: str) -> Iterator[Finding]:
    if NOT_THE_APP.search(field):
        return
    for request in requests_of(project, field):
        for message in filter(None, (_missing_slash(request), _updates_new(project, field, request))):
            yield Finding(CHECK, "blocker", field, request.line, message)


def _missing_slash(request: Request) -> str | None:
    for base, path in pairwise(request.address[:2]):
        if (
            _BASE_NAME.search(base.name)
            and _BASE_URL.fullmatch(base.text or "")
            and (path.text or "")[:1].isalpha()
        ):
            address = shown(without_query(spelled(request.address)))
            return f"{base.name} and the path are joined with no slash, which gives {address}. Put a / between them."
    return None


def _updates_new(project: Project, field: str, request: Request) -> str | None:
    if request.method not in UPDATES:
        return None
    path = without_query(spelled(request.address)).rstrip("/")
    if path.endswith(f"/{NEW}"):
        return f"This sends {request.method} to the id `{NEW}`, which no record has. Create it with POST."
    last = next((piece.name for piece in reversed(request.address) if piece.text is None), "")
    if (
        path.endswith(HOLE)
        and last in project.fact(_unguarded_parameters, field)
        and (link := _opened_as_new(project, field))
    ):
        return (
            f"Opened at {shown(link)}, this form sends {request.method} to the id `{NEW}`, which no record has. "
            f"When {last} is `{NEW}`, create the record with POST."
        )
    return None


def _unguarded_parameters(field: str, text: str) -> tuple[str, ...]:
    """The route parameters that a file reads, unless it looks out for `new`."""
    found = _ROUTE_PARAMETERS.search(text) if "useParams" in text and not _KNOWS_NEW.search(text) else None
    return tuple(re.findall(r"[\w$]+", found[1])) if found else ()


def _opened_as_new(project: Project, field: str) -> str | None:
    """A link that ends in `new` and reaches this file's page, for want of a route of its own."""
    from refine_replay.checks.findings.reading.pages import app_folder, pages_of, read_links, scripts_of

    folder, text = app_folder(project, field), project.text(field)
    components = set(re.findall(r"(?:function|const)\s++([A-Z]\w*+)", text))
    pages = [page for page in project.derived(pages_of, folder) if not page.is_fallback]
    own = [
        page
        for page in pages
        if page.shows != "route"
        and (
            (page.field == field and page.shows == "page") or components & set(re.findall(r"\w+", page.shows))
        )
    ]
    for script in scripts_of(project, folder) if own else ():
        for link in project.fact(read_links, script):
            reached = [
                page
                for page in pages
                if link.path.endswith(f"/{NEW}") and matches(page.pattern or "", link.path)
            ]
            if reached and all(
                page in own and not (page.pattern or "").endswith(f"/{NEW}") for page in reached
            ):
                return link.path
    return None
