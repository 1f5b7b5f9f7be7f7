"""The rows of a query as records, with their attempts from a second query."""

import json
import math
import re
import sqlite3
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from datetime import date
from decimal import Decimal
from typing import Any

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.format import ATTEMPT_KEYS, EVENT_KEYS, plain_key
from refine_replay.model.values import as_count, as_name, first_repeated, parse_json
from refine_replay.sources.connections import Connection
from refine_replay.sources.options import ATTEMPT_NUMBER, ImportOptions
from refine_replay.sources.rows import Columns, Row

_LEADING_COMMENTS = re.compile(r"(?:\s++|--[^\n]*+|/\*.*?\*/|\()*+", re.DOTALL)
# Text whose order is known: a count, perhaps after a prefix, and a time in ISO 8601 and UTC.
_COUNT = re.compile(r"(\D*)(\d+)", re.ASCII)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+ ?(?:Z|UTC|\+00:?(?:00)?)?)?")
_READING_WORDS = ("select", "with", "values", "table")


class QueryReader:
    """`cursor` is the greatest value of the cursor column so far. Rows under the one given are not fetched."""

    def __init__(self, connection: Connection, options: ImportOptions, columns: Columns, cursor: Any) -> None:
        self._connection = connection
        self._options = options
        self._columns = columns
        self._since = cursor
        self._greatest: Any = None
        self._is_in_order = True

    @property
    def cursor(self) -> Any:
        if not self._is_in_order:
            return None
        if isinstance(self._greatest, Decimal):  # As a float, it could round up past rows yet to come.
            return str(self._greatest)
        return self._since if self._greatest is None else _json_value(self._greatest)

    def rows(self, warn: Callable[[str], None]) -> Generator[Row, None, None]:
        query = _one_select(self._options.query or "")
        names = self._names(query, "--query", ("app", "id", "at"))
        cursor_at = self._cursor_position(names)
        if cursor_at is not None and self._since is not None:
            column, since = _quoted(names[cursor_at]), self._connection.literal(self._since)
            # Not ">": a row that shares the greatest value may have come since.
            is_new = f"{column} >= {since}"
            if isinstance(self._since, str) and _COUNT.fullmatch(self._since):  # As text, 10 is less than 9.
                is_new = f"(length(CAST({column} AS text)), {column}) >= ({len(self._since)}, {since})"
            query = f"SELECT * FROM ({query}\n) AS events WHERE {is_new} OR {column} IS NULL"
        with closing(_Attempts(self._columns)) as attempts:
            if self._options.attempts_query:
                self._fetch_attempts(attempts, query, names)
            for number, values in enumerate(self._connection.rows(query), 1):
                try:
                    record: Any = _record(names, values, self._columns)
                    if cursor_at is not None:
                        self._advance(values[cursor_at])
                    if self._options.attempts_query:
                        attempts.attach(record)
                except InputError as error:
                    record = error
                yield f"row {number}", record
            if not self._is_in_order:
                warn(
                    f"--cursor {self._options.cursor} is text whose order is not that of its rows, so each import"
                    " fetches all rows; name a column of numbers or times with --cursor"
                )
            if (stray := attempts.unclaimed()) and self._since is None:
                warn(f"{stray:,} rows of --attempts-query belong to no event of --query, and were left out")

    def _names(self, query: str, option: str, required: Sequence[str]) -> list[str]:
        names = self._connection.columns(query)
        if twice := first_repeated(names):
            raise InputError(f"{option} gives two columns named {twice}; rename one with AS")
        keys = self._columns.names(tuple(names))
        for key in required:
            if key not in keys and not (key == "app" and self._options.app):
                raise InputError(
                    f"{option} gives no column {key}, only {', '.join(names)}; name one with AS {key}"
                )
        return names

    def _cursor_position(self, names: list[str]) -> int | None:
        if not self._options.cursor:
            return None
        for spellings in (names, self._columns.names(tuple(names))):
            with suppress(ValueError):
                return list(map(plain_key, spellings)).index(plain_key(self._options.cursor))
        raise InputError(f"--cursor {self._options.cursor} is not a column of --query: {', '.join(names)}")

    def _advance(self, value: Any) -> None:
        if value is None or value in ("infinity", "-infinity", math.inf):
            return
        greatest = value if self._greatest is None else self._greatest
        try:
            if isinstance(value, str) and isinstance(greatest, str):
                self._is_in_order &= _shape(value) is not None and _shape(value) == _shape(greatest)
                self._greatest = max(
                    greatest, value, key=lambda text: (len(text) if _COUNT.fullmatch(text) else 0, text)
                )
            else:
                self._greatest = max(greatest, value)
        except TypeError:
            raise InputError(
                f"the values of --cursor {self._options.cursor} cannot be put in order"
            ) from None

    def _fetch_attempts(self, attempts: "_Attempts", events_query: str, event_names: list[str]) -> None:
        query = _one_select(self._options.attempts_query or "")
        names = self._names(query, "--attempts-query", ("app", "id"))
        if self._since is not None:
            own, wanted = (
                _quoted(n[self._columns.names(tuple(n)).index("id")]) for n in (names, event_names)
            )
            query = (
                f"SELECT * FROM (SELECT *, row_number() OVER () AS _position FROM ({query}\n) AS given) AS attempts"
                f" WHERE CAST({own} AS text) IN (SELECT CAST({wanted} AS text) FROM ({events_query}) AS fresh)"
                " ORDER BY _position"
            )
        for number, values in enumerate(self._connection.rows(query), 1):
            try:
                attempts.add(_record(names, values, self._columns))
            except InputError as error:
                raise InputError(f"row {number} of --attempts-query: {error}") from None


class _Attempts:
    """Attempts wait for their events in a temporary file, so that memory does not grow with them."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._waiting = sqlite3.connect("")
        self._waiting.executescript(
            "CREATE TABLE attempts (event, number, record); CREATE INDEX by_event ON attempts (event, number);"
            "CREATE TABLE claimed (event PRIMARY KEY)"
        )

    def close(self) -> None:
        self._waiting.close()

    def add(self, row: dict[str, Any]) -> None:
        shaped = self._columns.shaped(row, "output")
        record = {
            plain_key(key) if plain_key(key) in (*ATTEMPT_KEYS, ATTEMPT_NUMBER) else key: value
            for key, value in shaped.items()
            if key not in ("app", "id") and value is not None
        }
        if isinstance(record.get("output"), str):
            with suppress(InputError):  # An answer that is not JSON stays as it is: an unusable attempt.
                record["output"] = parse_json(record["output"])
        number = as_count(ATTEMPT_NUMBER, record.pop(ATTEMPT_NUMBER, None))
        self._waiting.execute(
            "INSERT INTO attempts VALUES (?, ?, ?)", (_event_key(shaped), number, json.dumps(record))
        )

    def attach(self, row: dict[str, Any]) -> None:
        event = _event_key(self._columns.renamed(row))
        found = self._waiting.execute(
            "SELECT record FROM attempts WHERE event = ? ORDER BY number, rowid", (event,)
        )
        if records := [parse_json(record) for (record,) in found]:
            self._waiting.execute("INSERT OR IGNORE INTO claimed VALUES (?)", (event,))
            row["attempts"] = records

    def unclaimed(self) -> int:
        return int(
            self._waiting.execute("SELECT count(*) FROM attempts WHERE event NOT IN claimed").fetchone()[0]
        )


def _shape(text: str) -> str | None:
    """Texts of one shape can be put in order."""
    if count := _COUNT.fullmatch(text):
        return f"{count[1]}#"
    return "time" if _ISO_TIME.fullmatch(text) else None


def _event_key(record: dict[str, Any]) -> str:
    return json.dumps([as_name(key, record.get(key)) for key in ("app", "id")])


def _one_select(query: str) -> str:
    start = _LEADING_COMMENTS.match(query)
    if not query[start.end() if start else 0 :].lower().startswith(_READING_WORDS):
        raise InputError("an import is read-only, so the query must be a SELECT")
    return re.sub(r";[ \t]*+(?:--[^\n']*+)?\Z", "", query.strip())


def _quoted(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _record(names: list[str], values: Sequence[Any], columns: Columns) -> dict[str, Any]:
    """NULL is as good as an absent key, as an empty cell is in a file."""
    if sum(len(value) for value in values if isinstance(value, str | bytes)) > limits.RECORD_BYTES:
        raise InputError(limits.RECORD_TOO_LARGE)
    return {
        name: _json_value(value)
        for name, key, value in zip(names, columns.names(tuple(names)), values, strict=False)
        if value is not None or key in EVENT_KEYS
    }


def _json_value(value: Any, depth: int = 0) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int | float | dict):
        return value
    if isinstance(value, list | tuple):
        return value if depth > limits.NESTING else [_json_value(item, depth + 1) for item in value]
    if isinstance(value, Decimal) and value.is_finite():
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise InputError("a binary column does not hold UTF-8 text; leave it out of the query") from None
    return value.isoformat() if isinstance(value, date) else str(value)
