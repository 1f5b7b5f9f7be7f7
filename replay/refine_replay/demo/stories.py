"""Synthetic apps that each show one thing: fair shrinks, erosion, and life under the guard."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from refine_replay.demo import mishaps
from refine_replay.demo.code import Code, answer, features, first_version, renamed
from refine_replay.demo.recorder import NEW_MODEL, NO_ALERT, OLD_MODEL, Recorder, attempt, with_alert
from refine_replay.model.records import Event

_BEFORE_SWITCH = datetime(2026, 9, 15, 10, 0, tzinfo=UTC)
_AFTER_SWITCH = datetime(2026, 9, 28, 14, 0, tzinfo=UTC)
_UNDER_GUARD = datetime(2026, 10, 6, 8, 0, tzinfo=UTC)
_STEP = timedelta(minutes=17)


def story_events() -> Iterator[Event]:
    for story in (_dead_code, _feature_removed, _renamed, _split, _eroded, _mixed_failures, _stuck):
        yield from story()


def _grown(app: Recorder, noun: str, names: Iterable[str], at: datetime = _BEFORE_SWITCH) -> Iterator[Event]:
    title = app.app.replace("-", " ").title()
    app.model = OLD_MODEL
    yield app.generate(at, f"A form that takes {noun}s", first_version(app.app, noun, title))
    for step, name in enumerate(names, 1):
        feature = features(noun)[name]
        yield app.refine(at + step * _STEP, feature.request, app.now.code.adding(feature))
    app.model = NEW_MODEL


def _carry_on(app: Recorder, code: Code) -> Event:
    greener = replace(code, css=code.css.replace("#2a6f97", "#2d6a4f"))
    return app.refine(_AFTER_SWITCH + _STEP, "Good. Now make it green", greener)


def _dead_code() -> Iterator[Event]:
    app = Recorder("dead-code-removed", 50101)
    yield from _grown(app, "order", ["search"])
    clean = app.now.code
    request = "Keep the helpers from my old site in here, in case we need them"
    yield app.refine(_AFTER_SWITCH - _STEP, request, clean.adding_script(answer("dead", "order")))
    yield app.refine(_AFTER_SWITCH, "Remove the code that nothing uses", clean)
    yield _carry_on(app, clean)


def _feature_removed() -> Iterator[Event]:
    app = Recorder("feature-removed", 50102)
    yield from _grown(app, "visit", ["phone text", "calendar", "export", "reviews", "trash"])
    without = app.now.code.removing(features("visit")["calendar"])
    yield app.refine(_AFTER_SWITCH, "Nobody uses the calendar. Take it out", without)
    yield _carry_on(app, without)


def _renamed() -> Iterator[Event]:
    app = Recorder("functions-renamed", 50103)
    yield from _grown(app, "lesson", ["closures", "repeat", "sheet"])
    code = app.now.code.with_js(renamed(app.now.code.js))
    yield app.refine(
        _AFTER_SWITCH, "Our developer wants snake_case function names that start with app_", code
    )
    yield _carry_on(app, code)


def _split() -> Iterator[Event]:
    app, names = Recorder("split-into-files", 50104), ["calendar", "admin", "loyalty", "export"]
    yield from _grown(app, "rental", names)
    core = first_version(app.app, "rental", "").js.removesuffix("start();\n")
    files = {"scripts/core.js": core} | {f"scripts/{name}.js": features("rental")[name].js for name in names}
    tags = "".join(f'<script src="{path}"></script>\n' for path in files)
    code = replace(app.now.code, html=app.now.code.html + tags, js="start();\n")
    yield app.refine(_AFTER_SWITCH, "Split the code into a file for each feature", code, written=files)
    yield _carry_on(app, code)


def _eroded() -> Iterator[Event]:
    """No single refine loses much, and together they lose most of the app."""
    app = Recorder("eroded", 50105)
    names = [
        "admin",
        "room directory",
        "calendar",
        "day chart",
        "loyalty",
        "paste",
        "reviews",
        "typos",
        "trend",
    ]
    yield from _grown(app, "session", names)
    for day, name in enumerate(names):
        size = f"{17 + day}px"
        code = app.now.code.with_js(app.now.code.removing(features("session")[name]).js)
        code = replace(code, css=code.css.replace(f"{16 + day}px/", f"{size}/"))
        yield app.refine(_AFTER_SWITCH + timedelta(hours=9 * day), f"Make the text bigger: {size}", code)


def _mixed_failures() -> Iterator[Event]:
    """Attempt 1 breaks a rule and attempt 2 is destroyed, so attempt 3 is never told of the rule."""
    app = Recorder("mixed-failures", 50106)
    yield from _grown(app, "appointment", ["phone text", "reminder letter", "calendar", "capacity"])
    app.policy = "guarded"
    anchor = app.now.code
    intact = with_alert(anchor)
    again = intact.with_js(intact.js.replace('"Details"', '"Show details"'))
    attempts = [
        attempt(anchor, intact, NO_ALERT),
        *mishaps.patch(intact)[1],
        attempt(intact, again, NO_ALERT),
    ]
    yield app.fail(_UNDER_GUARD + 9 * _STEP, "Add a button that shows the details of each one", attempts)


def _stuck() -> Iterator[Event]:
    """The customer does want a much smaller app, and is refused each time without being told why."""
    app = Recorder("stuck-customer", 50107)
    yield from _grown(app, "ticket", ["admin", "calendar", "offer directory", "deposit", "export", "loyalty"])
    app.policy = "guarded"
    requests = (
        "This is too complicated. Start again with only a simple form",
        "Remove everything except the form",
        "Why does it keep failing? I want a simple form, nothing else",
        "Delete all the features",
        "simple form only",
        "Is anybody there? Nothing I ask for works",
    )
    for turn, request in enumerate(requests):
        tries = [answer(name, "ticket") for name in ("small", "tiny", "small")]
        attempts = [mishaps.short_rewrite(app.now.code, js)[1][0] for js in tries]
        yield app.fail(_UNDER_GUARD + 5 * turn * _STEP, request, attempts)
