"""The guard for a live pipeline: the loop that replay uses, answered by the caller's own model."""

import inspect
import json
import os
from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeAlias

from refine_replay.checks import rules
from refine_replay.model.fields import Fields, require_fields, resolve_sentinels
from refine_replay.model.records import Anchor, Attempt, Event, Kind, PolicyName
from refine_replay.model.verdicts import Judgement, RuleName
from refine_replay.refine.loop import refine_loop
from refine_replay.refine.policies import DEFAULT_POLICY, policy_named
from refine_replay.refine.runs import Run
from refine_replay.refine.steps import ModelCall, OutcomeStep, RepairOffer, Step, ValidatorCall

Errors: TypeAlias = Iterable[str] | None
Model: TypeAlias = Callable[[ModelCall], object]
Validator: TypeAlias = Callable[[Fields], Errors]
AsyncValidator: TypeAlias = Callable[[Fields], Errors | Awaitable[Errors]]


@dataclass(frozen=True, slots=True)
class RefineResult:
    """How a refine ended: with the `fields` to publish, or with a `message` for the customer."""

    fields: Fields | None
    message: str | None
    _run: Run = field(repr=False)

    @property
    def published(self) -> bool:
        return self.fields is not None

    @property
    def blocked_at(self) -> int | None:
        """The number of the first attempt that was rejected as destroyed or broken."""
        return self._run.blocked_at

    def as_json(self) -> dict[str, Any]:
        """Each attempt's base, feedback and reasons, as `refine-replay replay --json` gives them."""
        return self._run.as_json()


def judge_edit(parent: Fields, output: Fields, *, rule: RuleName = rules.DEFAULT_RULE) -> Judgement:
    """Judge one edit. Both sides are whole versions; a sentinel in `output` stands for the parent's field.

    Refuse the edit if the judgement `blocks`.
    """
    require_fields("parent", parent)
    require_fields("output", output)
    return rules.judge(parent, resolve_sentinels(output, parent), rule)


def run_refine(
    parent: Fields | None,
    request: str,
    *,
    model: Model,
    validate: Validator | None = None,
    repair: Model | None = None,
    scope: Iterable[str] = (),
    policy: PolicyName = DEFAULT_POLICY,
    raw: bool = False,
) -> RefineResult:
    """Run one refine of `parent`, the last accepted version, or None once the history has been cleared.

    `model` returns the fields that it wrote, or an `Attempt` to add token counts or say that it was cut off.
    With `raw`, it returns its text or the provider's message instead, which is decoded on the attempt's base.
    `validate` returns what is wrong with a merged output. `repair` is offered each rejected attempt once,
    and answers as `model` does, or with None. An exception from any of them ends the refine and is raised.
    """
    driver = _drive(parent, request, model, validate, repair, scope, policy, raw)
    answer = None
    while not isinstance(pending := driver.send(answer), RefineResult):
        answer = pending()
        if inspect.isawaitable(answer):
            if inspect.iscoroutine(answer):
                answer.close()
            raise TypeError("run_refine was given an async function; await run_refine_async instead")
    return pending


async def run_refine_async(
    parent: Fields | None,
    request: str,
    *,
    model: Model,
    validate: AsyncValidator | None = None,
    repair: Model | None = None,
    scope: Iterable[str] = (),
    policy: PolicyName = DEFAULT_POLICY,
    raw: bool = False,
) -> RefineResult:
    """`run_refine` for asyncio. Each function may be async or plain; judging runs in a thread."""
    import asyncio

    driver = _drive(parent, request, model, validate, repair, scope, policy, raw)
    answer = None
    while not isinstance(pending := await asyncio.to_thread(driver.send, answer), RefineResult):
        answer = pending()
        if inspect.isawaitable(answer):
            answer = await answer
    return pending


def _drive(
    parent: Fields | None,
    request: str,
    model: Model,
    validate: AsyncValidator | None,
    repair: Model | None,
    scope: Iterable[str],
    policy: PolicyName,
    raw: bool,
) -> Generator[Callable[[], object] | RefineResult, Any, None]:
    """Yield each call into the caller's code, to be made and answered, and at last the result.

    Everything that crosses is copied, so a callback that edits its argument cannot move the anchor.
    """
    if parent is not None:
        require_fields("parent", parent)
    anchor = Anchor("parent", _copied(parent)) if parent else None
    loop = refine_loop(anchor, request, _texts(scope), policy_named(policy))
    steps: list[Step] = []
    answer: Any = None
    reported: tuple[str, ...] = ()
    may_repair = False
    while True:
        if isinstance(answer, Attempt):
            reported = answer.errors
        yielded, answer = loop.send(answer), None
        match yielded:
            case ModelCall():
                written = yield partial(model, replace(yielded, fields=_copied(yielded.fields)))
                answer, may_repair = _as_attempt(written, None, raw), True
            case ValidatorCall(_, fields):
                found = _texts((yield partial(validate, _copied(fields)))) if validate else ()
                answer = (*(error for error in reported if error not in found), *found)
            case RepairOffer(call, rejected):
                if repair and rejected and may_repair:
                    mended = yield partial(repair, replace(call, fields=_copied(call.fields)))
                    answer = None if mended is None else _as_attempt(mended, "repair", raw)
                may_repair = False
            case OutcomeStep(_, published, message):
                run = Run(policy, (*steps, yielded))
                yield RefineResult(None if published is None else _copied(published), message, run)
                return
            case step:
                steps.append(step)


def _as_attempt(answer: object, step: str | None, raw: bool) -> Attempt:
    attempt = answer if isinstance(answer, Attempt) else Attempt(answer=answer) if raw else Attempt(answer)
    if isinstance(attempt.output, Mapping):
        require_fields("the model's output", attempt.output)
        output: object = _copied(attempt.output)
    else:  # Unusable. It is kept as text, which a history can always hold.
        output = None if attempt.output is None else str(attempt.output)
    said = _as_json(attempt.answer) if output is None else None
    return replace(attempt, output=output, errors=_texts(attempt.errors), step=step, answer=said)


def _as_json(answer: object) -> Any:
    """A copy that a history can hold. The providers' own libraries give pydantic models."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)

    return json.loads(json.dumps(answer, default=plain))


def _copied(fields: Fields) -> dict[str, Any]:
    """In the order of names, as a snapshot keeps them, so that feedback lists them alike in a replay."""
    return {name: deepcopy(fields[name]) for name in sorted(fields)}


def _texts(given: Errors) -> tuple[str, ...]:
    if isinstance(given, bool):
        raise TypeError("a validator returns its error messages, not True or False")
    return (given,) if given and isinstance(given, str) else tuple(str(text) for text in given or ())


@dataclass(frozen=True, slots=True)
class Recorder:
    """Appends one app's events to a history file, which every command can read.

    An event's `parent` is the id of the event that it was built on; by default, the app's previous event.
    """

    path: str | os.PathLike[str]
    app: str

    def version(
        self,
        id: str,
        fields: Fields | None,
        *,
        kind: Kind = "generate",
        parent: str | None = None,
        restores: str | None = None,
    ) -> None:
        """Record what no refine made: the first version, a `save`, a `restore`, or a `clear` (no fields)."""
        self._append(Event(self.app, id, datetime.now(UTC), kind, parent, fields, restores))

    def refine(
        self, id: str, result: RefineResult, *, parent: str | None = None, model: str | None = None
    ) -> None:
        """Record a refine with all its attempts. It replays exactly, once its anchor is recorded too."""
        run = result._run
        first = run.attempts[0].call
        self._append(
            Event(
                self.app,
                id,
                datetime.now(UTC),
                parent=parent,
                fields=run.end.fields,
                status="published" if result.published else "failed",
                model=model,
                request=first.request,
                scope=first.scope,
                policy=run.policy,
                attempts=tuple(replace(tried.attempt, errors=tried.errors) for tried in run.attempts),
            )
        )

    def _append(self, event: Event) -> None:
        from refine_replay.model.format import event_from_record, record_from_event

        record = record_from_event(event)
        event_from_record(record)  # One bad line would refuse the import of the whole file.
        line = json.dumps(record) + "\n"
        # One write to a file opened for appending, so that lines from several workers do not mix.
        with open(self.path, "ab", opener=partial(os.open, mode=0o600)) as history:
            history.write(line.encode())
