"""Read-only connections to SQLite and PostgreSQL, which stream the rows of a query."""

import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from refine_replay.errors import InputError
from refine_replay.sources.urls import DatabaseUrl

if TYPE_CHECKING:
    import psycopg

_SECONDS_TO_CONNECT = 10
_SQLITE_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


class Connection(Protocol):
    """All queries see the database as it was at the first."""

    def columns(self, query: str) -> list[str]: ...

    def rows(self, query: str) -> Generator[Sequence[Any], None, None]: ...

    def literal(self, value: str | float) -> str: ...


class _Sqlite:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def columns(self, query: str) -> list[str]:
        with closing(self._connection.execute(query)) as cursor:
            return [column[0] for column in cursor.description or ()]

    def rows(self, query: str) -> Generator[Sequence[Any], None, None]:
        yield from self._connection.execute(query)

    def literal(self, value: str | float) -> str:
        return str(self._connection.execute("SELECT quote(?)", (value,)).fetchone()[0])


class _Postgres:
    def __init__(self, connection: "psycopg.Connection[Any]") -> None:
        self._connection = connection

    def columns(self, query: str) -> list[str]:
        # Declaring a cursor runs nothing, and takes a single SELECT only.
        with self._connection.cursor("columns") as cursor:
            return [column.name for column in cursor.execute(query.encode()).description or ()]

    def rows(self, query: str) -> Generator[Sequence[Any], None, None]:
        with self._connection.cursor() as cursor:
            yield from cursor.stream(query.encode())

    def literal(self, value: str | float) -> str:
        from psycopg import sql

        return sql.quote(value, self._connection)


@contextmanager
def sqlite_connection(path: Path) -> Iterator[Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("BEGIN")  # Inside a transaction, VACUUM INTO cannot write a copy.
            connection.set_authorizer(_only_reading)
            yield _Sqlite(connection)
    except sqlite3.Error as error:
        refused = str(error).startswith(("not authorized", "attempt to write", "cannot VACUUM"))
        why = "an import is read-only, so the query must be a SELECT" if refused else f"{error!s:.200}"
        raise InputError(f"the query failed: {why}") from None


def _only_reading(action: int, *_: object) -> int:
    # Table-valued functions such as json_each ask to update the schema; the file's read-only mode covers that.
    allowed = action in _SQLITE_READING or action == sqlite3.SQLITE_UPDATE
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@contextmanager
def postgres_connection(url: DatabaseUrl) -> Iterator[Connection]:
    try:
        import psycopg
    except ImportError:
        raise InputError("PostgreSQL needs an extra: pip install 'refine-replay[postgres]'") from None

    settings: dict[str, Any] = {"client_encoding": "utf8", "fallback_application_name": "refine-replay"}
    if "connect_timeout=" not in url.public and "PGCONNECT_TIMEOUT" not in os.environ:
        settings["connect_timeout"] = _SECONDS_TO_CONNECT
    try:
        connection = psycopg.connect(url.public, **settings, **url.secrets)  # type: ignore[arg-type]
    except (psycopg.Error, UnicodeError) as error:
        why = _first_line(error)
        advice = (
            "; passwords are never stored, so set PGPASSWORD or ~/.pgpass" if "no password" in why else ""
        )
        raise InputError(f"cannot connect: {why}{advice}") from None
    with closing(connection):
        try:
            connection.read_only = True
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            connection.execute("SET LOCAL TIME ZONE 'UTC'; SET LOCAL DateStyle = ISO")
            yield _Postgres(connection)
        except psycopg.Error as error:
            if connection.broken:
                raise InputError(f"the connection was lost ({_first_line(error)}); import again") from None
            raise InputError(f"the query failed: {_first_line(error)}") from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].removeprefix("connection failed: ")
