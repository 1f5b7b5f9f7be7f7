"""How the program ends."""

from collections.abc import Iterable
from enum import IntEnum


class Exit(IntEnum):
    FINE = 0
    FOUND = 1
    BAD_INPUT = 2
    COULD_NOT_TELL = 3
    FAULT = 70
    INTERRUPTED = 130
    PIPE_CLOSED = 141  # As a shell reports SIGPIPE: neither a finding nor an all-clear.


def exit_for(verdicts: Iterable[str]) -> Exit:
    """1 if any is damage, 0 if any passed, and 3 if nothing could be judged."""
    seen = set(verdicts)
    if seen & {"destroyed", "broken"}:
        return Exit.FOUND
    return Exit.FINE if "ok" in seen else Exit.COULD_NOT_TELL
