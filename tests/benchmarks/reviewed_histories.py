"""How often `substance` flags the commits of histories, with the evidence to be read.

python -m tests.benchmarks.reviewed_histories REPOSITORY... [--latest N] [--share S] [--text-checks]
"""

import argparse
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random

from refine_replay.checks.breakage import text
from refine_replay.checks.edit import Edit
from refine_replay.checks.rules import judge
from refine_replay.model.fields import text_of
from tests.benchmarks.repositories import Repository


def by_the_rule(parent, output):
    judgement = judge(parent, output)
    return judgement.verdict, judgement.new_blockers


def by_the_text_checks(parent, output):
    found = [fault.as_finding() for fault in text.in_edit(Edit(parent, output)) if fault.is_new_blocker]
    return "broken" if found else "ok", found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--latest", type=int, default=300, help="commits of each history")
    parser.add_argument("--share", type=float, default=1, help="judge a seeded sample of them")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--text-checks", action="store_true", help="run only those")
    options = parser.parse_args()

    total, checks, random = Counter(), Counter(), Random(options.seed)
    for path in options.repositories:
        verdicts = Counter()
        with Repository(path) as repository:
            for before, commit in pairwise(repository.commits()[-options.latest - 1 :]):
                if random.random() >= options.share:
                    continue
                parent, output = repository.version(before), repository.version(commit)
                verdict, found = (by_the_text_checks if options.text_checks else by_the_rule)(parent, output)
                verdicts[verdict] += 1
                if verdict in ("broken", "destroyed"):
                    checks.update({one.check for one in found})
                    print(f"  {verdict} {path.name} {commit[:10]} {repository.subject(commit)[:70]}")
                    for one in found[:2]:
                        lines = text_of(output, one.field).split("\n")[one.line - 1 : one.line]
                        shown = "" if one.in_parent else "".join(lines).strip()[:90]
                        print(f"    [{one.check}] {one.field}:{one.line} {one.message[:140]!r} {shown!r}")
        print(path.name, dict(verdicts), flush=True)
        total += verdicts
    for verdict, count in total.most_common():
        print(f"{verdict}: {count:,} of {total.total():,} commits, {count / total.total():.2%}")
    print("commits with each check:", dict(checks))


if __name__ == "__main__":
    main()
