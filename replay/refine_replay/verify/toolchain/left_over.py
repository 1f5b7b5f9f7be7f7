"""The parts of an app that no tool ran. They are unverified, never ok."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial

from refine_replay.verify.manifests import build_script
from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.backend.servers import modules_imported, own_code
from refine_replay.verify.toolchain.compilers import KOTLIN_BUILDS
from refine_replay.verify.toolchain.workspace import Job, Outcome, Workspace

_MANIFESTS = (
    "go.mod",
    "pubspec.yaml",
    "Gemfile",
    "composer.json",
    "Package.swift",
    "mix.exs",
    *KOTLIN_BUILDS,
)
_OTHER_PROGRAMS = (".rs", ".go", ".java", ".dart", ".rb", ".php", ".swift", ".cs", ".c", ".cpp", ".ex")
_PYTHON_SERVERS = re.compile(
    "fastapi|flask|django|starlette|quart|sanic|tornado|bottle|litestar|streamlit|gradio|dash"
)


def left_over_jobs(workspace: Workspace, planned: Sequence[Job]) -> Iterator[Job]:
    ran = [job.field for job in planned if job.tool not in ("ruff", "tsc")]

    def ran_beside(manifest: str) -> bool:
        return any(
            f"/{field}".startswith(posixpath.join("/", posixpath.dirname(manifest), "")) for field in ran
        )

    reasons = {}
    for manifest in workspace.named("package.json"):
        scripts = workspace.scripts(manifest)
        if (name := next(filter(scripts.get, ("start", "dev", "serve")), None)) and not ran_beside(manifest):
            hint = "; --render builds and opens the app" if build_script(workspace.fields, manifest) else ""
            reasons[manifest] = (
                f"its `{name}` script, `{scripts[name]}`, is not one that the toolchain runs{hint}"
            )
    compiled = [job.field for job in planned if job.tool == "kotlinc"]
    for manifest in workspace.named(*_MANIFESTS):
        if manifest not in compiled and not (manifest.endswith(KOTLIN_BUILDS) and compiled):
            reasons[manifest] = "the toolchain has no tool for this kind of project"
    if not any(field.endswith(".py") for field in ran):
        for name in own_code(workspace, "python"):
            roots = {module.partition(".")[0] for module in modules_imported(workspace, name)}
            if served := sorted(filter(_PYTHON_SERVERS.fullmatch, roots)):
                reasons[name] = f"it uses {served[0]}, and the toolchain found no app in it that it can start"
                break
    if not (ran or reasons) and (
        others := sorted(n for n in workspace.fields if n.endswith(_OTHER_PROGRAMS))
    ):
        reasons[others[0]] = "the toolchain found no project around it that it can build"
    return (Job("start-up", field, partial(_not_run, why)) for field, why in reasons.items())


def _not_run(why: str) -> Outcome:
    raise CannotRun(f"the app was never started: {why}")
