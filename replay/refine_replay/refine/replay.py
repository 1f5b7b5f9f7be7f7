"""Feed the loop a recorded refine. No model is called, and no answer is invented."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from refine_replay.checks import rules
from refine_replay.model.fields import StoredFields, resolve_sentinels
from refine_replay.model.records import Anchor, Attempt, Event, PolicyName
from refine_replay.refine.loop import Judge, refine_loop
from refine_replay.refine.policies import policy_named
from refine_replay.refine.runs import Run
from refine_replay.refine.steps import ModelCall, OutcomeStep, RepairOffer, Step, ValidatorCall


def replay(event: Event, anchor: Anchor | None, policy: PolicyName, *, judge: Judge = rules.judge) -> Run:
    """What `policy` makes of the recorded attempts of `event`. Stored fields must have no sentinels."""
    if not event.attempts and event.fields is not None:
        whole = event.fields
        if not isinstance(whole, StoredFields):
            whole = resolve_sentinels(whole, anchor.fields if anchor else {})
        return _drive(event, (Attempt(whole),), anchor, policy, judge)

    recorded = _drive(event, event.attempts, anchor, event.policy, judge)
    if policy == event.policy:
        if not event.attempts and event.status == "failed":  # All that is known is how it ended.
            return replace(recorded, steps=(*recorded.steps[:-1], OutcomeStep("failed")))
        return recorded

    sent = {tried.number: (tried.call.base, tried.call.feedback) for tried in recorded.attempts}
    rejected = {tried.number for tried in recorded.attempts if tried.reasons}
    run = _drive(event, event.attempts, anchor, policy, judge, rejected)
    parted = (t.number for t in run.attempts if sent.get(t.number) != (t.call.base, t.call.feedback))
    return replace(run, assumed_from=next(parted, None))


def _drive(
    event: Event,
    attempts: tuple[Attempt, ...],
    anchor: Anchor | None,
    policy: PolicyName,
    judge: Judge,
    rejected_as_recorded: Collection[int] = (),
) -> Run:
    loop = refine_loop(
        anchor,
        event.request or "",
        event.scope or (),
        policy_named(policy),
        judge=judge,
        whole_outputs=not event.attempts,
    )
    by_number = dict(enumerate(attempts, 1))
    steps: list[Step] = []
    answer: Any = None
    while not (steps and isinstance(steps[-1], OutcomeStep)):
        yielded, answer = loop.send(answer), None
        match yielded:
            case ModelCall(number):
                answer = by_number.get(number)
            case ValidatorCall(number):
                answer = by_number[number].errors
            case RepairOffer(call, rejected):
                following = by_number.get(call.number)
                # A repair that answered a rejection would not have run under a policy that accepts.
                is_needless = not rejected and call.number - 1 in rejected_as_recorded
                answer = following if following and following.is_repair and not is_needless else None
            case step:
                steps.append(step)
    return Run(policy, tuple(steps))
