"""Judge a coding agent's whole turn against the files as they were when the person asked.

The note of that state names git's own objects, and holds only the texts that git does not have.
"""

import hashlib
import json
import os
import shutil
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from refine_replay import limits
from refine_replay.checks.rules import DEFAULT_RULE
from refine_replay.errors import InputError
from refine_replay.gate.removals import judge_files
from refine_replay.gate.versions import ON_DISK, Versions
from refine_replay.model.verdicts import Judgement
from refine_replay.settings import load_settings
from refine_replay.sources.folders import write_version
from refine_replay.sources.work_trees import NoRepositoryError, WorkTree, as_new_repository, repository_at

_SECONDS_KEPT = 7 * 86_400


class Turn(NamedTuple):
    """`earlier` is a folder with the text that each destroyed file had before the turn."""

    judgement: Judgement
    earlier: Path


def note_state(session: str, folder: str) -> None:
    home = _home_of(session)
    forget_session(session)  # If this note fails, the turn must not be judged against an older one.
    for other in home.parent.glob("*"):
        if other.stat().st_mtime < time.time() - _SECONDS_KEPT:
            shutil.rmtree(other, ignore_errors=True)
    with _tree_at(folder) as tree, Versions(tree) as versions:
        listing = versions.working_tree
        version = versions.version(listing)
        unstaged = [path for path in version if listing[path] == ON_DISK]
        if len(unstaged) > limits.UNSTAGED_FILES:
            raise InputError(
                f"{tree.top} has more than {limits.UNSTAGED_FILES:,} files that git neither tracks nor"
                " ignores, which is the limit"
            )
        staged = {path: place for path, place in listing.items() if place != ON_DISK}
        note = {"top": tree.top, "listing": staged, "held": {path: version[path] for path in unstaged}}
    for place in (home.parent.parent, home.parent, home):
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "draft").write_text(json.dumps(note))
    (home / "draft").replace(home / "note.json")


def judge_turn(session: str) -> Turn:
    home = _home_of(session)
    try:
        note = json.loads((home / "note.json").read_bytes())
    except FileNotFoundError:
        raise InputError(
            "the files were not noted when the turn began, which UserPromptSubmit does"
        ) from None
    with _tree_at(note["top"]) as tree, Versions(tree) as versions:
        parent = versions.version(note["listing"], held=note["held"])
        judgement = judge_files(parent, versions.version(versions.working_tree, like=parent), DEFAULT_RULE)
        if lost := {check.field: parent[check.field] for check in judgement.checked if check.destroyed}:
            write_version(lost, home / "earlier", overwrite=True)
    return Turn(judgement, home / "earlier")


def forget_session(session: str) -> None:
    shutil.rmtree(_home_of(session), ignore_errors=True)


def _home_of(session: str) -> Path:
    return load_settings().data_folder / "turns" / hashlib.sha256(os.fsencode(session)).hexdigest()[:16]


def _tree_at(folder: str) -> AbstractContextManager[WorkTree]:
    try:
        return nullcontext(repository_at(folder))
    except NoRepositoryError:
        return as_new_repository(folder)
