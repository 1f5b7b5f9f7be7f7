"""CSV and TSV, as spreadsheets and database clients save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

from cachetools import LRUCache

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.format import EVENT_KEYS
from refine_replay.model.values import first_repeated, parse_json
from refine_replay.sources.copy_text import unescaped
from refine_replay.sources.rows import Columns, Row, is_field_column

_SEPARATORS = ",\t;|"
_MOST_TITLE_LINES = 50
_LONGEST_HEADER = 100_000
_NULLS = frozenset(("", "\\N", "NULL", "null"))
_ROW_COUNT = re.compile(r"\(\d+ rows?\)")
_WHOLE_WITH_POINT = re.compile(r"(\d+)\.0")
_EXCELS_LONGEST_CELL = 32_767
_APPS_REMEMBERED = 64
_TELLING_LENGTH = 24


@dataclass(frozen=True, slots=True)
class _Header:
    cells: list[str]
    separator: str
    is_spaced: bool


class _Lines:
    """The lines of a file, counted, with each record held to the limit."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._file = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        self.number = self.first = self.record_size = 0
        self.is_ended = True
        self.last = ""

    def __iter__(self) -> Iterator[str]:
        while line := self._file.readline(limits.RECORD_BYTES + 1):
            self.number += 1
            if not self.record_size:
                self.first = self.number
                if line in ("\n", "\r\n"):
                    continue
            self.record_size += len(line)
            if self.record_size > limits.RECORD_BYTES:
                raise csv.Error(limits.RECORD_TOO_LARGE)
            self.is_ended, self.last = line[-1] in "\r\n", line[-1]
            yield line


def table_rows(
    stream: io.BufferedReader, columns: Columns, warn: Callable[[str], None], *, escaped: bool
) -> Iterator[Row]:
    """An `escaped` table has no quotes but backslashes, as PostgreSQL's COPY and MySQL write it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
    lines = _Lines(stream)
    header = _find_header(lines, columns)
    names = [name or f"column {number}" for number, name in enumerate(header.cells, 1)]
    if twice := first_repeated(names):
        raise InputError(f"line {lines.number}: the header has two columns named {twice!r:.60}")
    keys = columns.names(tuple(names))
    name_of = dict(zip(keys, names, strict=True))
    is_code = list(map(is_field_column, keys))
    is_trimmed = [key in EVENT_KEYS and key != "request" for key in keys]
    reader = csv.reader(
        lines,
        delimiter=header.separator,
        skipinitialspace=header.is_spaced,
        quoting=csv.QUOTE_NONE if escaped else csv.QUOTE_MINIMAL,
        strict=True,
    )
    has_warned_of_short_row = False
    last_cells: LRUCache[str | None, str] = LRUCache(_APPS_REMEMBERED)
    for place, cells in _records(reader, lines):
        if _is_filler(cells, header):
            continue
        if any(cell.strip() for cell in cells[len(names) :]) or (
            len(cells) < len(names) and not lines.is_ended
        ):
            cause = "is a separator unquoted?" if len(cells) > len(names) else "was the file cut short?"
            yield place, InputError(f"it has {len(cells)} cells and the header {len(names)}; {cause}")
            continue
        # Some spreadsheets drop a row's empty last cells, so a short row is read. But it may look like lost code.
        lacking = [
            name for name, code in zip(names[len(cells) :], is_code[len(cells) :], strict=True) if code
        ]
        if lacking and not has_warned_of_short_row and any(map(str.strip, compress(cells, is_code))):
            has_warned_of_short_row = True
            warn(
                f"{place}: it has {len(cells)} cells and the header {len(names)}, so {', '.join(lacking):.100}"
                " is read as gone, as in any later row that is short; was it cut?"
            )
        if is_code[-1] and len(cells) == len(names):
            app = cells[keys.index("app")] if "app" in keys else None
            has_code = any(compress(cells, is_code))
            if not lines.is_ended and has_code and _seems_cut(cells[-1], last_cells.get(app, ""), lines.last):
                yield (
                    place,
                    InputError(
                        f"the file ends inside {names[-1]} with no line break, so it seems cut short;"
                        " export it again, or add the line break if it is whole"
                    ),
                )
                continue
            if cells[-1] not in _NULLS:
                last_cells[app] = cells[-1]
        if any(key == "at" and cell.startswith('"') for key, cell in zip(keys, cells, strict=False)):
            cells = list(map(_without_json_quotes, cells))
        record: dict[str, Any] = {}
        for name, key, cell, code, trimmed in zip(names, keys, cells, is_code, is_trimmed, strict=False):
            text = cell.strip() if trimmed else cell
            if text not in _NULLS:
                record[name] = unescaped(text) if escaped else text
            elif key in EVENT_KEYS:
                record[name] = None
            if code and len(cell) == _EXCELS_LONGEST_CELL:
                warn(
                    f"{place}: {name} has exactly 32,767 characters, where Excel cuts a cell; was code lost there?"
                )
        yield place, _with_whole_ids(record, name_of)


def _seems_cut(cell: str, before: str, last_sign: str) -> bool:
    """Many whole files lack the last line break, so the cell must also stop where the app's last code went on."""
    if len(cell) >= len(before):
        return False
    if last_sign == '"':  # It looks closed if it was cut between the two halves of a doubled quote.
        return bool(cell) and f'{cell[-_TELLING_LENGTH:]}"' in before
    return before.startswith(cell[:_TELLING_LENGTH]) or cell[-_TELLING_LENGTH:] in before[:-1]


def _without_json_quotes(cell: str) -> str:
    """Langfuse writes each cell as JSON, and then quotes that for CSV."""
    with suppress(InputError):
        return str(parse_json(cell)) if cell.startswith('"') else cell
    return cell


def _with_whole_ids(record: dict[str, Any], name_of: dict[str, str]) -> dict[str, Any]:
    """A data frame writes the id 11 as 11.0 in a column that has gaps."""
    if (record.get(name_of.get("id", "")) or "").isdecimal():
        for name in (name_of.get("parent", ""), name_of.get("restores", "")):
            if whole := _WHOLE_WITH_POINT.fullmatch(record.get(name) or ""):
                record[name] = whole[1]
    return record


def _records(reader: Iterator[list[str]], lines: _Lines) -> Iterator[tuple[str, list[str]]]:
    """A quote that is out of place spoils all that follows, so it refuses the file and not just a record."""
    while True:
        lines.record_size = 0
        try:
            cells = next(reader, None)
        except csv.Error as error:
            why = str(error)
            if why != limits.RECORD_TOO_LARGE:
                why = f"a quote is out of place or never closed, or the file was cut short ({why})"
            raise InputError(f"line {lines.first}: {why}") from None
        if cells is None:
            return
        yield f"line {lines.first}", cells


def _is_filler(cells: list[str], header: _Header) -> bool:
    """An empty row, the header again where two exports were joined, or the count that psql prints."""
    return (
        all(not cell or cell.isspace() for cell in cells)
        or (
            cells[0].lstrip("\ufeff").strip() == header.cells[0]
            and list(map(str.strip, cells[1:])) == header.cells[1:]
        )
        or (len(cells) == 1 and bool(_ROW_COUNT.fullmatch(cells[0])))
    )


def _find_header(lines: _Lines, columns: Columns) -> _Header:
    """The first line that names the columns `id` and `at`, with whichever separator shows them."""
    likeliest: list[str] = []
    for _, line in zip(range(_MOST_TITLE_LINES), lines, strict=False):
        lines.record_size = 0
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True), [])
            cells = [cell.strip() for cell in cells]
            if {"id", "at"} <= columns.offered(cells):
                return _Header(cells, separator, f"{separator} " in line and not separator.isspace())
            likeliest = max(likeliest, cells, key=len)
    if len(likeliest) < 2 or not "".join(likeliest).isprintable():
        raise InputError("it is not a history: neither JSON Lines, a JSON array, CSV nor TSV")
    lacking = [key for key in ("id", "at") if key not in columns.offered(likeliest)]
    raise InputError(
        f"no header names the column {' or '.join(lacking)} (the columns seem to be: {', '.join(likeliest):.200});"
        f" say which it is, as in --map COLUMN={lacking[0]}. If it has no header, export it with one, as psql's"
        " \\copy does WITH (FORMAT csv, HEADER)"
    )
