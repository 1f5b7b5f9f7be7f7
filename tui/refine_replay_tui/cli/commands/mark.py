from typing import Literal

import click

from refine_replay.errors import InputError
from refine_replay.incidents.review import mark_events, mark_incident, reviewing
from refine_replay.model.records import MarkState
from refine_replay.model.verdicts import RuleName
from refine_replay.store import find
from refine_replay.store.incidents import incident_with
from refine_replay.wording import plural
from refine_replay_tui.cli.options import db_argument, rule_option
from refine_replay_tui.cli.output import say
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.cli.snapshots import open_snapshot
from refine_replay_tui.exits import Exit


@click.command("mark")
@db_argument
@click.argument("event_id", metavar="ID")
@click.argument(
    "state", type=click.Choice(["confirmed", "intended", "resolved", "none"], case_sensitive=False)
)
@click.option("--note", default="", help="Why, or the ticket.")
@click.option("--only", is_flag=True, help="Mark this event alone, not its whole incident.")
@rule_option
def command(
    db: str, event_id: str, state: MarkState | Literal["none"], note: str, only: bool, rule: RuleName
) -> Exit:
    """Mark the incident that an event belongs to.

    Intended damage stops counting as damage; `none` takes a mark off.

    \b
    Example:
      refine-replay mark history.db booking/r73 confirmed --note "ticket 4821"
    """
    mark = None if state == "none" else state
    with open_snapshot(db) as snapshot:
        event = find(snapshot, event_id)
        with progress_line() as progress:
            reviewing(rule).run(snapshot, app=event.app, progress=progress)
        incident = incident_with(snapshot, event.key, rule)
        if incident is None:
            raise InputError(f"{event.app}/{event.short_id} is part of no incident under {rule}")
        if only:
            mark_events(snapshot, event.app, [event.key], mark, note)
        else:
            mark_incident(snapshot, incident, mark, note)
    events = plural(1 if only else incident.events, "event")
    say(f"Marked {events} of {event.app} {mark}." if mark else f"Took the mark off {events} of {event.app}.")
    return Exit.FINE
