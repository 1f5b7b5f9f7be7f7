"""Feed the loop a recorded refine. No model is called, and no answer is invented."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from refine_replay.checks import rules
from refine_replay.model.fields import Fields, StoredFields, output_for, resolve_sentinels
from refine_replay.model.records import Anchor, Attempt, Event, PolicyName
from refine_replay.refine.loop import Judge, refine_loop
from refine_replay.refine.policies import policy_named
from refine_replay.refine.runs import Run
from refine_replay.refine.steps import ModelCall, OutcomeStep, RepairOffer, Step, ValidatorCall

Live: TypeAlias = Callable[[ModelCall], Attempt | None]


def replay(event: Event, anchor: Anchor | None, policy: PolicyName, *, judge: Judge = rules.judge) -> Run:
    """What `policy` makes of the recorded attempts of `event`. Stored fields must have no sentinels."""
    if not event.attempts and (whole := recorded_version(event, anchor)) is not None:
        return _drive(event, (Attempt(whole),), anchor, policy, judge)

    recorded = _drive(event, event.attempts, anchor, event.policy, judge)
    if policy == event.policy:
        if not event.attempts and event.status == "failed":  # All that is known is how it ended.
            return replace(recorded, steps=(*recorded.steps[:-1], OutcomeStep("failed")))
        return recorded

    sent = {tried.number: (tried.call.base, tried.call.feedback) for tried in recorded.attempts}
    run = _drive(event, event.attempts, anchor, policy, judge, recorded)
    parted = (t.number for t in run.attempts if sent.get(t.number) != (t.call.base, t.call.feedback))
    return replace(run, assumed_from=next(parted, None))


def replay_until(
    event: Event, anchor: Anchor | None, policy: PolicyName, first_live: int, live: Live, judge: Judge
) -> Run:
    """As `replay`, but `live` answers for attempt number `first_live` and all after it."""
    if not event.attempts:
        whole = recorded_version(event, anchor)
        return _drive(
            event, () if whole is None else (Attempt(whole),), anchor, policy, judge, None, first_live, live
        )
    as_ran = None if policy == event.policy else _drive(event, event.attempts, anchor, event.policy, judge)
    return _drive(event, event.attempts, anchor, policy, judge, as_ran, first_live, live)


def recorded_version(event: Event, anchor: Anchor | None) -> Fields | None:
    """The whole version that the builder recorded, with no sentinels."""
    before = anchor.fields if anchor else {}
    if isinstance(event.fields, StoredFields):
        return event.fields
    if event.fields is not None:
        return resolve_sentinels(event.fields, before)
    if event.changes is None:
        return None
    version = {**before, **resolve_sentinels(event.changes, before)}
    return {name: value for name, value in version.items() if event.changes.get(name, "") is not None}


def recorded_attempt(
    event: Event, anchor: Anchor | None, call: ModelCall, as_ran: Run | None
) -> Attempt | None:
    """The recorded answer to a call. `as_ran` is the run under the event's own policy, unless this is that run.

    Builders match edits in ways of their own, so the version that one published stands for its last raw
    answer, on the base that this really had.
    """
    if call.number > len(event.attempts):
        return None
    attempt = event.attempts[call.number - 1]
    if attempt.answer is None or call.number < len(event.attempts) or event.status != "published":
        return attempt
    if as_ran and any(t.number == call.number and t.call.base != call.base for t in as_ran.attempts):
        return attempt
    version = recorded_version(event, anchor)
    return (
        attempt if version is None else replace(attempt, output=output_for(call.fields, version, call.scope))
    )


def _drive(
    event: Event,
    attempts: tuple[Attempt, ...],
    anchor: Anchor | None,
    policy: PolicyName,
    judge: Judge,
    as_ran: Run | None = None,
    first_live: int | None = None,
    live: Live = lambda call: None,
) -> Run:
    def is_live(number: int) -> bool:
        return first_live is not None and number >= first_live

    loop = refine_loop(
        anchor,
        event.request or "",
        event.scope or (),
        policy_named(policy),
        judge=judge,
        whole_outputs=not event.attempts,
    )
    rejected_as_recorded = {tried.number for tried in as_ran.attempts if tried.reasons} if as_ran else ()
    steps: list[Step] = []
    answer: Any = None
    while not (steps and isinstance(steps[-1], OutcomeStep)):
        yielded, answer = loop.send(answer), None
        match yielded:
            case ModelCall(number) if is_live(number):
                answer = live(yielded)
            case ValidatorCall(number) if is_live(number):
                answer = ()
            case RepairOffer(call) if is_live(call.number - 1):
                pass  # A recorded repair mended another attempt than this one.
            case ModelCall(number) if not event.attempts:
                answer = attempts[0] if attempts and number == 1 else None
            case ModelCall():
                answer = recorded_attempt(event, anchor, yielded, as_ran)
            case ValidatorCall(number):
                answer = attempts[number - 1].errors
            case RepairOffer(call, rejected):
                following = recorded_attempt(event, anchor, call, as_ran)
                # A repair that answered a rejection would not have run under a policy that accepts.
                is_needless = not rejected and call.number - 1 in rejected_as_recorded
                answer = following if following and following.is_repair and not is_needless else None
                if answer and is_live(call.number):
                    answer = (asked := live(call)) and replace(asked, step="repair")
            case step:
                steps.append(step)
    return Run(policy, tuple(steps), live_from=first_live)
