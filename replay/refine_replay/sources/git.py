"""A git repository as one app: each first-parent commit is an event whose fields are the source files."""

import os
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from refine_replay.model.fields import SENTINEL, omitted
from refine_replay.model.records import Event, Kind
from refine_replay.model.times import parse_time
from refine_replay.sources.git_kinds import kinds_of
from refine_replay.sources.git_objects import Change, Repository, open_repository
from refine_replay.sources.paths import SYMBOLIC_LINK, TOO_LARGE, field_value, is_left_out, why_not_read
from refine_replay.wording import plural

_DELETED = "000000"
_NOT_FILES = {"120000": SYMBOLIC_LINK, "160000": "submodule"}
_ABSENT = "absent from this clone"


class Extent(NamedTuple):
    """Of a branch's `total` commits, `new` are about to be read, and the oldest `unread` are left for later."""

    new: int
    unread: int
    total: int


def app_name(path: Path) -> str:
    """A repository's app is named after its folder."""
    folder = Path(os.path.abspath(path))  # Not resolved: a link is called what its maker called it.
    return (folder.parent if folder.name == ".git" else folder).name.removesuffix(".git") or "app"


def git_events(
    path: Path | str,
    app: str | None = None,
    known: Collection[str] = (),
    *,
    newest: int | None = None,
    warn: Callable[[str], None] = lambda message: None,
    expect: Callable[[Extent], None] = lambda extent: None,
    check_out: Callable[[str, str, Mapping[str, tuple[Kind, str | None]]], None] = lambda *branch: None,
) -> Generator[Event, None, None]:
    """The commits whose ids are not `known`, oldest first; `expect` is told how many before the first.

    With `newest`, older commits than about that many are left for a later import.
    After the last, `check_out` is told the app, its HEAD, and the kind of every commit up to it.
    Each `fields` is a new dict, whose unchanged values are the very objects of the one before.
    """
    path = Path(path)
    app = app or app_name(path)
    with open_repository(path) as repository:
        commits = repository.first_parent_commits()
        ids = [commit.id for commit in commits]
        parents = [repository.recorded_parent(ids[0]), *ids]
        if parents[0] and parents[0] not in known:
            warn(
                f"it is a shallow clone, so its oldest commit, {ids[0]:.10}, cannot be judged;"
                " run `git fetch --unshallow` there and import again"
            )
        kinds = dict(zip(ids, kinds_of(commits, repository), strict=True))
        kinds[ids[0]] = kinds[ids[0]] if parents[0] else ("generate", None)
        start = _start(ids, kinds, known, newest)
        pairs = zip(commits[start:], parents[start:], strict=False)
        new = [pair for pair in pairs if pair[0].id not in known]
        if not parents[0] and (gone := len(set(known).difference(ids))):
            warn(
                f"its current branch lacks {plural(gone, 'event')} of {app}, from another branch or a"
                " rewritten history. They are kept with their marks, and are not live"
            )
        expect(Extent(len(new), start, len(ids)))
        versions = _versions(repository, [commit.tree for commit, _ in new], warn)
        for fields, (commit, parent) in zip(versions, new, strict=True):
            kind, restores = kinds[commit.id]
            yield Event(
                app,
                commit.id,
                parse_time(commit.seconds),
                kind,
                parent,
                fields,
                restores,
                request=commit.message or None,
                extra={"author": commit.author},
            )
        if parents[0]:  # A shallow clone cannot see the commits that a restore went back to.
            kinds = {}
        check_out(app, ids[-1], kinds)


def _start(
    ids: Sequence[str],
    kinds: Mapping[str, tuple[Kind, str | None]],
    known: Collection[str],
    newest: int | None,
) -> int:
    """The place of the oldest commit to read. It leaves no gap, and no restore without the commit it went back to."""
    if newest is None:
        return 0
    places = {commit: place for place, commit in enumerate(ids)}
    start = max(0, min([len(ids) - newest, *(places.get(commit, 0) for commit in known)]))
    place = len(ids) - 1
    while place > start:
        start = min(start, places.get(kinds[ids[place]][1] or "", start))
        place -= 1
    return start


def _versions(
    repository: Repository, trees: list[str], warn: Callable[[str], None]
) -> Iterator[dict[str, Any]]:
    if not trees:
        return
    left_out, unread_by_name = cache(is_left_out), cache(why_not_read)

    def why_unread(change: Change) -> str | None:
        return _NOT_FILES.get(change.mode) or unread_by_name(change.path)

    pairs = list(pairwise([repository.empty_tree, *trees]))
    steps = [[change for change in step if not left_out(change.path)] for step in repository.changes(pairs)]
    wanted = [
        change.blob for step in steps for change in step if change.mode != _DELETED and not why_unread(change)
    ]
    fields: dict[str, Any] = {}
    absent = 0
    with closing(repository.blobs(wanted)) as blobs:
        for step in steps:
            fields = fields.copy()
            for change in step:
                if change.mode == _DELETED:
                    fields.pop(change.path, None)
                elif why := why_unread(change):
                    fields[change.path] = omitted(why, change.blob)
                else:
                    content = next(blobs)
                    absent += content is None
                    fields[change.path] = _blob_value(content, change.blob)
            yield fields
    if absent:
        warn(
            f"it lacks the content of {plural(absent, 'file version')}, as a partial clone does;"
            " edits to them cannot be judged"
        )


def _blob_value(content: bytes | int | None, blob: str) -> Any:
    if not isinstance(content, bytes):
        return omitted(_ABSENT if content is None else TOO_LARGE, blob)
    value = field_value(content, blob)
    # Stored as it is, such a file would read as unchanged, though its code is gone.
    return omitted("nothing but the sentinel", blob) if value == SENTINEL else value
