"""`watch`: tell of each newly open incident."""

import json
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any

import click

from refine_replay.errors import InputError
from refine_replay.incidents.watching import Round, Watcher
from refine_replay.model.verdicts import RuleName
from refine_replay.programs import DEFAULT_TIMEOUT, program_named
from refine_replay.store import sources
from refine_replay.store.alerts import sole_watcher
from refine_replay.wording import plural, short_id, when
from refine_replay_tui.cli.commands.triage import incident_row
from refine_replay_tui.cli.import_output import warn_of_imperfections
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, warn
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit

_LONGEST_PAUSE = 86_400


@click.command("watch")
@db_argument
@click.option("--once", is_flag=True, help="Look once and exit, as from cron.")
@click.option("--every", metavar="SECONDS", default=60.0, show_default=True, help="The pause between looks.")
@click.option(
    "--exec",
    "receiver",
    metavar="CMD",
    help="Gets each alert as JSON: a command, or package.module:function.",
)
@click.option("--timeout", default=DEFAULT_TIMEOUT, show_default=True, help="Seconds for one delivery.")
@click.option("--from-now", is_flag=True, help="Do not tell of the incidents that are open already.")
@rule_option
@json_option
def command(
    db: str,
    once: bool,
    every: float,
    receiver: str | None,
    timeout: float,
    from_now: bool,
    rule: RuleName,
    as_json: bool,
) -> Exit:
    """Fetch what is new from the snapshot's sources, and tell of each newly open incident.

    Each is told once, also across restarts: as a line, and on the standard input of --exec. A delivery that
    fails is tried again at each look. With --once, exits 1 if it told of an incident, and otherwise 3 if a
    source is down or a delivery failed.

    \b
    Example:
      refine-replay watch history.db --every 300 --exec ./page-on-call.sh
    """
    if not 0 < every <= _LONGEST_PAUSE:
        raise InputError(f"--every must be above 0 and at most {_LONGEST_PAUSE:,} seconds")
    program = None if receiver is None else program_named(receiver, timeout=timeout)
    with open_snapshot(db) as snapshot, sole_watcher(snapshot):
        say_if_synthetic(snapshot)
        if not (known := sources(snapshot)):
            warn("warning: this snapshot remembers no source, so only what is imported into it is watched")
        elif not once:
            warn(f"Watching {plural(len(known), 'source')} every {every:g} s. Ctrl+C stops.")
        troubles: list[str] = []
        while True:
            with progress_line() as progress:
                show = partial(_show, as_json=as_json, clear=progress.clear)
                watcher = Watcher(snapshot, rule, partial(incident_row, snapshot), show, program)
                done = watcher.look(progress, quietly=from_now)
            _report(done, troubles)
            if once:
                return Exit.FOUND if done.told else Exit.COULD_NOT_TELL if done.troubles else Exit.FINE
            troubles, from_now = done.troubles, False
            time.sleep(every)


def _show(row: Mapping[str, Any], as_json: bool, clear: Callable[[], None]) -> None:
    clear()
    if as_json:
        click.echo(json.dumps(row))
    else:
        began = when(datetime.fromisoformat(row["first_at"]))
        say(
            (f"{began}  ", "muted"),
            (row["state"], "bad"),
            f"  {row['app']}/{short_id(row['id'])}  {row['summary']}",
        )


def _report(done: Round, earlier_troubles: list[str]) -> None:
    warn_of_imperfections(done.imported)
    now = f"{when(datetime.now(UTC))} UTC"
    for trouble in done.troubles:
        warn(f"{now}  warning: {trouble}")
    if earlier_troubles and not done.troubles:
        warn(f"{now}  Every source and delivery works again.")
