from pathlib import Path

import click

from refine_replay.errors import InputError
from refine_replay.incidents.copies import write_copy
from refine_replay.incidents.recovery import find_opening_recovery, find_recovery
from refine_replay.model.verdicts import RuleName
from refine_replay.store import find, version_of
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.cli.snapshots import open_app
from refine_replay_tui.exits import Exit
from refine_replay_tui.text.incidents import recovery_answer, recovery_lines


@click.command("recover")
@db_argument
@click.argument("search", metavar="[APP]", nargs=-1)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="Write the version to this folder."
)
@click.option(
    "--force", is_flag=True, help="Write into a folder that is not empty, over files of the same name."
)
@click.option("--version", "version_id", metavar="ID", help="Take this version, not the last good one.")
@click.option("--render", is_flag=True, help="Run the app in a browser, and offer only a version that opens.")
@rule_option
@json_option
def command(
    db: str,
    search: tuple[str, ...],
    out: Path | None,
    force: bool,
    version_id: str | None,
    render: bool,
    rule: RuleName,
    as_json: bool,
) -> Exit:
    """Find an app's last good version, and write it out.

    APP is a name, or any search of `triage` that finds one app, such as a customer's id.
    Exits 3 if there is no version to offer.

    \b
    Example:
      refine-replay recover history.db booking --out booking-recovered
    """
    snapshot, app = open_app(db, search, rule)
    with snapshot:
        chosen = None if version_id is None else find(snapshot, version_id, app=app)
        if chosen and chosen.app != app:
            raise InputError(f"{chosen.short_id} is a version of {chosen.app}, not of {app}")
        if chosen:
            version_of(snapshot, chosen)  # Refuses an event that has no code.
        recovery = (find_opening_recovery if render else find_recovery)(snapshot, app, rule, chosen=chosen)
        written = (
            write_copy(snapshot, recovery.version, out, overwrite=force) if out and recovery.version else []
        )
    if as_json:
        say_json(recovery.as_json())
        for line in written:
            warn(line)
    else:
        for parts in (recovery_answer(recovery), *recovery_lines(recovery)):
            say(*parts)
        for line in ["", *(written or ["--out DIR writes it out."])] if recovery.version else ():
            say(line)
    return Exit.FINE if recovery.version else Exit.COULD_NOT_TELL
