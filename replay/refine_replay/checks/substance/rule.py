"""Composes the signals into one verdict."""

from dataclasses import replace

from refine_replay.checks import names_size
from refine_replay.checks.findings import REMOVED_IN_USE, findings_of
from refine_replay.checks.project import Edit
from refine_replay.checks.rules import REVISIONS
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.hollowed import hollowed_bodies
from refine_replay.checks.substance.loss import Loss, measure_losses
from refine_replay.checks.substance.lost import lost_substance
from refine_replay.checks.substance.placeholders import placeholders
from refine_replay.checks.verdicts import FieldCheck, Finding, Judgement, Verdict
from refine_replay.history.fields import Fields, omitted_because

_CUT_CHECKS = ("cut-off", "debris")


def judge_edit(parent: Fields, output: Fields) -> Judgement:
    edit = Edit(parent, output)
    comparison = Comparison(edit)
    reasons = {field: _why_skipped(field, parent, output) for field in edit.changes if field in parent}
    skipped = tuple((field, reason) for field, reason in reasons.items() if reason)
    static = findings_of(edit)
    blockers = [found for found in static if found.severity == "blocker" and not found.inherited]
    in_use = {_field_that_lost(edit, found) for found in blockers if found.check == REMOVED_IN_USE}
    losses = measure_losses(comparison, [field for field, reason in reasons.items() if not reason], in_use)

    cut = {found.field for found in blockers if found.check in _CUT_CHECKS}
    evidence = lost_substance(comparison, losses, cut)
    proven = {found.field for found in evidence}
    for loss in losses:
        evidence += placeholders(comparison, loss) or hollowed_bodies(
            comparison, loss, is_proven=loss.field in proven
        )
    destroyed = in_use | {found.field for found in evidence}

    verdict: Verdict
    if destroyed:
        verdict = "destroyed"
    elif blockers:
        verdict = "broken"
    elif any(found.severity == "unverified" for found in static):
        verdict = "unverified"
    elif (
        skipped and not losses and not any(change.is_new and change.after for change in edit.changes.values())
    ):
        verdict = "skipped"
    else:
        verdict = "ok"
    checked = tuple(_field_check(comparison, loss, loss.field in destroyed) for loss in losses)
    lost = sum(loss.characters for loss in losses)
    return Judgement(
        "substance", REVISIONS["substance"], verdict, checked, (*evidence, *static), skipped, lost
    )


def _why_skipped(field: str, parent: Fields, output: Fields) -> str | None:
    if omitted_because(parent[field]):
        return "its content was not recorded"
    if not isinstance(parent[field], str):
        return "not text"
    if omitted_because(output.get(field)):
        return "its new content was not recorded"
    return None


def _field_that_lost(edit: Edit, dangling: Finding) -> str:
    """The finding stands at the reference. Its message names the file or the name that was removed."""
    words = dangling.message.replace("`", " ").replace("#", " ").split()
    for word in words:
        if (path := word.rstrip(",.:;")) in edit.changes and not edit.changes[path].is_new:
            return path
    name = dangling.message.partition("`")[2].partition("`")[0].lstrip("#")
    suspects = [field for field, change in edit.changes.items() if name in change.removed]
    return dangling.field if dangling.field in suspects or not suspects else suspects[0]


def _field_check(comparison: Comparison, loss: Loss, destroyed: bool) -> FieldCheck:
    change = comparison.changes[loss.field]
    counted = names_size.measure(loss.field, change.before, change.after)
    return replace(counted, destroyed=destroyed, substance_kept=round(loss.kept, 4))
