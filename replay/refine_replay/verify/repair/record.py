"""An auto-fix run as an event of a history: the original is attempt 1, and each answer a `repair`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any, TypeAlias

import msgspec

from refine_replay.model.fields import Fields, output_for
from refine_replay.model.records import Attempt, Event
from refine_replay.model.verdicts import Finding
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.repair.loop import FixRun
from refine_replay.verify.repair.rounds import (
    ASKED_AGAIN,
    EFFECT_WORDS,
    STOP_WORDS,
    Effect,
    Round,
    Rounds,
    improves,
)

TrialsOf: TypeAlias = Callable[[Fields], Sequence[BackendRun]]

KEY = "autofix"
FORMAT = 1


def event_from_run(
    run: FixRun,
    app: str,
    id: str,
    at: datetime,
    anchor: Fields | None = None,
    trials_of: TrialsOf = lambda _: (),
    **more: Any,
) -> Event:
    """`anchor` is the version before this event, if any. `more` are other attributes of the event.

    `trials_of` gives the probes and scenarios that a version was put through. A run that ends with blockers is a
    failed refine: it publishes nothing.
    """
    blockers = run.rounds.blockers
    attempts = [
        Attempt(
            output_for(anchor or {}, run.original),
            _errors(blockers),
            extra=_extra(blockers, trials_of(run.original)),
        )
    ]
    applied = recorded = run.original
    for fix, answer in zip(run.fixes, run.rounds.rounds, strict=True):
        output = None
        if not (fix.truncated or fix.failed):
            # Replay merges each repair into the attempt before it, even into one that was refused.
            version = applied if fix.fields is None else fix.fields
            output, recorded = output_for(recorded, version), version
            applied = applied if answer.effect == "refused" else version
        trials = trials_of(applied) if answer.effect in ("improved", "changed", "repeated") else ()
        extra = _extra(answer.after, trials, effect=answer.effect, by=answer.by, note=answer.note)
        attempts.append(
            Attempt(
                output,
                _errors(answer.after),
                "repair",
                fix.truncated,
                fix.input_tokens,
                fix.output_tokens,
                extra,
            )
        )
    extra = {**more.pop("extra", {}), KEY: {"format": FORMAT, "stop": run.rounds.stop}}
    if run.rounds.left:
        return Event(app, id, at, status="failed", attempts=tuple(attempts), extra=extra, **more)
    return Event(app, id, at, fields=run.fields, attempts=tuple(attempts), extra=extra, **more)


def rounds_of(event: Event) -> Rounds | None:
    """The auto-fix run that an event records, or None if it is not one."""
    about = event.extra.get(KEY)
    if not (isinstance(about, Mapping) and about.get("format") == FORMAT and event.attempts):
        return None
    first = before = _blockers_after(event.attempts[0])
    rounds: list[Round] = []
    number = 1
    for position, attempt in enumerate(event.attempts[1:], 2):
        said, after = _said(attempt), _blockers_after(attempt)
        seen: Effect = (
            "cut-off" if attempt.truncated else "improved" if improves(before, after) else "changed"
        )
        effect = next((known for known in EFFECT_WORDS if known == said.get("effect")), seen)
        rounds.append(
            Round(number, position, effect, before, after, str(said.get("by", "")), str(said.get("note", "")))
        )
        number += effect not in ASKED_AGAIN
        before = after
    return Rounds(
        first, tuple(rounds), next((rule for rule in STOP_WORDS if rule == about.get("stop")), None)
    )


def trials_in(attempt: Attempt) -> list[BackendRun]:
    """The probes and scenarios that ran on what the attempt left. A malformed list counts as none."""
    try:
        return msgspec.convert(_said(attempt).get("trials", []), list[BackendRun])
    except msgspec.ValidationError:
        return []


def _errors(blockers: tuple[Finding, ...]) -> tuple[str, ...]:
    return tuple(f"{found.field}, line {found.line}: {found.message}" for found in blockers)


def _extra(blockers: tuple[Finding, ...], trials: Sequence[BackendRun], **more: str) -> dict[str, Any]:
    listed = [{"check": b.check, "field": b.field, "line": b.line, "message": b.message} for b in blockers]
    tried = {"trials": [asdict(trial) for trial in trials]} if trials else {}
    return {KEY: {"blockers": listed, **tried, **more}}


def _said(attempt: Attempt) -> Mapping[str, Any]:
    said = attempt.extra.get(KEY)
    return said if isinstance(said, Mapping) else {}


def _blockers_after(attempt: Attempt) -> tuple[Finding, ...]:
    """A history can come from anywhere: without a well-formed list, the validator's errors stand in."""
    try:
        return tuple(
            Finding(str(b["check"]), "blocker", str(b["field"]), int(b["line"]), str(b["message"]))
            for b in _said(attempt)["blockers"]
        )
    except (KeyError, TypeError, ValueError, OverflowError):
        return tuple(Finding("validator", "blocker", "", 0, error) for error in attempt.errors)
