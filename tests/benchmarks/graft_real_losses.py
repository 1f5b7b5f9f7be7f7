"""Graft each destructive case onto itself: does the result pass the rule, and keep the lines that the edit added?

Usage: python -m tests.benchmarks.graft_real_losses FOLDER_OF_REPOSITORIES [--onto-head] [--only COMMIT]... [--diff]
The cases are the model-labelled ones of `cases.tsv`. With --onto-head, it grafts onto the newest commit.
"""

import argparse
import csv
import difflib
import re
import time
from collections import Counter
from pathlib import Path

from refine_replay.checks.edit import Edit
from refine_replay.checks.loss.placeholders import new_remarks
from refine_replay.checks.rules import judge
from refine_replay.incidents.graft.grafting import Grafting
from refine_replay.model.fields import text_of
from refine_replay.syntax.errors import flaw_of
from tests.benchmarks.repositories import Repository


def lines_in(text):
    """Commas aside, since an entry that is no longer the last of its list gains one."""
    return {line.strip().rstrip(",") for line in text.split("\n") if any(map(str.isalnum, line))}


def dropped_lines(parent, output, result):
    """The lines that the edit added and the result lacks. Placeholders, and files that do not parse, are aside."""
    dropped = []
    for field, change in Edit(parent, output).changes.items():
        if text_of(result, field) != change.after.text and not flaw_of(change.after):
            lines = change.after.text.split("\n")
            remarks = lines_in("\n".join(lines[index] for index, _ in new_remarks(change)))
            added = lines_in(change.after.text) - lines_in(change.before.text) - remarks
            dropped += sorted(added - lines_in(text_of(result, field)))
    return dropped


def is_only_lengthened(line, result, changed):
    """Whether it still stands with more names in it, as an import or a list of parameters does."""
    words = Counter(re.findall(r"\w+", line))
    if len(words) < 2:
        return False
    texts = (text_of(result, field).split("\n") for field in changed)
    return any(not words - Counter(re.findall(r"\w+", other)) for text in texts for other in text)


def show(onto, graft):
    for left in graft.left:
        print(f"    left {left.piece.field}: {left.name}: {left.why}")
    for field in graft.changed:
        sides = (text_of(side, field).split("\n") for side in (onto, graft.fields))
        print("\n".join(difflib.unified_diff(*sides, field, field, lineterm="")))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="one git directory for each repository, named OWNER+NAME")
    parser.add_argument("--onto-head", action="store_true")
    parser.add_argument("--only", action="append", metavar="COMMIT", help="a case, by the start of its hash")
    parser.add_argument("--diff", action="store_true", help="print each graft, to be read")
    options = parser.parse_args()
    with Path(__file__).with_name("cases.tsv").open(newline="") as file:
        cases = [case for case in csv.DictReader(file, delimiter="\t") if case["class"] == "destructive"]

    counts, seconds = Counter(), []
    for case in (one for one in cases if one["commit"].startswith(tuple(options.only or [""]))):
        with Repository(options.corpus / case["repo"].replace("/", "+")) as repository:
            parent, output = repository.version(f"{case['commit']}^"), repository.version(case["commit"])
            onto = repository.version("HEAD") if options.onto_head else output
            started = time.process_time()
            graft = Grafting(parent, output, onto).graft()
            seconds.append(time.process_time() - started)
            dropped = dropped_lines(parent, onto, graft.fields)
            lost = [line for line in dropped if not is_only_lengthened(line, graft.fields, graft.changed)]
            judgement = judge(parent, graft.fields, "substance")
            was_blocked = {
                (one.check, one.message) for one in judge(parent, output, "substance").new_blockers
            }
            is_mended = judgement.verdict != "destroyed" and bool(graft.restored)
            seen = {
                "cases": True,
                "something comes back": graft.restored,
                "nothing is left (exit 0)": graft.is_complete,
                "drops an added line and exits 0": lost and graft.is_complete,
                "lengthens an added line and exits 0": dropped and graft.is_complete,
            }
            if not options.onto_head:
                seen["is no longer destroyed, and keeps the added lines"] = is_mended and not lost
                seen["passes the rule, and keeps the added lines"] = is_mended and not (
                    judgement.blocks or lost
                )
                seen["passes the rule, and keeps them to the letter"] = is_mended and not (
                    judgement.blocks or dropped
                )
            counts.update({name: bool(value) for name, value in seen.items()})
            print(
                f"{case['repo'][:24]} {case['commit'][:8]} {judgement.verdict}: {len(graft.taken)} back,"
                f" {len(graft.left)} left, {len(graft.present)} present, {len(dropped)} dropped, {seconds[-1]:.1f} s",
                flush=True,
            )
            for finding in [] if options.onto_head else judgement.new_blockers[:2]:
                age = "still" if (finding.check, finding.message) in was_blocked else "now"
                print(f"    {age} {finding.field}:{finding.line} {finding.message}"[:170])
            for line in dropped[:2]:
                print(f"    dropped {line}"[:170])
            if options.diff:
                show(onto, graft)
    print()
    for name, count in counts.items():
        print(f"{name}: {count} ({count / counts['cases']:.0%})")
    print(f"processor seconds: median {sorted(seconds)[len(seconds) // 2]:.2f}, most {max(seconds):.1f}")


if __name__ == "__main__":
    main()
