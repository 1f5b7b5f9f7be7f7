"""What any command that imports prints about it, on standard error."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from refine_replay.importing import ImportReport, OnProgress, Progress
from refine_replay.wording import plural, short_id
from refine_replay_tui.cli.output import warn
from refine_replay_tui.visible import visible

_SECONDS_BETWEEN_LOG_LINES = 2
_MOST_NAMED = 10
_ERASE_LINE = "\r\x1b[K"


@contextmanager
def import_progress() -> Iterator[OnProgress]:
    """One line that keeps changing on a terminal; in a log, a line every few seconds."""
    is_terminal = sys.stderr.isatty()
    logged_at = time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal logged_at
        share = "" if progress.share is None else f"{progress.share:.0%}, "
        line = f"Importing: {share}{plural(progress.events, 'event')} from {progress.source}"
        if is_terminal:
            sys.stderr.write(_ERASE_LINE + visible(line)[: shutil.get_terminal_size().columns - 1])
            sys.stderr.flush()
        elif time.monotonic() - logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            logged_at = time.monotonic()
            warn(line)

    try:
        yield show
    finally:
        if is_terminal:
            sys.stderr.write(_ERASE_LINE)


def warn_of_imperfections(report: ImportReport) -> None:
    for bad in report.skipped:
        warn(f"left out: {bad}")
    if unlisted := report.skipped_count - len(report.skipped):
        warn(f"left out: {plural(unlisted, 'more bad record')}")
    for message in report.warnings[:_MOST_NAMED]:
        warn(f"warning: {message}")
    for problem in report.problems[:_MOST_NAMED]:
        warn(f"warning: {problem.app}/{short_id(problem.id)}: {problem.message}")
    if unnamed := max(0, len(report.warnings) - _MOST_NAMED) + max(0, report.problem_count - _MOST_NAMED):
        warn(
            f"warning: and {unnamed:,} more; `import --json` lists them, and `history` shows each event's own"
        )
