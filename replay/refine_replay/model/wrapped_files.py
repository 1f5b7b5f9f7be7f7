"""Code as builders store it: `{"content": …}` in place of a text, and a list of files in place of an object."""

import re
from collections.abc import Mapping
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.fields import CORE_FIELDS, omitted, omitted_because, with_core_names
from refine_replay.model.values import check_fields, first_repeated

_CONTENT_KEYS = ("content", "contents", "code", "filecontent", "filecontents", "source", "text")
_PATH_KEYS = ("path", "filepath", "fullpath", "filename", "file", "name")
_FILE_NAME = re.compile(r"/|\.[A-Za-z]\w*$|^(?:Docker|Make|Proc|Gem)file$")
_DATA_FILE = re.compile(r"\.(?:json|ya?ml|toml)$")


def unwrapped(fields: Mapping[str, Any], *, null_deletes: bool = False) -> Mapping[str, Any]:
    """The fields with each file's text under its name. It is the same object if nothing was wrapped."""
    if all(type(value) is str for value in fields.values()):
        return fields
    plain: dict[str, Any] = {}
    for name, value in fields.items():
        if name == "files" and (files := listed_files(value, null_deletes=null_deletes)):
            plain |= files
        else:
            plain[name] = _text_in(name, value)
    check_fields(plain)
    return fields if plain == fields else with_core_names(plain)


def listed_files(value: Any, *, null_deletes: bool = False) -> dict[str, Any] | None:
    """The files of a list of paths and contents, or of an object of paths. None if the value is neither."""
    if isinstance(value, dict):
        files = {name: _text_in(name, each) for name, each in value.items()}
        are_files = any(is_file_name(name) and isinstance(text, str) for name, text in files.items())
        return files if are_files and content_of(value) is None else None
    if not (isinstance(value, list) and any(content_of(entry) is not None for entry in value)):
        return None
    entries = [_simply_keyed(entry) for entry in value]
    entries = [entry for entry in entries if entry.get("type") not in ("folder", "directory", "dir")]
    paths = [_first_text(entry, _PATH_KEYS) or "" for entry in entries]
    if not all(paths):
        return None
    if twice := first_repeated(paths):
        raise InputError(f"the list of files has {twice!r:.60} twice")
    return {path: _listed_text(entry, null_deletes) for path, entry in zip(paths, entries, strict=True)}


def content_of(value: Any) -> str | None:
    """The text in an object that stands for one file."""
    return _first_text(_simply_keyed(value), _CONTENT_KEYS)


def is_file_name(name: str) -> bool:
    return name.lower() in CORE_FIELDS or bool(_FILE_NAME.search(name))


def _text_in(name: str, value: Any) -> Any:
    if not (isinstance(value, dict) and is_file_name(name)) or omitted_because(value):
        return value
    entry = _simply_keyed(
        value.get("file") if list(value) == ["file"] else value
    )  # As WebContainers nest it.
    # A parsed package.json has a `source` of its own, among other keys.
    if content_of(entry) is None or (
        _DATA_FILE.search(name) and not {"content", "contents", "code"} & entry.keys()
    ):
        return value
    return _listed_text(entry, False)


def _listed_text(entry: dict[str, Any], null_deletes: bool) -> Any:
    if entry.get("isbinary") is True or entry.get("encoding") == "base64":
        return omitted("binary")
    if (text := content_of(entry)) is not None:
        return text
    is_deleted = null_deletes and any(key in entry for key in _CONTENT_KEYS)
    return None if is_deleted else omitted("not in the export")


def _simply_keyed(value: Any) -> dict[str, Any]:
    return (
        {key.lower().replace("_", ""): each for key, each in value.items()} if isinstance(value, dict) else {}
    )


def _first_text(entry: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((entry[key] for key in keys if isinstance(entry.get(key), str)), None)
