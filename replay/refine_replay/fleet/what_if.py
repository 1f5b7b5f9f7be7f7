"""Replay every refine of the fleet under a policy. Each is replayed once, and its ending stored."""

from functools import partial

from refine_replay.checks import rules
from refine_replay.incidents.judging import judging
from refine_replay.model.fields import Fields, changed_fields
from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import Judgement, RuleName
from refine_replay.progress import Progress, no_progress
from refine_replay.refine.policies import POLICIES, policy_named
from refine_replay.store import Snapshot, entry, recorded, what_ifs
from refine_replay.store.measures import WhatIfMeasure
from refine_replay.store.upkeep.task import Task
from refine_replay.store.verdicts import Span, judgement_of
from refine_replay.store.what_ifs import WhatIf

# Raise it with any change to the loop or the policies that can alter an ending.
_REVISION = 1
_STAMP = ".".join(map(str, (_REVISION, *rules.REVISIONS.values())))


def replaying(policy: PolicyName) -> Task:
    rule = policy_named(policy).rule
    return Task(
        name=f"what-if {policy}",
        stamp=_STAMP,
        doing=f"Replaying under {policy}",
        work=partial(_replay_span, policy=policy),
        store=what_ifs.store_what_ifs,
        needs=(judging(rule),) if rule else (),
    )


def stored_what_ifs(snapshot: Snapshot) -> dict[PolicyName, dict[WhatIfMeasure, int] | None]:
    """None for a policy under which some refine has yet to be replayed."""
    return {
        policy: what_ifs.what_if_counts(snapshot, policy) if replaying(policy).is_done(snapshot) else None
        for policy in POLICIES
    }


def what_if(
    snapshot: Snapshot, policy: PolicyName, *, progress: Progress = no_progress
) -> dict[WhatIfMeasure, int]:
    replaying(policy).run(snapshot, progress=progress)
    return what_ifs.what_if_counts(snapshot, policy)


def _replay_span(snapshot: Snapshot, span: Span, policy: PolicyName) -> list[WhatIf]:
    return [_ending(snapshot, key, policy) for key in what_ifs.unreplayed(snapshot, span, policy, _STAMP)]


def _ending(snapshot: Snapshot, key: int, policy: PolicyName) -> WhatIf:
    from refine_replay.refine.replay import replay

    event, anchor = recorded(snapshot, entry(snapshot, key))

    def judge(parent: Fields, output: Fields, rule: RuleName) -> Judgement:
        """What was published has its verdict already, unless a gap in the history overruled that."""
        if event.fields is not None and not changed_fields(event.fields, output):
            stored = judgement_of(snapshot, key, rule)
            if stored and stored.verdict != "unverified" and stored.revision == rules.REVISIONS[rule]:
                return stored
        return rules.judge(parent, output, rule)

    run = replay(event, anchor, policy, judge=judge)
    judgement = run.attempts[-1].judgement if run.attempts and policy_named(policy).rule else None
    unjudged = run.outcome == "published" and (judgement is None or judgement.verdict != "ok")
    return WhatIf(key, policy, _STAMP, run.outcome, run.blocked_at is not None, run.assumed, unjudged)
