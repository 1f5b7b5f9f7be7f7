"""All that the Fleet screen shows, worked out at once, so that no key has anything left to wait for."""

from dataclasses import dataclass
from datetime import timedelta
from weakref import WeakKeyDictionary

from refine_replay.checks.names_size import PRODUCTION
from refine_replay.fleet.rates import FleetRates, Period, fleet_rates
from refine_replay.fleet.sweep import Sweep, sweep_of
from refine_replay.store import Snapshot, tallies
from refine_replay.store.measures import Selection

FIELD_CHOICES: tuple[tuple[str, ...], ...] = ((), ("js",), ("html",))
_MOST_PERIODS = 70


@dataclass(frozen=True)
class Overview:
    """`sweeps` has one for each of `FIELD_CHOICES`."""

    rates: FleetRates
    period: timedelta
    periods: list[Period]
    sweeps: dict[tuple[str, ...], Sweep]


_latest: WeakKeyDictionary[Snapshot, tuple[object, Overview]] = WeakKeyDictionary()


def overview(snapshot: Snapshot, selection: Selection) -> Overview:
    """Tally the snapshot first. The last answer is given again while nothing has changed."""
    with snapshot.reading():
        asked = selection, tallies.edition(snapshot)
        if snapshot in _latest and _latest[snapshot][0] == asked:
            return _latest[snapshot][1]
        rates, sweep = fleet_rates(snapshot, selection), sweep_of(snapshot, selection)
    sweeps = {fields: sweep.only(fields) for fields in FIELD_CHOICES}
    for each in sweeps.values():
        each.flagged(PRODUCTION)  # The first look-up makes the table for all the others.
    found = Overview(rates, *rates.over_time(_MOST_PERIODS), sweeps)
    _latest[snapshot] = asked, found
    return found
