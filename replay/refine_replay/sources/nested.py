"""Values deep inside a record, as `--map output.choices[0].message=answer` names them."""

import re
from contextlib import suppress
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.format import plain_key
from refine_replay.model.values import parse_json

ABSENT = object()


def steps_of(path: str) -> list[str]:
    return re.sub(r"\[(-?\d+)\]", r".\1", path).split(".")


def opened(value: Any) -> Any:
    """Exports often hold an object or a list as JSON text."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(InputError):
            return parse_json(value)
    return value


def take(holder: Any, steps: list[str]) -> tuple[Any, Any]:
    """The value at a path, or ABSENT, and a copy of the holder without it, so that code is not kept twice."""
    inside = opened(holder)
    if (
        isinstance(inside, list)
        and re.fullmatch(r"-?\d{1,9}", steps[0])
        and -len(inside) <= int(steps[0]) < len(inside)
    ):
        items = list(inside)
        value, items[int(steps[0])] = (
            take(items[int(steps[0])], steps[1:]) if steps[1:] else (items[int(steps[0])], None)
        )
        return value, holder if value is ABSENT else items
    keys = {plain_key(key): key for key in inside} if isinstance(inside, dict) else {}
    for length in range(len(steps), 0, -1):  # A key may have dots of its own, as a file's name has.
        if (key := keys.get(".".join(steps[:length]))) is not None:
            value, rest = take(inside[key], steps[length:]) if steps[length:] else (inside[key], {})
            if value is not ABSENT:
                return value, {
                    name: rest if name == key else each
                    for name, each in inside.items()
                    if name != key or rest != {}
                }
    return ABSENT, holder
