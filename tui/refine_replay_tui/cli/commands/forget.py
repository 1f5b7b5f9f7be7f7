"""`forget`: remove an app from a snapshot for good."""

import sys

import click

from refine_replay.errors import InputError
from refine_replay.store import forget, sources
from refine_replay.store.forgetting import erase_traces
from refine_replay.store.timeline import app_key
from refine_replay.wording import listed, plural
from refine_replay_tui.cli.options import db_argument, json_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.cli.snapshots import open_snapshot
from refine_replay_tui.exits import Exit
from refine_replay_tui.visible import visible


@click.command("forget")
@db_argument
@click.argument("app", required=False)
@click.option(
    "--traces", is_flag=True, help="With no APP: finish a `forget` that could not rewrite the file."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. Only a terminal is ever asked.")
@json_option
def command(db: str, app: str | None, traces: bool, yes: bool, as_json: bool) -> Exit:
    """Remove an app's code, requests and marks from the snapshot for good.

    The file is rewritten, so nothing of the app stays in its free space. Its sources are not touched.

    \b
    Example:
      refine-replay forget fleet.db booking
    """
    if app is None and not traces:
        raise InputError("name the APP to remove")
    with open_snapshot(db) as snapshot:
        if app is None:
            erase_traces(snapshot)
            warn(f"Rewrote {snapshot.path}: nothing that was removed stays in it.")
            return Exit.FINE
        app_key(snapshot, app)
        if not yes and sys.stdin.isatty():
            click.confirm(visible(f"Remove {app} from {snapshot.path} for good?"), abort=True, err=True)
        count = forget(snapshot, app)
        shared = list(
            dict.fromkeys(source.location for source in sources(snapshot) if "app" not in source.options)
        )
    if as_json:
        say_json({"app": app, "events": count})
    else:
        say(f"Removed {app} and its {plural(count, 'event')} from {snapshot.path}.")
    if shared:
        warn(f"note: if {app} is still in {listed(shared, 3)}, importing from there again brings it back")
    return Exit.FINE
