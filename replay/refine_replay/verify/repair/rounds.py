"""What an auto-fix run consists of: rounds, and the rule that stopped them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from refine_replay.model.verdicts import Finding
from refine_replay.wording import plural

StopRule: TypeAlias = Literal[
    "clean", "stalled", "no-progress", "no-edit", "cut-off", "fixer-failed", "rounds", "tokens", "time"
]
Effect: TypeAlias = Literal[
    "improved", "changed", "unchanged", "repeated", "refused", "no-edit", "cut-off", "failed"
]

STOP_WORDS: dict[StopRule, str] = {
    "clean": "no blocker is left",
    "stalled": "two rounds in a row left the source unchanged or repeated an earlier state",
    "no-progress": "three rounds in a row changed the source without improving it",
    "no-edit": "a round attempted no edit",
    "cut-off": "five answers in one round were cut off at the token limit",
    "fixer-failed": "the fixer failed",
    "rounds": "the budget of rounds is spent",
    "tokens": "the budget of tokens is spent",
    "time": "the budget of time is spent",
}
EFFECT_WORDS: dict[Effect, str] = {
    "improved": "improved the app",
    "changed": "changed the source without improving it",
    "unchanged": "left the source unchanged",
    "repeated": "repeated an earlier state",
    "refused": "lost code, and was not applied",
    "no-edit": "attempted no edit",
    "cut-off": "was cut off at the token limit, and not applied",
    "failed": "gave no answer",
}

# An answer with one of these effects is asked for again, within its round.
ASKED_AGAIN: tuple[Effect, ...] = ("cut-off", "no-edit")

Stage: TypeAlias = Literal["start-up", "use", "requirements"]
STAGES: tuple[Stage, ...] = ("start-up", "use", "requirements")
_AFTER_START = frozenset({"routes", "forms", "stubs", "endpoints", "contract", "probe", "scenario"})


def stage_of(blocker: Finding) -> Stage:
    """Whether it stops the app from starting, makes it fail in use, or leaves it short of what was asked."""
    if blocker.check == "requirements":
        return "requirements"
    return "use" if blocker.check in _AFTER_START else "start-up"


def improves(before: tuple[Finding, ...], after: tuple[Finding, ...]) -> bool:
    """Whether fewer blockers stop the app from starting, or as many do and fewer remain in all.

    Unmet requirements count last: they are judged only once the other blockers are gone.
    """

    def standing(blockers: tuple[Finding, ...]) -> list[int]:
        counts = Counter(map(stage_of, blockers))
        return [counts[stage] for stage in STAGES]

    return standing(after) < standing(before)


@dataclass(frozen=True, slots=True)
class Round:
    """One answer of a fixer, recorded as attempt number `attempt`.

    An answer that was cut off or made no edit shares its `number` with the one that was asked for in its place.
    """

    number: int
    attempt: int
    effect: Effect
    before: tuple[Finding, ...]
    after: tuple[Finding, ...]
    by: str = ""
    note: str = ""

    @property
    def cleared(self) -> tuple[Finding, ...]:
        return _without(self.before, self.after)

    @property
    def uncovered(self) -> tuple[Finding, ...]:
        return _without(self.after, self.before)

    @property
    def words(self) -> str:
        counts = f"{len(self.cleared)} cleared, {len(self.uncovered)} uncovered, {len(self.after)} left"
        return f"Round {self.number} {EFFECT_WORDS[self.effect]}: {counts}"

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("number", "attempt", "effect", "by", "note")},
            "cleared": [found.as_json() for found in self.cleared],
            "uncovered": [found.as_json() for found in self.uncovered],
            "left": len(self.after),
        }


@dataclass(frozen=True, slots=True)
class Rounds:
    """A run, from the blockers that it began with. `stop` is None if the history does not say."""

    blockers: tuple[Finding, ...]
    rounds: tuple[Round, ...]
    stop: StopRule | None

    @property
    def left(self) -> tuple[Finding, ...]:
        return self.rounds[-1].after if self.rounds else self.blockers

    @property
    def outcome(self) -> Literal["complete", "incomplete"]:
        return "incomplete" if self.left else "complete"

    @property
    def why_stopped(self) -> str:
        return STOP_WORDS[self.stop] if self.stop else "the reason was not recorded"

    @property
    def words(self) -> str:
        count = self.rounds[-1].number if self.rounds else 0
        left = f", with {plural(len(self.left), 'blocker')} left" if self.left else ""
        return f"{self.outcome.upper()} after {plural(count, 'round')}{left}: {self.why_stopped}."

    def as_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "stop": self.stop,
            "why_stopped": self.why_stopped,
            "rounds": [each.as_json() for each in self.rounds],
        }


def _without(findings: Iterable[Finding], others: Iterable[Finding]) -> tuple[Finding, ...]:
    """Lines are not compared: a blocker that an edit pushed down the file is the same blocker."""
    unmatched = Counter((found.check, found.field, found.message) for found in others)
    rest = []
    for found in findings:
        identity = (found.check, found.field, found.message)
        unmatched[identity] -= 1
        if unmatched[identity] < 0:
            rest.append(found)
    return tuple(rest)
