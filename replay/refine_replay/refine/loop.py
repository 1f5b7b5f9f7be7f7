"""The one refine loop. It does no I/O: replay answers its calls from a record, a pipeline from a model."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from refine_replay.answers.decoding import Decoded, decode
from refine_replay.checks import rules
from refine_replay.model.fields import Fields, changed_fields
from refine_replay.model.records import Anchor, Attempt
from refine_replay.model.verdicts import Judgement, RuleName
from refine_replay.refine import messages
from refine_replay.refine.merge import Merged, merge
from refine_replay.refine.policies import MAX_RETRIES, Policy
from refine_replay.refine.steps import (
    AnchorStep,
    AttemptStep,
    Base,
    BaseStep,
    Call,
    CheckStep,
    DecodeStep,
    FeedbackStep,
    MergeStep,
    ModelCall,
    OutcomeStep,
    Reason,
    RepairOffer,
    ScopeStep,
    Step,
    ValidateStep,
    ValidatorCall,
)

Judge: TypeAlias = Callable[[Fields, Fields, RuleName], Judgement]
Loop: TypeAlias = Generator[Step | Call, Any, None]


@dataclass(frozen=True, slots=True)
class _Reviewed:
    call: ModelCall
    merged: Merged | None
    judgement: Judgement | None
    reasons: tuple[Reason, ...]
    rejection: tuple[str, ...]
    was_applied: bool

    def as_base(self) -> tuple[Base, Fields]:
        """Its own output, or what it was handed if it left none."""
        if self.merged and self.was_applied:
            return self.call.number, self.merged.fields
        return self.call.base, self.call.fields


def refine_loop(
    anchor: Anchor | None,
    request: str,
    scope: tuple[str, ...],
    policy: Policy,
    *,
    judge: Judge = rules.judge,
    whole_outputs: bool = False,
) -> Loop:
    """Yield each step, and each call for the driver to answer with `send`. The last step is the outcome.

    With `whole_outputs`, an output is the version as it stands: nothing is merged and nothing is missing.
    An attempt's `answer` is decoded on its base. If it has an `output` too, that is what the builder made of it.
    """
    reviewed: list[_Reviewed] = []

    def review(call: ModelCall, attempt: Attempt) -> Loop:
        merged = judgement = None
        decoded = None if attempt.answer is None else decode(attempt.answer, call.fields, scope)
        output = decoded.output if decoded and attempt.output is None else attempt.output
        if isinstance(output, Mapping) and not attempt.truncated:
            merged = Merged(output) if whole_outputs and not decoded else merge(call.fields, output, scope)
        yield AttemptStep(call, attempt)
        if decoded:
            is_recorded = merged and output is not decoded.output
            differing = _differing(call, decoded, merged.fields) if merged and is_recorded else ()
            yield DecodeStep(call.number, decoded, differing)
        yield MergeStep(call.number, merged)
        errors = tuple((yield ValidatorCall(call.number, merged.fields))) if merged else attempt.errors
        yield ValidateStep(call.number, errors)
        if merged and anchor and policy.rule:
            judgement = judge(anchor.fields, merged.fields, policy.rule)
        objections = _objections(None if attempt.truncated else decoded, merged, errors, judgement, request)
        yield CheckStep(call.number, judgement, tuple(objections))
        rejection = tuple(message for said in objections.values() for message in said)
        reviewed.append(_Reviewed(call, merged, judgement, tuple(objections), rejection, attempt.was_applied))

    def next_call(base: Base, fields: Fields) -> ModelCall:
        told = reviewed if policy.repeats_all_feedback else reviewed[-1:]
        feedback = tuple(message for earlier in told for message in earlier.rejection)
        return ModelCall(len(reviewed) + 1, request, scope, base, fields, feedback)

    yield AnchorStep(anchor)
    yield ScopeStep(scope)
    call = first_call = next_call("anchor", anchor.fields if anchor else {})
    for retry in range(MAX_RETRIES + 1):
        attempt = yield call
        if attempt is None:
            yield AttemptStep(call, None)
            yield OutcomeStep("unknown")
            return
        base, fields = call.base, call.fields
        while attempt is not None:
            yield from review(call, attempt)
            call = next_call(*reviewed[-1].as_base())
            attempt = yield RepairOffer(call, rejected=bool(reviewed[-1].reasons))
        last = reviewed[-1]
        if last.merged and not last.reasons:
            yield OutcomeStep("published", last.merged.fields)
            return
        if retry == MAX_RETRIES:
            break
        if retry > 0:
            why = "the first rejection fixed the base for all retries"
        elif flaw := _unfit_as_base(last):
            why = f"attempt {last.call.number} {flaw}, so retries start again from the anchor"
            base, fields = first_call.base, first_call.fields
        else:
            seen = "was not found destroyed" if last.judgement else "was never compared with an anchor"
            why = f"attempt {last.call.number} has every field and {seen}, so retries build on it"
            base, fields = last.as_base()
        call = next_call(base, fields)
        withheld = [said for earlier in reviewed for said in earlier.rejection if said not in call.feedback]
        yield BaseStep(last.call.number, base, why)
        yield FeedbackStep(last.call.number, call.feedback, tuple(withheld))
    yield OutcomeStep("failed", message=_failure_message(policy, reviewed))


def output_of(attempt: Attempt, base: Fields, scope: tuple[str, ...]) -> Fields | None:
    """What the loop merges into that base; None if the attempt is unusable or unapplied."""
    is_raw = attempt.output is None and attempt.answer is not None
    output = decode(attempt.answer, base, scope).output if is_raw else attempt.output
    return output if isinstance(output, Mapping) and not attempt.truncated else None


def _differing(call: ModelCall, decoded: Decoded, recorded: Fields) -> tuple[str, ...]:
    if decoded.output is not None:
        return tuple(changed_fields(merge(call.fields, decoded.output, call.scope).fields, recorded))
    unapplied = dict.fromkeys(effect.field for effect in decoded.unapplied)
    return tuple(unapplied or changed_fields(call.fields, recorded))


def _objections(
    decoded: Decoded | None,
    merged: Merged | None,
    errors: tuple[str, ...],
    judgement: Judgement | None,
    request: str,
) -> dict[Reason, list[str]]:
    objections: dict[Reason, list[str]] = {}
    if errors:
        objections["validator"] = list(errors)
    if merged is None and decoded and decoded.unapplied:
        objections["unapplied"] = messages.unapplied_feedback(decoded)
    elif merged is None:
        objections["unusable"] = [messages.unusable_feedback(decoded)]
    elif merged.missing:
        objections["missing"] = [messages.missing_feedback(merged.missing)]
    if judgement and judgement.verdict == "destroyed":
        objections["destroyed"] = [messages.destroyed_feedback(judgement, request)]
    elif judgement and judgement.verdict == "broken":
        objections["broken"] = messages.broken_feedback(judgement)
    return objections


def _unfit_as_base(rejected: _Reviewed) -> str | None:
    flaws: dict[Reason, str] = {
        "unusable": "is unusable",
        "unapplied": "does not apply",
        "missing": "misses a field",
        "destroyed": "is destroyed",
    }
    otherwise = None if rejected.was_applied else "was never applied"
    return next((flaw for reason, flaw in flaws.items() if reason in rejected.reasons), otherwise)


def _failure_message(policy: Policy, reviewed: list[_Reviewed]) -> str:
    if not policy.explains_failure:
        return messages.GENERIC_FAILURE
    blocked = [earlier.judgement for earlier in reviewed if earlier.judgement and earlier.judgement.blocks]
    worst = max(blocked, key=lambda found: (found.verdict == "destroyed", found.lost), default=None)
    return messages.explained_failure(worst)
