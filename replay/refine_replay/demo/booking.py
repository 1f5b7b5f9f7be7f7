"""The synthetic incident: a large app is lost on the day of a model switch, again and again."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

from refine_replay.demo import mishaps
from refine_replay.demo.code import Code, answer, features, first_version, headed, restyled
from refine_replay.demo.recorder import NEW_MODEL, Recorder, attempt, specification
from refine_replay.model.records import Event

APP = "booking"
CUSTOMER = 48213

_CREATED = datetime(2026, 9, 6, 9, 12, tzinfo=UTC)
_FIRST_LOSS = datetime(2026, 9, 23, 18, 40, tzinfo=UTC)
_TOKENS_BEFORE, _TOKENS_OF_RETRY = 56_886, 35_708
_FIRST_FEATURES = ("phone text", "guests number", "confirmed state", "search", "cancelled state", "admin")
_FIRST_REQUESTS = (
    "Add a field for allergies to the booking form",
    "Add an allergies field. Keep everything else as it is",
    "Just add one field for allergies, please do not remove anything",
    "ONLY add an allergies field",
)
# Each later try: the request, how the app is lost, and how many saves follow by hand.
_LATER_TRIES = (
    ("Yesterday my whole app vanished. Add allergies and keep the rest", mishaps.retry_on_fragment, 2),
    ("Add a text box called Allergies under the date", mishaps.retry_on_fragment, 3),
    ("Keep ALL my existing functions and add the allergies field", mishaps.hollow, 3),
    ("The code is gone again. Why? I only want an allergies field", mishaps.retry_on_fragment, 4),
    ("Add allergies. Do not touch the admin table or the calendar", mishaps.patch, 2),
    ("One small change: a field for allergies", mishaps.retry_on_fragment, 3),
    ("Please, add the allergies field without deleting my app", mishaps.short_rewrite, 3),
    ("Add allergies to the form and return the complete app", mishaps.retry_on_fragment, 3),
    ("Last try: add an allergies field", mishaps.retry_on_fragment, 2),
)


def booking_events(random: Random) -> Iterator[Event]:
    app = Recorder(APP, CUSTOMER)
    yield from _growth(app, random)
    app.model = NEW_MODEL
    good = app.now
    yield app.chat(_FIRST_LOSS - timedelta(minutes=9), "Can guests tell us about allergies when they book?")

    at = _FIRST_LOSS
    for request, (left, attempts) in zip(_FIRST_REQUESTS, _first_losses(good.code), strict=True):
        yield app.refine(at, request, left, attempts)
        yield app.restore(at + timedelta(minutes=random.randrange(3, 9)), good)
        at += timedelta(minutes=random.randrange(20, 45))

    for request, lose, saves in _LATER_TRIES:
        at += timedelta(hours=22, minutes=random.randrange(20, 65))
        yield app.refine(at, request, *lose(app.now.code))
        if request != _LATER_TRIES[-1][0]:
            yield app.restore(at + timedelta(minutes=4), good)
        for save in range(saves):
            yield app.save(at + timedelta(minutes=11 + 7 * save), restyled(app.now.code, random)[1])


def _growth(app: Recorder, random: Random) -> Iterator[Event]:
    code = first_version(APP, "booking", "The Harbour Table")
    yield app.generate(_CREATED, "A table booking form for my restaurant", code, specification("booking"))
    later = [name for name in features("booking") if name not in _FIRST_FEATURES]
    random.shuffle(later)
    for step, name in enumerate([*_FIRST_FEATURES, *later]):
        at = _CREATED + timedelta(days=step // 4, minutes=step % 4 * 25 + random.randrange(5, 20))
        if step % 20 == 10:
            yield app.refine(at - timedelta(minutes=3), *restyled(app.now.code, random))
        feature = features("booking")[name]
        code = app.now.code.adding(feature)
        tried = attempt(app.now.code, code)
        if name == later[-1]:
            tried = replace(tried, input_tokens=_TOKENS_BEFORE)
        yield app.refine(at, feature.request, code, [tried])


def _first_losses(good: Code) -> list[mishaps.Loss]:
    smaller = first_version(APP, "booking", "")
    for name in ("phone text", "guests number", "confirmed state", "cancelled state", "search"):
        smaller = smaller.adding(features("booking")[name])
    smaller = smaller.adding_script(answer("patch", "booking").removesuffix("initialiseBookingApp();\n"))
    for feature in features("booking").values():
        if feature.js not in smaller.js and len(smaller.adding(feature).js) < 7_950 and not feature.html:
            smaller = smaller.adding(feature)
    left, (fragment, retry) = mishaps.retry_on_fragment(good, headed(smaller.js, 8_000))
    return [
        (left, [fragment, replace(retry, input_tokens=_TOKENS_OF_RETRY)]),
        mishaps.patch(good, headed(answer("patch", "booking"), 1_400)),
        mishaps.short_rewrite(good, headed(answer("small", "booking"), 874)),
        mishaps.retry_on_fragment(good, headed(answer("tiny", "booking"), 510)),
    ]
