"""Routes: links to pages that no route declares."""

import re
from collections.abc import Iterator

from refine_replay.checks.findings.reading.addresses import NOT_THE_APP, is_file, matches, shown
from refine_replay.checks.findings.reading.backend import endpoints_of
from refine_replay.checks.findings.reading.pages import (
    Link,
    Page,
    app_folder,
    is_next,
    pages_of,
    read_links,
    scripts_of,
)
from refine_replay.checks.project import Project
from refine_replay.model.verdicts import Finding

CHECK = "routes"
NO_HOME = "No route declares /, so the app opens on no page. Add a page or a redirect for /."
_TESTS_THE_ADDRESS = re.compile(
    r"""if \((?:window\.)?(?:location(?:\.pathname)?|pathname)"""
    r"""(?:\.startsWith\(["'](/\w[\w/-]*+)| ===? ["'](/\w[\w/-]*+))"""
)
SERVER_PATHS = re.compile(r"/(?:api|auth|oauth2?|functions|uploads|static|\.[\w-]+)(?:/|$)")


def find(project: Project, field: str) -> Iterator[Finding]:
    if NOT_THE_APP.search(field) or not (links := project.fact(read_links, field)):
        return
    folder = app_folder(project, field)
    if not project.derived(pages_of, folder):
        return
    for link in links:
        if link.path != "/" and not project.derived(_leads_somewhere, folder, link._replace(line=0)):
            yield dead_link(field, link)


def dead_link(field: str, link: Link) -> Finding:
    message = f"No route declares {shown(link.path)}. Add that page, or link to one that exists."
    return Finding(CHECK, "blocker", field, link.line, message)


def _leads_somewhere(project: Project, folder: str, link: Link) -> bool:
    pages: list[Page] = project.derived(pages_of, folder)
    if any(matches(page.pattern or "", link.path) and not page.is_fallback for page in pages):
        return True
    tested = (start for field in {page.field for page in pages} for start in project.fact(_tested_for, field))
    if any(f"{link.path}/".startswith(start) for start in tested):
        return True
    if link.is_routed and not is_next(project, folder):
        return False
    return (
        is_file(project, link.path)
        or (SERVER_PATHS.match(link.path) is not None and not link.is_routed)
        or any(project.fact(_sets_basename, field) for field in scripts_of(project, folder))
        or any(matches(endpoint.pattern, link.path) for endpoint in project.derived(endpoints_of))
    )


def _tested_for(field: str, text: str) -> tuple[str, ...]:
    """How the addresses start that code beside the routes looks out for, and may render by itself."""
    return tuple(found[1] or f"{found[2]}/" for found in _TESTS_THE_ADDRESS.finditer(text))


def _sets_basename(field: str, text: str) -> bool:
    """With a base name, the server's addresses are not the router's."""
    return re.search(r"basename\s*+[=:]", text) is not None
