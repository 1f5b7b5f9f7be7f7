"""What was lost between two versions."""

from collections import Counter
from collections.abc import Sequence

from refine_replay.diff.versions import Evidence, FieldChange, LostName
from refine_replay.model.verdicts import Block, FieldCheck, Judgement
from refine_replay.wording import listed, percent, plural, size
from refine_replay_tui.signs import Part, Tone, sign_of, signed


def shouted(word: str) -> tuple[str, Tone]:
    words, tone = signed(word)
    return words.upper(), tone


def file_name(field: str) -> str:
    """A path's last part, where a sentence has no room for more."""
    return shortened(field.rpartition("/")[2] or field, 36)


def shortened(name: str, room: int) -> str:
    """Both ends of a name tell more than its middle."""
    return name if len(name) <= room else f"{name[: room // 3]}…{name[room // 3 + 1 - room :]}"


def worst_loss(judgement: Judgement) -> FieldCheck | None:
    destroyed = (check for check in judgement.checked if check.destroyed)
    return max(destroyed, key=lambda check: check.size_before - check.size_after, default=None)


def harm(judgement: Judgement) -> str:
    """Such as "1,400 of 68,000 characters of js": what was left, or else what is wrong."""
    if worst := worst_loss(judgement):
        others = sum(check.destroyed for check in judgement.checked) - 1
        more = f" (and {plural(others, 'more field')} destroyed)" if others else ""
        if worst.substance_kept is not None and worst.size_ratio - worst.substance_kept > 0.25:
            return f"{percent(worst.substance_kept)} of the code of {file_name(worst.field)}{more}"
        return f"{worst.size_after:,} of {worst.size_before:,} characters of {file_name(worst.field)}{more}"
    blockers = judgement.new_blockers
    return f"{plural(len(blockers), 'new blocker')} in {listed(sorted({file_name(b.field) for b in blockers}), 2)}"


def why_unjudged(judgement: Judgement) -> str:
    reasons = [f"{file_name(field)}: {reason}" for field, reason in judgement.skipped]
    reasons += [found.message for found in judgement.findings if found.severity == "unverified"]
    return reasons[0][:100] if reasons else "no field is one that it covers"


def diff_answer(
    changes: Sequence[FieldChange], judgement: Judgement | None, fates: Sequence[Evidence] = ()
) -> list[Part]:
    """With no judgement yet, it says only what is measured."""
    if not changes:
        return [("= IDENTICAL", "good"), ": the two versions do not differ in any field."]
    before, after = sum(c.size_before for c in changes), sum(c.size_after for c in changes)
    which = file_name(changes[0].field) if len(changes) == 1 else plural(len(changes), "field")
    measured = (
        f"{which} went from {before:,} to {after:,} characters." if before or after else f"{which} changed."
    )
    if judgement is None:
        return [signed("checking"), f": {measured}"]
    counts = fate_counts(fates)
    blocks = f" Of its functions and other blocks: {counts}." if counts else ""
    if worst_loss(judgement):
        said = f"it kept {harm(judgement)}.{blocks}"
    elif judgement.blocks:
        said = f"{harm(judgement)}; {measured}{blocks}"
    elif judgement.verdict == "ok":
        said = f"the {judgement.rule} rule finds no damage; {measured}{blocks}"
    else:
        said = f"the {judgement.rule} rule could not judge it ({why_unjudged(judgement)}); {measured}"
    return [shouted(judgement.verdict), f": {said}"]


def fate_counts(fates: Sequence[Evidence]) -> str:
    counts = Counter(block.fate for block in fates if isinstance(block, Block))
    return ", ".join(
        f"{counts[f]:,} {f}" for f in ("lost", "hollowed", "rewritten", "moved", "kept") if counts[f]
    )


def change_cells(change: FieldChange) -> list[Part]:
    """A sign, the field, and its sizes."""
    signs: dict[str, Part] = {"added": ("+", "good"), "removed": ("-", "bad"), "changed": ("~", "muted")}
    sizes = f"{size(change.size_before)} → {size(change.size_after)}"
    is_text = change.size_before or change.size_after
    return [signs[change.status], change.field, (sizes if is_text else change.status, "muted")]


def evidence_cells(evidence: Evidence) -> list[Part]:
    """What became of it, what it is, its size, and where."""
    if isinstance(evidence, LostName):
        return [signed("lost"), evidence.name, ("name", "muted"), (evidence.field, "muted")]
    where = f"{evidence.field}:{evidence.line}" if evidence.line else evidence.field
    if isinstance(evidence, Block):
        is_moved = evidence.fate == "moved" and evidence.to_field
        place: Part = (
            (f"→ {evidence.to_field}:{evidence.to_line}", "accent") if is_moved else (where, "muted")
        )
        return [signed(evidence.fate), evidence.name, size(evidence.size), place]
    mark, tone = sign_of(evidence.severity)
    severity: Part = (
        ("· from before", "muted") if evidence.inherited else (f"{mark} {evidence.severity}", tone)
    )
    return [severity, evidence.message, "", (where, "muted")]
