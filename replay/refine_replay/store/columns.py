"""How values are spelled in columns."""

import json
from datetime import UTC, datetime
from typing import Any

_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True)


def time_column(moment: datetime) -> str:
    """ISO 8601 in UTC, which sorts by time."""
    return moment.astimezone(UTC).isoformat()


def text_column(text: str | None) -> str | None:
    """SQLite cannot hold half a surrogate pair, so one is kept as its escape."""
    return text if text is None or text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def json_column(value: Any) -> str | None:
    """NULL when empty. Not escaped to ASCII, so that it can be searched."""
    return text_column(_ENCODER.encode(value)) if value else None


def from_json(column: str | None, empty: Any) -> Any:
    return json.loads(column) if column else empty
