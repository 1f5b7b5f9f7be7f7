"""What `check`, `gate` and the hook say of one edit."""

from refine_replay.model.verdicts import Finding, Judgement
from refine_replay.wording import listed, plural, short_id


def reason(judgement: Judgement) -> str:
    match judgement.verdict:
        case "destroyed":
            fields = listed([check.field for check in judgement.checked if check.destroyed])
            return f"{plural(judgement.lost, 'character')} lost" + (fields and f" from {fields}")
        case "broken":
            return f"{plural(len(judgement.new_blockers), 'new blocker')}, nothing lost"
        case "ok" if judgement.checked:
            return f"{plural(len(judgement.checked), 'changed field')} judged, none destroyed"
        case "ok":
            return "no field that the rule judges has changed"
        case "skipped":
            return "the rule could judge nothing here"
        case "unverified":
            return "a check could not run"


def finding_line(found: Finding, commit: str | None = None) -> str:
    notes = [
        found.check,
        *["in the version before"] * found.in_parent,
        *["was there before"] * found.inherited,
    ]
    notes += [f"commit {short_id(commit)}"] if commit else []
    return f"{found.field}:{found.line}: {found.severity}: {found.message} ({', '.join(notes)})"


def unjudged_lines(judgement: Judgement) -> list[str]:
    return [
        f"Not judged ({why}): {listed([field for field, other in judgement.skipped if other == why], 10)}"
        for why in dict.fromkeys(why for _, why in judgement.skipped)
    ]
