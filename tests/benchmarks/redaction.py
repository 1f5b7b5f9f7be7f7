"""How many flagged edits keep their verdicts when they are made into redacted fixtures.

    python -m tests.benchmarks.redaction FOLDER_OF_SNAPSHOTS [--edits 100] [--seed 1]

Draws refines at random until that many are flagged by either rule, at most five from one app. An edit holds
if, after ONE redaction, both rules and all three policies say what they said of the whole original.
Nothing is written.
"""

import argparse
import random
import statistics
import time
from collections import Counter
from pathlib import Path

from refine_replay.checks.rules import RULES, judge
from refine_replay.fixtures.pins import observe
from refine_replay.fixtures.records import Case
from refine_replay.fixtures.redaction import redact
from refine_replay.fixtures.trimming import trim
from refine_replay.store import Snapshot, app_names, entries, recorded

MOST_FROM_ONE_APP = 5


def flagged_edits(folder, rng):
    snapshots = [Snapshot(path) for path in sorted(folder.glob("*.db"))]
    refines = [
        (snapshot, entry)
        for snapshot in snapshots
        for app in app_names(snapshot)
        for entry in entries(snapshot, app)
        if entry.kind == "refine" and entry.anchor
    ]
    rng.shuffle(refines)
    taken = Counter()
    for snapshot, entry in refines:
        if taken[entry.app] < MOST_FROM_ONE_APP:
            event, anchor = recorded(snapshot, entry)
            if event.fields and any(judge(anchor.fields, event.fields, rule).blocks for rule in RULES):
                taken[entry.app] += 1
                yield f"{entry.app}/{entry.short_id}", Case(anchor.fields, event.fields)


def verdicts(pins):
    return " ".join(f"{rule}={pin.verdict}" for rule, pin in pins.rules.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--edits", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    held, kinds, sizes, seconds = 0, Counter(), [], []
    for name, whole in flagged_edits(options.folder, rng):
        before = observe(whole)
        started = time.process_time()
        trimmed = trim(whole)
        after = observe(redact(trimmed, rng))
        seconds.append(time.process_time() - started)
        sizes.append((len(whole.parent), len(trimmed.parent)))
        kinds[verdicts(before)] += 1
        held += after == before
        if after != before:
            print(f"{name}: {verdicts(before)} became {verdicts(after)}", flush=True)
        if len(sizes) == options.edits:
            break
    print(f"{held} of {len(sizes)} flagged edits keep every verdict")
    for kind, count in kinds.most_common():
        print(f"  {count:3} {kind}")
    whole, kept = (statistics.median(column) for column in zip(*sizes, strict=True))
    print(f"median files of the parent: {whole:g} in the project, {kept:g} in the fixture")
    print(
        f"CPU to trim, redact and judge: median {statistics.median(seconds):.2f} s, most {max(seconds):.1f} s"
    )


if __name__ == "__main__":
    main()
