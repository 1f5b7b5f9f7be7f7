"""Do long work on a snapshot in a process of its own, so that the screens stay quick and every core can help."""

import atexit
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module

from refine_replay.errors import InputError
from refine_replay.snapshot import Snapshot

_FEW_ENOUGH_FOR_A_THREAD = 150


class Background:
    """`progress` is what is being done, how much is done, and how much there is; None when idle."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.progress: tuple[str, int, int] | None = None
        self._snapshot = snapshot
        self._turn = threading.Lock()

    def run(self, work: Callable[..., object], name: str, events_due: Callable[..., int]) -> None:
        """Block until `work(snapshot, name, progress=...)`, a module's function, is done. Call it from any thread.

        `events_due(snapshot, name)` says how much it has to do.
        """
        with self._turn:
            try:
                if events_due(self._snapshot, name) <= _FEW_ENOUGH_FOR_A_THREAD:
                    work(self._snapshot, name)
                else:
                    self._run_apart(work, name)
            finally:
                self.progress = None

    def _run_apart(self, work: Callable[..., object], name: str) -> None:
        with self._snapshot.writing(
            derived=True
        ):  # A read-only file gets the copy that both processes share.
            path = str(self._snapshot.working_path)
        # -P keeps the current folder, which may be a customer's repository, off the import path.
        command = [sys.executable, "-P", "-m", __name__, path, work.__module__, work.__name__, name]
        said = []
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            atexit.register(process.kill)
            for line in process.stdout or ():
                if line.startswith("["):
                    doing, done, total = json.loads(line)
                    self.progress = (doing, done, total)
                else:
                    said.append(line.strip())
            atexit.unregister(process.kill)
        if process.returncode:
            raise InputError(f"the work stopped: {said[-1] if said else f'exit status {process.returncode}'}")


@lru_cache(maxsize=8)
def background_of(snapshot: Snapshot, kind: str) -> Background:
    """The same one for each `kind` of work, so that a screen that is opened again does not start it twice."""
    return Background(snapshot)


def _work_and_report(path: str, module: str, function: str, name: str) -> None:
    work = getattr(import_module(module), function)
    try:
        with Snapshot(path) as snapshot:
            work(snapshot, name, progress=lambda *progress: print(json.dumps(progress), flush=True))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _work_and_report(*sys.argv[1:])
