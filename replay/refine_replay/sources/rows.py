"""From a record as its source has it to an event: renamed keys, and fields in columns of their own."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from refine_replay.errors import InputError
from refine_replay.model.fields import CORE_FIELDS
from refine_replay.model.format import EVENT_KEYS, event_from_record, plain_key
from refine_replay.model.records import Event
from refine_replay.model.times import parse_time
from refine_replay.model.values import unpacked
from refine_replay.sources.options import FIELD_PREFIX, ImportOptions

# Where a record stands, such as "line 7", and the record, or why it could not be read.
Row: TypeAlias = tuple[str, Any]


class Columns:
    """Gives each key of a source the name that it has in the history format."""

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._renames = {plain_key(theirs): ours for theirs, ours in options.renames.items()}
        self._is_plain = not (options.renames or options.app or options.date_order)
        self.names = lru_cache(maxsize=256)(self._names)
        self._is_in_shape = lru_cache(maxsize=256)(self._needs_no_shaping)
        self._unused_renames = set(self._renames)
        self._has_other_apps = False

    def event(self, record: object) -> Event:
        if not isinstance(record, dict) or (self._is_plain and self._is_in_shape(tuple(record))):
            return event_from_record(record)
        shaped = self.shaped(record, "fields")
        if self._options.date_order and shaped.get("at") is not None:
            shaped["at"] = parse_time(shaped["at"], self._options.date_order)
        event = event_from_record(shaped)
        self._has_other_apps |= self._options.app not in (None, event.app)
        return event

    def doubts(self) -> Iterator[str]:
        """The options that did not do what they seem to ask, once all records are read."""
        for key in sorted(self._unused_renames):
            yield f"--map names the key {key}, which no record has"
        if self._has_other_apps:
            yield "records that name their own app keep it; --app is for those that name none"

    def renamed(self, record: dict[str, Any]) -> dict[str, Any]:
        renamed = dict(zip(self.names(tuple(record)), record.values(), strict=True))
        if self._options.app and renamed.get("app") in (None, ""):
            renamed["app"] = self._options.app
        return renamed

    def shaped(self, record: dict[str, Any], holder: str) -> dict[str, Any]:
        """The record under our keys, with the columns that are fields gathered under `holder`."""
        shaped = self.renamed(record)
        columns = [key for key in shaped if is_field_column(key)]
        given = {key: shaped.pop(key) for key in columns}
        if any(value is not None for value in given.values()):
            fields = unpacked(holder, shaped.get(holder)) or {}
            if not isinstance(fields, dict):
                return shaped | given
            for key, value in given.items():
                if value is not None and fields.setdefault(key.removeprefix(FIELD_PREFIX), value) != value:
                    raise InputError(f"`{key}` differs from the same field in `{holder}`")
            shaped[holder] = fields
        return shaped

    def name(self, key: str) -> str:
        key = self._renames.get(plain_key(key), key)
        plain = plain_key(key)
        return plain if plain in EVENT_KEYS or plain in CORE_FIELDS else key

    def _needs_no_shaping(self, keys: tuple[str, ...]) -> bool:
        return self.names(keys) == list(keys) and not any(map(is_field_column, keys))

    def _names(self, keys: tuple[str, ...]) -> list[str]:
        plain = [plain_key(key) for key in keys]
        self._unused_renames.difference_update(plain)
        taken = {self.name(key) for key in plain if key in self._renames}
        # A renamed column displaces the one that had its name, which is kept beside it.
        names = [
            f"source_{key}" if self.name(key) in taken and simple not in self._renames else self.name(key)
            for key, simple in zip(keys, plain, strict=True)
        ]
        if twice := first_repeated(names):
            raise InputError(f"`{twice}` is given twice, in different spellings")
        return names


def is_field_column(key: str) -> bool:
    return key in CORE_FIELDS or key.startswith(FIELD_PREFIX)


def first_repeated(names: Iterable[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None
