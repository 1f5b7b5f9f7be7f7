"""Why a damaging output was published, and whether a block was a false alarm."""

from dataclasses import dataclass

from refine_replay.comparing.policies import Comparison
from refine_replay.model.verdicts import RuleName, Verdict
from refine_replay.refine.policies import POLICIES
from refine_replay.refine.runs import Run


@dataclass(frozen=True, slots=True)
class Cause:
    """`guard` is the rule that looked at the output, if any did, and `guard_said` its verdict.

    `fragment` is the number of the destroyed attempt that the published one was built on.
    """

    guard: RuleName | None
    guard_said: Verdict | None
    fragment: int | None
    was_validated: bool


def cause_of(comparison: Comparison, rule: RuleName) -> Cause | None:
    """None where the refine's own policy does not publish it in replay, so that the record explains nothing."""
    run = comparison.as_ran
    if run.outcome != "published":
        return None
    last = run.attempts[-1]
    base = None if last.call.base == "anchor" else last.call.base
    judged_base = comparison.judged(last.call.fields, rule) if base else None
    return Cause(
        POLICIES[run.policy].rule if last.judgement else None,
        last.judgement.verdict if last.judgement else None,
        base if judged_base and judged_base.verdict == "destroyed" else None,
        bool(comparison.event.attempts),
    )


def is_disputed(comparison: Comparison, run: Run, rule: RuleName) -> bool:
    """`names-size` blocks what `substance`, the rule in use, passes: that block is no cause for cheer."""
    blocked = run.attempts[run.blocked_at - 1].fields if run.blocked_at else None
    judgement = comparison.judged(blocked, rule)
    return rule == "substance" and judgement is not None and judgement.verdict == "ok"
