"""Run a program for a limited time, and leave none of its processes behind."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_MOST_OUTPUT = 4 << 20


@dataclass(frozen=True, slots=True)
class Finished:
    """`status` is None if the time ran out. `output` is the end of both streams."""

    status: int | None
    output: str

    def last_words(self, lines: int = 1) -> str:
        return " ".join([line.strip() for line in self.output.splitlines() if line.strip()][-lines:])[-400:]


def run_program(
    arguments: Sequence[str],
    seconds: float,
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    given: bytes = b"",
) -> Finished:
    # Files, not pipes: a child that outlives the program, or never reads, cannot hold this call.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
        stdin.write(given)
        stdin.seek(0)
        process = subprocess.Popen(
            arguments,
            stdin=stdin,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
        status = None
        try:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(seconds)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _MOST_OUTPUT))
        return Finished(status, output.read().decode("utf-8", "replace"))
