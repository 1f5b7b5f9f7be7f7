"""Run a command in bubblewrap: no network, no home folder, a throw-away copy of the app, and limits."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from refine_replay.verify.processes import Finished, run_program

APP = "/app"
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

    def run(self, command: Sequence[str], folder: str = "", tools: Sequence[Path] = ()) -> Finished:
        """`tools` are shown read-only, and each one's `bin` is on the path. Raises `CannotRun`."""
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
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"),
            *("/bin/sh", "-c", _PREPARE, "sh", str(self.limits.megabytes << 10), f"{APP}/{folder}", *command),
        ]
        environment = {"PATH": path, "HOME": "/tmp", "LANG": "C.UTF-8", "NO_COLOR": "1"}
        finished = run_program(arguments, self.limits.seconds, environment=environment)
        if finished.status is None:
            raise CannotRun(f"it did not finish in {self.limits.seconds:g} s")
        before, started, output = finished.output.partition(f"{_STARTED}\n")
        if not started and len(before) < 10_000:  # A longer output has merely lost its beginning.
            raise CannotRun(f"the sandbox did not start ({finished.last_words()}); it needs user namespaces")
        return Finished(finished.status, output if started else before)

    def _packages(self) -> Iterator[str]:
        """One mount for each package, since builds write their caches beside them."""
        for folder, installed in self.node_modules:
            for package in sorted(installed.iterdir()):
                place = f"{APP}/{folder}/node_modules/{package.name}"
                if package.is_symlink():
                    yield from ("--symlink", os.readlink(package), place)
                elif package.name not in _CACHES:
                    yield from ("--ro-bind", str(package), place)
