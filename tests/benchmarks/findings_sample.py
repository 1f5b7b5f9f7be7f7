"""Count the findings on the heads of git repositories, and print a seeded sample of blockers to be read.

python -m tests.benchmarks.findings_sample CORPUS [--seed N] [--size N] [--lint] [--check NAME] [--severity S]
"""

import argparse
import subprocess
import time
from collections import Counter
from pathlib import Path
from random import Random

from refine_replay.checks.judge import version_findings
from refine_replay.checks.lint import listing
from refine_replay.sources.git import git_events
from refine_replay.syntax.project import Project


def head_of(repository):
    older = subprocess.check_output(
        ["git", "-C", repository, "rev-list", "--first-parent", "--skip=1", "HEAD"], text=True
    )
    (head,) = git_events(repository, known=set(older.split()))
    return head.fields


def lint_findings(fields):
    findings = {fault.as_finding() for fault in listing.in_version(Project(fields))}
    return sorted(findings, key=lambda one: f"{one.field}:{one.line} {one.check} {one.message}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--lint", action="store_true", help="only the checks of checks/lint/")
    parser.add_argument("--check")
    parser.add_argument("--severity", default="blocker")
    options = parser.parse_args()

    counts, population, seconds, files = Counter(), [], 0.0, 0
    for repository in sorted(path for path in options.corpus.iterdir() if path.is_dir()):
        fields = head_of(repository)
        started = time.process_time()
        findings = lint_findings(fields) if options.lint else version_findings(fields)
        seconds, files = seconds + time.process_time() - started, files + len(fields)
        for found in findings:
            counts[found.severity, found.check] += 1
            if found.severity == options.severity and options.check in (None, found.check):
                code = str(fields.get(found.field, "")).split("\n")[found.line - 1 : found.line]
                population.append((repository.name, found, "".join(code).strip()[:140]))

    print(f"{files:,} files in {seconds:.1f} s of CPU")
    for (severity, check), count in sorted(counts.items()):
        print(f"{count:6} {severity} {check}")
    drawn = Random(options.seed).sample(range(len(population)), min(options.size, len(population)))
    for name, found, code in (population[index] for index in sorted(drawn)):
        print(f"{name} {found.field}:{found.line} [{found.check}] {found.message}\n    {code}")


if __name__ == "__main__":
    main()
