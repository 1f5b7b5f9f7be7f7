"""Keep something that is stored for each refine up to date with a snapshot's events."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from refine_replay.checks.verdicts import RuleName
from refine_replay.snapshot import Snapshot, tasks
from refine_replay.snapshot.verdicts import Span, event_counts
from refine_replay.triage.judging import ensure_judged, jobs_of
from refine_replay.triage.workers import Progress, spread

Rows = TypeVar("Rows")


@dataclass(frozen=True)
class Task(Generic[Rows]):
    """`work` only reads, perhaps in another process, and needs the verdicts of `rules`."""

    name: str
    stamp: str
    doing: str
    rules: tuple[RuleName, ...]
    work: Callable[[Snapshot, Span], Rows]
    store: Callable[[sqlite3.Connection, int, Rows], None]
    whole_apps: bool = False


def bring_up_to_date(snapshot: Snapshot, task: Task[Rows], progress: Progress) -> None:
    apps = tasks.stale_apps(snapshot, task.name, task.stamp)
    changes, counts = tasks.change_counts(snapshot), event_counts(snapshot, apps)
    for rule in task.rules:
        ensure_judged(snapshot, rule, progress=progress)
    done, total = 0, sum(counts.values())
    progress(task.doing, done, total)
    jobs = list(jobs_of(counts, whole_apps=task.whole_apps))
    for spans, results in spread(snapshot, partial(_each_span, task.work), jobs):
        with snapshot.writing(derived=True) as connection:
            for span, rows in zip(spans, results, strict=True):
                if tasks.is_unchanged(snapshot, span.app, changes):
                    task.store(connection, span.app, rows)
                    if span.stop == counts[span.app]:
                        tasks.mark_done(connection, task.name, span.app)
                done += span.stop - span.start
        progress(task.doing, done, total)


def _each_span(work: Callable[[Snapshot, Span], Rows], snapshot: Snapshot, spans: list[Span]) -> list[Rows]:
    return [work(snapshot, span) for span in spans]
