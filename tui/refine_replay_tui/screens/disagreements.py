"""The refines that one rule flags and the other does not."""

from collections.abc import Sequence
from typing import ClassVar

from refine_replay.checks.rules import RULES
from refine_replay.incidents.summaries import harm_done
from refine_replay.model.entries import Entry
from refine_replay.store import Snapshot, entry, queue
from refine_replay.store.verdicts import judgement_of
from refine_replay.wording import plural
from refine_replay_tui.keys import BindingType, bind
from refine_replay_tui.screens.app_actions import ask_for_fixture
from refine_replay_tui.screens.diff import DiffScreen
from refine_replay_tui.screens.excerpts import Excerpt, id_of
from refine_replay_tui.screens.queue import NO_MATCH, QueueScreen
from refine_replay_tui.screens.replay import ReplayScreen
from refine_replay_tui.signs import Part, signed
from refine_replay_tui.text.incidents import first_line
from refine_replay_tui.widgets.rows import Column, Row


def verdict_lines(snapshot: Snapshot, event: Entry) -> list[list[Part]]:
    """The request, and what each rule has said of it."""
    asked: list[list[Part]] = (
        [[(f"{'Asked':11}", "muted"), first_line(event.request)]] if event.request else []
    )
    return asked + [
        [(f"{rule:11}", "muted"), signed(judgement.verdict), f"  {harm_done(judgement)}"]
        for rule in RULES
        if (judgement := judgement_of(snapshot, event.key, rule))
    ]


class DisagreementsScreen(QueueScreen):
    TITLE = "Rules disagree"
    COLUMNS = (
        *(Column(rule, 12) for rule in RULES),
        Column("App", 12, grow=1),
        Column("Id", 8),
        Column("When", 10, needs=100),
        Column("Request", 16, grow=4),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("d", "diff", "Show what the refine changed", "diff"),
        bind("f", "fixture", "Pin the refine as a regression fixture", "fixture"),
    ]

    def reload(self) -> None:
        self.review(self.load, *RULES)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "filter_state"

    def load(self) -> None:
        snapshot, wanted = self.snapshot, self.wanted
        self.work("list", lambda: queue.disagreement_keys(snapshot, wanted), self._loaded)

    def _loaded(self, keys: Sequence[int]) -> None:
        self.answer(
            "The rules disagree on ",
            (plural(len(keys), "refine"), "strong"),
            ": one flags what the other does not.",
        )
        empty = NO_MATCH if self.wanted else "The two rules flag the same refines. Esc goes back."
        self.list_keys(
            keys,
            "refine",
            "Refines appear here once both rules have judged them." if self.unreviewed else empty,
        )

    def row_of(self, key: int) -> Row:
        event = entry(self.snapshot, key)
        judgements = [judgement_of(self.snapshot, key, rule) for rule in RULES]
        verdicts = [signed(judgement.verdict) if judgement else "" for judgement in judgements]
        return [
            *verdicts,
            event.app,
            event.short_id,
            (f"{event.at:%Y-%m-%d}", "muted"),
            first_line(event.request),
        ]

    def details_of(self, key: int) -> tuple[str, list[list[Part]]]:
        event = entry(self.snapshot, key)
        return f"{event.app}/{event.short_id}", verdict_lines(self.snapshot, event)

    def excerpt(self) -> Excerpt:
        return id_of(entry(self.snapshot, self.selected))

    def on_row_list_chosen(self) -> None:
        self.app.push_screen(ReplayScreen.of(self.snapshot, entry(self.snapshot, self.selected)))

    def action_fixture(self) -> None:
        ask_for_fixture(self, entry(self.snapshot, self.selected))

    def action_diff(self) -> None:
        self.app.push_screen(DiffScreen.of(self.snapshot, entry(self.snapshot, self.selected)))
