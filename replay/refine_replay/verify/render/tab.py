"""One browser tab, in which apps are mounted one after another, each in a sandboxed frame of its own."""

import asyncio
import base64
import json
import mimetypes
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any, TypeVar

from playwright.async_api import Browser, BrowserContext, CDPSession, Dialog, Error, Route

from refine_replay.syntax.languages import name_of_language
from refine_replay.verify.render.blank import is_blank
from refine_replay.verify.render.site import ORIGIN
from refine_replay.verify.render.watch import STAND_IN_URL, Message, Watch

T = TypeVar("T")

_HOST = "https://host.invalid/"
_HOST_PAGE = (
    "<!doctype html><style>body{margin:0}iframe{position:fixed;width:100%;height:100%;border:0}</style><body>"
)
_MOUNT = """var loaded = new Promise((onload) => {{
    document.body.append(Object.assign(document.createElement("iframe"),
        {{ sandbox: "allow-scripts allow-forms allow-modals", src: {address}, onload }}));
    setTimeout(onload, 10_000);
}})"""
_MOMENT = 0.1
_LEAD_SECONDS = 60
_FINISH_ANIMATIONS = """(limit) => document.getAnimations()
    .filter((one) => one.playState == "running" && one.playbackRate && one.effect.getComputedTiming().endTime <= limit)
    .forEach((one) => one.finish())"""
_HAS_CONTENT = (
    '!!(document.body?.innerText.trim() || document.querySelector("body :not(div, main, script, style)"))'
)
_TYPES = {"html": "text/html", "css": "text/css", "javascript": "text/javascript"}
_EVENTS: dict[str, Callable[[Watch, Message], None]] = {
    "Runtime.exceptionThrown": Watch.on_exception,
    "Runtime.consoleAPICalled": Watch.on_console,
    "Network.requestWillBeSent": Watch.on_request,
    "Network.webSocketCreated": Watch.on_socket,
    "Network.loadingFailed": Watch.on_failure,
    "Network.webSocketClosed": Watch.on_failure,
}


class Hung(Exception):
    """The page kept the processor and gave no answer. `frames` say where it was, if that is known."""

    def __init__(self, frames: list[Message]) -> None:
        self.frames = frames


class Tab:
    """Once a tab has run on virtual time it cannot go back, and after any failure it must be closed."""

    def __init__(self, context: BrowserContext, session: CDPSession) -> None:
        self._context = context
        self._session = session
        self._watch: Watch | None = None
        self._expired = asyncio.Event()
        self._virtual_now = 0.0
        self._script_urls: dict[str, str] = {}
        self._paused_in: list[Message] = []

    @classmethod
    async def open(cls, browser: Browser, platform_api: str) -> "Tab":
        context = await browser.new_context(viewport={"width": 1024, "height": 768}, accept_downloads=False)
        page = await context.new_page()
        tab = cls(context, await context.new_cdp_session(page))
        page.on("dialog", _accept)
        await context.route(lambda _: True, tab._serve)
        await page.goto(_HOST)
        await tab._listen(platform_api)
        return tab

    async def _listen(self, platform_api: str) -> None:
        def forward(handle: Callable[[Watch, Message], None]) -> Callable[[Message], None]:
            return lambda event: handle(self._watch, event) if self._watch else None

        for name, handle in _EVENTS.items():
            self._session.on(name, forward(handle))
        self._session.on("Page.frameAttached", self._on_frame)
        self._session.on("Emulation.virtualTimeBudgetExpired", lambda _: self._expired.set())
        for domain in ("Page", "Runtime", "Network", "Performance"):
            await self._send(f"{domain}.enable")
        hook = files(__package__).joinpath("hook.js").read_text(encoding="utf-8")
        for source in (hook, f"{platform_api}\n//# sourceURL={STAND_IN_URL}"):
            await self._send("Page.addScriptToEvaluateOnNewDocument", source=source)

    async def close(self) -> None:
        self._watch = None
        with suppress(Error):
            await self._context.close()

    async def run_virtual(self, watch: Watch, seconds: float) -> bool:
        """Whether the app's document has content, which a blank screenshot would then have missed."""
        # The browser draws nothing while its virtual clock lags behind the real one, as it does after a rest.
        lag = time.monotonic() - self._virtual_now if self._virtual_now else 0
        await self._advance(max(lag + _LEAD_SECONDS, _MOMENT))
        await self._mount(watch)
        await self._advance(_MOMENT)
        await self._wake_observers(watch)
        await self._advance(seconds - 2 * _MOMENT)
        await self._in_frame(watch, f"({_FINISH_ANIMATIONS})({seconds * 1000})")
        await self._wake_observers(watch)
        await self._advance(_MOMENT)
        await self._look(watch)
        return bool(await self._in_frame(watch, _HAS_CONTENT)) if watch.is_blank else True

    async def _advance(self, seconds: float) -> None:
        self._virtual_now = (self._virtual_now or time.monotonic()) + seconds
        self._expired.clear()
        await self._send(
            "Emulation.setVirtualTimePolicy",
            policy="pauseIfNetworkFetchesPending",
            budget=seconds * 1000,
            maxVirtualTimeTaskStarvationCount=100,
        )
        await self._expired.wait()

    async def run_real(self, watch: Watch, seconds: float) -> None:
        self._session.on("Debugger.scriptParsed", self._on_script)
        self._session.on("Debugger.paused", self._on_pause)
        await self._send("Debugger.enable")
        await self._mount(watch)
        # On a loaded machine, loading must not eat into the window.
        await self._send("Runtime.evaluate", expression="loaded", awaitPromise=True)
        await asyncio.sleep(seconds)
        await self._look(watch)

    async def unmount(self) -> None:
        self._watch = None
        await self._send("Runtime.evaluate", expression="document.body.replaceChildren()")

    async def unless_hung(self, work: Awaitable[T], busy_seconds: float) -> T:
        """Raises `Hung` once the page has computed for so long with no pause.

        Processor time is counted, not the clock's, so that a loaded machine condemns no app.
        """
        working, guard = asyncio.ensure_future(work), asyncio.ensure_future(self._guard(busy_seconds))
        try:
            await asyncio.wait((working, guard), return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                guard.result()
            return working.result()
        finally:
            working.cancel()
            guard.cancel()
            await asyncio.gather(working, guard, return_exceptions=True)

    async def _guard(self, busy_seconds: float) -> None:
        while True:
            await asyncio.sleep(0.25)
            began = await self._processor_seconds()
            answer = asyncio.ensure_future(self._send("Runtime.evaluate", expression="0"))
            try:
                while not (await asyncio.wait((answer,), timeout=0.25))[0]:
                    if await self._processor_seconds() - began > busy_seconds:
                        raise Hung(await self._where())
                answer.result()
            finally:
                answer.cancel()

    async def _processor_seconds(self) -> float:
        """Unlike most commands, this one interrupts a running script."""
        metrics = (await self._send("Performance.getMetrics"))["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))

    async def _where(self) -> list[Message]:
        if not self._script_urls:
            return []
        self._paused_in = []
        with suppress(TimeoutError):
            async with asyncio.timeout(10):
                await self._send("Debugger.pause")
                while not self._paused_in:
                    await asyncio.sleep(0.02)
        return [{**place, "url": self._script_urls.get(place["scriptId"], "")} for place in self._paused_in]

    async def _mount(self, watch: Watch) -> None:
        self._watch = watch
        await self._send(
            "Runtime.evaluate", expression=_MOUNT.format(address=json.dumps(ORIGIN + watch.site.base))
        )

    async def _in_frame(self, watch: Watch, script: str) -> Any:
        """In a world of its own, where nothing that the app has redefined is seen."""
        world = await self._send("Page.createIsolatedWorld", frameId=watch.frame_id, worldName="host")
        context = world["executionContextId"]
        answer = await self._send("Runtime.evaluate", expression=script, contextId=context)
        return answer["result"].get("value")

    async def _wake_observers(self, watch: Watch) -> None:
        """They hear of the layout when a frame is drawn, which on virtual time takes a costly screenshot."""
        texts = watch.site.files.values()
        if watch.site.is_bundled or any(isinstance(text, str) and "Observer" in text for text in texts):
            await self._send("Page.captureScreenshot", format="jpeg", quality=1, optimizeForSpeed=True)

    async def _look(self, watch: Watch) -> None:
        watch.screenshot = base64.b64decode((await self._send("Page.captureScreenshot"))["data"])
        watch.is_blank = is_blank(watch.screenshot)

    async def _serve(self, route: Route) -> None:
        url, body, kind = route.request.url, None, "text/html"
        if url == _HOST:
            body = _HOST_PAGE.encode()
        elif self._watch and (name := self._watch.served_at(url, route.request.is_navigation_request())):
            body = self._watch.site.body(name)
            kind = _TYPES.get(name_of_language(name) or "") or mimetypes.guess_type(name)[0] or "text/plain"
        with suppress(Error):  # The frame may be gone.
            if body is None:
                await route.abort("aborted")
            else:
                headers = {"Content-Type": f"{kind}; charset=utf-8", "Access-Control-Allow-Origin": "*"}
                await route.fulfill(body=body, headers=headers)

    def _on_frame(self, event: Message) -> None:
        if self._watch and not self._watch.frame_id:
            self._watch.frame_id = event["frameId"]

    def _on_script(self, event: Message) -> None:
        self._script_urls[event["scriptId"]] = event["url"]

    async def _on_pause(self, event: Message) -> None:
        self._paused_in = [frame["location"] for frame in event["callFrames"]]
        with suppress(Error):
            await self._send("Debugger.resume")

    async def _send(self, method: str, **parameters: Any) -> Message:
        answer: Message = await self._session.send(method, parameters)
        return answer


async def _accept(dialog: Dialog) -> None:
    with suppress(Error):
        await dialog.accept(dialog.default_value or "1")
