"""A program in a real pseudo-terminal, timed from a key's byte to the answer's."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time

_FRAME = b"\x1b["
_PATIENCE = 120
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""


class Terminal:
    """Runs Python with `arguments`. Byte code is cached under `folder`, as it is in any installation."""

    def __init__(self, folder, *arguments, python=sys.executable, cwd=None, columns=80, lines=24):
        self._fd, other_end = pty.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
        environment = os.environ | {
            "TERM": "xterm-256color",
            "COLUMNS": str(columns),
            "LINES": str(lines),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(folder / "pyc"),
        }
        self._started = time.perf_counter()
        self._process = subprocess.Popen(
            [python, *map(str, arguments)],
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
            cwd=cwd,
            env=environment,
            start_new_session=True,
        )
        os.close(other_end)
        self._seen = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self._process.pid, signal.SIGKILL)  # With its workers.
        self._process.wait()
        os.close(self._fd)

    def wait_for(self, words):
        """Milliseconds from the start of the process until the terminal is sent `words`."""
        self._seen = b""
        return self.wait_until(lambda seen: words in seen)

    def wait_until(self, is_met):
        """As `wait_for`, for a condition on all that was sent since the last `wait_for`, or the start."""
        while not is_met(self._seen):
            if not select.select([self._fd], [], [], _PATIENCE)[0]:
                raise TimeoutError(f"the screen stopped at {self._seen[-500:]}")
            self._seen += os.read(self._fd, 1 << 16)
        return (time.perf_counter() - self._started) * 1000

    def press(self, key, until=_FRAME, *, after_quiet=0.1):
        """Milliseconds from the key until the terminal is sent `until`."""
        self.drain(after_quiet)
        pressed = (time.perf_counter() - self._started) * 1000
        os.write(self._fd, key)
        return self.wait_for(until) - pressed

    def drain(self, quiet):
        while select.select([self._fd], [], [], quiet)[0]:
            os.read(self._fd, 1 << 16)
