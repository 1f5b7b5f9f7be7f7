"""Graft stored edits onto a stored version: one that is named, or all the damage that a recovery found."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from refine_replay.checks.rules import judge
from refine_replay.errors import InputError
from refine_replay.incidents.graft.grafting import Choice, Grafting
from refine_replay.incidents.graft.pieces import Graft, Piece
from refine_replay.incidents.recovery import Recovery
from refine_replay.model.entries import Entry
from refine_replay.model.fields import Fields
from refine_replay.model.incidents import Flag
from refine_replay.store import Snapshot, anchor_of, version_of
from refine_replay.store.timeline import live_version

# Each takes up to a second or so, and a recovery must answer promptly. The largest losses are the ones tried.
_MOST_OFFERED = 8


class Plan:
    """The losses of `events`, to go into `onto`, which is by default what the app's users have today."""

    def __init__(self, snapshot: Snapshot, events: Iterable[Entry], onto: Entry | None = None) -> None:
        self.events = sorted({event.key: event for event in events}.values(), key=lambda event: event.seq)
        self.app = self.events[0].app
        self._edits = {event.key: _sides(snapshot, event) for event in self.events}
        if (onto := onto or live_version(snapshot, self.app)) is None:
            raise InputError(
                f"{self.app} has no live version, since its history was cleared; name one with --onto"
            )
        if other := next((one for one in (*self.events, onto) if one.app != self.app), None):
            raise InputError(f"{other.short_id} is a version of {other.app}, not of {self.app}")
        self.onto, self.fields = onto, version_of(snapshot, onto)
        self._graftings: dict[int, Grafting] = {}

    def graft(self, is_wanted: Choice | None = None) -> Graft:
        """The newest edit goes first, so that each older one meets the code as it left it."""
        steps: list[Graft] = []
        for event in reversed(self.events):
            fields = steps[-1].fields if steps else self.fields
            known = self._graftings.get(event.key)
            if not known or (steps and known.onto != fields):
                known = self._graftings[event.key] = Grafting(*self._edits[event.key], fields, event.short_id)
            steps.append(known.graft(is_wanted))
        if len(steps) == 1:
            return steps[0]
        return Graft(
            self.fields,
            steps[-1].fields,
            sorted({field for step in steps for field in step.changed}),
            [one for step in steps for one in step.pieces],
            [one for step in steps for one in step.restored],
            [one for step in steps for one in step.left],
            judge(self.fields, steps[-1].fields, "substance"),
        )

    def graft_by_name(self, take: Sequence[str], leave: Sequence[str]) -> Graft:
        """Each name is a piece's own, its field, or `FIELD:NAME`."""

        def is_wanted(piece: Piece) -> bool:
            return (not piece.doubt or any(map(piece.is_called, take))) and not any(
                map(piece.is_called, leave)
            )

        graft = self.graft(is_wanted)
        for name in (*take, *leave):
            if not any(piece.is_called(name) for piece in graft.pieces):
                raise InputError(f"no piece is called {name!r}; run it with no options to see the pieces")
        return graft


class Offer(NamedTuple):
    """`untried` are the damaging edits past the number that a recovery tries."""

    plan: Plan
    graft: Graft
    untried: list[Entry]

    def as_json(self) -> dict[str, Any]:
        ids, untried = ([event.id for event in events] for events in (self.plan.events, self.untried))
        counts = {"restored": len(self.graft.taken), "left": len(self.graft.left)}
        return {"ids": ids, "onto": self.plan.onto.id, **counts, "untried": untried}


def worth_grafting(snapshot: Snapshot, recovery: Recovery) -> list[Entry]:
    """Of the open damage, the largest losses. An edit that only broke the app counts if its graft mends a blocker."""
    return [
        event
        for event, flag in _largest_first(recovery)[:_MOST_OFFERED]
        if flag.kind != "broken" or Plan(snapshot, [event]).graft().mended
    ]


def offer_for(snapshot: Snapshot, recovery: Recovery) -> Offer | None:
    if not (events := worth_grafting(snapshot, recovery)):
        return None
    plan = Plan(snapshot, events)
    return Offer(plan, plan.graft(), [event for event, _ in _largest_first(recovery)[_MOST_OFFERED:]])


def _largest_first(recovery: Recovery) -> list[tuple[Entry, Flag]]:
    return sorted(recovery.damage, key=lambda pair: (pair[1].kind == "broken", -pair[1].lost))


def _sides(snapshot: Snapshot, event: Entry) -> tuple[Fields, Fields]:
    output, anchor = version_of(snapshot, event), anchor_of(snapshot, event)
    return anchor.fields if anchor else {}, output
