"""Time whole processes, as a user starts them."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("refine-replay")
# An installed program has its byte code cached; some shells turn that off.
# A small process starts the command, since a child's peak memory begins at its parent's.
_STOPWATCH = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, sum(usage[:2]), usage.ru_maxrss)
"""


class Cost(NamedTuple):
    """Seconds on the clock and of `processor` time, and the peak of the largest process. Workers are included."""

    seconds: float
    processor: float
    megabytes: float


class Figure(NamedTuple):
    """The target, if there is one, is met if `measured` is no more than it."""

    work: str
    measured: float
    target: float | None
    unit: str = "×"
    remark: str = ""


def cached_environment():
    """The environment as it is now, with byte code cached as it is in any installation."""
    return os.environ | {"PYTHONDONTWRITEBYTECODE": ""}


def cost_of(*command, statuses=(0, 1)):
    ran = subprocess.run(
        [sys.executable, "-Sc", _STOPWATCH, *command], capture_output=True, env=cached_environment()
    )
    status, seconds, processor, peak = map(float, ran.stdout.split())
    if status not in statuses:
        raise subprocess.CalledProcessError(int(status), command, stderr=ran.stderr)
    return Cost(seconds, processor, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, env=cached_environment()).stdout


def median_costs(trial, rounds):
    """`trial` gives costs by name. Each round runs all of them, so that a slow spell hits all alike."""
    results = [trial() for _ in range(rounds)]
    return {
        name: Cost(*map(statistics.median, zip(*(result[name] for result in results), strict=True)))
        for name in results[0]
    }
