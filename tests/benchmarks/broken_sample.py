"""Judge refines in a seeded random order until enough have a verdict, and print the evidence to be read.

python -m tests.benchmarks.broken_sample SNAPSHOT... [--seed N] [--size N] [--in-use]
"""

import argparse
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random

from refine_replay.checks.rules import judge
from refine_replay.model.fields import text_of
from refine_replay.store import Snapshot
from refine_replay.store.verdicts import Span, unjudged

_NO_REVISION = 0  # no stored verdict has it, so every refine is judged afresh
_REFINES = (
    "SELECT apps.name, e.id, t.app, t.seq FROM timeline t JOIN apps ON apps.key = t.app "
    "JOIN events e ON e.key = t.event WHERE t.label IS NOT NULL ORDER BY apps.name, t.seq"
)


def shown_lines(fields, field, line):
    lines = text_of(fields, field).split("\n")
    numbers = range(max(line - 1, 1), min(line + 1, len(lines)) + 1)
    return "\n".join(f"    {number:5} {lines[number - 1][:140]}" for number in numbers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshots", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=40)
    parser.add_argument("--in-use", action="store_true", help="draw edits that remove code still in use")
    options = parser.parse_args()

    with ExitStack() as stack:
        snapshots = [stack.enter_context(Snapshot(path)) for path in sorted(options.snapshots)]
        refines = [(snapshot, *row) for snapshot in snapshots for row in snapshot.rows(_REFINES)]
        Random(options.seed).shuffle(refines)
        judged, drawn, checks = 0, 0, Counter()
        for snapshot, name, commit, app, position in refines:
            (edit,) = unjudged(snapshot, Span(app, position, position + 1), "substance", _NO_REVISION)
            judged += 1
            if edit.parent is None or edit.output is None or edit.is_partial:
                continue
            judgement = judge(edit.parent, edit.output, "substance")
            evidence = [
                one for one in judgement.new_blockers if one.check == "removed-in-use" or not options.in_use
            ]
            if judgement.verdict != ("destroyed" if options.in_use else "broken") or not evidence:
                continue
            drawn += 1
            checks.update({found.check for found in evidence})
            print(f"{drawn}. {name} {commit[:12]}, new blockers: {len(evidence)}")
            for found in evidence[:2]:
                print(f"  {found.field}:{found.line} [{found.check}] {found.message}")
                print(shown_lines(edit.output, found.field, found.line), flush=True)
            if drawn == options.size:
                break
    print(f"{drawn} of {judged:,} refines judged ({drawn / max(judged, 1):.1%}), out of {len(refines):,}")
    print(", ".join(f"{check} {count}" for check, count in checks.most_common()))


if __name__ == "__main__":
    main()
