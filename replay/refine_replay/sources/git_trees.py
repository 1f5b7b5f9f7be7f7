"""A commit's whole tree, with all that a snapshot leaves out."""

import shlex
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.fields import omitted
from refine_replay.sources.folders import RawFile
from refine_replay.sources.git_objects import open_repository

_EXECUTABLE, _LINK, _SUBMODULE = "100755", "120000", "160000"


def tree_files(path: Path, commit: str) -> Iterator[tuple[str, RawFile | dict[str, Any]]]:
    """Each path with its file, or with the stand-in of one whose content the repository lacks."""
    with open_repository(path) as repository:
        tree = repository.tree_of(commit)
        if tree is None:
            raise InputError(f"{path} no longer has the commit")
        [files] = repository.changes([(repository.empty_tree, tree)])
        with closing(
            repository.blobs([file.blob for file in files if file.mode != _SUBMODULE], whole=True)
        ) as blobs:
            for file in files:
                content = None if file.mode == _SUBMODULE else next(blobs)
                if isinstance(content, bytes):
                    yield file.path, RawFile(content, file.mode == _EXECUTABLE, file.mode == _LINK)
                else:
                    yield (
                        file.path,
                        omitted("submodule" if file.mode == _SUBMODULE else "absent from this clone"),
                    )


def restore_command(path: Path, commit: str) -> str:
    """What to type to get a commit's tree back: as changes to commit or, in a bare repository, as a branch."""
    if path.name == ".git":
        path = path.parent
    if (path / ".git").exists():
        return shlex.join(
            ["git", "-C", str(path), "restore", f"--source={commit:.12}", "--staged", "--worktree", "."]
        )
    return shlex.join(["git", "-C", str(path), "branch", f"recovered-{commit:.8}", commit[:12]])
