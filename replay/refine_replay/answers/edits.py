"""What every edit format is read into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from refine_replay.model.fields import Fields, Part


class UnusableError(Exception):
    """The answer cannot be read. The message completes "The answer ..."."""


class MismatchError(Exception):
    """An edit does not fit its file. `sought` is the text that it looked for."""

    def __init__(self, why: str, sought: str = "") -> None:
        super().__init__(why)
        self.why, self.sought = why, sought


NOT_FOUND = "the text that it looks for is not there"
AMBIGUOUS = "the text that it looks for is there more than once"


@dataclass(frozen=True, slots=True)
class Write:
    path: str
    text: str


@dataclass(frozen=True, slots=True)
class Delete:
    path: str


@dataclass(frozen=True, slots=True)
class Move:
    path: str
    to: str
    is_copy: bool = False


@dataclass(frozen=True, slots=True)
class Change:
    """`apply` gives the file's new text, or raises `MismatchError`. `parts` are what the edit itself shows."""

    path: str
    apply: Callable[[str], str]
    parts: tuple[Part, ...]

    @property
    def may_create(self) -> bool:
        return not any(old.strip() for old, _ in self.parts)


@dataclass(frozen=True, slots=True)
class Refused:
    """A tool call that is recorded as having failed, and so changed nothing."""

    path: str
    why: str


Edit: TypeAlias = Write | Delete | Move | Change | Refused


@dataclass(frozen=True, slots=True)
class Parsed:
    """An answer holds `edits` or, if it is an object of fields, an `output` that is merged as it stands."""

    format: str
    edits: tuple[Edit, ...] = ()
    output: Fields | None = None
