"""A program in a real pseudo-terminal, timed from a key's byte to the answer's."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

_FRAME = b"\x1b["
_PATIENCE = 120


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

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._fd)

    def wait_for(self, words):
        """Milliseconds from the start of the process until the terminal is sent `words`."""
        seen = b""
        while words not in seen:
            if not select.select([self._fd], [], [], _PATIENCE)[0]:
                raise TimeoutError(f"the screen never showed {words}")
            seen += os.read(self._fd, 1 << 16)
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
