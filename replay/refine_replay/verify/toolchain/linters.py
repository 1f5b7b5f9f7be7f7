"""ruff and `tsc --noEmit`. Only what stops code from running is a blocker."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from refine_replay.model.fields import text_of
from refine_replay.model.verdicts import Finding, Severity
from refine_replay.verify.sandbox import APP, CannotRun
from refine_replay.verify.toolchain.failures import excuse
from refine_replay.verify.toolchain.installed import find_program, installation_of, node_tools
from refine_replay.verify.toolchain.workspace import Job, Outcome, Workspace

_RUFF_BLOCKERS = re.compile(r"invalid-syntax|E999|F70[1267]|F821")
_TSC_LINE = re.compile(r"^(?:(.{1,1000}?)\((\d+),\d+\): )?error TS(\d+): (.*)", re.MULTILINE)
# Text that does not parse, a name that does not exist, and an export that does not exist.
_TSC_BLOCKERS = frozenset({1002, 1003, 1005, 1109, 1128, 1160, 1161, 17002, 17008, 2304, 2552, 2305, 2724})
_TSC_REFERENCE = re.compile(r'"path"\s*:\s*"([^"\n]{1,300})"')


def ruff_jobs(workspace: Workspace) -> Iterator[Job]:
    if any(name.endswith(".py") and workspace.has(name) for name in workspace.fields):
        yield Job("ruff", "", partial(_ruff, workspace))


def tsc_jobs(workspace: Workspace) -> Iterator[Job]:
    """A configuration that only refers to others, as Vite's does, checks nothing by itself."""
    projects: list[str] = []
    for config in workspace.named("tsconfig.json"):
        folder, text = posixpath.dirname(config), text_of(workspace.fields, config)
        referred = [workspace.field_at(path, folder) for path in _TSC_REFERENCE.findall(text)]
        is_empty = referred and re.search(r'"files"\s*:\s*\[\s*\]', text) and '"include"' not in text
        projects += filter(None, referred if is_empty else [config, *referred])
    return (Job("tsc", project, partial(_tsc, workspace, project)) for project in dict.fromkeys(projects))


def _ruff(workspace: Workspace) -> Outcome:
    ruff = find_program("ruff", "run `pip install ruff`")
    options = (
        "--quiet",
        "--no-cache",
        "--no-fix",
        "--no-fix-only",
        "--exit-zero",
        "--ignore=B008",  # A call as a default value is how FastAPI declares a dependency.
        "--output-format=json-lines",
    )
    finished = workspace.sandbox.run([str(ruff), "check", *options, "."], tools=[ruff])
    if finished.status:
        raise CannotRun(finished.last_words(2))
    findings = []
    for line in finished.output.split("\n"):
        if line.startswith('{"'):
            said = json.loads(line)
            code = said["code"] or "invalid-syntax"
            minor: Severity = "warning" if re.match(r"[FB]\d", code) and code != "F401" else "style"
            severity = "blocker" if _RUFF_BLOCKERS.fullmatch(code) else minor
            field = said["filename"].removeprefix(f"{APP}/")
            findings.append(
                Finding("ruff", severity, field, said["location"]["row"], f"{code}: {said['message']}")
            )
    return Outcome(findings)


def _tsc(workspace: Workspace, project: str) -> Outcome:
    folder = posixpath.dirname(project)
    workspace.require_packages(project)
    _, tools = node_tools()
    if (above := workspace.packages.holder_of(folder, ".bin/tsc")) is not None:
        tsc = posixpath.join(APP, above, "node_modules/.bin/tsc")
    else:
        program = find_program("tsc", "run `npm install typescript` in the app")
        tsc, tools = str(program), [*tools, *installation_of(program)]
    finished = workspace.sandbox.run(
        [tsc, "--noEmit", "--pretty", "false", "-p", f"{APP}/{project}"], folder, tools
    )
    findings = []
    for path, line, code, message in _TSC_LINE.findall(finished.output):
        field = workspace.field_at(path, folder) or project
        if field.endswith(".json"):  # tsc checks no code while it rejects its configuration.
            raise CannotRun(f"it does not accept {field}: TS{code}: {message}")
        lacks_own_module = code == "2307" and "module '." in message
        severity: Severity = "blocker" if int(code) in _TSC_BLOCKERS or lacks_own_module else "warning"
        findings.append(Finding("tsc", severity, field, int(line or 0), f"TS{code}: {message}"))
    if finished.status and not findings:
        excuse(workspace, finished.output, project)
        raise CannotRun(finished.last_words(2) or f"it ended with status {finished.status}")
    return Outcome(findings)
