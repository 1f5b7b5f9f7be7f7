"""A fixture in memory: a case, and what each rule and policy must say of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from refine_replay.checks.verdicts import DAMAGE, RuleName, Verdict
from refine_replay.history.fields import CORE_FIELDS, SENTINEL, Fields, changed_fields
from refine_replay.history.records import Anchor, Attempt, Event, PolicyName
from refine_replay.refine.policies import MAX_RETRIES
from refine_replay.refine.replay import replay
from refine_replay.refine.steps import Base, Outcome, Reason

FORMAT = 1

FixtureClass: TypeAlias = Literal["destroyed", "control", "known-miss", "sequence"]
CLASSES: dict[FixtureClass, str] = {
    "destroyed": "an edit that must be blocked",
    "control": "a legitimate shrink that must pass",
    "known-miss": "real damage that a rule lets through today",
    "sequence": "each retry's base and feedback, and what is published",
}
_FITTING: dict[FixtureClass, tuple[Verdict, ...]] = {
    "destroyed": DAMAGE,
    "control": ("ok",),
    "known-miss": ("ok", "skipped", "unverified"),
}
_UNDATED = datetime.fromtimestamp(0, UTC)


def fits(kind: FixtureClass, verdict: Verdict) -> bool:
    """Whether a verdict is one that a fixture of this class can pin."""
    return verdict in _FITTING.get(kind, ())


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a case came from. `left_out` counts the fields that its verdicts did not need."""

    app: str = ""
    id: str = ""
    anchor: str = ""
    policy: PolicyName = "legacy"
    redacted: bool = False
    left_out: int = 0


@dataclass(frozen=True, slots=True)
class Case:
    """One edit, whose `output` is a whole version, or a sequence of `attempts`."""

    parent: Fields
    output: Fields | None = None
    attempts: tuple[Attempt, ...] = ()
    request: str = ""
    scope: tuple[str, ...] = ()
    origin: Origin = Origin()

    @property
    def script(self) -> tuple[Attempt, ...]:
        """What a stand-in model answers. For one edit, it insists on that edit."""
        if self.output is None:
            return self.attempts
        unchanged = {name: SENTINEL for name in self.parent if name in CORE_FIELDS or name in self.scope}
        written = {name: self.output.get(name) for name in changed_fields(self.parent, self.output)}
        return (Attempt(unchanged | written),) * (MAX_RETRIES + 1)

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.origin.anchor or "parent", self.parent)

    def scripted(self, policy: PolicyName) -> Event:
        """The refine in which the stand-in model gives these answers under `policy`."""
        return Event(
            self.origin.app or "fixture",
            self.origin.id or "output",
            _UNDATED,
            request=self.request,
            scope=self.scope,
            policy=policy,
            attempts=self.script,
        )

    def as_event(self) -> Event:
        """The refine as a history would hold it."""
        event = self.scripted(self.origin.policy)
        if self.output is not None:
            return replace(event, attempts=(), fields=self.output)
        published = replay(event, self.anchor, event.policy).end.fields
        return replace(event, fields=published, status="failed" if published is None else "published")


@dataclass(frozen=True, slots=True)
class RulePin:
    verdict: Verdict
    revision: int


@dataclass(frozen=True, slots=True)
class StepPin:
    """One call of the model. `feedback` numbers the attempts whose rejections it is told of.

    `reasons` are those that reject its answer: none if it is accepted, None if the script has no answer.
    """

    base: Base
    feedback: tuple[int, ...]
    reasons: tuple[Reason, ...] | None
    mentions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class PolicyPin:
    """One edit pins only the outcome. What is published is always the last step's merged output."""

    outcome: Outcome
    steps: tuple[StepPin, ...] = ()


@dataclass(frozen=True, slots=True)
class Pins:
    rules: Mapping[RuleName, RulePin] = field(default_factory=dict)
    policies: Mapping[PolicyName, PolicyPin] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Fixture:
    """`rule` is the one that the class speaks of; the others are pinned as they stand. A sequence has none."""

    kind: FixtureClass
    rule: RuleName | None
    reason: str
    case: Case
    pins: Pins
