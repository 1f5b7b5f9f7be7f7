import subprocess
import sys

import pytest

# In a process of its own, since a pool starts only where no other thread runs.
PROGRAM = """
import errno, multiprocessing.synchronize, os, sys, threading
from refine_replay.store import Snapshot
from refine_replay.store.upkeep.workers import spread

os.sched_getaffinity, parent = lambda _: (0, 1), os.getpid()

def work(snapshot, job):
    if sys.argv[2] == "killed" and job == 5 and os.getpid() != parent:
        os.kill(os.getpid(), 9)
    return job * 2

def refuse(*_, **__):
    raise OSError(errno.EAGAIN, "not now")

match sys.argv[2]:
    case "no processes": os.fork = refuse
    case "no semaphores": multiprocessing.synchronize.SemLock.__init__ = refuse
    case "threads": threading.Thread(target=threading.Event().wait, daemon=True).start()
with Snapshot(sys.argv[1], create=True) as snapshot:
    snapshot.notice = print
    assert list(spread(snapshot, work, range(50))) == [(job, job * 2) for job in range(50)]
"""


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("none", ""),
        ("killed", "A worker process was killed"),
        ("no processes", "Worker processes cannot be started"),
        ("no semaphores", "Worker processes cannot be started"),
        ("threads", "Worker processes cannot be started"),
    ],
)
def test_work_is_finished_on_one_core_and_the_cause_is_said(tmp_path, trouble, said):
    command = [sys.executable, "-c", PROGRAM, tmp_path / "s.db", trouble]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stderr, ran.stdout.count("\n")) == (0, "", bool(said))
    assert ran.stdout.startswith(said)
