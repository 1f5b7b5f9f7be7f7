"""The backends of a version, and the command that starts each."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple, TypeAlias

from refine_replay.syntax.launching import Launch, launch_of
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.paths import is_aside
from refine_replay.verify.sandbox import APP, CannotRun
from refine_replay.verify.toolchain.installed import installation_of, node_tools
from refine_replay.verify.toolchain.packages import folders_up
from refine_replay.verify.toolchain.workspace import Workspace

BUILD_FAILED = 99
_SERVER_SCRIPTS = ("start", "start:server", "server", "dev:server", "dev", "serve")
_NODE_SERVER = re.compile(
    r"^(?!concurrently)(.* )?(node|nodemon|tsx|ts-node|ts-node-dev|next start|nest start)( |$)"
)
# A watcher outlives the app, and would hide its crash.
_WITHOUT_WATCHER = {
    r"\bnodemon (?=\S+\.[cm]?js$)": "node ",
    r"\bnodemon\b": "nodemon --exitcrash",
    r"(?<=\btsx) watch\b|(?<=\bnode) --watch(?!\S)| --respawn\b": "",
}

Command: TypeAlias = tuple[list[str], list[Path]]


class Server(NamedTuple):
    """`command` gives what to run in `folder` and the tools that this needs, or raises `CannotRun`."""

    field: str
    folder: str
    command: Callable[[], Command]


def servers_of(workspace: Workspace) -> list[Server]:
    return [*_node_servers(workspace), *_python_servers(workspace)]


def own_code(workspace: Workspace, family: str) -> list[str]:
    return [n for n in workspace.project.in_family(family) if workspace.has(n) and not is_aside(n)]


def modules_imported(workspace: Workspace, name: str) -> list[str]:
    return [each.source for each in workspace.project.summary(imports_of, name)]


def _launches(workspace: Workspace, family: str, *words: str) -> dict[str, Launch]:
    """Only the files that hold one of the words are read."""
    project = workspace.project
    names = (name for name in own_code(workspace, family) if any(map(project.text(name).__contains__, words)))
    return {name: project.summary(launch_of, name) for name in names}


def _node_servers(workspace: Workspace) -> Iterator[Server]:
    started = set()
    for manifest in workspace.named("package.json"):
        scripts = workspace.scripts(manifest)
        if name := next(
            (name for name in _SERVER_SCRIPTS if _NODE_SERVER.search(scripts.get(name, ""))), None
        ):
            started.add(manifest)
            yield Server(
                manifest, posixpath.dirname(manifest), partial(_npm_script, workspace, manifest, name)
            )
    launches = _launches(workspace, "script", "express", ".listen(")
    for name in [name for name, launch in launches.items() if launch.apps]:
        if (manifest := workspace.project.nearest(name, "package.json") or "") not in started:
            started.add(manifest)
            folder = posixpath.dirname(manifest)
            serving = [n for n in (name, *launches) if launches[n].serves and n.startswith(folder)]
            yield Server(name, folder, partial(_node_file, workspace, name, serving))


def _npm_script(workspace: Workspace, manifest: str, name: str) -> Command:
    workspace.require_packages(manifest, "dependencies")
    npm, tools = node_tools()
    scripts = workspace.scripts(manifest)
    unwatched = scripts[name]
    for watcher, plain in _WITHOUT_WATCHER.items():
        unwatched = re.sub(watcher, plain, unwatched)
    steps = [] if unwatched == scripts[name] else ['"$1" pkg set "scripts.$2=$3"']
    if name == "start" and "build" in scripts:
        # What `start` runs is often what the build writes, and each run has a copy of its own.
        steps.append(f'"$1" run --silent build >/dev/null 2>&1 || exit {BUILD_FAILED}')
    return [
        "sh",
        "-c",
        "\n".join([*steps, 'exec "$1" run --silent "$2"']),
        "sh",
        str(npm),
        name,
        unwatched,
    ], tools


def _node_file(workspace: Workspace, name: str, serving: list[str]) -> Command:
    if not (serving and serving[0].endswith("js")):
        raise CannotRun("the app was never started: add a `start` script that runs it to package.json")
    workspace.require_packages(name, "dependencies")
    if workspace.packages.holder_of(posixpath.dirname(name), "express") is None:
        raise CannotRun("express is not installed: run `npm install`, or lend it with --packages")
    return ["node", f"{APP}/{serving[0]}"], node_tools()[1]


def _python_servers(workspace: Workspace) -> Iterator[Server]:
    for name in workspace.named("manage.py"):
        if "django" in workspace.project.text(name):
            folder = posixpath.dirname(name)
            yield Server(
                name, folder, partial(_python, workspace, folder, "manage.py", "runserver", "--noreload")
            )
    launcher = files(__package__).joinpath("launcher.py").read_text(encoding="utf-8")
    for name, launch in _launches(workspace, "python", "FastAPI", "Flask").items():
        if launch.apps:
            framework, at = launch.apps[0]
            around = (
                d for d in workspace.project.facts(name).declarations if d.span.start <= at < d.span.end
            )
            factory = next((found.name for found in around if found.kind == "function"), "")
            entry = _entry(workspace, name, factory)
            folder = _import_root(workspace, entry)
            mode = "script" if workspace.project.summary(launch_of, entry).serves else "module"
            arguments = ("-c", launcher, framework, _module(entry, folder), mode, factory)
            yield Server(name, folder, partial(_python, workspace, folder, *arguments))


def _python(workspace: Workspace, folder: str, *arguments: str) -> Command:
    python, environment = workspace.packages.python(folder)
    if not python.exists():
        raise CannotRun(f"{environment} has no working Python: make that environment again")
    return [str(python), *arguments], [environment, *installation_of(python.resolve())]


def _entry(workspace: Workspace, name: str, factory: str) -> str:
    """The file that a person would run, since tables are often made there: one that serves or makes the app."""
    root = _import_root(workspace, name)
    module = _module(name, root)
    launches = _launches(workspace, "python", module.rpartition(".")[2])
    users = [n for n in launches if n.startswith(root) and module in modules_imported(workspace, n)]
    launches[name] = workspace.project.summary(launch_of, name)
    serving = [user for user in (name, *users) if launches[user].serves]
    making = [u for u in (name, *users) if factory in launches[u].makes and (u == name or _is_entry_name(u))]
    return (serving + making + [name])[0]


def _is_entry_name(name: str) -> bool:
    return posixpath.basename(name) in ("wsgi.py", "asgi.py", "main.py", "app.py", "run.py", "server.py")


def _module(name: str, root: str) -> str:
    return name.removeprefix(root).strip("/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _import_root(workspace: Workspace, name: str) -> str:
    """The folder that a backend is started from, going by its packages and by how it imports its neighbours."""
    modules = modules_imported(workspace, name)
    roots = {module.partition(".")[0] for module in modules}
    folder = posixpath.dirname(name)
    for above in folders_up(folder):
        if above and posixpath.basename(above) in roots:
            return posixpath.dirname(above)
    neighbours = (posixpath.join(folder, root) for root in roots if root)
    if "" not in roots and any(
        f"{n}.py" in workspace.fields or n in workspace.project.folders for n in neighbours
    ):
        return folder
    for _ in range(max((len(module) - len(module.lstrip(".")) for module in modules), default=0)):
        folder = posixpath.dirname(folder)
    while folder and f"{folder}/__init__.py" in workspace.fields:
        folder = posixpath.dirname(folder)
    return folder
