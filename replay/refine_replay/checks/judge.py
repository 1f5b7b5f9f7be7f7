"""The `substance` rule: one verdict from the signs of loss and the catalogue's faults."""

from collections.abc import Iterable
from dataclasses import replace

from refine_replay.checks import names_size
from refine_replay.checks.catalogue import edit_faults, version_faults
from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault, mark_inherited
from refine_replay.checks.loss.gutted import gutted, lost_files
from refine_replay.checks.loss.hollowed import hollowed
from refine_replay.checks.loss.placeholders import placeholders
from refine_replay.checks.loss.tracing import Loss, Tracer
from refine_replay.checks.loss.unused import unused_files
from refine_replay.model.fields import Fields, omitted_because
from refine_replay.model.verdicts import FieldCheck, Finding, Judgement, Verdict
from refine_replay.syntax.project import Project

_SEVERITIES = ("blocker", "unverified", "warning", "style")


def judge_substance(parent: Fields, output: Fields, revision: int) -> Judgement:
    """Judge one edit as a whole. Both sides are whole versions, with no sentinels."""
    edit = Edit(parent, output)
    tracer = Tracer(edit)
    reasons = {field: _why_skipped(field, parent, output) for field in edit.changes if field in parent}
    skipped = tuple((field, reason) for field, reason in reasons.items() if reason)
    faults = _in_order(edit_faults(edit))
    blockers = [fault for fault in faults if fault.is_new_blocker]
    losses, evidence = _losses(tracer, [field for field, reason in reasons.items() if not reason], blockers)
    destroyed = {fault.lost_from for fault in (*evidence, *blockers)} - {None}

    verdict: Verdict
    if destroyed:
        verdict = "destroyed"
    elif blockers:
        verdict = "broken"
    elif any(fault.severity == "unverified" for fault in faults):
        verdict = "unverified"
    elif not (parent or output) or (
        skipped and not losses and not any(one.is_new and one.after.text for one in edit.changes.values())
    ):
        verdict = "skipped"
    else:
        verdict = "ok"
    return Judgement(
        "substance",
        revision,
        verdict,
        tuple(_field_check(tracer, loss, loss.field in destroyed) for loss in losses),
        tuple(fault.as_finding() for fault in (*evidence, *faults)),
        skipped,
        sum(loss.characters for loss in losses),
    )


def version_findings(fields: Fields) -> list[Finding]:
    """Everything that the static checks find in one version, blockers first."""
    return [fault.as_finding() for fault in _in_order(version_faults(Project(fields)))]


def edit_findings(parent: Fields, output: Fields) -> list[Finding]:
    """What is new since the anchor and, marked `inherited`, all that it already had. Reads both in full."""
    edit = Edit(parent, output)
    found = edit_faults(edit)
    listed = {(one.field, one.line, one.severity) for one in found if not one.inherited}
    if others := [
        one for one in version_faults(edit.output) if (one.field, one.line, one.severity) not in listed
    ]:
        found += [one for one in mark_inherited(others, version_faults(edit.parent), edit) if one.inherited]
    return [fault.as_finding() for fault in _in_order(found)]


def _losses(tracer: Tracer, fields: list[str], blockers: list[Fault]) -> tuple[list[Loss], list[Fault]]:
    needed = {fault.lost_from for fault in blockers if fault.lost_from}
    unused = unused_files(tracer, needed)
    cut_off = {fault.field for fault in blockers if fault.is_sign_of_a_cut}
    losses: list[Loss] = []
    evidence: list[Fault] = []
    for field in fields:
        loss = Loss(field) if field in unused else tracer.loss(field)
        if field in tracer.output:
            loss, found = gutted(tracer, loss, is_cut_off=field in cut_off)
            evidence += [*found, *(placeholders(tracer, loss) or hollowed(tracer, field))]
        losses.append(loss)
    evidence += lost_files(tracer, [loss for loss in losses if loss.field not in tracer.output])
    untraced = {loss.field for loss in losses if loss.field in needed and not loss.characters}
    return [tracer.lost_lines(one.field) if one.field in untraced else one for one in losses], evidence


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


def _field_check(tracer: Tracer, loss: Loss, is_destroyed: bool) -> FieldCheck:
    change = tracer.changes[loss.field]
    counted = names_size.measure(loss.field, change.before.text, change.after.text)
    names = counted.lost_names
    if is_destroyed:
        sizes = {found.name: found.span.end - found.span.start for found in change.before.declarations}
        names = tuple(sorted(names, key=lambda name: -sizes.get(name, 0)))
    return replace(counted, destroyed=is_destroyed, lost_names=names, substance_kept=round(loss.kept, 4))


def _in_order(faults: Iterable[Fault]) -> list[Fault]:
    return sorted(
        dict.fromkeys(faults),
        key=lambda one: (one.inherited, _SEVERITIES.index(one.severity), one.field, one.line, one.check),
    )
