"""Routes: an app with no page at `/`, and links to pages that no route declares."""

import re
from collections.abc import Callable, Hashable, Iterator

from refine_replay.checks.faults import Fault, blocker_unless
from refine_replay.checks.lint.app import detours
from refine_replay.checks.lint.app.addresses import is_file, matches, shown
from refine_replay.checks.lint.app.backend import apps_of, routes_of, servers
from refine_replay.checks.lint.app.links import Link, read_links
from refine_replay.checks.lint.app.pages import app_folder, front_ends, is_next, pages_of
from refine_replay.checks.lint.triggers import words
from refine_replay.model.verdicts import Severity
from refine_replay.syntax.deployment import host_forwards
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import calls, find

_SERVER_PATH = re.compile(r"/(?:api|auth|oauth2?|functions|uploads|static|\.[\w-]+)(?:/|$)")
_BUILT_IN_PAGE = re.compile(r"/(?:docs|redoc|static)(?:/|$)")
_TEMPLATE = r"(?:^|/)templates/.*\.html?$"
_DOUBT = " Middleware or a redirect may answer it; that was not checked."


class NoHomePage(Fault, frozen=True):
    check = "routes"

    def sentence(self) -> str:
        if self.severity != "blocker":
            return f"No route declares /.{_DOUBT}"
        return "No route declares /, so the app opens on no page. Add a page or a redirect for /."


class DeadLink(Fault, frozen=True):
    """`label` is what the link says, or empty. In `path`, … stands for what is known only when the app runs."""

    check = "routes"
    path: str
    label: str

    def sentence(self) -> str:
        advice = " Add that page, or link to one that exists." if self.severity == "blocker" else _DOUBT
        return f"No route declares {self.path}.{advice}"

    @property
    def identity(self) -> Hashable:
        return DeadLink, self.path


def in_front_end(project: Project, field: str) -> Iterator[Fault]:
    for link in project.summary(read_links, field):
        folder = app_folder(project, field)
        if severity := project.derived(_if_dead, folder, link.path, link.is_routed):
            yield _dead(field, link, severity)
    if home := project.derived(_without_home).get(field):
        yield home


def _dead(field: str, link: Link, severity: Severity) -> DeadLink:
    return DeadLink(field, link.line, shown(link.path), link.label, severity=severity)


def _if_dead(project: Project, folder: str, path: str, is_routed: bool) -> Severity | None:
    pages = project.derived(pages_of, folder) if path != "/" else []
    if not pages or any(matches(page.pattern or "", path) and not page.is_fallback for page in pages):
        return None
    if any(
        f"{path}/".startswith(start) for start in _beside_the_routes(project, folder, _tests) if start != "/"
    ):
        return None
    if is_routed and not project.derived(is_next, folder):
        # A route for all other addresses, or a guard of the router, may redirect it.
        is_redirected = any(page.leads_on and matches(page.pattern or "", path) for page in pages)
        return blocker_unless(is_redirected or "beforeEach" in _beside_the_routes(project, folder, _guards))
    if (
        is_file(project, path)
        or (_SERVER_PATH.match(path) and not is_routed)
        or any(project.summary(_sets_basename, field) for field in project.of_paths(front_ends)[folder])
        or any(matches(route.pattern, path) for route in project.derived(routes_of))
    ):
        return None
    return blocker_unless(
        project.derived(detours.server_reroutes, path) or project.derived(detours.proxies_of)
    )


def _without_home(project: Project) -> dict[str, NoHomePage]:
    """By the file that has a front end's first page."""
    found = {}
    for folder in project.of_paths(front_ends):
        pages = [
            page for page in project.derived(pages_of, folder) if not (page.pattern or "").startswith("/api/")
        ]
        served = (page for page in pages if page.leads_on or not page.is_fallback)
        is_served = any(matches(page.pattern or "", "/") for page in served)
        if pages and not is_served and "/" not in _beside_the_routes(project, folder, _tests):
            is_doubted = detours.next_reroutes(project, folder) or host_forwards(project)
            is_doubted = is_doubted or bool(_beside_the_routes(project, folder, _guards))
            field, line = pages[0].field, pages[0].line
            found[field] = NoHomePage(field, line, severity=blocker_unless(is_doubted))
    return found


def _beside_the_routes(project: Project, folder: str, read: Callable[[Facts], list[str]]) -> set[str]:
    """What `read` finds in the files that hold route tables."""
    pages = [] if project.derived(is_next, folder) else project.derived(pages_of, folder)
    return {found for field in {page.field for page in pages} for found in project.summary(read, field)}


def _tests(facts: Facts) -> list[str]:
    """How the addresses start that code looks out for, and may render or redirect by itself."""
    tests = (
        one for one in find(facts, None, "location", "pathname") if one.name in words("== === startsWith")
    )
    given = ((test.kind, part.string) for test in tests for part in test.parts if part.kind == "string")
    return [path if kind == "call" else f"{path.rstrip('/')}/" for kind, path in given if path]


def _guards(facts: Facts) -> list[str]:
    """The names of the calls that may redirect before any page shows."""
    found = ((call.name, {*call.words.split()}) for call in calls(facts, "useEffect", "beforeEach"))
    return [
        name for name, used in found if name == "beforeEach" or used & {"navigate", "setLocation", "location"}
    ]


def _sets_basename(facts: Facts) -> bool:
    """With a base name, the server's addresses are not the router's."""
    return any(entry.name == "basename" for entry in find(facts, "entry", "basename"))


def in_templates(project: Project, field: str) -> Iterator[Fault]:
    if not (app := project.derived(_app_with_templates)):
        return
    patterns = {route.pattern for route in project.derived(routes_of)}
    severity = blocker_unless(project.derived(detours.server_reroutes))
    if field == app[0] and not any(matches(pattern, "/") for pattern in patterns):
        yield NoHomePage(field, app[1], severity=severity)
    for link in project.summary(read_links, field) if not field.endswith(".py") else ():
        is_served = link.path == "/" or _BUILT_IN_PAGE.match(link.path) or is_file(project, link.path)
        if not (is_served or any(matches(pattern, link.path) for pattern in patterns)):
            yield _dead(field, link, severity)


def _app_with_templates(project: Project) -> tuple[str, int] | None:
    """Where the one app is made, if Flask or FastAPI fills in the pages and all their routes are in sight."""
    # Beside a front end of its own, a backend's templates are mails and the like.
    others = [one for one in project.named("index.html", "package.json") if not re.search(_TEMPLATE, one)]
    has_templates = any(re.search(_TEMPLATE, field) for field in project.fields)
    if others or not has_templates or not project.derived(routes_of):
        return None
    files = project.derived(servers)
    apps = apps_of(project)
    renders, serves_more = map(any, zip(*(project.summary(_serving, field) for field in files), strict=True))
    is_in_sight = renders and not (serves_more or detours.is_answered_elsewhere(project))
    return apps[0] if len(apps) == 1 and is_in_sight else None


def _serving(facts: Facts) -> tuple[bool, bool]:
    """Whether it renders templates, and whether it serves pages that have no route of their own."""
    more = words("""<path: :path} .mount("/" .mount('/' static_url_path flask_admin flask_dance gradio""")
    return any(calls(facts, "render_template", "TemplateResponse")), facts.holds(more)


def offered(project: Project) -> set[Hashable]:
    return {
        (folder, page.pattern, page.is_fallback, page.leads_on)
        for folder in project.of_paths(front_ends)
        for page in project.derived(pages_of, folder)
    }
