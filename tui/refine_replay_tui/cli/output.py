"""What commands print: the parts that screens show, in the terminal's own colours."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from refine_replay_tui.signs import Part, Tone, plain
from refine_replay_tui.visible import visible

_STYLES: dict[Tone, dict[str, Any]] = {
    "strong": {"bold": True},
    "muted": {"dim": True},
    "accent": {"fg": "cyan"},
    "good": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "unsure": {"fg": "magenta"},
    "bad": {"fg": "red", "bold": True},
}


def say(*parts: Part) -> None:
    """One line on standard output. It may hold users' text."""
    styles = {} if os.environ.get("NO_COLOR") else _STYLES
    line = []
    for part in parts:
        words, style = (part, None) if isinstance(part, str) else (part[0], styles.get(part[1]))
        line.append(click.style(visible(words), **style) if style and words else visible(words))
    click.echo("".join(line))


def say_table(headings: Sequence[str], rows: Sequence[Sequence[Part]]) -> None:
    """A heading that starts with `>` aligns its column to the right. The last column is never padded."""
    table: list[Sequence[Part]] = [[(heading.removeprefix(">"), "strong") for heading in headings], *rows]
    widths = [max(len(visible(plain(cell))) for cell in column) for column in zip(*table, strict=True)]
    for row in table:
        line: list[Part] = []
        for heading, cell, width in zip(headings, row, widths, strict=True):
            gap = " " * (width - len(visible(plain(cell))))
            line += [gap, cell, "  "] if heading.startswith(">") else [cell, f"{gap}  "]
        say(*line[:-1])


def warn(message: str, *, multiline: bool = False) -> None:
    """Print progress, a warning or an error on standard error. It may hold users' text."""
    click.echo(visible(message, multiline=multiline), err=True)


def say_json(value: Any) -> None:
    import json

    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None))
