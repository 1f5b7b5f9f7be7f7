"""Ask where a graft is to be written, and write it there."""

from collections.abc import Callable
from typing import NamedTuple

from refine_replay.incidents.copies import refuse_to_overwrite
from refine_replay.incidents.graft import writing
from refine_replay.incidents.graft.pieces import Graft
from refine_replay.incidents.graft.plans import Plan
from refine_replay.store.repositories import repository_of
from refine_replay_tui.screens.app_actions import free_name, typed_path
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.prompt import Choice, Prompt


class _Target(NamedTuple):
    """`check` refuses a name while it can still be corrected."""

    label: str
    asks: str
    name: str
    check: Callable[[str], object]
    write: Callable[[str], list[str]]


def ask_where_to_write(screen: BaseScreen, plan: Plan, graft: Graft) -> None:
    snapshot, stem = screen.snapshot, f"graft-{plan.events[0].short_id}"
    targets = [
        _Target(
            "patch   a file for git apply",
            "Write the patch to",
            free_name(f"{plan.app}-{stem}", ".patch"),
            lambda name: writing.refuse_patch(snapshot, typed_path(name)),
            lambda name: writing.write_patch(snapshot, plan, graft, typed_path(name)),
        ),
        _Target(
            "folder  the whole app, with the graft in it",
            "Write the app to the folder",
            free_name(f"{plan.app}-{stem}"),
            lambda name: refuse_to_overwrite(typed_path(name)),
            lambda name: writing.write_folder(snapshot, plan, graft, typed_path(name)),
        ),
    ]
    if repository := repository_of(snapshot, plan.app):
        branch = _Target(
            "branch  one new commit; your files and other branches are not touched",
            "Name of the new branch",
            writing.free_branch(repository, stem),
            lambda name: writing.repository_for(snapshot, plan.app, name),
            lambda name: writing.write_branch(snapshot, plan, graft, name),
        )
        targets.insert(0, branch)
    else:
        targets.reverse()

    def chosen(index: int | None) -> None:
        if index is None:
            return
        target = targets[index]

        def write(name: str | None) -> None:
            if name is not None:
                screen.work(
                    "write", lambda: target.write(name), lambda said: screen.answer((" ".join(said), "good"))
                )

        screen.app.push_screen(Prompt(target.asks, target.name, submit=target.check), write)

    screen.app.push_screen(Choice("Write the graft to", [target.label for target in targets]), chosen)
