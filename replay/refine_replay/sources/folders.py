"""One version of an app on disk: a source file, a folder, or a `.json` object of fields."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.fields import (
    SENTINEL,
    UNKNOWN_CODE,
    Fields,
    omitted,
    omitted_because,
    resolve_sentinels,
    text_of,
    with_core_names,
)
from refine_replay.sources.paths import SYMBOLIC_LINK, TOO_LARGE, field_value, is_left_out, why_not_read
from refine_replay.syntax.languages import language_of

StrPath: TypeAlias = str | os.PathLike[str]


class RawFile(NamedTuple):
    """A file as git keeps it, which `write_version` takes in place of a text. A link's content is its target."""

    content: bytes
    is_executable: bool = False
    is_link: bool = False


def read_version(path: StrPath) -> dict[str, Any]:
    """The fields at a path. A source file is one field, under its own name. A folder is less what git ignores."""
    path = os.fspath(path)
    if os.path.isdir(path):
        return dict(sorted(_folder_fields(path)))
    if _is_source_file(path):
        return {os.path.basename(path): read_text(path, limits.FIELD_CHARACTERS)}
    return _json_fields(path)


def read_edit(parent_path: StrPath, output_path: StrPath) -> tuple[dict[str, Any], dict[str, Any]]:
    """Both sides of an edit, with the output's sentinels resolved.

    A single file beside a whole version is one field of it, and the other fields are unchanged.
    """
    parent, output = read_version(parent_path), _read_output(output_path)
    parent_is_file, output_is_file = _is_source_file(parent_path), _is_source_file(output_path)
    parent = _with_sentinels_as(UNKNOWN_CODE, parent)
    if output_is_file or os.path.isdir(output_path):
        output = _with_sentinels_as(SENTINEL, output)
    if parent_is_file and output_is_file:
        name = next((name for name in (*parent, *output) if language_of(name)), None)
        name = name or _named_for_language(*parent, *output)
        parent, output = (dict(zip([name], side.values(), strict=True)) for side in (parent, output))
    elif parent_is_file:
        parent = output | _as_field_of(output, parent, output_path)
    elif output_is_file:
        output = parent | _as_field_of(parent, output, parent_path)
    return parent, resolve_sentinels(output, parent)


def file_value(path: str, name: str) -> Any:
    """The text of the file at `path`, which is the field `name`, or what stands in for it."""
    if os.path.islink(path):
        return omitted(SYMBOLIC_LINK, os.readlink(path))
    size = os.path.getsize(path)
    if why := why_not_read(name) or (size > limits.FIELD_CHARACTERS and TOO_LARGE):
        return omitted(why, f"{size} bytes")
    with open(path, "rb") as file:
        return field_value(file.read(), f"{size} bytes")


def _read_output(path: StrPath) -> dict[str, Any]:
    """A file that an edit has made undecodable is damage to report, as it is in a folder, and no bad input."""
    try:
        return read_version(path)
    except InputError as error:
        if not (isinstance(error.__context__, UnicodeDecodeError) and _is_source_file(path)):
            raise
        return {os.path.basename(path): omitted("not UTF-8")}


def write_version(fields: Fields, folder: StrPath, overwrite: bool = False) -> dict[str, str]:
    """Write each field, byte for byte, as the file that it names. Gives those not written, with the reason.

    No name leads outside the folder or through a symbolic link.
    """
    os.makedirs(folder, exist_ok=True)
    unwritten = {}
    for name, value in fields.items():
        if why := _why_not_a_file(name, value) or _write_file(folder, name, value, overwrite):
            unwritten[name] = why
    return unwritten


def _with_sentinels_as(value: Any, fields: Fields) -> dict[str, Any]:
    """White space around one is passed over, since an editor ends a file with a line break."""
    return {name: value if text_of(fields, name).strip() == SENTINEL else fields[name] for name in fields}


def _is_source_file(path: StrPath) -> bool:
    return not (os.path.isdir(path) or os.fspath(path).lower().endswith(".json"))


def _named_for_language(*names: str) -> str:
    """`app.js.orig` is `app.js`. A name that says nothing, such as a pipe's, is taken for `js`."""
    stems = [os.path.splitext(name)[0] for name in names]
    says_nothing = os.path.splitext(names[0])[1] in ("", ".txt", ".old", ".orig", ".bak", ".before", ".tmp")
    return next((stem for stem in stems if language_of(stem)), "js" if says_nothing else names[0])


def _as_field_of(version: Fields, single: dict[str, Any], version_path: StrPath) -> dict[str, Any]:
    [(name, text)] = single.items()
    alike = [field for field in version if field.rpartition("/")[2] == name]
    alike = alike or [
        field for field in version if language_of(name) and language_of(field) == language_of(name)
    ]
    if len(alike) != 1:
        raise InputError(
            f"cannot tell which field of {version_path} the file {name} is;"
            " give two files, or two whole versions"
        )
    return {alike[0]: text}


def read_text(path: str, limit: int) -> str:
    try:
        with open(path, encoding="utf-8", newline="") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > limit:
        raise InputError(f"{path} has more than {limit:,} characters, which is the limit")
    return text


def _json_fields(path: str) -> dict[str, Any]:
    from refine_replay.model.values import check_fields, parse_json, type_name
    from refine_replay.model.wrapped_files import listed_files, unwrapped

    text = read_text(path, limits.RECORD_BYTES).removeprefix("\ufeff")
    try:
        fields = parse_json(text)
        fields = listed_files(fields) or fields if isinstance(fields, list) else fields
        if not isinstance(fields, dict):
            raise InputError(f"expected an object of fields, not {type_name(fields)}")
        check_fields(fields)
        fields = dict(unwrapped(fields))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return with_core_names(fields)


def _folder_fields(root: str) -> Iterator[tuple[str, Any]]:
    from refine_replay.sources.work_trees import ignored_in

    ignored, waiting = ignored_in(root), [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(os.path.join(root, prefix)) as entries:
            for entry in entries:
                name = prefix + entry.name + "/" * entry.is_dir(follow_symlinks=False)
                if name in ignored or is_left_out(name):
                    continue
                if name.endswith("/"):
                    waiting.append(name)
                elif entry.is_symlink() or entry.is_file():
                    yield name, file_value(entry.path, name)


def _why_not_a_file(name: str, value: Any) -> str | None:
    if why := omitted_because(value):
        return f"its content was not recorded ({why})"
    if not isinstance(value, str | RawFile):
        return "its value is not text"
    parts = name.split("/")
    if (
        "\\" in name
        or "\0" in name
        or any(part in ("", ".", "..") or os.path.splitdrive(part)[0] for part in parts)
    ):
        return "its name is not a path inside the folder"
    if any(part.lower() == ".git" for part in parts):
        return "its name leads into .git"
    return None


def _write_file(folder: StrPath, name: str, value: str | RawFile, overwrite: bool) -> str | None:
    *folders, file_name = name.split("/")
    try:
        raw = RawFile(value.encode()) if isinstance(value, str) else value
        place = os.fspath(folder)
        for part in folders:
            place = os.path.join(place, part)
            with suppress(FileExistsError):
                os.mkdir(place)
            if not stat.S_ISDIR(os.lstat(place).st_mode):
                return "a file or a symbolic link stands where its folder would be"
        return _replace(os.path.join(place, file_name), raw, overwrite)
    except UnicodeEncodeError:
        return "it holds half of a surrogate pair, which UTF-8 cannot store"
    except OSError as error:
        return error.strerror or str(error)


def _replace(path: str, raw: RawFile, overwrite: bool) -> str | None:
    """The file appears whole or not at all, so a full disk never costs the old content."""
    mode = None
    with suppress(FileNotFoundError):
        mode = os.lstat(path).st_mode
    if mode is not None and not stat.S_ISREG(mode):
        return "a folder or a symbolic link has that name"
    if mode is not None and not overwrite:
        return "the file exists already"
    draft = os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}.part")
    try:
        if raw.is_link:
            os.symlink(os.fsdecode(raw.content), draft)
        else:
            with open(
                draft, "xb", opener=partial(os.open, mode=0o777 if raw.is_executable else 0o666)
            ) as file:
                if mode is not None:
                    os.chmod(draft, stat.S_IMODE(mode) | stat.S_IXUSR * raw.is_executable)
                file.write(raw.content)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
    return None
