"""Remove an app from the file for good."""

from refine_replay.errors import InputError
from refine_replay.store.schema import JUDGED_TABLES
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.timeline import app_key

_UNUSED_TEXTS = (
    "SELECT key FROM texts EXCEPT SELECT text FROM fields "
    "EXCEPT SELECT unusable FROM attempts EXCEPT SELECT answer FROM attempts"
)


def forget(snapshot: Snapshot, app: str) -> int:
    """Give the number of events removed. A text that another app also has stays, as that app's."""
    with snapshot.writing() as connection:
        connection.execute("PRAGMA secure_delete = ON")
        key = app_key(snapshot, app)
        count: int = snapshot.value("SELECT events FROM apps WHERE key = ?", (key,))
        for table in (*JUDGED_TABLES, "flags", "attempts", "marks", "noticed_flags", "alerts", "live_runs"):
            connection.execute(
                f"DELETE FROM {table} WHERE event IN (SELECT key FROM events WHERE app = ?)", (key,)
            )
        connection.execute(
            "DELETE FROM fields WHERE version IN (SELECT key FROM versions WHERE app = ?)", (key,)
        )
        for table in ("incidents", "reviews", "tallies", "timeline", "stale", "events", "versions"):
            connection.execute(f"DELETE FROM {table} WHERE app = ?", (key,))
        connection.execute("DELETE FROM apps WHERE key = ?", (key,))
        connection.execute(
            "DELETE FROM renders WHERE code_hash IN (SELECT code_hash FROM render_apps WHERE app = :app "
            "EXCEPT SELECT code_hash FROM render_apps WHERE app != :app)",
            {"app": app},
        )
        for table in ("render_apps", "judge_answers"):
            connection.execute(f"DELETE FROM {table} WHERE app = ?", (app,))
        connection.execute("DELETE FROM sources WHERE json_extract(options, '$.app') = ?", (app,))
        leaning = f"SELECT key FROM texts WHERE base IN ({_UNUSED_TEXTS}) AND key NOT IN ({_UNUSED_TEXTS})"
        for (text,) in snapshot.rows(leaning):
            snapshot.texts.detach(text)
        connection.execute(f"DELETE FROM texts WHERE key IN ({_UNUSED_TEXTS})")
    snapshot.clear_caches()
    try:
        erase_traces(snapshot)
    except InputError as error:
        raise InputError(f"{app} is removed, but {error}") from error
    return count


def erase_traces(snapshot: Snapshot) -> None:
    """Earlier deletions may have left copies in free pages, and the log holds the pages as they were."""
    again = f"then run: refine-replay forget {snapshot.path} --traces"
    try:
        snapshot.rows("VACUUM")
        is_in_use = snapshot.value("PRAGMA wal_checkpoint(TRUNCATE)")
    except InputError as error:
        raise InputError(
            f"traces may stay in {snapshot.path}, which could not be rewritten ({error.__cause__})."
            f" That takes free disk space of twice its size, and no other process writing; {again}"
        ) from error
    if is_in_use:
        raise InputError(f"traces stay in {snapshot.path} while another process reads it; end that, {again}")
