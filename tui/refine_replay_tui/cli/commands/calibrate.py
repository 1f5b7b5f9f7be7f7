"""`calibrate`: rates by model, and what `names-size` would flag at other thresholds."""

from collections.abc import Sequence
from typing import Any

import click

from refine_replay.checks.names_size import MIN_SIZE, Thresholds, parse_thresholds
from refine_replay.checks.rules import RULES
from refine_replay.fleet.rates import FleetRates, fleet_rates
from refine_replay.fleet.sweep import USUAL, Sweep, check_fields, sweep_of
from refine_replay.fleet.tallying import tallying
from refine_replay.fleet.what_if import what_if
from refine_replay.model.records import PolicyName
from refine_replay.model.times import parse_typed_time
from refine_replay.model.verdicts import RuleName
from refine_replay.refine.policies import POLICIES
from refine_replay.store.measures import Selection
from refine_replay_tui.cli.options import db_argument, json_option
from refine_replay_tui.cli.output import say, say_json
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import plain
from refine_replay_tui.text.fleet import tables
from refine_replay_tui.text.fleet.words import conclusions, rates_answer, selected


@click.command("calibrate")
@db_argument
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="FIELD",
    help="Let only js, html, a path or a pattern flag. Repeatable.",
)
@click.option(
    "--thresholds",
    multiple=True,
    metavar="KEPT,SIZE",
    help="A pair of thresholds to try, such as 0.3,0.4. Repeatable.",
)
@click.option(
    "--min-size",
    type=click.IntRange(0, 10**12),
    default=MIN_SIZE,
    show_default=True,
    metavar="CHARACTERS",
    help="Count only edits to apps with more JavaScript than this.",
)
@click.option("--since", metavar="TIME", help="Count only the edits from this time on.")
@click.option(
    "--policy",
    "policies",
    type=click.Choice(list(POLICIES)),
    multiple=True,
    help="Also replay the whole fleet under this policy. Repeatable.",
)
@click.option(
    "--rule",
    type=click.Choice(RULES),
    default="names-size",
    show_default=True,
    help="The rule that decides what counts as destroyed. The thresholds are always those of names-size.",
)
@json_option
def command(
    db: str,
    fields: tuple[str, ...],
    thresholds: tuple[str, ...],
    min_size: int,
    since: str | None,
    policies: tuple[PolicyName, ...],
    rule: RuleName,
    as_json: bool,
) -> Exit:
    """Compare the models' rates, and try other thresholds for the names-size rule.

    In a git history, an edit counts if names-size could judge one of its files. Exits 3 if no edit counts.

    \b
    Example:
      refine-replay calibrate history.db --field js --thresholds 0.3,0.4 --policy guarded
    """
    pairs = [parse_thresholds(typed) for typed in thresholds] or list(USUAL)
    selection = Selection(rule, min_size, parse_typed_time(since) if since else None)
    check_fields(fields)
    with open_snapshot(db) as snapshot:
        with progress_line() as progress:
            tallying(rule).run(snapshot, progress=progress)
            what_ifs = {policy: what_if(snapshot, policy, progress=progress) for policy in policies}
        say_if_synthetic(snapshot)
        rates, sweep = fleet_rates(snapshot, selection), sweep_of(snapshot, selection).only(fields)
    if as_json:
        say_json(_as_json(rates, sweep, pairs) | {"fields": fields, "what_if": what_ifs})
    else:
        _show(rates, sweep, pairs, fields, what_ifs)
    return Exit.FINE if rates.counts["refines"] else Exit.COULD_NOT_TELL


def _as_json(rates: FleetRates, sweep: Sweep, pairs: Sequence[Thresholds]) -> dict[str, Any]:
    def row(pair: Thresholds) -> dict[str, Any]:
        flagged, names = sweep.flagged(pair), [model.name for model in rates.models]
        return {
            "kept": pair.kept,
            "size": pair.size,
            "flagged": {
                name: {"continued": flagged[name, "continued"], "restored": flagged[name, "restored"]}
                for name in names
            },
            "flagged_other": {name: flagged[name, "other"] for name in names},
        }

    selection = rates.selection
    return {
        "models": {model.name: model.as_json() for model in rates.models},
        "sweep": [row(pair) for pair in pairs],
        "answer": plain(*rates_answer(rates)),
        "conclusions": conclusions(rates),
        "rule": selection.rule,
        "min_size": selection.min_size,
        "since": selection.since and selection.since.isoformat(),
    }


def _show(
    rates: FleetRates,
    sweep: Sweep,
    pairs: Sequence[Thresholds],
    fields: Sequence[str],
    what_ifs: tables.WhatIfs,
) -> None:
    from refine_replay_tui.text.fleet.layout import table_lines

    say(*rates_answer(rates))
    shown = [tables.what_if_table(what_ifs)] if what_ifs else []
    if rates.models:
        say((f"Counted: edits {selected(rates)}, judged by the {rates.selection.rule} rule.", "muted"))
        swept = tables.sweep_table(rates, sweep, pairs, fields=fields)
        shown = [
            tables.rates_table(rates),
            tables.losses_table(rates),
            *[tables.tokens_table(rates)] * rates.has_tokens,
            swept,
            *shown,
        ]
    for table in shown:
        say()
        for line in table_lines(table):
            say(*line)
    for sentence in conclusions(rates):
        say()
        say(sentence)
