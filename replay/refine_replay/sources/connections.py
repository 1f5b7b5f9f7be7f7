"""Read-only connections to SQLite and PostgreSQL, which stream the rows of a query."""

import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import unquote

from refine_replay.errors import InputError
from refine_replay.sources.urls import DatabaseUrl

if TYPE_CHECKING:
    import psycopg

_SECONDS_TO_CONNECT = 10
# Prisma, JDBC and the like add these to a URL. PostgreSQL's own library refuses them.
_SCHEMA_PARAMETERS = ("schema", "currentSchema", "search_path")
_POOL_PARAMETERS = ("connection_limit", "pool_timeout", "socket_timeout", "pgbouncer", "statement_cache_size")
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
        with closing(_open_sqlite(path.resolve())) as connection:
            connection.execute("BEGIN")  # Inside a transaction, VACUUM INTO cannot write a copy.
            connection.set_authorizer(_only_reading)
            yield _Sqlite(connection)
    except sqlite3.Error as error:
        refused = str(error).startswith(("not authorized", "attempt to write", "cannot VACUUM"))
        why = "an import is read-only, so the query must be a SELECT" if refused else f"{error!s:.200}"
        raise InputError(f"the query failed: {why}") from None


def _open_sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    try:
        connection.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        connection.close()
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
        return connect_where_nothing_can_be_written(path)
    return connection


def connect_where_nothing_can_be_written(path: Path, **options: Any) -> sqlite3.Connection:
    """A reader of a WAL database makes a `-shm` file, which a writer would have made already if there were one."""
    if not Path(f"{path}-wal").exists():
        return sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, **options)  # type: ignore[no-any-return]
    unlocked = "win32-none" if os.name == "nt" else "unix-none"
    connection: sqlite3.Connection = sqlite3.connect(
        f"{path.as_uri()}?mode=ro&vfs={unlocked}", uri=True, **options
    )
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # The log's index is then kept in memory.
    return connection


def _only_reading(action: int, *_: object) -> int:
    # Table-valued functions such as json_each ask to update the schema; the file's read-only mode covers that.
    allowed = action in _SQLITE_READING or action == sqlite3.SQLITE_UPDATE
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@contextmanager
def postgres_connection(url: DatabaseUrl) -> Iterator[Connection]:
    try:
        import psycopg
        import psycopg.sql
    except ImportError:
        raise InputError("PostgreSQL needs an extra: pip install 'refine-replay[postgres]'") from None

    settings: dict[str, Any] = {"client_encoding": "utf8", "fallback_application_name": "refine-replay"}
    if "connect_timeout=" not in url.public and "PGCONNECT_TIMEOUT" not in os.environ:
        settings["connect_timeout"] = _SECONDS_TO_CONNECT
    address, _, given = url.public.partition("?")
    parameters = dict(pair.partition("=")[::2] for pair in given.split("&") if pair)
    schemas = [unquote(parameters[name]) for name in _SCHEMA_PARAMETERS if name in parameters]
    kept = [
        f"{name}={value}"
        for name, value in parameters.items()
        if name not in _SCHEMA_PARAMETERS + _POOL_PARAMETERS
    ]
    try:
        connection = psycopg.connect(f"{address}?{'&'.join(kept)}", **settings, **url.secrets)  # type: ignore[arg-type]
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
            connection.execute(
                "SET LOCAL TIME ZONE 'UTC'; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres"
            )
            if schemas:
                search_path = ", ".join(
                    psycopg.sql.Identifier(name).as_string(connection) for name in schemas[0].split(",")
                )
                connection.execute("SELECT set_config('search_path', %s, true)", [search_path])
            _keep_odd_times_as_text(connection)
            yield _Postgres(connection)
        except psycopg.Error as error:
            if connection.broken:
                raise InputError(f"the connection was lost ({_first_line(error)}); import again") from None
            raise InputError(f"the query failed: {_first_line(error)}") from None


def _keep_odd_times_as_text(connection: "psycopg.Connection[Any]") -> None:
    """Python has no `infinity`, no year before 1 or after 9999, and no hour 24."""
    from psycopg import DataError, adapt, pq

    def lenient(strict: Any) -> type[adapt.Loader]:
        class Lenient(adapt.Loader):
            def __init__(self, *arguments: Any) -> None:
                super().__init__(*arguments)
                self._strict = strict(*arguments)

            def load(self, data: adapt.Buffer) -> Any:
                try:
                    return self._strict.load(data)
                except (DataError, OverflowError):
                    return bytes(data).decode()

        return Lenient

    adapters = connection.adapters
    for name in ("date", "time", "timetz", "timestamp", "timestamptz", "interval"):
        adapters.register_loader(name, lenient(adapters.get_loader(adapters.types[name].oid, pq.Format.TEXT)))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].removeprefix("connection failed: ")
