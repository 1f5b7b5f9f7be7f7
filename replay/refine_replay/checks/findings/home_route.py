"""Routes: an app that has pages, but none at `/`."""

import re
from collections.abc import Iterator

from refine_replay.checks.findings.reading.addresses import matches
from refine_replay.checks.findings.reading.pages import Page, app_folders, pages_of
from refine_replay.checks.findings.routes import CHECK, NO_HOME
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding


def find(project: Project) -> Iterator[Finding]:
    for folder in project.derived(app_folders):
        pages = [page for page in project.derived(pages_of, folder) if not _is_api(page)]
        if pages and not any(_serves_home(project, page) for page in pages):
            yield Finding(CHECK, "blocker", pages[0].field, pages[0].line, NO_HOME)


def _tests_for_home(field: str, text: str) -> bool:
    """Such code, beside the routes, redirects or renders by itself."""
    return re.search(r"""===?\s*+["']/["']""", text) is not None


def _is_api(page: Page) -> bool:
    return (page.pattern or "").startswith("/api/")


def _serves_home(project: Project, page: Page) -> bool:
    if project.fact(_tests_for_home, page.field):
        return True
    return matches(page.pattern or "", "/") and (page.redirects or not page.is_fallback)
