"""What a user waits for on public repositories: opening one, scanning it, and making a fixture."""

import os
import re
import shutil
import statistics
import subprocess
import sys

from tests.benchmarks.processes import PROGRAM, Figure, cost_of
from tests.benchmarks.terminal import EMPTY_APP, Terminal

# Three React apps that builders wrote, and a Python library; each at a fixed commit.
REPOSITORIES = {
    "MilesKayAU/laundry-insight-hub": "148116df15be3961c5561e774ba6a32a8d589a9c",
    "Rusheekb/learn2lead-site": "43766cf0ae77f0b716acf43bf03e94a8e7ff4b3c",
    "encode/httpx": "ae1b9f66238f75ced3ced5e4485408435de10768",
    "er2klc/creativable": "81bd5660c9ee745de5899f603c2fe156c7ba3beb",
}
LARGE_EDIT = ("Kushal1250/v0-heart", "99b106e44c4be0b00cbdb1931ac85b7bc19aae70")

_LOG = ("log", "-p", "--first-parent", "--no-ext-diff", "--no-textconv")
_JUDGE = """
import sys
from pathlib import Path
from refine_replay.checks.rules import judge
from refine_replay.store import Snapshot, find, recorded
snapshot = Snapshot(Path(sys.argv[1]))
event, anchor = recorded(snapshot, find(snapshot, sys.argv[2]))
judge(anchor.fields, event.fields)
"""


def clone_at(commit, name, folder, options):
    """A clone of our own, whose branch may be moved. `options.repositories` keeps what was fetched."""
    fetched = options.repositories / name.replace("/", "+")
    if not fetched.exists():
        _git(".", "clone", "--quiet", "--bare", f"https://github.com/{name}", fetched)
    clone = folder / fetched.name
    shutil.rmtree(clone, ignore_errors=True)
    _git(".", "clone", "--quiet", "--bare", "--shared", fetched, clone)
    _git(clone, "update-ref", "HEAD", commit)
    shutil.rmtree(folder / "data", ignore_errors=True)
    (folder / "data").mkdir()
    os.environ["REFINE_REPLAY_DATA_DIR"] = str(folder / "data")
    return clone


def _git(repository, *arguments):
    return subprocess.check_output(["git", "-C", repository, *arguments], text=True).strip()


def _waits(folder, arguments, *conditions):
    """For each condition, the seconds on the clock until the screen has met it."""
    with Terminal(folder, *arguments) as terminal:
        return [terminal.wait_until(is_met) / 1000 for is_met in conditions]


def _against_an_empty_app(folder, clone, conditions, target, options):
    """Each round starts from the stored data as it is now. The first only fills the caches of byte code."""
    data, kept, rounds = folder / "data", folder / "kept", []
    _copy(data, kept)
    for _ in range(options.rounds + 1):
        _copy(kept, data)
        empty = _waits(folder, ["-c", EMPTY_APP], _shows(rb"painted"))
        rounds.append(empty + _waits(folder, ["-m", "refine_replay_tui", clone], *conditions.values()))
    empty, *waits = map(statistics.median, zip(*rounds[1:], strict=True))
    for what, seconds in zip(conditions, waits, strict=True):
        yield Figure(f"  {what}", seconds / empty, target, remark=f"{seconds:.1f} s against {empty:.2f}")


def _copy(source, target):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)


def _shows(pattern):
    return lambda seen: re.search(pattern, seen)


def _is_past_the_first_step(seen):
    return len(set(re.findall(rb"now the newest ([\d,]+) of", seen))) > 1 or b"Judging with" in seen


def opening_figures(folder, options):
    checked = _shows(rb"newest version has|no fault in the newest version")
    conditions = {
        "first open: a screen that says what is being read": _shows(rb"Still reading"),
        "first open: live faults and the newest incidents": (
            lambda seen: checked(seen) and _is_past_the_first_step(seen)
        ),
    }
    for name in options.names:
        clone = clone_at(REPOSITORIES[name], name, folder, options)
        print(f"{name}, {int(_git(clone, 'rev-list', '--first-parent', '--count', 'HEAD')):,} commits")
        yield from _against_an_empty_app(folder, clone, conditions, 15, options)


def scanning_figures(folder, options):
    """The last commit is held back, to be the new one when the repository is opened again."""
    conditions = {
        "after one new commit: the incidents": _shows(rb"open incident"),
        "after one new commit: brought up to date": _shows(rb"open incidents?\x1b"),
    }
    for name in options.names:
        clone = clone_at(f"{REPOSITORIES[name]}~", name, folder, options)
        print(name)
        log = statistics.median(cost_of("git", "-C", clone, *_LOG).processor for _ in range(3))
        (folder / "alone.db").unlink(missing_ok=True)
        costs = {
            "import": cost_of(PROGRAM, "import", folder / "alone.db", clone),
            "import and scan": cost_of(PROGRAM, "scan", clone),
        }
        for (what, cost), target in zip(costs.items(), (None, 25), strict=True):
            said = f"{cost.processor:.1f} s against {log:.2f}; {cost.megabytes:.0f} MB"
            yield Figure(f"  {what}, against git log -p", cost.processor / log, target, remark=said)
        _git(clone, "update-ref", "HEAD", REPOSITORIES[name])
        yield from _against_an_empty_app(folder, clone, conditions, 4, options)


def fixture_figures(folder, options):
    name, commit = LARGE_EDIT
    snapshot = folder / "large-edit.db"
    cost_of(PROGRAM, "import", snapshot, clone_at(commit, name, folder, options))
    judged = cost_of(sys.executable, "-c", _JUDGE, snapshot, commit).processor
    adding = ("fixture", "add", snapshot, commit, folder / "fixtures", "--class", "destroyed", "--dry-run")
    made = cost_of(PROGRAM, *adding).processor
    said = f"{made:.1f} s against {judged:.1f}"
    yield Figure("A fixture of an edit to 118 files, against judging it", made / judged, 5, remark=said)
