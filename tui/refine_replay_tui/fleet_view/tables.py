"""The fleet's tables. Every count knows which refines are behind it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

from refine_replay.checks.names_size import PRODUCTION, Thresholds
from refine_replay.fleet.rates import FleetRates, ModelRates, Quartiles
from refine_replay.fleet.sweep import Sweep
from refine_replay.history.lineage import Label
from refine_replay.history.records import PolicyName
from refine_replay.snapshot import Snapshot, tallies, what_ifs
from refine_replay.snapshot.measures import Measure, WhatIfMeasure
from refine_replay.wording import listed, percent, size
from refine_replay_tui.fleet_view.numbers import fine_percent, interval
from refine_replay_tui.signs import Part, Tone, plain

WhatIfs: TypeAlias = Mapping[PolicyName, Mapping[WhatIfMeasure, int] | None]

# For each measure, its row's label and what it says of the refines behind it.
MEASURES: dict[Measure, tuple[str, str]] = {
    "refines": ("Refines", "published"),
    "continued": ("Continued", "built on by the next refine"),
    "restored": ("Restored next", "followed by a restore"),
    "undone": ("Undone", "undone by a later restore"),
    "destroyed": ("Destroyed", "published and destroyed"),
    "failed": ("Failed", "failed"),
    "blocked": ("Blocked", "with an attempt that a guard blocked"),
    "unjudged": ("Not judged", "skipped or unverified"),
    "lost": ("Lost over 60%", "that lost over 60% of their JavaScript"),
    "retried": (" after a retry", "that lost their JavaScript after a retry"),
    "on_fragment": ("  on a fragment", "that lost their JavaScript in a retry on a fragment"),
    "patch": (" patch", "that left a patch in place of their JavaScript"),
    "retried_patch": ("  also retried", "that left a patch after a retry"),
    "short_rewrite": (" short rewrite", "that left a short rewrite"),
}
_RATES: tuple[Measure, ...] = ("refines", "continued", "restored", "undone", "destroyed", "failed", "blocked")
_LOSSES: tuple[Measure, ...] = ("lost", "retried", "on_fragment", "patch", "retried_patch", "short_rewrite")
_ENDINGS: dict[WhatIfMeasure, tuple[str, str]] = {
    "blocked": ("Blocked", "would have an attempt blocked"),
    "published": ("Published", "would be published"),
    "failed": ("Failed", "would fail"),
    "unknown": ("Unknown", "would need a retry that was never recorded"),
    "assumed": ("Assumed", "would rest on an attempt that only stands in"),
    "unjudged": ("Not judged", "would be published with the rule unable to judge"),
}


class Behind(NamedTuple):
    """`words` complete "12 refines ...". `find` gives their keys."""

    words: str
    find: Callable[[Snapshot], Sequence[int]]
    policy: PolicyName | None = None
    measure: Measure | None = None


class Cell(NamedTuple):
    parts: Sequence[Part]
    behind: Behind | None = None


@dataclass(frozen=True)
class Table:
    """Each row starts with its label. `groups` stand over `headings`, where one word is not enough."""

    title: str
    note: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    groups: Sequence[str] = ()

    @property
    def heading_rows(self) -> list[list[Cell]]:
        return [[Cell([(words, "strong")]) for words in row] for row in (self.groups, self.headings) if row]


def rates_table(rates: FleetRates) -> Table:
    measures: Sequence[Measure] = (*_RATES, "unjudged") if rates.counts["unjudged"] else _RATES
    return _by_model("Rates by model", "count, % and its 95% interval", rates, measures)


def losses_table(rates: FleetRates) -> Table:
    return _by_model("Lost JavaScript, by shape", "shapes overlap, and are % of the losses", rates, _LOSSES)


def tokens_table(rates: FleetRates) -> Table:
    def cell(model: ModelRates, measure: Measure, tokens: Quartiles | None) -> Cell:
        if tokens is None:
            return Cell([("not recorded" if model.counts[measure] else "–", "muted")])
        spread = f" ({size(tokens.low)}–{size(tokens.high)})"
        return Cell([f"{tokens.median:,}", (f"{spread:<12}", "muted")], _behind(rates, model, measure))

    rows = [
        [Cell(["All refines"]), *(cell(model, "refines", model.tokens) for model in rates.models)],
        [Cell(["Losses"]), *(cell(model, "lost", model.tokens_of_losses) for model in rates.models)],
    ]
    return Table("Output tokens", "median and middle half", ["", *(m.name for m in rates.models)], rows)


def sweep_table(
    rates: FleetRates,
    sweep: Sweep,
    pairs: Sequence[Thresholds],
    *,
    fields: Sequence[str] = (),
    movable: bool = False,
) -> Table:
    """If the first pair is `movable`, it is set apart from the rest."""

    def cell(pair: Thresholds, label: Label, model: str | None, tone: Tone) -> Cell:
        def counts(of_model: str, of_label: Label) -> bool:
            return of_label == label and model in (None, of_model)

        def find(snapshot: Snapshot) -> Sequence[int]:
            flagged = (one.event for one in sweep.behind(pair) if counts(one.model, one.label))
            return tallies.newest_first(snapshot, flagged)

        count = sum(number for group, number in sweep.flagged(pair).items() if counts(*group))
        words = f"{f'on {model} ' if model else ''}flagged at {_pair(pair)}, and labelled {label}"
        return Cell([(f"{count:,}", tone)], Behind(words, find, "guarded"))

    rows = []
    for position, pair in enumerate(pairs):
        is_yours = movable and position == 0
        tone: Tone = "accent" if is_yours else "strong" if pair == PRODUCTION else "plain"
        aside = " yours" if is_yours else " in use" if pair == PRODUCTION else ""
        rows.append(
            [
                Cell([(_pair(pair), tone), (aside, "muted")]),
                *(cell(pair, "continued", model.name, tone) for model in rates.models),
                cell(pair, "restored", None, tone),
                cell(pair, "other", None, tone),
            ]
        )
    all_ = rates.counts
    other = all_["refines"] - all_["continued"] - all_["restored"]
    headings = [
        "size under",
        *(m.name for m in rates.models),
        f"(of {all_['restored']:,})",
        f"(of {other:,})",
    ]
    groups = ["Names kept under,", *["Continued"] * len(rates.models), "Restored", "Other"]
    title = f"What names-size flags in {listed(fields) or 'js and html'}"
    return Table(title, "by what the user did next", headings, rows, groups)


def what_if_table(known: WhatIfs, pending: Part = "") -> Table:
    """A policy that has no counts yet shows `pending` in their place."""

    def cell(policy: PolicyName, measure: WhatIfMeasure) -> Cell:
        find = partial(what_ifs.refines_ending, policy=policy, measure=measure)
        behind = Behind(f"that under {policy} {_ENDINGS[measure][1]}", find, policy)
        counts = known[policy]
        if counts is None:
            return Cell([pending if measure == "blocked" else ("…", "muted")], behind)
        return Cell([(f"{counts[measure]:,}", "plain" if counts[measure] else "muted")], behind)

    rows = [[Cell([policy]), *(cell(policy, measure) for measure in _ENDINGS)] for policy in known]
    total = next((f"{counts['refines']:,} " for counts in known.values() if counts), "")
    headings = ["", *(label for label, _ in _ENDINGS.values())]
    return Table("What if all had run under", f"all {total}refines, of any size or age", headings, rows)


def _by_model(title: str, note: str, rates: FleetRates, measures: Sequence[Measure]) -> Table:
    pair = rates.old_and_new

    def column(model: ModelRates) -> list[Cell]:
        spelled = [_spelled(model, measure) for measure in measures]
        shares, intervals = (max(len(row[n]) for row in spelled) for n in (1, 2))
        cells = []
        for measure, (count, share, bounds) in zip(measures, spelled, strict=True):
            is_worse = (
                pair is not None
                and model is pair[1]
                and measure in ("restored", "undone", "destroyed", "failed", "lost")
                and model.rate(measure).exceeds(pair[0].rate(measure))
            )
            tone: Tone = "bad" if is_worse else "plain" if model.counts[measure] else "muted"
            parts: list[Part] = [(f"{'▲' * is_worse}{count} {share:>{shares}}", tone)]
            cells.append(Cell([*parts, (f" {bounds:<{intervals}}", "muted")], _behind(rates, model, measure)))
        return cells

    labels = [Cell([MEASURES[measure][0]]) for measure in measures]
    rows = list(zip(labels, *map(column, rates.models), strict=True))
    marked = any("▲" in plain(*cell.parts) for row in rows for cell in row)
    note += f"; ▲ above {pair[0].name}" if pair and marked else ""
    return Table(title, note, ["", *(model.name for model in rates.models)], rows)


def _spelled(model: ModelRates, measure: Measure) -> tuple[str, str, str]:
    rate = model.rate(measure)
    if measure == "refines" or not rate.total:
        return f"{rate.hits:,}", "", ""
    if measure in _LOSSES[1:]:
        return f"{rate.hits:,}", percent(rate.share), ""
    return f"{rate.hits:,}", fine_percent(rate.share), interval(rate)


def _behind(rates: FleetRates, model: ModelRates, measure: Measure) -> Behind:
    find = partial(tallies.refines_counted, selection=rates.selection, measure=measure, model=model.name)
    return Behind(f"on {model.name}, {MEASURES[measure][1]}", find, measure=measure)


def _pair(thresholds: Thresholds) -> str:
    return f"{100 * thresholds.kept:g}%, {100 * thresholds.size:g}%"
