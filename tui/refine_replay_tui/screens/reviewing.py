"""A screen that needs verdicts and incidents, and stays usable while they are being found."""

from collections.abc import Callable

from textual.timer import Timer

from refine_replay.incidents.review import reviewing
from refine_replay.model.verdicts import RuleName
from refine_replay.store.origins import partly_read
from refine_replay.store.upkeep.background import Work, background_of
from refine_replay.store.upkeep.deepening import GROWTH, Deepening
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.signs import gauge

_JUDGING = "Judging…"


class ReviewingScreen(BaseScreen):
    """While `unreviewed` holds a reason, what is stored is incomplete: say that, and give no all-clear."""

    unreviewed: str | None = None
    # A screen about one app can answer once that app is reviewed, while the others still wait.
    can_answer = False
    _progress_timer: Timer | None = None

    def review(self, then: Callable[[], object], *rules: RuleName) -> None:
        """Call `then` now, to show what is stored, and again if a review of `rules` (or the current one) was due.

        A partly read repository is read further back, step by step, and `then` is called after each step.
        """
        snapshot, part = self.snapshot, partly_read(self.snapshot)
        reviews = [reviewing(rule) for rule in rules or (self.rule,)]
        due: list[Work] = [task for task in reviews if not task.is_done(snapshot)]
        self.unreviewed, self.can_answer = _JUDGING if due or part else None, False
        if part and not due:
            due = [Deepening(GROWTH * part.read), *reviews]
        if due:
            background = background_of(snapshot, "review")
            self._progress_timer = self._progress_timer or self.set_interval(0.2, self.show_progress)

            def judge() -> None:
                for task in due:
                    background.run(task)

            def failed(error: Exception) -> None:
                self.unreviewed = f"Not all is judged: {error}"
                then()

            self.work("review", judge, lambda _: self.review(then, *rules), failed)
        then()

    def data_changed(self) -> None:
        self.came_into_view()

    def show_progress(self) -> None:
        """Puts the state of the review on the first line, unless it is complete."""
        if self.unreviewed is None or self.can_answer:
            return
        if self.unreviewed == _JUDGING and (part := partly_read(self.snapshot)):
            self.answer(
                (f"Still reading: now the newest {part.read:,} of {part.total:,} commits.", "unsure"),
                " Older ones follow.",
            )
        elif progress := background_of(self.snapshot, "review").progress:
            doing, done, total = progress
            self.answer(
                (f"{doing}  ", "unsure"), *gauge(done / max(total, 1)), f" {done:,} of {total:,} events"
            )
        else:
            self.answer((self.unreviewed, "unsure"))
