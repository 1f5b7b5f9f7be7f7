"""A version of an app is a mapping from field names to JSON values; code is the values that are text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import Any, TypeAlias

from refine_replay.errors import InputError

Fields: TypeAlias = Mapping[str, Any]
# A piece of a file as an edit found it, and as it left it.
Part: TypeAlias = tuple[str, str]

SENTINEL = "@@REFINE_UNCHANGED@@"
CORE_FIELDS = ("html", "css", "js")
# A version with this field is only the part of an app that a log shows.
OTHER_FILES = "(other files)"
# How the name of a file starts that an agent edited outside its project.
OUTSIDE = "(outside)/"
_OMITTED = "$omitted"
_ABSENT = object()


class StoredFields(Mapping[str, Any]):
    """A version whose values are read only when asked for. Equal `refs` mean equal values.

    `lacking` gives refs whose texts hold none of some words, as far as their store can tell without loading them.
    """

    __slots__ = ("lacking", "load", "refs")

    def __init__(
        self,
        refs: Mapping[str, int],
        load: Callable[[int], Any],
        lacking: Callable[[Set[str]], Set[int]] | None = None,
    ) -> None:
        self.refs = refs
        self.load = load
        self.lacking = lacking

    def __getitem__(self, name: str) -> Any:
        return self.load(self.refs[name])

    def __contains__(self, name: object) -> bool:
        return name in self.refs

    def __iter__(self) -> Iterator[str]:
        return iter(self.refs)

    def __len__(self) -> int:
        return len(self.refs)


def may_hold(fields: Fields, names: list[str], words: Set[str]) -> list[str]:
    """Those of `names` that are worth reading in a search for any of `words`."""
    if not (isinstance(fields, StoredFields) and fields.lacking):
        return names
    lacking = fields.lacking(words)
    return [name for name in names if fields.refs[name] not in lacking]


def require_fields(what: str, fields: object) -> None:
    if not isinstance(fields, Mapping) or not all(isinstance(name, str) for name in fields):
        raise InputError(f"{what} must map field names to their values, such as {{'js': '...'}}")


def changed_fields(before: Fields, after: Fields) -> list[str]:
    """The names that were added, removed or altered, in order. Stored versions are compared unread."""
    if isinstance(before, StoredFields) and isinstance(after, StoredFields) and before.load == after.load:
        return sorted({name for name, _ in before.refs.items() ^ after.refs.items()})
    altered = [name for name, value in before.items() if after.get(name, _ABSENT) != value]
    return sorted([*altered, *(name for name in after if name not in before)])


def equal_fields(fields: Fields, name: str) -> list[str]:
    """The other fields that have this one's value. A stored version is searched unread."""
    values = fields.refs if isinstance(fields, StoredFields) else fields
    return [other for other, value in values.items() if other != name and value == values[name]]


def text_of(fields: Fields, name: str) -> str:
    """A field's text; empty if it is absent or holds another kind of value."""
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def with_core_names(fields: dict[str, Any]) -> dict[str, Any]:
    """`JS` is `js`, unless there is a `js` beside it. Any other name keeps its letter case."""
    spellings = {name.lower(): name for name in fields if len(name) < 5 and name.lower() in CORE_FIELDS}
    renames = {name: core for core, name in spellings.items() if core not in fields}
    return {renames.get(name, name): value for name, value in fields.items()} if renames else fields


def resolve_sentinels(fields: Fields, base: Fields) -> dict[str, Any]:
    """Replace each sentinel with that field of the base. One that the base lacks leaves no field."""
    return {
        name: base[name] if value == SENTINEL else value
        for name, value in fields.items()
        if value != SENTINEL or name in base
    }


def omitted(why: str, identity: str = "") -> dict[str, str]:
    """The value of a file whose path is recorded and whose content is not: a bundle, lock file or binary."""
    return {_OMITTED: why, "id": identity}


UNKNOWN_CODE = omitted("a sentinel with no anchor")


def omitted_because(value: Any) -> str | None:
    return str(value[_OMITTED]) if isinstance(value, dict) and _OMITTED in value else None


def seen_in_part(parts: Iterable[Part]) -> dict[str, Any]:
    """The value of a file whose whole text is unknown, with what the edit that left it shows of it."""
    return {**omitted("its whole text is unknown"), "parts": [list(part) for part in parts]}


def is_seen_in_part(value: Any) -> bool:
    return isinstance(value, dict) and _OMITTED in value and isinstance(value.get("parts"), list)


def parts_of(value: Any) -> list[Part]:
    pairs = [part for part in value["parts"] if isinstance(part, list)] if is_seen_in_part(value) else []
    return [(part[0], part[1]) for part in pairs if list(map(type, part)) == [str, str]]


def output_for(base: Fields, version: Fields, scope: Iterable[str] = ()) -> dict[str, Any]:
    """The output that, merged into the base, gives the version."""
    unchanged = {name: SENTINEL for name in (*CORE_FIELDS, *scope) if name in version}
    return unchanged | {name: version.get(name) for name in changed_fields(base, version)}
