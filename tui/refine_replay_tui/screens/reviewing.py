"""A screen that needs verdicts and incidents, and stays usable while they are being found."""

from collections.abc import Callable

from textual.timer import Timer

from refine_replay.incidents.review import reviewing
from refine_replay.model.verdicts import RuleName
from refine_replay.store.upkeep.background import background_of
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.signs import gauge


class ReviewingScreen(BaseScreen):
    """While `unreviewed` holds a reason, what is stored is incomplete: say that, and give no all-clear."""

    unreviewed: str | None = None
    # A screen about one app can answer once that app is reviewed, while the others still wait.
    can_answer = False
    _progress_timer: Timer | None = None

    def review(self, then: Callable[[], object], *rules: RuleName) -> None:
        """Call `then` now, to show what is stored, and again if a review of `rules` (or the current one) was due."""
        snapshot = self.snapshot
        due = [rule for rule in rules or (self.rule,) if not reviewing(rule).is_done(snapshot)]
        self.unreviewed, self.can_answer = "Judging…" if due else None, False
        if due:
            background = background_of(snapshot, "review")
            self._progress_timer = self._progress_timer or self.set_interval(0.2, self.show_progress)

            def judge() -> None:
                for rule in due:
                    background.run(reviewing(rule))

            def ended(error: object) -> None:
                self.unreviewed = f"Not all is judged: {error}" if isinstance(error, Exception) else None
                then()

            self.work("review", judge, ended, ended)
        then()

    def data_changed(self) -> None:
        self.came_into_view()

    def show_progress(self) -> None:
        """Puts the state of the review on the first line, unless it is complete."""
        if self.unreviewed is None or self.can_answer:
            return
        if progress := background_of(self.snapshot, "review").progress:
            doing, done, total = progress
            self.answer(
                (f"{doing}  ", "unsure"), *gauge(done / max(total, 1)), f" {done:,} of {total:,} events"
            )
        else:
            self.answer((self.unreviewed, "unsure"))
