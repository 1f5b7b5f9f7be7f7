"""Which commits are restores and saves, going by their trees and by the marks that app builders leave."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress

from refine_replay.model.records import Kind
from refine_replay.sources.git_objects import Change, Commit, Repository
from refine_replay.sources.paths import is_left_out, why_not_read

# Raise it with any change to what a commit is taken for: the next import then corrects the stored commits.
REVISION = 2

_RESTORE = re.compile(
    r"\A(?:Reverted to commit |Restored to ')([0-9a-f]{7,64})\b"
    r"|\A(?:\[dyad\] )?Reverted all changes back to version ([0-9a-f]{7,64})\b"
    r"|\AReverted to edit ([\w-]+)"
    r"|^Replit-Restored-To: *([0-9a-f]{7,64})",
    re.MULTILINE,
)
_EDIT_ID = re.compile(r"^X-Lovable-Edit-ID: *([\w-]+)", re.MULTILINE)
_SAVES = ("Visual edit in Lovable", "Code edited in Lovable Code Editor")
_GOING_BACK = re.compile(r"\b(?:revert|restor|undo|undid|roll\w* ?back)", re.IGNORECASE)
_SHORTEST_HASH = 7
_FEWEST_BYTES_LOST = 200


def kinds_of(commits: Sequence[Commit], repository: Repository) -> list[tuple[Kind, str | None]]:
    """For each commit, oldest first: its kind and, for a restore, the commit that it went back to.

    A restore is never judged, so a commit that throws most of the app away is one only on two signs: its message
    says so, and its tree is an earlier one.
    """
    kinds: list[tuple[Kind, str | None]] = []
    doubts: dict[int, tuple[str, str]] = {}
    earlier = _Earlier()
    for position, commit in enumerate(commits):
        previous = commits[max(position - 1, 0)]
        twin = earlier.by_tree.get(commit.tree)
        if marker := _RESTORE.search(commit.message):
            target = earlier.restored_by(commit, next(filter(None, marker.groups())))
            kinds.append(("restore", target.id if target else None))
            if not twin:
                doubts[position] = ((target or previous).tree, commit.tree)
        elif commit.message.startswith(_SAVES):
            kinds.append(("save", None))
        elif twin and commit.tree != previous.tree:
            kinds.append(("restore", twin.id))
            if not _GOING_BACK.search(commit.message):
                doubts[position] = (previous.tree, commit.tree)
        else:
            kinds.append(("refine", None))
        earlier.add(commit)
    losses = _lose_most(repository, commits[0].tree, list(doubts.values()))
    for position in compress(doubts, losses):
        kinds[position] = ("refine", None)
    return kinds


def _lose_most(repository: Repository, first_tree: str, pairs: list[tuple[str, str]]) -> list[bool]:
    """Whether each second tree lacks most of the first's source, leaving aside a scaffold that nobody has touched."""
    if not pairs:
        return []
    is_source = cache(lambda path: not (is_left_out(path) or why_not_read(path)))
    compared = [pair for before, after in pairs for pair in ((before, after), (first_tree, before))]
    steps = [[change for change in step if is_source(change.path)] for step in repository.changes(compared)]
    sizes = repository.sizes({blob for step in steps for change in step for blob in change[2:]})

    def is_most(undone: list[Change], written: list[Change]) -> bool:
        before = {change.path: change.blob for change in written}
        before |= {change.path: change.old_blob for change in undone}
        lost = sum(sizes.get(change.old_blob, 0) - sizes.get(change.blob, 0) for change in undone)
        return lost > max(_FEWEST_BYTES_LOST, sum(sizes.get(blob, 0) for blob in before.values()) / 2)

    return list(map(is_most, steps[::2], steps[1::2]))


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

    def restored_by(self, restore: Commit, name: str) -> Commit | None:
        """An equal tree is surer than a name: the named commit may lie off the first-parent line."""
        hashed = (
            commit for commit in self._by_hash.get(name[:_SHORTEST_HASH], ()) if commit.id.startswith(name)
        )
        named = next(hashed, self._by_edit.get(name))
        if named and named.tree == restore.tree:
            return named
        quoted_subject = restore.message.partition("\n")[0].partition(': "')[2].removesuffix('"')
        quoted = self._by_subject.get(quoted_subject) if quoted_subject else None
        return self.by_tree.get(restore.tree) or named or quoted
