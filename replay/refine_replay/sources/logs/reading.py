"""Read a log, or a folder of them: one app for each project."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.records import Event
from refine_replay.model.values import check_fields, check_values
from refine_replay.sources.git_objects import Repository, open_repository
from refine_replay.sources.logs import claude_code, codex
from refine_replay.sources.logs.finding import LogFile, log_at, log_files, records_in
from refine_replay.sources.logs.sessions import CLAUDE_CODE, Call, Session
from refine_replay.sources.logs.turns import event_id, session_events
from refine_replay.sources.options import ImportOptions
from refine_replay.wording import listed, plural

_WORKTREES = re.compile(r"[/\\](?:\.claude[/\\]|\.)worktrees[/\\]")
_COMMIT_ID = re.compile("[0-9a-f]{40,64}")


def stamps(source: Path) -> dict[str, list[int]]:
    found = {}
    for path in log_files(source):
        with suppress(OSError):  # Agents delete old logs.
            found[str(path.resolve())] = [(status := path.stat()).st_size, status.st_mtime_ns]
    return found


@dataclass
class LogReader:
    """`apps` has the app of each project's folder, and is kept from one import to the next."""

    options: ImportOptions
    warn: Callable[[str], None]
    known_ids: Callable[[str], Collection[str]]
    repository_of: Callable[[str], Path | None]
    apps: dict[str, str] = field(default_factory=dict)
    done: int = 0
    total: int = 0

    def events(self, source: Path, unchanged: Collection[str]) -> Iterator[tuple[str, Event | InputError]]:
        """A log that is `unchanged`, as are its sub-agents' logs, is passed over."""
        paths = log_files(source)
        logs = [log for path in paths if (log := log_at(path, self.options.encoding))]
        others = {path for path in paths if str(path.resolve()) not in unchanged and path.stat().st_size}
        if others := others - {log.path for log in logs}:
            names = listed(sorted(str(path.relative_to(source.parent)) for path in others), 2)
            self.warn(
                f"left out {plural(len(others), 'file')} that neither Claude Code nor Codex wrote: {names}"
            )
        helpers: dict[str, list[LogFile]] = {}
        for log in logs:
            if log.helps:
                helpers.setdefault(log.helps, []).append(log)
        # The longest copy of a log goes first, so that the others add nothing.
        mains = sorted(
            [log for log in logs if not log.helps] or logs, key=lambda log: -log.path.stat().st_size
        )
        fresh = {log.path for log in logs if str(log.path.resolve()) not in unchanged}
        helped = {log.helps for log in logs if log.path in fresh and log.helps}
        self.total = len(mains)
        with ExitStack() as stack:
            repositories = _Repositories(stack)
            for self.done, log in enumerate(mains, 1):
                if log.path not in fresh and log.path.stem not in helped:
                    continue
                session = self._session(log)
                for helper in () if log.helps else helpers.get(session.id, ()):
                    _merge(session, self._session(helper))
                if not session.turns:
                    continue
                project = _project(session.root) or log.path.stem
                places = [
                    Path(session.root) if session.root else None,
                    self.repository_of(project),
                    log.path.parent,
                ]
                committed = partial(
                    repositories.committed, [place for place in places if place], session.commit
                )
                for event in session_events(session, self._app(session, project), committed):
                    yield f"{log.path.name}, turn {event.id}", _checked(event)

    def _session(self, log: LogFile) -> Session:
        bad: list[str] = []

        def records() -> Iterator[dict[str, Any]]:
            pending = None  # A bad last line is one that is still being written.
            for place, record in records_in(log.path, self.options.encoding):
                bad.extend([pending] if pending else [])
                pending = None if isinstance(record, dict) else place
                yield from [record] if isinstance(record, dict) else []

        session = (claude_code.read_session if log.agent == CLAUDE_CODE else codex.read_session)(records())
        if bad:
            self.warn(
                f"{log.path} has {plural(len(bad), 'line')} that cannot be read, first {bad[0]};"
                " any edit there is missed"
            )
        return session

    def _app(self, session: Session, project: str) -> str:
        if self.options.app:
            return self.options.app
        if (root := session.root or project) not in self.apps:
            known = self.known_ids(project)
            if event_id(session.turns[0]) not in known and any(map(_COMMIT_ID.fullmatch, known)):
                project += "-agents"  # Its repository has that name, and commits and turns are two histories.
            # Of two projects with one name, the second takes as many of its parent folders as tell them apart.
            parents = re.split(r"[/\\:]+", root.rstrip("/\\"))[:-1]
            while project in self.apps.values() and parents:
                project = f"{parents.pop()}-{project}"
            self.apps[root] = project[: limits.NAME_CHARACTERS]
        return self.apps[root]


def _project(root: str) -> str:
    """Its folder's name. That of a worktree within a project is often a bare number, and says nothing alone."""
    return re.split(r"[/\\]", _WORKTREES.sub("-", root.rstrip("/\\")))[-1]


def _merge(session: Session, helper: Session) -> None:
    """Give each step of a sub-agent to the turn in which it happened."""
    starts = [turn.at for turn in session.turns]
    known = {step.id for turn in session.turns for _, step in turn.steps if isinstance(step, Call)}
    for at, step in (pair for turn in helper.turns for pair in turn.steps):
        if (after := bisect_right(starts, at)) and not (isinstance(step, Call) and step.id in known):
            steps = session.turns[after - 1].steps
            steps.insert(bisect_right(steps, at, key=lambda pair: pair[0]), (at, step))


def _checked(event: Event) -> Event | InputError:
    try:
        check_fields(event.changes or {})
        check_values(attempt.answer for attempt in event.attempts)
    except InputError as error:
        return error
    return event


class _Repositories:
    """Repositories that may be a log's own, each opened when first needed."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._opened: dict[Path, Repository | None] = {}

    def committed(
        self, places: list[Path], start: str | None, name: str, by: datetime, after: datetime | None
    ) -> str | None:
        for place in places:
            if repository := self._open(place):
                # Only the session's own folder says where in a repository the project lies.
                path = f"{repository.subfolder}/{name}".lstrip("/") if place == places[0] else name
                with suppress(InputError, UnicodeError):
                    content = repository.last_copy(path, by=by, after=after)
                    if start and not after:
                        content = repository.file_at(start, path) or content
                    if content is not None:
                        return content.decode()
        return None

    def _open(self, place: Path) -> Repository | None:
        if place not in self._opened:
            self._opened[place] = None
            with suppress(InputError, OSError, ValueError):
                self._opened[place] = self._stack.enter_context(open_repository(place))
        return self._opened[place]
