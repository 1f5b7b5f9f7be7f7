"""Compare a candidate model with a baseline, as if someone had looked after every single refine."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal, TypeAlias

from refine_replay.errors import InputError
from refine_replay.fleet.evidence import FEWEST_APPS, THRESHOLD, Test
from refine_replay.fleet.rates import Rate
from refine_replay.model.verdicts import RuleName
from refine_replay.store import Snapshot, tallies
from refine_replay.store.measures import Observation, Selection
from refine_replay.store.queue import app_summary
from refine_replay.wording import ago, duration, listed, plural

Signal: TypeAlias = Literal["restored", "destroyed", "failed"]
SIGNALS: tuple[Signal, ...] = ("restored", "destroyed", "failed")
FEWEST_REFINES = 100
_LEANING = THRESHOLD / 10
_ANY_SIZE = -1
_AGE = re.compile(r"(\d{1,8}(?:\.\d+)?) ?([a-z]*)")


@dataclass(frozen=True)
class Alarm:
    """The first time that a signal rang, with the candidate's refines and each app's hits up to then."""

    signal: Signal
    at: datetime
    refines: int
    hits: Counter[int]


@dataclass
class Watch:
    """`unjudged` counts the candidate's published refines that the rule could not judge."""

    tests: dict[Signal, Test] = field(default_factory=lambda: {signal: Test() for signal in SIGNALS})
    alarms: dict[Signal, Alarm] = field(default_factory=dict)
    started: str | None = None
    newest: str | None = None
    unjudged: int = 0
    _uncounted: set[int] = field(default_factory=set)

    def follow(self, observations: Iterable[Observation]) -> "Watch":
        for at, at_once in groupby(observations, attrgetter("at")):
            for observation in at_once:
                self._take_in(observation)
            for signal, test in self.tests.items():
                if signal not in self.alarms and test.rings:
                    new = test.candidate
                    self.alarms[signal] = Alarm(signal, datetime.fromisoformat(at), new.seen, new.hits.copy())
        return self

    @property
    def first_alarm(self) -> Alarm | None:
        return next(iter(self.alarms.values()), None)

    def _take_in(self, seen: Observation) -> None:
        restored, destroyed, failed = (
            test.candidate if seen.is_candidate else test.baseline for test in self.tests.values()
        )
        if seen.is_candidate:
            self.started, self.newest = self.started or seen.at, seen.at
        if seen.is_restore:
            restored.hit(seen.app, seen.event not in self._uncounted)
            return
        counts = failed.see(seen.app)
        if not seen.is_published:
            failed.hit(seen.app, counts)
            return
        if not restored.see(seen.app):
            self._uncounted.add(seen.event)
        counts = destroyed.see(seen.app)
        if seen.verdict == "destroyed":
            destroyed.hit(seen.app, counts)
        self.unjudged += seen.is_candidate and seen.verdict in ("skipped", "unverified")


@dataclass(frozen=True)
class Canary:
    """`doubts` are the reasons why no alarm is no all-clear. `app_names` names the apps with a hit."""

    baseline: str
    candidate: str
    rule: RuleName
    watch: Watch
    doubts: list[str]
    app_names: dict[int, str]

    @property
    def state(self) -> Literal["alarm", "unknown", "clear"]:
        return "alarm" if self.watch.alarms else "unknown" if self.doubts else "clear"

    def rates(self, signal: Signal) -> tuple[Rate, Rate]:
        """The baseline's and the candidate's, over all the data."""
        test = self.watch.tests[signal]
        old, new = (Rate(arm.hits.total(), arm.seen) for arm in (test.baseline, test.candidate))
        return old, new

    def apps_behind(self, alarm: Alarm) -> list[tuple[str, int]]:
        """Each app with its hits at the time of the alarm, most first."""
        return sorted(
            ((self.app_names[app], n) for app, n in alarm.hits.items()), key=lambda a: (-a[1], a[0])
        )

    def as_json(self) -> dict[str, Any]:
        first = self.watch.first_alarm
        return {
            "alarm": first is not None,
            "alarm_at": first and first.at.isoformat(),
            "state": self.state,
            "doubts": self.doubts,
            "apps": [name for name, _ in self.apps_behind(first)] if first else [],
            "baseline": self.baseline,
            "candidate": self.candidate,
            "rule": self.rule,
            "started_at": self.watch.started,
            "newest_at": self.watch.newest,
            "unjudged": self.watch.unjudged,
            "threshold": THRESHOLD,
            "signals": {signal: self._signal_json(signal) for signal in SIGNALS},
        }

    def _signal_json(self, signal: Signal) -> dict[str, Any]:
        (old, new), alarm = self.rates(signal), self.watch.alarms.get(signal)
        return {
            "baseline": {"count": old.hits, "refines": old.total},
            "candidate": {"count": new.hits, "refines": new.total},
            "evidence": self.watch.tests[signal].evidence,
            "alarm_at": alarm and alarm.at.isoformat(),
            "apps": dict(self.apps_behind(alarm)) if alarm else {},
        }


def check_models(baseline: str, candidate: str) -> None:
    if baseline == candidate:
        raise InputError(f"the baseline and the candidate are both {baseline!r}; name two models")


def parse_age(typed: str) -> timedelta:
    """Such as `90m`, `6h` or `2 days`. A bare number is hours."""
    if match := _AGE.fullmatch(typed.strip().lower()):
        number, unit = float(match[1]), match[2] or "h"
        for name in ("seconds", "minutes", "hours", "days", "weeks"):
            if name.startswith(unit):
                return timedelta(**{name: number})
    raise InputError(f"{typed!r} is not an age; write it as 90m, 6h or 2d")


def canary(
    snapshot: Snapshot,
    baseline: str,
    candidate: str,
    rule: RuleName,
    *,
    since: datetime | None = None,
    max_age: timedelta | None = None,
    fewest_refines: int = FEWEST_REFINES,
) -> Canary:
    """Tally the snapshot first."""
    check_models(baseline, candidate)
    with snapshot.reading():
        watch = Watch().follow(
            tallies.observations(snapshot, Selection(rule, _ANY_SIZE, since), baseline, candidate)
        )
        behind = {app for alarm in watch.alarms.values() for app in alarm.hits}
        names = {app: summary.name for app in behind if (summary := app_summary(snapshot, app))}
    doubts = []
    asked = watch.tests["failed"]
    for model, arm in ((baseline, asked.baseline), (candidate, asked.candidate)):
        if not arm.seen and model not in (known := tallies.tallied_models(snapshot, rule)):
            doubts.append(
                f"no refine ran on {model!r}" + (f"; the models are {listed(known, 10)}" if known else "")
            )
        elif arm.seen < fewest_refines:
            doubts.append(
                f"{model} has {plural(arm.seen, 'refine')}, and an all-clear takes {fewest_refines:,}"
            )
    if asked.candidate.seen - watch.unjudged < fewest_refines <= asked.candidate.seen:
        doubts.append(
            f"{rule} could not judge {watch.unjudged:,} of {plural(asked.candidate.seen, 'refine')}"
            f" on {candidate}, and an all-clear takes {fewest_refines:,} others"
        )
    if 0 < asked.candidate.apps < FEWEST_APPS:
        doubts.append(
            f"{candidate} ran in {plural(asked.candidate.apps, 'app')}, and an alarm takes {FEWEST_APPS}"
        )
    for signal, test in watch.tests.items():
        if signal not in watch.alarms and test.evidence >= _LEANING and len(test.candidate.hits) > 1:
            doubts.append(f"{candidate} leans towards more {signal} refines, though not yet enough to ring")
        elif signal not in watch.alarms and 4 * test.candidate.counted < test.candidate.seen:
            apps = plural(len(test.candidate.hits), "app")
            doubts.append(f"most refines on {candidate} do not count, being in {apps} with {signal} ones")
    if max_age is not None and watch.newest:
        newest = datetime.fromisoformat(watch.newest)
        if datetime.now(UTC) - newest > max_age:
            doubts.append(
                f"the newest data on {candidate} is from {ago(newest)}, over the limit of {duration(max_age)}"
            )
    return Canary(baseline, candidate, rule, watch, doubts, names)
