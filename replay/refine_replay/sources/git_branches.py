"""Make a branch with one new commit. No index, working tree, other branch or hook of the repository is touched."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.sources.git_objects import git_folder, open_repository

_PLAIN_FILE = "100644"
_KEPT_SETTINGS = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_")


def refuse_branch(path: Path, name: str) -> None:
    """Unless a branch of that name can be made."""
    reference = f"refs/heads/{name}"
    if (
        name.startswith("-")
        or name in ("HEAD", "@")
        or not name.isprintable()
        or _fails(path, "check-ref-format", reference)
    ):
        raise InputError(f"git does not allow {name!r} as the name of a branch")
    if has_branch(path, name):
        raise InputError(f"{path} has a branch {name} already, so nothing was written; choose another name")


def has_branch(path: Path, name: str) -> bool:
    return not _fails(path, "show-ref", "--verify", "--quiet", f"refs/heads/{name}")


def file_modes(path: Path, *commits: str) -> dict[str, str]:
    """Each file's mode, in the last of these commits that has it."""
    with open_repository(path) as repository:
        trees = [(repository.empty_tree, tree) for commit in commits if (tree := repository.tree_of(commit))]
        return {file.path: file.mode for files in repository.changes(trees) for file in files}


def make_branch(
    path: Path, name: str, base: str, files: Mapping[str, bytes], modes: Mapping[str, str], message: str
) -> str:
    """Commit these files on top of `base`, and give the commit's hash."""
    refuse_branch(path, name)
    if _fails(path, "cat-file", "-e", f"{base}^{{commit}}"):
        raise InputError(f"{path} no longer has the commit {base[:8]}")
    with tempfile.TemporaryDirectory(prefix="refine-replay-") as scratch:
        index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        blobs = {
            file: _git(path, "hash-object", "-w", "--no-filters", "--stdin", given=content)
            for file, content in files.items()
        }
        entries = "".join(f"{modes.get(file, _PLAIN_FILE)} {blob}\t{file}\0" for file, blob in blobs.items())
        _git(path, "read-tree", base, settings=index)
        _git(path, "update-index", "-z", "--index-info", given=entries.encode(), settings=index)
        tree = _git(path, "write-tree", "--missing-ok", settings=index)
    identity = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        if _fails(path, "var", f"GIT_{role}_IDENT")
        for part, value in (("NAME", "refine-replay"), ("EMAIL", "refine-replay@localhost"))
    }
    given = message.encode(errors="replace")
    commit = _git(path, "commit-tree", "--no-gpg-sign", "-p", base, tree, given=given, settings=identity)
    _git(path, "update-ref", "-m", "refine-replay graft", f"refs/heads/{name}", commit, "")
    return commit


def _fails(path: Path, *arguments: str) -> bool:
    try:
        _git(path, *arguments)
    except InputError:
        return True
    return False


def _git(path: Path, *arguments: str, given: bytes = b"", settings: dict[str, str] | None = None) -> str:
    """As if the repository were bare, and with nothing that its configuration could run or fetch."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT_SETTINGS)
    }
    environment |= {"GIT_DIR": str(git_folder(path)), "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    quiet = (f"hooksPath={os.devnull}", "fsmonitor=", "splitIndex=false", "sparseCheckout=false")
    options = [part for setting in quiet for part in ("-c", f"core.{setting}")]
    done = subprocess.run(
        ["git", *options, *arguments], input=given, capture_output=True, env=environment | (settings or {})
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or ["it was stopped"]
        raise InputError(f"git could not make the branch: {said[0].removeprefix('fatal: ')}")
    return done.stdout.decode().strip()
