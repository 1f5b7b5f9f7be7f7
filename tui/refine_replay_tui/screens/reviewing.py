"""A screen that needs verdicts and incidents, and stays usable while they are being found."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from textual.timer import Timer

from refine_replay.checks.verdicts import RuleName
from refine_replay.triage.background import BackgroundReview
from refine_replay.triage.review import is_reviewed
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.signs import gauge

_reviews: WeakKeyDictionary[object, BackgroundReview] = WeakKeyDictionary()


class ReviewingScreen(BaseScreen):
    """While `unreviewed` holds a reason, what is stored is incomplete: say that, and give no all-clear."""

    unreviewed: str | None = None
    _progress_timer: Timer | None = None

    def review(self, then: Callable[[], object], *rules: RuleName) -> None:
        """Call `then` now, to show what is stored, and again if a review of `rules` (or the current one) was due."""
        snapshot = self.snapshot
        due = [rule for rule in rules or (self.rule,) if not is_reviewed(snapshot, rule)]
        self.unreviewed = "Judging…" if due else None
        if due:
            background = _reviews.setdefault(self.app, BackgroundReview(snapshot))
            self._progress_timer = self._progress_timer or self.set_interval(0.2, self.show_progress)

            def judge() -> None:
                for rule in due:
                    background.run(rule)

            def ended(error: object) -> None:
                self.unreviewed = f"Not all is judged: {error}" if isinstance(error, Exception) else None
                then()

            self.work("review", judge, ended, ended)
        then()

    def show_progress(self) -> None:
        """Puts the state of the review on the first line, unless it is complete."""
        if self.unreviewed is None:
            return
        background = _reviews.get(self.app)
        if background and background.progress:
            doing, done, total = background.progress
            self.answer(
                (f"{doing}  ", "unsure"), *gauge(done / max(total, 1)), f" {done:,} of {total:,} events"
            )
        else:
            self.answer((self.unreviewed, "unsure"))
