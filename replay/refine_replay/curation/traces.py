"""Compare what a pipeline did with the steps that a fixture pins, whatever words its feedback uses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, get_args

from refine_replay.curation.pins import versions
from refine_replay.curation.records import Case, PolicyPin, StepPin
from refine_replay.curation.subjects import SubjectError
from refine_replay.history.fields import Fields, changed_fields
from refine_replay.refine.merge import merge
from refine_replay.refine.runs import Run
from refine_replay.refine.steps import AnchorStep, AttemptStep, Base, Outcome


@dataclass(frozen=True, slots=True)
class Call:
    """What the model was handed. A pipeline need not report the `anchor` and the `reasons`."""

    base: Fields
    feedback: tuple[str, ...]
    anchor: Fields | None = None
    reasons: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Trace:
    outcome: Outcome
    fields: Fields | None
    calls: tuple[Call, ...]


@dataclass(frozen=True, slots=True)
class Difference:
    where: str
    expected: str
    actual: str


def trace_of_run(run: Run) -> Trace:
    anchor = next(step.anchor.fields for step in run.steps if isinstance(step, AnchorStep) and step.anchor)
    reasons = {tried.number: tried.reasons for tried in run.attempts}
    calls = [step.call for step in run.steps if isinstance(step, AttemptStep)]
    seen = tuple(Call(call.fields, call.feedback, anchor, reasons.get(call.number)) for call in calls)
    return Trace(run.outcome, run.end.fields, seen)


def trace_of_answer(answer: Any) -> Trace:
    if not isinstance(answer, Mapping) or answer.get("outcome") not in get_args(Outcome):
        raise SubjectError(f"the pipeline answered {answer!r:.200}; outcome is published, failed or unknown")
    if answer["outcome"] == "published" and not isinstance(answer.get("fields"), Mapping):
        raise SubjectError("the pipeline says that it published, and gives no object of fields")
    calls = answer.get("calls")
    if not isinstance(calls, list | tuple) or not calls:
        raise SubjectError("the pipeline's answer lacks calls, the list of what its model was handed")
    return Trace(answer["outcome"], answer.get("fields"), tuple(map(_call, calls)))


def _call(call: object) -> Call:
    match call:
        case {"base": {**base}, "feedback": [*feedback], **rest}:
            anchor, reasons = rest.get("anchor"), rest.get("reasons")
            if isinstance(anchor, Mapping | None) and isinstance(reasons, list | tuple | None):
                why = None if reasons is None else tuple(map(str, reasons))
                return Call({str(k): v for k, v in base.items()}, tuple(map(str, feedback)), anchor, why)
    raise SubjectError(
        "each of the pipeline's calls has base (an object of fields) and feedback (a list), "
        f"and may have anchor (fields) and reasons (a list); one is {call!r:.200}"
    )


def first_difference(case: Case, pin: PolicyPin, trace: Trace) -> Difference | None:
    known = versions(case, pin.steps)
    for number, (step, call) in enumerate(zip_longest(pin.steps, trace.calls if pin.steps else ()), 1):
        if step is None:
            expected = f"no such attempt; the refine has {_ended(pin.outcome, number - 1)}"
        else:
            expected = pinned_step(step)
        if call is None:
            actual = f"no such attempt; the refine has {_ended(trace.outcome, number - 1)}"
        else:
            actual = _seen(case, known, step or StepPin("anchor", (), None), trace, number)
        if expected != actual:
            return Difference(f"attempt {number}", expected, actual)
    if trace.outcome != pin.outcome:
        last = len(trace.calls)
        return Difference("outcome", _ended(pin.outcome, len(pin.steps)), _ended(trace.outcome, last))
    if pin.outcome == "published" and trace.fields is not None:
        merged = known[len(pin.steps)] if pin.steps else _one_edit(case)
        if differing := changed_fields(merged, trace.fields):
            return Difference("what is published", "the merged output", f"differs in {', '.join(differing)}")
    return None


def pinned_step(step: StepPin) -> str:
    return _line(_name(step.base), "the parent", step.feedback, step.reasons, step.mentions)


def _one_edit(case: Case) -> Fields:
    return merge(case.parent, case.script[0].output, case.scope).fields


def _seen(case: Case, known: Mapping[Base, Fields], step: StepPin, trace: Trace, number: int) -> str:
    """Describe a call. Where it could be told in two ways, as with equal attempts, use the fixture's."""
    call = trace.calls[number - 1]
    text = "\n".join(call.feedback)
    signs = {earlier: _signs_of_rejection(case, trace, earlier) for earlier in range(1, number)}
    told = tuple(earlier for earlier, said in signs.items() if said and all(sign in text for sign in said))
    due = "\n".join(sign for earlier in step.feedback for sign in signs[earlier])
    if set(step.feedback) <= set(told) and all(sign in due for earlier in told for sign in signs[earlier]):
        told = step.feedback
    if step.reasons is None or call.reasons is None or set(call.reasons) == set(step.reasons):
        call = replace(call, reasons=step.reasons)
    return _line(
        _which(known, call.base, step.base),
        "the parent" if call.anchor is None else _which(known, call.anchor, "anchor"),
        told,
        call.reasons if _reports_reasons(trace) else _rejected_unless_last(step, trace, number),
        tuple(phrase for phrase in step.mentions if phrase in text),
    )


def _reports_reasons(trace: Trace) -> bool:
    return any(call.reasons is not None for call in trace.calls)


def _rejected_unless_last(step: StepPin, trace: Trace, number: int) -> tuple[str, ...] | None:
    """Without reported reasons, all that shows is whether the attempt was the one published."""
    return () if trace.outcome == "published" and number == len(trace.calls) else step.reasons


def _signs_of_rejection(case: Case, trace: Trace, number: int) -> tuple[str, ...]:
    """Texts by which an attempt's rejection is known: the validator's, or else what the next call added."""
    if number <= len(case.script) and case.script[number - 1].errors:
        return case.script[number - 1].errors
    before, after = trace.calls[number - 1].feedback, trace.calls[number].feedback
    errors = [error for attempt in case.script for error in attempt.errors]
    if trace.calls[number - 1].reasons == ():
        return ()
    added = tuple(message for message in after if message not in before)
    return added or tuple(message for message in after if not any(error in message for error in errors))


def _which(known: Mapping[Base, Fields], fields: Fields, expected: Base) -> str:
    for base in (expected, *known):
        if not changed_fields(known[base], fields):
            return _name(base)
    return f"unknown code (unlike {_name(expected)} in {', '.join(changed_fields(known[expected], fields))})"


def _name(base: Base) -> str:
    return "the parent" if base == "anchor" else f"attempt {base}"


def _line(
    base: str, anchor: str, told: tuple[int, ...], reasons: tuple[str, ...] | None, mentions: tuple[str, ...]
) -> str:
    feedback = f"feedback on attempt {' and '.join(map(str, told))}" if told else "no feedback"
    saying = f" saying {', '.join(map(repr, mentions))}" if mentions else ""
    answer = "" if reasons is None else f", rejected: {' + '.join(reasons)}" if reasons else ", accepted"
    return f"base {base}, anchor {anchor}, {feedback}{saying}{answer}"


def _ended(outcome: Outcome, attempts: int) -> str:
    if outcome == "published":
        return f"published attempt {attempts}" if attempts else "published the edit"
    return "failed, with nothing published" if outcome == "failed" else "run out of recorded attempts"
