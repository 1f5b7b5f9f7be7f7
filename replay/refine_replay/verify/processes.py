"""Run a program for a limited time, and leave none of its processes behind."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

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
        status = None
        with (
            started(
                arguments, stdin=stdin, stdout=output, stderr=output, cwd=folder, env=environment
            ) as process,
            suppress(subprocess.TimeoutExpired),
        ):
            status = process.wait(seconds)
        return Finished(status, end_of(output))


@contextmanager
def started(arguments: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Takes the options of `Popen`. The program and all that it starts end with the block."""
    with subprocess.Popen(arguments, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if sys.platform == "win32":
                process.kill()
            else:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def end_of(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _MOST_OUTPUT))
    return output.read().decode("utf-8", "replace")
