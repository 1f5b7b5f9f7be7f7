"""The render verdict, for any thread. The browser starts with the first app that needs it."""

import asyncio
import shutil
import threading
from concurrent.futures import CancelledError
from pathlib import Path
from typing import TYPE_CHECKING, Self

from refine_replay.errors import InputError
from refine_replay.model.fields import Fields
from refine_replay.settings import Settings, load_settings
from refine_replay.verify.render.result import WINDOW_SECONDS, CannotRender, Render
from refine_replay.verify.render.site import Site, site_of

if TYPE_CHECKING:
    from refine_replay.verify.render.browser import Chromium

_BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NO_PLAYWRIGHT = (
    "rendering needs Playwright: run `pip install '.[render]'` in a clone of refine-replay, "
    "or `pip install playwright`"
)


class Renderer:
    """Keeps one browser until it is closed. It stores nothing: `Renders` does."""

    def __init__(
        self, settings: Settings | None = None, *, window: float = WINDOW_SECONDS, real_time: bool = False
    ) -> None:
        self._settings = settings or load_settings()
        self._window = window
        self._real_time = real_time
        self.platform_api = read_platform_api(self._settings)
        self._lock = threading.Lock()
        self._running: tuple[Chromium, asyncio.AbstractEventLoop, threading.Thread] | None = None
        self._is_closed = False

    def render(self, app: Fields | Site) -> Render:
        """Whatever keeps the app from being mounted makes the verdict unverified."""
        try:
            site = app if isinstance(app, Site) else site_of(app)
            with self._lock:
                chromium, loop = self._started()
                answer = asyncio.run_coroutine_threadsafe(chromium.render(site), loop)
            return answer.result()
        except CannotRender as why:
            return Render("unverified", str(why))
        except CancelledError:
            return Render("unverified", "the render was stopped")

    def close(self) -> None:
        """Renders that other threads wait for end as unverified."""
        with self._lock:
            running, self._running, self._is_closed = self._running, None, True
        if running:
            chromium, loop, thread = running
            asyncio.run_coroutine_threadsafe(chromium.close(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _started(self) -> "tuple[Chromium, asyncio.AbstractEventLoop]":
        if self._is_closed:
            raise CancelledError
        if self._running is None:
            try:
                from refine_replay.verify.render.browser import Chromium
            except ImportError as error:
                raise CannotRender(_NO_PLAYWRIGHT) from error
            chromium = Chromium(self._executable(), self.platform_api, self._window, self._real_time)
            # Playwright belongs to one event loop, and the caller's thread may be running another.
            loop = asyncio.new_event_loop()
            thread = threading.Thread(target=loop.run_forever, name="renderer", daemon=True)
            thread.start()
            self._running = chromium, loop, thread
        return self._running[:2]

    def _executable(self) -> str | None:
        if not (named := self._settings.browser):
            return next(filter(None, map(shutil.which, _BROWSER_NAMES)), None)
        if found := shutil.which(str(Path(named).expanduser())):
            return found
        raise CannotRender(
            f"the setting `browser` names {named}, which is not a program: point it at Chromium"
        )


def read_platform_api(settings: Settings) -> str:
    if not settings.platform_api:
        return ""
    try:
        return Path(settings.platform_api).expanduser().read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"the setting platform_api must name a JavaScript file: {error}") from error
