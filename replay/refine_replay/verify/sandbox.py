"""Run a command in bubblewrap: no network, no home folder, a throw-away copy of the app, and limits."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refine_replay.verify.processes import Finished, end_of, run_program, started

APP = "/app"
RESULT = "/result"
_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/hosts",
)
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",
    "npm_config_update_notifier": "false",
}
_LONGEST_ANSWER = 32 << 20
_CACHES = frozenset({".cache", ".tmp", ".vite", ".vite-temp"})
_STARTED = "the sandbox is up"
# The command and its folder arrive as arguments, so no text of the app is ever read as shell.
_PREPARE = f"""ulimit -c 0 && ulimit -d "$1" && ulimit -f "$1" && cp -Rp /source/. {APP} && cd "$2" || exit
shift 2; echo {_STARTED}; exec "$@"
"""


class CannotRun(Exception):
    """The message says what is missing, and how to get it where that is possible."""


@dataclass(frozen=True, slots=True)
class Limits:
    """Each process may hold `megabytes` of data, and each writable folder as much again."""

    seconds: float = 120.0
    megabytes: int = 2048


@dataclass(frozen=True)
class Sandbox:
    """`source` holds the app's files. `node_modules` pairs a folder of the app with its installed packages."""

    source: Path
    limits: Limits = Limits()
    node_modules: tuple[tuple[str, Path], ...] = ()

    def run(
        self, command: Sequence[str], folder: str = "", tools: Sequence[Path] = (), result: Path | None = None
    ) -> Finished:
        """`tools` are shown read-only, and each one's `bin` is on the path. Raises `CannotRun`.

        `result` is the one file outside that the command can write, under the name `RESULT`.
        """
        arguments, environment = self._wrapped(command, folder, tools, result)
        finished = run_program(arguments, self.limits.seconds, environment=environment)
        if finished.status is None:
            raise self._too_slow()
        before, is_up, output = finished.output.partition(f"{_STARTED}\n")
        if not is_up and len(before) < 10_000:  # A longer output has merely lost its beginning.
            raise _did_not_start(finished)
        return Finished(finished.status, output if is_up else before)

    @contextmanager
    def talk(
        self, command: Sequence[str], folder: str, tools: Sequence[Path]
    ) -> Iterator[Callable[[Any], Any]]:
        """For a command that answers each line of JSON with one. Gives the function that asks it."""
        arguments, environment = self._wrapped(command, folder, tools)
        pipe = subprocess.PIPE
        with (
            tempfile.TemporaryFile() as errors,
            started(arguments, stdin=pipe, stdout=pipe, stderr=errors, env=environment) as process,
        ):
            deadline = time.monotonic() + self.limits.seconds
            timer = threading.Timer(self.limits.seconds, process.kill)
            timer.daemon = True
            assert process.stdin and process.stdout
            questions, answers = process.stdin, process.stdout

            def ask(question: Any) -> Any:
                try:
                    with open(questions.fileno(), "w", closefd=False) as line:
                        print(json.dumps(question), file=line)
                    return json.loads(answers.readline(_LONGEST_ANSWER))
                except (OSError, ValueError):
                    if time.monotonic() >= deadline:
                        raise self._too_slow() from None
                    raise CannotRun(
                        f"the sandbox ended: {Finished(1, end_of(errors)).last_words()}"
                    ) from None

            timer.start()
            try:
                if not answers.readline():
                    is_late = time.monotonic() >= deadline
                    raise self._too_slow() if is_late else _did_not_start(Finished(1, end_of(errors)))
                yield ask
            finally:
                timer.cancel()

    def _too_slow(self) -> CannotRun:
        return CannotRun(f"it did not finish in {self.limits.seconds:g} s")

    def _wrapped(
        self, command: Sequence[str], folder: str, tools: Sequence[Path], result: Path | None = None
    ) -> tuple[list[str], dict[str, str]]:
        if not (bwrap := shutil.which("bwrap")):
            raise CannotRun("there is no sandbox: install bubblewrap (`apt install bubblewrap`; Linux only)")
        size = str(self.limits.megabytes << 20)
        path = os.pathsep.join([*(str(tool / "bin") for tool in tools), *_SYSTEM_PATH])
        arguments = [
            *(bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
            *("--proc", "/proc", "--dev", "/dev"),
            *(
                word
                for writable in ("/tmp", "/dev/shm", APP)
                for word in ("--size", size, "--tmpfs", writable)
            ),
            *(word for shown in (*_SYSTEM, *map(str, tools)) for word in ("--ro-bind-try", shown, shown)),
            *("--ro-bind", str(self.source), "/source", *self._packages()),
            *(("--bind", str(result), RESULT) if result else ()),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"),
            *("/bin/sh", "-c", _PREPARE, "sh", str(self.limits.megabytes << 10), f"{APP}/{folder}", *command),
        ]
        return arguments, {"PATH": path, **_ENVIRONMENT}

    def _packages(self) -> Iterator[str]:
        """One mount for each package, since builds write their caches beside them."""
        for folder, installed in self.node_modules:
            for package in sorted(installed.iterdir()):
                place = f"{APP}/{folder}/node_modules/{package.name}"
                if package.is_symlink():
                    yield from ("--symlink", os.readlink(package), place)
                elif package.name not in _CACHES:
                    yield from ("--ro-bind", str(package), place)


def _did_not_start(finished: Finished) -> CannotRun:
    return CannotRun(f"the sandbox did not start ({finished.last_words()}); it needs user namespaces")
