"""The words that a refine sends: feedback to the model, and the failure message to the customer."""

from refine_replay.answers.decoding import Decoded
from refine_replay.model.verdicts import FieldCheck, Judgement

GENERIC_FAILURE = "The change could not be made. Your app is as it was."
UNUSABLE = "The answer was cut off or was not an object of fields. Return the complete answer."
_MOST_LISTED = 5
_MOST_QUOTED = 1000


def unusable_feedback(decoded: Decoded | None) -> str:
    return f"{decoded.problems[0]} Return the complete answer." if decoded and decoded.unusable else UNUSABLE


def unapplied_feedback(decoded: Decoded) -> list[str]:
    """A message for each edit that does not apply, with the text that it looked for."""
    said = [
        problem + (f" It looked for:\n{effect.sought[:_MOST_QUOTED].rstrip()}" if effect.sought else "")
        for problem, effect in zip(decoded.problems, decoded.unapplied, strict=True)
    ]
    return [*said[:_MOST_LISTED], "None of the answer was applied. Send all of its edits again."]


def missing_feedback(missing: tuple[str, ...]) -> str:
    return f"The answer lacks {', '.join(missing)}. Return each field in full, or its sentinel if unchanged."


def destroyed_feedback(judgement: Judgement, request: str) -> str:
    asked = f" The user asked: {request}" if request else ""
    return (
        f"The answer lost existing code: {what_was_lost(judgement)}. "
        f"Return the complete app, with only the requested change.{asked}"
    )


def broken_feedback(judgement: Judgement) -> list[str]:
    return [f"{found.field}, line {found.line}: {found.message}" for found in judgement.new_blockers]


def explained_failure(blocked: Judgement | None) -> str:
    if blocked is None:
        return GENERIC_FAILURE
    if blocked.verdict == "destroyed":
        names = [name for check in blocked.checked if check.destroyed for name in check.lost_names]
        among = f", including {_listed(names, ', ')}" if names else ""
        harm = f"lost part of your app ({what_was_lost(blocked)}){among}"
    else:
        harm = f"broken your app ({_listed(broken_feedback(blocked), '; ')})"
    return (
        f"The change was not made, because it would have {harm}. Your app is as it was. "
        "To replace it with a new one, clear the history: that starts over."
    )


def what_was_lost(judgement: Judgement) -> str:
    losses = [_field_loss(check) for check in judgement.checked if check.destroyed]
    return _listed(losses or broken_feedback(judgement), "; ")


def _field_loss(check: FieldCheck) -> str:
    names = f"{check.names_kept} of {check.names_total} names and " if check.names_total else ""
    # Padding can keep the size up, and then the size alone would not say what is wrong.
    is_padded = check.substance_kept is not None and check.size_ratio >= 0.8
    original = f", but only {check.substance_kept:.0%} of its code" if is_padded else ""
    return f"{check.field} keeps {names}{check.size_ratio:.0%} of its size{original}"


def _listed(items: list[str], separator: str) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return separator.join(items[:_MOST_LISTED]) + more
