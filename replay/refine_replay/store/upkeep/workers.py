"""Spread work on a snapshot over the machine's cores."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from refine_replay.store import Snapshot

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_WORKERS = 8
_worker_snapshot: Snapshot | None = None


def spread(
    snapshot: Snapshot, work: Callable[[Snapshot, Job], Result], jobs: Sequence[Job]
) -> Iterator[tuple[Job, Result]]:
    """Each job with its result, in order. `work` only reads, and must be a module's function or a partial."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(jobs) - 1, _MOST_WORKERS)
    done = 0
    # The screens call from a thread, and hand long work to a process of its own.
    if workers > 1 and threading.current_thread() is threading.main_thread():
        from concurrent.futures import BrokenExecutor

        try:
            for result in _in_a_pool(snapshot, work, jobs, workers):
                yield result
                done += 1
        except BrokenExecutor:
            snapshot.notice(
                "A worker process was killed, perhaps for lack of memory; going on with one core."
            )
        except _CannotStartError as error:
            snapshot.notice(f"Worker processes cannot be started ({error}); going on with one core.")
    yield from ((job, _do(work, snapshot, job)) for job in jobs[done:])


class _CannotStartError(Exception):
    pass


def _in_a_pool(
    snapshot: Snapshot, work: Callable[[Snapshot, Job], Result], jobs: Sequence[Job], workers: int
) -> Iterator[tuple[Job, Result]]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    if threading.active_count() > 1:
        raise _CannotStartError("it is unsafe beside this program's other threads")
    snapshot.close()  # An SQLite connection must not cross a fork.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    try:
        pool = ProcessPoolExecutor(workers, context, _start_worker, (snapshot.working_path, os.getpid()))
        running: deque[tuple[Job, Future[Result]]] = deque([(jobs[0], pool.submit(_run, work, jobs[0]))])
    except (OSError, NotImplementedError) as error:  # No more processes are allowed, or no semaphores.
        for started in set(multiprocessing.active_children()) - others:
            started.kill()
        raise _CannotStartError(error) from error
    try:
        for job in jobs[1:]:
            running.append((job, pool.submit(_run, work, job)))
            if len(running) > 16 * workers:
                yield running[0][0], running.popleft()[1].result()
        while running:
            yield running[0][0], running.popleft()[1].result()
    except BrokenExecutor:
        running.clear()  # So its threads are waited for, and the next task can have a pool.
        raise
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)


def _start_worker(path: Path, parent: int) -> None:
    global _worker_snapshot
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _worker_snapshot = Snapshot(path)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _run(work: Callable[[Snapshot, Job], Result], job: Job) -> Result:
    assert _worker_snapshot is not None
    return _do(work, _worker_snapshot, job)


def _do(work: Callable[[Snapshot, Job], Result], snapshot: Snapshot, job: Job) -> Result:
    with snapshot.reading():  # The file is then locked once, not for every query.
        return work(snapshot, job)
