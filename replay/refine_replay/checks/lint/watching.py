"""Where a check looks, so that it runs only where an edit can affect it."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple

from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault, compared
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.manifests import PYTHON_MANIFEST, python_requirements, script_packages
from refine_replay.syntax.project import Project

# Below src/ or app/, a folder such as docs/ or examples/ holds pages of the app.
_NOT_THE_APP = re.compile(
    r"(?:^|/)(?:__\w+__|tests?|e2e|cypress)/(?!(?:page|route)\.)|[._](?:test|spec|stories|cy)\.|\.d\.ts$|\.pyi$"
    r"|(?:^|/)(?:test_|conftest\.)"
    r"|^(?:(?!(?:src|app|pages)/)[^/]+/)*(?:examples?|samples?|demos?|docs?|docs_src|bench\w*|fixtures|test\w+|playground)/"
)


def words(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


@lru_cache(maxsize=16384)
def is_app_code(field: str) -> bool:
    """Tests, examples and documentation are often incomplete or wrong on purpose."""
    return not _NOT_THE_APP.search(field)


class Watch(NamedTuple):
    """The app's files that are of one of these `families`, or whose name matches the pattern `paths`.

    One of the `in_change` words must stand in the changed lines, or within `reach` characters of them, and one
    of the `in_file` words anywhere. With `added_or_deleted`, a file that is only altered does not count.
    As a context, it counts only if the app `offers` less than before, or offers something for the first time.
    """

    families: str = ""
    paths: str = ""
    in_change: tuple[str, ...] = ()
    in_file: tuple[str, ...] = ()
    reach: int = 0
    added_or_deleted: bool = False
    offers: Callable[[Project], set[Hashable]] | None = None

    def is_about(self, field: str) -> bool:
        return _is_about(self.families, self.paths, field)

    def is_upset_by(self, edit: Edit) -> bool:
        if not any(map(self.sees, edit.changes.values())):
            return False
        before, after = (
            side.derived(self.offers) if self.offers else set() for side in (edit.parent, edit.output)
        )
        return not self.offers or (not before <= after if before else bool(after))

    def sees(self, change: Change) -> bool:
        if not self.is_about(change.field) or (
            self.added_or_deleted and not (change.is_new or change.is_deleted)
        ):
            return False
        if self.in_change:
            text, reach = change.after.text, self.reach
            near = (text[max(hunk.new_start - reach, 0) : hunk.new_end + reach] for hunk in change.hunks)
            if not _holds("".join([change.removed, *near]), self.in_change):
                return False
        return not self.in_file or any(
            _holds(side.text, self.in_file) for side in (change.after, change.before)
        )


class FileCheck(NamedTuple):
    """`find` runs on each file that `watch` sees change, and on all that it is about if a `context` sees one."""

    find: Callable[[Project, str], Iterable[Fault]]
    watch: Watch
    context: tuple[Watch, ...] = ()

    def in_edit(self, edit: Edit) -> list[Fault]:
        return compared(edit, self.run, self.affected(edit))

    def affected(self, edit: Edit) -> list[str]:
        if any(watch.is_upset_by(edit) for watch in self.context):
            return sorted(filter(self.watch.is_about, {*edit.output.fields, *edit.changes}))
        return [field for field, change in edit.changes.items() if self.watch.sees(change)]

    def run(self, project: Project, field: str) -> Iterable[Fault]:
        return self.find(project, field) if self.watch.is_about(field) else ()


@lru_cache(maxsize=65536)
def _is_about(families: str, paths: str, field: str) -> bool:
    return bool(family_of(field) in families.split() or (paths and re.search(paths, field))) and is_app_code(
        field
    )


def _holds(text: str, words: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, words))


def _declared(project: Project) -> set[Hashable]:
    manifests = tuple(filter(MANIFESTS.is_about, sorted(project.fields)))
    scripts = {(one, name) for one in manifests for name in script_packages(project, one)}
    required = {(one, each.name) for one in manifests for each in python_requirements(project, one)}
    return {manifests, *scripts, *required}


MANIFESTS = Watch(paths=rf"{PYTHON_MANIFEST.pattern}|(?:^|/)package\.json$", offers=_declared)
