"""What the refine loop yields: steps that tell what happened, and calls that need an answer."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from refine_replay.answers.decoding import Decoded
from refine_replay.model.fields import Fields
from refine_replay.model.records import Anchor, Attempt
from refine_replay.model.verdicts import Judgement
from refine_replay.refine.merge import Merged

Reason: TypeAlias = Literal["validator", "missing", "unusable", "unapplied", "destroyed", "broken"]
Outcome: TypeAlias = Literal["published", "failed", "unknown"]
# The code that an attempt was handed: the anchor, or the merged output of the attempt with that number.
Base: TypeAlias = Literal["anchor"] | int


@dataclass(frozen=True, slots=True)
class ModelCall:
    """Asks for attempt `number`. The answer is an `Attempt`, or None if there is none to give."""

    number: int
    request: str
    scope: tuple[str, ...]
    base: Base
    fields: Fields
    feedback: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class RepairOffer:
    """Follows each attempt. An `Attempt` in answer mends it and takes its place; None declines."""

    call: ModelCall
    rejected: bool


@dataclass(frozen=True, slots=True)
class ValidatorCall:
    """Asks what the builder's validator says of a merged output. The answer is a list of errors."""

    number: int
    fields: Fields


@dataclass(frozen=True, slots=True)
class AnchorStep:
    anchor: Anchor | None


@dataclass(frozen=True, slots=True)
class ScopeStep:
    scope: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AttemptStep:
    """`attempt` is None when the policy wanted a retry that was never recorded."""

    call: ModelCall
    attempt: Attempt | None


@dataclass(frozen=True, slots=True)
class DecodeStep:
    """Only a raw answer has one. `differing` are the fields of which the builder recorded another text."""

    number: int
    decoded: Decoded
    differing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class MergeStep:
    """`merged` is None when the answer is unusable or unapplied."""

    number: int
    merged: Merged | None


@dataclass(frozen=True, slots=True)
class ValidateStep:
    number: int
    errors: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CheckStep:
    """`judgement` is None when nothing was judged; `reasons` are all those that reject the attempt."""

    number: int
    judgement: Judgement | None
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, slots=True)
class BaseStep:
    """The base of the retry that follows attempt `number`."""

    number: int
    base: Base
    why: str


@dataclass(frozen=True, slots=True)
class FeedbackStep:
    """What the retry that follows attempt `number` is told, and the earlier rejections that it is not."""

    number: int
    messages: tuple[str, ...]
    withheld: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class OutcomeStep:
    """`fields` is what was published. `message` is what the customer reads after a failure."""

    outcome: Outcome
    fields: Fields | None = None
    message: str | None = None


Call: TypeAlias = ModelCall | RepairOffer | ValidatorCall
Step: TypeAlias = (
    AnchorStep
    | ScopeStep
    | AttemptStep
    | DecodeStep
    | MergeStep
    | ValidateStep
    | CheckStep
    | BaseStep
    | FeedbackStep
    | OutcomeStep
)
