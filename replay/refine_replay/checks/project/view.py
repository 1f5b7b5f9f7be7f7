"""A version's files, with facts about each text worked out once for all versions that share it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from refine_replay.checks.languages import Language, language_of
from refine_replay.model.fields import CORE_FIELDS, Fields, StoredFields, text_of
from refine_replay.syntax.caching import ABSENT, TextCache

if TYPE_CHECKING:
    from refine_replay.checks.project.modules import Import, Module, Target

T = TypeVar("T")

# A fact is a small part of the text that it counts as, and does not hold on to it.
_facts = TextCache(100_000_000)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


class LineCounter:
    """`line_at` for many offsets of one text, in linear time if they come in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset) - self._text.count(
            "\n", offset, self._offset
        )
        self._offset = offset
        return self._line


class Project:
    def __init__(self, fields: Fields, other_side: Fields | None = None) -> None:
        """`is_lone_file`: one file, given without the folder that it came from, on both sides of an edit."""
        self.fields = fields
        self.is_lone_file = all(
            len(side) == 1 and not any("/" in name or name in CORE_FIELDS for name in side)
            for side in (fields, other_side or fields)
        )
        self._derived: dict[Hashable, Any] = {}

    def __contains__(self, field: str) -> bool:
        """Also true of a file whose content was omitted."""
        return field in self.fields

    def text(self, field: str) -> str:
        """Empty if the field is absent, omitted or not text."""
        return text_of(self.fields, field)

    @cached_property
    def folders(self) -> set[str]:
        found: set[str] = set()
        for path in self.fields:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return found

    def in_language(self, *languages: Language) -> list[str]:
        return sorted(field for field in self.fields if language_of(field) in languages)

    def named(self, *names: str) -> list[str]:
        """The files with one of these names, in any folder."""
        endings = tuple(f"/{name}" for name in names)
        return sorted(field for field in self.fields if field in names or field.endswith(endings))

    def nearest(self, field: str, *names: str) -> str | None:
        """The file with one of these names in the field's folder, or else in the closest one above."""
        folder = field
        while folder:
            folder = folder.rpartition("/")[0]
            for name in names:
                if (path := f"{folder}/{name}" if folder else name) in self.fields:
                    return path
        return None

    def fact(self, analyse: Callable[[str, str], T], field: str) -> T:
        """`analyse(field, text)`, remembered across versions; a stored text is not read a second time.

        `analyse` is a pure, module-level function, and its result is small and never changed.
        """
        key: Hashable
        if isinstance(self.fields, StoredFields):
            key = (analyse, field, self.fields.load, self.fields.refs.get(field))
        else:
            text = self.text(field)
            key = (analyse, field, len(text), hash(text))
        if (found := _facts.get(key)) is ABSENT:
            text = self.text(field)
            found = analyse(field, text)
            _facts.put(key, found, len(text))
        return cast(T, found)

    def derived(self, compute: Callable[..., T], *args: Hashable) -> T:
        """`compute(project, *args)`, worked out once for this version."""
        key = (compute, args)
        if key not in self._derived:
            self._derived[key] = compute(self, *args)
        return cast(T, self._derived[key])

    def module(self, field: str) -> "Module":
        """What a script, a Python file or a page imports and exports."""
        from refine_replay.checks.project.modules import read_module

        return self.fact(read_module, field)

    def resolve(self, field: str, imported: "Import") -> "Target":
        """Where an import that stands in `field` leads."""
        if language_of(field) != "python":
            from refine_replay.checks.project.script_paths import resolve
        else:
            from refine_replay.checks.project.python_paths import resolve
        return resolve(self, field, imported)
