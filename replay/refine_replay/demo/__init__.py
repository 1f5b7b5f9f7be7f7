"""The sample history. All of it is synthetic, and none of it carries a verdict: the engine gives those."""

import heapq
from collections.abc import Iterator
from operator import attrgetter
from random import Random

from refine_replay.demo.backend import backend_events
from refine_replay.demo.booking import booking_events
from refine_replay.demo.fleet import FLEET_REFINES, fleet_events
from refine_replay.demo.repairs import repair_events
from refine_replay.demo.stories import story_events
from refine_replay.model.records import Event

__all__ = ["demo_events", "fleet_events"]


def demo_events(seed: int = 1, *, refines: int = FLEET_REFINES) -> Iterator[Event]:
    """The incident, the smaller stories and a fleet of `refines` refines, in time order."""
    time = attrgetter("at")
    told = sorted(
        [*booking_events(Random(seed)), *story_events(), *repair_events(), *backend_events()], key=time
    )
    return heapq.merge(told, fleet_events(seed, refines=refines), key=time)
