"""JSON: an object of fields, or `files` with paths and contents."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from refine_replay.answers.edits import Delete, Edit, Parsed, UnusableError, Write
from refine_replay.answers.paths import is_field_name
from refine_replay.errors import InputError
from refine_replay.model.fields import with_core_names
from refine_replay.model.values import check_fields

PATH_KEYS = (
    "path",
    "file_path",
    "filePath",
    "filepath",
    "filename",
    "file_name",
    "target_file",
    "file",
    "absolutePath",
    "absolute_path",
    "relative_path",
)
TEXT_KEYS = ("content", "contents", "file_text", "file_content", "text", "code")

_START = re.compile(r'(?:\[\s*)?\{\s*"')
_MOST_TRIED = 20
# Models put real line breaks into strings.
_DECODER = json.JSONDecoder(strict=False)


def json_values(text: str) -> list[tuple[int, int, Any]]:
    """Each JSON object, or list of objects, in a text, with where it starts and ends."""
    values, at = [], 0
    for _ in range(_MOST_TRIED):
        if not (start := _START.search(text, at)):
            break
        try:
            value, at = _DECODER.raw_decode(text, start.start())
            values.append((start.start(), at, value))
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated"):
                break
            at = max(error.pos, start.end())  # What lies inside a broken object is no answer.
        except (ValueError, RecursionError):
            break
    return values


def fields_in(value: Any, known: Collection[str]) -> Parsed | None:
    """None if the value is some other JSON."""
    files = value.get("files") if isinstance(value, Mapping) and "files" not in known else value
    if isinstance(files, Mapping) and files is not value:
        files = [
            {"path": path, **(held if isinstance(held, Mapping) else {"content": held})}
            for path, held in files.items()
        ]
    if isinstance(files, list) and files and all(isinstance(file, Mapping) for file in files):
        edits = [_file_edit(file) for file in files]
        if any(edits) and not all(edits):
            raise UnusableError("lists a file with no path or no content")
        if all(edits):
            return Parsed("JSON", tuple(filter(None, edits)))
    if not isinstance(value, Mapping):
        return None
    fields = with_core_names(dict(value))
    if not any(is_field_name(name, known) for name in fields):
        return fields_in(value["fields"], known) if "fields" in value else None
    try:
        check_fields(fields)
    except InputError as error:
        raise UnusableError(f"cannot be kept: {error}") from None
    return Parsed("JSON", output=fields)


def first_text(arguments: Mapping[str, Any], keys: Collection[str]) -> str | None:
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), None)


def _file_edit(file: Mapping[str, Any]) -> Edit | None:
    path, text = first_text(file, (*PATH_KEYS, "name")), first_text(file, TEXT_KEYS)
    if path and (file.get("content", "") is None or "delete" in (file.get("action"), file.get("operation"))):
        return Delete(path)
    return Write(path, text) if path and text is not None else None
