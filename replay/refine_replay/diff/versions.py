"""What differs between two versions, field by field, and what became of the older one's code."""

import json
from dataclasses import dataclass
from typing import Literal, TypeAlias

from refine_replay.checks import names_size, rules
from refine_replay.checks.apart import Runner, here
from refine_replay.checks.unseen import seen_sides
from refine_replay.diff.texts import TextDiff, diff_texts
from refine_replay.diff.unknowns import doubted
from refine_replay.model.fields import OTHER_FILES, Fields, changed_fields, omitted_because, parts_of, text_of
from refine_replay.model.records import Anchor
from refine_replay.model.verdicts import Block, Finding, Judgement, RuleName
from refine_replay.wording import short_id


@dataclass(frozen=True, eq=False)
class Version:
    """`label` is short, such as "r73" or "attempt 1"."""

    label: str
    fields: Fields


@dataclass(frozen=True, slots=True)
class FieldChange:
    """Sizes are characters; a value that is not text has none."""

    field: str
    status: Literal["added", "removed", "changed"]
    size_before: int
    size_after: int


@dataclass(frozen=True, slots=True)
class LostName:
    field: str
    name: str


@dataclass(frozen=True, slots=True)
class Place:
    """`line` counts from 1, in the newer version unless `in_parent`. With none, the first change is meant."""

    field: str
    line: int | None = None
    in_parent: bool = False


# Something to point at in the code.
Evidence: TypeAlias = Block | LostName | Finding


_NO_ANCHOR = Version("nothing", {})


def anchor_version(anchor: Anchor | None) -> Version:
    return Version(short_id(anchor.id), anchor.fields) if anchor else _NO_ANCHOR


def judge_versions(before: Version, after: Version, rule: RuleName, run: Runner = here) -> Judgement:
    """An anchor that is not there is not an empty app: against it, nothing can pass."""
    if before is _NO_ANCHOR:
        skipped = tuple([(name, "there is no anchor to compare it with") for name in sorted(after.fields)])
        return Judgement(rule, rules.REVISIONS[rule], "skipped", skipped=skipped)
    return doubted(run(rules.judge, before.fields, after.fields, rule), before.fields, after.fields)


def field_changes(before: Fields, after: Fields) -> list[FieldChange]:
    """The field that shrank most comes first; then those that grew, the most first."""
    changes = [
        FieldChange(
            name,
            "added" if name not in before else "removed" if name not in after else "changed",
            len(text_of(before, name)),
            len(text_of(after, name)),
        )
        for name in changed_fields(before, after)
    ]
    return sorted(changes, key=lambda c: (c.size_after >= c.size_before, -abs(c.size_after - c.size_before)))


def as_text(fields: Fields, name: str) -> str:
    """Any field as it is shown: text as it stands, other values as JSON."""
    value = fields.get(name, "")
    if isinstance(value, str):
        return value
    if why := omitted_because(value):
        return f"(content not recorded: {why} {value.get('id', '')})\n"
    return json.dumps(value, indent=2, ensure_ascii=False, sort_keys=True) + "\n"


def diff_field(before: Fields, after: Fields, name: str) -> TextDiff:
    if parts := parts_of(after.get(name)):
        return diff_texts(*(_excerpts(side) for side in zip(*parts, strict=True)))
    return diff_texts(as_text(before, name), as_text(after, name))


def _excerpts(texts: tuple[str, ...]) -> str:
    return "".join("(text that the log does not show)\n" + text.removesuffix("\n") + "\n" for text in texts)


def evidence_of(
    before: Fields, after: Fields, judgement: Judgement | None, run: Runner = here
) -> list[Evidence]:
    """The parent's blocks, largest first and the kept ones last, with what else the judgement points at.

    That is the new blockers of a broken edit, or the names that `names-size` counts as lost.
    """
    from refine_replay.checks.loss.fates import block_fates

    if OTHER_FILES in after:
        before, after = seen_sides(before, after)
    blocks = sorted(run(block_fates, before, after), key=lambda block: -block.size)
    named = {(block.field, block.name.lstrip("#")) for block in blocks}
    checked = judgement.checked if judgement and judgement.rule == "names-size" else ()
    names = [
        LostName(c.field, name) for c in checked for name in c.lost_names if (c.field, name) not in named
    ]
    blockers = judgement.new_blockers if judgement and judgement.verdict == "broken" else []
    found: list[Evidence] = [*blockers, *blocks, *names]
    return sorted(found, key=lambda each: not is_news(each))


def is_news(evidence: Evidence) -> bool:
    return not (isinstance(evidence, Block) and evidence.fate == "kept")


def place_of(evidence: Evidence, before: Fields) -> Place:
    if isinstance(evidence, LostName):
        line = names_size.line_of_name(evidence.field, text_of(before, evidence.field), evidence.name)
        return Place(evidence.field, line, in_parent=True)
    return Place(evidence.field, evidence.line or None, isinstance(evidence, Block) or evidence.in_parent)
