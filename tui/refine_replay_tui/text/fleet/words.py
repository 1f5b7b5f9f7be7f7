"""The fleet's counts, and what the engine concludes from them, in sentences."""

from typing import Literal

from refine_replay.fleet.comparison import compare_models, is_worse_at, losses_are_short
from refine_replay.fleet.rates import FleetRates, ModelRates, Rate, rate_in
from refine_replay.fleet.sweep import Flagged
from refine_replay.store.measures import NO_MODEL, Measure
from refine_replay.wording import listed, percent, plural, when
from refine_replay_tui.signs import Part
from refine_replay_tui.text.fleet.numbers import against, fine_percent, times

_HARMS: dict[Measure, str] = {"restored": "are restored", "destroyed": "destroy code", "failed": "fail"}


def selected(rates: FleetRates) -> str:
    """Completes "edits ..."."""
    least, since = rates.selection.min_size, rates.selection.since
    words = (
        f"to apps with over {least:,} characters of JavaScript" if least else "to apps with any JavaScript"
    )
    if rates.has_trees:
        words += " (in a repository, in one file that the edit changed)"
    return f"{words}, since {when(since)}" if since else words


def rates_answer(rates: FleetRates) -> list[Part]:
    """Is the new model worse?"""
    counts = rates.counts
    if not counts["refines"]:
        return [("NOTHING TO COUNT", "unsure"), f": no edits were published {selected(rates)}."]
    if (pair := rates.old_and_new) is None:
        restored, destroyed = (fine_percent(rate_in(counts, m).share) for m in ("restored", "destroyed"))
        return [
            ("No second model to compare.", "strong"),
            f" Of {plural(counts['refines'], 'edit')}, {restored} were followed by a restore",
            f" and {destroyed} destroyed code",
            f"; {counts['unjudged']:,} could not be judged." if counts["unjudged"] else ".",
        ]
    old, new = pair
    compared = compare_models(old, new)
    higher, lower = ([_HARMS[measure] for measure in side] for side in (compared.higher, compared.lower))
    match compared.finding:
        case "worse":
            but = f", but {listed(lower)} less often" if lower else ""
            rises = listed([_rise(m, new.rate(m), old.rate(m)) for m in compared.higher])
            return [(f"{new.name} is WORSE", "bad"), f" than {old.name}: its edits {rises}{but}."]
        case "too_few_apps":
            apps = plural(max(new.apps[measure] for measure in compared.higher), "app")
            return [
                ("CANNOT TELL", "unsure"),
                f": edits by {new.name} {listed(higher)} more often, but in only {apps}.",
            ]
        case "better":
            falls = [f"{_HARMS[m]} less often ({against(new.rate(m), old.rate(m))})" for m in compared.lower]
            return [(f"{new.name} does better", "good"), f" than {old.name}: its edits {listed(falls)}."]
        case "too_few_refines":
            count, name = min((model.counts["refines"], model.name) for model in pair)
            return [("TOO FEW TO TELL", "unsure"), f": {name} has {plural(count, 'edit')}."]
        case "alike":
            restores = against(new.rate("restored"), old.rate("restored"))
            return [
                ("No difference is shown", "strong"),
                f" between {new.name} and {old.name}: edits restored, {restores}. Chance could explain every gap.",
            ]


def conclusions(rates: FleetRates) -> list[str]:
    pair = rates.old_and_new
    models = [model for model in ([pair[1]] if pair else rates.models) if model.counts["refines"]]
    said = [*map(_losses, models), before_the_switch(*pair) if pair else "", *map(_tokens, models)]
    if unjudged := rates.counts["unjudged"]:
        said.append(
            f"The {rates.selection.rule} rule could not judge {plural(unjudged, 'edit')}, so more may have lost code."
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
        ["That flags ", share("restored"), " edits that customers then restored,"],
        ["and ", share("continued"), " that they built on, which may be false alarms."],
    ]


def _rise(measure: Measure, new: Rate, old: Rate) -> str:
    often = f" {times(new.share / old.share)} as often" if old.hits else " more often"
    return f"{_HARMS[measure]}{often} ({against(new, old)})"


def _losses(model: ModelRates) -> str:
    counts = model.counts
    of_all = f"Of {plural(counts['refines'], 'edit')}{f' on {model.name}' * (model.name != NO_MODEL)}"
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
        retries += f", and {counts['on_fragment']:,} of those retries were given only a fragment of the app."
    unrecorded = f" For {counts['unrecorded']:,}, no attempts were recorded." if counts["unrecorded"] else ""
    return f"{lead} {retries}{unrecorded}"


def _tokens(model: ModelRates) -> str:
    if not (model.tokens and model.tokens_of_losses and losses_are_short(model)):
        return ""
    whose = "The" if model.name == NO_MODEL else f"{model.name}'s"
    losses, overall = model.tokens_of_losses.median, model.tokens.median
    return f"{whose} losses took a median of {losses:,} output tokens, against {overall:,} overall."


def before_the_switch(old: ModelRates, new: ModelRates) -> str:
    before, after = old.rate("lost"), new.rate("lost")
    if not before.hits:
        could = fine_percent(before.interval[1])
        return f"{old.name} had no such loss in {plural(before.total, 'edit')}, so its rate is probably under {could}."
    lead = f"{old.name} lost code{' too' * bool(after.hits)}, in {before.hits:,} of {plural(before.total, 'edit')}"
    if not after.hits:
        return f"{lead}."
    if is_worse_at("lost", old, new):
        how = f"{new.name} does so {times(after.share / before.share)} as often ({against(after, before)})"
    else:
        how = f"{new.name} is not shown to do so more often ({against(after, before)})"
    return (
        f"{lead}; {how}. Such losses were published under both models, so switching back would not end them."
    )
