import click

from refine_replay.checks.rules import DEFAULT_RULE
from refine_replay.model.verdicts import RuleName
from refine_replay.store import Snapshot, find
from refine_replay.store.upkeep.deepening import FIRST_COMMITS
from refine_replay_tui.cli.options import db_argument, rule_option
from refine_replay_tui.cli.snapshots import open_snapshot
from refine_replay_tui.exits import Exit


@click.command("open")
@db_argument
@click.argument("event_id", metavar="[ID]", required=False)
@rule_option
def command(db: str, event_id: str | None, rule: RuleName) -> Exit:
    """Open the screens: Triage, or the replay of one refine.

    The word `open` may be left out.

    \b
    Example:
      refine-replay open history.db booking/r73
    """
    with open_snapshot(db, newest=None if event_id else FIRST_COMMITS) as snapshot:
        return open_screens(snapshot, event_id, rule)


def open_screens(snapshot: Snapshot, event_id: str | None = None, rule: RuleName = DEFAULT_RULE) -> Exit:
    event = None if event_id is None else find(snapshot, event_id)

    from refine_replay_tui.app import run_app
    from refine_replay_tui.screens.base import BaseScreen
    from refine_replay_tui.screens.triage import TriageScreen

    screens: list[BaseScreen] = [TriageScreen()]
    if event:
        from refine_replay_tui.screens.history import HistoryScreen
        from refine_replay_tui.screens.replay import ReplayScreen

        screens.append(HistoryScreen(event.app, at=event.key))
        if event.kind == "refine" or event.attempts:
            screens.append(ReplayScreen.of(snapshot, event))
    return run_app(snapshot, *screens, rule=rule)
