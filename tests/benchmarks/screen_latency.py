"""How long Replay and Diff keep a user waiting, from the key's byte to the answer's, in a real pseudo-terminal.

Run: python -m tests.benchmarks.screen_latency [COLUMNSxLINES]
"""

import fcntl
import os
import pty
import select
import statistics
import struct
import sys
import tempfile
import termios
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from refine_replay.history.records import Attempt, Event
from refine_replay.snapshot import Snapshot, find, importing
from refine_replay_tui.app import run_app
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.diff import DiffScreen
from refine_replay_tui.screens.replay import ReplayScreen
from refine_replay_tui.widgets.rows import RowList

TRIALS = 9
SUBJECTS = {"70 KB": (70_000, "\n"), "1 MB": (1_000_000, "\n"), "1 MB on one line": (1_000_000, "")}
MARKER = b"editedhere"


def code(size, newline, trial):
    body = "function step{0}(order) {{\n  const total = order.price * {0};\n  return format(total, 'n{0}');\n}}\n\n"
    return "".join(body.format(trial * 10**6 + n) for n in range(size // 108)).replace("\n", newline)


def build(path):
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
    """Stands in for History: enter opens a diff, and the last row a replay."""

    def body(self):
        yield RowList()

    def on_mount(self):
        self.query_one(RowList).show(len(SUBJECTS) * TRIALS + 1, lambda index: [f"trial{index}"])

    def on_row_list_chosen(self, chosen):
        screen = ReplayScreen if chosen.index == chosen.rows.count - 1 else DiffScreen
        app = chosen.index if screen is DiffScreen else 0
        self.app.push_screen(screen.of(self.snapshot, find(self.snapshot, f"{app}/b")))


class Terminal:
    def __init__(self, path, columns, lines):
        self.pid, self.fd = pty.fork()
        if not self.pid:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
            environment = os.environ | {
                "TERM": "xterm-256color",
                "COLUMNS": str(columns),
                "LINES": str(lines),
            }
            os.execve(
                sys.executable, [sys.executable, "-m", __spec__.name, "--serve", str(path)], environment
            )

    def press(self, key, until=b"\x1b["):
        """Milliseconds until the terminal is sent `until`."""
        began, seen = time.perf_counter(), b""
        os.write(self.fd, key)
        while until not in seen:
            if not select.select([self.fd], [], [], 60)[0]:
                raise TimeoutError(f"{key} never showed {until}")
            seen += os.read(self.fd, 1 << 16)
        return (time.perf_counter() - began) * 1000

    def drain(self, quiet=0.25):
        while select.select([self.fd], [], [], quiet)[0]:
            os.read(self.fd, 1 << 16)

    def presses(self, keys, quiet=0.05):
        taken = []
        for key in keys:
            self.drain(quiet)
            taken.append(self.press(key))
        return taken

    def close(self):
        os.write(self.fd, b"\x03")
        os.waitpid(self.pid, 0)


def percentiles(taken):
    return f"median {statistics.median(taken):5.1f} ms, 95th {statistics.quantiles(taken, n=20)[-1]:5.1f} ms"


def measure(terminal):
    terminal.press(b"", b"trial0")
    in_list = terminal.presses([b"j", b"k"] * 15)
    terminal.presses([b"G"])
    terminal.press(b"\r", b"lives on")
    terminal.drain(1)
    steps = terminal.presses([b"l"] * 6 + [b"h"] * 6 + [b"l"] * 6 + [b"h"] * 6 + [b"p"] * 6)
    terminal.presses([b"q", b"g"], 0.3)
    key_press = statistics.median(steps)
    print(f"{'a key in a list':<34}{percentiles(in_list)}")
    print(f"{'a step in Replay':<34}{percentiles(steps)}")
    for name in SUBJECTS:
        firsts, while_busy, idle = [], [], []
        for _ in range(TRIALS):
            terminal.drain()
            firsts.append(terminal.press(b"\r", MARKER))
            while_busy += terminal.presses([b"n"] * 6, 0.03)
            terminal.drain(1.5)
            idle += terminal.presses([b"N"] * 4)
            terminal.presses([b"q", b"j"], 0.2)
        first = statistics.median(firsts)
        print(
            f"{'first paint, ' + name:<34}median {first:5.1f} ms = {first / key_press:.1f} × a step in Replay"
        )
        print(f"{'  next change, while it works':<34}{percentiles(while_busy)}")
        print(f"{'  next change, afterwards':<34}{percentiles(idle)}")


def main(size="80x24"):
    with tempfile.TemporaryDirectory() as folder:
        build(path := Path(folder, "latency.db"))
        terminal = Terminal(path, *map(int, size.split("x")))
        try:
            measure(terminal)
        finally:
            terminal.close()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        run_app(Snapshot(sys.argv[2]), Launcher())
    else:
        main(*sys.argv[1:])
