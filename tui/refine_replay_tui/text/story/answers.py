"""The answer to Replay's question: would a policy have stopped it, and why did it end as it did?"""

from refine_replay.comparing.causes import Cause, cause_of, is_disputed
from refine_replay.comparing.policies import Comparison
from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import RuleName
from refine_replay.refine.policies import POLICIES
from refine_replay.wording import plural
from refine_replay_tui.signs import BAD, GOOD, WARN, Part, Sign, sign_of
from refine_replay_tui.text.story.changes import harm, why_unjudged
from refine_replay_tui.text.story.live import live_answer


def replay_answer(comparison: Comparison, policy: PolicyName, rule: RuleName) -> list[Part]:
    if comparison.runs[policy].live_from:
        return live_answer(comparison, rule)
    answer = _blocked_or_not(comparison, policy, rule)
    if comparison.live:
        return [*answer, " This is the record, not the live run."]
    if comparison.rounds:
        return [
            *answer,
            " Auto-fix ",
            (comparison.rounds.words, "warn" if comparison.rounds.left else "plain"),
        ]
    return [*answer, " ", _as_it_ran(comparison, rule)]


def cautions(comparison: Comparison, problem: str | None) -> list[str]:
    """What makes the record less than it seems."""
    found = [comparison.disagreement(), problem and f"in an imperfect history: {problem}"]
    if (
        comparison.published is None
        and comparison.event.status == "published"
        and comparison.event.brings_code
    ):
        return []  # Its answer left no version, as the steps themselves tell.
    return [f"This edit is {said}." for said in found if said]


def outcome_of(comparison: Comparison, policy: PolicyName, rule: RuleName) -> tuple[Sign, str, str]:
    """A policy's sign, its outcome in a few words, and what to bear in mind about it."""
    run = comparison.runs[policy]
    is_incomplete = comparison.rounds and comparison.rounds.left and run.outcome == "unknown"
    outcome = "incomplete" if is_incomplete else run.outcome
    words: str = outcome
    if run.blocked_at:
        words = "blocked; retry unknown" if outcome == "unknown" else f"blocked, then {outcome}"
    aside = "as it ran" if policy == comparison.event.policy else "assumed" if run.assumed else ""
    aside = "live" if run.live_from else aside
    judgement = comparison.judged(run.end.fields, rule)
    if judgement and judgement.blocks:
        return BAD, words if run.blocked_at else f"published, {judgement.verdict}", aside
    if run.blocked_at and is_disputed(comparison, run, rule):
        return WARN, words, aside if aside in ("as it ran", "live") else "disputed"
    return GOOD if run.blocked_at else sign_of("failed" if is_incomplete else run.outcome), words, aside


def _blocked_or_not(comparison: Comparison, policy: PolicyName, rule: RuleName) -> list[Part]:
    run = comparison.runs[policy]
    if run.blocked_at:
        by: Part = (f" by {policy} on attempt {run.blocked_at}", "strong")
        if is_disputed(comparison, run, rule):
            return [("BLOCKED", "warn"), by, f", though the {rule} rule would pass it."]
        return [("BLOCKED", "good"), by, "."]
    stopping = [name for name, other in comparison.runs.items() if other.blocked_at]
    would = f", but {' and '.join(stopping)} would block it." if stopping else "."
    judgements = [tried.judgement for tried in run.attempts if tried.judgement]
    if comparison.anchor is None:
        return [("NOT CHECKED", "unsure"), ": there is no earlier version to compare with."]
    if not judgements and any("unapplied" in tried.reasons for tried in run.attempts[-1:]):
        return [("UNAPPLIED", "unsure"), ": an edit does not match the code that it was made for."]
    if POLICIES[policy].rule and not judgements:
        return [("NOT CHECKED", "unsure"), ": no usable output was recorded."]
    if judgements and judgements[-1].verdict != "ok":
        why = f"{judgements[-1].verdict}: {why_unjudged(judgements[-1])}"
        return [("NOT BLOCKED", "unsure"), f" by {policy}, which could not judge it ({why}){would}"]
    is_missed = any(not is_disputed(comparison, comparison.runs[name], rule) for name in stopping)
    return [("NOT BLOCKED", "bad" if is_missed else "strong"), f" by {policy}{would}"]


def _as_it_ran(comparison: Comparison, rule: RuleName) -> str:
    event, run = comparison.event, comparison.as_ran
    lead = f"It really ran under {event.policy}, and"
    if event.status == "failed":
        if not run.attempts:
            return f"{lead} failed; no attempt was recorded."
        return f"{lead} failed after {plural(len(run.attempts), 'attempt')}, so users kept the last version."
    if comparison.published is None and run.attempts and run.attempts[-1].decoded:
        return "The record does not say what was published."
    judgement = comparison.judged(comparison.published, rule)
    if judgement and judgement.blocks:
        return f"{lead} published {harm(judgement)}. {why_published(cause_of(comparison, rule))}"
    which = f" attempt {len(run.attempts)}" if len(run.attempts) > 1 else ""
    lead += f" published{which}" if which else " was published"
    if judgement is None:
        return f"{lead}."
    return f"{lead}. The {rule} rule {'finds no damage' if judgement.verdict == 'ok' else 'cannot judge the result'}."


def why_published(cause: Cause | None) -> str:
    if cause is None:
        return "The record does not say why it was published."
    unseen = "nothing compared it with the version before"
    if cause.guard:
        unseen = f"the {cause.guard} check {'passed' if cause.guard_said == 'ok' else 'could not judge'} it"
    if cause.fragment:
        return f"The retry was given only attempt {cause.fragment}'s fragment of the app, and {unseen}."
    if cause.was_validated:
        return f"The builder's validator found no error in it, and {unseen}."
    return f"No attempts were recorded; as far as is known, {unseen}."
