"""How a check says where it looks, so that it is loaded and run only when an edit can affect it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from refine_replay.checks.project import Change, Project
from refine_replay.model.verdicts import Finding


class Watch(NamedTuple):
    """Fields whose name matches the regex `paths`, narrowed by words, of which one is enough.

    `in_file` words are looked for in the whole text, `in_change` words in the changed lines; both before
    and after the edit. With `added_or_deleted`, a field that is only altered does not count.
    """

    paths: str
    in_file: tuple[str, ...] = ()
    in_change: tuple[str, ...] = ()
    added_or_deleted: bool = False

    def is_about(self, field: str) -> bool:
        return _pattern(self.paths).search(field) is not None

    def sees(self, change: Change) -> bool:
        return (
            (change.is_new or change.is_deleted or not self.added_or_deleted)
            and self.is_about(change.field)
            and (not self.in_change or _holds(self.in_change, change.added, change.removed))
            and (not self.in_file or _holds(self.in_file, change.after, change.before))
        )

    def covers(self, project: Project, field: str) -> bool:
        return self.is_about(field) and (not self.in_file or _holds(self.in_file, project.text(field)))


class FileCheck(NamedTuple):
    """A module of this package with `find(project, field)`, run on each field that `watch` sees.

    A change to one of `context`, such as a manifest, runs it on every field that `watch` covers.
    """

    module: str
    watch: Watch
    context: tuple[Watch, ...] = ()

    @property
    def watches(self) -> tuple[Watch, ...]:
        return self.watch, *self.context

    def affected(self, changes: Iterable[Change], output: Project) -> list[str]:
        changes = list(changes)
        seen = [change.field for change in changes if self.watch.sees(change)]
        if any(watch.sees(change) for watch in self.context for change in changes):
            return sorted({*seen, *self.everywhere(output)})
        return seen

    def everywhere(self, project: Project) -> list[str]:
        return [field for field in sorted(project.fields) if self.watch.covers(project, field)]

    def run(self, project: Project, fields: Iterable[str]) -> Iterator[Finding]:
        for field in fields:
            if field in project:
                yield from import_module(f"{__package__}.{self.module}").find(project, field)


class ProjectCheck(NamedTuple):
    """A module of this package with `find(project)`, run when one of `watches` sees a change."""

    module: str
    watches: tuple[Watch, ...]

    def is_affected(self, changes: Iterable[Change]) -> bool:
        return any(watch.sees(change) for change in changes for watch in self.watches)

    def run(self, project: Project) -> Iterator[Finding]:
        yield from import_module(f"{__package__}.{self.module}").find(project)


_pattern = cache(re.compile)


def _holds(words: tuple[str, ...], one: str, other: str = "") -> bool:
    return any(map(one.__contains__, words)) or any(map(other.__contains__, words))
