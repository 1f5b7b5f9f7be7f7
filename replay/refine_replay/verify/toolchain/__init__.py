"""The checks that need the app's own tools. They run in the sandbox, or not at all."""

import posixpath
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding, Severity
from refine_replay.verify.copies import write_copy
from refine_replay.verify.sandbox import CannotRun, Limits, Sandbox
from refine_replay.verify.toolchain.linters import ruff_jobs, tsc_jobs
from refine_replay.verify.toolchain.programs import build_jobs, start_up_jobs
from refine_replay.verify.toolchain.workspace import Job, Workspace


@dataclass(frozen=True, slots=True)
class ToolRun:
    """`field` is the file that called for the tool, if one did."""

    tool: str
    field: str
    findings: tuple[Finding, ...]


def run_toolchain(
    fields: Fields,
    original: Path | None = None,
    limits: Limits | None = None,
    severities: Mapping[str, Severity] | None = None,
) -> list[ToolRun]:
    """Run each tool that applies. Packages are taken from `original`, the version's folder; none is installed.

    `severities` gives all the findings of a tool one severity.
    """
    with tempfile.TemporaryDirectory(prefix="refine-replay-") as scratch:
        absent = tuple(write_copy(fields, Path(scratch), original))
        sandbox = Sandbox(Path(scratch), limits or Limits(), _node_modules(fields, original))
        workspace = Workspace(fields, original, sandbox, absent)
        jobs = [
            job for planned in (ruff_jobs, tsc_jobs, build_jobs, start_up_jobs) for job in planned(workspace)
        ]
        return [
            ToolRun(job.tool, job.field, _findings(job, (severities or {}).get(job.tool))) for job in jobs
        ]


def _findings(job: Job, severity: Severity | None) -> tuple[Finding, ...]:
    try:
        return tuple(replace(found, severity=severity or found.severity) for found in job.run())
    except CannotRun as why:
        return (Finding(job.tool, "unverified", job.field, 0, str(why)),)


def _node_modules(fields: Fields, original: Path | None) -> tuple[tuple[str, Path], ...]:
    if original is None:
        return ()
    folders = [posixpath.dirname(name) for name in fields if posixpath.basename(name) == "package.json"]
    installed = ((folder, (original / folder / "node_modules").absolute()) for folder in folders)
    return tuple((folder, packages) for folder, packages in installed if packages.is_dir())
