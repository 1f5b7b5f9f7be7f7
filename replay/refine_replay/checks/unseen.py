"""Judge an edit to an app of which only some files are known, as in an agent's log."""

from collections.abc import Callable
from dataclasses import replace

from refine_replay.model.fields import OTHER_FILES, OUTSIDE, Fields, changed_fields, is_seen_in_part, parts_of
from refine_replay.model.verdicts import Finding, Judgement, Verdict

Judge = Callable[[Fields, Fields], Judgement]

# What the changed files prove by themselves. Any other finding may only mean that a file was not shown.
_OF_LOSS = ("lost-substance", "hollowed-body", "placeholder", "removed-in-use")
_CERTAIN_CHECKS = (*_OF_LOSS, "syntax", "cut-off", "debris", "encoding", "duplicate")


def judge_partly_seen(parent: Fields, output: Fields, judge: Judge) -> Judgement:
    """What is not shown is never lost, and never ok."""
    changed = [name for name in changed_fields(parent, output) if name != OTHER_FILES]
    outside = [name for name in changed if name.startswith(OUTSIDE)]
    inside = [name for name in changed if name not in outside]
    unknown = [
        name for name in inside if is_seen_in_part(parent.get(name)) or is_seen_in_part(output.get(name))
    ]
    before, after = seen_sides(parent, output)
    whole = judge(before, after)
    checked = list(whole.checked)
    findings = [
        found for found in whole.findings if found.field not in unknown and found.check in _CERTAIN_CHECKS
    ]
    # A name may be defined in a file that is not shown, so this is a doubt.
    doubts = [
        replace(found, severity="unverified")
        for found in whole.new_blockers
        if found.check == "undefined-name" and found.field not in unknown
    ]
    findings += doubts
    lost, is_destroyed = whole.lost, whole.verdict == "destroyed" and any(c.destroyed for c in checked)
    for name in unknown:
        if (excerpt := _judge_excerpt(name, output, after, judge)) is not None:
            checked += [check for check in excerpt.checked if check.field == name]
            findings += [
                replace(f, line=0) for f in excerpt.findings if f.check == "placeholder" and f.field == name
            ]
            lost, is_destroyed = lost + excerpt.lost, True
        else:
            findings.append(Finding("history", "unverified", name, 0, f"the whole text of {name} is unknown"))
    verdict: Verdict = "skipped" if not inside else "ok" if whole.blocks else whole.verdict
    if is_destroyed:
        verdict = "destroyed"
    elif any(found.severity == "blocker" and not found.inherited for found in findings):
        verdict = "broken"
    elif unknown or doubts:
        verdict = "unverified"
    skipped = (*whole.skipped, *((name, "it lies outside the project") for name in outside))
    return replace(
        whole, verdict=verdict, checked=tuple(checked), findings=tuple(findings), skipped=skipped, lost=lost
    )


def seen_sides(parent: Fields, output: Fields) -> tuple[Fields, Fields]:
    """The changed files that are known. One that is not counts as new, with what was written into it."""
    before, after = {}, {}
    for name in changed_fields(parent, output):
        old, new = parent.get(name), output.get(name)
        if name == OTHER_FILES or name.startswith(OUTSIDE):
            continue
        if old is not None and not (is_seen_in_part(old) or is_seen_in_part(new)):
            before[name] = old
        if new is not None:
            after[name] = "\n".join(text for _, text in parts_of(new)) if is_seen_in_part(new) else new
    return before, after


def _judge_excerpt(name: str, output: Fields, written: Fields, judge: Judge) -> Judgement | None:
    """Removing some of a file of unknown size proves nothing, unless a placeholder stands in its place."""
    replaced = "\n".join(old for old, _ in parts_of(output.get(name)))
    if not replaced:
        return None
    judgement = judge({name: replaced}, written)
    is_destroyed = any(check.field == name and check.destroyed for check in judgement.checked)
    has_placeholder = any(
        found.check == "placeholder" and found.field == name for found in judgement.findings
    )
    return judgement if is_destroyed and has_placeholder else None
