"""Routes, where Flask or FastAPI fills in templates: no page at `/`, and links that no route declares."""

import re
from collections.abc import Iterator

from refine_replay.checks.findings.reading.addresses import NOT_THE_APP, is_file, matches
from refine_replay.checks.findings.reading.backend import endpoints_of
from refine_replay.checks.findings.reading.pages import Link, links_in_markup
from refine_replay.checks.findings.reading.python_backend import APPS
from refine_replay.checks.findings.routes import CHECK, NO_HOME, dead_link
from refine_replay.checks.project import Project
from refine_replay.checks.project.view import line_at
from refine_replay.model.verdicts import Finding

_TEMPLATE = re.compile(r"(?:^|/)templates/.*\.html?$")
_RENDERS = re.compile(r"\b(?:render_template|TemplateResponse)\(")
_CREATES_APP = re.compile(rf"\b(?:{'|'.join(APPS)})\(")
# Catch-alls, and the extensions that bring pages of their own.
_SERVES_MORE = re.compile(
    r"""<path:|:path\}|\.mount\(\s*+["']/?["']|static_url_path|before_request|wsgi_app|DispatcherMiddleware"""
    r"|\b(?:flask_(?:admin|dance|security|user|appbuilder|restx)|flasgger|sqladmin|django|nicegui|gradio)\b"
)
_ANCHOR = re.compile(r"""<a(?=\s)[^<>]{0,300}?\shref=["'](/(?![/{])[^"'<>]*+)""", re.I)
_TEMPLATE_COMMENT = re.compile(r"\{#.*?(?:#\}|\Z)", re.S)
_BUILT_IN = re.compile(r"/(?:docs|redoc|static)(?:/|$)")


def find(project: Project) -> Iterator[Finding]:
    templates = [
        field for field in project.fields if _TEMPLATE.search(field) and not NOT_THE_APP.search(field)
    ]
    if not templates:
        return
    code = {
        field: project.text(field) for field in project.in_language("python") if not NOT_THE_APP.search(field)
    }
    apps = [(field, found) for field, text in code.items() if (found := _CREATES_APP.search(text))]
    if (
        len(apps) != 1
        or not any(map(_RENDERS.search, code.values()))
        or any(map(_SERVES_MORE.search, code.values()))
    ):
        return
    if not (patterns := {endpoint.pattern for endpoint in project.derived(endpoints_of)}):
        return
    # Beside a front end of its own, a backend's templates are mails and the like.
    if any(not _TEMPLATE.search(page) for page in project.named("index.html")) or project.named(
        "package.json"
    ):
        return
    if not any(matches(pattern, "/") for pattern in patterns):
        ((field, found),) = apps
        yield Finding(CHECK, "blocker", field, line_at(code[field], found.start()), NO_HOME)
    for field in templates:
        for link in project.fact(_links, field):
            is_served = link.path == "/" or _BUILT_IN.match(link.path) or is_file(project, link.path)
            if not (is_served or any(matches(pattern, link.path) for pattern in patterns)):
                yield dead_link(field, link)


def _links(field: str, text: str) -> tuple[Link, ...]:
    return links_in_markup(_TEMPLATE_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text), _ANCHOR)
