"""One of the fleet's rates over time, with each switch of model marked."""

from functools import partial

from refine_replay.fleet.overview import Overview
from refine_replay.fleet.rates import rate_in
from refine_replay.store import tallies
from refine_replay.store.measures import Measure
from refine_replay.wording import size, when
from refine_replay_tui.screens.fleet_counts import Counts
from refine_replay_tui.text.fleet.numbers import fine_percent, period_name, period_place
from refine_replay_tui.text.fleet.tables import COUNTS_ONLY, MEASURES, Behind
from refine_replay_tui.widgets.chart import Chart, Point
from refine_replay_tui.widgets.text import text

_TOO_FEW_TO_TRUST = 20


class RateChart(Chart):
    """A click on a column opens the refines behind it."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._plotted: Overview | None = None
        self._measure: Measure = "restored"

    def plot(self, overview: Overview, measure: Measure | None = None) -> None:
        if overview is self._plotted and measure in (None, self._measure):
            return
        self._plotted, self._measure = overview, measure or self._measure
        is_count, length = self._measure in COUNTS_ONLY, overview.period
        points, has_few = [], False
        for period in overview.periods:
            rate = rate_in(period.counts, self._measure)
            is_few = rate.hits > 0 and rate.total < _TOO_FEW_TO_TRUST and not is_count
            has_few |= is_few
            value = rate.hits if is_count else rate.share
            divider = f"{period.switched_to} →" if period.switched_to else ""
            points.append(Point(value, "muted" if is_few else "accent", "~" * is_few, divider=divider))
        self.show(
            points,
            lambda index: period_place(overview.periods[index].start, length),
            (lambda count: size(int(count))) if is_count else fine_percent,
        )
        label, which = MEASURES[self._measure]
        counted = "Edits" if is_count else "Share of losses" if label.startswith(" ") else "Share of edits"
        about = "Attempts blocked" if self._measure == "blocked_attempts" else f"{counted} {which}"
        self.border_title = text(f"{about}, by {period_name(length)}")
        switched = [model for model in overview.rates.models if model.switched_at][-1:]
        legend = [f"┊ {model.name} from {model.switched_at:%Y-%m-%d %H:%M}" for model in switched]
        self.border_subtitle = text("  ".join([*legend, *[f"~ under {_TOO_FEW_TO_TRUST} edits"] * has_few]))

    def on_chart_picked(self, picked: Chart.Picked) -> None:
        if self._plotted:
            start, length = self._plotted.periods[picked.index].start, self._plotted.period
            between, selection = (start, start + length), self._plotted.rates.selection
            find = partial(
                tallies.refines_counted, selection=selection, measure=self._measure, between=between
            )
            words = f"{MEASURES[self._measure][1]}, in the {period_name(length)} from {when(start)}"
            self.post_message(Counts.Chosen(Behind(words, find)))
