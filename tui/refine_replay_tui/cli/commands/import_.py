"""`import`: add files, repositories or a database's rows to a snapshot."""

from pathlib import Path
from typing import Any, get_args

import click

from refine_replay.errors import InputError
from refine_replay.model.fields import SENTINEL, Fields, omitted_because
from refine_replay.model.format import record_from_event
from refine_replay.model.records import Event
from refine_replay.model.times import DateOrder, format_time
from refine_replay.sources.options import FileFormat, ImportOptions, parse_renames
from refine_replay.sources.urls import database_url, hide_passwords
from refine_replay.store.imports import import_into, preview
from refine_replay.wording import listed, plural, short_id
from refine_replay_tui.cli.import_output import warn_of_imperfections
from refine_replay_tui.cli.options import db_argument, json_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.exits import Exit

_ROWS_PREVIEWED = 5


@click.command("import")
@db_argument
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--app", metavar="NAME", help="The app of a repository, or of records that name none.")
@click.option("--query", metavar="SQL", help="The SELECT that gives a database's events.")
@click.option("--attempts-query", metavar="SQL", help="A SELECT that gives their attempts, by app and id.")
@click.option("--cursor", metavar="COLUMN", help="A column that only grows: a repeat fetches only new rows.")
@click.option("--full", is_flag=True, help="Fetch every row again, whatever --cursor has reached.")
@click.option(
    "--map",
    "renames",
    metavar="THEIRS=OURS",
    multiple=True,
    help="Rename a key, or a path such as a.b[0]. Repeatable.",
)
@click.option("--changed-only", is_flag=True, help="Each record holds only the fields that it changed.")
@click.option(
    "--not-code", metavar="KEY", multiple=True, help="A key that looks like code but is no part of the app."
)
@click.option("--encoding", metavar="NAME", help="The encoding of files that are not UTF-8.")
@click.option("--format", type=click.Choice(get_args(FileFormat)), help="Otherwise told from the content.")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How to read 03/04/2026.")
@click.option("--skip-bad", is_flag=True, help="Leave out bad records and list them, instead of refusing.")
@click.option("--dry-run", is_flag=True, help="Show how the first rows would be read, and write nothing.")
@json_option
def command(
    db: str,
    sources: tuple[str, ...],
    renames: tuple[str, ...],
    full: bool,
    dry_run: bool,
    as_json: bool,
    **given: Any,
) -> Exit:
    """Add files, repositories or a database's rows to a snapshot.

    A SOURCE is a git repository; JSON Lines, a JSON array, CSV or TSV, gzipped or not; - for standard input;
    or, with --query, a postgresql:// URL or a SQLite file. All of an import is kept or none of it, and it is
    safe to repeat.

    \b
    Example:
      refine-replay import fleet.db export.csv --map created_at=at
    """
    if "://" in db and database_url(db):
        raise InputError("the snapshot comes first, then the URL: refine-replay import DB URL --query SQL")
    options = ImportOptions(renames=parse_renames(renames), **given)
    if dry_run:
        return _dry_run(sources, options, as_json)
    with progress_line() as progress:
        report = import_into(Path(db), sources, options, progress, full=full)
    warn_of_imperfections(report)
    if as_json:
        say_json({"snapshot": db, **report.as_json()})
        return Exit.FINE
    apps = report.apps[0] if len(report.apps) == 1 else plural(len(report.apps), "app")
    parts = [
        f"Imported {plural(report.added, 'event')} of {apps} into {db}"
        if report.added
        else f"No new events for {db}"
        if report.completed
        else f"Nothing new for {db}"
    ]
    parts += [f"{plural(report.completed, 'stored event')} completed"] if report.completed else []
    parts += [f"{report.known:,} already there"] if report.known else []
    parts += [f"{plural(report.skipped_count, 'bad record')} left out"] if report.skipped_count else []
    say("; ".join(parts) + ".")
    return Exit.FINE


def _dry_run(sources: tuple[str, ...], options: ImportOptions, as_json: bool) -> Exit:
    rows = list(preview(sources, options, _ROWS_PREVIEWED, lambda message: warn(f"warning: {message}")))
    if not rows:
        warn(f"warning: there are no events in {listed([hide_passwords(source) for source in sources])}")
    if as_json:
        say_json(
            [
                {"source": source, "place": place}
                | ({"event": record_from_event(event)} if isinstance(event, Event) else {"error": str(event)})
                for source, (place, event) in rows
            ]
        )
    else:
        for source, (place, event) in rows:
            say((f"{source}, {place}", "strong"))
            for key, value in _described(event) if isinstance(event, Event) else [("bad", str(event))]:
                say(f"  {key:<9} {value}")
        say(f"A dry run of the first {plural(len(rows), 'record')}: nothing was written.")
    for source, (place, event) in rows:
        if not (isinstance(event, Event) or options.skip_bad):
            raise InputError(f"{source}, {place}: {event}")
    return Exit.FINE


def _described(event: Event) -> list[tuple[str, str]]:
    described = {
        "event": f"{event.app}/{short_id(event.id)}, a {event.status} {event.kind}",
        "at": format_time(event.at),
        "parent": short_id(event.parent or ""),
        "restores": short_id(event.restores or ""),
        "model": event.model,
        "request": event.request and event.request[:200],
        "scope": ", ".join(event.scope or ()),
        "fields": _sizes(event.fields) if event.fields is not None else None if event.brings_code else "none",
        "changes": event.changes and _sizes(event.changes),
        "attempts": str(len(event.attempts) or ""),
        "also kept": listed(list(event.extra), 12),
    }
    return [(key, str(value)) for key, value in described.items() if value]


def _sizes(fields: Fields) -> str:
    def size(value: object) -> str:
        if isinstance(value, str):
            return "unchanged" if value == SENTINEL else plural(len(value), "character")
        return omitted_because(value) or ("null" if value is None else "JSON")

    return listed([f"{name} ({size(value)})" for name, value in fields.items()])
