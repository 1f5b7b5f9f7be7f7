"""Composes the signals into one verdict."""

from dataclasses import replace

from refine_replay.checks import names_size
from refine_replay.checks.rules import REVISIONS
from refine_replay.checks.substance.lost import share_kept
from refine_replay.checks.substance.thresholds import KEPT, MIN_LOST
from refine_replay.checks.verdicts import Finding, Judgement, Verdict
from refine_replay.history.fields import Fields, changed_fields, omitted_because, text_of


def judge_substance(parent: Fields, output: Fields) -> Judgement:
    changed = changed_fields(parent, output)
    checked, findings, skipped, lost = [], [], [], 0
    for field in changed:
        before = text_of(parent, field)
        if not before:
            continue
        if omitted_because(output.get(field)):
            skipped.append((field, "its new content was not recorded"))
            continue
        kept = share_kept(before, (text_of(output, name) for name in changed))
        gone = round(len(before) * (1 - kept))
        lost += gone
        destroyed = kept < KEPT and gone >= MIN_LOST
        check = names_size.measure(field, before, text_of(output, field))
        checked.append(replace(check, destroyed=destroyed, substance_kept=kept))
        if destroyed:
            message = f"{1 - kept:.0%} of its code is found nowhere in the output"
            findings.append(Finding("lost-substance", "blocker", field, 1, message, in_parent=True))
    verdict: Verdict = "destroyed" if findings else "skipped" if skipped and not checked else "ok"
    return Judgement(
        "substance", REVISIONS["substance"], verdict, tuple(checked), tuple(findings), tuple(skipped), lost
    )
