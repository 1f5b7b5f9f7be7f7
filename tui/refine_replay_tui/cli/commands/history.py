from typing import Any

import click

from refine_replay.incidents.story import Story, story_of
from refine_replay.model.entries import Entry
from refine_replay.model.incidents import verdict_with
from refine_replay.model.verdicts import RuleName
from refine_replay.store import entries
from refine_replay.wording import size, when
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, say_table
from refine_replay_tui.cli.snapshots import open_app
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import Part, plain
from refine_replay_tui.text import incidents as words


@click.command("history")
@db_argument
@click.argument("search", metavar="[APP]", nargs=-1)
@rule_option
@json_option
def command(db: str, search: tuple[str, ...], rule: RuleName, as_json: bool) -> Exit:
    """Print what happened to one app, event by event.

    APP is a name, or any search of `triage` that finds one app.

    \b
    Example:
      refine-replay history history.db booking
    """
    snapshot, app = open_app(db, search, rule)
    with snapshot:
        story = story_of(snapshot, app, rule)
        events = entries(snapshot, app, count=len(story.events))
    if as_json:
        last_good = story.event(story.last_good).id if story.last_good else None
        summary = {"app": app, "rule": rule, "damaged": story.damage_stands, "last_good": last_good}
        say_json({**summary, "events": [_as_json(event, story) for event in events]})
        return Exit.FINE
    say(*words.story_answer(story))
    say()
    headings = ("Id", "When", "Kind", ">Size", ">Change", "Verdict", "Today", "Then", "Request")
    say_table(headings, [_row(event, story) for event in events])
    notes = [(event, note) for event in events for note in _notes(event, story)]
    if notes:
        say()
        say_table(("Id", "Found"), [(event.short_id, note) for event, note in notes])
    return Exit.FINE


def _row(event: Entry, story: Story) -> list[Part]:
    return [
        event.short_id,
        (when(event.at), "muted"),
        words.kind_word(event),
        "" if event.size is None else size(event.size),
        words.size_change(event),
        words.verdict_word(event, story.event(event.key).verdict, story.flags.get(event.key, ())),
        words.standing_of(story.flags.get(event.key, ())),
        words.aftermath(event),
        plain(*words.event_words(event, story)),
    ]


def _notes(event: Entry, story: Story) -> list[str]:
    notes = [plain(*words.flag_sentence(flag, story)) for flag in story.flags.get(event.key, ())]
    return [*notes, f"? {event.problem}"] if event.problem else notes


def _as_json(event: Entry, story: Story) -> dict[str, Any]:
    named = (
        "id",
        "kind",
        "status",
        "model",
        "request",
        "restores",
        "size",
        "label",
        "undone",
        "live",
        "problem",
    )
    return {
        **{name: getattr(event, name) for name in named},
        "at": event.at.isoformat(),
        "anchor": event.anchor_id,
        "verdict": verdict_with(story.flags.get(event.key, ()), story.event(event.key).verdict),
        "model_switch": event.key in story.switches,
        "flags": [
            {name: getattr(flag, name) for name in ("kind", "state", "lost", "summary", "standing", "today")}
            for flag in story.flags.get(event.key, ())
        ],
        "mark": event.mark and {"state": event.mark.state, "note": event.mark.note},
        "extra": event.extra,
    }
