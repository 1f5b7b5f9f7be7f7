"""Change the words of a raw answer and keep its format's own, so that a redacted answer still decodes."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from refine_replay.answers import tool_calls
from refine_replay.answers.edits import UnusableError
from refine_replay.answers.json_fields import PATH_KEYS, TEXT_KEYS, fields_in, json_values
from refine_replay.answers.parsing import parse

_TAGS = (
    r"bolt(?:Action|Artifact)|(?:dyad|lov)-(?:write|edit|search-replace|line-replace|rename|copy|delete)"
    r"|write_to_file|replace_in_file|think(?:ing)?"
)
_MARKS = re.compile(
    r"(^[ \t]*[-<]{3,9} SEARCH|^[ \t]*[+>]{3,9} REPLACE"
    r"|\*\*\* (?:Begin Patch|End Patch|End of File|(?:Add|Delete|Update) File|Move to)|\bapply_patch\b"
    r"|^@@ -[\d,]+ \+[\d,]+ @@|^(?:---|\+\+\+) (?:[ab]/|/dev/null)|^diff --git|^rename (?:from|to) "
    r"|^(?i:file(?: ?name)?|path):(?= \S+\.\w+$)"
    rf"|</?(?:{_TAGS})\b)",
    re.MULTILINE,
)
_OPENING_TAG = re.compile(rf'(<(?:{_TAGS})(?:\s+[\w-]+="[^"]*")+)')
_TAG_SYNTAX = re.compile(rf'(<(?:{_TAGS})|\stype="file"|\s[\w-]+="(?:/home/project/)?)')
_CLINE_TAGS = re.compile(r"(</?(?:path|content|diff)>)")
_KEYS = frozenset(
    (
        *PATH_KEYS,
        *TEXT_KEYS,
        *tool_calls.KEYS,
        *("files", "fields", "action", "operation"),
    )
)
_VALUES = frozenset((*tool_calls.VALUES, "delete"))


def reworded(answer: Any, known: Collection[str], reword: Callable[[Any], Any]) -> Any:
    """`reword` is given each piece of text, and each object of fields. `known` are the base's fields."""

    def between(marks: re.Pattern[str], text: str, rest: Callable[[str], str]) -> str:
        return "".join(piece if at % 2 else rest(piece) for at, piece in enumerate(marks.split(text)))

    def marked(text: str) -> str:
        is_cline = "<write_to_file>" in text or "<replace_in_file>" in text
        inner: Callable[[str], str] = (
            (lambda piece: between(_CLINE_TAGS, piece, reword)) if is_cline else reword
        )
        return "".join(
            between(_TAG_SYNTAX, piece, reword) if at % 2 else between(_MARKS, piece, inner)
            for at, piece in enumerate(_OPENING_TAG.split(text))
        )

    def said(text: str, is_json: bool = False) -> str:
        with suppress(UnusableError):
            is_json = is_json or parse(text, known).format in ("JSON", "tool calls")
        pieces, done = [], 0
        for start, end, value in json_values(text) if is_json else ():
            pieces += [marked(text[done:start]), json.dumps(held(value), ensure_ascii=False)]
            done = end
        return "".join([*pieces, marked(text[done:])])

    def held(value: Any, key: str = "", is_argument: bool = False) -> Any:
        if isinstance(value, list):
            return [held(item, key, is_argument) for item in value]
        if isinstance(value, Mapping):
            is_call = any(name in value for name in ("input", "arguments", "args"))
            with suppress(UnusableError):
                if not is_call and (parsed := fields_in(value, known)) and parsed.output == value:
                    return reword(value)
            return {
                name if name in _KEYS else reword(name): inner
                if name == "insert_line" or (name == "name" and is_call)
                else held(inner, name, is_argument or is_call or name == "files")
                for name, inner in value.items()
            }
        if not isinstance(value, str):
            return reword(value)
        if key in TEXT_KEYS:
            return reword(value) if is_argument else said(value)
        if key in ("arguments", "input", "patch", "diff", "command", "cmd") and value not in _VALUES:
            return said(value, is_json=key == "arguments")
        return value if value in _VALUES and key not in tool_calls.REPLACEMENT_KEYS else reword(value)

    return said(answer) if isinstance(answer, str) else held(answer)
