"""How long the screens keep a user waiting, in a real pseudo-terminal of 80 × 24. `make bench` runs it.

A key press counts from the key's byte to the first byte of the frame that answers it; a paint, to the words
that the user came for.
"""

import statistics
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from refine_replay.model.records import Attempt, Event
from refine_replay.store import Snapshot, find, importing
from refine_replay_tui.app import run_app
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.diff import DiffScreen
from refine_replay_tui.widgets.rows import RowList
from tests.benchmarks import million
from tests.benchmarks.processes import Figure
from tests.benchmarks.terminal import EMPTY_APP, Terminal

TRIALS = 7
KEY_PRESS_MS = 50
# The size, and the line ending.
SUBJECTS = {"70 KB": (70_000, "\n"), "1 MB": (1_000_000, "\n"), "1 MB on one line": (1_000_000, "")}
MARKER = b"editedhere"
PAGE_DOWN = b"\x1b[6~"
IN_A_LIST = [b"j"] * 20 + [PAGE_DOWN] * 6 + [b"k"] * 8 + [b"G", b"g"] * 3
IN_REPLAY = ([b"l"] * 9 + [b"h"] * 9) * 2 + [b"p"] * 6


def code(size, newline, trial):
    body = "function step{0}(order) {{\n  const total = order.price * {0};\n  return format(total, 'n{0}');\n}}\n\n"
    return "".join(body.format(trial * 10**6 + n) for n in range(size // 108)).replace("\n", newline)


def build_diffs(path):
    """Each trial has texts of its own, so that no cache can answer it. Every hundredth function is edited."""
    start = datetime(2026, 1, 1, tzinfo=UTC)
    with Snapshot(path, create=True) as snapshot, importing(snapshot) as batch:
        for index, (size, newline) in enumerate(each for each in SUBJECTS.values() for _ in range(TRIALS)):
            before = code(size, newline, index + 1)
            after = before.replace("00;", f"00 + {MARKER.decode()};")
            attempts = (Attempt({"js": "go();"}, ("no go",)), Attempt({"js": after}))
            batch.add(Event(str(index), "a", start, "generate", fields={"js": before}))
            batch.add(
                Event(str(index), "b", start + timedelta(hours=1), fields={"js": after}, attempts=attempts)
            )


class Launcher(BaseScreen):
    """Stands in for History, whose review would judge every trial first: enter opens a diff."""

    def body(self):
        yield RowList()

    def on_mount(self):
        self.query_one(RowList).show(len(SUBJECTS) * TRIALS + 1, lambda index: [f"trial{index}"])

    def on_row_list_chosen(self, chosen):
        self.app.push_screen(DiffScreen.of(self.snapshot, find(self.snapshot, f"{chosen.index}/b")))


def slowest_usual(taken):
    return statistics.quantiles(taken, n=20, method="inclusive")[-1]


def first_paint(folder, snapshot):
    """Taken in turns. The first turn only fills the caches of byte code and of the file system."""
    empty, ours = [], []
    for _ in range(TRIALS + 1):
        with Terminal(folder, "-c", EMPTY_APP) as terminal:
            empty.append(terminal.wait_for(b"painted"))
        with Terminal(folder, "-m", "refine_replay_tui", snapshot) as terminal:
            ours.append(terminal.wait_for(b"Today "))
    return statistics.median(ours[1:]) / statistics.median(empty[1:])


def key_presses(folder, snapshot):
    taken = {}
    with Terminal(folder, "-m", "refine_replay_tui", snapshot, f"{million.LONGEST_APP}/r10") as terminal:

        def measure_on(screen, way_there, words, keys=IN_A_LIST):
            for key in way_there[:-1]:
                terminal.press(key)
            terminal.press(way_there[-1], words, after_quiet=0.5)
            terminal.drain(1)
            taken[screen] = [terminal.press(key) for key in keys]

        terminal.wait_for(b"limits:")
        measure_on("Replay", [b"g"], b"Every attempt", IN_REPLAY)
        measure_on("History", [b"q"], b"Request")
        measure_on("Recovery", [b"R"], b"Damaged since")
        measure_on("Triage", [b"q", b"q"], b"Today ")
        measure_on("Apps", [b"a"], b"most recently")
        measure_on("Rules disagree", [b"q", b"D"], b"The rules disagree")
    return taken


def diff_paints(folder):
    """For each subject: its first paints, and the key presses while it is still being judged."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        build_diffs(path := Path(scratch, "diffs.db"))
        with Terminal(folder, "-m", __spec__.name, path) as terminal:
            terminal.wait_for(b"trial0")
            for name in SUBJECTS:
                firsts, while_busy = [], []
                for _ in range(TRIALS):
                    firsts.append(terminal.press(b"\r", MARKER, after_quiet=0.5))
                    while_busy += [terminal.press(b"n", after_quiet=0.04) for _ in range(6)]
                    terminal.press(b"q", b"trial", after_quiet=1)
                    terminal.press(b"j")
                yield name, firsts, while_busy


def screen_figures(folder, options):
    million.build(snapshot := folder / "million.db", 1_000_000)
    yield Figure("First useful paint, against an empty Textual app", first_paint(folder, snapshot), 2)
    for screen, taken in key_presses(folder, snapshot).items():
        yield Figure(f"A key press in {screen}, 95th percentile", slowest_usual(taken), KEY_PRESS_MS, "ms")
    for name, firsts, while_busy in diff_paints(folder):
        yield Figure(f"First paint of a diff, {name}", statistics.median(firsts), None, "ms")
        yield Figure(
            "A key press while it is judged, 95th percentile", slowest_usual(while_busy), KEY_PRESS_MS, "ms"
        )


if __name__ == "__main__":
    run_app(Snapshot(sys.argv[1]), Launcher())
