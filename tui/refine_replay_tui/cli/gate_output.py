"""What `gate` prints: the answer, the findings, and what to do next. Also the same findings for CI services."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

import click

from refine_replay.gate.changes import TRAILER, Change
from refine_replay.model.verdicts import Finding
from refine_replay.sources.work_trees import WorkTree
from refine_replay.wording import listed, plural, short_id
from refine_replay_tui.cli.output import say
from refine_replay_tui.signs import sign_of
from refine_replay_tui.text.judgements import finding_line, reason, unjudged_lines
from refine_replay_tui.visible import visible

ALLOWING_VARIABLE = "REFINE_REPLAY_ALLOW"
_ANNOTATIONS = {"blocker": "error", "warning": "warning", "style": "notice", "unverified": "notice"}


def show_change(change: Change, tree: WorkTree, *, staged: bool, commits: str | None) -> None:
    judgement = change.judgement
    what = commits or ("the index" if staged else "the working tree")
    if not change.changed:
        say(f"Nothing has changed in {what}.")
        return
    why = reason(judgement)
    if judgement.verdict == "ok":
        why = f"{plural(len(change.changed), 'changed file')}, and no damage"
    elif judgement.verdict == "broken":
        why = plural(len(judgement.new_blockers), "new blocker")
    say((f"{judgement.verdict.upper()} in {what}: {why}.", sign_of(judgement.verdict).tone))
    for found in _new_findings(change):
        say(finding_line(found, change.commits.get(found)))
    for line in unjudged_lines(judgement):
        say(line)
    if change.allowed:
        say(f"Let through as a deliberate removal: {listed(change.allowed, 10)}")
    if destroyed := [check.field for check in judgement.checked if check.destroyed]:
        _advise(change, tree, destroyed, staged=staged, is_range=commits is not None)


def _advise(change: Change, tree: WorkTree, destroyed: list[str], *, staged: bool, is_range: bool) -> None:
    git = ["git"] if os.path.samefile(tree.top, ".") else ["git", "-C", tree.top]
    source = short_id(change.base or "") if is_range else "HEAD"
    say()
    say("To get the code back, choose the parts to restore", ", then stage them:" if staged else ":")
    say("  ", (shlex.join([*git, "restore", "--patch", f"--source={source}", "--", *destroyed]), "accent"))
    if is_range:
        say("If the removal is deliberate, say so in the message of any commit in the range:")
        allowing = [f"{TRAILER}: {path}" for path in destroyed]
    elif staged:
        say("If the removal is deliberate, commit it with:")
        allowing = [f"{ALLOWING_VARIABLE}={shlex.quote(os.pathsep.join(destroyed))} git commit"]
    else:
        say("If the removal is deliberate, add:")
        allowing = [shlex.join(f"--allow={path}" for path in destroyed)]
    for line in allowing:
        say("  ", (line, "accent"))


def write_sarif(change: Change, path: Path) -> None:
    import json

    from refine_replay.store.overwriting import refuse_own_file
    from refine_replay.verify.sarif import sarif_log

    refuse_own_file(path, None)
    path.write_text(json.dumps(sarif_log(_placed_findings(change)), indent=2) + "\n", encoding="utf-8")


def annotate(change: Change) -> None:
    """As workflow commands, which GitHub Actions shows beside the lines that they name."""
    for found in _placed_findings(change):
        place = f"file={_escaped(found.field, '%:,')},line={max(found.line, 1)}," if found.field else ""
        click.echo(
            f"::{_ANNOTATIONS[found.severity]} {place}title={found.check}::{_escaped(found.message, '%')}"
        )


def _escaped(text: str, reserved: str) -> str:
    return visible(text.translate({ord(sign): f"%{ord(sign):02X}" for sign in f"{reserved}\r\n"}))


def _new_findings(change: Change) -> list[Finding]:
    return [found for found in change.judgement.findings if not found.inherited]


def _placed_findings(change: Change) -> list[Finding]:
    """For a viewer that has only the new files, and shows nothing but findings."""
    placed = []
    for found in _new_findings(change):
        notes = [f"line {found.line} of the old file"] * found.in_parent
        notes += [f"commit {short_id(change.commits[found])}"] if found in change.commits else []
        message = f"{found.message} ({', '.join(notes)})" if notes else found.message
        placed.append(replace(found, line=1 if found.in_parent else found.line, message=message))
    unjudged = [Finding("not-judged", "unverified", field, 1, why) for field, why in change.judgement.skipped]
    return placed + unjudged
