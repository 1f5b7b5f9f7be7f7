"""A file that is imported again may be the same one under other options, a longer one, or another history."""

from refine_replay.errors import InputError
from refine_replay.model.records import Event
from refine_replay.sources.locations import Origin
from refine_replay.store.origins import sources
from refine_replay.store.snapshot import Snapshot


class OtherHistoryError(InputError):
    """A file that is all of its snapshot no longer holds the events that were read from it."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} now holds another history; open it again to see that one")


class Rereading:
    def __init__(self, snapshot: Snapshot, origin: Origin) -> None:
        self._origin = origin
        self._is_unchanged = origin.is_file and any(
            known.location == origin.location and origin.is_unchanged_since(known.cursor)
            for known in sources(snapshot)
        )
        is_whole = origin.is_file and origin.options.is_whole
        self._expected: int = is_whole and snapshot.value("SELECT total(events) FROM apps")
        self._seen: set[int] = set()

    def complete(self, stored: Event, new: Event) -> Event | None:
        """In an unchanged file, only the reading can differ, and the latest holds."""
        is_first = hash((new.app, new.id)) not in self._seen
        kept = new if self._is_unchanged and is_first else self._origin.complete(stored, new)
        if kept is None and is_first and self._expected:
            raise OtherHistoryError(self._origin.name)
        return kept

    def saw(self, event: Event) -> None:
        if self._is_unchanged or self._expected:
            self._seen.add(hash((event.app, event.id)))

    def finish(self, added: int) -> None:
        if self._expected and len(self._seen) - added < self._expected:
            raise OtherHistoryError(self._origin.name)
