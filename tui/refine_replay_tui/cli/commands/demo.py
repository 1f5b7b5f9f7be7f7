"""`refine-replay demo`"""

from pathlib import Path

import click

from refine_replay.checks.rules import DEFAULT_RULE
from refine_replay_tui.cli.output import say, warn
from refine_replay_tui.exits import Exit


@click.command("demo")
@click.argument("db", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--no-open", is_flag=True, help="Build and judge the snapshot, and print its path.")
def command(db: Path | None, no_open: bool) -> Exit:
    """Build a synthetic snapshot of a bad model switch, and open it.

    DB defaults to demo.db in your data folder. A demo that is already there is opened as it is, with your
    marks; delete the file to start afresh. Any other file is left untouched.

    \b
    Example:
      refine-replay demo sample.db --no-open
    """
    from refine_replay.demo.booking import APP
    from refine_replay.demo.building import default_path, fill
    from refine_replay.incidents.review import reviewing
    from refine_replay.store import Snapshot
    from refine_replay_tui.cli.progress import progress_line

    with Snapshot(db or default_path(), create=True) as snapshot:
        with progress_line() as progress:
            fill(snapshot, progress)
            # The screens judge the rest while they are open.
            reviewing(DEFAULT_RULE).run(snapshot, app=None if no_open else APP, progress=progress)
        if no_open:
            say(f"The synthetic demo is in {snapshot.path}")
            return Exit.FINE

        from refine_replay_tui.cli.commands.open import open_screens

        warn(f"The synthetic demo is in {snapshot.path}")
        return open_screens(snapshot)
