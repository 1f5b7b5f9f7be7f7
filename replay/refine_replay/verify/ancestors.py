"""The versions that a recorded one was built on."""

from collections.abc import Iterator

from refine_replay.model.fields import Fields
from refine_replay.store import Snapshot, code_of, entry


def ancestry(snapshot: Snapshot, key: int) -> Iterator[int]:
    """The event if it has code, then its anchor, that one's anchor, and so on."""
    event = entry(snapshot, key)
    if event.has_code:
        yield key
    while event.anchor:
        event = entry(snapshot, event.anchor)
        yield event.key


def versions_before(snapshot: Snapshot, key: int) -> Iterator[Fields]:
    """Newest first. Each is read only when it is reached."""
    return (code_of(snapshot, earlier) or {} for earlier in ancestry(snapshot, key) if earlier != key)
