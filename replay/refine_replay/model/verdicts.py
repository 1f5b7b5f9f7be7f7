"""What the checks answer."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

RuleName: TypeAlias = Literal["names-size", "substance"]
Verdict: TypeAlias = Literal["destroyed", "broken", "ok", "skipped", "unverified"]
Severity: TypeAlias = Literal["blocker", "warning", "style", "unverified"]
Fate: TypeAlias = Literal["kept", "moved", "rewritten", "hollowed", "lost"]

DAMAGE: tuple[Verdict, ...] = ("destroyed", "broken")


@dataclass(frozen=True, slots=True)
class Finding:
    """`line` counts from 1, in the output unless `in_parent`. An `inherited` one was in the anchor too."""

    check: str
    severity: Severity
    field: str
    line: int
    message: str
    inherited: bool = False
    in_parent: bool = False

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class FieldCheck:
    """One changed field that a rule judged. Sizes are characters; names are counted as `names-size` does.

    `substance_kept` is the share of the field's code that lives on anywhere, where the rule measures that.
    """

    field: str
    destroyed: bool
    names_kept: int
    names_total: int
    size_before: int
    size_after: int
    lost_names: tuple[str, ...] = ()
    substance_kept: float | None = None

    @property
    def names_ratio(self) -> float:
        return self.names_kept / self.names_total if self.names_total else 1.0

    @property
    def size_ratio(self) -> float:
        return self.size_after / self.size_before if self.size_before else 1.0

    def as_json(self) -> dict[str, Any]:
        return {**{name: getattr(self, name) for name in self.__slots__}, "size_ratio": self.size_ratio}


@dataclass(frozen=True, slots=True)
class Judgement:
    """A rule's answer on one edit.

    `skipped` pairs each changed field that was not judged with the reason. `lost` counts the parent's
    characters that the rule holds to be gone, also when the edit passes.
    """

    rule: RuleName
    revision: int
    verdict: Verdict
    checked: tuple[FieldCheck, ...] = ()
    findings: tuple[Finding, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()
    lost: int = 0

    @property
    def blocks(self) -> bool:
        """Whether a guard refuses the edit."""
        return self.verdict in DAMAGE

    @property
    def new_blockers(self) -> list[Finding]:
        return [found for found in self.findings if found.severity == "blocker" and not found.inherited]

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "rule": self.rule,
            "revision": self.revision,
            "checked": [check.as_json() for check in self.checked],
            "findings": [finding.as_json() for finding in self.findings],
            "skipped": [{"field": field, "reason": reason} for field, reason in self.skipped],
            "lost": self.lost,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Judgement":
        checked: list[dict[str, Any]] = [
            {name: check[name] for name in FieldCheck.__slots__} | {"lost_names": tuple(check["lost_names"])}
            for check in data["checked"]
        ]
        return cls(
            data["rule"],
            data["revision"],
            data["verdict"],
            tuple(FieldCheck(**check) for check in checked),
            tuple(Finding(**finding) for finding in data["findings"]),
            tuple((skip["field"], skip["reason"]) for skip in data["skipped"]),
            data["lost"],
        )


@dataclass(frozen=True, slots=True)
class Block:
    """A function, class, rule or element of the parent, and where its code is in the output, if anywhere."""

    field: str
    name: str
    line: int
    size: int
    fate: Fate
    to_field: str | None = None
    to_line: int | None = None
