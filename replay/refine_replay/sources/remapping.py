"""Tell a stored record that is read again under a better mapping from an id that has other content."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from refine_replay.model.format import record_from_event
from refine_replay.model.records import Event
from refine_replay.model.wrapped_files import listed_files, unwrapped
from refine_replay.sources.nested import opened


def is_better_mapped(stored: Event, new: Event, *, is_mapped: bool) -> bool:
    """Whether both hold the same values, and no fewer of them are understood. Only a mapping moves a field."""
    if stored.at != new.at or _values(_content(stored)) != _values(_content(new)):
        return False
    if _values(new.extra).total() > _values(stored.extra).total():
        return False
    old, fields = stored.fields or stored.changes or {}, new.fields or new.changes or {}
    return is_mapped or (
        (stored.changes is None) == (new.changes is None)
        and (stored.parent, stored.restores, stored.model) == (new.parent, new.restores, new.model)
        and all(
            _values({name: old[name]}) == _values({name: fields.get(name)}) for name in old if name != "files"
        )
    )


def _content(event: Event) -> list[Any]:
    record = record_from_event(event)
    return [value for key, value in record.items() if key != "mark" and (key, value) != ("kind", "refine")]


def _values(value: Any) -> Counter[str]:
    return Counter(_leaves(value))


def _leaves(value: Any) -> Iterator[str]:
    """A file counts as its text alone, since reading it drops the keys around that."""
    value = opened(value)
    if isinstance(value, list):
        value = listed_files(value) or {str(number): item for number, item in enumerate(value)}
    elif isinstance(value, Mapping):
        value = unwrapped(value)
    if isinstance(value, Mapping):
        for item in value.values():
            yield from _leaves(item)
    elif value is not None:
        yield str(value)
