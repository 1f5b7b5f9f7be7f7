"""The values of a record: each is read from the spellings that exports give it, or refused by name."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from refine_replay import limits
from refine_replay.errors import InputError

_Choice = TypeVar("_Choice", bound=str)
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", ""), False
)
_POSTGRES_ARRAY = re.compile(r'\{(?:"(?:[^"\\]|\\.)*+"|[^\s{}"])*+\}', re.DOTALL)
_ARRAY_MEMBER = re.compile(r'"((?:[^"\\]|\\.)*+)"|([^,"]++)', re.DOTALL)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_TYPE_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}

# Data frames write a missing value as NaN.
DECODER = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else float(word))


def parse_json(text: str) -> Any:
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(why_not_json(error)) from None


def why_not_json(error: ValueError | RecursionError) -> str:
    if isinstance(error, RecursionError):
        return limits.TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return "the JSON holds a number with too many digits"
    line = f"line {error.lineno}, " if 1 < error.lineno <= error.doc.rstrip().count("\n") + 1 else ""
    return f"not valid JSON: {error.msg.removesuffix(' at')} at {line}column {error.colno}"


def type_name(value: object) -> str:
    return _TYPE_NAMES.get(
        type(value), "a number" if isinstance(value, int | float) else type(value).__name__
    )


def wrong_type(key: str, wanted: str, value: object) -> InputError:
    return InputError(f"`{key}` must be {wanted}, not {type_name(value)}")


def as_text(key: str, value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise wrong_type(key, "text", value)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_name(key: str, value: object) -> str | None:
    """An id, or the name of an app or a model. Blank means none."""
    name = value if type(value) is str else as_text(key, value)
    if not name or name.isspace():
        return None
    if len(name) > limits.NAME_CHARACTERS:
        raise InputError(f"`{key}` is longer than {limits.NAME_CHARACTERS:,} characters, which is the limit")
    return name


def as_choice(key: str, value: object, choices: tuple[_Choice, ...]) -> _Choice:
    """One of the choices, in any letter case. The first is the default."""
    word = (as_text(key, value) or "").strip().lower() or choices[0]
    if word not in choices:
        raise InputError(f"`{key}` is {value!r:.60}; it must be one of {', '.join(choices)}")
    return choices[choices.index(word)]


def as_count(key: str, value: object) -> int | None:
    if value is None or (type(value) is int and 0 <= value < 1 << 63):
        return value
    digits = (as_text(key, value) or "").strip().removesuffix(".0")
    if digits and not (digits.isdecimal() and len(digits) < 19):
        raise InputError(f"`{key}` must be a whole number, not {value!r:.60}")
    return int(digits) if digits else None


def as_flag(key: str, value: object) -> bool:
    if value is None or isinstance(value, bool):
        return bool(value)
    flag = _TRUTH.get((as_text(key, value) or "").strip().lower())
    if flag is None:
        raise InputError(f"`{key}` must be true or false, not {value!r:.60}")
    return flag


def unpacked(key: str, value: object) -> Any:
    """An object or a list, which a text column holds as JSON."""
    if not isinstance(value, str):
        return value
    try:
        return parse_json(value) if value.strip() else None
    except InputError as error:
        raise InputError(f"`{key}`: {error}") from None


def as_texts(key: str, value: object, separator: str | None = None) -> tuple[str, ...] | None:
    """A list, which a text column holds as JSON, as a PostgreSQL array, or as plain words."""
    if isinstance(value, str):
        value = _split(value.strip(), separator) if value.strip() else None
    if value is None:
        return None
    if not isinstance(value, list | tuple):
        raise wrong_type(key, "a list", value)
    check_values(value)
    return tuple([item if isinstance(item, str) else json.dumps(item) for item in value if item is not None])


def _split(text: str, separator: str | None) -> list[Any] | None:
    try:
        parsed = parse_json(text)
    except InputError:
        if _POSTGRES_ARRAY.fullmatch(text):
            members = _ARRAY_MEMBER.findall(text[1:-1])
            return [bare or re.sub(r"\\(.)", r"\1", quoted) for quoted, bare in members if bare != "NULL"]
        if separator and text[0] == "[":
            raise
        return [word.strip() for word in text.split(separator)] if separator else [text]
    if parsed is None or isinstance(parsed, list):
        return parsed
    return [] if parsed == {} else [parsed]


def first_repeated(names: Iterable[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def check_fields(fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        if not name.isascii() and _SURROGATE.search(name):
            raise InputError(f"the name {name!r:.60} holds half of a surrogate pair")
        if type(value) is not str:
            check_values((value,))
        elif len(value) > limits.FIELD_CHARACTERS:
            raise InputError(
                f"the field {name!r:.60} has {len(value):,} characters;"
                f" the limit is {limits.FIELD_CHARACTERS:,}"
            )


def check_values(values: Iterable[Any], depth: int = 1) -> None:
    """Refuse what could be read now but not written or shown later."""
    for value in values:
        if isinstance(value, dict | list):
            if depth > limits.NESTING:
                raise InputError(limits.TOO_DEEP)
            check_values(value.values() if isinstance(value, dict) else value, depth + 1)
        elif isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"JSON cannot hold the number {value}")
