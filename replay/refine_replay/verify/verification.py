"""Does this version work? The static findings and, on request, the toolchain, the render verdict and a judge."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from refine_replay import limits
from refine_replay.checks.breakage import undefined
from refine_replay.checks.judge import version_findings
from refine_replay.checks.lint.contract import contract_faults
from refine_replay.model.fields import OTHER_FILES, Fields, omitted_because
from refine_replay.model.verdicts import Finding, Verdict
from refine_replay.sources.paths import field_value
from refine_replay.syntax.languages import name_of_language
from refine_replay.syntax.project import Project
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.render import Render, Renders
from refine_replay.verify.render.site import manifest_to_build
from refine_replay.verify.repair.scaffold import scaffold_findings
from refine_replay.verify.requirements.judge import Judge
from refine_replay.verify.requirements.ledger import Ledger, judged, unjudged
from refine_replay.verify.requirements.listed import Asked
from refine_replay.verify.toolchain import Toolchain, ToolRun

_WORST_FIRST = ("blocker", "unverified", "warning", "style")
_NO_CODE = "there is no code here in a language that the checks read"


@dataclass(frozen=True, slots=True)
class Verification:
    """`render`, `tools` and `ledger` are None where they were not asked for. Their findings are among `findings`."""

    findings: tuple[Finding, ...]
    render: Render | None = None
    tools: tuple[ToolRun, ...] | None = None
    ledger: Ledger | None = None

    @property
    def trials(self) -> list[BackendRun]:
        return [trial for run in self.tools or () for trial in run.trials]

    @property
    def verdict(self) -> Verdict:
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
            "probes": [asdict(trial) for trial in self.trials if trial.kind == "probe"],
            "scenarios": [asdict(trial) for trial in self.trials if trial.kind == "scenario"],
            "requirements": [each.as_json() for each in self.ledger.entries] if self.ledger else None,
        }


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    severities = {found.severity for found in findings}
    return "broken" if "blocker" in severities else "unverified" if "unverified" in severities else "ok"


@dataclass(frozen=True)
class Verifier:
    """Nothing is executed without `renders`, `toolchain` or `judge`.

    `folder` is where the version came from, if anywhere. `earlier` gives the versions before it, newest first.
    `contract` is an OpenAPI document.
    """

    folder: Path | None = None
    app: str | None = None
    renders: Renders | None = None
    toolchain: Toolchain | None = None
    platform_api: str = ""
    earlier: Callable[[], Iterable[Fields]] = tuple
    contract: Any = None
    asked: Asked | None = None
    judge: Judge | None = None

    def verify(self, fields: Fields, *, judge_last: bool = False) -> Verification:
        """With `judge_last`, nothing is spent on requirements while the app has another blocker."""
        if OTHER_FILES in fields:
            why = "an agent's log shows only some of the app's files; verify the project's folder instead"
            return Verification((Finding("verify", "unverified", "", 0, why),))
        supplied = self._supplied(fields)
        findings = [found for found in version_findings(fields) if found not in supplied]
        if not (findings or any(name_of_language(name) and isinstance(fields[name], str) for name in fields)):
            findings = [Finding("verify", "unverified", "", 0, _NO_CODE)]
        parent = next(map(Project, self.earlier()), None)
        findings += [fault.as_finding() for fault in contract_faults(Project(fields), self.contract, parent)]
        findings += scaffold_findings(fields, self.earlier())
        render = tools = None
        to_render = manifest_to_build(fields) if self.renders else None
        if self.toolchain:
            tools = tuple(self.toolchain.run(fields, to_render))
            findings += [found for run in tools for found in run.findings]
        if self.renders:
            build = next((run for run in tools or () if (run.tool, run.field) == ("build", to_render)), None)
            render = self.render(fields, build, again=True)
            said = {(found.severity, found.message) for found in build.findings} if build else set()
            findings += [found for found in render.findings if (found.severity, found.message) not in said]
        ledger = self._ledger(fields, judge_last and verdict_of(findings) == "broken")
        findings += ledger.findings if ledger else ()
        findings.sort(key=lambda found: _WORST_FIRST.index(found.severity))
        return Verification(tuple(findings), render, tools, ledger)

    def render(self, fields: Fields, build: ToolRun | None = None, *, again: bool = False) -> Render:
        """`build` and `again` are as for `Renders.render`."""
        assert self.renders
        if not (manifest := manifest_to_build(fields)):
            fields = self._with_bundles(fields)
        elif not self.toolchain:
            return Render("unverified", f"the app needs a build, by {manifest}: add --toolchain")
        return self.renders.render(fields, self.app, again=again, build=build)

    def _ledger(self, fields: Fields, must_wait: bool) -> Ledger | None:
        if self.asked is None:
            return None
        if self.judge is None:
            return unjudged(self.asked, "there is no judge; name one with --judge")
        if must_wait:
            return unjudged(self.asked, "the judge is asked only once the other blockers are cleared")
        return judged(self.asked, fields, self.judge)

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
