"""What SQLite says of a table's CHECK constraints. It is asked in memory, and no query of the app's is run."""

from collections.abc import Iterable
from contextlib import closing

_OF_A_CONSTRAINT = ("CHECK", "no such column", "no such function", "misuse of")


def refusal_of_check(expression: str, columns: Iterable[str]) -> str | None:
    """Some are refused only when the first row is added, such as one that asks for today's date."""
    listed = "".join(f'"{name}", ' for name in {one.lower() for one in columns if one.isidentifier()})
    return _refusal(f"CREATE TABLE t (_0, {listed}CHECK ({expression}\n))", "INSERT INTO t DEFAULT VALUES")


def refusal_of_script(script: str) -> str | None:
    """Only for the constraints of its CREATE TABLE statements: the rest may be meant for another database."""
    statements = (one for one in script.split(";") if one.upper().split()[:2] == ["CREATE", "TABLE"])
    refusals = (_refusal(f"EXPLAIN {one}") or "" for one in statements if "CHECK" in one.upper())
    return next((one for one in refusals if any(map(one.__contains__, _OF_A_CONSTRAINT))), None)


def _refusal(*statements: str) -> str | None:
    import sqlite3

    with closing(sqlite3.connect(":memory:")) as database:
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 100_000)
        database.create_function("regexp", 2, lambda *_: True, deterministic=True)  # As SQLAlchemy does.
        try:
            for statement in statements:
                database.execute(statement)
        except (sqlite3.Error, ValueError) as error:
            return str(error) if isinstance(error, sqlite3.OperationalError) else None
    return None
