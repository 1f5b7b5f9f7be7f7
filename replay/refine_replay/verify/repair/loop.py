"""The auto-fix loop. It does no I/O: the checker, the fixer and the clock are handed to it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

from refine_replay.checks import rules
from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding
from refine_replay.refine.messages import what_was_lost
from refine_replay.verify.repair.rounds import (
    ASKED_AGAIN,
    STAGES,
    Effect,
    Round,
    Rounds,
    StopRule,
    improves,
    stage_of,
)

MAX_ASKED_AGAIN = 4


@dataclass(frozen=True, slots=True)
class Budget:
    """None sets no limit."""

    rounds: int = 10
    tokens: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class FixRequest:
    """`blockers` come in the order to mend them in. `earlier` holds every answer so far."""

    round: int
    fields: Fields
    blockers: tuple[Finding, ...]
    earlier: tuple[Round, ...] = ()
    tokens_left: int | None = None
    seconds_left: float | None = None

    @property
    def in_this_round(self) -> list[Effect]:
        """What came of the answers that this one is asked for in place of."""
        return [answer.effect for answer in self.earlier if answer.number == self.round]

    @property
    def asked_for(self) -> tuple[Finding, ...]:
        """The blockers to mend now: each cut-off halves them, so that the answer can be shorter."""
        return self.blockers[: max(1, len(self.blockers) >> self.in_this_round.count("cut-off"))]


@dataclass(frozen=True, slots=True)
class Fix:
    """A fixer's answer. `fields` is the whole new version, or None if it attempted no edit."""

    fields: Fields | None
    truncated: bool = False
    failed: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    by: str = ""
    note: str = ""


@dataclass(frozen=True, slots=True)
class FixRun:
    """`fixes` pairs with `rounds.rounds`. `fields` is the version that the run ended with."""

    original: Fields
    fields: Fields
    findings: tuple[Finding, ...]
    fixes: tuple[Fix, ...]
    rounds: Rounds


Checker: TypeAlias = Callable[[Fields], Iterable[Finding]]
Fixer: TypeAlias = Callable[[FixRequest], Fix]


def auto_fix(
    original: Fields,
    check: Checker,
    fixer: Fixer,
    budget: Budget | None = None,
    *,
    remind: bool = True,
    clock: Callable[[], float] = time.monotonic,
    on_round: Callable[[Round], None] | None = None,
) -> FixRun:
    """Hand the blockers to `fixer`, round after round, until a stop rule holds. Nothing is rolled back.

    Without `remind`, a fixer that makes no edit is not asked once more.
    """
    budget = budget or Budget()
    started = clock()
    fields = dict(original)
    findings = tuple(check(fields))
    first_blockers = blockers = _blockers(findings)
    seen = [(fields, findings)]
    rounds: list[Round] = []
    fixes: list[Fix] = []
    while True:
        tokens = sum((fix.input_tokens or 0) + (fix.output_tokens or 0) for fix in fixes)
        request = FixRequest(
            1 + sum(earlier.effect not in ASKED_AGAIN for earlier in rounds),
            dict(fields),
            blockers,
            tuple(rounds),
            None if budget.tokens is None else budget.tokens - tokens,
            None if budget.seconds is None else budget.seconds - (clock() - started),
        )
        if stop := _stop_rule(request, budget, remind):
            return FixRun(
                original, fields, findings, tuple(fixes), Rounds(first_blockers, tuple(rounds), stop)
            )
        fix = fixer(request)
        effect: Effect
        if fix.truncated:
            effect = "cut-off"
        elif fix.failed:
            effect = "failed"
        elif fix.fields is None:
            effect = "no-edit"
        elif (answer := dict(fix.fields)) == fields:
            effect = "unchanged"
        elif known := next((state for state in seen if state[0] == answer), None):
            effect, (fields, findings) = "repeated", known
        elif fix.by != "built-in" and (judged := rules.judge(original, answer)).verdict == "destroyed":
            # Deleting the code clears its blockers too, and the next round would build on the fragment.
            # A built-in fix drops only what a blocker names, which may be most of a very short file.
            effect, fix = "refused", replace(fix, note=what_was_lost(judged))
        else:
            fields, findings = answer, tuple(check(answer))
            seen.append((fields, findings))
            effect = "improved" if improves(blockers, _blockers(findings)) else "changed"
        blockers = _blockers(findings)
        fixes.append(fix)
        rounds.append(
            Round(request.round, len(rounds) + 2, effect, request.blockers, blockers, fix.by, fix.note)
        )
        if on_round:
            on_round(rounds[-1])


def _stop_rule(upcoming: FixRequest, budget: Budget, remind: bool) -> StopRule | None:
    effects: list[Effect] = [answer.effect for answer in upcoming.earlier if answer.effect not in ASKED_AGAIN]
    stop_rules: dict[StopRule, bool] = {
        "clean": not upcoming.blockers,
        "no-edit": upcoming.in_this_round.count("no-edit") > remind,
        "stalled": _end_with(effects, 2, "unchanged", "repeated", "refused"),
        "no-progress": _end_with(effects, 3, "changed", "repeated"),
        "cut-off": upcoming.in_this_round.count("cut-off") > MAX_ASKED_AGAIN,
        # Before a failure: a fixer that is stopped when the time is up did not fail by itself.
        "time": upcoming.seconds_left is not None and upcoming.seconds_left <= 0,
        "fixer-failed": _end_with(effects, 1, "failed"),
        "tokens": upcoming.tokens_left is not None and upcoming.tokens_left <= 0,
        "rounds": upcoming.round > budget.rounds,
    }
    return next((rule for rule, holds in stop_rules.items() if holds), None)


def _end_with(effects: list[Effect], count: int, *kinds: Effect) -> bool:
    return len(effects) >= count and all(effect in kinds for effect in effects[-count:])


def _blockers(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    blockers = (found for found in findings if found.severity == "blocker")
    return tuple(sorted(blockers, key=lambda found: STAGES.index(stage_of(found))))
