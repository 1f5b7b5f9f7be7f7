"""Write a graft out: as a folder, a patch or a branch. Each says in sentences what it wrote."""

import shlex
from itertools import count
from pathlib import Path

from refine_replay.diff.patches import file_patch
from refine_replay.errors import InputError
from refine_replay.incidents.copies import write_copy
from refine_replay.incidents.graft.pieces import Graft
from refine_replay.incidents.graft.plans import Plan
from refine_replay.sources.git_branches import file_modes, has_branch, make_branch, refuse_branch
from refine_replay.store import Snapshot
from refine_replay.store.overwriting import refuse_own_file
from refine_replay.store.repositories import repository_of
from refine_replay.wording import listed


def write_folder(
    snapshot: Snapshot, plan: Plan, graft: Graft, folder: Path, *, overwrite: bool = False
) -> list[str]:
    return write_copy(snapshot, plan.onto, folder, overwrite=overwrite, fields=graft.fields)


def refuse_patch(snapshot: Snapshot, path: Path, *, overwrite: bool = False) -> None:
    refuse_own_file(path, snapshot)
    if path.is_dir() or (path.exists() and not overwrite):
        raise InputError(f"{path} exists already, so nothing was written; name another file")


def write_patch(
    snapshot: Snapshot, plan: Plan, graft: Graft, path: Path, *, overwrite: bool = False
) -> list[str]:
    refuse_patch(snapshot, path, overwrite=overwrite)
    onto, modes = graft.onto, _modes(snapshot, plan)
    for field in graft.changed:
        if not isinstance(graft.fields[field], str) or not isinstance(onto.get(field, ""), str):
            raise InputError(f"a patch cannot hold {field}, which is not text; write a folder or a branch")
    patches = (
        file_patch(one, onto.get(one), graft.fields[one], modes.get(one, "100644")) for one in graft.changed
    )
    path.write_bytes("".join(patches).encode(errors="replace"))
    return [f"Wrote {path}. Apply it to {plan.onto.short_id} with: {shlex.join(['git', 'apply', str(path)])}"]


def repository_for(snapshot: Snapshot, app: str, branch: str | None = None) -> Path:
    """The repository in which a branch, of that name if one is given, can be made."""
    if (repository := repository_of(snapshot, app)) is None:
        raise InputError(
            f"a branch needs the repository, and {app} was not imported from the top of one that is still there;"
            " write a patch or a folder"
        )
    if branch is not None:
        refuse_branch(repository, branch)
    return repository


def free_branch(repository: Path, stem: str) -> str:
    names = (f"{stem}{f'-{number}' if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not has_branch(repository, name))


def write_branch(snapshot: Snapshot, plan: Plan, graft: Graft, name: str) -> list[str]:
    repository, onto = repository_for(snapshot, plan.app), plan.onto
    files = {field: graft.fields[field].encode() for field in graft.changed}
    commit = make_branch(repository, name, onto.id, files, _modes(snapshot, plan), _message(plan, graft))
    look = shlex.join(["git", "-C", str(repository), "show", name])
    return [
        f"Made the branch {name}, with one commit ({commit[:8]}) on top of {onto.short_id}. See it with: {look}"
    ]


def _modes(snapshot: Snapshot, plan: Plan) -> dict[str, str]:
    """A program stays one, also if it comes back from being deleted."""
    repository = repository_of(snapshot, plan.app)
    commits = filter(None, (*(event.anchor_id for event in plan.events), plan.onto.id))
    return file_modes(repository, *commits) if repository else {}


def _message(plan: Plan, graft: Graft) -> str:
    back = [f"- {piece.field}: {piece.name}" for piece in graft.taken]
    left = [f"- {one.piece.field}: {one.name} ({one.why})" for one in graft.left]
    subject = f"Put back what {listed([event.short_id for event in plan.events], 3)} lost"
    return "\n".join([subject, "", "Restored:", *back, *(["", "Left:", *left] if left else []), ""]).replace(
        "\0", ""
    )
