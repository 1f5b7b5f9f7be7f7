from pathlib import Path

import click

from refine_replay.diff.unified import unified_lines
from refine_replay.diff.versions import diff_field
from refine_replay.errors import InputError
from refine_replay.incidents.copies import refuse_to_overwrite
from refine_replay.incidents.graft import writing
from refine_replay.incidents.graft.pieces import Graft
from refine_replay.incidents.graft.plans import Plan
from refine_replay.store import find
from refine_replay_tui.cli.options import db_argument, json_option
from refine_replay_tui.cli.output import say, say_json, warn
from refine_replay_tui.cli.snapshots import open_snapshot, say_if_synthetic
from refine_replay_tui.exits import Exit
from refine_replay_tui.signs import Tone
from refine_replay_tui.text.grafts import checks_line, finding_lines, graft_answer, piece_lines

_TONES: dict[str, Tone] = {"+": "good", "-": "bad", "@": "muted"}


@click.command("graft")
@db_argument
@click.argument("event_ids", metavar="ID...", nargs=-1, required=True)
@click.option("--onto", "onto_id", metavar="ID", help="Graft onto this version, not the live one.")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="Write the result to this folder."
)
@click.option("--patch", type=click.Path(path_type=Path), metavar="FILE", help="Write a patch for git apply.")
@click.option("--branch", metavar="NAME", help="Make this new branch in the app's repository.")
@click.option("--force", is_flag=True, help="Write over a patch, or into a folder that is not empty.")
@click.option("--take", multiple=True, metavar="NAME", help="Also take this piece, or all of this field.")
@click.option("--leave", multiple=True, metavar="NAME", help="Leave this piece, or all of this field.")
@json_option
def command(
    db: str,
    event_ids: tuple[str, ...],
    onto_id: str | None,
    out: Path | None,
    patch: Path | None,
    branch: str | None,
    force: bool,
    take: tuple[str, ...],
    leave: tuple[str, ...],
    as_json: bool,
) -> Exit:
    """Put back what an edit lost, and keep all later work.

    Name several edits to put back what they all lost.
    It shows the diff and writes nothing, unless --out, --patch or --branch says where.
    Exits 3 if something is left, or nothing was lost.

    \b
    Example:
      refine-replay graft path/to/repository 1a2b3c4 --branch put-back
    """
    targets = sum(target is not None for target in (out, patch, branch))
    if targets > 1:
        raise InputError("choose one of --out, --patch and --branch")
    with open_snapshot(db) as snapshot:
        event = find(snapshot, event_ids[0])
        events = [event, *(find(snapshot, one, app=event.app) for one in event_ids[1:])]
        onto = None if onto_id is None else find(snapshot, onto_id, app=event.app)
        if out and not (force and out.is_dir()):
            refuse_to_overwrite(out)
        elif patch:
            writing.refuse_patch(snapshot, patch, overwrite=force)
        elif branch is not None:
            writing.repository_for(snapshot, event.app, branch)
        say_if_synthetic(snapshot)
        plan = Plan(snapshot, events, onto)
        graft = plan.graft_by_name(take, leave)

        written = ["Nothing was written."] * targets
        if out:
            written = writing.write_folder(snapshot, plan, graft, out, overwrite=force)
        elif patch and graft.changed:
            written = writing.write_patch(snapshot, plan, graft, patch, overwrite=force)
        elif branch is not None and graft.changed:
            written = writing.write_branch(snapshot, plan, graft, branch)
        if as_json:
            about = {"app": event.app, "id": event.id, "onto": plan.onto.id}
            say_json({**about, **graft.as_json(), "changed": graft.changed})
            for line in written:
                warn(line)
        else:
            _show(plan, graft, with_texts=not targets)
            if graft.changed and not targets:
                written = ["Nothing was written. Add --branch NAME, --patch FILE or --out DIR."]
            for line in ["", *written] if written else ():
                say(line)
    return Exit.FINE if graft.is_complete else Exit.COULD_NOT_TELL


def _show(plan: Plan, graft: Graft, *, with_texts: bool) -> None:
    say(*graft_answer(plan, graft))
    if graft.changed:
        for parts in (checks_line(graft), *finding_lines(graft)):
            say(*parts)
    if lines := piece_lines(graft):
        for parts in ([], *lines):
            say(*parts)
    if not with_texts:
        return
    for field in graft.changed:
        say()
        say((f"--- {field} ({plan.onto.short_id})", "strong"))
        say((f"+++ {field} (grafted)", "strong"))
        for line in unified_lines(diff_field(graft.onto, graft.fields, field)):
            say((line.replace("\t", "    "), _TONES.get(line[0], "plain")))
    for left in (one for one in graft.left if one.text):
        say()
        say((f"Left: {left.name}, of {left.piece.origin}", "warn"))
        for line in left.text.splitlines():
            say(("  │ ", "muted"), line.replace("\t", "    "))
