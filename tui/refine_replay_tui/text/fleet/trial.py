"""What the latest trial of a user's guard found."""

from functools import partial

from refine_replay.model.verdicts import RuleName
from refine_replay.store.trials import Cohort, GuardVerdict, Trial, TrialMeasure, refines_in_trial
from refine_replay.wording import plural, when
from refine_replay_tui.signs import Part, Tone, signed
from refine_replay_tui.text.fleet.tables import Behind, Cell, Table

# For each count, its label and what it says of the refines behind it.
_MEASURES: dict[TrialMeasure, tuple[str, str]] = {
    "refines": ("Edits published", "that were published"),
    "blocked": ("Your guard blocks", "that your guard blocks"),
    "agreed": (" and so does {rule}", "that your guard and {rule} both block"),
    "extra": (" and {rule} does not", "that your guard blocks and {rule} does not"),
    "missed": ("It misses, and {rule} catches", "that your guard misses and {rule} catches"),
    "unanswered": ("No answer from it", "for which your guard gave no answer"),
}
_COHORTS: dict[Cohort, tuple[str, str]] = {
    "all": ("All", ""),
    "kept": ("Kept", ", of those that customers built on and never undid"),
    "undone": ("Undone", ", of those that a later restore undid"),
}
_TONES: dict[TrialMeasure, Tone] = {"missed": "bad", "extra": "warn", "unanswered": "unsure"}


def trial_answer(trial: Trial, rule: RuleName) -> list[Part]:
    refines, blocked, missed, extra, unanswered = (
        trial.counts[measure, "all"] for measure in ("refines", "blocked", "missed", "extra", "unanswered")
    )
    if refines == unanswered:
        return [("Your guard has answered for no published edit.", "unsure")]
    differs = [f"misses {missed:,} that {rule} catches"] * bool(missed)
    differs += [f"blocks {extra:,} that {rule} lets through"] * bool(extra)
    return [
        (f"Your guard {', and '.join(differs)}.", "bad" if missed else "warn")
        if differs
        else (f"Your guard agrees with {rule}{' wherever it answered' * bool(unanswered)}.", "good"),
        f" It would have blocked {blocked:,} of {plural(refines, 'edit')},",
        f" {trial.counts['blocked', 'kept']:,} of which customers kept.",
        (f" It gave no answer for {unanswered:,}." * bool(unanswered), "unsure"),
    ]


def trial_table(trial: Trial, rule: RuleName) -> Table:
    def cell(measure: TrialMeasure, cohort: Cohort) -> Cell:
        count, words = trial.counts[measure, cohort], _MEASURES[measure][1] + _COHORTS[cohort][1]
        find = partial(refines_in_trial, rule=rule, measure=measure, cohort=cohort)
        tone = _TONES.get(measure, "plain") if count else "muted"
        return Cell([(f"{count:,}", tone)], Behind(words.format(rule=rule), find))

    rows = [
        [Cell([label.format(rule=rule)]), *(cell(measure, cohort) for cohort in _COHORTS)]
        for measure, (label, _) in _MEASURES.items()
    ]
    headings = ["", *(label for label, _ in _COHORTS.values())]
    return Table(
        f"Trial of {trial.guard}", f"{when(trial.at)} UTC; kept: built on, and never undone", headings, rows
    )


def guard_said(said: GuardVerdict) -> Part:
    return signed(said.verdict) if said.verdict else (f"? no answer: {said.problem}", "unsure")
