"""What the rules and policies say of a case today, in the form that a manifest pins."""

from collections.abc import Mapping

from refine_replay.checks import rules
from refine_replay.checks.verdicts import Judgement, RuleName
from refine_replay.curation.records import Case, FixtureClass, Pins, PolicyPin, RulePin, StepPin, fits
from refine_replay.errors import InputError
from refine_replay.history.fields import Fields
from refine_replay.history.records import PolicyName
from refine_replay.refine.loop import Judge
from refine_replay.refine.merge import merge
from refine_replay.refine.policies import POLICIES
from refine_replay.refine.replay import replay
from refine_replay.refine.runs import Run
from refine_replay.refine.steps import AttemptStep, Base


def run_script(case: Case, policy: PolicyName, judge: Judge = rules.judge) -> Run:
    if case.output is not None:
        judge = _judging_once(judge)
    return replay(case.scripted(policy), case.anchor, policy, judge=judge)


def _judging_once(judge: Judge) -> Judge:
    """Every attempt of one edit's script is the same edit."""
    judged: list[Judgement] = []

    def once(parent: Fields, output: Fields, rule: RuleName) -> Judgement:
        if not judged:
            judged.append(judge(parent, output, rule))
        return judged[0]

    return once


def observe(case: Case) -> Pins:
    runs = {policy: run_script(case, policy) for policy in POLICIES}
    if case.output is None:
        return Pins({}, {policy: PolicyPin(run.outcome, _steps(run)) for policy, run in runs.items()})
    judged = {rule: rules.judge(case.parent, case.output, rule) for rule in rules.RULES}
    return Pins(
        {rule: RulePin(judgement.verdict, judgement.revision) for rule, judgement in judged.items()},
        {policy: PolicyPin(run.outcome) for policy, run in runs.items()},
    )


def _steps(run: Run) -> tuple[StepPin, ...]:
    reasons = {tried.number: tried.reasons for tried in run.attempts}
    steps = []
    for call in (step.call for step in run.steps if isinstance(step, AttemptStep)):
        first = 1 if POLICIES[run.policy].repeats_all_feedback else call.number - 1
        told = tuple(number for number in range(first, call.number) if reasons.get(number))
        steps.append(StepPin(call.base, told, reasons.get(call.number)))
    return tuple(steps)


def versions(case: Case, steps: tuple[StepPin, ...]) -> dict[Base, Fields]:
    """The parent, and the merged output of each usable attempt, given the bases that `steps` name."""
    known: dict[Base, Fields] = {"anchor": case.parent}
    for number, (step, attempt) in enumerate(zip(steps, case.script, strict=False), 1):
        if isinstance(attempt.output, Mapping) and not attempt.truncated and step.base in known:
            known[number] = merge(known[step.base], attempt.output, case.scope).fields
    return known


def rule_for(kind: FixtureClass, pins: Pins, wanted: RuleName | None = None) -> RuleName | None:
    """The rule that a fixture of this class would speak of. Refuses a class that no rule bears out."""
    if kind == "sequence":
        return None
    candidates = [wanted] if wanted else sorted(pins.rules, key=lambda rule: rule != rules.DEFAULT_RULE)
    for rule in candidates:
        if fits(kind, pins.rules[rule].verdict):
            return rule
    said = " and ".join(f"{rule} says {pins.rules[rule].verdict}" for rule in candidates)
    advice = {
        "destroyed": "if it is real damage that gets through, its class is known-miss",
        "control": "a control needs a rule that judges it ok",
        "known-miss": "damage that is caught has the class destroyed",
    }
    raise InputError(f"this edit cannot be pinned as {kind}, since {said}: {advice[kind]}")
