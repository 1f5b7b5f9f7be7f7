"""What the command, the Graft screen and Recovery say of a graft."""

from itertools import groupby

from refine_replay.incidents.graft.grafting import Operation
from refine_replay.incidents.graft.pieces import Graft, Piece
from refine_replay.wording import listed, plural
from refine_replay_tui.signs import Part


def graft_answer(operation: Operation, graft: Graft) -> list[Part]:
    event, onto = operation.event.short_id, operation.onto.short_id
    left = plural(len(graft.left), "piece is", "pieces are")
    if graft.restored:
        back = f"{plural(len(graft.taken), 'piece')} that {event} lost can go back into {onto}"
        rest: Part = (f" {left} left.", "warn") if graft.left else " Nothing is left."
        return [(back, "good"), ", and all later work stays.", rest]
    if graft.left:
        return [(f"Nothing that {event} lost goes back into {onto}.", "warn"), f" {left} left."]
    if graft.present:
        return [(f"Nothing to put back: {onto} has all that {event} lost.", "strong")]
    return [(f"Nothing to put back: {event} lost no code.", "strong")]


def checks_line(graft: Graft) -> list[Part]:
    """Of the result, judged as an edit of the version that it goes into."""
    fresh = [one for one in graft.judgement.findings if not (one.inherited or one.in_parent)]
    if graft.judgement.verdict in ("skipped", "unverified"):
        return [("? The result could not be checked in full.", "unsure")]
    remarks = f", and {plural(len(fresh), 'warning')}" if fresh else ""
    return [("✓ The result has no new blocker", "good"), f"{remarks}. It was read, not run."]


def needs_of(graft: Graft, piece: Piece) -> str:
    """What comes back with a piece, as a clause, or nothing."""
    needs = [one for one in graft.restored if one.piece is piece and one.is_need]
    names = (one.name if one.field == piece.field else f"{one.name} ({one.field})" for one in needs)
    return f"with {listed(list(dict.fromkeys(names)), 4)}" if needs else ""


def remarks_on(graft: Graft, piece: Piece) -> list[str]:
    is_guess = any(one.piece is piece and one.is_guess for one in graft.restored)
    moved = f"from {piece.origin}" if piece.origin != piece.field else ""
    guess = "its place among the newer code beside it is a guess" if is_guess else ""
    return [remark for remark in (moved, needs_of(graft, piece), guess) if remark]


def piece_lines(graft: Graft) -> list[list[Part]]:
    """Every piece under its field, with what becomes of it."""
    rows: list[tuple[str, list[Part]]] = []
    for piece in graft.taken:
        remarks = "; ".join(remarks_on(graft, piece))
        rows.append(
            (piece.field, [("  + back     ", "good"), piece.name, (remarks and f"  {remarks}", "muted")])
        )
    rows += [(one.piece.field, [("  ! left     ", "warn"), f"{one.name}: {one.why}"]) for one in graft.left]
    rows += [(one.field, [("  = present  ", "muted"), f"{one.name}: {one.present}"]) for one in graft.present]
    lines: list[list[Part]] = []
    for field, some in groupby(sorted(rows, key=lambda row: row[0]), lambda row: row[0]):
        lines += [[(field, "strong")], *(parts for _, parts in some)]
    return lines
