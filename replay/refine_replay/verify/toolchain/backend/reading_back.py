"""Finding a record in a backend's answer."""

from collections.abc import Iterator, Mapping
from typing import Any

_IDENTIFIERS = ("id", "_id", "uuid", "insertId", "lastID", "lastInsertRowid")


def objects_in(value: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """Outermost first, since an answer may wrap its record, as in `{"data": [...]}`."""
    if isinstance(value, Mapping):
        yield value
    if isinstance(value, Mapping | list) and depth < 6:
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from objects_in(inner, depth + 1)


def identifier_in(answer: Any, *names: str) -> str | int | None:
    """Under one of `names` or a usual name. Some backends answer with nothing else."""
    if type(answer) is int:
        return answer
    found = (each.get(name) for each in objects_in(answer) for name in (*names, *_IDENTIFIERS))
    return next((value for value in found if type(value) in (int, str)), None)


def record_in(answer: Any, sent: Any, identifier: object = None) -> Mapping[str, Any] | None:
    """The object that has most of the values that were sent, and no other identifier."""
    values = {name: value for each in objects_in(sent) for name, value in each.items() if is_plain(value)}
    for each in objects_in(answer):
        agreed = [is_same(each[name], value) for name, value in values.items() if name in each]
        is_another = identifier is not None and not is_same(each.get("id", identifier), identifier)
        if 2 * sum(agreed) > len(agreed) and not is_another:
            return each
    return None


def is_plain(value: Any) -> bool:
    return type(value) in (str, int, float)


def is_same(one: Any, other: Any) -> bool:
    """A database may change a value's type or letter case."""
    return bool(one == other) or str(one).lower() == str(other).lower()
