"""Imports in processes of their own, to be killed or measured."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

from refine_replay.store import Snapshot
from refine_replay.store.exports import history_lines
from refine_replay.store.imports import import_into
from tests.sources.histories import record, written

COMMAND = (sys.executable, "-m", "refine_replay_tui")
# Says when start-up is over, so that a kill falls on the import itself.
_ANNOUNCING = (
    "import sys, refine_replay_tui.cli.commands.import_; from refine_replay_tui.cli import run;"
    "print(flush=True); run(sys.argv[1:])"
)


def incompressible_records(count, characters=40_000, apps=3):
    """Enough of them overflow SQLite's cache, so that uncommitted pages reach the disk."""
    chance = random.Random(0)
    return (
        record(n, chance.randbytes(characters // 2).hex(), app=f"app{n % apps}") for n in range(1, count + 1)
    )


def content(db):
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Snapshot(db) as snapshot:
        return list(history_lines(snapshot, (), print))


def kill_imports(folder, kills, events, seed):
    """Kill imports at random moments, and assert that nothing is lost. Counts where the kills fell."""
    records = list(incompressible_records(events))
    history, base, db = written(folder / "all.jsonl", records), folder / "base.db", folder / "s.db"
    import_into(base, [written(folder / "old.jsonl", records[: events // 10])])

    def started():
        shutil.copy(base, db)
        process = subprocess.Popen(
            [sys.executable, "-c", _ANNOUNCING, "import", db, history],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        process.stdout.readline()
        return process

    with started() as process:
        start = time.monotonic()
        process.stdout.read()
        seconds = time.monotonic() - start
    before, after = content(base), content(db)
    assert len(before) < len(after) == events
    chance, outcomes = random.Random(seed), Counter()
    while outcomes.total() < kills:
        with started() as process:
            time.sleep(chance.uniform(0, seconds))
            process.kill()
        found = content(db)
        assert found in (before, after)
        import_into(db, [history])
        assert content(db) == after
        if process.returncode:
            outcomes["before the commit" if found == before else "after the commit"] += 1
        else:
            seconds *= 0.9
    return outcomes
