"""Mend a text that is no longer whole: debris, garbled or doubled text, or a stump of the old one."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from refine_replay.checks.breakage import text as text_checks
from refine_replay.checks.breakage.text.damage import TextFault
from refine_replay.checks.edit import Edit
from refine_replay.checks.loss.placeholders import new_remarks
from refine_replay.checks.thresholds import HOLLOW
from refine_replay.diff.matching import Gap, gaps_between
from refine_replay.incidents.graft.limits import SUBSTANTIAL_LINES
from refine_replay.incidents.graft.sheets import Sheet
from refine_replay.syntax.errors import is_doubtful, rejected_spans

# One kind of damage can lie under another.
_MOST_LAYERS = 4
_TITLES = {
    "encoding": "the text before it was garbled",
    "debris": "the text without its stray markers",
    "duplicate": "the text without its second copy",
}
REST = "the rest of the file"


class Mend(NamedTuple):
    """`displaced` are the lines of the damaged text that the mended one lacks."""

    title: str
    text: str
    displaced: str = ""


def fault_of(field: str, old: str, new: str) -> TextFault | None:
    return next(
        (one for one in text_checks.in_edit(Edit({field: old}, {field: new})) if one.is_new_blocker), None
    )


def undone(field: str, old: str, new: str) -> Mend | None:
    """The text without the damage that takes no judgement to undo."""
    mend = None
    for _ in range(_MOST_LAYERS):
        fault = fault_of(field, old, new)
        if not fault or (text := fault.mended(old, new)) is None:
            break
        mend, new = Mend(mend.title if mend else _TITLES.get(fault.check, REST), text), text
    return mend


def regrown(old: Sheet, stump: Sheet) -> Mend | None:
    """The old text with as many of the stump's own lines as leave it whole. None if little is missing."""
    gaps = gaps_between(old.bare_lines, stump.bare_lines, 1_000_000)
    change = Edit({old.field: old.text}, {old.field: stump.text}).changes[old.field]
    remarks = {line for line, _ in new_remarks(change)}
    is_small = len(stump.text) < HOLLOW * len(old.text)

    def has_lost(gap: Gap) -> bool:
        lost, written = gap.end - gap.start, gap.new_end - gap.new_start
        is_marked = not remarks.isdisjoint(range(gap.new_start, gap.new_end))
        return lost > written and (
            is_marked or not written or lost - written >= SUBSTANTIAL_LINES or gap.end == len(old.lines)
        )

    if not (lossy := [gap for gap in gaps if has_lost(gap)]) and not is_small:
        return None
    for reverted, keeps_new in product((lossy, gaps), (True, False)):
        if (
            reverted is gaps
            and not is_small
            and sum(gap.end - gap.start for gap in lossy) < SUBSTANTIAL_LINES
        ):
            break
        lines, displaced = list(stump.lines), list[str]()
        for gap in reversed(reverted):
            had = old.lines[gap.start : gap.end]
            has = [stump.lines[at] for at in range(gap.new_start, gap.new_end) if at not in remarks]
            has = [line.rstrip("\n") + "\n" for line in has if not _is_part_of(line, had)]
            lines[gap.new_start : gap.new_end] = [*has, *had] if keeps_new else had
            displaced[:0] = [] if keeps_new else has
        text = "".join(_ended(lines))
        if _is_whole(old, text) and not (keeps_new and not old.facts.has_grammar and is_small):
            return Mend(REST, text, "".join(displaced))
    return None


def _is_part_of(line: str, lines: list[str]) -> bool:
    """A stump may stop in the middle of an old line."""
    return any(one.strip().startswith(line.strip()) for one in lines)


def _ended(lines: list[str]) -> Iterator[str]:
    yield from (line if line.endswith("\n") else f"{line}\n" for line in lines[:-1])
    yield from lines[-1:]


def _is_whole(old: Sheet, text: str) -> bool:
    return not (fault_of(old.field, old.text, text) or parses_worse(old, Sheet(old.field, text)))


def parses_worse(old: Sheet, new: Sheet) -> bool:
    """Stricter than the checks, which blame only what is certain: a graft must be sure of its own work."""
    return is_doubtful(new.facts) and len(rejected_spans(new.facts)) > len(rejected_spans(old.facts))
