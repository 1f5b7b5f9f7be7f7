"""What the browser reported while an app was mounted, and the verdict that follows."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from refine_replay.model.verdicts import Verdict
from refine_replay.sources.paths import is_left_out
from refine_replay.syntax.languages import name_of_language
from refine_replay.verify.render.result import PageError, Render
from refine_replay.verify.render.site import ORIGIN, Place, Site

Message: TypeAlias = Mapping[str, Any]

STAND_IN_URL = "platform-api.js"
_MOST_KEPT = 20
_LONGEST_MESSAGE = 500
_DATA_REQUESTS = frozenset({"Fetch", "XHR", "EventSource", "WebSocket"})
_ONLY_DRESSING = frozenset({"Font", "Stylesheet", "Ping", "Manifest", "Preflight"})
_SUPPLIED_BY_HOST = re.compile(r"/(_|\.|cdn-cgi/)")
_FRAME_LIMIT = re.compile(r"^(SecurityError|NotAllowedError|NotSupportedError)|\bsandboxed\b|WebGL context")
# Builders add these to every page, for their editor. No app depends on them.
_BUILDERS_SCRIPT = re.compile(r"/(gptengineer|replit-dev-banner|replit-badge[\w-]*)\.js$")
_STACK_LINE = re.compile(rf"\n +at .*?({re.escape(ORIGIN)}/\S*?):(\d+):(\d+)")
_BARE_IMPORT = "Failed to resolve module specifier"


@dataclass
class Watch:
    """Its `on_` methods take the DevTools protocol's events, in the order that the page sent them."""

    site: Site
    clock: Literal["virtual", "real"]
    frame_id: str = ""
    screenshot: bytes | None = None
    is_blank: bool = False
    # Each error, with what other than the app may have caused it.
    errors: dict[PageError, str | None] = field(default_factory=dict)
    console_errors: dict[PageError, None] = field(default_factory=dict)
    blocked: dict[str, None] = field(default_factory=dict)
    _unparsed: set[PageError] = field(default_factory=set)
    _requests: dict[str, Message] = field(default_factory=dict)
    _stacks: dict[PageError, list[Place]] = field(default_factory=dict)
    _lacks_outside_code: str | None = None
    _lacks_code: str | None = None
    _lacks_data: str | None = None
    _lacks_content: str | None = None

    def served_at(self, url: str, is_page: bool) -> str | None:
        """A built app's page answers for any path that its router leads to."""
        is_routed = is_page and self.site.is_bundled and url.startswith(f"{ORIGIN}/")
        return self.site.field_at(url) or (self.site.entry if is_routed else None)

    def on_exception(self, event: Message) -> None:
        details = event["exceptionDetails"]
        frames = _frames(details)
        # A framework may catch an error and report it from its own code. The error keeps where it was made.
        made = (
            _STACK_LINE.findall(details.get("exception", {}).get("description", ""))
            if self.site.is_bundled
            else []
        )
        origin = [
            {"url": url, "lineNumber": int(line) - 1, "columnNumber": int(at) - 1} for url, line, at in made
        ]
        error = self.placed(_thrown(details), [*origin, *frames, details])
        doubt = None
        if not error.line and any(frame.get("url") == STAND_IN_URL for frame in frames):
            doubt = f"the stand-in for the platform's API failed: {error.message}"
        elif _FRAME_LIMIT.search(error.message):
            doubt = f"the app uses something that a sandboxed frame is refused: {error}"
        elif _BARE_IMPORT in error.message:
            doubt = f"the app needs a build: {error}"
        elif self._lacks_data and not error.message.startswith("ReferenceError"):
            doubt = f"the app failed after it could not reach {self._lacks_data}"
        if error.message.startswith("SyntaxError") and error.line and not frames:
            self._unparsed.add(error)
            doubt = None
        self.add_error(error, doubt)

    def add_error(self, error: PageError, doubt: str | None = None) -> None:
        if len(self.errors) < _MOST_KEPT:
            self.errors.setdefault(error, doubt)

    def on_console(self, event: Message) -> None:
        if event["type"] in ("error", "assert") and len(self.console_errors) < _MOST_KEPT:
            self.console_errors[self.placed(" ".join(map(_shown, event["args"])), _frames(event))] = None

    def on_request(self, event: Message) -> None:
        self._requests[event["requestId"]] = event
        name = self.site.field_at(event["request"]["url"])
        if name and event.get("type") == "Script" and name_of_language(name) not in ("javascript", "json"):
            self._lacks_code = f"the app needs a build: it loads {name} as a script"

    def on_socket(self, event: Message) -> None:
        self._requests[event["requestId"]] = {"type": "WebSocket", "request": event}

    def on_failure(self, event: Message) -> None:
        if (sent := self._requests.pop(event["requestId"], None)) is None:
            return
        url, kind = sent["request"]["url"], sent.get("type")
        name = self.served_at(url, kind == "Document")
        if name and self.site.body(name) is not None:
            return  # It was served, and the page itself gave up on it.
        address = url.removeprefix(ORIGIN)[:_LONGEST_MESSAGE]
        if len(self.blocked) < _MOST_KEPT:
            self.blocked[address] = None
        if kind == "Script" and not name and _BUILDERS_SCRIPT.search(url):
            return
        if kind == "Script":
            self._on_missing_script(address, name, sent.get("initiator", {}))
        elif kind == "Document" and sent.get("frameId") == self.frame_id:
            self._lacks_code = f"the app leaves for {address}, which cannot be reached"
        elif kind in _DATA_REQUESTS:
            self._lacks_data = self._lacks_data or address
        if kind not in _ONLY_DRESSING:
            self._lacks_content = self._lacks_content or address

    def _on_missing_script(self, address: str, name: str | None, initiator: Message) -> None:
        is_local = address.startswith("/") and not _SUPPLIED_BY_HOST.match(address)
        if name:
            self._lacks_code = f"the app needs {name}, whose content was not kept"
        elif self.site.is_bundled:
            self._lacks_outside_code = (
                self._lacks_outside_code or f"the app failed without the script {address}"
            )
        elif not (is_local and self.site.is_whole) or is_left_out(address[1:]):
            self._lacks_code = self._lacks_code or f"the app needs an outside script, {address}"
        elif self.site.is_core and initiator.get("type") == "parser" and self.site.files.get("js"):
            return  # Such a page often names its own `js` by a file name.
        else:
            message = f"The script {address} is not in the app. Add it, or stop loading it."
            self.add_error(self.placed(message, [initiator, *_frames(initiator, "stack")]))

    def placed(self, message: str, frames: Iterable[Message]) -> PageError:
        """The message at the innermost of `frames` that lies in the app."""
        message = message[:_LONGEST_MESSAGE]
        stack = [
            Place(name, int(frame.get("lineNumber", 0)) + 1, int(frame.get("columnNumber", 0)))
            for frame in frames
            if (name := self.site.field_at(frame.get("url", "")))
        ]
        error = (
            PageError(message, stack[0].name, stack[0].line) if stack else PageError(message, self.site.entry)
        )
        if len(self._stacks) < 10 * _MOST_KEPT:
            self._stacks.setdefault(error, stack)
        return error

    def verdict(self, unfinished: str | None = None) -> Render:
        """`unfinished` says why the app was not watched to the end."""
        blank = PageError("The page is blank. Make it show something when it opens.", self.site.entry)
        traced = self.site.traced(
            {e: self._stacks.get(e, []) for e in (blank, *self.errors, *self.console_errors)}
        )
        self.console_errors = dict.fromkeys(traced[error] for error in self.console_errors)
        # Whether a script fails to load before or after an error is a race, so it excuses either.
        lacks_code = self._lacks_code or self._lacks_outside_code
        doubts = {
            traced[e]: None if e in self._unparsed else lacks_code or why or self.site.doubt_about(traced[e])
            for e, why in self.errors.items()
        }
        if certain := tuple(error for error, doubt in doubts.items() if not doubt):
            return self._render("broken", certain)
        if reason := next(iter(doubts.values()), None) or self._lacks_code or unfinished:
            return self._render("unverified", tuple(doubts), reason)
        if self.is_blank and self._lacks_content:
            return self._render("unverified", (), f"the page is blank without {self._lacks_content}")
        if self.is_blank:
            return self._render("broken", (traced[blank],))
        return self._render("ok", ())

    def _render(self, verdict: Verdict, errors: tuple[PageError, ...], reason: str = "") -> Render:
        console_errors, blocked = tuple(self.console_errors), tuple(self.blocked)
        return Render(verdict, reason, errors, console_errors, blocked, self.clock, self.screenshot)


def _frames(event: Message, key: str = "stackTrace") -> list[Message]:
    return list(event.get(key, {}).get("callFrames", ()))


def _thrown(details: Message) -> str:
    """As the console words it, but an error's own name is enough to say that it was not caught."""
    text, thrown = details["text"], details.get("exception")
    if thrown and text in ("Uncaught", "Uncaught (in promise)"):
        text = f"{text} {_shown(thrown)}"
    return re.sub(r"^Uncaught (\(in promise\) )?(?=\w{0,40}Error\b)", "", text)


def _shown(value: Message) -> str:
    return str(value.get("description", value.get("value", value["type"]))).split("\n    at ")[0]
