"""How soon the canary rings after a bad switch, and how often it rings with no change. All data is synthetic.

Run: python -m tests.benchmarks.canary_simulation [RUNS]
"""

import statistics
import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from refine_replay.fleet.canary import Watch
from refine_replay.store.columns import time_column
from refine_replay.store.measures import Observation

SWITCH = datetime(2026, 9, 23, tzinfo=UTC)
DAYS = 30
_WHOLE = "".join(f"function step{n}(order) {{ return order.total * {n}; }}\n" for n in range(70))


@dataclass(frozen=True)
class Scenario:
    """Rates are for one refine. An app lasts `refines_an_app` refines on average, beside `apps_at_once` others.

    With a `spread`, each app's rates are scaled by a gamma variable of mean 1 and that variance.
    """

    restored_after: float
    restored_before: float = 0.0045
    destroyed: float = 0.0
    failed: float = 0.0
    baseline_days: float = 21
    baseline_a_day: float = 200
    candidate_a_day: float = 131
    apps_at_once: int = 30
    refines_an_app: float = 10
    spread: float = 0.0
    has_unhappy_app: bool = False


class Refine(NamedTuple):
    at: datetime
    app: int
    is_candidate: bool
    is_published: bool
    is_destroyed: bool
    restored_at: datetime | None


RISE, NO_CHANGE = Scenario(0.0381), Scenario(0.0045)
SCENARIOS = {
    "Restores rise from 0.45% to 3.81%": RISE,
    "  with only three days of baseline": replace(RISE, baseline_days=3),
    "  in a fleet of ten apps": replace(RISE, apps_at_once=10, refines_an_app=1e9),
    "Restores only double": Scenario(0.009),
    "No change": NO_CHANGE,
    "  with 1.4% destroyed and 1% failed throughout": replace(NO_CHANGE, destroyed=0.014, failed=0.01),
    "  and apps that differ widely": replace(NO_CHANGE, destroyed=0.014, failed=0.01, spread=4),
    "  but one app restores every refine": replace(NO_CHANGE, has_unhappy_app=True),
}


def simulate(scenario, seed, days=DAYS):
    """Refines arrive at random. A restore comes ten minutes after its refine on average, and its app waits for it."""
    random, at = Random(seed), SWITCH - timedelta(days=scenario.baseline_days)
    apps, newest = list(range(scenario.apps_at_once)), scenario.apps_at_once
    busy_until, frailties = {}, {}
    while True:
        a_day = scenario.candidate_a_day if at >= SWITCH else scenario.baseline_a_day
        at += timedelta(days=random.expovariate(a_day))
        if at >= SWITCH + timedelta(days=days):
            return
        while busy_until.get(apps[place := random.randrange(len(apps))], at) > at:
            pass
        app, is_candidate = apps[place], at >= SWITCH
        if app not in frailties:
            frailties[app] = (
                random.gammavariate(1 / scenario.spread, scenario.spread) if scenario.spread else 1
            )
        restored = scenario.restored_after if is_candidate else scenario.restored_before
        failed, destroyed, is_restored = (
            random.random() < rate * frailties[app]
            for rate in (scenario.failed, scenario.destroyed, restored)
        )
        is_unhappy = scenario.has_unhappy_app and place == 0 and is_candidate
        restored_at = None
        if not failed and (is_restored or is_unhappy):
            restored_at = busy_until[app] = at + timedelta(minutes=random.expovariate(1 / 10))
        yield Refine(at, app, is_candidate, not failed, destroyed and not failed, restored_at)
        if not is_unhappy and random.random() < 1 / scenario.refines_an_app:
            apps[place] = newest = newest + 1


def first_alarm(refines):
    """When the product's own test first rings, if it does."""
    observations = [
        Observation(
            time_column(at),
            is_restore,
            key,
            refine.app,
            refine.is_candidate,
            refine.is_published,
            "destroyed" if refine.is_destroyed else "ok",
        )
        for key, refine in enumerate(refines)
        for is_restore, at in ((False, refine.at), (True, refine.restored_at))
        if at
    ]
    alarm = Watch().follow(sorted(observations)).first_alarm
    return alarm and alarm.at


def as_history(refines):
    """The same refines in the history format. A save mends a destroyed app that is not restored."""
    known = set()
    for key, refine in enumerate(refines):
        app = {"app": f"app-{refine.app}", "synthetic": True}
        if refine.app not in known:
            known.add(refine.app)
            began = (refine.at - timedelta(seconds=1)).isoformat()
            yield app | {"id": "first", "at": began, "kind": "generate", "fields": {"js": _WHOLE}}
        js = "document.title = 'Shop';" if refine.is_destroyed else f"{_WHOLE}// {key}"
        result = {"fields": {"js": js}} if refine.is_published else {"status": "failed"}
        model = "new" if refine.is_candidate else "old"
        yield app | {"id": f"r{key}", "at": refine.at.isoformat(), "model": model, **result}
        if refine.restored_at:
            yield app | {
                "id": f"u{key}",
                "at": refine.restored_at.isoformat(),
                "kind": "restore",
                "restores": "first",
            }
        elif refine.is_destroyed:
            mended = (refine.at + timedelta(microseconds=1)).isoformat()
            yield app | {"id": f"s{key}", "at": mended, "kind": "save", "fields": {"js": _WHOLE}}


def days_to_alarm(scenario, seed):
    """Most bad switches ring early, and the same seed begins the same way however long it runs."""
    for days in (3, DAYS) if scenario.restored_after > 4 * scenario.restored_before else (DAYS,):
        if at := first_alarm(simulate(scenario, seed, days)):
            return (at - SWITCH) / timedelta(days=1)
    return float("inf")


def main(runs="300"):
    print(f"{f'{runs} runs of {DAYS} days each':<48}{'rang':>7}{'median':>12}{'9 in 10':>12}")
    for name, scenario in SCENARIOS.items():
        days = sorted(days_to_alarm(scenario, seed) for seed in range(int(runs)))
        rang = sum(day < float("inf") for day in days) / len(days)
        waits = (statistics.median(days), days[len(days) * 9 // 10])
        spelled = "".join(f"{f'{wait:.2f} days' if wait < float('inf') else '–':>12}" for wait in waits)
        print(f"{name:<48}{rang:>7.1%}{spelled}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
