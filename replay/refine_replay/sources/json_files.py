"""JSON Lines and JSON arrays, read a record at a time."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.format import EVENT_KEYS
from refine_replay.model.values import DECODER, parse_json, why_not_json
from refine_replay.sources.rows import Columns, Row

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
# A value that the end of the buffer cuts short fails no further back than this, unless it is a string.
_LONGEST_TOKEN = 16
_USUAL_WRAPPERS = ("data", "rows", "items", "results", "records", "events")
_TOO_LARGE = (
    f"{limits.RECORD_TOO_LARGE}; if it wraps a list of records, unwrap it first, as with jq -c '.data[]'"
)


def line_rows(stream: io.BufferedReader) -> Iterator[Row]:
    number = 0
    for line in iter(partial(stream.readline, limits.RECORD_BYTES + 1), b""):
        number += 1
        if len(line) > limits.RECORD_BYTES:
            yield f"line {number}", InputError(_TOO_LARGE)
            while line and not line.endswith(b"\n"):
                line = stream.readline(limits.MEBIBYTE)
        elif line.isspace():
            ahead = stream.peek(1)[:1] if len(line) < 3 else b""
            if ahead.isspace():  # A run of blank lines goes in one step, however long.
                buffered = stream.peek()
                number += stream.read(len(buffered) - len(buffered.lstrip())).count(b"\n")
        else:
            record = _record_in(line)
            del line
            yield f"line {number}", record


def _record_in(line: bytes) -> object:
    """The record, or the error that says why there is none."""
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return msgspec.json.decode(line)
    # msgspec is three times as fast, but refuses what real exports hold: NaN, half of a surrogate pair,
    # and the byte-order mark at each joint of files that were joined with `cat`.
    try:
        return parse_json(line.decode().removeprefix("\ufeff"))
    except InputError as error:
        return error
    except UnicodeDecodeError as error:
        return InputError(why_not_decoded(error))


def why_not_decoded(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return f"it does not decode: {error}"
    return (
        f"the byte 0x{error.object[error.start]:02x} does not decode as {error.encoding.upper()};"
        " name the file's encoding with --encoding, such as cp1252 or utf-16"
    )


def unpacked_rows(rows: Iterator[Row], columns: Columns) -> Iterator[Row]:
    """An API wraps its records, as in {"data": [...]}. An object with no id and time that holds such a list is that."""
    for place, record in rows:
        if (
            isinstance(record, dict)
            and not ("id" in record and "at" in record)
            and (found := _records_in(record, columns))
        ):
            yield from ((f"{place} ({found[0]}[{number}])", each) for number, each in enumerate(found[1]))
        else:
            yield place, record


def _records_in(wrapper: dict[str, Any], columns: Columns, depth: int = 0) -> tuple[str, list[Any]] | None:
    has = len({"id", "at"} & columns.offered(wrapper))
    for key, value in wrapper.items() if has < 2 and depth < 3 else ():
        if columns.name(key) in EVENT_KEYS:
            continue
        if isinstance(value, list) and value and isinstance(value[0], dict):
            if len({"id", "at"} & columns.offered(value[0])) > has or (key in _USUAL_WRAPPERS and not has):
                return key, value
        elif isinstance(value, dict) and (found := _records_in(value, columns, depth + 1)):
            return f"{key}.{found[0]}", found[1]
    return None


def document_rows(stream: io.BufferedReader) -> Iterator[Row]:
    """The members of arrays, and objects that follow one another over any number of lines, as jq prints them."""
    text = _Text(io.TextIOWrapper(stream, encoding="utf-8"))
    while sign := text.next_sign():
        if sign != "[":
            yield text.row()
            continue
        text.skip_sign()
        while text.next_sign() not in ("]", ""):
            yield text.row()
            if text.next_sign() == ",":
                text.skip_sign()
            elif text.next_sign() not in ("]", ""):
                raise InputError(
                    f"line {text.line}: not valid JSON: expected a comma or the end of the array"
                )
        if not text.next_sign():
            raise InputError(f"line {text.line}: the array never ends; the file was cut short")
        text.skip_sign()


class _Text:
    """A window that moves over a JSON document."""

    def __init__(self, file: io.TextIOWrapper) -> None:
        self.line = 1
        self._file = file
        self._window = ""
        self._position = self._records = 0

    def next_sign(self) -> str:
        """The next character that is not white space; empty at the end."""
        while not (found := _NOT_SPACE.search(self._window, self._position)):
            self._move_to(len(self._window))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found[0]

    def skip_sign(self) -> None:
        self._position += 1

    def row(self) -> Row:
        self._records += 1
        place = f"line {self.line} (record {self._records})"
        while True:
            try:
                record, end = DECODER.raw_decode(self._window, self._position)
            except json.JSONDecodeError as error:
                is_cut = (
                    error.msg.startswith("Unterminated") or len(self._window) - error.pos < _LONGEST_TOKEN
                )
                if is_cut and len(self._window) - self._position > limits.RECORD_BYTES:
                    raise InputError(f"{place}: {_TOO_LARGE}") from None
                if not (is_cut and self._read_more()):
                    self._move_to(error.pos)
                    why = error.msg.removesuffix(" at").removesuffix(" starting")
                    raise InputError(
                        f"line {self.line} (record {self._records}): not valid JSON: {why}"
                    ) from None
            except (ValueError, RecursionError) as error:
                raise InputError(f"{place}: {why_not_json(error)}") from None
            else:
                self._move_to(end)
                return place, record

    def _move_to(self, position: int) -> None:
        self.line += self._window.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """What is unread at least doubles, up to the limit, so parsing a long record again stays linear."""
        unread = len(self._window) - self._position
        more = self._file.read(min(max(limits.MEBIBYTE, unread), limits.RECORD_BYTES + 1 - unread))
        if more:
            self._window, self._position = self._window[self._position :] + more, 0
        return bool(more)
