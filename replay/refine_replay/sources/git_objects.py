"""A repository's commits, trees and blobs, read in batches.

Git reads them through an empty repository of our own that borrows the object folder. It never sees the
real one's configuration there, so no hook, filter, pager or promisor remote can run.
"""

import os
import re
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from refine_replay import limits
from refine_replay.errors import InputError

OLDEST_GIT = (2, 29)  # The first that knows `extensions.objectformat`.
_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_CONFIG = """\
[core]
repositoryformatversion = 1
bare = true
packedGitLimit = 128m
packedGitWindowSize = 32m
[extensions]
objectformat = {}
"""


class Commit(NamedTuple):
    id: str
    tree: str
    seconds: int
    author: str
    message: str


class Change(NamedTuple):
    """What is now at a path. The mode of a deleted file is all zeros, as is the old blob of a new one."""

    path: str
    mode: str
    blob: str
    old_blob: str


def git_folder(path: Path) -> Path | None:
    """Where the repository at this very path keeps its data; None if it is no repository."""
    if (path / ".git").exists():
        return path / ".git"
    return path if (path / "HEAD").is_file() and (path / "objects").is_dir() else None


@contextmanager
def open_repository(path: Path) -> Iterator["Repository"]:
    """`path` is the top of a repository, or a folder in its working tree."""
    place = path.resolve()
    top = next((top for top in (place, *place.parents) if git_folder(top)), None) if place.is_dir() else None
    if top is None or (folder := git_folder(top)) is None:
        raise InputError("it is a folder, but not in a git repository")
    if not shutil.which("git"):
        raise InputError("git is not installed, and is needed to read it")
    with tempfile.TemporaryDirectory(prefix="refine-replay-") as scratch:
        try:
            yield Repository(folder, Path(scratch), "/".join(place.relative_to(top).parts))
        except InputError:
            refuse_old_git()
            raise


def refuse_old_git() -> None:
    """Call it when git has failed, since its own words then seldom name the cause."""
    said = subprocess.run(["git", "--version"], capture_output=True, text=True, errors="replace").stdout
    if (found := re.search(r"(\d+)\.(\d+)", said)) and (int(found[1]), int(found[2])) < OLDEST_GIT:
        raise InputError(
            f"git {found[0]} is too old; install git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later"
        ) from None


class Repository:
    """With a `subfolder`, the commits are those that changed it, and each one's tree is that folder."""

    def __init__(self, folder: Path, scratch: Path, subfolder: str = "") -> None:
        self.subfolder = subfolder
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self._environment |= {
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_ALLOW_PROTOCOL": "",
            "GIT_FLUSH": "0",
            "GIT_DIR": str(folder),
        }
        asked = "--show-object-format --git-path objects --git-path shallow --revs-only HEAD"
        object_format, objects, shallow, *head = os.fsdecode(
            self._run("rev-parse", *asked.split())
        ).splitlines()
        if not head:
            raise InputError("it has no commits on its current branch")
        if object_format not in _EMPTY_TREES:
            raise InputError(f"its objects have the unknown format {object_format}")
        self.head = head[0]
        self.empty_tree = _EMPTY_TREES[object_format]
        (scratch / "refs").mkdir()
        (scratch / "HEAD").write_text("ref: refs/heads/main\n")
        (scratch / "config").write_text(_CONFIG.format(object_format))
        self.shallow_digest = None
        if os.path.exists(shallow):
            self.shallow_digest = zlib.crc32(shutil.copyfile(shallow, scratch / "shallow").read_bytes())
        self._environment |= {"GIT_DIR": str(scratch), "GIT_OBJECT_DIRECTORY": objects}

    def first_parent_commits(self) -> list[Commit]:
        """Oldest first."""
        layout = "--format=%T%x00%ct%x00%an%x00%B%x00"
        parts = self._run("rev-list", "--first-parent", "--reverse", layout, self.head).split(b"\0")
        texts = (part.decode(errors="replace") for part in parts[:-1])
        commits = [
            Commit(ids.split()[1], ids.split()[2], int(seconds or 0), author, message.rstrip())
            for ids, seconds, author, message in zip(texts, texts, texts, texts, strict=True)
        ]
        return self._changing_the_subfolder(commits) if self.subfolder else commits

    def _changing_the_subfolder(self, commits: list[Commit]) -> list[Commit]:
        asked = [f"{commit.tree}:{self.subfolder}" for commit in commits]
        with self._piped(asked, "cat-file", "--batch-check=%(objecttype) %(objectname)") as answer:
            trees = [
                line[5:].strip().decode() if line.startswith(b"tree ") else self.empty_tree for line in answer
            ]
        changing = [
            commit._replace(tree=tree)
            for commit, tree, before in zip(commits, trees, [self.empty_tree, *trees], strict=False)
            if tree != before
        ]
        if not changing:
            raise InputError("it is in a git repository, but no commit of the current branch has this folder")
        return changing

    def file_at(self, commit: str, path: str) -> bytes | None:
        """`path` starts at the top of the repository."""
        [content] = self.blobs([f"{commit}:{path}"], whole=True) if path.isprintable() else [None]
        return content if isinstance(content, bytes) else None

    def last_copy(
        self, path: str, *, by: datetime | None = None, after: datetime | None = None
    ) -> bytes | None:
        """The file as it was last committed within those times, even if it has since been deleted."""
        bounds = {"--min-age": by, "--max-age": after}
        times = [f"{flag}={int(moment.timestamp())}" for flag, moment in bounds.items() if moment]
        commits = (
            self._run("rev-list", "-n", "5", *times, self.head, "--", f":(literal){path}").decode().split()
        )
        return next(filter(None, (self.file_at(commit, path) for commit in commits)), None)

    def oldest_commit(self) -> str:
        return self._run("rev-list", "--first-parent", "--max-parents=0", self.head).decode().strip()

    def recorded_parent(self, commit: str) -> str | None:
        """The first parent that a commit names, even if a shallow clone lacks it."""
        if self.subfolder and commit != self.oldest_commit():
            return None  # The folder began with this commit.
        second_line = self._run("cat-file", "commit", commit).split(b"\n", 2)[1]
        return second_line.split()[1].decode() if second_line.startswith(b"parent ") else None

    def tree_of(self, commit: str) -> str | None:
        """None if the repository lacks that commit."""
        with self._piped([f"{commit}^{{tree}}"], "cat-file", "--batch-check") as answer:
            tree, kind, *_ = answer.read().split()
        return tree.decode() if kind == b"tree" else None

    def changes(self, trees: Iterable[tuple[str, str]]) -> Iterator[list[Change]]:
        """For each pair of trees, how the second differs from the first."""
        pairs = [f"{old} {new}" for old, new in trees]
        with self._piped(pairs, "diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames") as answer:
            raw = answer.read()
        position = 0
        for pair in pairs:
            if not raw.startswith(pair.encode(), position):
                raise InputError(f"it lacks the tree {pair.split()[1]}; clone it again, with no --filter")
            position += len(pair) + 1
            changes = []
            while raw.startswith(b":", position):
                middle = raw.index(b"\0", position)
                end = raw.index(b"\0", middle + 1)
                _, mode, old_blob, blob, _ = raw[position:middle].decode().split()
                path = raw[middle + 1 : end].decode(errors="backslashreplace")
                changes.append(Change(path, mode, blob, old_blob))
                position = end + 1
            yield changes

    def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """In bytes, of those blobs that are there."""
        with self._piped(ids, "cat-file", "--batch-check") as answer:
            return {words[0].decode(): int(words[2]) for words in map(bytes.split, answer) if len(words) == 3}

    def blobs(self, ids: list[str], *, whole: bool = False) -> Generator[bytes | int | None, None, None]:
        """Each blob's content, or None if it is absent. Unless `whole`, only the size of one too large for a field."""
        with self._piped(ids, "cat-file", "--batch", "--buffer") as answer:
            for header in answer:
                if header.endswith(b" missing\n"):
                    yield None
                    continue
                size = int(header.split()[2])
                is_too_large = size > limits.FIELD_CHARACTERS and not whole
                if is_too_large:
                    for start in range(0, size, limits.MEBIBYTE):
                        answer.read(min(limits.MEBIBYTE, size - start))
                content = size if is_too_large else answer.read(size)
                if answer.read(1):  # Without its closing line break, the blob was cut short.
                    yield content

    def _run(self, *arguments: str) -> bytes:
        with self._piped((), *arguments) as answer:
            return answer.read()

    @contextmanager
    def _piped(self, lines: Iterable[str], *arguments: str) -> Iterator[IO[bytes]]:
        """Git takes its questions from a file, so it works ahead of us and no pipe can jam."""
        with tempfile.TemporaryFile() as questions, tempfile.TemporaryFile() as complaints:
            questions.writelines(os.fsencode(f"{line}\n") for line in lines)
            questions.seek(0)
            with subprocess.Popen(
                ["git", *arguments],
                stdin=questions,
                stdout=subprocess.PIPE,
                stderr=complaints,
                env=self._environment,
                bufsize=1 << 16,
            ) as process:
                assert process.stdout
                yield process.stdout
            if process.returncode:
                complaints.seek(0)
                said = complaints.read().decode(errors="replace").strip().splitlines() or ["it was stopped"]
                raise InputError(f"git cannot read it: {said[-1].removeprefix('fatal: ')}")
