"""The fleet's tables. Every count knows which refines are behind it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

from refine_replay.checks.names_size import PRODUCTION, Thresholds
from refine_replay.fleet.comparison import is_worse_at
from refine_replay.fleet.rates import FleetRates, ModelRates, Quartiles
from refine_replay.fleet.sweep import STEPS, Sweep
from refine_replay.model.lineage import Label
from refine_replay.model.records import PolicyName
from refine_replay.refine.policies import POLICIES
from refine_replay.store import Snapshot, tallies, what_ifs
from refine_replay.store.measures import NO_MODEL, Measure, WhatIfMeasure
from refine_replay.wording import listed, percent, size
from refine_replay_tui.signs import Part, Tone, plain
from refine_replay_tui.text.fleet.numbers import fine_percent, interval

WhatIfs: TypeAlias = Mapping[PolicyName, Mapping[WhatIfMeasure, int] | None]

# For each measure, its row's label and what it says of the refines behind it.
MEASURES: dict[Measure, tuple[str, str]] = {
    "refines": ("Edits published", "that were published"),
    "continued": ("Customer built on it", "that the next edit built on"),
    "restored": ("Customer restored", "that a restore followed"),
    "undone": ("Undone, then or later", "that a later restore undid"),
    "destroyed": ("Destroyed code", "that destroyed code"),
    "failed": ("Failed, not published", "that failed"),
    "blocked": ("Blocked by a guard", "with an attempt that a guard blocked"),
    "blocked_attempts": (" attempts blocked", "with an attempt that a guard blocked"),
    "unjudged": ("Could not be judged", "that the rule could not judge"),
    "lost": ("Lost over 60% of it", "that lost over 60% of the JavaScript"),
    "retried": (" after a retry", "that lost the JavaScript after a retry"),
    "on_fragment": (
        "  given a fragment",
        "that lost the JavaScript in a retry that was given only a fragment",
    ),
    "patch": (" left only a patch", "that left only the new code in place of the JavaScript"),
    "retried_patch": ("  after a retry", "that left a patch after a retry"),
    "short_rewrite": (
        " rewrote it shorter",
        "that rewrote the JavaScript much shorter at the first attempt",
    ),
}
_RATES: tuple[Measure, ...] = (
    *("refines", "continued", "restored", "undone", "destroyed"),
    *("unjudged", "failed", "blocked", "blocked_attempts"),
)
_LOSSES: tuple[Measure, ...] = ("lost", "retried", "on_fragment", "patch", "retried_patch", "short_rewrite")
COUNTS_ONLY: tuple[Measure, ...] = ("refines", "blocked_attempts")
_RETRIES: tuple[Measure, ...] = ("retried", "on_fragment", "retried_patch")
_NEXT: dict[Label, str] = {
    "continued": "built on",
    "restored": "restored",
    "other": "neither built on nor restored",
}
_ENDINGS: dict[WhatIfMeasure, tuple[str, str]] = {
    "blocked": ("Blocked", "would have an attempt blocked"),
    "published": ("Published", "would be published"),
    "failed": ("Failed", "would fail"),
    "unknown": ("Unknown", "would need a retry that was never recorded"),
    "assumed": ("Assumed", "would rest on an answer that was given to another prompt"),
    "unjudged": ("Not judged", "would be published with no verdict"),
}


class Behind(NamedTuple):
    """`words` complete "12 edits ...". `find` gives their keys."""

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
    measures = [m for m in _RATES if rates.counts[m] or m not in ("unjudged", "blocked_attempts")]
    return _by_model("What became of each model's edits", "count, share (95% range)", rates, measures)


def losses_table(rates: FleetRates) -> Table:
    unknown = any(0 < model.counts["lost"] == model.counts["unrecorded"] for model in rates.models)
    note = "indented: % of the losses; kinds overlap" + "; ? not recorded" * unknown
    return _by_model("How edits lost JavaScript", note, rates, _LOSSES)


def tokens_table(rates: FleetRates) -> Table:
    def cell(model: ModelRates, measure: Measure, tokens: Quartiles | None) -> Cell:
        if tokens is None:
            return Cell([("not recorded" if model.counts[measure] else "–", "muted")])
        spread = f" ({size(tokens.low)}–{size(tokens.high)})"
        return Cell([f"{tokens.median:,}", (f"{spread:<12}", "muted")], _behind(rates, model, measure))

    rows = [
        [Cell(["Median output tokens"]), *(cell(model, "refines", model.tokens) for model in rates.models)],
        [Cell([" of the losses"]), *(cell(model, "lost", model.tokens_of_losses) for model in rates.models)],
    ]
    return Table(
        "What the models wrote",
        "the median, and the range of the middle half",
        ["", *(m.name for m in rates.models)],
        rows,
    )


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
        return Cell(
            [(f"{_flagged(sweep, pair, label, model):,}", tone)], _behind_flags(sweep, pair, [label], model)
        )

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
        "names, size",
        *(m.name for m in rates.models),
        f"(of {all_['restored']:,})",
        f"(of {other:,})",
    ]
    groups = ["Limits on", *["Built on"] * len(rates.models), "Restored", "Neither"]
    title = f"What the names-size rule would flag in {listed(fields) or 'js and html'}"
    return Table(title, "edits flagged, by what the customer did next", headings, rows, groups)


def map_table(sweep: Sweep, yours: Thresholds) -> Table:
    """The whole plane of thresholds at a glance. The cell of `yours` is marked, or the two that it lies between."""

    def is_near(step: float) -> bool:
        return abs(STEPS.index(step) - STEPS.index(yours.size)) <= 1

    def cell(pair: Thresholds) -> Cell:
        restored, continued = _flagged(sweep, pair, "restored"), _flagged(sweep, pair, "continued")
        is_yours = pair.kept == yours.kept and is_near(pair.size)
        tone: Tone = "accent" if is_yours else "strong" if pair == PRODUCTION else "plain"
        parts: list[Part] = [
            (f"{'◆' if is_yours else ' '}{size(restored)}", tone),
            (f"/{size(continued)}", "muted" if tone == "plain" else tone),
        ]
        return Cell(parts, _behind_flags(sweep, pair, ["restored", "continued"]))

    sizes = STEPS[2:-4:2]
    rows = [
        [Cell([f"{kept:.0%}"]), *(cell(Thresholds(kept, step)) for step in sizes)] for kept in STEPS[1:-3]
    ]
    headings = ["Names ╲ size", *(f"{step:.0%}" for step in sizes)]
    return Table("Every pair of limits", "edits flagged: restored/built on; ◆ yours", headings, rows)


def what_if_table(known: WhatIfs, pending: Mapping[PolicyName, str] | None = None) -> Table:
    """A policy that has no counts yet shows what is `pending` for it in their place."""

    def cell(policy: PolicyName, measure: WhatIfMeasure) -> Cell:
        find = partial(what_ifs.refines_ending, policy=policy, measure=measure)
        behind = Behind(f"that under {policy} {_ENDINGS[measure][1]}", find, policy)
        counts = known[policy]
        if counts is None:
            is_first = measure == "blocked"
            return Cell([(pending[policy], "unsure") if pending and is_first else ("…", "muted")], behind)
        return Cell([(f"{counts[measure]:,}", "plain" if counts[measure] else "muted")], behind)

    rows = [
        [
            Cell([policy, (f": {POLICIES[policy].rule or 'no check'}", "muted")]),
            *(cell(policy, measure) for measure in _ENDINGS),
        ]
        for policy in known
    ]
    total = next((f"{counts['refines']:,} " for counts in known.values() if counts), "")
    headings = ["", *(label for label, _ in _ENDINGS.values())]
    return Table(
        "What if every edit had run under one policy?",
        f"all {total}edits; a blocked edit may still be published on a retry",
        headings,
        rows,
    )


def _by_model(title: str, note: str, rates: FleetRates, measures: Sequence[Measure]) -> Table:
    pair = rates.old_and_new

    def column(model: ModelRates) -> list[Cell]:
        spelled = [_spelled(model, measure) for measure in measures]
        shares, intervals = (max(len(row[n]) for row in spelled) for n in (1, 2))
        cells = []
        for measure, (count, share, bounds) in zip(measures, spelled, strict=True):
            is_worse = pair is not None and model is pair[1] and is_worse_at(measure, *pair)
            tone: Tone = "bad" if is_worse else "plain" if model.counts[measure] else "muted"
            parts: list[Part] = [(f"{'▲' * is_worse}{count}", tone), (f" {share:>{shares}}", tone)]
            cells.append(Cell([*parts, (f" {bounds:<{intervals}}", "muted")], _behind(rates, model, measure)))
        return cells

    labels = [Cell([MEASURES[measure][0]]) for measure in measures]
    rows = list(zip(labels, *map(column, rates.models), strict=True))
    marked = any("▲" in plain(*cell.parts) for row in rows for cell in row)
    note += f"; ▲ worse than {pair[0].name}" if pair and marked else ""
    return Table(title, note, ["", *(model.name for model in rates.models)], rows)


def _spelled(model: ModelRates, measure: Measure) -> tuple[str, str, str]:
    rate = model.rate(measure)
    if measure in COUNTS_ONLY or not rate.total:
        return f"{rate.hits:,}", "", ""
    if measure in _RETRIES and model.counts["unrecorded"] == rate.total:
        return "?", "", ""
    if measure in _LOSSES[1:]:
        return f"{rate.hits:,}", percent(rate.share), ""
    return f"{rate.hits:,}", fine_percent(rate.share), f"({interval(rate)})"


def _behind(rates: FleetRates, model: ModelRates, measure: Measure) -> Behind:
    find = partial(tallies.refines_counted, selection=rates.selection, measure=measure, model=model.name)
    return Behind(f"{_on(model.name)}{MEASURES[measure][1]}", find, measure=measure)


def _flagged(sweep: Sweep, pair: Thresholds, label: Label, model: str | None = None) -> int:
    counts = sweep.flagged(pair).items()
    return sum(count for (on, labelled), count in counts if labelled == label and model in (None, on))


def _behind_flags(
    sweep: Sweep, pair: Thresholds, labels: Sequence[Label], model: str | None = None
) -> Behind:
    def find(snapshot: Snapshot) -> Sequence[int]:
        flagged = (
            one.event for one in sweep.behind(pair) if one.label in labels and model in (None, one.model)
        )
        return tallies.newest_first(snapshot, flagged)

    then = " or ".join(_NEXT[label] for label in labels)
    return Behind(f"{_on(model)}flagged at {_pair(pair)} that customers {then}", find, "guarded")


def _on(model: str | None) -> str:
    return "" if model in (None, NO_MODEL) else f"on {model} "


def _pair(thresholds: Thresholds) -> str:
    return f"{100 * thresholds.kept:g}%, {100 * thresholds.size:g}%"
