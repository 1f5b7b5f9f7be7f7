"""Rendering an app's versions for History, one after another, starting with those around the cursor."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from refine_replay.incidents.story import Story
from refine_replay.store import code_of
from refine_replay.wording import listed
from refine_replay_tui.screens.base import BaseScreen

if TYPE_CHECKING:
    from refine_replay.verify.render import Render, Renders

# A missing browser, or an app that needs a build, would give the same answer for thousands of versions.
_UNVERIFIED_IN_A_ROW = 8


class HistoryRenders:
    def __init__(self, screen: BaseScreen, changed: Callable[[], object]) -> None:
        self.found: dict[int, Render] = {}
        self.waiting: dict[int, None] = {}
        self._screen, self._changed = screen, changed
        self._story: Story | None = None
        self._renders: Renders | None = None

    @property
    def stopped_opening(self) -> set[int]:
        """The versions that do not open, though their anchors did."""
        story, found = self._story, dict(self.found)
        broken = [story.event(key) for key, render in found.items() if story and render.verdict == "broken"]
        return {
            event.key for event in broken if event.anchor in found and found[event.anchor].verdict == "ok"
        }

    @property
    def status(self) -> str:
        if self.waiting:
            return f" · checking, {len(self.waiting):,} to go (o stops)"
        if self._story and (stops := sorted(self.stopped_opening, key=self._story.positions.__getitem__)):
            return f" · stopped opening at {listed([self._story.short_id(key) for key in stops], 3)}"
        opening = sum(render.verdict == "ok" for render in self.found.values())
        return f" · {opening:,} of {len(self.found):,} versions tried open" if self.found else ""

    def toggle(self, story: Story, cursor: int) -> None:
        from refine_replay.verify.render import Renders

        if self._renders:
            self.stop()
        else:
            self._story, self._renders = story, Renders(self._screen.snapshot)
            versions = [event.key for event in story.events if event.size is not None]
            self.waiting = dict.fromkeys(sorted(versions, key=lambda key: abs(story.positions[key] - cursor)))
            self._next(0)
        self._changed()

    def stop(self) -> None:
        renders, self._renders, self.waiting = self._renders, None, {}
        if renders:
            renders.close()

    def _next(self, unverified: int) -> None:
        snapshot, renders, story = self._screen.snapshot, self._renders, self._story
        if not (renders and story and self.waiting):
            self.stop()
            return
        key = next(iter(self.waiting))

        def failed(error: Exception) -> None:
            self.stop()
            self._changed()
            self._screen.complain(error)

        def job() -> "Render":
            return renders.render(code_of(snapshot, key) or {}, story.app)

        self._screen.work("render", job, partial(self._rendered, key, unverified), failed)

    def _rendered(self, key: int, unverified: int, render: "Render") -> None:
        if key in self.waiting:
            del self.waiting[key]
            self.found[key] = render
            unverified = unverified + 1 if render.verdict == "unverified" else 0
            if unverified >= _UNVERIFIED_IN_A_ROW:
                self._screen.notify(
                    f"Stopped, as version after version is {render.words}", severity="warning"
                )
                self.waiting = {}
            self._next(unverified)
            self._changed()
