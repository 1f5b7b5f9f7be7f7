import json
import sys
from collections import Counter
from collections.abc import Iterable

import click

from refine_replay.incidents.review import reviewing
from refine_replay.incidents.summaries import harm_done
from refine_replay.model.times import parse_typed_time
from refine_replay.model.verdicts import DAMAGE, RuleName, Verdict
from refine_replay.store.verdicts import Scanned, scanned
from refine_replay.wording import listed, plural, short_id
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, warn
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit, exit_for
from refine_replay_tui.signs import sign_of
from refine_replay_tui.text.incidents import standing_word

_VERDICTS: tuple[Verdict, ...] = ("destroyed", "broken", "unverified", "skipped", "ok")


@click.command("scan")
@db_argument
@rule_option
@click.option("--app", help="Only this app.")
@click.option("--model", help="Only the refines of this model.")
@click.option("--since", metavar="TIME", help="Only the refines from this time on.")
@click.option(
    "--all", "list_all", is_flag=True, help="List passing and skipped refines too; --json always does."
)
@json_option
def command(
    db: str,
    rule: RuleName,
    app: str | None,
    model: str | None,
    since: str | None,
    list_all: bool,
    as_json: bool,
) -> Exit:
    """Judge every published refine.

    Damage is listed with its standing: whether it still matters in the app's newest version.
    Exits 1 if any is destroyed or broken, and 3 if none could be judged.

    \b
    Example:
      refine-replay scan history.db --model new-model --since 2026-09-23
    """
    start = parse_typed_time(since) if since else None
    with open_snapshot(db) as snapshot:
        with progress_line() as progress:
            reviewing(rule).run(snapshot, app=app, progress=progress)
        say_if_synthetic(snapshot)
        refines = scanned(snapshot, rule, app=app, model=model, since=start)
        counts = _print_json(refines) if as_json else _print_lines(refines, list_all)
    if not counts:
        warn("No published refine fits, so nothing was judged.")
    elif not as_json:
        found = listed([f"{counts[verdict]:,} {verdict}" for verdict in _VERDICTS if counts[verdict]])
        say((f"{plural(counts.total(), 'published refine')} under {rule}: {found}.", "strong"))
    return exit_for(counts)


def _print_json(refines: Iterable[Scanned]) -> Counter[Verdict]:
    """One refine a line, streamed. The stored judgement is JSON already, and is spliced in as it is."""
    counts: Counter[Verdict] = Counter()
    for refine in refines:
        facts = {name: getattr(refine, name) for name in ("app", "id", "at", "model", "label", "standing")}
        facts["undone"] = bool(refine.undone)
        sys.stdout.write(f"{',' if counts else '['}\n{json.dumps(facts)[:-1]}, {refine.judgement_json[1:]}")
        counts[refine.verdict] += 1
    sys.stdout.write("\n]\n" if counts else "[]\n")
    return counts


def _print_lines(refines: Iterable[Scanned], list_all: bool) -> Counter[Verdict]:
    counts: Counter[Verdict] = Counter()
    for refine in refines:
        counts[refine.verdict] += 1
        if list_all or refine.verdict in (*DAMAGE, "unverified"):
            mark, tone = sign_of(refine.verdict)
            facts = "  ".join(filter(None, (refine.at[:16].replace("T", " "), refine.model, refine.label)))
            say(
                (f"{mark} {refine.verdict:10} ", tone),
                f"{refine.app}/{short_id(refine.id)}",
                (f"  {facts}  ", "muted"),
                *([standing_word(refine.standing), "  "] if refine.standing else []),
                harm_done(refine.judgement),
            )
    return counts
