"""Import git repositories, and compare with `git log -p --first-parent`.

Usage: python tests/benchmarks/git_import.py FOLDER_OF_REPOSITORIES [FOLDER_FOR_SNAPSHOTS]
Times are the CPU time of whole processes, their children included.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = 3.0


def cpu_seconds(*command):
    before = os.times()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main(repositories, snapshots):
    rows = []
    print(f"{'repository':<44}{'git log':>9}{'import':>9}{'ratio':>7}{'repeat':>9}")
    for repository in sorted(repositories.iterdir()):
        importing = (sys.executable, "-m", "refine_replay_tui", "import", snapshots / f"{repository.name}.db")
        # Git gives up at the first blob that a partial clone lacks; such a repository has no baseline.
        try:
            baseline = cpu_seconds(
                "git", "-C", repository, "log", "-p", "--first-parent", "--no-ext-diff", "--no-textconv"
            )
        except subprocess.CalledProcessError:
            baseline = None
        first, repeat = cpu_seconds(*importing, repository), cpu_seconds(*importing, repository)
        compared = (
            f"{baseline:8.2f}s{first:8.2f}s{first / baseline:7.1f}"
            if baseline
            else f"{'-':>9}{first:8.2f}s{'-':>7}"
        )
        print(f"{repository.name:<44}{compared}{repeat:8.2f}s", flush=True)
        rows += [(baseline, first)] if baseline else []
    ratio = sum(first for _, first in rows) / sum(baseline for baseline, _ in rows)
    within = sum(first <= TARGET * baseline for baseline, first in rows)
    print(
        f"In all {ratio:.1f}x git log (target {TARGET:.0f}x); {within} of {len(rows)} repositories are within it."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
