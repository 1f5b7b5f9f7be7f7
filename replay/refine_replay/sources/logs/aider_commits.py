"""Find a repository's aider chat history, and give its commits what it tells of them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeAlias

from refine_replay.errors import InputError
from refine_replay.model.records import Event
from refine_replay.sources.git_objects import open_repository
from refine_replay.sources.logs.aider import START, answered_commits
from refine_replay.wording import plural

FILE_NAME = ".aider.chat.history.md"

# The app and the id of each stored commit whose hash starts so.
Commits: TypeAlias = Callable[[str], list[tuple[str, str]]]


def is_chat_history(path: Path) -> bool:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(1000).lstrip().startswith(START)
    return False


def history_of(repository: Path) -> bytes | None:
    """The one in its folder, or else its last committed copy."""
    with suppress(OSError):
        if (repository / FILE_NAME).is_file():
            return (repository / FILE_NAME).read_bytes()
    with suppress(InputError), open_repository(repository) as opened:
        return opened.last_copy(FILE_NAME)
    return None


def told_commits(
    history: bytes, commits: Commits, app: str | None, warn: Callable[[str], None]
) -> Iterator[tuple[str, Event]]:
    """Events that hold only what the history tells, for `with_attempts` to add to the stored ones."""
    answered = answered_commits(history.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    unmatched = 0
    for commit, model, request, attempts in answered:
        found = [(name, whole) for name, whole in commits(commit) if app in (None, name)]
        unmatched += not found
        for name, whole in found:
            told = Event(
                name, whole, datetime.min.replace(tzinfo=UTC), model=model, request=request, attempts=attempts
            )
            yield f"commit {commit}", told
    if unmatched:
        warn(
            f"the aider history tells of {plural(len(answered), 'commit')}, and the imported branch lacks {unmatched:,}"
            " of them: they were undone, or made on another branch, which you can check out and import"
        )


def with_attempts(stored: Event, told: Event) -> Event:
    extra = {"message": stored.request, **stored.extra, "agent": "aider"}
    request = told.request or stored.request
    return replace(stored, model=told.model, request=request, attempts=told.attempts, extra=extra)
