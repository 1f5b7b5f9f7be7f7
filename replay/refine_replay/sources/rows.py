"""From a record as its source has it to an event: renamed keys, and fields in columns of their own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any, TypeAlias

from refine_replay.errors import InputError
from refine_replay.model.fields import CORE_FIELDS, with_core_names
from refine_replay.model.format import EVENT_KEYS, event_from_record, plain_key
from refine_replay.model.records import Attempt, Event
from refine_replay.model.times import parse_time
from refine_replay.model.values import first_repeated, unpacked
from refine_replay.model.wrapped_files import listed_files, unwrapped
from refine_replay.sources.nested import ABSENT, opened, steps_of, take
from refine_replay.sources.options import FIELD_PREFIX, ImportOptions
from refine_replay.sources.stray_code import Stray, stray_code

# Where a record stands, such as "line 7", and the record, or why it could not be read.
Row: TypeAlias = tuple[str, Any]


class Columns:
    """Gives each key of a source the name that it has in the history format."""

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._renames = {plain_key(theirs): ours for theirs, ours in options.renames.items()}
        self._paths = {path: steps for path in self._renames if len(steps := steps_of(path)) > 1}
        self._is_plain = not (options.renames or options.app or options.date_order)
        self.names = lru_cache(maxsize=256)(self._names)
        self._is_in_shape = lru_cache(maxsize=256)(self._needs_no_shaping)
        self._unused_renames = set(self._renames)
        self._has_other_apps = False
        self._not_code = {*options.not_code, *options.renames.values()}
        self._strays: dict[str, Stray] = {}

    def event(self, record: object) -> Event:
        event = self._with_plain_files(self._event(record))
        if should_have_code(event):
            for stray in stray_code(event, self._not_code):
                if stray.is_certain and event.brings_code:
                    raise InputError(str(stray))
                self._strays.setdefault(stray.path, stray)
        return event

    def _with_plain_files(self, event: Event) -> Event:
        is_partial = self._options.changed_only and event.kind != "restore"
        if event.extra and not event.brings_code and event.kind not in ("chat", "clear"):
            key = next((key for key in event.extra if plain_key(key) == "files"), "")
            if files := listed_files(opened(event.extra.get(key)), null_deletes=is_partial):
                extra = {name: value for name, value in event.extra.items() if name != key}
                event = replace(event, fields=with_core_names(files), extra=extra)
        if event.fields and (fields := unwrapped(event.fields, null_deletes=is_partial)) is not event.fields:
            event = replace(event, fields=fields)
        if event.changes:
            event = replace(event, changes=unwrapped(event.changes, null_deletes=True))
        if event.attempts:
            event = replace(event, attempts=tuple(map(_with_plain_output, event.attempts)))
        return (
            replace(event, fields=None, changes=event.fields)
            if is_partial and event.fields is not None
            else event
        )

    def _event(self, record: object) -> Event:
        if not isinstance(record, dict) or (
            self._is_plain and self._is_in_shape(tuple(record)) and not _has_list(record.get("fields"))
        ):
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
        yield from map(str, islice(self._strays.values(), 3))
        if self._has_other_apps:
            yield "records that name their own app keep it; --app is for those that name none"

    def offered(self, keys: Iterable[str]) -> set[str]:
        """The names that these keys give, or may give from inside their values."""
        plain = set(map(plain_key, keys))
        return {
            *map(self.name, plain),
            *(self.name(path) for path, steps in self._paths.items() if steps[0] in plain),
        }

    def renamed(self, record: dict[str, Any]) -> dict[str, Any]:
        lifted = {}
        for path, steps in self._paths.items():
            value, record = take(record, steps)
            if value is not ABSENT:
                lifted[path] = value
        record = record | lifted if lifted else record
        renamed = dict(zip(self.names(tuple(record)), record.values(), strict=True))
        if self._options.app and renamed.get("app") in (None, ""):
            renamed["app"] = self._options.app
        return renamed

    def shaped(self, record: dict[str, Any], holder: str) -> dict[str, Any]:
        """The record under our keys, with the columns that are fields gathered under `holder`."""
        shaped = self.renamed(record)
        if holder == "fields" and _has_list(shaped.get(holder)):
            is_partial = self._options.changed_only
            given_list = opened(shaped[holder])
            files = listed_files(given_list, null_deletes=is_partial)
            shaped[holder] = {} if given_list == [] else files or shaped[holder]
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


def should_have_code(event: Event) -> bool:
    return event.status == "published" and event.kind in ("generate", "refine", "save")


def _has_list(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, str) and value.startswith("["))


def _with_plain_output(attempt: Attempt) -> Attempt:
    return replace(attempt, output=unwrapped(attempt.output)) if isinstance(attempt.output, dict) else attempt


def is_field_column(key: str) -> bool:
    return key in CORE_FIELDS or key.startswith(FIELD_PREFIX)
