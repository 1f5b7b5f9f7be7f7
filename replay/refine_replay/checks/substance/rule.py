"""Composes the signals into one verdict."""

from dataclasses import replace

from refine_replay.checks import names_size
from refine_replay.checks.findings import REMOVED_IN_USE, findings_of
from refine_replay.checks.project import Edit
from refine_replay.checks.rules import REVISIONS
from refine_replay.checks.substance.code import largest_first, words_of
from refine_replay.checks.substance.comparison import Comparison
from refine_replay.checks.substance.in_use import fields_behind
from refine_replay.checks.substance.loss import Loss, measure_losses
from refine_replay.checks.substance.thresholds import MIN_BESIDE_PLACEHOLDER, MIN_LOST_WHOLE
from refine_replay.model.fields import Fields, omitted_because
from refine_replay.model.verdicts import FieldCheck, Finding, Judgement, Verdict

_CUT_CHECKS = ("cut-off", "debris")
_SURELY_ENOUGH = 2000


def judge_edit(parent: Fields, output: Fields) -> Judgement:
    edit = Edit(parent, output)
    comparison = Comparison(edit)
    reasons = {field: _why_skipped(field, parent, output) for field in edit.changes if field in parent}
    skipped = tuple((field, reason) for field, reason in reasons.items() if reason)
    static = findings_of(edit)
    blockers = [found for found in static if found.severity == "blocker" and not found.inherited]
    dangling = [found for found in blockers if found.check == REMOVED_IN_USE]
    in_use, bereft = fields_behind(comparison, dangling)
    losses = measure_losses(comparison, [field for field, reason in reasons.items() if not reason], in_use)

    evidence = _evidence_of_loss(comparison, losses, blockers)
    destroyed = bereft | {found.field for found in evidence}

    verdict: Verdict
    if destroyed:
        verdict = "destroyed"
    elif blockers:
        verdict = "broken"
    elif any(found.severity == "unverified" for found in static):
        verdict = "unverified"
    elif not (parent or output) or (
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


def _evidence_of_loss(comparison: Comparison, losses: list[Loss], blockers: list[Finding]) -> list[Finding]:
    suspects = [loss for loss in losses if loss.words >= MIN_LOST_WHOLE or _takes_out_words(comparison, loss)]
    if not suspects:  # Most edits end here, with none of the signals loaded.
        return []
    from refine_replay.checks.substance.hollowed import hollowed_bodies
    from refine_replay.checks.substance.lost import lost_substance
    from refine_replay.checks.substance.placeholders import placeholders

    cut = {found.field for found in blockers if found.check in _CUT_CHECKS}
    evidence = lost_substance(comparison, suspects, cut)
    proven = {found.field for found in evidence}
    for loss in suspects:
        evidence += placeholders(comparison, loss) or hollowed_bodies(
            comparison, loss, is_proven=loss.field in proven
        )
    return evidence


def _takes_out_words(comparison: Comparison, loss: Loss) -> bool:
    removed = comparison.changes[loss.field].removed
    return len(removed) > _SURELY_ENOUGH or len(words_of(removed)) >= MIN_BESIDE_PLACEHOLDER


def _why_skipped(field: str, parent: Fields, output: Fields) -> str | None:
    if omitted_because(parent[field]):
        return "its content was not recorded"
    if not isinstance(parent[field], str):
        return "not text"
    if "/." in f"/{field.rpartition('/')[0]}" and field.endswith((".md", ".txt")):
        return "a tool's own notes"
    if omitted_because(output.get(field)):
        return "its new content was not recorded"
    return None


def _field_check(comparison: Comparison, loss: Loss, destroyed: bool) -> FieldCheck:
    change = comparison.changes[loss.field]
    counted = names_size.measure(loss.field, change.before, change.after)
    names = largest_first(counted.lost_names, change.before) if destroyed else counted.lost_names
    return replace(counted, destroyed=destroyed, lost_names=names, substance_kept=round(loss.kept, 4))
