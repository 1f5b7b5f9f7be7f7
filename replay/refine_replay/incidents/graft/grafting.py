"""A graft of chosen pieces, checked like any edit. A piece that would add a blocker is left."""

from collections.abc import Callable
from typing import TypeAlias

from refine_replay.checks.rules import judge
from refine_replay.incidents.graft.assembly import Assembly
from refine_replay.incidents.graft.demands import undefined_again
from refine_replay.incidents.graft.pieces import Graft, Left, Piece
from refine_replay.incidents.graft.sheets import Sheet
from refine_replay.incidents.graft.stumps import parses_worse
from refine_replay.incidents.graft.survey import Survey
from refine_replay.model.fields import Fields, text_of
from refine_replay.model.verdicts import Finding, Judgement
from refine_replay.syntax.errors import rejected_spans

_NOT_CHOSEN = "you chose to leave it"


Choice: TypeAlias = Callable[[Piece], bool]


class Grafting:
    """What can be brought from an edit's `parent`, which its `output` lacks, to the version `onto`."""

    def __init__(self, parent: Fields, output: Fields, onto: Fields, edit: str = "") -> None:
        self.onto = onto
        self._survey = Survey(parent, output, onto)
        self.pieces = self._survey.pieces
        for piece in self.pieces:
            piece.edit = edit

    def graft(self, is_wanted: Choice | None = None) -> Graft:
        """By default it takes the pieces about which there is no doubt."""
        is_wanted = is_wanted or (lambda piece: not piece.doubt)
        taken = [piece for piece in self.pieces if piece.can_be_taken and is_wanted(piece)]
        refused: dict[Piece, str] = {}
        while True:
            assembly, judgement, blockers = self._tried(taken)
            if not (blockers and taken):
                break
            refused |= self._culprits(assembly, taken, blockers)
            taken = [piece for piece in taken if piece not in refused]
        back = {one.piece for one in assembly.restored}
        needed = {(one.field, one.name) for one in assembly.restored if one.is_need}
        left = [
            Left(
                piece,
                piece.name,
                piece.obstacle or refused.get(piece) or piece.doubt or _NOT_CHOSEN,
                piece.text,
            )
            for piece in self.pieces
            if not (piece in back or piece.present or (piece.field, piece.name) in needed)
        ]
        changed = sorted(field for field, value in assembly.changes.items() if self.onto.get(field) != value)
        restored, result = list(dict.fromkeys(assembly.restored)), _over(self.onto, assembly.changes)
        return Graft(self.onto, result, changed, self.pieces, restored, left + assembly.displaced, judgement)

    def _tried(self, pieces: list[Piece]) -> tuple[Assembly, Judgement, list[Finding]]:
        assembly = Assembly(self._survey, pieces)
        result = _over(self.onto, assembly.changes)
        judgement = judge(self.onto, result, "substance")
        # That a stump or a second copy is gone is no loss. Routes that come back may show up a link that was dead.
        blockers = [
            one
            for one in judgement.new_blockers
            if not one.in_parent and (one.check != "routes" or one.field in assembly.changes)
        ]
        old_texts = {one.field: self._survey.parent[one.origin] for one in pieces if one.chunks}
        blockers += undefined_again(old_texts, self.onto, result)
        for field in assembly.changes.keys() - {one.field for one in blockers}:
            new = Sheet(field, text_of(assembly.changes, field))
            if all(
                parses_worse(Sheet(field, text_of(side, field)), new)
                for side in (self.onto, self._survey.parent)
            ):
                line = new.facts.line_at(rejected_spans(new.facts)[0].start)
                blockers.append(Finding("syntax", "blocker", field, line, "The file would not parse."))
        return assembly, judgement, blockers

    def _culprits(self, assembly: Assembly, taken: list[Piece], blockers: list[Finding]) -> dict[Piece, str]:
        found: dict[Piece, str] = {}
        for blocker in blockers:
            lines = text_of(assembly.fields, blocker.field).split("\n")
            line = lines[blocker.line - 1].strip() if 0 < blocker.line <= len(lines) else ""
            if blocker.check not in ("syntax", "cut-off"):
                found |= dict.fromkeys(assembly.brought.get((blocker.field, line), ()), _why(blocker))
        if found:
            return found
        blocker = blockers[0]
        suspects = (
            list(dict.fromkeys(one.piece for one in assembly.restored if one.field == blocker.field)) or taken
        )
        # The first piece with which the blocker appears, by halving.
        others = [piece for piece in taken if piece not in suspects]
        low, high = 0, len(suspects) - 1
        while low < high:
            middle = (low + high) // 2
            tried = self._tried([*others, *suspects[: middle + 1]])[2]
            appears = any((one.check, one.field) == (blocker.check, blocker.field) for one in tried)
            low, high = (low, middle) if appears else (middle + 1, high)
        return {suspects[low]: _why(blocker)}


def _why(blocker: Finding) -> str:
    return f"it would add a blocker in {blocker.field}: {blocker.message}"


def _over(version: Fields, changes: dict[str, object]) -> Fields:
    return {**version, **changes}
