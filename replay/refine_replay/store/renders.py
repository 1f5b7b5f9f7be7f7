"""Render verdicts, by the hash of the code that was mounted."""

import json
from datetime import UTC, datetime
from typing import Any

from refine_replay.store.snapshot import Snapshot


def stored_render(snapshot: Snapshot, code_hash: str) -> tuple[dict[str, Any], bytes | None] | None:
    rows = snapshot.rows("SELECT detail, screenshot FROM renders WHERE code_hash = ?", (code_hash,))
    return (json.loads(rows[0][0]), rows[0][1]) if rows else None


def store_render(
    snapshot: Snapshot, code_hash: str, detail: dict[str, Any], screenshot: bytes | None, app: str | None
) -> None:
    """A broken verdict is never replaced, and an unverified one replaces no answer."""
    with snapshot.writing(derived=snapshot.read_only) as connection:
        connection.execute(
            "INSERT INTO renders VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET verdict = excluded.verdict, "
            "at = excluded.at, detail = excluded.detail, screenshot = excluded.screenshot "
            "WHERE verdict = 'unverified' OR (verdict = 'ok' AND excluded.verdict = 'broken')",
            (code_hash, detail["verdict"], datetime.now(UTC).isoformat(), json.dumps(detail), screenshot),
        )
        if app is not None:
            connection.execute("INSERT OR IGNORE INTO render_apps VALUES (?, ?)", (code_hash, app))
