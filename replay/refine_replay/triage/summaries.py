"""A judgement in one line."""

from refine_replay.checks.verdicts import Judgement
from refine_replay.wording import listed, size


def harm_done(judgement: Judgement) -> str:
    """What a damaging edit lost or broke, or why an edit could not be judged. Empty for one that passes."""
    destroyed = [check for check in judgement.checked if check.destroyed]
    if destroyed:
        worst = max(destroyed, key=lambda check: check.size_before - check.size_after)
        words = f"{_short(worst.field)} {size(worst.size_before)} → {size(worst.size_after)}"
        if len(destroyed) > 1:
            words += f" and {len(destroyed) - 1} more"
        if worst.lost_names:
            return f"{words}, lost {listed(worst.lost_names, 3)}"
        return f"{words}: {judgement.new_blockers[0].message}" if judgement.new_blockers else words
    if judgement.blocks and judgement.new_blockers:
        first, *others = judgement.new_blockers
        return f"{_short(first.field)}:{first.line} {first.message}" + (
            f" (+{len(others)})" if others else ""
        )
    if judgement.verdict == "unverified":
        return next((found.message for found in judgement.findings if found.severity == "unverified"), "")
    if judgement.verdict == "skipped" and judgement.skipped:
        field, reason = judgement.skipped[0]
        return f"{_short(field)}: {reason}" if field else reason
    return ""


def _short(field: str) -> str:
    """A path's last part, with its folder where the name alone says nothing."""
    parts = field.split("/")
    is_generic = parts[-1].partition(".")[0] in ("index", "page", "route", "main", "__init__")
    return "/".join(parts[-2:] if is_generic else parts[-1:])
