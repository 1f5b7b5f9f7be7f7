"""A finished pass through the loop, read attempt by attempt."""

from dataclasses import dataclass, replace
from typing import Any

from refine_replay.answers.decoding import Decoded
from refine_replay.model.fields import Fields
from refine_replay.model.records import Attempt, PolicyName
from refine_replay.model.verdicts import Judgement
from refine_replay.refine.steps import (
    AnchorStep,
    AttemptStep,
    CheckStep,
    DecodeStep,
    MergeStep,
    ModelCall,
    Outcome,
    OutcomeStep,
    Reason,
    Step,
    ValidateStep,
)


@dataclass(frozen=True, slots=True)
class Tried:
    """One attempt that a run reached. `fields` is its merged output, None if there is none.

    `decoded` is what its raw answer did, and `differing` the fields of which the builder recorded another text.
    """

    call: ModelCall
    attempt: Attempt
    assumed: bool
    fields: Fields | None = None
    errors: tuple[str, ...] = ()
    judgement: Judgement | None = None
    reasons: tuple[Reason, ...] = ()
    decoded: Decoded | None = None
    differing: tuple[str, ...] = ()
    live: bool = False

    @property
    def number(self) -> int:
        return self.call.number

    @property
    def accepted(self) -> bool:
        return not self.reasons

    @property
    def blocked(self) -> bool:
        return "destroyed" in self.reasons or "broken" in self.reasons


@dataclass(frozen=True, slots=True)
class Run:
    """Attempts from number `assumed_from` on only stand in for answers that nobody recorded.

    Those from `live_from` on came from a live model.
    """

    policy: PolicyName
    steps: tuple[Step, ...]
    assumed_from: int | None = None
    live_from: int | None = None

    @property
    def end(self) -> OutcomeStep:
        end = self.steps[-1]
        assert isinstance(end, OutcomeStep)
        return end

    @property
    def outcome(self) -> Outcome:
        return self.end.outcome

    @property
    def anchor_id(self) -> str | None:
        start = self.steps[0]
        return start.anchor.id if isinstance(start, AnchorStep) and start.anchor else None

    @property
    def assumed(self) -> bool:
        """Whether the outcome rests on a stand-in. An unknown outcome rests on nothing."""
        return self.assumed_from is not None and self.outcome != "unknown"

    @property
    def blocked_at(self) -> int | None:
        return next((tried.number for tried in self.attempts if tried.blocked), None)

    @property
    def attempts(self) -> list[Tried]:
        attempts: list[Tried] = []
        for step in self.steps:
            match step:
                case AttemptStep(call, attempt) if attempt is not None:
                    assumed = self.assumed_from is not None and call.number >= self.assumed_from
                    live = self.live_from is not None and call.number >= self.live_from
                    attempts.append(Tried(call, attempt, assumed, live=live))
                case DecodeStep(_, decoded, differing):
                    attempts[-1] = replace(attempts[-1], decoded=decoded, differing=differing)
                case MergeStep(_, merged) if merged is not None:
                    attempts[-1] = replace(attempts[-1], fields=merged.fields)
                case ValidateStep(_, errors):
                    attempts[-1] = replace(attempts[-1], errors=errors)
                case CheckStep(_, judgement, reasons):
                    attempts[-1] = replace(attempts[-1], judgement=judgement, reasons=reasons)
        return attempts

    def as_json(self) -> dict[str, Any]:
        return {
            "policy": self.policy,
            "outcome": self.outcome,
            "assumed": self.assumed,
            "blocked_at": self.blocked_at,
            "message": self.end.message,
            "attempts": [
                {
                    "number": tried.number,
                    "repair": tried.attempt.is_repair,
                    "base": tried.call.base,
                    "anchor": self.anchor_id,
                    "feedback": list(tried.call.feedback),
                    "accepted": tried.accepted,
                    "reasons": list(tried.reasons),
                    "assumed": tried.assumed,
                    "live": tried.live,
                    "input_tokens": tried.attempt.input_tokens,
                    "output_tokens": tried.attempt.output_tokens,
                    "verdict": tried.judgement.verdict if tried.judgement else None,
                    "decoded": tried.decoded
                    and {**tried.decoded.as_json(), "differing": list(tried.differing)},
                }
                for tried in self.attempts
            ],
        }
