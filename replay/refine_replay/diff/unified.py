"""A diff as lines of text, in the unified style."""

from collections.abc import Iterator
from itertools import groupby

from refine_replay.diff.layout import CONTEXT, Row, lay_out
from refine_replay.diff.texts import AFTER, BEFORE, SIDES, Side, TextDiff

_SIGNS = {"same": " ", "removed": "-", "added": "+"}


def unified_lines(diff: TextDiff, context: int = CONTEXT) -> Iterator[str]:
    """Each starts with `@@`, `-`, `+`, a space or, for a note, a backslash. They hold users' text."""
    if not diff.gaps:
        return
    for is_fold, group in groupby(lay_out(diff, context=context).rows, lambda row: row.kind == "fold"):
        if is_fold:
            continue
        rows = list(group)
        yield f"@@ -{_span(diff, rows, BEFORE)} +{_span(diff, rows, AFTER)} @@"
        for row in rows:
            side = row.sides[0]
            pieces, at = diff.sides[side].pieces, row.piece(side)
            yield _SIGNS[row.kind] + pieces[at].removesuffix("\n")
            if at == len(pieces) - 1 and not pieces[at].endswith("\n"):
                yield "\\ No newline at end of file"


def has_long_lines(diff: TextDiff) -> bool:
    """Whether a line of the text takes several lines of the diff."""
    return any(len(lines) > lines[-1] for side in SIDES if (lines := diff.sides[side].lines))


def _span(diff: TextDiff, rows: list[Row], side: Side) -> str:
    lines = [diff.sides[side].lines[row.piece(side)] for row in rows if side in row.sides]
    return f"{lines[0]},{lines[-1] - lines[0] + 1}" if lines else "0,0"
