"""The pages that a front end declares, with React Router, wouter, Vue Router or Next.js, and the links to them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from refine_replay.checks.findings.reading.addresses import (
    ANYTHING,
    HOLE,
    NOT_THE_APP,
    joined,
    spelled,
    without_query,
)
from refine_replay.checks.findings.reading.manifests import script_packages
from refine_replay.checks.findings.reading.script import (
    TAGS,
    Script,
    ancestors,
    arguments,
    callee,
    child,
    entries,
    line_of,
    literal,
    text_of,
)
from refine_replay.checks.languages import SCRIPT_LANGUAGES
from refine_replay.checks.project import Project
from refine_replay.checks.project.pages import markup_only
from refine_replay.checks.project.view import LineCounter

NEXT_CONFIGS = ("next.config.js", "next.config.mjs", "next.config.ts")
NEXT_MIDDLEWARE = tuple(
    f"{at}{name}.{end}" for at in ("", "src/") for name in ("middleware", "proxy") for end in ("js", "ts")
)
ROUTERS_NOT_READ = frozenset(
    {
        "@tanstack/react-router",
        "@react-router/dev",
        "@remix-run/react",
        "nuxt",
        "expo",
        "react-native",
        "gatsby",
    }
)
ROUTE_CONTENT = ("element", "Component", "component", "render", "lazy", "loader", "redirect", "children")
LINK_ATTRIBUTES = ("to", "href")

_ROUTER = re.compile(r"<[\w.]{0,30}Route\b|create\w{0,10}Router\(|useRoutes\(|RouteObject|new VueRouter")
_ROUTE_TAG = re.compile(r"<[\w.]{0,30}Route\b")
_ROUTE_WITH_PATH = re.compile(rf"{_ROUTE_TAG.pattern}[^<>]{{0,80}}\b(?:path|index)\b")
_ROUTE_KEY = re.compile(r"\b(?:path\s*+[:,]|index\s*+:\s*+true)")
_ROUTE_CONTENT = re.compile(r"\b(?:element|[cC]omponent|lazy)\s*+:")
_NO_PAGE = re.compile(r"Not_?Found|404|NoMatch|NoPage|Error(?!Boundary)|Missing|not found", re.I)
_REDIRECT = re.compile(r"<Navigate|<Redirect|^redirect")
_LINK = re.compile(
    r"""(?:\b(?:to|href)\s*+=\s*+\{?|\b(?:navigate|setLocation|redirect|push|replace|assign)\()\s*+["'`]/"""
)
_VUE_LINK = re.compile(r"""<(?:router-link|RouterLink)(?=\s)[^<>]{0,300}?\sto=["'](/(?!/)[^"'<>]*+)""")
_FILLED_IN = re.compile(r"\{.*")
_LINK_TAG = re.compile(r"(?:a|\w*Link|Navigate|Redirect)")
_NAVIGATOR = re.compile(r"[rR]outer|history|(?:window\.)?location")
_NEXT_FILE = re.compile(
    r"(?:src/)?(?:app/(.*?)/?(?<![^/])(page|route)|pages/(?!_)(.*?)(?:(?<![^/])index)?)\.(?:[jt]sx?|mdx?)"
)


class Page(NamedTuple):
    """`shows` is the code of what it renders. A `pattern` of None is a variable."""

    pattern: str | None
    field: str
    line: int = 1
    shows: str = ""

    @property
    def is_fallback(self) -> bool:
        """Whether it only catches the addresses that lead nowhere."""
        pattern = self.pattern or ""
        sends_all_away = self.redirects and all("*" in step for step in pattern.split("/") if step)
        return pattern.endswith(("*", "*)")) and bool(_NO_PAGE.search(self.shows) or sends_all_away)

    @property
    def redirects(self) -> bool:
        return _REDIRECT.search(self.shows) is not None


class Link(NamedTuple):
    """A link that is not `routed` loads the address from the server."""

    path: str
    line: int
    is_routed: bool


def app_folder(project: Project, field: str) -> str:
    """The folder of the front end that a file belongs to, empty or with a closing slash."""
    return (project.nearest(field, "package.json") or "").removesuffix("package.json")


def app_folders(project: Project) -> list[str]:
    """Each folder comes before those that hold it."""
    return sorted(
        {"", *(name.removesuffix("package.json") for name in project.named("package.json"))}, reverse=True
    )


def scripts_of(project: Project, folder: str) -> list[str]:
    return project.derived(_scripts_by_app).get(folder, [])


def _scripts_by_app(project: Project) -> dict[str, list[str]]:
    folders = app_folders(project)
    found: dict[str, list[str]] = {}
    for field in project.in_language(*SCRIPT_LANGUAGES):
        if not NOT_THE_APP.search(field):
            found.setdefault(next(folder for folder in folders if field.startswith(folder)), []).append(field)
    return found


def pages_of(project: Project, folder: str) -> list[Page]:
    """Empty if the front end has no router, or if its routes cannot all be known."""
    pages = project.derived(pages_in_sight, folder)
    return pages if all(page.pattern is not None for page in pages) else []


def pages_in_sight(project: Project, folder: str) -> list[Page]:
    if (script_packages(project, folder + "_") or frozenset()) & ROUTERS_NOT_READ:
        return []
    if is_next(project, folder):
        return [*next_files(project, folder), *_next_redirects(project, folder)]
    read = [project.fact(_read_pages, field) for field in scripts_of(project, folder)]
    has_router = any(is_router and found for is_router, found in read)
    return [page for _, found in read for page in found] if has_router else []


def is_next(project: Project, folder: str) -> bool:
    packages = script_packages(project, folder + "_")
    if packages is None:
        return any(project.fact(_imports_next, field) for field in scripts_of(project, folder))
    return "next" in packages and "vite" not in packages


def _imports_next(field: str, text: str) -> bool:
    return '"next/' in text or "'next/" in text


def next_files(project: Project, folder: str) -> Iterator[Page]:
    """A page for each file that Next.js serves. `shows` is `route` for a route handler."""
    for field in sorted(project.fields):
        if field.startswith(folder) and (found := _NEXT_FILE.fullmatch(field, len(folder))):
            steps = [
                step
                for step in (found[1] or found[3] or "").split("/")
                if not re.fullmatch(r"\(.*\)|@.*", step)
            ]
            yield Page(joined(*steps), field, shows=found[2] or "")


def _next_redirects(project: Project, folder: str) -> Iterator[Page]:
    for field in (folder + name for name in (*NEXT_CONFIGS, *NEXT_MIDDLEWARE)):
        text = project.text(field)
        if re.search(r"i18n|[iI]ntl|[lL]ocale|\.rewrite\(|pageExtensions", text):
            yield Page(None, field)
        elif re.search(r"redirect|rewrites", text):
            sources = r"source\s*+:\s*+" if "next.config" in field else r"(?:===?|startsWith\()\s*+"
            yield from (
                Page(path, field) for path in re.findall(sources + r"""["'`](/[^"'`(\n]*+)["'`]""", text)
            )


def _read_pages(field: str, text: str) -> tuple[bool, tuple[Page, ...]]:
    is_router = "Route" in text and _ROUTER.search(text) is not None
    if not (is_router or ("path" in text and _ROUTE_KEY.search(text) and _ROUTE_CONTENT.search(text))):
        return False, ()
    script = Script(field, text)
    matches_prefixes = "<Switch" in text and "react-router" in text  # as version 5 does
    nodes = [*script.found(_ROUTE_TAG, *TAGS), *script.found(_ROUTE_KEY, "object")]
    pages = [page for node in nodes if (page := _page(node, field, matches_prefixes))]
    if is_router and (
        (script.root.has_error and not pages) or "addRoute(" in text or "import.meta.glob" in text
    ):
        pages.append(Page(None, field))
    return is_router, tuple(pages)


def _page(node: Node, field: str, matches_prefixes: bool) -> Page | None:
    given = entries(node)
    content = next((name for name in ROUTE_CONTENT if name in given), "")
    is_route_tag = text_of(child(node, "name")) == "Route"
    if node.type == "object" and not content:
        return None
    if "..." in given and "path" not in given:
        return Page(None, field) if is_route_tag else None
    shown = given[content] if content else node.parent if node.type == "jsx_opening_element" else None
    shows = "redirect" if content == "redirect" else "" if content == "children" else text_of(shown)[:300]
    if "path" not in given and "index" not in given:
        is_last_resort = is_route_tag and content in ("component", "render")
        return Page(ANYTHING, field, line_of(node), shows) if is_last_resort else None
    if _ROUTE_WITH_PATH.search(shows, 1) and (literal(given.get("path")) or "").endswith("*"):
        return None  # it holds the routes that count
    is_prefix = "nest" in given or (matches_prefixes and "exact" not in given)
    pattern = _full_path(node)
    if pattern and pattern != "/" and is_prefix:
        pattern = joined(pattern, ANYTHING)
    return Page(pattern, field, line_of(node), shows)


def _full_path(route: Node) -> str | None:
    """A relative path whose parent is not in sight may lie under any."""
    path, is_under_router = "", False
    for node in (route, *ancestors(route)):
        tag = (
            child(node, "open_tag")
            if node.type == "jsx_element"
            else node
            if node.type in (*TAGS, "object")
            else None
        )
        if tag is None or (tag == route and node != route):
            is_under_router |= (
                node.type == "call_expression" and _ROUTER.match(callee(node)[1] + "(") is not None
            )
            continue
        is_under_router |= text_of(child(tag, "name")).endswith("Router")
        if "path" in (given := entries(tag)):
            if (own := literal(given["path"])) is None:
                return None
            if node != route and own.endswith("*"):  # routes below a splat are relative to it
                own, path = own.rstrip("*"), path.lstrip("/")
            if not path.startswith("/"):
                path = "/".join(filter(None, (own.rstrip("/"), path)))
                path = "/" + path.lstrip("/") if own.startswith("/") else path
    return joined(path) if path.startswith("/") or is_under_router else joined(ANYTHING if path else "", path)


def read_links(field: str, text: str) -> tuple[Link, ...]:
    if field.endswith(".vue"):
        return links_in_markup(text, _VUE_LINK)
    if not _LINK.search(text):
        return ()
    script, links = Script(field, text), []
    for node in script.found(_LINK, *TAGS, "call_expression", "assignment_expression"):
        target, is_routed = _destination(node)
        path = without_query(spelled(script.address(target)))
        if target and path.startswith("/") and not path.startswith("//"):
            links.append(Link(path, line_of(target), is_routed))
    return tuple(links)


def links_in_markup(text: str, link: re.Pattern[str]) -> tuple[Link, ...]:
    """The addresses that `link` finds in a template, with a hole for what the template fills in."""
    lines = LineCounter(text)
    found = ((tag[1], lines.at(tag.start(1))) for tag in link.finditer(markup_only(text)))
    return tuple(Link(without_query(_FILLED_IN.sub(HOLE, path)), line, True) for path, line in found)


def _destination(node: Node) -> tuple[Node | None, bool]:
    if node.type == "assignment_expression":
        return child(node, "right") if text_of(child(node, "left")).endswith("location.href") else None, False
    if node.type == "call_expression":
        owner, name = callee(node)
        navigates = (
            _NAVIGATOR.fullmatch(text_of(owner)) if owner else name not in ("push", "replace", "assign")
        )
        return next(iter(arguments(node)), None) if navigates else None, "location" not in text_of(owner)
    name, given = text_of(child(node, "name")), entries(node)
    target = next((given[key] for key in LINK_ATTRIBUTES if key in given), None)
    return target if _LINK_TAG.fullmatch(name) and "download" not in given else None, name != "a"
