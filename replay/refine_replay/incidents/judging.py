"""Judge each published refine and save once, and again when its anchor or the rule's revision changes."""

from dataclasses import replace
from functools import partial

from refine_replay.checks import rules
from refine_replay.model.verdicts import Finding, Judgement, RuleName
from refine_replay.store import Snapshot, verdicts
from refine_replay.store.upkeep.task import Task
from refine_replay.store.verdicts import Edit, PackedVerdict, Span


def judging(rule: RuleName) -> Task:
    work = partial(_judge_span, rule=rule)
    return Task(
        f"judge {rule}",
        f"{rules.REVISIONS[rule]}, with saves",
        f"Judging with {rule}",
        work,
        verdicts.store_verdicts,
    )


def _judge_span(snapshot: Snapshot, span: Span, rule: RuleName) -> list[PackedVerdict]:
    edits = verdicts.unjudged(snapshot, span, rule, rules.REVISIONS[rule])
    return [verdicts.pack(edit.event, judge_recorded(edit, rule)) for edit in edits]


def judge_recorded(edit: Edit, rule: RuleName) -> Judgement:
    if edit.parent is not None and edit.output is not None:
        judgement = rules.judge(edit.parent, edit.output, rule)
    else:
        why = "its code was not recorded" if edit.output is None else "there is no anchor to compare it with"
        judgement = Judgement(rule, rules.REVISIONS[rule], "skipped", skipped=(("", why),))
    # Code that is seen to be gone is gone, whatever else is unknown. Nothing else can be trusted.
    if edit.is_partial and judgement.verdict != "destroyed":
        why = edit.problem or "a field of its anchor is not in the history"
        judgement = replace(
            judgement, verdict="unverified", findings=(Finding("history", "unverified", "", 1, why),)
        )
    return judgement
