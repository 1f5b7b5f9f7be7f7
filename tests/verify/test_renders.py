"""What is stored, and what is said without a browser."""

import sys
from datetime import UTC, datetime

import pytest

from refine_replay.errors import InputError
from refine_replay.model.records import Event
from refine_replay.settings import Settings
from refine_replay.store import Snapshot, forget, importing
from refine_replay.verify.render import PageError, Render, Renderer, Renders

APP = {"html": "<h1>Hi</h1>", "js": "maybe()"}
OPENS = Render("ok", clock="virtual", screenshot=b"good")
FAILS = Render("broken", errors=(PageError("Error: no", "js", 1),), clock="virtual", screenshot=b"bad")
UNSURE = Render("unverified", "the page gave no answer in time", clock="real")


class Answering:
    def __init__(self, *answers, platform_api=""):
        self.answers = list(answers)
        self.platform_api = platform_api

    def render(self, fields):
        return self.answers.pop(0)


@pytest.fixture
def snapshot(tmp_path):
    with Snapshot(tmp_path / "s.db", create=True) as opened:
        yield opened


def test_a_bad_verdict_is_final(snapshot):
    assert Renders(snapshot, Answering(FAILS)).render(APP, "shop") == FAILS
    later = Renders(snapshot, Answering(OPENS))
    assert later.stored(APP) == later.render(APP | {"design_spec": "new"}, "shop", again=True) == FAILS


def test_a_good_verdict_is_reused_and_can_turn_bad(snapshot):
    renders = Renders(snapshot, Answering(OPENS, FAILS))
    assert [renders.render(APP, "shop"), renders.render(APP, "shop")] == [OPENS, OPENS]
    assert renders.render(APP, "shop", again=True) == renders.stored(APP) == FAILS


def test_an_unverified_render_is_tried_again(snapshot):
    renders = Renders(snapshot, Answering(UNSURE, OPENS))
    assert [renders.render(APP, "shop"), renders.render(APP, "shop"), renders.stored(APP)] == [
        UNSURE,
        OPENS,
        OPENS,
    ]


def test_other_code_or_another_stand_in_has_no_verdict(snapshot):
    Renders(snapshot, Answering(FAILS)).render(APP, "shop")
    assert Renders(snapshot, Answering()).stored(APP | {"js": "maybe() "}) is None
    assert Renders(snapshot, Answering(platform_api="function maybe() {}")).stored(APP) is None


def test_forgetting_the_last_app_with_that_code_removes_the_screenshot(snapshot):
    renders = Renders(snapshot, Answering(FAILS))
    for app in ("shop", "copy"):
        with importing(snapshot) as batch:
            batch.add(Event(app, "r1", datetime(2026, 1, 1, tzinfo=UTC), "generate", fields=APP))
        renders.render(APP, app)
    forget(snapshot, "shop")
    assert renders.stored(APP) == FAILS
    forget(snapshot, "copy")
    assert renders.stored(APP) is None


def test_without_the_extra_the_message_says_how_to_get_it(snapshot, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    monkeypatch.delitem(sys.modules, "refine_replay.verify.render.browser", raising=False)
    with Renders(snapshot) as renders:
        render = renders.render(APP, "shop")
        assert (render.verdict, "pip install '.[render]'" in render.reason) == ("unverified", True)
        assert renders.stored(APP) is None


@pytest.mark.parametrize(
    ("browser", "advice"),
    [("", "apt install chromium"), ("no-such", "setting `browser`"), ("/bin/sh", "did not start")],
)
def test_without_the_browser_the_message_says_how_to_get_it(tmp_path, monkeypatch, browser, advice):
    pytest.importorskip("playwright")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with Renderer(Settings(browser=browser)) as renderer:
        render = renderer.render(APP)
    assert (render.verdict, advice in render.reason) == ("unverified", True)


def test_an_unreadable_stand_in_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="platform_api"):
        Renderer(Settings(platform_api=str(tmp_path / "gone.js")))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"index.html": "<p>", "package.json": '{"scripts": {"build": "vite build"}}'}, "needs a build"),
        ({"app/page.tsx": "", "package.json": '\ufeff{"scripts": {"build": "next build"}}'}, "needs a build"),
        ({"index.html": '<script type="module" src="/src/main.tsx"></script>'}, "needs a build"),
        ({"templates/index.html": "{{ title }}", "app.py": ""}, "needs its server"),
        ({"app.js": "start()"}, "no page to open"),
    ],
)
def test_an_app_that_cannot_be_mounted_needs_no_browser_to_say_so(fields, reason):
    render = Renderer(Settings(browser="no-such")).render(fields)
    assert (render.verdict, reason in render.reason) == ("unverified", True)
