"""Fetch what is new, and tell of each newly open incident.

An alert is stored before it is told, and struck off only afterwards. So a kill may repeat one, but never loses one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from refine_replay.errors import InputError
from refine_replay.incidents.review import reviewing
from refine_replay.model.incidents import Incident
from refine_replay.model.verdicts import RuleName
from refine_replay.programs import Program, ProgramError
from refine_replay.progress import Progress, no_progress
from refine_replay.store import Snapshot
from refine_replay.store.alerts import mark_delivered, mark_printed, notice_incidents, waiting_alerts
from refine_replay.store.imports import ImportReport, reimport


@dataclass(slots=True)
class Round:
    """With any of `troubles`, the silence of this round does not mean calm."""

    imported: ImportReport = field(default_factory=ImportReport)
    told: int = 0
    troubles: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Watcher:
    """`describe` gives an incident's row, which goes to `show` and then to `receiver`."""

    snapshot: Snapshot
    rule: RuleName
    describe: Callable[[Incident], Mapping[str, Any]]
    show: Callable[[Mapping[str, Any]], None]
    receiver: Program | None = None

    def look(self, progress: Progress = no_progress, *, quietly: bool = False) -> Round:
        """One round. `quietly` takes the incidents that are open now as known."""
        done = Round()
        try:
            done.imported = reimport(self.snapshot, progress)
            done.troubles += [f"a source cannot be read: {why}" for why in done.imported.failures]
            reviewing(self.rule).run(self.snapshot, progress=progress)
            notice_incidents(self.snapshot, self.rule, None if quietly else self.describe)
            self._deliver(done)
        except InputError as error:  # Such as a snapshot that another process is importing into.
            done.troubles.append(str(error))
        return done

    def _deliver(self, done: Round) -> None:
        """An alert that the receiver refuses holds up no other."""
        failures = []
        for alert in waiting_alerts(self.snapshot):
            if not alert.is_printed:
                self.show(alert.row)
                done.told += 1
            if self.receiver:
                mark_printed(self.snapshot, alert)
                try:
                    self.receiver.tell(alert.row)
                except ProgramError as error:
                    failures.append(str(error))
                    continue
                done.told += alert.is_printed
            elif alert.is_printed:
                failures.append("it waits for a watch with --exec")
                continue
            mark_delivered(self.snapshot, alert)
        done.troubles += [
            f"an alert was not delivered, and is kept: {why}" for why in dict.fromkeys(failures)
        ]
