"""What a graft is made of, and what it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from refine_replay.checks.rules import judge
from refine_replay.model.fields import Fields, text_of
from refine_replay.model.verdicts import Finding, Judgement
from refine_replay.syntax.chunks import Chunk

PieceKey: TypeAlias = tuple[str, str, int, str]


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
    # In place of chunks or a value: a name to import again, or a statement to add at the end.
    imports: str = ""
    appends: str = ""
    edit: str = ""

    @property
    def key(self) -> PieceKey:
        """The same in every graft of its edit, so that a choice can be remembered."""
        return self.edit, self.origin, self.line, self.name

    def is_called(self, name: str) -> bool:
        return name in (self.name, self.field, f"{self.field}:{self.name}")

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


@dataclass(frozen=True)
class Graft:
    """`fields` is the whole result, which differs from the version grafted `onto` in those that are `changed`."""

    onto: Fields
    fields: Fields
    changed: list[str]
    pieces: list[Piece]
    restored: list[Restored]
    left: list[Left]
    judgement: Judgement

    @property
    def present(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.present]

    @property
    def findings(self) -> list[Finding]:
        """Of the result. That a stump or a second copy is gone is no loss."""
        return [one for one in self.judgement.findings if not one.in_parent]

    @cached_property
    def mended(self) -> list[Finding]:
        """The blockers that it does away with, which are those that undoing it would add."""
        undoing = judge(self.fields, self.onto, "substance")
        return [one for one in undoing.new_blockers if not one.in_parent]

    def displaced_by(self, piece: Piece) -> list[Left]:
        return [one for one in self.left if one.piece is piece and one.name != piece.name]

    def line_of(self, piece: Piece) -> int | None:
        """Where a piece that is back starts in its field."""
        wanted = [line.strip() for line in piece.text.split("\n")[:3]] if piece.chunks else []
        lines = [line.strip() for line in text_of(self.fields, piece.field).split("\n")]
        starts = [at for at, line in enumerate(lines) if [line] == wanted[:1]]
        best = max(starts, key=lambda at: sum(map(str.__eq__, lines[at : at + 3], wanted)), default=None)
        return None if best is None else best + 1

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
            "findings": [finding.as_json() for finding in self.findings],
        }
