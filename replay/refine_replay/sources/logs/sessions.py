"""What a replay needs of an agent's log, whichever agent wrote it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

from refine_replay.errors import InputError
from refine_replay.model.times import parse_time

CLAUDE_CODE, CODEX = "claude-code", "codex"
_LONGEST_FAILURE = 200


class Hunk(NamedTuple):
    """How a tool reported its own edit: diff lines, and the number of the old line at which they start."""

    line: int
    lines: list[str]


@dataclass(frozen=True, slots=True)
class Call:
    """A call that writes or edits files, and has its result. Relative paths start from `folder`.

    The rest is by path: `found` has whole texts from just before it, with None for a file that was not there.
    """

    id: str
    name: str
    input: Any
    folder: str
    failure: str | None = None
    found: dict[str, str | None] = field(default_factory=dict)
    hunks: dict[str, list[Hunk]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Look:
    """The agent read a file: all of it, or `text` from `line` on. With no text, it has only been seen to change."""

    path: str
    folder: str
    text: str | None = None
    line: int | None = None
    line_count: int | None = None


@dataclass(frozen=True, slots=True)
class Command:
    text: str


Step: TypeAlias = Call | Look | Command


@dataclass(slots=True)
class Turn:
    """One request from a person, and all that the agent did for it. `request` is None if the log starts later."""

    id: str
    at: datetime
    request: str | None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    steps: list[tuple[datetime, Step]] = field(default_factory=list)


@dataclass(slots=True)
class Session:
    """`root` is the project's folder, and `commit` its HEAD when the session began."""

    agent: str
    id: str = ""
    root: str = ""
    commit: str | None = None
    turns: list[Turn] = field(default_factory=list)


def time_in(record: dict[str, Any]) -> datetime | None:
    try:
        return parse_time(record["timestamp"])
    except (KeyError, InputError):
        return None


def count_in(usage: dict[str, Any], key: str) -> int | None:
    count = usage.get(key)
    return count if type(count) is int and 0 <= count < 1 << 32 else None


def text_in(content: object) -> list[str]:
    """The texts of a message's content, which is one text or a list of blocks."""
    blocks: list[Any] = content if isinstance(content, list) else [{"text": content}]
    return [b["text"] for b in blocks if isinstance(b, dict) and isinstance(b.get("text"), str)]


def failure_in(output: str) -> str:
    """Its first line. The rest may quote anything."""
    line = output.replace("<tool_use_error>", "").replace("</tool_use_error>", "").strip().partition("\n")[0]
    return line[:_LONGEST_FAILURE] or "it failed"
