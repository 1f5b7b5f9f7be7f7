"""The app's own programs: its build, and a probe of whether its backend starts."""

import posixpath
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from refine_replay.model.fields import text_of
from refine_replay.model.verdicts import Finding
from refine_replay.verify.manifests import package_section
from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.workspace import Job, Workspace, folders_up, installation_of, node_tools

_PYTHON_APP = re.compile(r"^(\w{1,80})(?:: ?\w{1,20})? ?= ?(?:\w{1,20}\.)?(FastAPI|Flask)\(", re.MULTILINE)
_TEST_FILE = re.compile(r"(^|/)(tests?/|test_|conftest)")
_NODE_SERVER = re.compile(r"(^| )(node|nodemon|tsx|ts-node) ")
_NEVER_LISTENED = "it ended without listening on a port"
# The sandbox has a network of its own, so any listening socket (state 0A) in it is the app's.
_UNTIL_LISTENING = f""""$@" &
while kill -0 $! 2>/dev/null; do grep -qs ' 0A ' /proc/net/tcp /proc/net/tcp6 && exit 0; sleep 0.1; done
wait $! && echo {_NEVER_LISTENED}; exit 1
"""


def build_jobs(workspace: Workspace) -> Iterator[Job]:
    for manifest in workspace.named("package.json"):
        if "build" in package_section(workspace.fields, manifest, "scripts"):
            yield Job("build", manifest, partial(_build, workspace, manifest))


def start_up_jobs(workspace: Workspace) -> Iterator[Job]:
    for manifest in workspace.named("package.json"):
        if _NODE_SERVER.search(str(package_section(workspace.fields, manifest, "scripts").get("start"))):
            yield Job("start-up", manifest, partial(_start_node, workspace, manifest))
    for name in workspace.named("manage.py"):
        if "django" in text_of(workspace.fields, name):
            arguments = ["manage.py", "runserver", "--noreload"]
            yield Job(
                "start-up", name, partial(_start_python, workspace, name, posixpath.dirname(name), arguments)
            )
    for name in sorted(workspace.fields):
        is_source = name.endswith(".py") and workspace.has(name) and not _TEST_FILE.search(name)
        if is_source and (app := _PYTHON_APP.search(text_of(workspace.fields, name))):
            folder = _import_root(workspace, name)
            target = f"{name.removeprefix(folder).strip('/').removesuffix('.py').replace('/', '.')}:{app[1]}"
            arguments = (
                ["-m", "uvicorn", target] if app[2] == "FastAPI" else ["-m", "flask", "--app", target, "run"]
            )
            yield Job("start-up", name, partial(_start_python, workspace, name, folder, arguments))


def _build(workspace: Workspace, manifest: str) -> list[Finding]:
    folder = posixpath.dirname(manifest)
    workspace.require_packages(folder)
    npm, tools = node_tools()
    finished = workspace.sandbox.run([str(npm), "run", "--silent", "build"], folder, tools)
    return workspace.blame("build", "The build fails", finished, manifest) if finished.status else []


def _start_node(workspace: Workspace, manifest: str) -> list[Finding]:
    folder = posixpath.dirname(manifest)
    workspace.require_packages(folder)
    npm, tools = node_tools()
    if "build" in package_section(workspace.fields, manifest, "scripts"):
        # What `start` runs is often what the build writes, and each run has a copy of its own.
        script = f'"$1" run --silent build >/dev/null 2>&1 || exit 99\n{_UNTIL_LISTENING}'
    else:
        script = _UNTIL_LISTENING
    return _probe(
        workspace, manifest, folder, ["sh", "-c", script, "sh", str(npm), "start", "--silent"], tools
    )


def _start_python(workspace: Workspace, field: str, folder: str, arguments: list[str]) -> list[Finding]:
    prefix = Path(sys.prefix)
    for name in ("venv", ".venv"):
        if workspace.original and (above := workspace.installed(folder, f"{name}/bin/python")) is not None:
            prefix = (workspace.original / above / name).absolute()
    python = Path(sys.executable) if prefix == Path(sys.prefix) else prefix / "bin/python"
    tools = [prefix, *installation_of(python.resolve())]
    return _probe(
        workspace, field, folder, ["sh", "-c", _UNTIL_LISTENING, "sh", str(python), *arguments], tools
    )


def _probe(
    workspace: Workspace, field: str, folder: str, command: list[str], tools: list[Path]
) -> list[Finding]:
    finished = workspace.sandbox.run(command, folder, tools)
    if finished.status == 0:
        return []
    if finished.status == 99:
        raise CannotRun("the build that it starts from fails")
    if _NEVER_LISTENED in finished.output:
        raise CannotRun(_NEVER_LISTENED)
    for module in re.findall(r"No module named '?(\w+)", finished.output):
        if not any(module in name.removesuffix(".py").split("/") for name in workspace.fields):
            raise CannotRun(f"{module} is not installed: install the app's packages in its .venv")
    return workspace.blame("start-up", "The backend does not start", finished, field)


def _import_root(workspace: Workspace, name: str) -> str:
    """The folder that a backend is started from, going by its packages and by how it imports its neighbours."""
    text = text_of(workspace.fields, name)
    root = posixpath.dirname(name)
    if root and re.search(r"^from \.", text, re.MULTILINE):
        root = posixpath.dirname(root)
    for folder in folders_up(posixpath.dirname(name)):
        imports_it = re.search(
            rf"^(from|import) {re.escape(posixpath.basename(folder))}\.", text, re.MULTILINE
        )
        if folder and (imports_it or (folder == root and text_of(workspace.fields, f"{folder}/__init__.py"))):
            root = posixpath.dirname(folder)
    return root
