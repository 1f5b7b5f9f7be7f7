"""Notice new data while a snapshot is open on screen."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.store.imports import reimport
from refine_replay.store.origins import partly_read
from refine_replay.store.snapshot import Snapshot

# A source that is slow to read is read less often, so that this takes at most a tenth of the time.
_REST_PER_SECOND_OF_WORK = 10
# Differs after anything that a person would call new: events, marks, a trial or a live run.
_STATE = "SELECT count(*), sum(changes), (SELECT at FROM trial), (SELECT max(key) FROM live_runs) FROM apps"


def follow(
    path: Path,
    seconds: float,
    stop: threading.Event,
    changed: Callable[[], object],
    failed: Callable[[str], object],
) -> None:
    """Until `stop`, import from the files and repositories that have changed, and tell of any new state.

    A database is left alone, since each look would be a query. A source that could not be read at the first
    look, such as an export that was deleted long ago, is not reported.
    """
    failures: list[str] | None = None
    state, rest = None, seconds
    with suppress(InputError), Snapshot(path) as snapshot:
        state = snapshot.rows(_STATE)
    while not stop.wait(rest):
        began = time.thread_time()
        try:
            with Snapshot(path) as snapshot:
                # The screens read the older commits step by step, and each step fetches the new ones too.
                failing = [] if partly_read(snapshot) else reimport(snapshot, databases=False).failures
                state, before = snapshot.rows(_STATE), state
            if state != before:
                changed()
        except (InputError, OSError) as error:
            failing = [str(error)]
        for why in failing:
            if failures is not None and why not in failures:
                failed(why)
        failures = failing
        rest = max(seconds, (time.thread_time() - began) * _REST_PER_SECOND_OF_WORK)
