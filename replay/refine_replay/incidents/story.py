"""What happened to one app, as far as the review has found."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from refine_replay import wording
from refine_replay.incidents.recovery import find_recovery
from refine_replay.model.incidents import FLAG_KINDS, Flag, Incident
from refine_replay.model.verdicts import RuleName, Verdict
from refine_replay.store import Snapshot
from refine_replay.store.incidents import Reviewed, events_to_review, flags_of, incidents_of
from refine_replay.store.timeline import app_key

_SOON_AFTER_A_SWITCH = timedelta(days=14)


@dataclass(frozen=True, slots=True)
class Story:
    """Events are named by their keys. `switches` are those that ran on another model than the one before."""

    app: str
    events: list[Reviewed]
    positions: dict[int, int]
    flags: dict[int, list[Flag]]
    incidents: list[Incident]
    switches: set[int]
    verdict_counts: Counter[Verdict]
    damage_stands: bool
    last_good: int | None

    @property
    def worst(self) -> Incident | None:
        """A mark closes an incident in the queue; it does not make the app whole."""
        damaged = (incident for incident in self.incidents if incident.state == "damaged")
        return next(damaged, self.incidents[0] if self.incidents else None)

    def event(self, key: int) -> Reviewed:
        return self.events[self.positions[key]]

    def short_id(self, key: int) -> str:
        return wording.short_id(self.event(key).id)

    def switch_before(self, key: int) -> str | None:
        """The event's model, if the app had lately been switched to it."""
        earlier = [
            self.positions[switch]
            for switch in self.switches
            if self.positions[switch] <= self.positions[key]
        ]
        if not earlier or not self.event(key).model:
            return None
        switch = self.events[max(earlier)]
        since = datetime.fromisoformat(self.event(key).at) - datetime.fromisoformat(switch.at)
        return switch.model if since <= _SOON_AFTER_A_SWITCH else None


def story_of(snapshot: Snapshot, app: str, rule: RuleName) -> Story:
    with snapshot.reading():
        events = events_to_review(snapshot, app_key(snapshot, app), rule)
        flags: dict[int, list[Flag]] = {}
        for flag in sorted(flags_of(snapshot, app, rule), key=lambda flag: FLAG_KINDS.index(flag.kind)):
            flags.setdefault(flag.event, []).append(flag)
        damage_stands = any(flag.is_standing_damage for of_event in flags.values() for flag in of_event)
        last_good = find_recovery(snapshot, app, rule).version if damage_stands else None
        incidents = incidents_of(snapshot, app, rule)
    with_model = [event for event in events if event.model]
    return Story(
        app=app,
        events=events,
        positions={event.key: position for position, event in enumerate(events)},
        flags=flags,
        incidents=incidents,
        switches={event.key for before, event in pairwise(with_model) if event.model != before.model},
        verdict_counts=Counter(event.verdict for event in events if event.verdict and event.kind == "refine"),
        damage_stands=damage_stands,
        last_good=last_good.key if last_good else None,
    )
