"""A repository's commits, index and working tree as versions. A file is read only when a check asks for it."""

import os
import subprocess
from collections.abc import Mapping, Set
from itertools import count
from typing import Any, Self, TypeAlias

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.fields import StoredFields, omitted
from refine_replay.sources.folders import file_value
from refine_replay.sources.paths import SYMBOLIC_LINK, TOO_LARGE, field_value, is_left_out, why_not_read
from refine_replay.sources.work_trees import WorkTree

# Where the content of each path is: "MODE BLOB", or on the disk.
Listing: TypeAlias = dict[str, str]
ON_DISK = "disk"
_HELD = "held"
_FILES_WORTH_A_SEARCH = 100
_MOST_WORDS = 200
_NOT_FILES = {"120000": SYMBOLIC_LINK, "160000": "submodule"}
# Left out in any case, and slow to walk where no ignore file names them.
_NOT_WALKED = ("--exclude=node_modules", "--exclude=.venv", "--exclude=venv")


class Versions:
    """The versions of one instance share their keys, so that they are compared unread."""

    def __init__(self, tree: WorkTree) -> None:
        self.tree = tree
        self._keys: dict[tuple[str, str], int] = {}
        self._places: list[tuple[str, str]] = []
        self._values: dict[int, Any] = {}
        self._reader: subprocess.Popen[bytes] | None = None
        self._first: tuple[Listing, dict[str, int]] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._reader:
            self._reader.communicate()

    def of_commit(self, commit: str | None) -> StoredFields:
        """None is the nothing before a first commit."""
        entries = self.tree.listing("ls-tree", "-r", "--full-tree", commit) if commit else []
        split = (entry.partition("\t") for entry in entries)
        return self.version({path: f"{facts[:6]} {facts.rpartition(' ')[2]}" for facts, _, path in split})

    def index(self) -> Listing:
        split = [entry.partition("\t") for entry in self.tree.listing("ls-files", "--stage")]
        # A file with a conflict that is still open has several entries, none of which is its content.
        return {path: facts[:-2] if facts.endswith(" 0") else ON_DISK for facts, _, path in split}

    def working_tree(self) -> Listing:
        listing = self.index()
        asked = ("--modified", "--others", "--exclude-standard")
        for path in self.tree.listing("ls-files", *asked, *_NOT_WALKED):
            place = os.path.join(self.tree.top, path)
            if os.path.isfile(place) or os.path.islink(place):
                listing[path] = ON_DISK
            elif not listing.get(path, "").startswith("160000"):
                listing.pop(path, None)
        return listing

    def version(
        self, listing: Listing, *, held: Mapping[str, Any] | None = None, like: StoredFields | None = None
    ) -> StoredFields:
        """`held` has values that were read earlier. A file on disk that equals the one in `like` is unchanged."""
        if self._first is None:
            self._places = list(listing.items())
            self._first = listing, _without_dependencies(dict(zip(listing, count(), strict=False)))
        # Versions are nearly alike, so each is made from the first.
        first, refs = self._first[0], self._first[1].copy()
        for path, _ in first.items() - listing.items():
            refs.pop(path, None)
        differing = sorted(listing.items() - first.items())
        refs |= _without_dependencies({path: self._key(path, place) for path, place in differing})
        for path, value in (held or {}).items():
            refs[path] = self._key(path, _HELD)
            self._values[refs[path]] = value
        for path, place in differing:
            if place == ON_DISK and like and path in like and like[path] == self._load(refs[path]):
                refs[path] = like.refs[path]
        return StoredFields(refs, self._load, self._lacking)

    def _lacking(self, words: Set[str]) -> Set[int]:
        """Git searches the index several times faster than its files can be handed over one by one."""
        if "" in words or len(words) > _MOST_WORDS or len(self._places) < _FILES_WORTH_A_SEARCH:
            return set()
        asked = ("--cached", "--files-without-match", "--no-color", "--fixed-strings")
        try:
            paths = self.tree.listing("grep", *asked, *(f"-e{word}" for word in words))
        except InputError:  # Every file has a match, or there is no index.
            return set()
        index = self.index()
        places = {(path, index[path]) for path in paths if index.get(path, ON_DISK) != ON_DISK}
        return {key for key, place in enumerate(self._places) if place in places}

    def _key(self, path: str, place: str) -> int:
        key = self._keys.setdefault((path, place), len(self._places))
        if key == len(self._places):
            self._places.append((path, place))
        return key

    def _load(self, key: int) -> Any:
        if key not in self._values:
            self._values[key] = self._read(*self._places[key])
        return self._values[key]

    def _read(self, path: str, place: str) -> Any:
        if place == ON_DISK:
            return file_value(os.path.join(self.tree.top, path), path)
        mode, blob = place.split()
        if why := _NOT_FILES.get(mode) or why_not_read(path):
            return omitted(why, blob)
        reader = self._reader = self._reader or self.tree.start("cat-file", "--batch", stdin=subprocess.PIPE)
        assert reader.stdin and reader.stdout
        os.write(reader.stdin.fileno(), f"{blob}\n".encode())
        size = reader.stdout.readline().rpartition(b" ")[2].strip()
        if size == b"missing":
            return omitted("absent from this clone", blob)
        if not size.isdigit():
            raise InputError(f"git cannot read {path} in {self.tree.top}")
        if int(size) <= limits.FIELD_CHARACTERS:
            return field_value(reader.stdout.read(int(size) + 1)[:-1], blob)
        for left in range(int(size) + 1, 0, -limits.MEBIBYTE):
            reader.stdout.read(min(left, limits.MEBIBYTE))
        return omitted(TOO_LARGE, blob)


def _without_dependencies(refs: dict[str, int]) -> dict[str, int]:
    folders = {path.rpartition("/")[0] for path in refs}
    left_out = {folder for folder in folders if is_left_out(f"{folder}/")}
    return (
        {path: refs[path] for path in refs if path.rpartition("/")[0] not in left_out} if left_out else refs
    )
