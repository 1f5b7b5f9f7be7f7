"""Print the parts that screens show, in the terminal's own colours."""

import os
from typing import Any

import click

from refine_replay_tui.signs import Part, Tone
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


def say_parts(*parts: Part) -> None:
    """One line on standard output. It may hold users' text."""
    styles = {} if os.environ.get("NO_COLOR") else _STYLES
    line = []
    for part in parts:
        words, style = (part, None) if isinstance(part, str) else (part[0], styles.get(part[1]))
        line.append(click.style(visible(words), **style) if style and words else visible(words))
    click.echo("".join(line))
