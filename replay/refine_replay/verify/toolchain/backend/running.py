"""A backend that runs in the sandbox, and the requests that are sent to it."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from refine_replay.verify.processes import Finished
from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.backend.servers import BUILD_FAILED, Server
from refine_replay.verify.toolchain.failures import blame, error_line, is_mistake
from refine_replay.verify.toolchain.installed import installation_of
from refine_replay.verify.toolchain.workspace import Workspace

REQUEST_SECONDS = 15.0
_LONGEST_SHOWN = 200
_MIGRATIONS = re.compile(
    r"(^|/)(migrations?|alembic|prisma|drizzle)/|(^|/)(schema\.sql|(init|create|setup)_?-?db\.\w+)$"
)


class Crash(Exception):
    """The backend failed, by the app's own fault."""

    def __init__(self, field: str, line: int, error: str) -> None:
        super().__init__(error)
        self.field, self.line = field, line


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: Any = None
    is_form: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    """`status` is 0 if the connection was dropped. `log` is what the backend printed meanwhile."""

    request: Request
    status: int
    headers: Mapping[str, str]
    text: str
    log: str
    is_up: bool
    reached_out: bool

    @cached_property
    def json(self) -> Any:
        """None if the answer is not JSON."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_crash(self) -> bool:
        return self.status >= 500 or not self.status or not self.is_up

    @property
    def shown(self) -> str:
        # A server's own error page only spells out the status.
        is_error_page = self.status >= 400 and "html" in self.headers.get("content-type", "")
        return (
            f"{self.status} {'' if is_error_page else shortened(self.text)}".strip()
            if self.status
            else "no answer"
        )

    def __str__(self) -> str:
        sent = (
            ""
            if self.request.body is None
            else f" {shortened(json.dumps(self.request.body, ensure_ascii=False))}"
        )
        return f"{self.request.method} {self.request.path}{sent} → {self.shown}"


def shortened(text: str) -> str:
    text = " ".join(text[: 4 * _LONGEST_SHOWN].split())
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


class Backend:
    """Its methods raise `CannotRun` where the sandbox, and not the app, may be at fault."""

    def __init__(self, workspace: Workspace, server: Server, ask: Callable[[Any], Any]) -> None:
        self._workspace, self._server, self._ask = workspace, server, ask
        self._cookies: dict[str, str] = {}
        self._had_database = False
        self.origin = ""
        self.is_up = False

    def start(self, command: list[str], empty: bool) -> None:
        state = self._ask(["start", {"command": command, "empty": empty}])
        self._had_database, self.origin = bool(state["removed"]), f"http://127.0.0.1:{state['port']}"
        self.is_up = state["is_up"]
        if state["exit_status"] == BUILD_FAILED:
            raise CannotRun("the build that it starts from fails")
        if not state["port"] and state["exit_status"] == 0 and not is_mistake(state["log"]):
            said = Finished(0, state["log"]).last_words()
            raise CannotRun(f"it ended without listening on a port{said and ': '}{said}")
        if not self.is_up:
            raise self._crash(state["log"])

    def watch(self, seconds: float) -> None:
        """Raises `Crash` if it stops listening within that time."""
        state = self._ask(["watch", {"seconds": seconds}])
        self.is_up = state["is_up"]
        if not self.is_up:
            raise self._crash(state["log"] or f"exit status {state['exit_status']}")

    def send(self, request: Request, seconds: float = REQUEST_SECONDS) -> Answer:
        """Cookies are kept, and a redirect that keeps the method, as for a trailing slash, is followed."""
        answer = self._send(request, request.path, seconds)
        if answer.status in (307, 308):
            moved = urlsplit(answer.headers.get("location", ""))
            answer = self._send(request, f"{moved.path}{moved.query and '?'}{moved.query}", seconds)
        return answer

    def crash_of(self, answer: Answer, field: str, line: int) -> Crash:
        """At the place that the backend names, or else at the one given."""
        is_logged = re.search(
            r"Traceback|Error\b|Exception\b|\n +at ", answer.log.replace("Server Error", "")
        )
        output = answer.log if is_logged else answer.shown
        crash = self._crash(output, field, line)
        if answer.reached_out and not is_mistake(output):
            raise CannotRun(f"it needs the network or a server, which the sandbox does not allow ({crash})")
        return crash

    def stored(self, marks: list[str]) -> tuple[bool, bool]:
        """Whether one of its files holds one of the texts, and whether it has left a transaction open."""
        state = self._ask(["stored", {"marks": marks}])
        return state["on_disk"], state["uncommitted"]

    def _send(self, request: Request, path: str, seconds: float) -> Answer:
        headers = {"accept": "application/json, */*"}
        if self._cookies:
            headers["cookie"] = "; ".join(self._cookies.values())
        body = ""
        if request.body is not None:
            body = urlencode(request.body, doseq=True) if request.is_form else json.dumps(request.body)
            headers["content-type"] = f"application/{'x-www-form-urlencoded' if request.is_form else 'json'}"
        headers |= {name.lower(): value for name, value in request.headers.items()}
        if not all(text.isascii() and text.isprintable() for text in (*headers, *headers.values())):
            raise CannotRun("a header holds a character that HTTP does not allow")
        sent = {"method": request.method, "path": quote(path, "/?&=%:@+,", errors="replace"), "body": body}
        said = self._ask(["send", {**sent, "headers": headers, "seconds": seconds}])
        self.is_up = said["is_up"]
        if said["status"] is None:
            raise CannotRun(f"{request.method} {path} gave no answer in {seconds:.0f} s")
        for name, value in said["headers"]:
            if name.lower() == "set-cookie":
                self._cookies[value.partition("=")[0]] = value.partition(";")[0]
        received = {name.lower(): value for name, value in said["headers"]}
        return Answer(
            request, said["status"], received, said["body"], said["log"], self.is_up, said["reached_out"]
        )

    def _crash(self, output: str, field: str = "", line: int = 0) -> Crash:
        has_migrations = any(map(_MIGRATIONS.search, self._workspace.fields))
        if "no such table" in output and (self._had_database or has_migrations):
            raise CannotRun(f"the app does not make its tables when it starts ({error_line(output)})")
        return Crash(*blame(self._workspace, output, field or self._server.field, self._server.folder, line))


@contextmanager
def running(workspace: Workspace, server: Server, *, empty: bool) -> Iterator[Backend]:
    """The backend, once it listens. With `empty` it has no database yet. Raises `Crash` if it does not start."""
    command, tools = server.command()
    python = Path(sys.executable).resolve()
    relay = files(__package__).joinpath("relay.py").read_text(encoding="utf-8")
    tools = [*tools, *installation_of(python)]
    with workspace.sandbox.talk([str(python), "-IS", "-c", relay], server.folder, tools) as ask:
        backend = Backend(workspace, server, ask)
        backend.start(command, empty)
        yield backend
