"""Kill `watch` at random moments while incidents keep opening, and count the alerts that are lost or repeated.

python -m tests.benchmarks.killed_watches [KILLS]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.processes import PROGRAM, cached_environment
from tests.histories import FRAGMENT, app, history, written

INCIDENTS_A_KILL = 3


def main(kills):
    chance = random.Random(15)
    with tempfile.TemporaryDirectory() as scratch:
        db, inbox, records = Path(scratch, "watched.db"), Path(scratch, "inbox"), []
        watch = [PROGRAM, "watch", db, "--once", "--json", "--exec", f"sh -c 'sleep 0.03; cat >> {inbox}'"]

        def start_after_new_incidents():
            for _ in range(INCIDENTS_A_KILL):
                records.extend(
                    history({"fields": app()}, {"fields": app(FRAGMENT)}, name=f"app{len(records)}")
                )
            source = written(Path(scratch), records)
            if not db.exists():
                subprocess.run([PROGRAM, "import", db, source], check=True, capture_output=True)
            return subprocess.Popen(watch, stdout=subprocess.PIPE, env=cached_environment())

        began = time.monotonic()
        printed, killed = start_after_new_incidents().communicate()[0], 0
        whole = time.monotonic() - began
        while killed < kills:
            process = start_after_new_incidents()
            time.sleep(chance.uniform(0, whole))
            process.kill()
            printed += process.communicate()[0]
            killed += process.returncode < 0
        printed += start_after_new_incidents().communicate()[0]
        opened = {record["app"] for record in records}
        print(f"{killed} kills, {len(opened)} incidents")
        for name, lines in (("Printed", printed), ("Delivered", inbox.read_bytes())):
            told = [json.loads(line)["app"] for line in lines.splitlines()]
            print(f"{name}: {len(opened.difference(told))} lost, {len(told) - len(set(told))} repeated")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
