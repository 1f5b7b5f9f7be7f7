"""How much of the damage that still matters is open, and how much of the rest.

    python -m tests.benchmarks.standing CORPUS SNAPSHOTS [--part tuning] [--errors]

CORPUS holds the repositories of standing_labels.tsv as OWNER+NAME, and SNAPSHOTS keeps a snapshot of each between
runs. The labels are model-labelled. A commit that the rule no longer flags counts as not open.
"""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path

from refine_replay.incidents.review import reviewing
from refine_replay.store import Snapshot, app_names, find
from refine_replay.store.imports import import_into
from refine_replay.store.incidents import flags_of

MATTERS = ("breaks", "missing")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("snapshots", type=Path)
    parser.add_argument("--part", choices=("tuning", "reported"), default="reported")
    parser.add_argument(
        "--errors", action="store_true", help="print each commit on which label and standing differ"
    )
    arguments = parser.parse_args()
    labelled = defaultdict(list)
    with Path(__file__).with_name("standing_labels.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["part"] == arguments.part and row["label"] != "unclear":
                labelled[row["repo"].replace("/", "+")].append(row)

    pairs, everything = Counter(), Counter()
    for name, rows in labelled.items():
        path = arguments.snapshots / f"{name}.db"
        if not path.exists():
            import_into(path, [arguments.corpus / name])
        with Snapshot(path) as snapshot:
            reviewing("substance").run(snapshot)
            flags = {
                f.event: f for f in flags_of(snapshot, app_names(snapshot)[0], "substance") if f.standing
            }
            everything.update(flag.standing for flag in flags.values())
            for row in rows:
                flag = flags.get(find(snapshot, row["commit"]).key)
                standing = flag.standing if flag else "none"
                pairs[row["label"], standing] += 1
                if arguments.errors and (row["label"] in MATTERS) != (standing in MATTERS):
                    print(
                        f"{name}/{row['commit']:.7} is {row['label']}, not {standing}: {flag and flag.today}"
                    )

    for matters, what in ((True, "damage that still matters"), (False, "the rest")):
        own = {pair: count for pair, count in pairs.items() if (pair[0] in MATTERS) == matters}
        opened, total = sum(count for pair, count in own.items() if pair[1] in MATTERS), sum(own.values())
        print(f"Open, of {what}: {opened} of {total} ({opened / total:.0%})")
    for (label, standing), count in sorted(pairs.items()):
        print(f"  labelled {label}, found {standing}: {count}")
    print(f"All live damage of these {len(labelled)} repositories: {dict(everything.most_common())}")


if __name__ == "__main__":
    main()
