"""Find plain text on both sides of a diff, folded or not."""

import re
from dataclasses import dataclass

from refine_replay.diff.layout import Layout
from refine_replay.diff.texts import SIDES, TextDiff


@dataclass(frozen=True)
class Matches:
    """`starts[side]` are offsets into that side's text."""

    query: str
    starts: tuple[list[int], list[int]]


def find(diff: TextDiff, query: str) -> Matches:
    """Case counts only if the query has a capital letter."""
    pattern = re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)
    before, after = ([match.start() for match in pattern.finditer(side.text)] for side in diff.sides)
    return Matches(query, (before, after))


def rows_with(matches: Matches, layout: Layout) -> list[int]:
    sides = layout.diff.sides
    return sorted({layout.row_of[s][sides[s].piece_at(at)] for s in SIDES for at in matches.starts[s]})
