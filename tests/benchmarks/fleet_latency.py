"""How long a key takes on the Fleet screen, at the field report's size and at a million synthetic refines.

Run: python -m tests.benchmarks.fleet_latency
The large one is the small one, copied inside SQLite.
"""

import statistics
import tempfile
from pathlib import Path

from refine_replay.fleet.tallying import tallying
from refine_replay.incidents.review import reviewing
from refine_replay.store import Snapshot
from tests.benchmarks.million import copy_apps
from tests.benchmarks.terminal import Terminal
from tests.fleet import field_report
from tests.histories import add

COPIES = {"6,000 refines": 1, "a million": 168}
KEYS = {
    "move the cursor": [b"j", b"j", b"k", b"k"] * 8,
    "move a threshold": [b".", b"+", b",", b"-"] * 8,
}


def build(path, copies):
    with Snapshot(path, create=True) as snapshot:
        add(snapshot, field_report.records())
        reviewing("substance").run(snapshot)
        tallying("substance").run(snapshot)
    if copies > 1:
        copy_apps(path, copies)


def measure(folder, path, columns, lines):
    with Terminal(folder, "-m", "refine_replay_tui", path, columns=columns, lines=lines) as terminal:
        terminal.wait_for(b"damaged")
        terminal.drain(1)
        taken = {"open, the first time": [terminal.press(b"F", b"WORSE")]}
        taken |= {name: [terminal.press(key) for key in keys] for name, keys in KEYS.items()}
        taken["list a count's refines"] = [terminal.press(b"\r", b"Verdict", after_quiet=0.5)]
        taken["move in that list"] = [terminal.press(key) for key in KEYS["move the cursor"]]
    return taken


def main(folder):
    for size, copies in COPIES.items():
        build(path := folder / f"fleet-{copies}.db", copies)
        for columns, lines in ((80, 24), (200, 50)):
            print(f"{size}, {columns}x{lines}")
            for name, taken in measure(folder, path, columns, lines).items():
                slowest = f", 95th {statistics.quantiles(taken, n=20)[-1]:.0f} ms" if taken[1:] else ""
                print(f"  {name:<26}{statistics.median(taken):6.0f} ms{slowest}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
