"""What each policy would have done to the whole fleet. That means replaying all of it, so it is done on request."""

from refine_replay.fleet.what_if import replaying, stored_what_ifs
from refine_replay.model.records import PolicyName
from refine_replay.refine.policies import POLICIES
from refine_replay.store.upkeep.background import background_of
from refine_replay.wording import percent
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.fleet_counts import Counts
from refine_replay_tui.text.fleet.tables import WhatIfs, what_if_table


class WhatIfCounts(Counts):
    def __init__(self, owner: BaseScreen) -> None:
        super().__init__("what-if", row=1, column=1)
        self._owner = owner
        self._known: WhatIfs = dict.fromkeys(POLICIES)
        self._queue: list[PolicyName] = []

    def on_mount(self) -> None:
        self._background = background_of(self._owner.snapshot, "what-if")
        self._ticker = self.set_interval(0.3, lambda: self.fill(self._known), pause=True)

    def fill(self, known: WhatIfs) -> None:
        self._known = known
        pending = dict.fromkeys(POLICIES, "press p") | dict.fromkeys(self._queue, "waiting")
        if self._queue:
            _, done, total = self._background.progress or ("", 0, 1)
            pending[self._queue[0]] = f"{percent(done / max(total, 1))} done"
        self.show(what_if_table(known, pending))

    def replay_all(self) -> None:
        self._replay([policy for policy in POLICIES if self._known[policy] is None])

    def action_choose(self) -> None:
        policy = self.behind and self.behind.policy
        if policy and self._known[policy] is None:
            self._replay([policy])
        else:
            super().action_choose()

    def _replay(self, policies: list[PolicyName]) -> None:
        was_idle = not self._queue
        self._queue += [policy for policy in policies if policy not in self._queue]
        if was_idle:
            self._start_next()
        self.fill(self._known)

    def _start_next(self) -> None:
        """One policy after another, so that each row is filled as soon as it can be."""
        if not self._queue:
            self._ticker.pause()
            return
        policy, snapshot = self._queue[0], self._owner.snapshot

        def job() -> WhatIfs:
            self._background.run(replaying(policy))
            return stored_what_ifs(snapshot)

        def done(known: WhatIfs) -> None:
            del self._queue[0]
            self._start_next()
            self.fill(known)

        def failed(error: Exception) -> None:
            del self._queue[1:]
            done(self._known)
            self._owner.complain(error)

        self._ticker.resume()
        self._owner.work("what-if", job, done, failed)
