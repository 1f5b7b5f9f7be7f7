"""Replay a refine, and ask a live model where the record has no answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Protocol

from refine_replay.checks import rules
from refine_replay.model.records import Anchor, Attempt, Event, PolicyName
from refine_replay.programs import ProgramError
from refine_replay.refine.loop import Judge
from refine_replay.refine.replay import replay, replay_until
from refine_replay.refine.runs import Run
from refine_replay.refine.steps import Base, ModelCall


class Model(Protocol):
    """`name` is stored, so it holds no secret. A model that gives no answer raises `ProgramError`."""

    @property
    def name(self) -> str: ...

    def answer(self, call: ModelCall) -> Attempt: ...


@dataclass(frozen=True, slots=True)
class LiveAnswer:
    base: Base
    feedback: tuple[str, ...]
    attempt: Attempt


@dataclass(frozen=True, slots=True)
class LiveRun:
    """What `model` answered, from attempt number `first` on. `problem` is why it gave no further answer."""

    policy: PolicyName
    model: str
    at: datetime
    first: int
    answers: tuple[LiveAnswer, ...] = ()
    problem: str | None = None

    @property
    def tokens(self) -> tuple[int | None, int | None]:
        """In and out. A sum is known only if all its parts are."""
        attempts = [answer.attempt for answer in self.answers]
        counts = [each.input_tokens for each in attempts], [each.output_tokens for each in attempts]
        taken, given = (None if None in each else sum(filter(None, each)) for each in counts)
        return taken, given


def ask_live(
    event: Event,
    anchor: Anchor | None,
    policy: PolicyName,
    model: Model,
    *,
    fresh: bool = False,
    asking: Callable[[ModelCall], object] = lambda call: None,
    judge: Judge = rules.judge,
) -> LiveRun:
    """Ask for each attempt that would be assumed or is not recorded; if `fresh`, for all."""
    first = 1
    if not fresh:
        recorded = replay(event, anchor, policy, judge=judge)
        first = recorded.assumed_from or len(recorded.attempts) + 1
    live = LiveRun(policy, model.name, datetime.now(UTC), first)

    def answer(call: ModelCall) -> Attempt | None:
        nonlocal live
        if live.problem:
            return None
        asking(call)
        try:
            attempt = model.answer(call)
        except ProgramError as error:
            live = replace(live, problem=str(error))
            return None
        live = replace(live, answers=(*live.answers, LiveAnswer(call.base, call.feedback, attempt)))
        return attempt

    replay_until(event, anchor, policy, first, answer, judge)
    return live


def replay_live(event: Event, anchor: Anchor | None, live: LiveRun, judge: Judge = rules.judge) -> Run:
    """Its steps, with no model. If a rule has changed since and would ask otherwise, its answers are assumed."""
    answers = dict(enumerate(live.answers, live.first))

    def answer(call: ModelCall) -> Attempt | None:
        return answers[call.number].attempt if call.number in answers else None

    run = replay_until(event, anchor, live.policy, live.first, answer, judge)
    parted = (
        tried.number
        for tried in run.attempts[live.first - 1 :]
        if LiveAnswer(tried.call.base, tried.call.feedback, answers[tried.number].attempt)
        != answers[tried.number]
    )
    return replace(run, assumed_from=next(parted, None))
