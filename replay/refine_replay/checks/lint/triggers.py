"""Where a check looks, so that it runs only where an edit can affect it."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault, compared
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.paths import is_app_code
from refine_replay.syntax.project import Project


@cache
def loaded(name: str) -> Callable[..., Any]:
    """The function `module.function` of this package."""
    module, _, function = name.partition(".")
    found: Callable[..., Any] = getattr(import_module(f"{__package__}.{module}"), function)
    return found


def design_stylesheet() -> str:
    """Only a variable can name another: finding the settings file would slow the start of every gate."""
    return os.environ.get("REFINE_REPLAY_DESIGN_STYLESHEET") or "src/design.css"


def words(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


class Trigger(NamedTuple):
    """The app's files that are of one of these `families`, or whose name matches the pattern `paths`.

    One of the `in_change` words must stand in the changed lines, or within `reach` characters of them, and one
    of the `in_file` words anywhere. With `added_or_deleted`, a file that is only altered does not count.
    As a context, it counts only if the set that the function `offers` gives has lost something, or was empty.
    """

    families: str = ""
    paths: str = ""
    in_change: tuple[str, ...] = ()
    in_file: tuple[str, ...] = ()
    reach: int = 0
    added_or_deleted: bool = False
    offers: str = ""

    def is_about(self, field: str) -> bool:
        return _is_about(self.families, self.paths, field)

    def is_upset_by(self, edit: Edit) -> bool:
        if not any(map(self.sees, edit.changes.values())):
            return False
        if not self.offers:
            return True
        before, after = (side.derived(loaded(self.offers)) for side in (edit.parent, edit.output))
        return not before <= after if before else bool(after)

    def sees(self, change: Change) -> bool:
        if not _is_about(self.families, self.paths, change.field) or (
            self.added_or_deleted and not (change.is_new or change.is_deleted)
        ):
            return False
        if self.in_file and not (change.after.holds(self.in_file) or change.before.holds(self.in_file)):
            return False
        return not self.in_change or any(map(change.lines_within(self.reach).__contains__, self.in_change))


class FileCheck(NamedTuple):
    """`find` runs on each file that `trigger` sees change, and on all that it is about if a `context` sees one."""

    find: str
    trigger: Trigger
    context: Sequence[Trigger] = ()

    def in_edit(self, edit: Edit) -> list[Fault]:
        return compared(edit, self.run, fields) if (fields := self.affected(edit)) else []

    def affected(self, edit: Edit) -> list[str]:
        if any(trigger.is_upset_by(edit) for trigger in self.context):
            return sorted(filter(self.trigger.is_about, {*edit.output.fields, *edit.changes}))
        return [field for field, change in edit.changes.items() if self.trigger.sees(change)]

    def run(self, project: Project, field: str) -> Iterable[Fault]:
        return loaded(self.find)(project, field) if self.trigger.is_about(field) else ()


@lru_cache(maxsize=65536)
def _is_about(families: str, paths: str, field: str) -> bool:
    is_named = family_of(field) in families.split() or (paths and re.search(paths, field))
    return bool(is_named) and is_app_code(field)
