"""How well each rule tells lost code from moved code, on labelled commits and on whole histories.

Usage: python -m tests.benchmarks.accuracy FOLDER_OF_REPOSITORIES [--sample N] [--list PART]
The repositories are those of `repositories.tsv`, and the model-labelled cases those of `cases.tsv`.
Each repository is imported, and its refines are judged by the function that `scan` calls.
"""

import argparse
import csv
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from hashlib import sha256
from pathlib import Path
from random import Random

from refine_replay.checks.rules import REVISIONS, RULES
from refine_replay.incidents.judging import judge_recorded
from refine_replay.sources.options import ImportOptions
from refine_replay.store import Snapshot, app_names, entries, verdicts
from refine_replay.store.imports import import_into
from refine_replay.store.timeline import app_key

PARTS = ("tuning", "reported")
ROWS = {
    "destructive": ("`destructive` cases", "93% or more"),
    "moved": ("`moved` cases", "4% or less"),
    "refines": ("All refines", "2.3% or less"),
}
_NO_REVISION = 0  # Stored verdicts are never reused.


def part_of(repository):
    """Fixed by the name alone, so that no repository changes sides when others come or go."""
    return PARTS[sha256(repository.lower().encode()).digest()[0] % 2]


def name_of(folder):
    return folder.name.removesuffix(".git").replace("+", "/", 1)


def snapshot_of(folder, snapshots):
    path = snapshots / f"{folder.name}.db"
    if not path.exists():
        import_into(path, [folder], ImportOptions(app=name_of(folder)))
    return Snapshot(path)


def refines_of(snapshot):
    """The published refines, by commit, in order."""
    [app] = app_names(snapshot)
    return {entry.id: entry for entry in entries(snapshot, app) if entry.label is not None}


def edit_of(snapshot, entry):
    span = verdicts.Span(app_key(snapshot, entry.app), entry.seq, entry.seq + 1)
    [edit] = verdicts.unjudged(snapshot, span, RULES[0], _NO_REVISION)
    return edit


class Tally:
    def __init__(self):
        self.judged, self.destroyed, self.errors, self.unjudged = Counter(), Counter(), [], []

    def add(self, row, part, edit):
        """A case that is no refine has no edit: `scan` passes over it, so it counts as not destroyed."""
        judgements = {rule: judge_recorded(edit, rule) for rule in RULES} if edit else {}
        self.judged[row, part] += 1
        self.destroyed.update(
            (row, part, rule) for rule, judgement in judgements.items() if judgement.verdict == "destroyed"
        )
        return judgements.get("substance")

    def include(self, other):
        self.judged += other.judged
        self.destroyed += other.destroyed
        self.errors += other.errors
        self.unjudged += other.unjudged

    def cell(self, row, parts, rule):
        count, total = (
            sum(self.destroyed[row, p, rule] for p in parts),
            sum(self.judged[row, p] for p in parts),
        )
        return f"{count / total:.1%} ({count:,} of {total:,})" if total else "none judged"

    def print_table(self):
        print(
            "| Judged `destroyed` | Target | Repositories | "
            + " | ".join(f"`{rule}`" for rule in RULES)
            + " |"
        )
        print("|---" * (3 + len(RULES)) + "|")
        for row, (title, target) in ROWS.items():
            for label, parts in [*((part, [part]) for part in PARTS), ("all", PARTS)]:
                head = f"{title} | {target}" if label == PARTS[0] else "|"
                print(f"| {head} | {label} | " + " | ".join(self.cell(row, parts, r) for r in RULES) + " |")


def measure_folder(folder, snapshots, cases, share):
    with snapshot_of(folder, snapshots) as snapshot:
        return measure(snapshot, name_of(folder), cases[name_of(folder)], share)


def measure(snapshot, repository, cases, share):
    tally = Tally()
    part, refines = part_of(repository), refines_of(snapshot)
    for case in cases:
        entry = refines.get(case["commit"])
        judgement = tally.add(case["class"], part, entry and edit_of(snapshot, entry))
        if entry is None:
            tally.unjudged.append(case)
        if (judgement is not None and judgement.verdict == "destroyed") != (case["class"] == "destructive"):
            tally.errors.append((part, case, judgement))
    pick = Random(repository)
    for entry in refines.values():
        if pick.random() < share:
            tally.add("refines", part, edit_of(snapshot, entry))
    return tally


def print_error(part, case, judgement):
    kind = "Miss" if case["class"] == "destructive" else "False alarm"
    verdict = judgement.verdict if judgement else "not a refine"
    print(f"\n{kind} ({part}, {verdict}): {case['repo']} {case['commit'][:10]}")
    for found in judgement.new_blockers[:3] if judgement else ():
        print(f"    {found.check} {found.field}:{found.line} {found.message}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="one git directory for each repository, named OWNER+NAME")
    parser.add_argument(
        "--cases", type=Path, default=Path(__file__).with_name("cases.tsv"), help="repo, commit, class"
    )
    parser.add_argument("--sample", type=float, default=100, metavar="PERCENT", help="of all refines")
    parser.add_argument("--list", choices=(*PARTS, "all"), help="print this part's misses and false alarms")
    parser.add_argument("--snapshots", type=Path, help="keep the imported snapshots here, and reuse them")
    options = parser.parse_args()

    cases = defaultdict(list)
    with options.cases.open(newline="", encoding="utf-8") as file:
        for case in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if case["class"] in ROWS:
                cases[case["repo"]].append(case)
    folders = {name_of(folder): folder for folder in sorted(options.corpus.iterdir()) if folder.is_dir()}
    if absent := sorted(cases.keys() - folders.keys()):
        parser.error(f"{options.corpus} has no folder OWNER+NAME for {', '.join(absent)}")

    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        snapshots = options.snapshots or Path(scratch)
        snapshots.mkdir(parents=True, exist_ok=True)
        work = partial(measure_folder, snapshots=snapshots, cases=cases, share=options.sample / 100)
        with ProcessPoolExecutor() as pool:
            for measured in pool.map(work, folders.values()):
                tally.include(measured)

    print(f"`substance` revision {REVISIONS['substance']}, {len(folders)} repositories\n")
    tally.print_table()
    if options.sample < 100:
        print(f"\nAll refines: a seeded sample of {options.sample:g}%.")
    for case in tally.unjudged:
        print(f"Not a refine, so not destroyed: {case['class']} {case['repo']} {case['commit'][:10]}")
    for error in tally.errors:
        if options.list in (error[0], "all"):
            print_error(*error)


if __name__ == "__main__":
    main()
