"""Every route of the app's own backend, with the prefixes that its routers are mounted under."""

import re
from collections import defaultdict
from typing import TypeAlias

from refine_replay.checks.lint.app.addresses import ANYTHING, is_catch_all, joined
from refine_replay.checks.lint.app.handlers import ANY_METHOD, Mount, Route, Router, Served, read_served
from refine_replay.checks.lint.app.origins import origin_of
from refine_replay.checks.lint.app.pages import front_ends, is_next, pages_in_sight
from refine_replay.checks.lint.app.requests import VERBS
from refine_replay.checks.thresholds import MOST_MOUNTS
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import exports_of, imports_of
from refine_replay.syntax.paths import is_app_code
from refine_replay.syntax.project import Project

METHODS = tuple(verb.upper() for verb in VERBS)

_Place: TypeAlias = tuple[str, str]  # A file, and the name of a router in it.
_NEXT_PORT = "3000"
_SERVERLESS = re.compile(r"(api/.+?)(?:/index)?\.(?:[cm]?[jt]s|py)")


def routes_of(project: Project) -> list[Route]:
    """Empty if the project has no backend that can be read. Where there is doubt, a pattern has a `*`."""
    files = project.derived(servers)
    prefixes, unknown = _mount_all(project, files)
    found = [Route(ANY_METHOD, joined(prefix, ANYTHING)) for prefix in unknown if prefix != "/"]
    has_app = any(router.is_app for served in files.values() for router in served.routers.values())
    for field, served in files.items():
        for route in served.routes:
            router = served.routers.get(route.router)
            is_unmounted = has_app and router is not None and not unknown and family_of(field) == "python"
            anywhere = [] if is_unmounted else [joined(ANYTHING, router.prefix if router else "")]
            for prefix in prefixes.get((field, route.router), anywhere):
                # What catches every address hands out the front end's page, and is no route of an API.
                if not (is_catch_all(joined(prefix.strip("/*"), route.pattern)) and route.method == "GET"):
                    slash = "/" if route.pattern.endswith("/") and family_of(field) == "python" else ""
                    pattern = joined(prefix, route.pattern).rstrip("/") + slash
                    found.append(route._replace(pattern=pattern or "/", field=field))
    found = (found if any(served.routes for served in files.values()) else []) + project.derived(_next_routes)
    serverless = (_SERVERLESS.fullmatch(field) for field in project.fields if found and field not in files)
    return found + [Route(ANY_METHOD, f"/{file[1]}", file[0]) for file in serverless if file]


def own_ports(project: Project) -> set[str]:
    ports = {port for served in project.derived(servers).values() for port in served.ports}
    return ports | {_NEXT_PORT} if project.derived(_next_routes) else ports


def apps_of(project: Project) -> list[tuple[str, int]]:
    """The file and the line where each is made."""
    files = project.derived(servers).items()
    return [(field, one.line) for field, served in files for one in served.routers.values() if one.is_app]


def servers(project: Project) -> dict[str, Served]:
    files = (
        one for one in project.in_family("python", "script") if not one.endswith("sx") and is_app_code(one)
    )
    read = ((field, project.summary(read_served, field)) for field in files)
    return {field: one for field, one in read if one and any(one)}


def _mount_all(project: Project, files: dict[str, Served]) -> tuple[dict[_Place, list[str]], list[str]]:
    """The prefixes of each router that an app reaches, and those under which something unknown is served."""
    children: defaultdict[_Place, list[tuple[Mount, list[_Place]]]] = defaultdict(list)
    for field, served in files.items():
        for mount in served.mounts:
            children[field, mount.router].append((mount, _mounted(project, files, field, mount)))
    mounted = {place for found in children.values() for _, places in found for place in places}
    pending = [
        ((field, name), prefix)
        for field, served in files.items()
        for name, router in served.routers.items()
        if router.is_app and (field, name) not in mounted
        for prefix in dict.fromkeys(("/", joined(router.prefix)))
    ]
    is_reached = mounted | {place for place, _ in pending}
    pending += [(place, joined(ANYTHING)) for place in children if place not in is_reached]
    prefixes: dict[_Place, list[str]] = {}
    unknown = []
    while pending:
        place, prefix = pending.pop()
        known = prefixes.setdefault(place, [])
        if prefix in known or len(known) > MOST_MOUNTS:
            continue
        known.append(prefix if len(known) < MOST_MOUNTS else ANYTHING)
        for mount, places in children.get(place, ()):
            if not places and (
                mount.prefix.strip("/") or mount.child not in ("express.static", "StaticFiles")
            ):
                unknown.append(joined(prefix, mount.prefix))
            for field, name in places:
                own = "" if mount.replaces_prefix else files[field].routers.get(name, Router(False)).prefix
                pending.append(((field, name), joined(prefix, mount.prefix, own)))
    return prefixes, unknown


def _mounted(project: Project, files: dict[str, Served], field: str, mount: Mount) -> list[_Place]:
    if mount.child in files[field].routers:
        return [(field, mount.child)]
    home, name = origin_of(project, field, mount.child) or ("", "")
    routers = files[home].routers if home in files else {}
    return [(home, each) for each in ([name] if name in routers else routers)]


def _next_routes(project: Project) -> list[Route]:
    found = []
    for folder in project.of_paths(front_ends):
        for page in project.derived(pages_in_sight, folder) if project.derived(is_next, folder) else ():
            exports = project.summary(exports_of, page.field) if page.shows == "route" else None
            is_listed = exports and not any(one.forwards for one in project.summary(imports_of, page.field))
            methods = [one for one in METHODS if one in (exports or ())] if is_listed else [ANY_METHOD]
            found += [Route(method, page.pattern or "", page.field) for method in methods]
    return found
