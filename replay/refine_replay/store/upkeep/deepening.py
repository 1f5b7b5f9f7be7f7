"""Read a repository from its newest commit backwards, so that the screens need not wait for all of it."""

from dataclasses import dataclass, replace

from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot, sources
from refine_replay.store.origins import partly_read

FIRST_COMMITS = 30
# Incidents are found again after each step, so the steps grow fast.
GROWTH = 4


@dataclass(frozen=True)
class Deepening:
    """Import the `newest` commits of each partly read repository or, by default, all of them."""

    newest: int | None = None

    def is_done(self, snapshot: Snapshot) -> bool:
        part = partly_read(snapshot)
        return part is None or (self.newest is not None and part.read >= self.newest)

    def events_due(self, snapshot: Snapshot) -> int:
        part = partly_read(snapshot)
        return (self.newest or part.total) - part.read if part else 0

    def run(self, snapshot: Snapshot, *, progress: Progress = no_progress) -> None:
        from refine_replay.sources.options import ImportOptions
        from refine_replay.store.imports import import_source

        part = partly_read(snapshot)
        for source in sources(snapshot):
            if part and source.location == part.location:
                options = replace(ImportOptions.from_json(source.options), newest=self.newest)
                for warning in import_source(snapshot, source.location, options, progress).warnings:
                    snapshot.notice(warning)
