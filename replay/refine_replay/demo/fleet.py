"""A synthetic fleet with the size and the rates of a real model switch, streamed in time order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random
from typing import TypeAlias

from refine_replay.demo import mishaps
from refine_replay.demo.code import Code, Feature, features, first_version, restyled, retimed
from refine_replay.demo.recorder import (
    NEW_MODEL,
    NO_ALERT,
    OLD_MODEL,
    OLDER_MODEL,
    Recorder,
    attempt,
    specification,
    with_alert,
)
from refine_replay.model.records import Event, PolicyName

Lose: TypeAlias = Callable[[Code], mishaps.Loss]
Turn: TypeAlias = tuple[
    Lose | None, bool
]  # how the refine loses code, if it does, and whether it is restored

_ACTIVE_APPS = 30
_LARGE = 5_000  # Only an app of this size is lost.
_PLACES = ("harbour", "hillside", "corner", "riverside", "old-town", "market", "garden", "station", "north")
_TRADES = (
    ("bakery", "order"),
    ("salon", "appointment"),
    ("gym", "session"),
    ("museum", "visit"),
    ("bistro", "reservation"),
    ("cycles", "rental"),
    ("school", "lesson"),
    ("theatre", "ticket"),
    ("garage", "repair"),
    ("florist", "order"),
)
_QUESTIONS = ("How do I share this app?", "Where is the data kept?", "Does it work on a phone?")


@dataclass(frozen=True, slots=True)
class _Period:
    """`unusual` counts the refines that lose code or are restored. The others go well."""

    model: str
    until: datetime
    refines: int
    unusual: dict[Turn, int]
    policy: PolicyName = "legacy"


_HALVED = partial(mishaps.partial_rewrite, share=0.5)
_REWRITTEN = partial(mishaps.partial_rewrite, share=0.4, renames=True)
_START = datetime(2026, 9, 3, tzinfo=UTC)
_PERIODS = (
    _Period(OLDER_MODEL, datetime(2026, 9, 4, tzinfo=UTC), 177, {(None, True): 1}),
    _Period(
        OLD_MODEL,
        datetime(2026, 9, 23, 12, tzinfo=UTC),
        4_120,
        {
            (None, True): 14,
            (mishaps.retry_on_fragment, True): 4,
            (mishaps.retry_on_fragment, False): 31,
            (mishaps.patch, True): 1,
            (mishaps.patch, False): 2,
            (mishaps.short_rewrite, False): 12,
            (_HALVED, False): 14,
            (_REWRITTEN, False): 10,
        },
    ),
    _Period(
        NEW_MODEL,
        datetime(2026, 10, 5, 12, tzinfo=UTC),
        1_600,
        {
            (None, True): 38,
            (_HALVED, True): 2,
            (_HALVED, False): 14,
            (_REWRITTEN, True): 1,
            (_REWRITTEN, False): 16,
            (mishaps.retry_on_fragment, True): 6,
            (mishaps.retry_on_fragment, False): 58,
            (mishaps.retried_patch, True): 2,
            (mishaps.retried_patch, False): 4,
            (mishaps.patch, True): 2,
            (mishaps.patch, False): 3,
            (mishaps.short_rewrite, True): 2,
            (mishaps.short_rewrite, False): 21,
        },
    ),
    _Period(NEW_MODEL, datetime(2026, 10, 6, 16, tzinfo=UTC), 103, {(mishaps.patch, False): 6}, "guarded"),
)
FLEET_REFINES = sum(period.refines for period in _PERIODS)


@dataclass(slots=True)
class _App:
    history: Recorder
    wishes: list[Feature]
    refines_left: int
    spec: dict[str, object] = field(default_factory=dict)
    is_lost: bool = False


def fleet_events(seed: int = 1, *, refines: int = FLEET_REFINES, app_size: int = 12_000) -> Iterator[Event]:
    """Exactly `refines` refines, and what users do around them, over the same five weeks.

    Apps grow until the JavaScript nears `app_size` characters, 70,000 at most. Only a few apps are
    active at a time, so memory does not grow with `refines`.
    """
    fleet = _Fleet(Random(seed), app_size)
    start, weight, done = _START, 0, 0
    for period in _PERIODS:
        weight += period.refines
        count = refines * weight // FLEET_REFINES - done
        slot = (period.until - start) / max(count, 1)
        for number, turn in enumerate(_turns(period, count, fleet.random)):
            yield from fleet.play(period, turn, _moments(start + number * slot, slot))
        start, done = period.until, done + count


def _turns(period: _Period, count: int, random: Random) -> Iterator[Turn]:
    """Draw without replacement, so that the rates hold whatever the seed."""
    left = {turn: round(share * count / period.refines) for turn, share in period.unusual.items()}
    for remaining in range(count, 0, -1):
        if random.randrange(remaining) < sum(left.values()):
            (turn,) = random.choices(list(left), list(left.values()))
            left[turn] -= 1
            yield turn
        else:
            yield None, False


def _moments(start: datetime, slot: timedelta) -> Iterator[datetime]:
    """Times for the few events of one turn, to the second where that keeps them apart."""
    step = slot / 8
    for number in range(8):
        at = start + number * step
        yield at.replace(microsecond=0) if step.seconds else at


class _Fleet:
    def __init__(self, random: Random, app_size: int) -> None:
        self.random = random
        self.app_size = app_size
        self.active: list[_App] = []
        self.founded = 0

    def play(self, period: _Period, turn: Turn, moments: Iterator[datetime]) -> Iterator[Event]:
        lose, is_restored = turn
        choices = self.active
        if lose:
            choices = [app for app in choices if not app.is_lost and len(app.history.now.code.js) > _LARGE]
        if lose in (_HALVED, _REWRITTEN):  # Only a large app has that many features to lose.
            choices = sorted(choices, key=lambda app: min(len(app.history.now.code.js), 12_000))[-1:]
        if choices and (lose or len(self.active) >= _ACTIVE_APPS):
            app = self.random.choice(choices)
        else:
            app, founding = self._found(period.model, next(moments))
            yield founding
        history = app.history
        history.model, history.policy = period.model, period.policy
        if self.random.random() < 0.03:
            yield history.chat(next(moments), self.random.choice(_QUESTIONS))

        before = history.now
        yield self._refine(app, lose, next(moments))
        app.refines_left -= 1
        if is_restored:
            yield history.restore(next(moments), before)
        elif lose and period.policy == "legacy":
            app.is_lost, app.refines_left = True, self.random.choice((0, 1, 1, 1, 2))
        elif period.policy == "legacy" and self.random.random() < 0.085:
            for _ in range(self.random.choice((1, 2, 2, 3, 4))):
                yield history.save(next(moments), restyled(history.now.code, self.random)[1])
        if app.refines_left <= 0 and not is_restored:
            self.active.remove(app)

    def _found(self, model: str, at: datetime) -> tuple[_App, Event]:
        random = self.random
        self.founded += 1
        place, (trade, noun) = random.choice(_PLACES), random.choice(_TRADES)
        name = f"{place}-{trade}-{self.founded}"
        code = first_version(name, noun, f"{place} {trade}".replace("-", " ").title())
        catalogue = list(features(noun).values())
        wishes = random.sample(catalogue, min(len(catalogue), 3 + self.app_size // 1_000))
        while wishes and len(code.js) < min(_LARGE - 600, self.app_size):
            code = code.adding(wishes.pop())
        spec = dict(specification(noun)) if random.random() < 0.64 else {}
        lifetime = random.randrange(3, 26) * max(self.app_size, 12_000) // 12_000
        app = _App(Recorder(name, 100_000 + self.founded * 7, model), wishes, lifetime, spec)
        self.active.append(app)
        return app, app.history.generate(at, f"An app that takes {noun}s for my {trade}", code, spec)

    def _refine(self, app: _App, lose: Lose | None, at: datetime) -> Event:
        history, before = app.history, app.history.now.code
        request, code = self._wish(app, needs_script=lose is not None)
        # Planning a refine writes the specification again if a save has dropped it.
        written = None if history.now.others else app.spec
        if lose and history.policy == "legacy":
            return history.refine(at, request, *lose(before))
        if lose:
            return history.refine(at, request, code, [*lose(before)[1], attempt(before, code)], written)
        if code.js != before.js and self.random.random() < 0.04:
            flawed = with_alert(code)
            attempts = [attempt(before, flawed, NO_ALERT), attempt(flawed, code)]
            return history.refine(at, request, code, attempts, written)
        return history.refine(at, request, code, written=written)

    def _wish(self, app: _App, needs_script: bool) -> tuple[str, Code]:
        code, chance = app.history.now.code, self.random.random()
        has_room = bool(app.wishes) and len(code.js) + len(app.wishes[-1].js) <= self.app_size
        if app.is_lost:
            return restyled(code, self.random)
        if has_room and (needs_script or chance < min(0.9, self.app_size / 50_000)):
            feature = app.wishes.pop()
            return feature.request, code.adding(feature)
        return retimed(code, self.random) if needs_script or chance > 0.95 else restyled(code, self.random)
