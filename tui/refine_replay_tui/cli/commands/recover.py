from pathlib import Path

import click

from refine_replay.errors import InputError
from refine_replay.incidents.copies import write_copy
from refine_replay.incidents.graft.plans import offer_for
from refine_replay.incidents.recovery import find_opening_recovery, find_recovery
from refine_replay.model.verdicts import RuleName
from refine_replay.store import find, version_of
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.cli.snapshots import open_app
from refine_replay_tui.exits import Exit
from refine_replay_tui.text.grafts import graft_command, recovery_offers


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
    """Find how to get an app's lost code back: by a graft, or a restore of its last good version.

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
        offer = None if chosen else offer_for(snapshot, recovery)
    if as_json:
        say_json({**recovery.as_json(), "graft": offer and offer.as_json()})
        for line in written:
            warn(line)
    else:
        how = f"See it with: {graft_command(db, offer.plan)}" if offer else ""
        for parts in recovery_offers(recovery, offer, [how]):
            say(*parts)
        for line in ["", *(written or ["--out DIR writes that version out."])] if recovery.version else ():
            say(line)
    return Exit.FINE if recovery.version else Exit.COULD_NOT_TELL
