"""`check`: judge one edit. Pipelines run it for every refine, so it imports as little as it can."""

import click

from refine_replay.checks.names_size import PRODUCTION
from refine_replay.checks.rules import judge
from refine_replay.diff.unknowns import doubted
from refine_replay.model.verdicts import FieldCheck, Judgement, RuleName
from refine_replay.sources.folders import read_edit
from refine_replay_tui.cli.options import json_option, rule_option
from refine_replay_tui.cli.output import say, say_json
from refine_replay_tui.exits import Exit, exit_for
from refine_replay_tui.signs import sign_of


@click.command("check")
@click.argument("parent", type=click.Path())
@click.argument("output", type=click.Path())
@rule_option
@json_option
def command(parent: str, output: str, rule: RuleName, as_json: bool) -> Exit:
    """Judge one edit: did OUTPUT lose or break the code of PARENT?

    Each side is a source file, a folder, or a .json object of fields. Two single files are one field,
    whatever their names. Exit status: 0 ok, 1 destroyed or broken, 3 nothing could be judged.

    \b
    Example:
      refine-replay check before/app.js after/app.js
    """
    before, after = read_edit(parent, output)
    judgement = doubted(judge(before, after, rule), before, after)
    if as_json:
        say_json(judgement.as_json())
    else:
        _show(judgement)
    return exit_for([judgement.verdict])


def _show(judgement: Judgement) -> None:
    from refine_replay_tui.text.judgements import finding_line, reason, unjudged_lines

    headline = f"{judgement.verdict.upper()} under {judgement.rule}: {reason(judgement)}."
    say((headline, sign_of(judgement.verdict).tone))
    for check in sorted(judgement.checked, key=lambda check: not check.destroyed):
        say()
        say((f"✗ {check.field}", "bad") if check.destroyed else f"✓ {check.field}")
        for label, value in _measures(check, judgement.rule):
            say(f"    {label:<6} {value}")
    if judgement.findings or judgement.skipped:
        say()
    for found in judgement.findings:
        say(finding_line(found))
    for line in unjudged_lines(judgement):
        say(line)


def _measures(check: FieldCheck, rule: RuleName) -> list[tuple[str, str]]:
    from refine_replay.wording import listed, percent

    def share(ratio: float, threshold: float) -> str:
        return percent(ratio) + (f", threshold {percent(threshold)}" if rule == "names-size" else "")

    names = (
        f"{check.names_kept:,} of {check.names_total:,} kept ({share(check.names_ratio, PRODUCTION.kept)})"
    )
    size = f"{check.size_before:,} → {check.size_after:,} characters ({share(check.size_ratio, PRODUCTION.size)})"
    measures = [
        ("names", names if check.names_total else ""),
        ("size", size),
        (
            "code",
            ""
            if check.substance_kept is None
            else f"{percent(check.substance_kept)} lives on, here or elsewhere",
        ),
        ("lost" if check.destroyed else "gone", listed(check.lost_names, 8)),
    ]
    return [(label, value) for label, value in measures if value]
