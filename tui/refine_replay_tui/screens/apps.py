"""All apps, with or without an incident."""

from collections.abc import Sequence

from refine_replay.errors import InputError
from refine_replay.store import queue
from refine_replay.store.incidents import incidents_of
from refine_replay.wording import plural, size, when
from refine_replay_tui.screens.excerpts import Excerpt
from refine_replay_tui.screens.history import HistoryScreen
from refine_replay_tui.screens.queue import NO_MATCH, QueueScreen
from refine_replay_tui.signs import Part
from refine_replay_tui.text.incidents import state_of
from refine_replay_tui.widgets.rows import Column, Row

_MOST_INCIDENTS_DETAILED = 7


class AppsScreen(QueueScreen):
    TITLE = "Apps"
    COLUMNS = (
        Column("App", 20, grow=1),
        Column("Worst", 11),
        Column("Refines", 7, right=True),
        Column("Size", 5, right=True),
        Column("Last event", 16),
        Column("Model", 9, grow=2),
    )

    def load(self) -> None:
        snapshot, rule, wanted = self.snapshot, self.rule, self.wanted
        self.work("list", lambda: queue.app_keys(snapshot, rule, wanted), self._loaded)

    def _loaded(self, keys: Sequence[int]) -> None:
        fitting = " that fit the filter" if self.wanted and len(keys) != 1 else ""
        self.answer((plural(len(keys), "app"), "strong"), f"{fitting}, the most recently changed first.")
        self.list_keys(
            keys, "app", NO_MATCH if self.wanted else "Add a history with: refine-replay import DB SOURCE"
        )

    def _summary(self, key: int) -> queue.AppSummary:
        app = queue.app_summary(self.snapshot, key)
        if app is None:
            raise InputError("this app is no longer in the snapshot")
        return app

    def row_of(self, key: int) -> Row:
        app = self._summary(key)
        worst = incidents_of(self.snapshot, app.name, self.rule, most=1)
        none: Part = ("… judging", "unsure") if self.unreviewed else ("no incident", "muted")
        return [
            app.name,
            state_of(worst[0]) if worst else none,
            f"{app.refines:,}",
            "" if app.size is None else size(app.size),
            (when(app.last_at), "muted"),
            (app.model or "", "muted"),
        ]

    def details_of(self, key: int) -> tuple[str, list[list[Part]]]:
        app = self._summary(key)
        incidents = incidents_of(self.snapshot, app.name, self.rule, most=_MOST_INCIDENTS_DETAILED)
        lines: list[list[Part]] = [
            [state_of(found), (f"  {found.first_at:%Y-%m-%d}  ", "muted"), found.summary]
            for found in incidents
        ]
        return f"{app.name}: {plural(app.events, 'event')}", lines or [
            [("Enter opens its history.", "muted")]
        ]

    def excerpt(self) -> Excerpt:
        return Excerpt(self._summary(self.selected).name, "app.txt", "the app's name")

    def on_row_list_chosen(self) -> None:
        self.app.push_screen(HistoryScreen(self._summary(self.selected).name, words=self.wanted.words))
