"""`report`: write the incident report."""

import sys
from pathlib import Path

import click

from refine_replay.model.verdicts import RuleName
from refine_replay.store.overwriting import refuse_own_file
from refine_replay.store.timeline import app_names
from refine_replay_tui.cli.options import db_argument, rule_option
from refine_replay_tui.cli.output import warn
from refine_replay_tui.cli.progress import progress_line
from refine_replay_tui.cli.snapshots import open_app, open_snapshot
from refine_replay_tui.exits import Exit


@click.command("report")
@db_argument
@click.argument("search", metavar="[APP]", nargs=-1)
@click.option("--out", "-o", type=click.Path(), metavar="FILE", help="Write this file, not standard output.")
@click.option(
    "--format",
    "asked_format",
    type=click.Choice(["markdown", "md", "html"]),
    help="By default html if FILE ends in .html, else markdown.",
)
@click.option("--customer", is_flag=True, help="Write the short version, fit to send to the app's owner.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option(
    "--redact", is_flag=True, help="Leave out requests, code, names in code, errors, notes and screenshots."
)
@click.option("--render", is_flag=True, help="Run the app in a browser, for screenshots of before and after.")
@rule_option
def command(
    db: str,
    search: tuple[str, ...],
    out: str | None,
    asked_format: str | None,
    customer: bool,
    force: bool,
    redact: bool,
    render: bool,
    rule: RuleName,
) -> Exit:
    """Write up an app's worst incident: what happened, what was lost, the cause and what to do next.

    APP is a name, or any search of `triage` that finds one app, such as a customer's id. The report names no other
    app. With no APP, it is on all the apps in the snapshot, and on the worst incident among them.

    \b
    Example:
      refine-replay report history.db booking --customer --out booking.html
    """
    from refine_replay_tui.report import check_target, format_of, report_text, save

    path = Path(out) if out and out != "-" else None
    if path:
        check_target(path, overwrite=force)
    is_html = (asked_format or (path and format_of(path))) == "html"
    snapshot, app = open_app(db, search, rule) if search or customer else (open_snapshot(db), None)
    with snapshot, progress_line() as progress:
        if app is None and len(names := app_names(snapshot)) == 1:
            [app] = names
        if path:
            refuse_own_file(path, snapshot)
        report = report_text(
            snapshot,
            app,
            rule,
            "html" if is_html else "markdown",
            customer=customer,
            redact=redact,
            render=render,
            progress=progress,
        )
    if path:
        save(report, path, overwrite=force)
        warn(f"Wrote the report to {path}")
    else:
        sys.stdout.buffer.write(report.encode())
    return Exit.FINE
