"""How each model's refines fared, in all and over time."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from refine_replay.store import Snapshot, tallies
from refine_replay.store.measures import NO_MODEL, Measure, Selection

_Z_95 = 1.959964
_SHARE_THAT_IS_A_SWITCH = 0.1
_JUST_BEFORE = timedelta(days=14)
_OUT_OF: dict[Measure, Measure] = {
    "failed": "asked",
    "blocked": "asked",
    "retried": "lost",
    "on_fragment": "lost",
    "patch": "lost",
    "retried_patch": "lost",
    "short_rewrite": "lost",
}
RATED: tuple[Measure, ...] = ("continued", "restored", "undone", "destroyed", "failed", "blocked", "lost")


class Rate(NamedTuple):
    hits: int
    total: int

    @property
    def share(self) -> float:
        return self.hits / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which holds for rare events too."""
        if not self.total:
            return 0.0, 1.0
        middle = self.hits + _Z_95**2 / 2
        spread = _Z_95 * math.sqrt(self.hits * (1 - self.share) + _Z_95**2 / 4)
        low, high = ((middle + side) / (self.total + _Z_95**2) for side in (-spread, spread))
        return low if self.hits else 0.0, high if self.hits < self.total else 1.0

    def exceeds(self, other: "Rate") -> bool:
        """Whether it is higher by more than chance explains: the intervals do not even touch."""
        return self.interval[0] > other.interval[1]


class Quartiles(NamedTuple):
    low: int
    median: int
    high: int


def rate_in(counts: Counter[Measure], measure: Measure) -> Rate:
    return Rate(counts[measure], counts[_OUT_OF.get(measure, "refines")])


@dataclass
class ModelRates:
    """`hours` holds the counts of each hour, under the time of its first refine. Tokens are the published attempt's."""

    name: str
    hours: dict[datetime, Counter[Measure]] = field(default_factory=dict)
    counts: Counter[Measure] = field(default_factory=Counter)
    apps: dict[Measure, int] = field(default_factory=dict)
    tokens: Quartiles | None = None
    tokens_of_losses: Quartiles | None = None
    switched_at: datetime | None = None

    def rate(self, measure: Measure) -> Rate:
        return rate_in(self.counts, measure)

    def as_json(self) -> dict[str, Any]:
        return {
            **{measure: self.counts[measure] for measure in tallies.CONDITIONS},
            "intervals": {measure: self.rate(measure).interval for measure in RATED},
            "apps": self.apps,
            "output_tokens": self.tokens and self.tokens._asdict(),
            "output_tokens_of_losses": self.tokens_of_losses and self.tokens_of_losses._asdict(),
            "switched_at": self.switched_at and self.switched_at.isoformat(),
        }


class Period(NamedTuple):
    """`switched_to` is a model that took over in it."""

    start: datetime
    counts: Counter[Measure]
    switched_to: str | None


@dataclass(frozen=True)
class FleetRates:
    """`models` are in the order in which they came into use. In a tree, single files are measured."""

    selection: Selection
    models: list[ModelRates]
    has_trees: bool = False

    @cached_property
    def counts(self) -> Counter[Measure]:
        return sum((model.counts for model in self.models), Counter())

    @property
    def has_tokens(self) -> bool:
        return any(model.tokens for model in self.models)

    @cached_property
    def old_and_new(self) -> tuple[ModelRates, ModelRates] | None:
        """The last model to come into use, after the one that did most of the work just before it."""
        named = [model for model in self.models if model.name != NO_MODEL and model.counts["refines"]]
        if len(named) < 2:
            return None
        *earlier, new = named
        switch = new.switched_at or min(new.hours)

        def use(model: ModelRates) -> tuple[int, int]:
            lately = (
                counts for at, counts in model.hours.items() if timedelta() <= switch - at <= _JUST_BEFORE
            )
            return sum(counts["asked"] for counts in lately), model.counts["asked"]

        return max(earlier, key=use), new

    def over_time(self, most: int) -> tuple[timedelta, list[Period]]:
        """All models together, in at most `most` periods of whole hours, days or weeks; and a period's length."""
        times = [at for model in self.models for at in model.hours]
        if not times:
            return timedelta(days=1), []
        first, last = min(times).replace(minute=0, second=0, microsecond=0), max(times)
        if last - first >= timedelta(hours=most):
            first = first.replace(hour=0)
        weeks = (last - first) // timedelta(weeks=most) + 1
        lengths = [timedelta(hours=hours) for hours in (1, 6, 24, 48, 24 * 7 * weeks)]
        length = next(length for length in lengths if last - first < length * most)
        counts: list[Counter[Measure]] = [Counter() for _ in range((last - first) // length + 1)]
        for model in self.models:
            for at, in_hour in model.hours.items():
                counts[(at - first) // length].update(in_hour)
        switches = {(m.switched_at - first) // length: m.name for m in self.models if m.switched_at}
        return length, [Period(first + n * length, held, switches.get(n)) for n, held in enumerate(counts)]


def fleet_rates(snapshot: Snapshot, selection: Selection) -> FleetRates:
    """Tally the snapshot first."""
    models: dict[str, ModelRates] = {}
    with snapshot.reading():
        for name, first_at, counts in tallies.hourly_counts(snapshot, selection):
            model = models.get(name) or models.setdefault(name, ModelRates(name))
            model.hours[datetime.fromisoformat(first_at)] = held = Counter(
                {m: n for m, n in counts.items() if n}
            )
            model.counts.update(held)
        for measure in ("restored", "destroyed", "failed", "lost"):
            apps = tallies.app_counts(snapshot, selection, measure)
            for model in models.values():
                model.apps[measure] = apps.get(model.name, 0)
        tokens = tallies.token_counts(snapshot, selection)
    for model in models.values():
        own = [(number, count, lost) for name, lost, number, count in tokens if name == model.name]
        model.tokens = _quartiles([(number, count) for number, count, _ in own])
        model.tokens_of_losses = _quartiles([(number, count) for number, count, lost in own if lost])
    return FleetRates(selection, _in_order_of_use(list(models.values())), tallies.has_trees(snapshot))


def _in_order_of_use(models: list[ModelRates]) -> list[ModelRates]:
    """A trial is no switch: a model comes into use on the first day on which it does a tenth of the work."""
    days: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for model in models:
        for at, counts in model.hours.items():
            days[at.toordinal()][model.name] += counts["asked"]

    def came_into_use(model: ModelRates) -> datetime:
        shares = ((at, days[at.toordinal()]) for at in model.hours)
        busy = (at for at, day in shares if day[model.name] >= _SHARE_THAT_IS_A_SWITCH * day.total())
        return min(busy, default=min(model.hours))

    models.sort(key=lambda model: (model.name == NO_MODEL, came_into_use(model), -model.counts["asked"]))
    for model in models[1:]:
        if model.name != NO_MODEL:
            model.switched_at = came_into_use(model)
    return models


def _quartiles(counted: list[tuple[int, int]]) -> Quartiles | None:
    """Of values in rising order, each with how often it occurs."""
    if not counted:
        return None
    reached = list(accumulate(count for _, count in counted))
    return Quartiles(*(counted[bisect_left(reached, reached[-1] * share)][0] for share in (0.25, 0.5, 0.75)))
