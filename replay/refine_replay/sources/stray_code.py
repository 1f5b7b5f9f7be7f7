"""Code under a key that is no field. It would be kept and never judged, and its loss would pass as ok."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from refine_replay.model.fields import CORE_FIELDS, omitted_because
from refine_replay.model.records import Event
from refine_replay.model.wrapped_files import is_file_name
from refine_replay.sources.nested import opened

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FIELD_OF_WORD = {
    **dict.fromkeys(("js", "javascript", "script", "scripts"), "js"),
    **dict.fromkeys(("html", "markup"), "html"),
    **dict.fromkeys(("css", "style", "styles", "stylesheet"), "css"),
}
_WORDS_FOR_CODE = frozenset(
    (*_FIELD_OF_WORD, "code", "source", "src", "files", "jsx", "tsx", "ts", "typescript", "python", "py")
)
# Such a key quotes code without being the version.
_WORDS_FOR_TALK = re.compile(
    r"prompt|request|input|response|answer|raw|messages?|errors?|diff|patch|changes|logs?|stack|trace|notes?"
    r"|old|prev|previous|before|original|parent|base|snippet|example|template|compiled|minified|sql|query"
)
_LINE_OF_CODE = re.compile(r"[;{}]\s*$|</\w+>|^\s*(?:def|class|import|return|function|const|let) ")
_SAMPLE = 4000
_LEAST_WITH_NO_NAME = 200
_DEEPEST = 4


class Stray(NamedTuple):
    """It `is_certain` if its name says code, or if the version is a page with no script."""

    path: str
    target: str
    is_certain: bool

    def __str__(self) -> str:
        return (
            f"`{self.path}` holds code that is not read as a field, so its loss would go unseen; import it with"
            f" --map {self.path}={self.target}, or pass --not-code {self.path} if it is no part of the app"
        )


def stray_code(event: Event, not_code: Collection[str]) -> Iterator[Stray]:
    fields = event.fields if event.fields is not None else event.changes or {}
    lacks_script = (
        event.fields is not None and "js" not in fields and any(name in fields for name in CORE_FIELDS)
    )
    holders = dict(event.extra) | {
        f"fields.{name}": value
        for name, value in fields.items()
        if not isinstance(value, str)
        and is_file_name(name)
        and not name.endswith(".json")
        and not omitted_because(value)
    }
    for path, text, is_listed in _texts(holders, "", not_code, 0):
        is_named = not _WORDS_FOR_CODE.isdisjoint(words := _words(path)) or path.startswith("fields.")
        is_long_enough = is_named or len(text) >= _LEAST_WITH_NO_NAME
        if is_long_enough and _looks_like_code(text) and text not in fields.values():
            field = next((_FIELD_OF_WORD[word] for word in words if word in _FIELD_OF_WORD), "js")
            is_free = not isinstance(fields.get(field), str)
            yield Stray(
                path,
                "fields" if is_listed else field if is_free else "fields.NAME.EXT",
                is_named or lacks_script,
            )


def _texts(
    holder: Mapping[str, Any], above: str, not_code: Collection[str], depth: int
) -> Iterator[tuple[str, str, bool]]:
    """Each text with its path, and whether it lies in a list, whose path it then has."""
    for key, given in holder.items():
        path = above + key
        if (
            not isinstance(given, str | dict | list)
            or path in not_code
            or any(map(_WORDS_FOR_TALK.fullmatch, _words(key)))
        ):
            continue
        value = opened(given)
        if isinstance(value, str):
            yield path, value, False
        elif depth < _DEEPEST:
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, dict):
                    for deeper, text, is_listed in _texts(item, f"{path}.", not_code, depth + 1):
                        yield (deeper, text, is_listed) if item is value else (path, text, True)


def _words(key: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(key)]


def _looks_like_code(text: str) -> bool:
    lines = [line for line in text[:_SAMPLE].splitlines() if line.strip()]
    is_one_long_line = (
        len(lines) == 1 and lines[0].count(";") + lines[0].count("{") > len(lines[0]) // 100 + 3
    )
    return "```" not in text and (
        is_one_long_line or 4 * sum(bool(_LINE_OF_CODE.search(line)) for line in lines) > len(lines)
    )
