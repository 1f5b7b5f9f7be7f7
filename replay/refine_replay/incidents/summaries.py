"""A judgement in one line."""

from refine_replay.model.verdicts import FieldCheck, Finding, Judgement
from refine_replay.wording import listed, percent, plural, size


def harm_done(judgement: Judgement) -> str:
    """What a damaging edit lost or broke, or why an edit could not be judged. Empty for one that passes."""
    destroyed = [check for check in judgement.checked if check.destroyed]
    if destroyed:
        worst = max(destroyed, key=lambda check: check.size_before - check.size_after)
        others = f" (+{plural(len(destroyed) - 1, 'field')})" if len(destroyed) > 1 else ""
        sizes = f"{size(worst.size_before)} → {size(worst.size_after)}"
        return ", ".join(
            filter(None, (f"{short_path(worst.field)} {sizes}{others}", _what_went(worst, judgement)))
        )
    if judgement.blocks and judgement.new_blockers:
        first, *rest = judgement.new_blockers
        return f"{short_path(first.field)}:{first.line} {_fault(first)}" + (
            f" (+{len(rest)})" if rest else ""
        )
    if judgement.verdict == "unverified":
        return next((found.message for found in judgement.findings if found.severity == "unverified"), "")
    if judgement.verdict == "skipped" and judgement.skipped:
        field, reason = judgement.skipped[0]
        return f"{short_path(field)}: {reason}" if field else reason
    return ""


def _what_went(check: FieldCheck, judgement: Judgement) -> str:
    """Lost names say the most, unless the names stayed and the code behind them went."""
    is_hollow = check.names_ratio > 0.5 or not check.lost_names
    if is_hollow and check.substance_kept is not None and check.substance_kept < 0.5:
        return f"lost {percent(1 - check.substance_kept)} of its code"
    if check.lost_names:
        return f"lost {listed(check.lost_names, 3)}"
    return next(map(_fault, judgement.new_blockers), "")


def _fault(finding: Finding) -> str:
    return finding.message.removesuffix(".")


def short_path(field: str) -> str:
    """A path's last part, with its folder where the name alone says nothing."""
    parts = field.split("/")
    is_generic = parts[-1].partition(".")[0] in ("index", "page", "route", "main", "__init__")
    return "/".join(parts[-2:] if is_generic else parts[-1:])
