"""What the lists of the work queue share: the filter, the selected row's details, and importing again."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import ClassVar

from textual.app import ComposeResult

from refine_replay.errors import InputError
from refine_replay.model.filters import Filter
from refine_replay.model.incidents import FLAG_KINDS, INCIDENT_STATES
from refine_replay.store import reach
from refine_replay.store.origins import partly_read
from refine_replay.store.verdicts import model_names
from refine_replay.wording import ago, plural, when
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.prompt import Choice, Prompt
from refine_replay_tui.screens.reviewing import ReviewingScreen
from refine_replay_tui.signs import Part
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.rows import Column, Row, RowList
from refine_replay_tui.widgets.text import text

NO_MATCH = "Nothing fits the filter. Esc clears it, and / changes it."
_SEARCH_HINT = (
    "Finds apps by name, request, id, note or unknown key, such as a customer id.\n"
    "Narrow with app:NAME model:NAME since:DATE until:DATE verdict:WORD state:WORD"
)
_PERIODS = {"day": 1, "3 days": 3, "week": 7, "30 days": 30}


class QueueScreen(ReviewingScreen):
    """A subclass gives `COLUMNS` and `load`, and says what a key's row and details are."""

    COLUMNS: ClassVar[tuple[Column, ...]]
    DEFAULT_CSS = """
    QueueScreen {
        #details { height: 6; padding: 0 0 0 1; }
        &.-tall #details { height: 9; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("slash", "search", "Search, or filter by app, model, date, verdict and state", "search"),
        bind("M", "filter_model", "Filter by model"),
        bind("t", "filter_time", "Filter by date"),
        bind("v", "filter_verdict", "Filter by verdict"),
        bind("s", "filter_state", "Filter by state, such as damaged or stuck"),
        bind("i", "reimport", "Import what is new from the snapshot's sources"),
        bind("escape", "back", "Clear the filter, or go back"),
    ]

    def __init__(self, wanted: Filter | None = None) -> None:
        super().__init__()
        self.wanted = self._opened_with = wanted or Filter()
        self.keys: Sequence[int] = ()
        self.table = RowList(*self.COLUMNS, empty="Loading…")
        self.details = Reader(id="details", classes="panel", how_to_scroll="tab, ↓ for more")
        self._listed_for: Filter | None = None

    def load(self) -> None:
        """Start a job that ends in `list_keys`."""
        raise NotImplementedError

    def row_of(self, key: int) -> Row:
        raise NotImplementedError

    def details_of(self, key: int) -> tuple[str, list[list[Part]]]:
        """A title, and lines."""
        raise NotImplementedError

    def key_now(self) -> int | None:
        """The key that the selected row has after a reload, so that the cursor can stay on it."""
        return self.selected

    def body(self) -> ComposeResult:
        self.answer(("… loading", "unsure"))
        yield self.table
        yield self.details

    def came_into_view(self) -> None:
        self.reload()

    def rule_changed(self) -> None:
        self._listed_for = None
        self.reload()

    def reload(self) -> None:
        self.review(self.load)

    @property
    def selected(self) -> int:
        if not self.keys:
            raise InputError("the list is empty")
        return self.keys[self.table.cursor]

    def list_keys(self, keys: Sequence[int], noun: str, empty: str) -> None:
        cursor = None if self._listed_for == self.wanted else 0
        if cursor is None and self.keys and (key := self.key_now()) in keys:
            cursor = keys.index(key)
        self.keys, self._listed_for = keys, self.wanted
        self.table.show(len(keys), lambda at: self.row_of(keys[at]), cursor=cursor, empty=empty)
        self.details.display = bool(keys)
        newest = reach(self.snapshot)
        self.locate(
            plural(len(keys), noun) + (" so far" if self.unreviewed else ""),
            (f" for {self.wanted}" if self.wanted else "", "warn"),
            (" · read-only" if self.snapshot.read_only else "", "muted"),
            (f" · data ends {ago(newest)}" if newest else "", "muted"),
            if_room=(f", {when(newest)} UTC" if newest else "", "muted"),
        )
        self.show_progress()

    def on_row_list_highlighted(self) -> None:
        if self.keys:
            title, lines = self.details_of(self.selected)
            self.details.border_title = text(title)
            self.details.show(text(*line) for line in lines)

    def narrow(self, wanted: Filter) -> None:
        self.wanted = wanted
        self.locate((f"… looking for {wanted}" if wanted else "… loading", "unsure"))
        self.load()

    def action_back(self) -> None:
        if self.wanted != self._opened_with:
            self.narrow(self._opened_with)
        else:
            super().action_back()

    def action_search(self) -> None:
        def search(typed: str | None) -> None:
            if typed is not None:
                self.narrow(Filter.parse(typed))

        self.app.push_screen(
            Prompt("Search", str(self.wanted), hint=_SEARCH_HINT, submit=Filter.parse), search
        )

    def action_filter_model(self) -> None:
        snapshot = self.snapshot
        self.work("models", lambda: model_names(snapshot), self._chooser("model"))

    def action_filter_verdict(self) -> None:
        self._chooser("verdict")(FLAG_KINDS)

    def action_filter_state(self) -> None:
        self._chooser("state")(INCIDENT_STATES)

    def action_filter_time(self) -> None:
        newest = reach(self.snapshot)
        if newest is None:
            raise InputError("the snapshot has no events")
        starts = [f"{newest - timedelta(days=days):%Y-%m-%dT%H:%M}" for days in _PERIODS.values()]
        self._chooser("since", [f"the last {period} of the data" for period in _PERIODS])(starts)

    def _chooser(self, term: str, labels: Sequence[str] = ()) -> Callable[[Sequence[str]], None]:
        def offer(values: Sequence[str]) -> None:
            options, current = ["", *values], getattr(self.wanted, term)

            def chosen(index: int | None) -> None:
                if index is not None:
                    self.narrow(self.wanted.including(**{term: options[index]}))

            cursor = options.index(current) if current in options else 0
            self.app.push_screen(Choice(term.capitalize(), ["any", *(labels or values)], cursor), chosen)

        return offer

    def action_reimport(self) -> None:
        from refine_replay.store import sources
        from refine_replay.store.imports import ImportReport, reimport

        snapshot = self.snapshot
        if not sources(snapshot):
            raise InputError("this snapshot remembers no source; add one with refine-replay import")

        if partly_read(snapshot):
            self.notify("The history is still being read, and new commits come with it.")
            self.reload()
            return

        def imported(report: ImportReport) -> None:
            troubles = [*report.failures, *report.warnings]
            said = [f"Imported {plural(report.added, 'new event')}.", *troubles[:5]]
            self.notify("\n".join(said), severity="warning" if troubles else "information")
            self.reload()

        self.notify("Importing…")
        self.work("import", lambda: reimport(snapshot), imported)
