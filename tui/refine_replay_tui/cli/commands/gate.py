"""`gate`: judge a change to a repository. It runs before every commit, so it imports as little as it can."""

import os
from pathlib import Path

import click

from refine_replay.errors import InputError
from refine_replay.gate.changes import judge_range, judge_uncommitted
from refine_replay.model.verdicts import RuleName
from refine_replay.sources.work_trees import repository_at
from refine_replay_tui.cli.gate_output import ALLOWING_VARIABLE, annotate, show_change, write_sarif
from refine_replay_tui.cli.options import json_option, rule_option
from refine_replay_tui.cli.output import say_json
from refine_replay_tui.exits import Exit


@click.command("gate")
@click.argument("repo", type=click.Path(), default=".")
@click.option("--staged", is_flag=True, help="Judge the index, which is what would be committed.")
@click.option("--range", "commits", metavar="A..B", help="Judge B against its merge base with A.")
@click.option(
    "--allow",
    metavar="PATH",
    multiple=True,
    help="Accept a loss in this file, folder or pattern. Repeatable.",
)
@click.option("--strict", is_flag=True, help="Exit 3 if something could not be judged.")
@click.option(
    "--sarif", type=click.Path(dir_okay=False, path_type=Path), help="Also write the findings as SARIF."
)
@click.option("--github", is_flag=True, help="Also print the findings as annotations for GitHub Actions.")
@rule_option
@json_option
def command(
    repo: str,
    staged: bool,
    commits: str | None,
    allow: tuple[str, ...],
    strict: bool,
    sarif: Path | None,
    github: bool,
    rule: RuleName,
    as_json: bool,
) -> Exit:
    """Stop a change that loses or breaks code, before it is committed or merged.

    Judges the working tree of REPO, less what git ignores, against HEAD. It needs no snapshot, and changes
    nothing. Exits 1 on damage. What could not be judged is named, and exits 3 only with --strict.

    \b
    Examples:
      refine-replay gate --staged
      refine-replay gate --range origin/main..HEAD --github
    """
    if staged and commits is not None:
        raise InputError("give --staged or --range, not both")
    if github and as_json:
        raise InputError("give --github or --json, not both: each is printed on standard output")
    tree = repository_at(repo)
    patterns = [*allow, *filter(None, os.environ.get(ALLOWING_VARIABLE, "").split(os.pathsep))]
    if commits is None:
        change = judge_uncommitted(tree, rule, patterns, staged=staged)
    else:
        change = judge_range(tree, rule, patterns, commits)
    if sarif:
        write_sarif(change, sarif)
    if as_json:
        say_json(change.as_json())
    else:
        show_change(change, tree, staged=staged, commits=commits)
    if github:
        annotate(change)
    if change.judgement.blocks:
        return Exit.FOUND
    return Exit.COULD_NOT_TELL if strict and not change.is_wholly_judged else Exit.FINE
