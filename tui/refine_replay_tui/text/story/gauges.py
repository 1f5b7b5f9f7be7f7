"""A judgement, field by field, as gauges against the rule's thresholds."""

from refine_replay.checks.names_size import PRODUCTION
from refine_replay.checks.thresholds import KEPT
from refine_replay.model.verdicts import FieldCheck, Judgement
from refine_replay.wording import listed, percent, size
from refine_replay_tui.signs import Part, Tone, gauge, sign_of, signed
from refine_replay_tui.text.story.changes import file_name
from refine_replay_tui.text.story.told import Line


def judgement_lines(judgement: Judgement, names_size: Judgement | None, width: int) -> list[Line]:
    """Names and size have their thresholds wherever `names_size`, on the same edit, judged the field."""
    by_names = {check.field: check for check in names_size.checked} if names_size else {}
    lines: list[Line] = []
    passed: list[Line] = []
    for check in sorted(judgement.checked, key=lambda check: check.size_after - check.size_before):
        (lines if check.destroyed else passed).extend(_field_lines(check, by_names.get(check.field), width))
    for found in judgement.findings:
        if found.severity in ("blocker", "unverified") and not found.inherited:
            where = f"{found.field}:{found.line} " if found.line else ""
            lines.append(
                [(f"{sign_of(found.severity).mark} {where}", sign_of(found.severity).tone), found.message]
            )
    lines += passed
    for reason in dict.fromkeys(reason for _, reason in judgement.skipped):
        fields = listed([field for field, why in judgement.skipped if why == reason])
        lines.append([(f"– {fields} not judged: {reason}", "muted")])
    return lines


def _field_lines(check: FieldCheck, by_names: FieldCheck | None, width: int) -> list[Line]:
    def row(label: str, share: float, threshold: float | None, count: str) -> list[Part]:
        is_under = threshold is not None and share < threshold
        tone: Tone = "muted" if threshold is None else "bad" if is_under else "good"
        bar = gauge(share, threshold, width + (threshold is None), tone)
        return [
            f"  {label:<6}",
            *bar,
            (f"{percent(share):>5}", "bad" if is_under else "plain"),
            (f" {count}", "muted"),
        ]

    name = check.field if len(check.field) <= 2 * width + 6 else file_name(check.field)
    lines: list[Line] = [[(name, "strong"), "  ", signed("destroyed") if check.destroyed else ""]]
    limits = []
    if check.substance_kept is not None:
        lines.append(row("code", check.substance_kept, KEPT, "kept"))
        limits.append(f"code {KEPT:.0%}")
    counted = by_names or check
    if counted.names_total:
        kept = f"{counted.names_kept:,} of {counted.names_total:,}"
        lines.append(row("names", counted.names_ratio, PRODUCTION.kept if by_names else None, kept))
    sizes = f"{size(counted.size_after)} of {size(counted.size_before)}"
    lines.append(row("size", counted.size_ratio, PRODUCTION.size if by_names else None, sizes))
    if by_names:
        limits.append(f"names {PRODUCTION.kept:.0%} and size {PRODUCTION.size:.0%}")
    else:
        limits.append("names-size does not judge this field")
    lines.append([(f"  ┊ limits: {'; '.join(limits)}", "muted")])
    if check.lost_names:
        label = "lost" if check.destroyed else "no longer here"
        lines.append([(f"  {label}: ", "muted"), listed(check.lost_names, width // 2)])
    return lines
