"""Progress on standard error: one line that is rewritten on a terminal, and an occasional line elsewhere."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from refine_replay_tui.signs import gauge, plain
from refine_replay_tui.visible import visible

_CLEAR_LINE = "\r\x1b[K"


class ProgressLine:
    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._interval = 0.1 if self._on_terminal else 5.0
        self._due = time.monotonic() + self._interval
        self._is_shown = False

    def __call__(self, doing: str, done: int, total: int) -> None:
        """A `total` of 0 is unknown."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._interval
        line = visible(
            f"{doing}  {plain(*gauge(done / total))} {done:,} of {total:,}" if total else f"{doing}  {done:,}"
        )
        self._is_shown = self._on_terminal
        width = shutil.get_terminal_size().columns - 1
        sys.stderr.write(_CLEAR_LINE + line[:width] if self._on_terminal else line + "\n")
        sys.stderr.flush()

    def clear(self) -> None:
        if self._is_shown:
            sys.stderr.write(_CLEAR_LINE)
            sys.stderr.flush()
            self._is_shown = False


@contextmanager
def progress_line() -> Iterator[ProgressLine]:
    line = ProgressLine()
    try:
        yield line
    finally:
        line.clear()
