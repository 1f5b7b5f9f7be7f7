"""What Replay and `rerun` say of live runs."""

from typing import Any

from refine_replay.comparing.policies import Comparison
from refine_replay.model.verdicts import RuleName
from refine_replay.refine.runs import Tried
from refine_replay.wording import plural, when
from refine_replay_tui.signs import BAD, GOOD, Part, sign_of
from refine_replay_tui.text.story.told import Line, Told

NO_VALIDATOR = "The builder's validator is not at hand, so it has not judged any live attempt."


def live_answer(shown: Comparison, rule: RuleName) -> list[Part]:
    """`shown` is a comparison that shows one live run."""
    live, run = shown.shown_run
    if run.outcome == "unknown":
        ending = f"gave no answer for attempt {len(run.attempts) + 1}, so the outcome is unknown"
    elif run.outcome == "failed":
        ending = "was refused on every attempt, and the edit fails"
    else:
        judgement = shown.judged(run.end.fields, rule)
        said = (
            f"{rule} calls {judgement.verdict}"
            if judgement
            else "there is no earlier version to compare with"
        )
        ending = f"gets attempt {len(run.attempts)} published, which {said}"
    blocked = f" Attempt {run.blocked_at} was blocked." if run.blocked_at else ""
    return [("LIVE", "accent"), f": under {live.policy}, {live.model} {ending}.{blocked}"]


def live_told(shown: Comparison, rule: RuleName, index: int) -> Told:
    """One live run, as a row after the record's own steps."""
    live, run = shown.shown_run
    judgement = shown.judged(run.end.fields, rule)
    sign, outcome = sign_of(run.outcome), str(run.outcome)
    if judgement and judgement.blocks:
        sign, outcome = BAD, judgement.verdict
    elif judgement and judgement.verdict == "ok":
        sign = GOOD
    lines: list[Line] = [[(f"{'attempt':<9}{'tokens in':>9}{'out':>8}", "muted")]]
    lines += [_attempt_line(tried) for tried in run.attempts]
    lines += [live_answer(shown, rule), [(f"Asked {when(live.at)} UTC. {NO_VALIDATOR}", "muted")]]
    title = f"Live {index + 1}"
    return Told(sign, title, (outcome, sign.tone), f"Live run {index + 1}", lines, kind="live", live=index)


def live_json(shown: Comparison, rule: RuleName) -> dict[str, Any]:
    live, run = shown.shown_run
    published = shown.judged(run.end.fields, rule)
    return run.as_json() | {
        "model": live.model,
        "at": live.at.isoformat(),
        "verdict": published and published.verdict,
        "lost": shown.live_model_lost_code(rule),
        **dict(zip(("input_tokens", "output_tokens"), live.tokens, strict=True)),
    }


def live_note(count: int) -> Part:
    return (f" {plural(count, 'live run')} {'follows' if count == 1 else 'follow'} the steps.", "accent")


def _attempt_line(tried: Tried) -> Line:
    counts = (tried.attempt.input_tokens, tried.attempt.output_tokens)
    taken, given = ("–" if count is None else f"{count:,}" for count in counts)
    return [
        (f"{tried.number} {'live' if tried.live else 'record':<7}", "accent" if tried.live else "muted"),
        f"{taken:>9}{given:>8}  ",
        (", ".join(tried.reasons), "bad") if tried.reasons else "accepted",
    ]
