"""Does this version work? The static findings and, on request, the toolchain and the render verdict."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from refine_replay import limits
from refine_replay.checks.breakage import undefined
from refine_replay.checks.judge import version_findings
from refine_replay.model.fields import OTHER_FILES, Fields, omitted_because
from refine_replay.model.verdicts import Finding, Severity
from refine_replay.sources.paths import field_value
from refine_replay.syntax.languages import name_of_language
from refine_replay.syntax.project import Project
from refine_replay.verify.render import Render, Renders
from refine_replay.verify.render.result import RenderVerdict
from refine_replay.verify.sandbox import Limits
from refine_replay.verify.toolchain import ToolRun, run_toolchain

_WORST_FIRST = ("blocker", "unverified", "warning", "style")
_NO_CODE = "there is no code here in a language that the checks read"


@dataclass(frozen=True, slots=True)
class Verification:
    """`render` and `tools` are None where they were not asked for. Their findings are among `findings`."""

    findings: tuple[Finding, ...]
    render: Render | None = None
    tools: tuple[ToolRun, ...] | None = None

    @property
    def verdict(self) -> RenderVerdict:
        return verdict_of(self.findings)

    def as_json(self) -> dict[str, Any]:
        tools = [
            {"tool": r.tool, "field": r.field, "verdict": verdict_of(r.findings)} for r in self.tools or ()
        ]
        return {
            "verdict": self.verdict,
            "findings": [found.as_json() for found in self.findings],
            "render": self.render.as_json() if self.render else None,
            "toolchain": None if self.tools is None else tools,
        }


def verdict_of(findings: tuple[Finding, ...]) -> RenderVerdict:
    severities = {found.severity for found in findings}
    return "broken" if "blocker" in severities else "unverified" if "unverified" in severities else "ok"


@dataclass(frozen=True)
class Verifier:
    """Nothing is executed without `renders` or `toolchain`. `folder` is where the version came from, if anywhere."""

    folder: Path | None = None
    app: str | None = None
    renders: Renders | None = None
    toolchain: Limits | None = None
    severities: Mapping[str, Severity] = field(default_factory=dict)
    platform_api: str = ""

    def verify(self, fields: Fields) -> Verification:
        if OTHER_FILES in fields:
            why = "an agent's log shows only some of the app's files; verify the project's folder instead"
            return Verification((Finding("verify", "unverified", "", 0, why),))
        supplied = self._supplied(fields)
        findings = [found for found in version_findings(fields) if found not in supplied]
        if not (findings or any(name_of_language(name) and isinstance(fields[name], str) for name in fields)):
            findings = [Finding("verify", "unverified", "", 0, _NO_CODE)]
        render = tools = None
        if self.toolchain:
            tools = tuple(run_toolchain(fields, self.folder, self.toolchain, self.severities))
            findings += [found for run in tools for found in run.findings]
        if self.renders:
            render = self.renders.render(self._with_bundles(fields), self.app, again=True)
            findings += render.findings
        findings.sort(key=lambda found: _WORST_FIRST.index(found.severity))
        return Verification(tuple(findings), render, tools)

    def _supplied(self, fields: Fields) -> set[Finding]:
        """Those that miss a name which the platform provides, going by the stand-in for its API."""
        names = re.findall(r"[\w$]+", self.platform_api)
        faults = undefined.in_version(Project(fields)) if names else ()
        return {
            one.as_finding()
            for one in faults
            if one.name in names and name_of_language(one.field) != "python"
        }

    def _with_bundles(self, fields: Fields) -> Fields:
        """A version leaves out minified and vendored scripts, but its folder has them, and the page needs them."""
        whole = dict(fields)
        for name, value in whole.items():
            if self.folder and name_of_language(name) and omitted_because(value) in ("bundle", "vendored"):
                with suppress(FileNotFoundError):
                    if (self.folder / name).stat().st_size <= limits.FIELD_CHARACTERS:
                        whole[name] = field_value((self.folder / name).read_bytes(), "")
        return whole
