"""Which commits are restores and saves, going by their trees and by the marks that app builders leave."""

import re
from collections.abc import Iterable, Iterator

from refine_replay.model.records import Kind
from refine_replay.sources.git_objects import Commit

_RESTORE = re.compile(
    r"\A(?:Reverted to commit |Restored to ')([0-9a-f]{7,64})\b"
    r"|\A(?:\[dyad\] )?Reverted all changes back to version ([0-9a-f]{7,64})\b"
    r"|\AReverted to edit ([\w-]+)"
    r"|^Replit-Restored-To: *([0-9a-f]{7,64})",
    re.MULTILINE,
)
_EDIT_ID = re.compile(r"^X-Lovable-Edit-ID: *([\w-]+)", re.MULTILINE)
_SAVES = ("Visual edit in Lovable", "Code edited in Lovable Code Editor")
_SHORTEST_HASH = 7


def kinds_of(commits: Iterable[Commit]) -> Iterator[tuple[Kind, str | None]]:
    """For each commit, oldest first: its kind and, for a restore, the commit that it went back to."""
    earlier = _Earlier()
    previous_tree = None
    for commit in commits:
        if marker := _RESTORE.search(commit.message):
            yield "restore", earlier.restored_by(commit, next(filter(None, marker.groups())))
        elif commit.message.startswith(_SAVES):
            yield "save", None
        elif commit.tree != previous_tree and commit.tree in earlier.by_tree:
            yield "restore", earlier.by_tree[commit.tree].id
        else:
            yield "refine", None
        earlier.add(commit)
        previous_tree = commit.tree


class _Earlier:
    """The commits so far, by each way in which a restore can point at one."""

    def __init__(self) -> None:
        self.by_tree: dict[str, Commit] = {}
        self._by_hash: dict[str, list[Commit]] = {}
        self._by_edit: dict[str, Commit] = {}
        self._by_subject: dict[str, Commit] = {}

    def add(self, commit: Commit) -> None:
        self.by_tree[commit.tree] = commit
        self._by_hash.setdefault(commit.id[:_SHORTEST_HASH], []).append(commit)
        self._by_subject[commit.message.partition("\n")[0]] = commit
        if edit := _EDIT_ID.search(commit.message):
            self._by_edit[edit[1]] = commit

    def restored_by(self, restore: Commit, name: str) -> str | None:
        """An equal tree is surer than a name: the named commit may lie off the first-parent line."""
        hashed = (
            commit for commit in self._by_hash.get(name[:_SHORTEST_HASH], ()) if commit.id.startswith(name)
        )
        named = next(hashed, self._by_edit.get(name))
        if named and named.tree == restore.tree:
            return named.id
        quoted_subject = restore.message.partition("\n")[0].partition(': "')[2].removesuffix('"')
        target = (
            self.by_tree.get(restore.tree)
            or named
            or (quoted_subject and self._by_subject.get(quoted_subject))
        )
        return target.id if target else None
