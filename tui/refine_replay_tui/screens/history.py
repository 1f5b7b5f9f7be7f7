"""History: what happened to this app?"""

from bisect import bisect_left, bisect_right
from typing import ClassVar

from textual.app import ComposeResult

from refine_replay.errors import InputError
from refine_replay.incidents.review import is_reviewed
from refine_replay.incidents.story import Story, story_of
from refine_replay.incidents.summaries import harm_done
from refine_replay.model.entries import Entry
from refine_replay.store import entry, queue
from refine_replay.store.incidents import incident_with
from refine_replay.store.verdicts import judgement_of
from refine_replay.wording import listed, plural, short_id, size
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens import history_view as view
from refine_replay_tui.screens.app_actions import ask_for_fixture, ask_for_mark, ask_for_report
from refine_replay_tui.screens.excerpts import Excerpt, id_of
from refine_replay_tui.screens.history_renders import HistoryRenders
from refine_replay_tui.screens.prompt import Prompt
from refine_replay_tui.screens.reviewing import ReviewingScreen
from refine_replay_tui.text.incidents import story_answer
from refine_replay_tui.widgets.chart import Chart, Point
from refine_replay_tui.widgets.reader import Reader
from refine_replay_tui.widgets.rows import Row, RowList
from refine_replay_tui.widgets.text import text


class HistoryScreen(ReviewingScreen):
    """Opens at the event with the key `at` or, without one, at the first that holds `words`, or the newest."""

    TITLE = "History"
    HELP = f"The chart shows the app's size, event by event.\n{view.LEGEND}"
    AUTO_FOCUS = "RowList"
    DEFAULT_CSS = """
    HistoryScreen {
        Chart { height: 7; }
        #details { height: 4; padding: 0 0 0 1; }
        &.-tall Chart { height: 13; }
        &.-tall #details { height: 8; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("d", "diff", "Compare the event with its anchor, or with the version picked", "diff"),
        bind("n", "next(1)", "Next flagged event, or next match of a search", "next"),
        bind("N", "next(-1)", "Previous flagged event, or previous match"),
        bind("P", "graft", "Graft: put what the event lost back into the live version", "put back"),
        bind("R", "recover", "Recover the last good version, and list every app that needs it", "recover"),
        bind("w", "report", "Write the app's incident report", "report"),
        bind("m", "mark", "Mark the event's incident confirmed, intended or resolved", "mark"),
        bind("f", "fixture", "Pin the refine as a regression fixture", "fixture"),
        bind("space", "pick", "Pick this version, to compare another with it", "pick"),
        bind("slash", "search", "Search requests, ids, notes and unknown keys", "search"),
        bind("L", "last_good", "Go to the last good version"),
        bind("o", "render", "Render the app's versions, and mark where it stopped opening", "render"),
        bind("I", "bisect", "Find the first version that does not open, going back from this one"),
    ]

    def __init__(self, app: str, *, at: int | None = None, words: str = "") -> None:
        super().__init__()
        self._name_of_app, self._at, self._words = app, at, words
        self._story: Story | None = None
        self._matches: list[int] = []
        self._picked: Entry | None = None
        self._renders = HistoryRenders(self, self._redraw, lambda index: self.table.move_to(index))
        self.chart = Chart(classes="panel")
        self.table = RowList(*view.columns_for(8), empty="Loading…")
        self.details = Reader(id="details", classes="panel", how_to_scroll="tab, ↓ for more")

    def body(self) -> ComposeResult:
        self.chart.border_title, self.chart.border_subtitle = "Size", view.LEGEND
        yield self.chart
        yield self.table
        yield self.details

    def came_into_view(self) -> None:
        self.review(self._load)

    def on_unmount(self) -> None:
        self._renders.stop()

    def rule_changed(self) -> None:
        self.review(self._load)

    def _load(self) -> None:
        snapshot, app, rule, words = self.snapshot, self._name_of_app, self.rule, self._words

        def job() -> tuple[Story, list[Point], list[int], bool]:
            is_whole, story = is_reviewed(snapshot, app, rule), story_of(snapshot, app, rule)
            matches = queue.matching_events(snapshot, app, words) if words else []
            return story, view.points_of(story, self._renders.stopped_opening), matches, is_whole

        self.work("story", job, lambda found: self._loaded(*found))

    def _loaded(self, story: Story, points: list[Point], matches: list[int], is_whole: bool) -> None:
        was_on = self._story and self._story.events[self.table.cursor].key
        is_first, self._story, self.can_answer = self._story is None, story, is_whole
        # Words that every event holds, such as a customer's id, found the app and point to no event.
        self._matches = [] if is_first and len(matches) == len(story.events) else matches
        self._words = self._words if self._matches else ""
        cursor = story.positions.get(was_on or 0)
        if is_first:
            cursor = self._matches[0] if self._matches else len(story.events) - 1
            cursor = story.positions.get(self._at or 0, cursor)
        longest_id = max(len(short_id(event.id)) for event in story.events[-500:])
        has_models = any(event.model for event in story.events)
        self.table.columns = view.columns_for(min(max(longest_id, 2), 14), has_models)
        self.table.show(len(story.events), self._row, cursor=cursor)
        self._draw_chart(points)
        self.answer(*story_answer(story))
        self.show_progress()
        self._locate()

    def _draw_chart(self, points: list[Point]) -> None:
        events = self.story.events
        is_one_day = events[0].at[:10] == events[-1].at[:10]
        spelled = (
            slice(11, 16) if is_one_day else slice(5 if events[0].at[:4] == events[-1].at[:4] else 0, 10)
        )
        switches = [point.divider for point in points if point.divider]
        self.chart.border_title = text("Size", f" · ┊ switch to {listed(switches, 2)}" if switches else "")
        self.chart.show(points, lambda index: events[index].at[spelled], lambda value: size(int(value)))

    def _redraw(self) -> None:
        self.table.redraw()
        self._draw_chart(view.points_of(self.story, self._renders.stopped_opening))
        self.on_row_list_highlighted()
        self._locate()

    def _locate(self) -> None:
        story = self.story
        picked = f" · {self._picked.short_id} picked: d compares with it" if self._picked else ""
        found = (
            f" · {plural(len(self._matches), 'match', 'matches')} for {self._words}" if self._words else ""
        )
        counts = f" · {plural(len(story.events), 'event')}, {plural(len(story.incidents), 'incident')}"
        self.locate(
            story.app, (picked + found, "warn"), (self._renders.status, "unsure"), if_room=(counts, "muted")
        )

    @property
    def story(self) -> Story:
        if self._story is None:
            raise InputError("the history is still loading")
        return self._story

    @property
    def _event(self) -> Entry:
        return entry(self.snapshot, self.story.events[self.table.cursor].key)

    def _row(self, index: int) -> Row:
        event = entry(self.snapshot, self.story.events[index].key)
        note = view.render_note(self._renders.found.get(event.key), event.key in self._renders.waiting)
        return view.row_of(event, self.story, ("◉ picked ", "warn") if event == self._picked else note)

    def on_row_list_highlighted(self) -> None:
        event = self._event
        is_unjudged = self.story.event(event.key).verdict in ("skipped", "unverified")
        judgement = judgement_of(self.snapshot, event.key, self.rule) if is_unjudged else None
        title, lines = view.details_of(
            event, self.story, harm_done(judgement) if judgement else "", self._renders.found.get(event.key)
        )
        self.details.border_title = text(title)
        self.details.show(text(*line) for line in lines)
        self.chart.point_at(self.table.cursor)

    def on_row_list_chosen(self) -> None:
        from refine_replay_tui.screens.replay import ReplayScreen

        if self._event.kind == "refine" or self._event.attempts:
            self.app.push_screen(ReplayScreen.of(self.snapshot, self._event))
        else:
            self.action_diff()

    def on_chart_picked(self, picked: Chart.Picked) -> None:
        self.table.move_to(picked.index)

    def excerpt(self) -> Excerpt | None:
        return id_of(self._event)

    def action_diff(self) -> None:
        from refine_replay_tui.screens.diff import DiffScreen

        if self._picked and self._picked != self._event:
            earlier, later = sorted((self._picked, self._event), key=lambda event: event.seq)
            self.app.push_screen(DiffScreen.of(self.snapshot, earlier, later))
        else:
            self.app.push_screen(DiffScreen.of(self.snapshot, self._event))

    def action_pick(self) -> None:
        if not self._event.has_code:
            raise InputError(f"{self._event.short_id} has no code to compare")
        self._picked = None if self._picked == self._event else self._event
        self._redraw()

    def action_next(self, direction: int) -> None:
        places = self._matches or sorted(self.story.positions[key] for key in self.story.flags)
        if not places:
            raise InputError("no event of this app is flagged")
        cursor = self.table.cursor
        index = bisect_right(places, cursor) if direction > 0 else bisect_left(places, cursor) - 1
        self.table.move_to(places[index % len(places)])

    def action_search(self) -> None:
        snapshot, app = self.snapshot, self._name_of_app

        def search(typed: str | None) -> None:
            def found(matches: list[int]) -> None:
                self._words, self._matches = words if matches else "", matches
                self._locate()
                if matches:
                    self.action_next(1)
                elif words:
                    self.notify(f"No event of this app holds “{words}”.", severity="warning")

            if typed is not None:
                words = typed.strip()
                self.work(
                    "search", lambda: queue.matching_events(snapshot, app, words) if words else [], found
                )

        hint = "n and N go from match to match. With no search, they go from one flagged event to the next."
        self.app.push_screen(Prompt("Search this history", self._words, hint=hint), search)

    def action_last_good(self) -> None:
        if self.story.last_good is None:
            raise InputError(
                "there is no good version" if self.story.damage_stands else "no damage stands in this app"
            )
        self.table.move_to(self.story.positions[self.story.last_good])

    def action_mark(self) -> None:
        incident = incident_with(self.snapshot, self._event.key, self.rule)
        if incident is None:
            raise InputError(
                f"{self._event.short_id} is part of no incident; n goes to the next event that is"
            )
        ask_for_mark(self, incident, lambda: self.review(self._load), self._event.key)

    def action_recover(self) -> None:
        from refine_replay_tui.screens.recovery import RecoveryScreen

        incident = incident_with(self.snapshot, self._event.key, self.rule) or self.story.worst
        self.app.push_screen(RecoveryScreen(self._name_of_app, incident))

    def action_graft(self) -> None:
        self.shell.open_graft(self._event)

    def action_report(self) -> None:
        ask_for_report(self, self._name_of_app)

    def action_fixture(self) -> None:
        ask_for_fixture(self, self._event)

    def action_render(self) -> None:
        self._renders.toggle(self.story, self.table.cursor)

    def action_bisect(self) -> None:
        self._renders.toggle(self.story, self.table.cursor, by_bisection=True)
