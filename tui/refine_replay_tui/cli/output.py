"""What commands print, and how they end."""

import sys
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

import click

from refine_replay_tui.visible import visible


class Exit(IntEnum):
    FINE = 0
    FOUND = 1
    BAD_INPUT = 2
    COULD_NOT_TELL = 3
    FAULT = 70
    INTERRUPTED = 130


def exit_for(verdicts: Iterable[str]) -> Exit:
    """1 if any is damage, 0 if any passed, and 3 if nothing could be judged."""
    seen = set(verdicts)
    if seen & {"destroyed", "broken"}:
        return Exit.FOUND
    return Exit.FINE if "ok" in seen else Exit.COULD_NOT_TELL


def say(line: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    """Print one line on standard output. It may hold users' text."""
    plain = visible(line)
    click.echo(click.style(plain, fg=colour, bold=bold or None) if (colour or bold) and _colours() else plain)


def warn(message: str, *, multiline: bool = False) -> None:
    """Print progress, a warning or an error on standard error. It may hold users' text."""
    click.echo(visible(message, multiline=multiline), err=True)


def say_json(value: Any) -> None:
    import json

    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def _colours() -> bool:
    import os

    return not os.environ.get("NO_COLOR")
