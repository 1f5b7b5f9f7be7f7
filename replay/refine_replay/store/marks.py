"""Marks belong to events, not to incidents, so they outlast imports, reviews and a change of rule."""

from collections.abc import Iterable

from refine_replay.model.records import Mark
from refine_replay.store.columns import text_column, time_column
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.tasks import mark_stale
from refine_replay.store.timeline import app_key


def set_marks(snapshot: Snapshot, app: str, events: Iterable[int], mark: Mark | None) -> None:
    with snapshot.writing_in_turn("The mark") as connection:
        for event in events:
            if mark is None:
                connection.execute("DELETE FROM marks WHERE event = ?", (event,))
            else:
                row = (event, mark.state, text_column(mark.note), time_column(mark.at))
                connection.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", row)
        mark_stale(connection, app_key(snapshot, app))
