"""The findings that say that code is gone, and letting a deliberate removal through."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from refine_replay.checks.rules import judge
from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding, Judgement, RuleName, Verdict

LOSS_CHECKS = frozenset(("lost-substance", "hollowed-body", "placeholder", "names-size"))


def judge_files(parent: Fields, output: Fields, rule: RuleName) -> Judgement:
    """As `judge`. `names-size` has only counts, so each file that it holds destroyed gets a finding here."""
    judgement = judge(parent, output, rule)
    if rule != "names-size":
        return judgement
    findings = tuple(
        Finding(
            rule,
            "blocker",
            check.field,
            1,
            f"it keeps only {check.names_kept:,} of its {check.names_total:,} names,"
            f" and {check.size_after:,} of its {check.size_before:,} characters",
        )
        for check in judgement.checked
        if check.destroyed
    )
    return replace(judgement, findings=findings)


def let_through(judgement: Judgement, patterns: Sequence[str]) -> tuple[Judgement, list[str]]:
    """The judgement without the losses in the files that a pattern names, and those files.

    What the removal breaks, such as an import of what is gone, still counts.
    """
    destroyed = [check.field for check in judgement.checked if check.destroyed]
    allowed = [field for field in destroyed if any(_names(pattern, field) for pattern in patterns)]
    if not allowed:
        return judgement, []
    rest = replace(
        judgement,
        checked=tuple(replace(c, destroyed=False) if c.field in allowed else c for c in judgement.checked),
        findings=tuple(f for f in judgement.findings if not (f.field in allowed and f.check in LOSS_CHECKS)),
    )
    verdict: Verdict = "unverified" if any(f.severity == "unverified" for f in rest.findings) else "ok"
    if len(allowed) < len(destroyed):
        verdict = "destroyed"
    elif rest.new_blockers:
        verdict = "broken"
    return replace(rest, verdict=verdict), allowed


def _names(pattern: str, path: str) -> bool:
    """A file's or folder's own name comes first, since `[id].tsx` is one."""
    name = pattern.removeprefix("./").rstrip("/")
    return f"{path}/".startswith(f"{name}/") or fnmatchcase(path, name)
