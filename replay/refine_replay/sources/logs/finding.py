"""Tell an agent's log by its content, and find those in a folder."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from refine_replay.errors import InputError
from refine_replay.sources.git_objects import git_folder
from refine_replay.sources.json_files import line_rows
from refine_replay.sources.logs.sessions import CLAUDE_CODE, CODEX
from refine_replay.sources.paths import is_left_out
from refine_replay.sources.streams import utf8_stream
from refine_replay.syntax.languages import family_of

_MOST_RECORDS_TO_TELL = 1000
_CLAUDE_RECORDS = (
    "user",
    "assistant",
    "progress",
    "system",
    "attachment",
    "queue-operation",
    "permission-mode",
)
_CODEX_RECORDS = ("session_meta", "response_item", "event_msg", "turn_context")


class LogFile(NamedTuple):
    """`helps` is the id of the session whose sub-agent wrote it, if one did."""

    path: Path
    agent: str
    helps: str | None = None


def records_in(path: Path, encoding: str | None = None) -> Generator[tuple[str, Any], None, None]:
    try:
        with path.open("rb") as file:
            yield from line_rows(utf8_stream(file, encoding, lambda position: None)[1])
    except OSError as error:
        raise InputError(f"cannot read {path.name}: {error.strerror}") from None
    except UnicodeError as error:
        raise InputError(f"{path.name} does not decode: {error}") from None


def log_at(path: Path, encoding: str | None = None) -> LogFile | None:
    """None if it is some other file, or cannot be read."""
    is_claudes = False
    try:
        with closing(records_in(path, encoding)) as records:
            for _, record in islice(records, _MOST_RECORDS_TO_TELL):
                match record:
                    case {"app": _} | {"at": _}:
                        return None
                    case {"type": "user" | "assistant", "message": {"content": _}}:
                        helps = str(record.get("sessionId")) if record.get("isSidechain") else None
                        return LogFile(path, CLAUDE_CODE, helps)
                    case {"type": kind, "payload": dict()} if kind in _CODEX_RECORDS:
                        return LogFile(path, CODEX)
                    case {"record_type": "state"} | {"id": str(), "timestamp": str(), "instructions": _}:
                        return LogFile(path, CODEX)
                    case {"type": str()}:
                        is_claudes |= record["type"] in _CLAUDE_RECORDS and "sessionId" in record
                        is_claudes |= "leafUuid" in record or "isSnapshotUpdate" in record
                    case {"id": str(), "timestamp": str()} if record.keys() <= {"id", "timestamp", "git"}:
                        continue
                    case _ if not is_claudes:
                        return None
    except InputError:
        return None
    return LogFile(path, CLAUDE_CODE) if is_claudes else None


def log_files(source: Path) -> list[Path]:
    """The files that may be logs of a source: those in a folder, or a file with its sub-agents' logs."""
    if source.is_dir():
        return sorted(path for path in _walk(source) if _may_be_log(path))
    return [source, *sorted((source.with_suffix("") / "subagents").glob("*.jsonl"))]


def holds_logs(folder: Path, encoding: str | None = None) -> bool:
    """A repository, or a folder of code in one, is read as that, whatever logs it also has."""
    if git_folder(folder) == folder:
        return False
    is_in_repository = any(git_folder(place) for place in (folder, *folder.resolve().parents))
    candidates = []
    for path in _walk(folder):
        if is_in_repository and family_of(path.name) not in ("", "data"):
            return False
        candidates += [path] * _may_be_log(path)
    return any(log_at(path, encoding) for path in candidates)


def _may_be_log(path: Path) -> bool:
    return path.name.endswith((".jsonl", ".jsonl.gz")) and path.is_file()


def _walk(folder: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_left_out(name)]
        yield from (Path(place, name) for name in names)
