"""Is the new model worse than the old one? What the counts support, and no more."""

from dataclasses import dataclass
from typing import Literal

from refine_replay.fleet.evidence import FEWEST_APPS
from refine_replay.fleet.rates import ModelRates
from refine_replay.store.measures import Measure

_SIGNS_OF_HARM: tuple[Measure, ...] = ("restored", "destroyed", "failed")
_ENOUGH_TO_COMPARE = 100


@dataclass(frozen=True, slots=True)
class ModelComparison:
    """`higher` and `lower` are the signs of harm on which the finding rests."""

    finding: Literal["worse", "too_few_apps", "better", "too_few_refines", "alike"]
    higher: list[Measure]
    lower: list[Measure]


def compare_models(old: ModelRates, new: ModelRates) -> ModelComparison:
    higher = [measure for measure in _SIGNS_OF_HARM if is_worse_at(measure, old, new)]
    lower = [measure for measure in _SIGNS_OF_HARM if is_worse_at(measure, new, old)]
    if widespread := [measure for measure in higher if new.apps[measure] >= FEWEST_APPS]:
        return ModelComparison("worse", widespread, lower)
    if higher or lower:
        return ModelComparison("too_few_apps" if higher else "better", higher, lower)
    are_few = min(old.counts["refines"], new.counts["refines"]) < _ENOUGH_TO_COMPARE
    return ModelComparison("too_few_refines" if are_few else "alike", [], [])


def is_worse_at(measure: Measure, old: ModelRates, new: ModelRates) -> bool:
    """Whether the measure counts harm, and `new` has more of it than chance explains."""
    return measure in (*_SIGNS_OF_HARM, "undone", "lost") and new.rate(measure).exceeds(old.rate(measure))


def losses_are_short(model: ModelRates) -> bool:
    """Whether the answers that lost code stand out from the model's others by their few tokens."""
    return bool(model.tokens and model.tokens_of_losses and model.tokens_of_losses.high < model.tokens.low)
