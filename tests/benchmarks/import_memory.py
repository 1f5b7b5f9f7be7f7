"""Peak memory of a whole `import` process on a synthetic history of 1 GB, in each file format and from SQLite.

Usage: python -m tests.benchmarks.import_memory [MEGABYTES [FORM...]]
"""

import csv
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.sources.faults import COMMAND

TARGET_MEGABYTES = 300
COLUMNS = ("app", "id", "at", "kind", "js")


def rows(megabytes, characters=70_000, apps=500):
    """Apps take turns, as in an export sorted by time, and each refine rewrites a few lines."""
    chance = random.Random(0)

    def line():
        return f"function f{chance.getrandbits(32):x}() {{ return '{chance.getrandbits(64):x}'; }}\n"

    starts = "".join(line() for _ in range(characters // 50))
    for number in range(megabytes * 10**6 // (len(starts) + 100)):
        middle = chance.randrange(len(starts))
        code = starts[:middle] + line() + starts[middle:]
        yield (
            f"app{number % apps}",
            str(number),
            1790000000 + number,
            "refine" if number >= apps else "generate",
            code,
        )


def write_lines(path, megabytes, **shape):
    with path.open("w") as file:
        file.writelines(
            json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows(megabytes, **shape)
        )


def write_small_lines(path, megabytes):
    write_lines(path, megabytes, characters=2_000, apps=20_000)


def write_array(path, megabytes):
    with path.open("w") as file:
        for number, row in enumerate(rows(megabytes)):
            file.write(("," if number else "[") + json.dumps(dict(zip(COLUMNS, row, strict=True))))
        file.write("]")


def write_csv(path, megabytes):
    with path.open("w", newline="") as file:
        csv.writer(file).writerow(COLUMNS)
        csv.writer(file).writerows(rows(megabytes))


def write_sqlite(path, megabytes):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE events ({', '.join(COLUMNS)})")
        connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows(megabytes))
    return "--query", "SELECT * FROM events"


FORMS = {
    "jsonl": write_lines,
    "small": write_small_lines,
    "array": write_array,
    "csv": write_csv,
    "sqlite": write_sqlite,
}


def measure(form, megabytes):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "history")
        options = FORMS[form](source, megabytes) or ()
        command = [*COMMAND, "import", Path(folder, "s.db"), source, *options, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            events = json.load(process.stdout)["added"]
            usage = os.wait4(process.pid, 0)[2]
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        size, seconds = source.stat().st_size / 1e6, usage.ru_utime + usage.ru_stime
    print(
        f"{form:<7}{size:6,.0f} MB{events:9,} events{seconds:6.0f} s of CPU{peak:6.0f} MB at the peak",
        flush=True,
    )
    return peak


if __name__ == "__main__":
    peaks = [measure(form, int(sys.argv[1]) if sys.argv[1:] else 1000) for form in sys.argv[2:] or FORMS]
    sys.exit(max(peaks) > TARGET_MEGABYTES)
