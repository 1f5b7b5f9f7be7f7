"""One kind of derived data, and how to bring it up to date."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, tasks
from refine_replay.store.timeline import app_key
from refine_replay.store.upkeep.workers import spread
from refine_replay.store.verdicts import Span, event_counts

_FEWEST_EVENTS_A_JOB = 64
_MOST_EVENTS_A_JOB = 4000
_JOBS_WANTED = 48


@dataclass(frozen=True)
class Task:
    """`work` only reads, perhaps in another process, and `store` writes what it gave for an app.

    Both must be a module's functions, or partials of them. `stamp` names all that the results depend on
    besides the events, such as a rule's revision.
    """

    name: str
    stamp: str
    doing: str
    work: Callable[[Snapshot, Span], Any]
    store: Callable[[sqlite3.Connection, int, Any], None]
    needs: tuple["Task", ...] = ()
    whole_apps: bool = False

    def is_done(self, snapshot: Snapshot) -> bool:
        return tasks.is_current(snapshot, self.name, self.stamp)

    def events_due(self, snapshot: Snapshot) -> int:
        return sum(event_counts(snapshot, tasks.stale_apps(snapshot, self.name, self.stamp)).values())

    def run(self, snapshot: Snapshot, *, app: str | None = None, progress: Progress = no_progress) -> None:
        """Do what is due, for one app or all. What is done survives a kill."""
        apps = tasks.stale_apps(snapshot, self.name, self.stamp)
        if app is not None:
            apps = list({app_key(snapshot, app)}.intersection(apps))
        if not apps:
            return
        changes, counts = tasks.change_counts(snapshot), event_counts(snapshot, apps)
        for needed in self.needs:
            needed.run(snapshot, app=app, progress=progress)
        done, total = 0, sum(counts.values())
        progress(self.doing, done, total)
        for spans, results in spread(snapshot, partial(_each_span, self.work), list(self._jobs(counts))):
            with snapshot.writing(derived=True) as connection:
                for span, rows in zip(spans, results, strict=True):
                    if tasks.is_unchanged(snapshot, span.app, changes):
                        self.store(connection, span.app, rows)
                        if span.stop == counts[span.app]:
                            tasks.mark_done(connection, self.name, span.app)
                    done += span.stop - span.start
            progress(self.doing, done, total)

    def _jobs(self, counts: dict[int, int]) -> Iterator[list[Span]]:
        """Of about equal size. An app's events stay in order, since each edit's output is the next's parent."""
        size = min(max(sum(counts.values()) // _JOBS_WANTED, _FEWEST_EVENTS_A_JOB), _MOST_EVENTS_A_JOB)
        job: list[Span] = []
        held = 0
        for app, count in counts.items():
            step = max(count, 1) if self.whole_apps else size
            for start in range(0, max(count, 1), step):
                job.append(Span(app, start, min(start + step, count)))
                held += job[-1].stop - start
                if held >= size:
                    yield job
                    job, held = [], 0
        if job:
            yield job


def _each_span(work: Callable[[Snapshot, Span], Any], snapshot: Snapshot, spans: list[Span]) -> list[Any]:
    return [work(snapshot, span) for span in spans]
