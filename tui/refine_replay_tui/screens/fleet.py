"""Fleet: is the new model worse, and where should the thresholds lie?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Static

from refine_replay.checks.names_size import PRODUCTION
from refine_replay.fleet.overview import FIELD_CHOICES, Overview, overview
from refine_replay.fleet.sweep import USUAL, stepped
from refine_replay.fleet.tallying import tallying
from refine_replay.fleet.what_if import stored_what_ifs
from refine_replay.model.times import parse_typed_time
from refine_replay.store import reach
from refine_replay.store.measures import Selection
from refine_replay.store.trials import Trial, latest_trial
from refine_replay.store.upkeep.background import background_of
from refine_replay.wording import ago, size, when
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.screens.fleet_chart import RateChart
from refine_replay_tui.screens.fleet_counts import Counts
from refine_replay_tui.screens.fleet_trial import TrialPage
from refine_replay_tui.screens.fleet_what_if import WhatIfCounts
from refine_replay_tui.screens.prompt import Choice, Prompt
from refine_replay_tui.screens.reviewing import ReviewingScreen
from refine_replay_tui.signs import Part, gauge, plain
from refine_replay_tui.text.fleet import tables
from refine_replay_tui.text.fleet.layout import table_lines
from refine_replay_tui.text.fleet.words import conclusions, rates_answer, selected, trade_off
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.text import text

_PAGES = ("Rates", "Cause", "Thresholds", "Trial")
_TRIAL = 3
_ROOM_FOR_ALL_PAGES = 160, 44
_MIN_SIZES = (0, 1000, 3000, 5000, 20_000)


class FleetScreen(ReviewingScreen):
    TITLE = "Fleet"
    HELP = """
    Fleet compares models across all apps, and helps to choose where a check should draw the line.
    The true rate very probably lies in the 95% range beside it.
    ▲ marks a rate that is above the old model's by more than chance explains.
    The chart follows the row that the cursor is on.
    """
    CSS_PATH = "fleet.tcss"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("tab", "pane(1)", "Go to the next pane"),
        bind("shift+tab", "pane(-1)", "Go to the previous pane"),
        bind("1", "page(0)", "Rates by model, and over time", "page"),
        bind("2", "page(1)", "Cause: how edits lost code", "page"),
        bind("3", "page(2)", "Thresholds, and what each policy would have done", "page"),
        bind("4", "page(3)", "Trial: what your own guard would have blocked and missed", "page"),
        bind("comma", "threshold('kept', -1)", "Lower the threshold on names kept"),
        bind("full_stop", "threshold('kept', 1)", "Raise the threshold on names kept"),
        bind("minus", "threshold('size', -1)", "Lower the threshold on size"),
        bind("plus,equals_sign", "threshold('size', 1)", "Raise the threshold on size"),
        bind("0", "reset", "Put both thresholds back to those in use"),
        bind("p", "what_if", "What if: replay every edit under each policy", "what if"),
        bind("x", "field", "Let only js, only html, or both flag an edit"),
        bind("u", "min_size", "Count only apps above a size", "min size"),
        bind("t", "since", "Count only the edits from a time on", "since"),
        bind("w", "report", "Write the report on the fleet and its worst incident", "report"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.thresholds, self._fields = PRODUCTION, FIELD_CHOICES[0]
        self._selection = Selection("substance")
        self._overview: Overview | None = None
        self._page = 0
        self.chart, self.words = RateChart(), Reader(id="words", classes="panel")
        self.rates, self.losses = Counts("rates", row=2), Counts("losses")
        self.yours, self.map = Counts("yours", column=-3), Counts("map", row=5, column=4)
        self.what_if = WhatIfCounts(self)
        self.trial = TrialPage()
        self._pages = (
            Vertical(self.chart, self.rates),
            Vertical(self.words, self.losses),
            Horizontal(Vertical(self.yours, self.what_if), self.map, id="choosing"),
            self.trial,
        )
        self._all_pages = Container(*self._pages, id="pages")
        self._nothing = Static(id="nothing")

    def body(self) -> ComposeResult:
        self.words.border_title, self._all_pages.display = "What the counts show", False
        yield self._all_pages
        yield self._nothing

    def on_mount(self) -> None:
        self._tallying = background_of(self.snapshot, "tally")
        self.set_interval(0.2, self._show_tallying)

    def came_into_view(self) -> None:
        self.review(self._load)

    def rule_changed(self) -> None:
        self.review(self._load)

    def on_resize(self, event: events.Resize) -> None:
        width, height = _ROOM_FOR_ALL_PAGES
        self.set_class(event.size.width >= width and event.size.height >= height, "-roomy")
        self._turn_to(self._page)
        self._show_thresholds()

    def _load(self) -> None:
        snapshot, selection = self.snapshot, replace(self._selection, rule=self.rule)
        if self._overview is None or self._overview.rates.selection != selection:
            self._say_only(
                "The counts appear once every edit is judged and counted.\nEsc goes back meanwhile."
            )
            self.answer(("Counting edits…", "unsure"))
        if self.unreviewed:
            self.work("overview", lambda: None, lambda _: None)  # Drops an answer that is on its way.
            self.show_progress()
            return

        def job() -> tuple[Overview, tables.WhatIfs, Trial | None]:
            self._tallying.run(tallying(selection.rule))
            return (
                overview(snapshot, selection),
                stored_what_ifs(snapshot),
                latest_trial(snapshot, selection.rule),
            )

        def failed(error: Exception) -> None:
            self._say_only("Go back with Esc, and press F to try again.")
            self.answer(("Not all is counted", "unsure"), f": {error}")

        self.work("overview", job, lambda found: self._loaded(*found), failed)

    def _say_only(self, words: str) -> None:
        self._overview, self._all_pages.display, self._nothing.display = None, False, True
        self._nothing.update(text(words, multiline=True))
        self.set_focus(None)
        self.locate()

    def _loaded(self, found: Overview, what_ifs: tables.WhatIfs, trial: Trial | None) -> None:
        rates = found.rates
        if not (rates.models or trial):
            self.answer(*rates_answer(rates))
            if reach(self.snapshot):
                self._say_only("u counts smaller apps too, and t changes the period.")
            else:
                self.answer("This snapshot is empty.")
                self._say_only("Add a history with: refine-replay import DB SOURCE")
            return
        self._overview, self._all_pages.display, self._nothing.display = found, True, False
        self.trial.show(trial, rates.selection.rule)
        if rates.models:
            self._show_counts(found, what_ifs)
        self._turn_to(self._page)

    def _show_counts(self, found: Overview, what_ifs: tables.WhatIfs) -> None:
        rates = found.rates
        self.chart.plot(found)
        self.rates.show(tables.rates_table(rates))
        losses, tokens = tables.losses_table(rates), tables.tokens_table(rates)
        self.losses.show(
            replace(losses, rows=[*losses.rows, *tokens.rows] if rates.has_tokens else losses.rows)
        )
        said: list[list[Part]] = [[sentence] for sentence in conclusions(rates)]
        if self.has_class("-tall"):
            said = [line for sentence in said for line in (sentence, [])]
            said.append([(f"Counted: edits {selected(rates)}.", "muted")])
        self.words.show(said)
        self._show_thresholds()
        self.what_if.fill(what_ifs)

    def _show_thresholds(self) -> None:
        if self._overview is None or not self._overview.rates.models:
            return
        rates, sweep, yours = self._overview.rates, self._overview.sweeps[self._fields], self.thresholds
        sliders: list[list[Part]] = [
            [
                f"{name:<25}",
                (f"{share:>4.0%} ", "accent"),
                *gauge(share, used, 30),
                (f"  keys {keys}", "muted"),
            ]
            for name, share, used, keys in (
                ("Flag if names kept under", yours.kept, PRODUCTION.kept, ", ."),
                ("and size kept under", yours.size, PRODUCTION.size, "- +"),
            )
        ]
        table = tables.sweep_table(rates, sweep, [yours, *USUAL], fields=self._fields, movable=True)
        self.yours.show(
            table, *sliders, *trade_off(rates, sweep.flagged(yours)), *[[]] * (self.size.height > 25)
        )
        if self.has_class("-roomy"):
            self.map.show(tables.map_table(sweep, yours))

    def _show_tallying(self) -> None:
        if (progress := self._tallying.progress) and not self.unreviewed:
            doing, done, total = progress
            self.answer(
                (f"{doing}  ", "unsure"), *gauge(done / max(total, 1)), f" {done:,} of {total:,} events"
            )

    def _turn_to(self, page: int) -> None:
        self._page, is_roomy = page, self.has_class("-roomy")
        if self._overview is None:
            return
        pages = range(len(_PAGES)) if self._overview.rates.models else [_TRIAL]
        self._page = page = page if page in pages else _TRIAL
        for number, each in enumerate(self._pages):
            each.display = number == page or (is_roomy and _TRIAL not in (number, page))
        if not self.unreviewed:
            self.answer(*self.trial.answer if page == _TRIAL else rates_answer(self._overview.rates))
        if self.focused not in self._panes(page):
            self.set_focus(next(pane for pane in self._panes(page) if pane is not self.words))
        selection, newest = self._overview.rates.selection, reach(self.snapshot)
        since = f" from {selection.since:%m-%d}" if selection.since else ""
        is_usual = selection == Selection(selection.rule)
        counted = f"js over {size(selection.min_size)}{since}" * (page != _TRIAL)
        ends = f" · data ends {ago(newest)}, {when(newest)}" if newest else ""
        self.locate(
            *(self._tab(number, is_named=is_usual or self.size.width >= 100) for number in pages),
            (counted * (not is_usual), "warn"),
            if_room=(counted * is_usual + ends, "muted"),
        )

    def _tab(self, number: int, *, is_named: bool) -> Content:
        name = f"{_PAGES[number]} " * (is_named or number == self._page)
        tab = text((f" {number + 1} {name}", "strong" if number == self._page else "plain"))
        style = Style(reverse=number == self._page) + Style.from_meta({"page": number})
        return tab.stylize(style) + " " * (number == len(_PAGES) - 1)

    def on_click(self, event: events.Click) -> None:
        if "page" in event.style.meta:
            self._turn_to(event.style.meta["page"])

    def _panes(self, page: int) -> Sequence[Widget]:
        choosing = [self.yours, self.what_if, *[self.map] * self.has_class("-roomy")]
        pages: list[Sequence[Widget]] = [[self.rates], [self.words, self.losses], choosing, [self.trial.pane]]
        return pages[page]

    def action_page(self, page: int) -> None:
        self._turn_to(page)

    def action_pane(self, step: int, *, only_counts: bool = False) -> None:
        """The words are a stop only where they have to be scrolled, and the trial only if there is one."""
        panes = [
            (page, pane)
            for page in range(len(_PAGES))
            if page in (self._page, *range(_TRIAL)) or self.trial.counts.display
            for pane in self._panes(page)
            if pane is self.focused or pane is not self.words or (self.words.max_scroll_y and not only_counts)
        ]
        at = next((n for n, (_, pane) in enumerate(panes) if pane is self.focused), None)
        if at is not None and (0 <= at + step < len(panes) or not only_counts):
            page, pane = panes[(at + step) % len(panes)]
            self._pages[page].display = True
            self.set_focus(pane)
            self._turn_to(page)

    def on_descendant_focus(self) -> None:
        self._page = next((n for n in range(len(_PAGES)) if self.focused in self._panes(n)), self._page)

    def on_counts_left(self, left: Counts.Left) -> None:
        self.action_pane(left.step, only_counts=True)

    def on_counts_highlighted(self, highlighted: Counts.Highlighted) -> None:
        if highlighted.behind and highlighted.behind.measure and self._overview:
            self.chart.plot(self._overview, highlighted.behind.measure)

    def on_counts_chosen(self, chosen: Counts.Chosen) -> None:
        from refine_replay_tui.screens.fleet_refines import RefinesScreen

        self.app.push_screen(RefinesScreen(chosen.behind))

    def action_threshold(self, which: str, steps: int) -> None:
        self.thresholds = replace(self.thresholds, **{which: stepped(getattr(self.thresholds, which), steps)})
        self._follow_thresholds()

    def action_reset(self) -> None:
        self.thresholds = PRODUCTION
        self._follow_thresholds()

    def action_field(self) -> None:
        self._fields = FIELD_CHOICES[(FIELD_CHOICES.index(self._fields) + 1) % len(FIELD_CHOICES)]
        self._follow_thresholds()

    def _follow_thresholds(self) -> None:
        self._show_thresholds()
        if self._page != 2:
            self._turn_to(2)

    def action_what_if(self) -> None:
        if self._overview and self._overview.rates.models:
            self._turn_to(2)
            self.set_focus(self.what_if)
            self.what_if.replay_all()

    def action_min_size(self) -> None:
        def chosen(index: int | None) -> None:
            if index is not None:
                self._selection = replace(self._selection, min_size=_MIN_SIZES[index])
                self.review(self._load)

        labels = [f"over {least:,} characters" if least else "any size" for least in _MIN_SIZES]
        at = _MIN_SIZES.index(self._selection.min_size)
        self.app.push_screen(Choice("Count only edits to apps whose JavaScript is", labels, at), chosen)

    def action_since(self) -> None:
        def submit(typed: str) -> None:
            self._selection = replace(
                self._selection, since=parse_typed_time(typed) if typed.strip() else None
            )

        since, hint = self._selection.since, "A date or time, such as 2026-09-09. Leave it empty for all."
        typed = f"{since:%Y-%m-%dT%H:%M}" if since else ""
        prompt = Prompt("Count edits since", typed, hint=hint, submit=submit)
        self.app.push_screen(prompt, lambda _: self.review(self._load))

    def action_report(self) -> None:
        from refine_replay_tui.screens.app_actions import ask_for_report

        ask_for_report(self, None)

    def excerpt(self) -> Excerpt | None:
        if isinstance(self.focused, Counts) and (table := self.focused.table):
            lines = [self.answered, "", *(plain(*line) for line in table_lines(table))]
            return Excerpt("\n".join(lines) + "\n", "fleet.txt", "the table")
        said = conclusions(self._overview.rates) if self._overview else []
        return Excerpt("\n".join([self.answered, *said]) + "\n", "fleet.txt", "the answer")
