"""The pages that a front end declares, with React Router, wouter, Vue Router or Next.js."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.lint.app.addresses import ANYTHING, joined
from refine_replay.checks.lint.triggers import words
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.manifests import package_of, script_packages
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.paths import is_app_code
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import SPREAD, Value, calls, find

_ROUTERS_NOT_READ = words(
    "@tanstack/react-router @react-router/dev @remix-run/react nuxt expo react-native gatsby astro @sveltejs/kit "
    "@angular/router react-admin unplugin-vue-router vite-plugin-pages"
)
_CONTENT = words("element Component component components render lazy loader redirect children")
_MAKES_ROUTER = re.compile(r"create\w*Router|useRoutes|VueRouter")
_NO_PAGE = re.compile(r"Not_?Found|404|NoMatch|NoPage|Error(?!Boundary)|Missing|not found", re.I)
_NEXT_FILE = re.compile(
    r"(?:src/)?(?:app/(.*?)/?(?<![^/])(page|route)|pages/(?!_)(.*?)(?:(?<![^/])index)?)\.(?:[jt]sx?|mdx?)"
)


class Page(NamedTuple):
    """`shows` has the words of what it renders. A `pattern` of None is a variable."""

    pattern: str | None
    line: int = 1
    shows: str = ""
    field: str = ""

    @property
    def redirects(self) -> bool:
        return not {"Navigate", "Redirect", "redirect"}.isdisjoint(self.shows.split())

    @property
    def leads_on(self) -> bool:
        """Whether it redirects, and not just to the page for addresses that lead nowhere."""
        return self.redirects and not re.search(r"404|not[ _-]?found", self.shows, re.I)

    @property
    def is_fallback(self) -> bool:
        """Whether it only catches the addresses that lead nowhere."""
        pattern = self.pattern or ""
        sends_all_away = self.redirects and all("*" in step for step in pattern.split("/") if step)
        return pattern.endswith(("*", "*)")) and bool(_NO_PAGE.search(self.shows) or sends_all_away)


def app_folder(project: Project, field: str) -> str:
    """The folder of the front end that a file belongs to, empty or with a closing slash."""
    return (project.nearest(field, "package.json") or "").removesuffix("package.json")


def front_ends(project: Project) -> dict[str, list[str]]:
    """The folder of each, with its scripts."""
    folders = sorted({"", *(name.removesuffix("package.json") for name in project.named("package.json"))})
    found: dict[str, list[str]] = {}
    for field in sorted(project.fields):
        if family_of(field) == "script" and is_app_code(field):
            found.setdefault(next(filter(field.startswith, reversed(folders))), []).append(field)
    return found


def pages_of(project: Project, folder: str) -> list[Page]:
    """Empty if the front end has no router, or if its routes cannot all be known."""
    pages = project.derived(pages_in_sight, folder)
    return pages if all(page.pattern is not None for page in pages) else []


def pages_in_sight(project: Project, folder: str) -> list[Page]:
    package = package_of(project, f"{folder}_")
    if project.derived(is_next, folder):
        return list(next_files(project, folder))
    if package and (package.is_library or package.versions.keys() & _ROUTERS_NOT_READ):
        return []
    read = {
        field: project.summary(_read_pages, field) for field in project.of_paths(front_ends).get(folder, ())
    }
    has_router = any(is_router and pages for is_router, pages in read.values())
    return [page._replace(field=field) for field, (_, pages) in read.items() for page in pages if has_router]


def is_next(project: Project, folder: str) -> bool:
    if packages := script_packages(project, f"{folder}_"):
        return "next" in packages and "vite" not in packages
    files = (project.summary(imports_of, page.field) for page in next_files(project, folder))
    return any(imported.source.startswith("next/") for imports in files for imported in imports)


def next_files(project: Project, folder: str) -> Iterator[Page]:
    """A page for each file that Next.js serves. `shows` is `route` for a route handler."""
    for field in sorted(project.fields):
        if field.startswith(folder) and (found := _NEXT_FILE.fullmatch(field, len(folder))):
            path = re.sub(r"(?<![^/])(?:\([^/]*\)|@[^/]*)(?![^/])", "", found[1] or found[3] or "")
            yield Page(joined(*path.split("/")), 1, found[2] or "", field)


def _read_pages(facts: Facts) -> tuple[bool, tuple[Page, ...]]:
    """Whether the file sets up a router, and the routes in it."""
    text = facts.text
    has_table = "path" in text and any(f"{key}:" in text for key in ("element", "omponent", "lazy"))
    tags = [
        tag for tag in find(facts, "element", "Route ", "Route\n", "Route\r") if tag.name.endswith("Route")
    ]
    makes_router = any(
        _MAKES_ROUTER.fullmatch(call.name) for call in find(facts, "call", "Router(", "useRoutes(")
    )
    is_router = bool(tags) or makes_router or "RouteObject" in text
    tables = find(facts, "object", "path", "index") if has_table or makes_router else ()
    routes = [*tags, *(one for one in tables if not one.entries.keys().isdisjoint(_CONTENT))]
    matches_prefixes = "<Switch" in text and "react-router" in text  # As version 5 does.
    pages = [page for route in routes for page in _pages(route, matches_prefixes)]
    is_unread = "<Route" in text and not tags and facts.has_error
    is_unread |= is_router and any(calls(facts, "addRoute", "glob"))
    if is_unread or "patchRoutesOnNavigation" in text:
        pages.append(Page(None))
    return is_router, tuple(pages)


def _pages(route: Value, matches_prefixes: bool) -> Iterator[Page]:
    given, is_tag = route.entries, route.kind == "element" and route.name == "Route"
    content = next((name for name in _CONTENT if name in given), "")
    shown = given.get(content, route)
    shows = "redirect" if content == "redirect" else "" if content == "children" else shown.words
    if "path" not in given and "index" not in given:
        if is_tag and (SPREAD in given or content in ("component", "render")):
            yield Page(None if SPREAD in given else ANYTHING, route.line, shows)
        return
    pattern = _full_path(route)
    inner = (tag for tag in shown.find("element", "Route") if tag is not route and tag.name.endswith("Route"))
    if (pattern or "").endswith("*") and any(tag.entries.keys() & {"path", "index"} for tag in inner):
        return  # It holds the routes that count.
    if pattern and pattern != "/" and ("nest" in given or (matches_prefixes and "exact" not in given)):
        pattern = joined(pattern, ANYTHING)
    yield Page(pattern, route.line, shows)
    if alias := given.get("alias"):
        yield from (Page(one.string, route.line, shows) for one in alias.parts or [alias])


def _full_path(route: Value) -> str | None:
    """A relative path whose parent is not in sight may lie under any."""
    path, is_under_router = "", False
    for outer in (route, *route.around):
        if outer.kind in ("element", "call"):
            is_under_router |= outer.name.endswith("Router")
        if outer.kind in ("element", "object") and "path" in outer.entries:
            if (own := outer.entries["path"].string) is None:
                return None
            if outer is not route and own.endswith("*"):  # Routes below a splat are relative to it.
                own, path = own.rstrip("*"), path.lstrip("/")
            if not path.startswith("/"):
                path = joined(own, path)[0 if own.startswith("/") else 1 :]
    return joined(path) if path.startswith("/") or is_under_router else joined(ANYTHING if path else "", path)
