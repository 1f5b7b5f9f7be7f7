"""Time whole processes, as a user starts them."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("refine-replay")
# An installed program has its byte code cached; some shells turn that off.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Cost(NamedTuple):
    """`megabytes` is the peak of the largest process, workers included."""

    seconds: float
    megabytes: float


def cost_of(*command, statuses=(0, 1)):
    with tempfile.TemporaryFile() as complaints:
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=complaints, env=ENVIRONMENT
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in statuses:
            complaints.seek(0)
            raise subprocess.CalledProcessError(status, command, stderr=complaints.read())
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT).stdout


def median_costs(trial, rounds):
    """`trial` gives costs by name. Each round runs all of them, so that a slow spell hits all alike."""
    results = [trial() for _ in range(rounds)]
    return {
        name: Cost(*map(statistics.median, zip(*(result[name] for result in results), strict=True)))
        for name in results[0]
    }
