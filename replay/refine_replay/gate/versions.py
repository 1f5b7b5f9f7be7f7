"""A repository's commits, index and working tree as versions. A file is read only when a check asks for it."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from itertools import count
from typing import Any, Self, TypeAlias

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.fields import StoredFields, omitted
from refine_replay.sources.folders import file_value
from refine_replay.sources.paths import SYMBOLIC_LINK, TOO_LARGE, field_value, is_left_out, why_not_read
from refine_replay.sources.work_trees import Question, WorkTree
from refine_replay.syntax.paths import stem_of

# Where the content of each path is: "MODE BLOB", or on the disk.
Listing: TypeAlias = dict[str, str]
ON_DISK = "disk"
_HELD = "held"
_FILES_WORTH_A_SEARCH = 100
_MOST_WORDS = 200
_NOT_FILES = {"120000": SYMBOLIC_LINK, "160000": "submodule"}
# Left out in any case, and slow to walk where no ignore file names them.
_NOT_WALKED = ("--exclude=node_modules", "--exclude=.venv", "--exclude=venv")
_INDEX = ("ls-files", "-z", "--stage")
_UNSTAGED = ("ls-files", "-z", "--modified", "--others", "--exclude-standard", *_NOT_WALKED)
_COMMIT = ("ls-tree", "-z", "-r", "--full-tree")
# Git searches the files on disk many times faster than it unpacks their stored copies.
_SEARCH = ("grep", "-z", "--files-without-match", "--no-color", "--fixed-strings")


class Versions:
    """The versions of one instance share their keys, so that they are compared unread."""

    def __init__(self, tree: WorkTree) -> None:
        self.tree = tree
        self._keys: dict[tuple[str, str], int] = {}
        self._places: list[tuple[str, str]] = []
        self._values: dict[int, Any] = {}
        self._reader: subprocess.Popen[bytes] | None = None
        self._first: tuple[Listing, dict[str, int]] | None = None
        self._asked: dict[tuple[str, ...], Question] = {}
        self._words_ahead: Set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._reader:
            self._reader.communicate()
        for question in self._asked.values():
            question.withdraw()

    def list_ahead(self, commit: str | None) -> None:
        """Has git list the working tree, the index and the commit side by side."""
        for arguments in (_UNSTAGED, _INDEX, *([(*_COMMIT, commit)] if commit else [])):
            self._asked[arguments] = Question(self.tree, *arguments)

    def search_ahead(self, changed: Iterable[str]) -> None:
        """The checks may ask which files import these. Git looks for their names while the checks load."""
        words = set(map(stem_of, changed)) - {""}
        if arguments := self._search_for(words):
            self._words_ahead, self._asked[arguments] = words, Question(self.tree, *arguments)

    def of_commit(self, commit: str | None) -> StoredFields:
        """None is the nothing before a first commit."""
        entries = self._listing(*_COMMIT, commit) if commit else []
        split = (entry.partition("\t") for entry in entries)
        return self.version({path: f"{facts[:6]} {facts.rpartition(' ')[2]}" for facts, _, path in split})

    @cached_property
    def index(self) -> Listing:
        split = [entry.partition("\t") for entry in self._listing(*_INDEX)]
        # A file with a conflict that is still open has several entries, none of which is its content.
        return {path: facts[:-2] if facts.endswith(" 0") else ON_DISK for facts, _, path in split}

    @cached_property
    def working_tree(self) -> Listing:
        listing = self.index.copy()
        for path in self._listing(*_UNSTAGED):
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

    def _listing(self, *arguments: str) -> list[str]:
        return (self._asked.pop(arguments, None) or Question(self.tree, *arguments)).entries()

    def _search_for(self, words: Set[str]) -> tuple[str, ...]:
        if "" in words or not 0 < len(words) <= _MOST_WORDS or len(self._places) < _FILES_WORTH_A_SEARCH:
            return ()
        return *_SEARCH, *(f"-e{word}" for word in sorted(words))

    def _lacking(self, words: Set[str]) -> Set[int]:
        """A search for more words answers too, unless one of them is so common that it leaves many files."""
        lacking = self._without(self._words_ahead) if words <= self._words_ahead else set()
        return lacking if len(self._places) - len(lacking) < _FILES_WORTH_A_SEARCH else self._without(words)

    def _without(self, words: Set[str]) -> set[int]:
        try:
            paths = set(self._listing(*arguments) if (arguments := self._search_for(words)) else ())
        except InputError:  # Every file has a match, or there is no working tree.
            return set()
        on_disk = self.working_tree if paths else {}
        return {
            key
            for key, (path, place) in enumerate(self._places)
            if path in paths and on_disk.get(path) == place != ON_DISK
        }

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
        reader = self._reader = self._reader or self.tree.start(
            "cat-file", "--batch", stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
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
