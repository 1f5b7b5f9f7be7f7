"""What a graft is made of, and what it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Judgement
from refine_replay.syntax.chunks import Chunk


@dataclass(eq=False, slots=True)
class Piece:
    """One thing that the edit lost, from `line` of the parent's field `origin`. `field` is where it belongs now.

    It is some `chunks` of the parent or, with none, a new `value` for the whole field. `obstacle` says why it cannot
    come back, and `doubt` why it does so only if asked for. One that is `present` is there already.
    """

    field: str
    name: str
    origin: str
    line: int
    text: str
    chunks: Sequence[Chunk] = ()
    value: Any = None
    obstacle: str | None = None
    doubt: str | None = None
    present: str | None = None
    # Lines of the newer version that go with a new `value`, though they may be someone's work.
    displaced: str = ""

    @property
    def can_be_taken(self) -> bool:
        return not (self.obstacle or self.present)


@dataclass(frozen=True, slots=True)
class Restored:
    """A piece that is back or, if `is_need`, an import, a helper or a file that came with it."""

    piece: Piece
    field: str
    name: str
    is_need: bool = False
    is_guess: bool = False


@dataclass(frozen=True, slots=True)
class Left:
    """Something that the result lacks, with its text. It is the piece itself, or lines that gave way to it."""

    piece: Piece
    name: str
    why: str
    text: str


@dataclass(frozen=True, slots=True)
class Graft:
    """`fields` is the whole result, which differs from the version grafted onto in those that are `changed`."""

    fields: Fields
    changed: list[str]
    restored: list[Restored]
    left: list[Left]
    present: list[Piece]
    judgement: Judgement

    @property
    def taken(self) -> list[Piece]:
        return list(dict.fromkeys(one.piece for one in self.restored))

    @property
    def is_complete(self) -> bool:
        return bool(self.restored) and not self.left

    def as_json(self) -> dict[str, Any]:
        restored = {(one.field, one.name, one.is_need): one for one in reversed(self.restored)}
        return {
            "restored": [
                {"field": one.field, "name": one.name, "needed": one.is_need, "guessed_spot": one.is_guess}
                for one in reversed(restored.values())
            ],
            "left": [
                {"field": one.piece.field, "name": one.name, "why": one.why, "text": one.text}
                for one in self.left
            ],
            "present": [{"field": one.field, "name": one.name, "why": one.present} for one in self.present],
            "verdict": self.judgement.verdict,
            "findings": [finding.as_json() for finding in self.judgement.findings],
        }
