"""Records of distinct values, made from a JSON Schema. The same schemas always give the same records."""

import math
import re
from collections.abc import Mapping
from datetime import date, timedelta
from itertools import count
from typing import Any

from refine_replay.verify.toolchain.backend.operations import resolved, words_of

# Every text that is made up holds one, so that it can be found wherever it ends up.
MARK = re.compile(r"zq\d{3,}", re.IGNORECASE)
_DEEPEST = 4
# What the last word of a name says of its value, where the schema does not.
_BY_NAME = {
    "string": "name title description text body content note message",
    "email": "email mail",
    "date": "date day deadline due birthday dob on",
    "date-time": "at datetime timestamp",
    "time": "time",
    "uri": "url uri website link",
    "phone": "phone mobile telephone",
    "password": "password",
    "integer": "id age year count quantity qty stock rating seats guests pages size capacity duration score cents",
    "number": "price amount cost total salary weight balance latitude longitude",
    "boolean": "done completed active available published enabled",
    "array": "ids tags items lines options",
}
_KIND_OF_WORD = {word: kind for kind, words in _BY_NAME.items() for word in words.split()}


class Guesser:
    """`document` is what `$ref` points into. Links point at `origin`, the backend itself."""

    def __init__(self, document: Any, origin: str) -> None:
        self._document, self._origin = document, origin
        self._marks = count(101)

    def flattened(self, schema: Any, depth: int = 0) -> dict[str, Any]:
        """With its reference followed, its first alternative chosen and its parts merged."""
        flat = resolved(schema, self._document)
        options = [each for each in flat.get("anyOf") or flat.get("oneOf") or () if each != {"type": "null"}]
        for part in [*flat.get("allOf", ()), *options[:1]] if depth < _DEEPEST else ():
            inner = self.flattened(part, depth + 1)
            properties = {**flat.get("properties", {}), **inner.get("properties", {})}
            required = [*flat.get("required", ()), *inner.get("required", ())]
            flat = {
                **inner,
                **flat,
                **({"properties": properties, "required": required} if properties else {}),
            }
        return flat

    def record(
        self, schema: Any, *, whole: bool = True, unknown: str = "string", depth: int = 0
    ) -> dict[str, Any]:
        """Unless `whole`, only what is required. `unknown` is the type of what has none and no telling name."""
        flat = self.flattened(schema)
        record = {}
        for place, (name, part) in enumerate(flat.get("properties", {}).items()):
            about = self.flattened(part)
            is_wanted = whole and not depth and name != "id" and not about.get("readOnly")
            if depth < _DEEPEST and (is_wanted or name in flat.get("required", ())):
                record[name] = self._value(name, about, place, unknown, depth)
        return record

    def _value(self, name: str, schema: Mapping[str, Any], place: int, unknown: str, depth: int) -> Any:
        if choices := schema.get("enum") or ("const" in schema and [schema["const"]]):
            return schema.get("default") or choices[0]
        words = words_of(name) or [""]
        hint = "boolean" if words[0] in ("is", "has") else _KIND_OF_WORD.get(words[-1])
        kinds = schema.get("type") or ("object" if "properties" in schema else hint or unknown)
        match kinds if isinstance(kinds, str) else next((kind for kind in kinds if kind != "null"), ""):
            case "integer":
                return math.ceil(_within(schema, 2001 if words[-1] == "year" else 2 + place, 1))
            case "number":
                return _within(schema, 2.5 + place, 0.01)
            case "boolean":
                return schema.get("default") is not False
            case "object":
                return self.record(schema, unknown=unknown, depth=depth + 1)
            case "array":
                item = self.flattened(schema.get("items", {}))
                length = min(max(schema.get("minItems", 1), 1), 10) if depth < _DEEPEST else 0
                return [self._value("item", item, place + n, unknown, depth + 1) for n in range(length)]
        return self._text(words, schema, schema.get("format") or hint, place)

    def _text(self, words: list[str], schema: Mapping[str, Any], kind: str | None, place: int) -> str:
        examples = [*schema.get("examples", ()), schema.get("example"), schema.get("default")]
        if "pattern" in schema and (example := next((e for e in examples if isinstance(e, str)), None)):
            return example
        number = next(self._marks)
        is_past = {"birth", "birthday", "dob", "born"}.intersection(words)
        day = date(1990 if is_past else 2090, 3, 1) + timedelta(days=place)
        formats = {
            "email": f"zq{number}@example.com",
            "date": f"{day}",
            "date-time": f"{day}T10:00:00",
            "time": f"{8 + place % 15:02}:00",
            "uri": f"{self._origin}/zq{number}",
            "uuid": f"00000000-0000-4000-8000-{number:012}",
            "phone": f"2025550{number}",
            "password": f"Pw-zq{number}-long!",
        }
        text = formats.get((kind or "").rstrip("4"), f"{words[-1][:8]}zq{number}")
        return text.rjust(min(schema.get("minLength", 0), 1000), "x")[-schema.get("maxLength", 1000) :]


def _within(schema: Mapping[str, Any], wanted: float, step: float) -> float:
    low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf) + step)
    high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf) - step)
    return float(min(max(wanted, low), high))
