"""`export`: write apps in the history format."""

import sys
from pathlib import Path

import click

from refine_replay.store.exports import history_lines, write_history
from refine_replay.store.overwriting import refuse_own_file
from refine_replay.wording import plural
from refine_replay_tui.cli.options import db_argument
from refine_replay_tui.cli.output import warn
from refine_replay_tui.cli.snapshots import open_snapshot
from refine_replay_tui.exits import Exit


@click.command("export")
@db_argument
@click.argument("apps", metavar="[APP]...", nargs=-1)
@click.option("--app", "more_apps", metavar="NAME", multiple=True, help="The same as APP. Repeatable.")
@click.option("--out", "-o", type=click.Path(), help="Write this file, gzipped if it ends in .gz.")
def command(db: str, apps: tuple[str, ...], more_apps: tuple[str, ...], out: str | None) -> Exit:
    """Write all apps, or those named, in the history format, marks included.

    Importing the result gives an equal snapshot. It goes to standard output unless --out names a file.

    \b
    Example:
      refine-replay export fleet.db booking --out booking.jsonl.gz
    """
    with open_snapshot(db) as snapshot:
        lines = history_lines(snapshot, apps + more_apps, lambda message: warn(f"warning: {message}"))
        if out and out != "-":
            refuse_own_file(Path(out), snapshot)
            warn(f"Exported {plural(write_history(lines, Path(out)), 'event')} to {out}.")
        else:
            sys.stdout.buffer.writelines(lines)
    return Exit.FINE
