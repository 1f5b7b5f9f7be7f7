"""The checks that need the app's own tools. They run in the sandbox, or not at all."""

import mimetypes
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding, Severity
from refine_replay.sources.folders import write_version
from refine_replay.syntax.project import Project
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.copies import write_copy
from refine_replay.verify.sandbox import CannotRun, Limits, Sandbox
from refine_replay.verify.toolchain.backend.jobs import backend_jobs
from refine_replay.verify.toolchain.backend.scenario_files import Scenario
from refine_replay.verify.toolchain.building import build_jobs
from refine_replay.verify.toolchain.compilers import cargo_jobs, kotlinc_jobs
from refine_replay.verify.toolchain.left_over import left_over_jobs
from refine_replay.verify.toolchain.linters import ruff_jobs, tsc_jobs
from refine_replay.verify.toolchain.packages import Lent, Packages
from refine_replay.verify.toolchain.workspace import Job, Workspace


@dataclass(frozen=True, slots=True)
class ToolRun:
    """`field` is the file that called for the tool, if one did. `written` are the files of a build to render."""

    tool: str
    field: str
    findings: tuple[Finding, ...]
    trials: tuple[BackendRun, ...] = ()
    written: Mapping[str, bytes] | None = None


@dataclass(frozen=True)
class Toolchain:
    """`original` is the version's folder, if it has one. `severities` gives all the findings of a tool one."""

    original: Path | None = None
    limits: Limits = field(default_factory=Limits)
    severities: Mapping[str, Severity] = field(default_factory=dict)
    lent: Lent = field(default_factory=Lent)
    probe: bool = False
    scenarios: Sequence[Scenario] = ()

    def run(self, fields: Fields, to_render: str | None = None) -> list[ToolRun]:
        """Each tool that applies. The build of the package.json `to_render` keeps what it writes."""
        with self._workspace(fields) as workspace:
            jobs = [
                job for plan in (ruff_jobs, tsc_jobs, cargo_jobs, kotlinc_jobs) for job in plan(workspace)
            ]
            jobs += build_jobs(workspace, to_render)
            jobs += backend_jobs(workspace, self.probe, self.scenarios)
            return [self._ran(job) for job in (*jobs, *left_over_jobs(workspace, jobs))]

    def build(self, fields: Fields, manifest: str) -> ToolRun:
        """Only the build of that package.json, with what it writes."""
        with self._workspace(fields) as workspace:
            return self._ran(next(job for job in build_jobs(workspace, manifest) if job.field == manifest))

    def packages(self, fields: Fields) -> Packages:
        return Packages(fields, self.original, self.lent)

    @contextmanager
    def _workspace(self, fields: Fields) -> Iterator[Workspace]:
        with tempfile.TemporaryDirectory(prefix="refine-replay-") as scratch:
            absent = tuple(write_copy(fields, Path(scratch), self.original))
            # A history keeps no pictures or fonts, and a bundler only needs them to exist.
            write_version({name: "" for name in absent if _is_media(name)}, scratch)
            packages = self.packages(fields)
            sandbox = Sandbox(Path(scratch), self.limits, tuple(packages.node_modules().items()))
            yield Workspace(Project(fields), packages, sandbox, absent)

    def _ran(self, job: Job) -> ToolRun:
        try:
            findings, trials, written = job.run()
        except CannotRun as why:
            return ToolRun(job.tool, job.field, (Finding(job.tool, "unverified", job.field, 0, str(why)),))
        if severity := self.severities.get(job.tool):
            findings = [f if f.severity == "unverified" else replace(f, severity=severity) for f in findings]
        return ToolRun(job.tool, job.field, tuple(findings), tuple(trials), written)


def _is_media(name: str) -> bool:
    kind = mimetypes.guess_type(name)[0] or ""
    return kind.startswith(("image/", "audio/", "video/", "font/")) or name.endswith(
        (".webp", ".woff2", ".woff")
    )
