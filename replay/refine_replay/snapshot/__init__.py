"""The SQLite snapshot. No other package speaks its SQL."""

from refine_replay.snapshot.database import is_snapshot, is_sqlite
from refine_replay.snapshot.forgetting import forget
from refine_replay.snapshot.origins import Source, reach, remember_source, sources
from refine_replay.snapshot.reader import anchor_of, code_of, events, previous_tokens, recorded, version_of
from refine_replay.snapshot.store import Snapshot
from refine_replay.snapshot.timeline import app_names, entries, entry, event_ids, find
from refine_replay.snapshot.writer import Batch, ConflictError, Problem, importing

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
