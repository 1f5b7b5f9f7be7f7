"""Set a table's cells in columns of terminal cells."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from refine_replay_tui.signs import Part, plain
from refine_replay_tui.text.fleet.tables import Cell, Table
from refine_replay_tui.visible import visible

GAP = "  "
_LONGEST_HEADING = 28


def aligned(table: Table) -> list[list[list[Part]]]:
    """The headings, then the rows, each cell as wide as its column: labels to the left, the rest to the right."""
    rows: list[Sequence[Cell]] = [[_shortened(cell) for cell in row] for row in table.heading_rows]
    rows += table.rows
    widths = [max(width_of(cell.parts) for cell in column) for column in zip(*rows, strict=True)]
    return [
        [
            [" " * (width - width_of(cell.parts)), *cell.parts]
            if position
            else [*cell.parts, " " * (width - width_of(cell.parts))]
            for position, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        for row in rows
    ]


def table_lines(table: Table) -> list[list[Part]]:
    """The title, and the table under it."""
    lines = [[part for cell in row for part in (GAP, *cell)] for row in aligned(table)]
    for line in lines:
        while len(line) > 1 and not plain(line[-1]).strip():
            del line[-1]
        line[-1] = line[-1].rstrip() if isinstance(line[-1], str) else (line[-1][0].rstrip(), line[-1][1])
    return [[(table.title, "accent"), (f" ({table.note})", "muted")], *lines]


def width_of(parts: Sequence[Part]) -> int:
    return cell_len(visible(plain(*parts)))


def _shortened(heading: Cell) -> Cell:
    """Models' names often differ only at their ends."""
    words = visible(plain(*heading.parts))
    if cell_len(words) <= _LONGEST_HEADING:
        return heading
    half = _LONGEST_HEADING // 2
    return Cell([(f"{set_cell_size(words, half - 1)}…{words[-half:]}", "strong")])
