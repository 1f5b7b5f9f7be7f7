"""`canary`: is a candidate model doing worse than the baseline? Fit for cron and CI."""

from datetime import datetime

import click

from refine_replay.fleet.canary import FEWEST_REFINES, SIGNALS, Canary, canary, check_models, parse_age
from refine_replay.fleet.evidence import THRESHOLD
from refine_replay.fleet.rates import Rate
from refine_replay.fleet.tallying import tallying
from refine_replay.model.times import parse_typed_time
from refine_replay.model.verdicts import RuleName
from refine_replay.wording import ago, duration, listed, plural, when
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, say_table, warn
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import Part
from refine_replay_tui.text.fleet.numbers import fine_percent

_EXITS = {"alarm": Exit.FOUND, "unknown": Exit.COULD_NOT_TELL, "clear": Exit.FINE}


@click.command("canary")
@db_argument
@click.option("--baseline", required=True, metavar="MODEL", help="The model to compare with.")
@click.option("--candidate", required=True, metavar="MODEL", help="The model on trial.")
@click.option("--max-age", metavar="AGE", help="Give no all-clear on data older than this: 90m, 6h, 2d.")
@click.option("--since", metavar="TIME", help="Use only the refines from this time on, of both models.")
@click.option(
    "--min-refines",
    type=click.IntRange(min=1),
    default=FEWEST_REFINES,
    show_default=True,
    metavar="COUNT",
    help="How many refines each model needs for an all-clear.",
)
@rule_option
@json_option
def command(
    db: str,
    baseline: str,
    candidate: str,
    max_age: str | None,
    since: str | None,
    min_refines: int,
    rule: RuleName,
    as_json: bool,
) -> Exit:
    """Ring if a model's refines are restored, destroyed or failed more often than the baseline's.

    The test stays valid however often it is run. Exit status: 1 alarm, 3 too little or too old data, else 0.

    \b
    Example:
      refine-replay canary history.db --baseline old-model --candidate new-model --max-age 6h
    """
    check_models(baseline, candidate)
    start, oldest = (
        parse_typed_time(since) if since else None,
        None if max_age is None else parse_age(max_age),
    )
    with open_snapshot(db) as snapshot:
        with progress_line() as progress:
            tallying(rule).run(snapshot, progress=progress)
        say_if_synthetic(snapshot)
        result = canary(
            snapshot, baseline, candidate, rule, since=start, max_age=oldest, fewest_refines=min_refines
        )
    if as_json:
        say_json(result.as_json())
        for doubt in result.doubts:
            warn(f"warning: {doubt}")
    else:
        _show(result)
    return _EXITS[result.state]


def _show(result: Canary) -> None:
    watch = result.watch
    say(*_answer(result))
    for doubt in result.doubts if result.state == "alarm" else result.doubts[1:]:
        say((f"! {doubt}", "warn"))
    if watch.newest is None:
        return
    rows: list[list[Part]] = []
    for signal in SIGNALS:
        alarm, evidence = watch.alarms.get(signal), watch.tests[signal].evidence
        strength = "<0.1" if evidence < 0.1 else f"{evidence:,.1f}" if evidence < 1e4 else ">10,000"
        rang: Part = (f"✗ rang {when(alarm.at)}", "bad") if alarm else ("has not rung", "muted")
        rows.append([signal, *map(_counted, result.rates(signal)), strength, rang])
    say()
    say_table(
        ["", f">{result.baseline}", f">{result.candidate}", ">Evidence", f"(rings at {THRESHOLD:g})"], rows
    )
    say()
    for alarm in watch.alarms.values():
        apps = [name if hits == 1 else f"{name} ({hits})" for name, hits in result.apps_behind(alarm)]
        say(f"Apps behind the {alarm.signal} alarm: {listed(apps, 12)}.")
    if watch.unjudged:
        count = plural(watch.unjudged, "refine")
        say(
            (f"{result.rule} could not judge {count} on {result.candidate}: more may be destroyed.", "unsure")
        )
    newest = datetime.fromisoformat(watch.newest)
    say((f"The data on {result.candidate} reaches {when(newest)} UTC, {ago(newest)}.", "muted"))


def _answer(result: Canary) -> list[Part]:
    watch = result.watch
    if (alarm := watch.first_alarm) and watch.started:
        after = duration(alarm.at - datetime.fromisoformat(watch.started))
        return [
            ("ALARM", "bad"),
            f": more refines are {listed(list(watch.alarms))} on {result.candidate} than on {result.baseline}. ",
            f"It would first have rung at {when(alarm.at)} UTC, {after} and {plural(alarm.refines, 'refine')} in.",
        ]
    if result.doubts:
        return [("CANNOT TELL", "unsure"), f": {result.doubts[0]}."]
    refines = plural(watch.tests["failed"].candidate.seen, "refine")
    return [("NO ALARM", "good"), f": {refines} on {result.candidate} show no rise over {result.baseline}."]


def _counted(rate: Rate) -> str:
    return f"{rate.hits:,} of {rate.total:,} {fine_percent(rate.share):>6}" if rate.total else "–"
