from typing import Any

import click

from refine_replay.incidents.recovery import version_before
from refine_replay.model.filters import Filter
from refine_replay.model.incidents import Incident
from refine_replay.model.verdicts import RuleName
from refine_replay.store import Snapshot, entry, queue, reach
from refine_replay.store.incidents import incident
from refine_replay.wording import ago, plural, when
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, say_table
from refine_replay_tui.cli.snapshots import open_reviewed
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import Part
from refine_replay_tui.text.incidents import (
    first_line,
    fleet_answer,
    lost_in,
    state_of,
    trouble_of,
    unjudged_words,
)


@click.command("triage")
@db_argument
@click.argument("search", nargs=-1)
@click.option(
    "--all", "list_all", is_flag=True, help="List settled incidents too; a search and --json always do."
)
@rule_option
@json_option
def command(db: str, search: tuple[str, ...], list_all: bool, rule: RuleName, as_json: bool) -> Exit:
    """List open incidents, worst first.

    SEARCH is words to find in app names, requests, ids, notes and unknown keys, and any of app:NAME,
    model:NAME, since:DATE, until:DATE, verdict:WORD and state:WORD. Exits 1 if a listed app is still damaged
    or eroded or its customer stuck, with no mark that closes it, and 3 if no refine could be judged.

    \b
    Example:
      refine-replay triage history.db state:damaged since:2026-09-23
    """
    wanted = Filter.parse(" ".join(search))
    with open_reviewed(db, rule) as snapshot, snapshot.reading():
        only_open = not (list_all or wanted or as_json)
        keys = queue.incident_keys(snapshot, rule, wanted, only_open=only_open)
        incidents = [found for key in keys if (found := incident(snapshot, key))]
        counts = queue.verdict_counts(snapshot, rule)
        if as_json:
            say_json([incident_row(snapshot, found) for found in incidents])
        else:
            worst = incidents[0] if incidents and not wanted else None
            totals = queue.totals(snapshot, rule)
            say(*fleet_answer(totals, worst), unjudged_words(counts))
            if newest := reach(snapshot):
                say(f"The data reaches {when(newest)} UTC, {ago(newest)}.")
            if incidents:
                say()
                headings = ("State", "Event", ">Lost", ">Events", "Began", "Mark", "What is wrong", "Request")
                say_table(headings, [_row(snapshot, found) for found in incidents])
            elif wanted:
                say("No incident fits the search.")
            if only_open and totals.settled:
                say()
                say((f"--all also lists {plural(totals.settled, 'settled incident')}.", "muted"))
    if any(found.is_open for found in incidents):
        return Exit.FOUND
    return Exit.FINE if counts.keys() - {"skipped", "unverified"} else Exit.COULD_NOT_TELL


def _row(snapshot: Snapshot, found: Incident) -> list[Part]:
    cause = entry(snapshot, found.cause_event)
    return [
        state_of(found),
        f"{found.app}/{cause.short_id}",
        lost_in(found),
        f"{found.events:,}",
        when(found.first_at),
        found.mark or "",
        trouble_of(found),
        (first_line(cause.request)[:100], "muted"),
    ]


def incident_row(snapshot: Snapshot, found: Incident) -> dict[str, Any]:
    before = version_before(snapshot, found.first_event)
    return {
        **{
            name: getattr(found, name)
            for name in ("app", "state", "kind", "lost", "events", "model", "summary", "standing", "today")
        },
        "id": entry(snapshot, found.worst_event).id,
        "cause": entry(snapshot, found.cause_event).id,
        "before": before.id if before else None,
        "first_at": found.first_at.isoformat(),
        "last_at": found.last_at.isoformat(),
        "mark": found.mark and {"state": found.mark, "note": found.note},
    }
