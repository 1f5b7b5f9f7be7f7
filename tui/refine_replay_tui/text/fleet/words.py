"""What the fleet's counts support, and no more."""

from typing import Literal

from refine_replay.fleet.evidence import FEWEST_APPS
from refine_replay.fleet.rates import FleetRates, ModelRates, Rate, rate_in
from refine_replay.fleet.sweep import Flagged
from refine_replay.store.measures import NO_MODEL, Measure
from refine_replay.wording import listed, percent, plural, when
from refine_replay_tui.signs import Part
from refine_replay_tui.text.fleet.numbers import against, fine_percent, times

_SIGNS_OF_HARM: tuple[Measure, ...] = ("restored", "destroyed", "failed")
_ENOUGH_TO_COMPARE = 100


def selected(rates: FleetRates) -> str:
    """Completes "refines ..."."""
    least, since = rates.selection.min_size, rates.selection.since
    words = f"on over {least:,} characters of JavaScript" if least else "on any JavaScript"
    if rates.has_trees:
        words += " (in a repository, of one judged file)"
    return f"{words}, since {when(since)}" if since else words


def rates_answer(rates: FleetRates) -> list[Part]:
    """Is the new model worse?"""
    counts = rates.counts
    if not counts["refines"]:
        return [("NOTHING TO COUNT", "unsure"), f": no refine was published {selected(rates)}."]
    if (pair := rates.old_and_new) is None:
        restored, destroyed = (fine_percent(rate_in(counts, m).share) for m in ("restored", "destroyed"))
        return [
            ("No second model to compare.", "strong"),
            f" Of {plural(counts['refines'], 'refine')}, {restored} were restored next and {destroyed} destroyed",
            f"; {counts['unjudged']:,} could not be judged." if counts["unjudged"] else ".",
        ]
    old, new = pair
    higher = [measure for measure in _SIGNS_OF_HARM if new.rate(measure).exceeds(old.rate(measure))]
    lower = [measure for measure in _SIGNS_OF_HARM if old.rate(measure).exceeds(new.rate(measure))]
    if worse := [measure for measure in higher if new.apps[measure] >= FEWEST_APPS]:
        but = f", but {listed(lower)} less often" if lower else ""
        rises = listed([_rise(measure, new.rate(measure), old.rate(measure)) for measure in worse])
        return [(f"{new.name} is WORSE", "bad"), f" than {old.name}: {rises}{but}."]
    if higher:
        apps = plural(max(new.apps[measure] for measure in higher), "app")
        return [
            ("CANNOT TELL", "unsure"),
            f": on {new.name} more refines were {listed(higher)}, but in only {apps}.",
        ]
    if lower:
        falls = listed([f"{measure} {against(new.rate(measure), old.rate(measure))}" for measure in lower])
        return [(f"{new.name} does better", "good"), f" than {old.name}: {falls}."]
    fewer = min(old, new, key=lambda model: model.counts["refines"])
    if fewer.counts["refines"] < _ENOUGH_TO_COMPARE:
        return [
            ("TOO FEW TO TELL", "unsure"),
            f": {fewer.name} has {plural(fewer.counts['refines'], 'refine')}.",
        ]
    restores = against(new.rate("restored"), old.rate("restored"))
    return [
        ("No difference is shown", "strong"),
        f" between {new.name} and {old.name}: restored {restores}, and all intervals overlap.",
    ]


def conclusions(rates: FleetRates) -> list[str]:
    pair = rates.old_and_new
    models = [model for model in ([pair[1]] if pair else rates.models) if model.counts["refines"]]
    said = [*map(_losses, models), before_the_switch(*pair) if pair else "", *map(_tokens, models)]
    if unjudged := rates.counts["unjudged"]:
        said.append(
            f"{rates.selection.rule} could not judge {plural(unjudged, 'refine')}, so more may be destroyed."
        )
    return [sentence for sentence in said if sentence]


def trade_off(rates: FleetRates, flagged: Flagged) -> list[list[Part]]:
    """What a pair of thresholds catches, and what it costs."""

    def share(label: Literal["restored", "continued"]) -> Part:
        rate = Rate(sum(flagged[model.name, label] for model in rates.models), rates.counts[label])
        return (
            f"{rate.hits:,} of {rate.total:,}{f' ({fine_percent(rate.share)})' * bool(rate.total)}",
            "strong",
        )

    return [
        ["That flags ", share("restored"), " refines that users then restored,"],
        ["and ", share("continued"), " that they built on, which need not be healthy."],
    ]


def _rise(measure: Measure, new: Rate, old: Rate) -> str:
    often = f" {times(new.share / old.share)} as often" if old.hits else " more often"
    return f"{measure}{often} ({against(new, old)})"


def _losses(model: ModelRates) -> str:
    counts = model.counts
    of_all = f"Of {plural(counts['refines'], 'refine')}{f' on {model.name}' * (model.name != NO_MODEL)}"
    if not counts["lost"]:
        return f"{of_all}, none lost over 60% of its JavaScript."
    lead = f"{of_all}, {counts['lost']:,} lost over 60% of the JavaScript, in {plural(model.apps['lost'], 'app')}."
    if counts["unrecorded"] == counts["lost"]:
        return f"{lead} Their attempts were not recorded, so nothing says how many went through a retry."
    if not counts["retried"]:
        retries = "No retry is recorded for any."
    else:
        share = percent(model.rate("retried").share)
        retries = f"{counts['retried']:,} of them ({share}) went through a retry"
        retries += (
            f", and {counts['on_fragment']:,} of those retries were handed a fragment in place of the app."
        )
    unrecorded = f" For {counts['unrecorded']:,}, no attempts were recorded." if counts["unrecorded"] else ""
    return f"{lead} {retries}{unrecorded}"


def _tokens(model: ModelRates) -> str:
    if not (model.tokens and model.tokens_of_losses and model.tokens_of_losses.high < model.tokens.low):
        return ""
    whose = "The" if model.name == NO_MODEL else f"{model.name}'s"
    losses, overall = model.tokens_of_losses.median, model.tokens.median
    return f"{whose} losses took a median of {losses:,} output tokens, against {overall:,} overall."


def before_the_switch(old: ModelRates, new: ModelRates) -> str:
    before, after = old.rate("lost"), new.rate("lost")
    if not before.hits:
        could = fine_percent(before.interval[1])
        return f"{old.name} had no such loss in {plural(before.total, 'refine')}, which allows a rate of up to {could}."
    lead = f"{old.name} lost code{' too' * bool(after.hits)}, in {before.hits:,} of {plural(before.total, 'refine')}"
    if not after.hits:
        return f"{lead}."
    if after.exceeds(before):
        how = f"{new.name} does so {times(after.share / before.share)} as often ({against(after, before)})"
    else:
        how = f"{new.name} is not shown to do so more often ({against(after, before)})"
    return f"{lead}; {how}. The pipeline published such losses on both, so going back would not end them."
