"""Ask git about a folder that a person works in, with that person's configuration and ignore files."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from refine_replay.errors import InputError


class NoRepositoryError(InputError):
    pass


class WorkTree:
    """`top` is where git runs, and what the paths that it lists start from. Nothing is ever written."""

    def __init__(self, top: str, environment: dict[str, str], *, is_bare: bool = False) -> None:
        self.top, self.is_bare = top, is_bare
        self._environment = environment | {"GIT_OPTIONAL_LOCKS": "0"}

    def start(self, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
        # A monitor is a program that the repository's configuration names.
        command = ["git", "-C", self.top, "-c", "core.fsmonitor=false", *arguments]
        try:
            return subprocess.Popen(command, env=self._environment, **streams)
        except FileNotFoundError:
            raise InputError("git is not installed, and is needed to read a repository") from None

    def ask(self, *arguments: str) -> str:
        return Question(self, *arguments).answer()

    def listing(self, command: str, *arguments: str) -> list[str]:
        return Question(self, command, "-z", *arguments).entries()


class Question:
    """Git works on it while the caller does something else. It writes to a file, since a pipe would fill up."""

    def __init__(self, tree: WorkTree, *arguments: str) -> None:
        self._top, self._printed = tree.top, tempfile.TemporaryFile()  # noqa: SIM115
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._printed, "stderr": subprocess.PIPE}
        self._process = tree.start(*arguments, **streams)

    def answer(self) -> str:
        with self._printed:
            _, complaints = self._process.communicate()
            if status := self._process.returncode:
                said = os.fsdecode(complaints).strip().splitlines() or [f"exit status {status}"]
                raise InputError(f"git cannot read {self._top}: {said[0].removeprefix('fatal: ')}")
            self._printed.seek(0)
            return os.fsdecode(self._printed.read())

    def entries(self) -> list[str]:
        return self.answer().split("\0")[:-1]

    def withdraw(self) -> None:
        with self._printed, self._process:
            self._process.kill()


def repository_at(folder: str) -> WorkTree:
    """The repository that a folder lies in."""
    if not os.path.isdir(folder):
        raise InputError(
            f"{folder} is not a folder" if os.path.exists(folder) else f"{folder} does not exist"
        )
    # Git tells its hooks which index is being committed. That says nothing about any other folder.
    environment = dict(os.environ) if os.path.samefile(folder, ".") else _without_git_locations()
    try:
        answer = WorkTree(folder, environment).ask("rev-parse", "--is-inside-work-tree", "--show-cdup")
    except InputError as error:
        raise NoRepositoryError(str(error)) from None
    is_inside, _, way_up = answer.partition("\n")
    top = os.path.realpath(os.path.join(folder, way_up.strip()))
    return WorkTree(top, environment, is_bare=is_inside != "true")


@contextmanager
def as_new_repository(folder: str) -> Iterator[WorkTree]:
    """A folder as git would see it just after `git init` there."""
    with tempfile.TemporaryDirectory(prefix="refine-replay-") as scratch:
        for name in ("objects", "refs"):
            os.mkdir(os.path.join(scratch, name))
        with open(os.path.join(scratch, "HEAD"), "w") as head:
            head.write("ref: refs/heads/main\n")
        top = os.path.realpath(folder)
        yield WorkTree(top, _without_git_locations() | {"GIT_DIR": scratch, "GIT_WORK_TREE": top})


def ignored_in(folder: str) -> set[str]:
    """The files, and the folders with a closing slash, that git ignores there. Without git there are none.

    A folder that is itself ignored, or in no repository, goes by its own `.gitignore` files.
    """
    asked = ("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    with suppress(InputError):
        ignored = set(WorkTree(folder, _without_git_locations()).listing(*asked))
        if not any(path.startswith(("./", "../")) for path in ignored):
            return ignored
    with suppress(InputError), as_new_repository(folder) as tree:
        return set(tree.listing(*asked))
    return set()


def _without_git_locations() -> dict[str, str]:
    locations = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
    return {name: value for name, value in os.environ.items() if name not in locations}
