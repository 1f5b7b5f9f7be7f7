"""Chromium, kept for a batch: each app runs on virtual time, and again on real time if that leaves doubt."""

import asyncio
import os
from contextlib import suppress

from playwright.async_api import Browser, Error, Playwright, async_playwright

from refine_replay.verify.render.result import CannotRender, Render
from refine_replay.verify.render.site import Site
from refine_replay.verify.render.tab import Hung, Tab
from refine_replay.verify.render.watch import Watch

_NO_BROWSER = (
    "Chromium was not found: install it (`apt install chromium` or `playwright install chromium`), "
    "or name it in the setting `browser`"
)
_ARGUMENTS = (
    # Request routing alone lets WebSocket and WebRTC through.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    # In a process of its own, the frame would run on real time, and its late errors would be missed.
    "--disable-site-isolation-trials",
    "--js-flags=--max-old-space-size=1024",
)
_PATIENCE_SECONDS = 60
_BUSY_ON_VIRTUAL_TIME = 1.0
_SELF_TEST = Site({"js": "setTimeout(() => { throw new Error('late') }, 30_000)"}, "html")


class Chromium:
    def __init__(self, executable: str | None, platform_api: str, window: float, real_time: bool) -> None:
        self._executable = executable
        self._platform_api = platform_api
        self._window = window
        self._real_time = real_time
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._tab: Tab | None = None
        self._fault: str | None = None
        self._turn = asyncio.Lock()
        self._waiting: set[asyncio.Task[Render]] = set()

    async def render(self, site: Site) -> Render:
        task = asyncio.create_task(self._render(site))
        self._waiting.add(task)
        task.add_done_callback(self._waiting.discard)
        return await task

    async def _render(self, site: Site) -> Render:
        async with self._turn:
            try:
                browser = await self._started()
                if self._fault:
                    raise CannotRender(self._fault)
                quick = None if self._real_time else await self._on_virtual_time(browser, site, self._window)
                return quick or await self._on_real_time(browser, site)
            except Error as error:
                raise CannotRender(f"the browser failed: {_first_line(error)}") from error

    async def close(self) -> None:
        for task in self._waiting:
            task.cancel()
        await asyncio.gather(*self._waiting, return_exceptions=True)
        with suppress(Error):
            if self._browser:
                await self._browser.close()
        if self._playwright:
            await self._playwright.stop()

    async def _started(self) -> Browser:
        if self._browser and self._browser.is_connected():
            return self._browser
        self._playwright = self._playwright or await async_playwright().start()
        executable = self._executable or self._playwright.chromium.executable_path
        if not os.path.exists(executable):
            raise CannotRender(_NO_BROWSER)
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            self._browser = await self._playwright.chromium.launch(
                executable_path=executable, args=_ARGUMENTS, chromium_sandbox=not is_root
            )
        except Error as error:
            if "sandboxing failed" in error.message or "No usable sandbox" in error.message:
                why = "its sandbox is not available: allow user namespaces, or install chromium-sandbox"
            else:
                why = _first_line(error)
            raise CannotRender(f"{executable} did not start: {why}") from error
        self._tab = None
        await self._test_itself(self._browser)
        return self._browser

    async def _test_itself(self, browser: Browser) -> None:
        """Virtual time is trusted only once it has brought out a late error."""
        tested = await self._on_virtual_time(browser, _SELF_TEST, 31)
        errors = [error.message for error in tested.errors] if tested else []
        self._real_time |= "Error: late" not in errors
        if others := [message for message in errors if message != "Error: late"]:
            self._fault = f"the stand-in for the platform's API fails by itself: {others[0]}"

    async def _on_virtual_time(self, browser: Browser, site: Site, window: float) -> Render | None:
        """None where only real time can tell: code that waits on the clock, or a page yet to be painted."""
        tab, self._tab = self._tab or await Tab.open(browser, self._platform_api), None
        watch, render = Watch(site, "virtual"), None
        with suppress(TimeoutError, Hung, Error):
            async with asyncio.timeout(_PATIENCE_SECONDS / 3):
                has_content = await tab.unless_hung(tab.run_virtual(watch, window), _BUSY_ON_VIRTUAL_TIME)
                if watch.errors or not (watch.is_blank and has_content):
                    render = watch.verdict()
                await tab.unmount()
                self._tab = tab
        if self._tab is None:
            await tab.close()
        return render

    async def _on_real_time(self, browser: Browser, site: Site) -> Render:
        tab, watch = await Tab.open(browser, self._platform_api), Watch(site, "real")
        try:
            async with asyncio.timeout(self._window + _PATIENCE_SECONDS):
                await tab.unless_hung(tab.run_real(watch, self._window), self._window)
        except Hung as hung:
            message = f"The page ran for {self._window:g} s with no pause. End the loop that holds it."
            watch.add_error(watch.placed(message, hung.frames))
        except TimeoutError:
            return watch.verdict("the page gave no answer in time")
        except Error as error:
            return watch.verdict(f"the page crashed or was lost: {_first_line(error)}")
        finally:
            await tab.close()
        return watch.verdict()


def _first_line(error: Error) -> str:
    return error.message.partition("\n")[0]
