"""A version's files and their facts."""

from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from refine_replay.model.fields import CORE_FIELDS, Fields, StoredFields, text_of
from refine_replay.syntax.caching import ABSENT, TextCache
from refine_replay.syntax.facts import Facts, facts_of
from refine_replay.syntax.languages import family_of, language_of

T = TypeVar("T")

# A summary is a small part of the text that it counts as, and does not hold on to it.
_summaries = TextCache(100_000_000)


class Project:
    def __init__(self, fields: Fields, other_side: Fields | None = None) -> None:
        """`is_lone_file`: one file, given without the folder that it came from, on both sides of an edit."""
        self.fields = fields
        self.is_lone_file = all(
            len(side) == 1 and not any("/" in name or name in CORE_FIELDS for name in side)
            for side in (fields, other_side or fields)
        )
        self._derived: dict[Hashable, Any] = {}
        self._paths = fields.refs if isinstance(fields, StoredFields) else fields

    def __contains__(self, field: str) -> bool:
        """Also true of a file whose content was omitted."""
        return field in self._paths

    def text(self, field: str) -> str:
        """Empty if the field is absent, omitted or not text."""
        return text_of(self.fields, field)

    def facts(self, field: str) -> Facts:
        return facts_of(field, self.text(field))

    def summary(self, summarise: Callable[[Facts], T], field: str) -> T:
        """`summarise(facts)`, remembered for far longer than facts are. A stored text is not loaded again.

        For what is asked of every file of a project. `summarise` is a pure, module-level function, and its
        result is small and never changed.
        """
        key: Hashable
        if self._paths is not self.fields:
            key = (summarise, field, self.fields.load, self._paths.get(field))  # type: ignore[attr-defined]
        else:
            text = self.text(field)
            key = (summarise, language_of(field), len(text), hash(text))
        found: T = _summaries.get(key)
        if found is ABSENT:
            facts = self.facts(field)
            _summaries.put(key, found := summarise(facts), len(facts.text))
        return found

    def derived(self, compute: Callable[..., T], *args: Hashable) -> T:
        """`compute(project, *args)`, worked out once for this version."""
        found: T = self._derived.get((compute, args), ABSENT)
        if found is ABSENT:
            found = self._derived[compute, args] = compute(self, *args)
        return found

    def of_paths(self, compute: Callable[..., T], *args: Hashable) -> T:
        """`derived`, for what the names of the files alone decide. Versions with the same names share it."""
        return self._layout.derived(compute, *args)

    @cached_property
    def _layout(self) -> "Project":
        return _layout_of(tuple(self._paths))

    @property
    def folders(self) -> set[str]:
        return self.of_paths(_folders)

    def in_family(self, *families: str) -> list[str]:
        return self.of_paths(_in_family, *families)

    def named(self, *names: str) -> list[str]:
        """The files with one of these names, in any folder."""
        return self.of_paths(_named, *names)

    def nearest(self, field: str, *names: str) -> str | None:
        """The file with one of these names in the field's folder, or else in the closest one above."""
        folder = field
        while folder:
            folder = folder.rpartition("/")[0]
            for name in names:
                if (path := f"{folder}/{name}" if folder else name) in self._paths:
                    return path
        return None


@lru_cache(maxsize=4)
def _layout_of(paths: tuple[str, ...]) -> Project:
    return Project(dict.fromkeys(paths))


def _folders(project: Project) -> set[str]:
    found: set[str] = set()
    for path in project.fields:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def _in_family(project: Project, *families: str) -> list[str]:
    return sorted(field for field in project.fields if family_of(field) in families)


def _named(project: Project, *names: str) -> list[str]:
    endings = tuple(f"/{name}" for name in names)
    return sorted(field for field in project.fields if field in names or field.endswith(endings))
