"""What the command, the Graft screen and Recovery say of a graft."""

import shlex
from itertools import groupby
from typing import Literal, NamedTuple

from refine_replay.incidents.graft.pieces import Graft, Piece
from refine_replay.incidents.graft.plans import Offer, Plan
from refine_replay.incidents.recovery import Recovery
from refine_replay.wording import listed, plural, when
from refine_replay_tui.signs import Part, signed
from refine_replay_tui.text.incidents import recovery_answer, recovery_lines

State = Literal["back", "left", "present"]
STATE_WORDS: dict[State, Part] = {
    "back": ("+ back   ", "good"),
    "left": ("! left   ", "warn"),
    "present": ("= present", "muted"),
}


class Outcome(NamedTuple):
    """What becomes of a piece, and why or with what."""

    state: State
    remark: str


def edits_of(plan: Plan) -> str:
    return listed([event.short_id for event in plan.events], 3)


def graft_answer(plan: Plan, graft: Graft) -> list[Part]:
    edits, onto = edits_of(plan), plan.onto.short_id
    left = plural(len(graft.left), "piece is", "pieces are")
    if graft.restored:
        back = f"{plural(len(graft.taken), 'piece')} that {edits} lost can go back into {onto}"
        rest: Part = (f" {left} left.", "warn") if graft.left else ""
        return [(back, "good"), ", and all later work stays.", rest]
    if graft.left:
        return [(f"Nothing that {edits} lost goes back into {onto}.", "warn"), f" {left} left."]
    if graft.present:
        return [(f"Nothing to put back: {onto} has all that {edits} lost.", "strong")]
    return [(f"Nothing to put back: {edits} lost no code.", "strong")]


def checks_line(graft: Graft) -> list[Part]:
    """Of the result, judged as an edit of the version that it goes into."""
    if graft.judgement.verdict in ("skipped", "unverified"):
        return [("? The result could not be checked in full.", "unsure")]
    mends = (
        f"mends {plural(len(graft.mended), 'blocker')} and adds none" if graft.mended else "adds no blocker"
    )
    remaining = sum(one.severity == "blocker" for one in graft.findings)
    remains = f" {plural(remaining, 'older blocker remains', 'older blockers remain')}." if remaining else ""
    return [(f"✓ It {mends}.", "good"), (remains, "warn"), " The result was read, not run."]


def finding_lines(graft: Graft) -> list[list[Part]]:
    """What the result still fails at, and the warnings that are new in it."""
    return [
        [signed(one.severity), (f"  {one.field}:{one.line}  ", "muted"), one.message]
        for one in graft.findings
        if one.severity == "blocker" or not one.inherited
    ]


def outcomes_of(graft: Graft) -> dict[Piece, Outcome]:
    """Every piece, in the order of the fields."""
    needs: dict[Piece, dict[str, None]] = {piece: {} for piece in graft.taken}
    for one in (one for one in graft.restored if one.is_need):
        needs[one.piece][one.name if one.field == one.piece.field else f"{one.name} ({one.field})"] = None
    guessed = {one.piece for one in graft.restored if one.is_guess}
    whys = {one.piece: one.why for one in graft.left}

    def outcome(piece: Piece) -> Outcome:
        if piece.present:
            return Outcome("present", piece.present)
        if piece not in needs:
            return (
                Outcome("left", whys[piece]) if piece in whys else Outcome("back", "another piece needs it")
            )
        remarks = [
            f"from {piece.origin}" if piece.origin != piece.field else "",
            f"with {listed(list(needs[piece]), 4)}" if needs[piece] else "",
            "its place among the newer code beside it is a guess" if piece in guessed else "",
        ]
        return Outcome("back", "; ".join(filter(None, remarks)))

    return {piece: outcome(piece) for piece in sorted(graft.pieces, key=lambda piece: piece.field)}


def piece_lines(graft: Graft) -> list[list[Part]]:
    """Every piece under its field, with what becomes of it."""
    lines: list[list[Part]] = []
    for field, some in groupby(outcomes_of(graft).items(), lambda pair: pair[0].field):
        lines.append([(field, "strong")])
        for piece, outcome in some:
            rows = [
                (piece.name, outcome),
                *((one.name, Outcome("left", one.why)) for one in graft.displaced_by(piece)),
            ]
            lines += [
                ["  ", STATE_WORDS[state], f"  {name}", (remark and f": {remark}", "muted")]
                for name, (state, remark) in rows
            ]
    return lines


def piece_details(graft: Graft, piece: Piece, outcome: Outcome) -> list[list[Part]]:
    heads: dict[State, Part] = {
        "back": (f"Goes back into {piece.field}", "good"),
        "left": ("Left", "warn"),
        "present": ("Not needed", "strong"),
    }
    lines: list[list[Part]] = [[heads[outcome.state], outcome.remark and f": {outcome.remark}", "."]]
    for one in graft.displaced_by(piece):
        lines.append([("Left", "warn"), f": {one.why}. y copies them."])
        lines += [[("  │ ", "muted"), line] for line in one.text.splitlines()]
    return lines


def graft_command(db: str, plan: Plan) -> str:
    return shlex.join(["refine-replay", "graft", db, *(f"{plan.app}/{one.short_id}" for one in plan.events)])


def recovery_offers(
    recovery: Recovery, offer: Offer | None, how_to_graft: list[Part], other_restore: list[Part] | None = None
) -> list[list[Part]]:
    """A graft first and a restore second, each with its cost. The first line is the answer."""
    why, *rest = recovery_lines(recovery)
    restore = [why, *([other_restore] if other_restore else []), *rest]
    if offer is None:
        return [recovery_answer(recovery), *restore]
    plan, graft, untried = offer
    if not graft.restored:
        return [recovery_answer(recovery), [*graft_answer(plan, graft), " ", *how_to_graft], [], *restore]
    lacking = f"It leaves {plural(len(graft.left), 'piece')} out" if graft.left else "It leaves nothing out"
    skipped = f", and does not try {listed([one.short_id for one in untried], 3)}" if untried else ""
    answer: list[Part] = [
        (f"Graft {recovery.app}: ", "strong"),
        (f"{plural(len(graft.taken), 'lost piece')} can go back into {plan.onto.short_id}", "good"),
        ", and all later work stays.",
    ]
    cost: list[Part] = [("1. Graft", "strong"), f" what {edits_of(plan)} lost. {lacking}{skipped}."]
    second: list[Part] = recovery_answer(recovery)
    if version := recovery.version:
        discards = f"That discards {plural(len(recovery.discarded), 'later edit')}."
        second = [
            ("2. Restore", "strong"),
            f" {recovery.app} to {version.short_id} of {when(version.at)}. {discards}",
        ]
    return [answer, cost, checks_line(graft), how_to_graft, [], second, *restore]
