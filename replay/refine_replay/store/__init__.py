"""The SQLite snapshot, and the tasks that keep its derived rows current. No other package speaks its SQL."""

from refine_replay.store.database import is_snapshot, is_sqlite
from refine_replay.store.forgetting import forget
from refine_replay.store.origins import Source, reach, remember_source, sources
from refine_replay.store.reader import anchor_of, code_of, events, previous_tokens, recorded, version_of
from refine_replay.store.snapshot import Snapshot
from refine_replay.store.timeline import app_names, entries, entry, event_ids, find
from refine_replay.store.writer import Batch, ConflictError, Problem, importing

__all__ = [
    "Batch",
    "ConflictError",
    "Problem",
    "Snapshot",
    "Source",
    "anchor_of",
    "app_names",
    "code_of",
    "entries",
    "entry",
    "event_ids",
    "events",
    "find",
    "forget",
    "importing",
    "is_snapshot",
    "is_sqlite",
    "previous_tokens",
    "reach",
    "recorded",
    "remember_source",
    "sources",
    "version_of",
]
