"""Review a snapshot in a process of its own, so that the screens stay quick and every core can help."""

import atexit
import json
import subprocess
import sys
import threading

from refine_replay.checks.verdicts import RuleName
from refine_replay.errors import InputError
from refine_replay.snapshot import Snapshot
from refine_replay.triage.review import ensure_reviewed, events_awaiting_review, is_reviewed

_FEW_ENOUGH_FOR_A_THREAD = 150


class BackgroundReview:
    """`progress` is what is being done, how much is done, and how much there is; None when idle."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.progress: tuple[str, int, int] | None = None
        self._snapshot = snapshot
        self._turn = threading.Lock()

    def run(self, rule: RuleName) -> None:
        """Block until the review is up to date. Call it from any thread."""
        if is_reviewed(self._snapshot, rule):
            return
        with self._turn:
            try:
                if events_awaiting_review(self._snapshot, rule) <= _FEW_ENOUGH_FOR_A_THREAD:
                    ensure_reviewed(self._snapshot, rule)
                else:
                    self._run_apart(rule)
            finally:
                self.progress = None

    def _run_apart(self, rule: RuleName) -> None:
        # -P keeps the current folder, which may be a customer's repository, off the import path.
        command = [sys.executable, "-P", "-m", __name__, str(self._snapshot.working_path), rule]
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
            raise InputError(f"judging stopped: {said[-1] if said else f'exit status {process.returncode}'}")


def _review_and_report(path: str, rule: RuleName) -> None:
    try:
        with Snapshot(path) as snapshot:
            ensure_reviewed(
                snapshot, rule, progress=lambda *progress: print(json.dumps(progress), flush=True)
            )
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _review_and_report(sys.argv[1], "names-size" if sys.argv[2] == "names-size" else "substance")
