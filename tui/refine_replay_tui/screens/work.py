"""Engine work in a thread. The thread touches no widget: its result comes back as a message."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial, wraps
from inspect import iscoroutinefunction
from typing import Any, TypeVar

from textual import events
from textual.message import Message
from textual.screen import Screen

from refine_replay.errors import InputError

Result = TypeVar("Result")
_this_job = threading.local()


@dataclass
class WorkDone(Message, bubble=False):
    job_name: str
    ticket: object
    deliver: Callable[[], object]


def _noticing_bad_input(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Textual stops a screen for good once an exception leaves one of its handlers."""

    @wraps(handler)
    def guarded(screen: "WorkingScreen[Any]", *message: Message) -> None:
        try:
            handler(screen, *message)
        except InputError as error:
            screen.complain(error)

    return guarded


class WorkingScreen(Screen[Result]):
    """A screen that runs jobs, and shows bad input as a notice wherever it comes up."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tickets: dict[str, object] = {}
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Events pass through `on_event`, but the messages of widgets go straight to their handlers.
        for name, handler in list(vars(cls).items()):
            if name.startswith("on_") and not iscoroutinefunction(handler):
                setattr(cls, name, _noticing_bad_input(handler))

    def work(
        self,
        name: str,
        job: Callable[[], Any],
        then: Callable[[Any], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run `job` in a thread, and hand its result to `then` on the screen's own task.

        Jobs of one `name` run one at a time, and only the latest is answered. Bad input goes to `failed`,
        by default a notice.
        """
        ticket = self._tickets[name] = object()

        async def wait() -> None:
            deliver: Callable[[], object]
            try:
                deliver = partial(then, await _in_thread(job, self._turns[name]))
            except (InputError, OSError) as error:
                deliver = partial(failed or self.complain, error)
            self.post_message(WorkDone(name, ticket, deliver))

        self.run_worker(wait, name, group=name, exclusive=True)  # type: ignore[arg-type]

    @_noticing_bad_input
    def on_work_done(self, done: WorkDone) -> None:
        if self._tickets.get(done.job_name) is done.ticket:
            del self._tickets[done.job_name]
            done.deliver()

    @property
    def is_working(self) -> bool:
        return bool(self._tickets)

    def complain(self, error: Exception) -> None:
        self.notify(str(error), severity="error")

    async def on_event(self, event: events.Event) -> None:
        try:
            await super().on_event(event)
        except InputError as error:
            self.complain(error)


def aside(check: Callable[..., Result], *arguments: Any) -> Result:
    """For a job to run a check with: large code goes to another process, which ends if the job is dropped."""
    from refine_replay.checks.apart import apart_if_large

    return apart_if_large(check, *arguments, is_cancelled=getattr(_this_job, "is_dropped", lambda: False))


async def _in_thread(job: Callable[[], Result], turn: threading.Lock) -> Result:
    """Textual's own thread workers would keep the process from ending until their jobs have."""
    future: Future[Result] = Future()
    dropped = threading.Event()

    def run() -> None:
        _this_job.is_dropped = dropped.is_set
        with turn:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except BaseException as error:
                    future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wrap_future(future)
    finally:
        dropped.set()
