"""`diff`: print what the Diff screen shows."""

from collections.abc import Sequence
from dataclasses import asdict

import click

from refine_replay.comparing.stored import attempt_versions, stored_versions
from refine_replay.diff.layout import CONTEXT
from refine_replay.diff.unified import has_long_lines, unified_lines
from refine_replay.diff.versions import (
    Evidence,
    FieldChange,
    Version,
    diff_field,
    evidence_of,
    field_changes,
    is_news,
    judge_versions,
)
from refine_replay.errors import InputError
from refine_replay.incidents.review import known_flags
from refine_replay.model.incidents import verdict_with
from refine_replay.model.verdicts import Block, RuleName
from refine_replay.store import find
from refine_replay.wording import listed
from refine_replay_tui.cli.options import db_argument, json_option, rule_option
from refine_replay_tui.cli.output import say, say_json, say_table, warn
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import Tone, plain
from refine_replay_tui.text.incidents import event_answer, today_line
from refine_replay_tui.text.story.changes import change_cells, diff_answer, evidence_cells

_TONES: dict[str, Tone] = {"-": "bad", "+": "good", "@": "accent"}


@click.command("diff")
@db_argument
@click.argument("event_id", metavar="ID")
@click.argument("other_id", metavar="[ID]", required=False)
@click.option(
    "--attempt", type=int, metavar="N", help="Compare attempt N, as it ran, in place of the stored code."
)
@click.option("--base", is_flag=True, help="Compare the attempt with its base, not with its anchor.")
@click.option(
    "--field", "wanted", multiple=True, metavar="NAME", help="Print only this field; may be repeated."
)
@click.option("--summary", is_flag=True, help="Print the fields and blocks, and no lines.")
@click.option(
    "-U",
    "--context",
    type=click.IntRange(0),
    default=CONTEXT,
    show_default=True,
    help="Unchanged lines to show.",
)
@rule_option
@json_option
def command(
    db: str,
    event_id: str,
    other_id: str | None,
    attempt: int | None,
    base: bool,
    wanted: tuple[str, ...],
    summary: bool,
    context: int,
    rule: RuleName,
    as_json: bool,
) -> Exit:
    """Show what was lost: an event against its anchor, or the first version against the second.

    For a failed refine, its last usable attempt is compared. Showing a diff exits 0, whatever is in it.

    \b
    Example:
      refine-replay diff demo.db booking/r73 --summary
    """
    if other_id is not None and (attempt is not None or base):
        raise InputError("--attempt and --base go with one ID, not with two")
    with open_snapshot(db) as snapshot:
        entry = find(snapshot, event_id)
        if attempt is not None or base:
            before, after = attempt_versions(snapshot, entry, attempt, against_base=base)
        else:
            other = None if other_id is None else find(snapshot, other_id, app=entry.app)
            before, after = stored_versions(snapshot, entry, other)
        changes = field_changes(before.fields, after.fields)
        if unknown := [name for name in wanted if name not in before.fields and name not in after.fields]:
            changed = listed([change.field for change in changes]) or "none"
            raise InputError(f"neither version has a field {unknown[0]!r}; those that changed are {changed}")
        if entry.problem and other_id is None:
            warn(f"warning: {entry.app}/{entry.short_id} is in an imperfect history: {entry.problem}")

        judgement = judge_versions(before, after, rule)
        found = evidence_of(before.fields, after.fields, judgement)
        answer = diff_answer(changes, judgement, found)
        is_own_change = other_id is None and attempt is None and not base
        flags = known_flags(snapshot, entry, rule) if is_own_change else []
        answer = event_answer(entry, flags, answer) if is_own_change else answer
        changes = [change for change in changes if not wanted or change.field in wanted]
        found = [each for each in found if not wanted or each.field in wanted]
        if as_json:
            say_if_synthetic(snapshot)
            about = {"app": entry.app, "before": before.label, "after": after.label, "answer": plain(*answer)}
            fields = [_field_json(before, after, change, None if summary else context) for change in changes]
            blocks = [asdict(block) for block in found if isinstance(block, Block)]
            today = {
                "verdict": verdict_with(flags, judgement.verdict),
                "standing": next((flag.standing for flag in flags if flag.standing), None),
            }
            say_json({**about, **judgement.as_json(), **today, "fields": fields, "blocks": blocks})
            return Exit.FINE
        say(*answer)
        if line := today_line(flags):
            say(*line)
        say(("synthetic · " * snapshot.synthetic, "warn"), f"{entry.app} › {before.label} → {after.label}")
        _show_summary(changes, found)
        for change in () if summary else changes:
            _show_lines(before, after, change.field, context)
    return Exit.FINE


def _field_json(
    before: Version, after: Version, change: FieldChange, context: int | None
) -> dict[str, object]:
    diff = diff_field(before.fields, after.fields, change.field)
    lines = {} if context is None else {"diff": list(unified_lines(diff, context))}
    return {**asdict(change), "lines_removed": diff.removed, "lines_added": diff.added, **lines}


def _show_summary(changes: Sequence[FieldChange], found: Sequence[Evidence]) -> None:
    if changes:
        say()
        say_table(["", "Field", "Characters"], [change_cells(change) for change in changes])
    if news := [evidence_cells(each) for each in found if is_news(each)]:
        say()
        say_table(["Fate", "What", ">Size", "Where"], news)


def _show_lines(before: Version, after: Version, field: str, context: int) -> None:
    diff = diff_field(before.fields, after.fields, field)
    say()
    say((f"--- {field} ({before.label})", "strong"))
    say((f"+++ {field} ({after.label})", "strong"))
    if has_long_lines(diff):
        say("\\ Long lines are cut into several here, to be compared")
    for line in unified_lines(diff, context):
        say((line.replace("\t", "    "), _TONES.get(line[0], "plain")))
