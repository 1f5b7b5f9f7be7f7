"""What can be done to an app from any screen that has one selected: mark, report, pin."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from refine_replay.errors import InputError
from refine_replay.incidents.review import mark_events, mark_incident
from refine_replay.model.entries import Entry
from refine_replay.model.incidents import Incident
from refine_replay.model.records import MarkState
from refine_replay.store import recorded
from refine_replay.wording import plural
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.prompt import Choice, Prompt

_MARKS: dict[MarkState | None, str] = {
    "confirmed": "confirmed  it is real, and someone is on it",
    "intended": "intended   the customer wanted it, so it stops counting as damage",
    "resolved": "resolved   it is dealt with, and leaves the top of the queue",
    None: "no mark",
}
_READERS = (
    "Engineers     the cause, the commands to run, and the evidence",
    "The customer  short and plain, with no models, policies or notes",
)


def ask_for_mark(
    screen: BaseScreen, incident: Incident, then: Callable[[], object], event: int | None = None
) -> None:
    """Mark an incident. With `event`, that event alone can be marked intended too."""
    snapshot = screen.snapshot
    if snapshot.read_only:
        raise InputError(f"{snapshot.path} is read-only, so it cannot keep a mark")
    states, labels = list(_MARKS), list(_MARKS.values())
    if event is not None and incident.events > 1:
        states.append("intended")
        labels.append("intended, but only the selected event")

    def chosen(index: int | None) -> None:
        if index is None:
            return
        state = states[index]

        def store(note: str | None) -> None:
            def job() -> None:
                if event is not None and index == len(_MARKS):
                    mark_events(snapshot, incident.app, [event], state, note or "")
                else:
                    mark_incident(snapshot, incident, state, note or "")

            def failed(error: Exception) -> None:
                screen.complain(error)
                if note:
                    ask_for_note(note)

            if note is not None:
                # A name of its own, since a job that waits is dropped for a later one of the same name.
                screen.work(f"mark {id(job)}", job, lambda _: then(), failed)

        def ask_for_note(note: str) -> None:
            screen.app.push_screen(Prompt(f"Note for the mark “{state}”", note), store)

        if state is None:
            store("")
        else:
            ask_for_note(incident.note or "")

    title = f"Mark the incident in {incident.app} ({plural(incident.events, 'event')})"
    screen.app.push_screen(Choice(title, labels, states.index(incident.mark) if incident.mark else 0), chosen)


def ask_for_fixture(screen: BaseScreen, event: Entry) -> None:
    from refine_replay_tui.screens.fixture_form import FixtureForm

    if event.kind != "refine":
        raise InputError(f"{event.short_id} is a {event.kind}; only a refine can become a fixture")
    screen.app.push_screen(FixtureForm(*recorded(screen.snapshot, event)))


def ask_for_report(screen: BaseScreen, app: str | None) -> None:
    """With no `app`, the report is on the whole fleet, and there is no version for a customer."""
    if app is None:
        _ask_where_to_report(screen, app, customer=False)
        return

    def chosen(index: int | None) -> None:
        if index is not None:
            _ask_where_to_report(screen, app, customer=bool(index))

    screen.app.push_screen(Choice(f"Who is the report on {app} for?", _READERS), chosen)


def _ask_where_to_report(screen: BaseScreen, app: str | None, *, customer: bool) -> None:
    snapshot, rule = screen.snapshot, screen.rule

    def check(typed: str) -> None:
        if typed_path(typed).exists():
            raise InputError(f"{typed_path(typed)} exists already; choose another name")

    def write(typed: str | None) -> None:
        def job() -> Path:
            from refine_replay_tui.report import write_report

            write_report(snapshot, app, typed_path(typed or ""), rule, customer=customer)
            return typed_path(typed or "")

        if typed is not None:
            screen.work("report", job, lambda path: screen.notify(f"Wrote the report to {path}"))

    hint = "A name that ends in .html gives one self-contained page; .md gives Markdown."
    name = free_name(f"{app or 'fleet'}{'-customer' * customer}-report", ".html")
    screen.app.push_screen(Prompt("Write the report to", name, hint=hint, submit=check), write)


def typed_path(typed: str) -> Path:
    if not typed.strip() or "\0" in typed:
        raise InputError("type a name")
    return Path(os.path.expanduser(typed.strip())).absolute()


def free_name(stem: str, suffix: str = "") -> str:
    """A name in the current folder that nothing has yet. `stem` may be users' text."""
    stem = re.sub(r"[^\w.-]+", "-", stem)[-60:].lstrip(".-")
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in range(1, 1 << 30))
    return next(name for name in names if not os.path.lexists(name))
