"""Run a long task in a process of its own, so that the screens stay quick and every core can help."""

import atexit
import json
import pickle
import subprocess
import sys
import threading
from functools import lru_cache
from typing import Protocol

from refine_replay.errors import InputError
from refine_replay.progress import Progress
from refine_replay.store import Snapshot

_FEW_ENOUGH_FOR_A_THREAD = 150


class Work(Protocol):
    """Such as a `Task`. It is pickled for the other process."""

    def is_done(self, snapshot: Snapshot) -> bool: ...

    def events_due(self, snapshot: Snapshot) -> int: ...

    def run(self, snapshot: Snapshot, *, progress: Progress = ...) -> None: ...


class Background:
    """`progress` is what is being done, how much is done, and how much there is; None when idle."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.progress: tuple[str, int, int] | None = None
        self._snapshot = snapshot
        self._turn = threading.Lock()

    def run(self, task: Work) -> None:
        """Block until the task is done, also for what is imported meanwhile. Call it from any thread."""
        while not task.is_done(self._snapshot):
            with self._turn:
                try:
                    if task.events_due(self._snapshot) <= _FEW_ENOUGH_FOR_A_THREAD:
                        task.run(self._snapshot)
                    else:
                        self._run_apart(task)
                finally:
                    self.progress = None

    def _run_apart(self, task: Work) -> None:
        with self._snapshot.writing(derived=True):  # If a copy is needed, both processes must share it.
            path = str(self._snapshot.working_path)
        # -P keeps the current folder, which may be a customer's repository, off the import path.
        command = [sys.executable, "-P", "-m", __name__, path, pickle.dumps(task).hex()]
        said = []
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            atexit.register(process.kill)
            for line in process.stdout or ():
                if line.startswith("["):
                    doing, done, total = json.loads(line)
                    self.progress = (doing, done, total)
                elif line.startswith('"'):
                    self._snapshot.notice(json.loads(line))
                else:
                    said.append(line.strip())
            atexit.unregister(process.kill)
        if process.returncode < 0:
            raise InputError("the work was killed, perhaps for lack of memory; what was done is kept")
        if process.returncode:
            raise InputError(f"the work stopped: {said[-1] if said else f'exit status {process.returncode}'}")


@lru_cache(maxsize=8)
def background_of(snapshot: Snapshot, kind: str) -> Background:
    """The same one for each `kind` of work, so that a screen that is opened again does not start it twice."""
    return Background(snapshot)


def _run_and_report(path: str, task: Work) -> None:
    try:
        with Snapshot(path) as snapshot:
            snapshot.notice = lambda message: print(json.dumps(message), flush=True)
            task.run(snapshot, progress=lambda *progress: print(json.dumps(progress), flush=True))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _run_and_report(sys.argv[1], pickle.loads(bytes.fromhex(sys.argv[2])))
