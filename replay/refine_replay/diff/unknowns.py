"""An edit to a field whose code nobody has, since it was a sentinel with no anchor."""

from dataclasses import replace

from refine_replay.model.fields import UNKNOWN_CODE, Fields, changed_fields
from refine_replay.model.verdicts import Finding, Judgement


def doubted(judgement: Judgement, before: Fields, after: Fields) -> Judgement:
    """Code that is seen to be gone is gone. No other verdict holds once an unknown field has changed."""
    if judgement.verdict == "destroyed":
        return judgement
    doubts = [
        Finding("history", "unverified", name, 1, f"the code of {name} is a sentinel with no anchor")
        for name in changed_fields(before, after)
        if UNKNOWN_CODE in (before.get(name), after.get(name))
    ]
    return replace(judgement, verdict="unverified", findings=tuple(doubts)) if doubts else judgement
