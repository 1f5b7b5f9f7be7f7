"""Every endpoint of the app's own backend, with the prefixes that its routers are mounted under."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from refine_replay.checks.findings.reading.addresses import ANYTHING, NOT_THE_APP, is_catch_all, joined
from refine_replay.checks.findings.reading.pages import app_folders, is_next, next_files
from refine_replay.checks.findings.reading.python_backend import read_python_backend
from refine_replay.checks.findings.reading.script_backend import read_script_backend
from refine_replay.checks.findings.reading.served import ANY_METHOD, Endpoint, Mount, Router, Served
from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.modules import Import

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
NEXT_PORT = "3000"

_Place: TypeAlias = tuple[str, str]  # a file, and the name of a router in it
_MAX_PREFIXES = 32
_SERVERLESS = re.compile(r"(api/.+?)(?:/index)?\.(?:[cm]?[jt]s|py)")


def endpoints_of(project: Project) -> list[Endpoint]:
    """Empty if the project has no backend that can be read. Where there is doubt, a pattern is wider."""
    files = project.derived(_backend_files)
    prefixes, unknown = _mount_all(project, files)
    found = [Endpoint(ANY_METHOD, joined(prefix, ANYTHING)) for prefix in unknown if prefix != "/"]
    has_app = any(router.is_app for served in files.values() for router in served.routers.values())
    for field, served in files.items():
        for name, endpoint in served.routes:
            router = served.routers.get(name)
            is_unmounted = has_app and router is not None and not unknown and language_of(field) == "python"
            anywhere = [] if is_unmounted else [joined(ANYTHING, router.prefix if router else "")]
            for prefix in prefixes.get((field, name), anywhere):
                pattern = joined(prefix, endpoint.pattern)
                # What catches every address hands out the front end's page, and is no endpoint.
                if not (
                    is_catch_all(joined(prefix.strip("/*"), endpoint.pattern)) and endpoint.method == "GET"
                ):
                    found.append(Endpoint(endpoint.method, pattern))
    if not any(served.routes for served in files.values()):
        found = []
    found += _next_endpoints(project)
    serverless = (
        (_SERVERLESS.fullmatch(field) for field in project.fields if field not in files) if found else ()
    )
    return found + [Endpoint(ANY_METHOD, file[1]) for file in serverless if file]


def own_ports(project: Project) -> set[str]:
    ports = {port for served in project.derived(_backend_files).values() for port in served.ports}
    return ports | {NEXT_PORT} if any(_next_endpoints(project)) else ports


def _backend_files(project: Project) -> dict[str, Served]:
    found = {}
    for field in project.in_language("python", *SCRIPT_LANGUAGES):
        if not (field.endswith((".jsx", ".tsx")) or NOT_THE_APP.search(field)):
            read = read_python_backend if language_of(field) == "python" else read_script_backend
            if (served := project.fact(read, field)).routers or served.routes or served.mounts:
                found[field] = served
    return found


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
        for prefix in {"/", joined(router.prefix)}
    ]
    is_reached = mounted | {place for place, _ in pending}
    pending += [(place, joined(ANYTHING)) for place in children if place not in is_reached]
    prefixes: dict[_Place, list[str]] = {}
    unknown = []
    while pending:
        place, prefix = pending.pop()
        known = prefixes.setdefault(place, [])
        if prefix in known or len(known) > _MAX_PREFIXES:
            continue
        known.append(prefix if len(known) < _MAX_PREFIXES else ANYTHING)
        for mount, places in children.get(place, ()):
            unknown += [] if places else [joined(prefix, mount.prefix)]
            for field, name in places:
                own = "" if mount.replaces_prefix else files[field].routers.get(name, Router(False)).prefix
                pending.append(((field, name), joined(prefix, mount.prefix, own)))
    return prefixes, unknown


def _mounted(project: Project, files: dict[str, Served], field: str, mount: Mount) -> list[_Place]:
    if not mount.source:
        return [(field, mount.child)] if mount.child in files[field].routers else []
    source, name = mount.source, mount.child
    if language_of(field) == "python":
        module, _, name = source.rpartition(".")
        source = module if module.strip(".") else module + "."
    target = project.resolve(field, Import(source, 1))
    routers = files[target.field].routers if target.kind == "local" and target.field in files else {}
    return [(target.field, each) for each in ([name] if name in routers else routers)]


def _next_endpoints(project: Project) -> Iterator[Endpoint]:
    for folder in project.derived(app_folders):
        if project.derived(is_next, folder):
            for page in next_files(project, folder):
                exports = project.module(page.field) if page.shows == "route" else None
                is_listed = exports and exports.exports and not exports.forwards
                methods = (
                    [m for m in HTTP_METHODS if exports and m in (exports.exports or ())]
                    if is_listed
                    else [ANY_METHOD]
                )
                yield from (Endpoint(method, page.pattern or "") for method in methods)
