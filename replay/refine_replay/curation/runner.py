"""Run fixtures: each rule and each policy that a fixture pins is one check."""

import shlex
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from refine_replay.checks import rules
from refine_replay.checks.verdicts import DAMAGE, Judgement, RuleName, Verdict
from refine_replay.curation.layout import MANIFEST, find_fixtures
from refine_replay.curation.pins import run_script, versions
from refine_replay.curation.reading import read_fixture
from refine_replay.curation.records import Fixture
from refine_replay.curation.subjects import Program, Subject, SubjectError
from refine_replay.curation.traces import Difference, first_difference, trace_of_answer, trace_of_run
from refine_replay.errors import InputError
from refine_replay.history.records import PolicyName
from refine_replay.refine.policies import POLICIES
from refine_replay.wording import plural

Status: TypeAlias = Literal["passed", "failed", "malformed", "skipped"]


@dataclass(frozen=True, slots=True)
class Check:
    """One rule or policy on one fixture. `said` is its verdict or outcome; `failure` may span lines.

    `judgements` are those of a built-in rule, by the number of the attempt; one edit is attempt 1.
    """

    name: RuleName | PolicyName
    said: str | None
    failure: str | None = None
    judgements: Mapping[int, Judgement] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Result:
    """`fixture` is None, and `error` says why, if the folder is malformed."""

    name: str
    folder: Path
    fixture: Fixture | None
    checks: tuple[Check, ...] = ()
    error: str | None = None
    seconds: float = 0.0

    @property
    def status(self) -> Status:
        if self.fixture is None:
            return "malformed"
        if any(check.failure for check in self.checks):
            return "failed"
        return "passed" if self.checks else "skipped"

    def check(self, name: str) -> Check | None:
        return next((check for check in self.checks if check.name == name), None)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "path": str(self.folder),
            "class": self.fixture and self.fixture.kind,
            "status": self.status,
            "error": self.error,
            "checks": [{"name": c.name, "said": c.said, "failure": c.failure} for c in self.checks],
        }


def run_corpus(corpus: Path, subject: Subject) -> Iterator[Result]:
    if corpus.name == MANIFEST:
        corpus = corpus.parent
    if not corpus.is_dir():
        raise InputError(f"{corpus} is not a folder")
    if not (folders := find_fixtures(corpus)):
        raise InputError(f"{corpus} holds no fixture: no folder in it has a {MANIFEST}")
    for folder in folders:
        name = folder.resolve().name if folder == corpus else folder.relative_to(corpus).as_posix()
        yield run_fixture(name, folder, subject)


def summary(results: Sequence[Result]) -> str:
    counts = Counter(result.status for result in results)
    if counts["passed"] == len(results):
        return f"All {len(results):,} fixtures hold." if len(results) > 1 else "The one fixture holds."
    tally = ", ".join(f"{counts[status]:,} {status}" for status in get_args(Status) if counts[status])
    return f"Of {plural(len(results), 'fixture')}: {tally}."


def run_fixture(name: str, folder: Path, subject: Subject) -> Result:
    started = time.perf_counter()
    try:
        fixture = read_fixture(folder)
    except InputError as error:
        return Result(name, folder, None, error=str(error))
    checks = tuple(run_check(fixture, folder, check, subject) for check in check_names(fixture, subject))
    return Result(name, folder, fixture, checks, seconds=time.perf_counter() - started)


def check_names(fixture: Fixture, subject: Subject) -> list[RuleName | PolicyName]:
    pins = fixture.pins
    # A sequence's steps say what a policy's rule makes of each attempt, so a guard can be held to them.
    implied = {POLICIES[policy].rule for policy in pins.policies} if fixture.kind == "sequence" else set()
    judged = pins.rules.keys() | implied
    return [
        *(rule for rule in subject.rules if rule in judged),
        *(policy for policy in subject.policies if policy in pins.policies),
    ]


def run_check(fixture: Fixture, folder: Path, name: RuleName | PolicyName, subject: Subject) -> Check:
    try:
        if name == "names-size" or name == "substance":
            return _check_rule(fixture, folder, name, subject.guard)
        return _check_policy(fixture, folder, name, subject.pipeline)
    except SubjectError as error:
        return Check(name, None, str(error))


def _check_rule(fixture: Fixture, folder: Path, rule: RuleName, guard: Program | None) -> Check:
    case = fixture.case
    if case.output is None:
        return _check_rule_on_attempts(fixture, rule, guard)
    pin, judgement = fixture.pins.rules[rule], None
    if guard:
        said = guard.verdict(case.parent, case.output, rule)
        holds = said == pin.verdict or _on_side(said, blocks=pin.verdict in DAMAGE)
    else:
        judgement = rules.judge(case.parent, case.output, rule)
        said = judgement.verdict
        holds = said == pin.verdict
    judgements = {1: judgement} if judgement else {}
    if holds:
        return Check(rule, said, None, judgements)
    lines = _told(Difference("verdict", pin.verdict, said))
    if judgement and judgement.revision != pin.revision:
        lines.append(f"It was pinned under revision {pin.revision} of {rule}, now {judgement.revision}.")
    if said in DAMAGE and pin.verdict not in DAMAGE and fixture.kind != "control":
        lines.append(_promotion(fixture, folder, rule, guard))
    return Check(rule, said, "\n".join(lines), judgements)


def _on_side(said: Verdict, *, blocks: bool) -> bool:
    """A team's guard may word its verdict otherwise. One that could not tell is on neither side."""
    return said != "unverified" and (said in DAMAGE) == blocks


def _check_rule_on_attempts(fixture: Fixture, rule: RuleName, guard: Program | None) -> Check:
    case = fixture.case
    steps = next(pin.steps for policy, pin in fixture.pins.policies.items() if POLICIES[policy].rule == rule)
    merged, judgements, blocked = versions(case, steps), {}, []
    for number, step in enumerate(steps, 1):
        if number not in merged:
            continue
        if guard:
            said = guard.verdict(case.parent, merged[number], rule)
        else:
            judgements[number] = rules.judge(case.parent, merged[number], rule)
            said = judgements[number].verdict
        blocks = any(reason in DAMAGE for reason in step.reasons or ())
        if not (_on_side(said, blocks=blocks) if guard else (said in DAMAGE) == blocks):
            difference = Difference(f"attempt {number}", "blocked" if blocks else "not blocked", said)
            return Check(rule, said, "\n".join(_told(difference)), judgements)
        blocked += [str(number)] * blocks
    return Check(rule, f"blocks {','.join(blocked) or 'none'}", None, judgements)


def _check_policy(fixture: Fixture, folder: Path, policy: PolicyName, pipeline: Program | None) -> Check:
    case, pin, rule = fixture.case, fixture.pins.policies[policy], POLICIES[policy].rule
    trace = (
        trace_of_answer(pipeline.refine(case, policy)) if pipeline else trace_of_run(run_script(case, policy))
    )
    difference = first_difference(case, pin, trace)
    if difference is None:
        return Check(policy, trace.outcome)
    lines = _told(difference)
    if fixture.kind == "known-miss" and rule and (pin.outcome, trace.outcome) == ("published", "failed"):
        lines.append(_promotion(fixture, folder, rule, pipeline))
    return Check(policy, trace.outcome, "\n".join(lines))


def _told(difference: Difference) -> list[str]:
    return [
        f"{difference.where} differs",
        f"  expected: {difference.expected}",
        f"  actual:   {difference.actual}",
    ]


def _promotion(fixture: Fixture, folder: Path, rule: RuleName, program: Program | None) -> str:
    news = f"{program.name if program else rule} now catches this {'miss' if fixture.kind == 'known-miss' else 'too'}."
    if program:
        return (
            f'{news} Promote it: in {folder / MANIFEST}, set class to "destroyed", '
            f'the verdict of {rule} to "destroyed" and its policy to "failed".'
        )
    return f"{news} Promote it: refine-replay fixture reclassify {shlex.quote(str(folder))} --class destroyed"
