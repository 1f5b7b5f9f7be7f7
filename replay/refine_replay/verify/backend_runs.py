"""What came of one create probe or one scenario."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from refine_replay.model.verdicts import Finding, Verdict

RunKind: TypeAlias = Literal["probe", "scenario"]


@dataclass(frozen=True, slots=True)
class BackendRun:
    """`name` is the probe's route, or the scenario's name. `exchanges` are its requests and their answers."""

    kind: RunKind
    name: str
    verdict: Verdict
    note: str
    field: str = ""
    line: int = 0
    exchanges: tuple[str, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        if self.verdict == "ok":
            return []
        subject = self.name if self.kind == "probe" else f"The scenario “{self.name}”"
        severity: Any = "blocker" if self.verdict == "broken" else "unverified"
        return [Finding(self.kind, severity, self.field, self.line, f"{subject} {self.note}.")]
