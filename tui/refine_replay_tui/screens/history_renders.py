"""Rendering an app's versions for History, all of them from the cursor outwards, or a few by bisection."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from refine_replay.errors import InputError
from refine_replay.incidents.story import Story
from refine_replay.store import code_of
from refine_replay.verify.ancestors import ancestry
from refine_replay.wording import listed
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.screens.prompt import Prompt
from refine_replay_tui.text.bisection import bisection_words

if TYPE_CHECKING:
    from refine_replay.verify.render import Render, Renders
    from refine_replay.verify.toolchain import Toolchain


class HistoryRenders:
    def __init__(
        self, screen: BaseScreen, changed: Callable[[], object], go_to: Callable[[int], object]
    ) -> None:
        self.found: dict[int, Render] = {}
        self.waiting: dict[int, None] = {}
        self._screen, self._changed, self._go_to = screen, changed, go_to
        self._toolchain: Toolchain | None = None
        self._to_bisect: list[int] = []
        self._bisected = ""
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
        if self.waiting and self._to_bisect:
            return f" · bisecting, {len(self.found):,} tried (I stops)"
        if self._bisected:
            return f" · {self._bisected}"
        if self.waiting:
            return f" · checking, {len(self.waiting):,} to go (o stops)"
        if self._story and (stops := sorted(self.stopped_opening, key=self._story.positions.__getitem__)):
            return f" · stopped opening at {listed([self._story.short_id(key) for key in stops], 3)}"
        opening = sum(render.verdict == "ok" for render in self.found.values())
        return f" · {opening:,} of {len(self.found):,} versions tried open" if self.found else ""

    def toggle(self, story: Story, cursor: int, *, by_bisection: bool = False) -> None:
        """Stops what is running. Otherwise it renders every version or, by bisection, as few as will do."""
        from refine_replay.verify.render.renders import toolchain_of_settings
        from refine_replay.verify.render.site import manifest_to_build

        if self._renders:
            self.stop()
            self._changed()
            return
        snapshot = self._screen.snapshot
        self._toolchain = self._toolchain or toolchain_of_settings()

        def look() -> tuple[list[int], bool]:
            versions = list(islice(ancestry(snapshot, story.events[cursor].key), None if by_bisection else 1))
            if by_bisection and not versions:
                raise InputError("there is no version with code at or before this event")
            return versions, any(manifest_to_build(code_of(snapshot, key) or {}) for key in versions[:1])

        def begin(versions: list[int], needs_build: bool) -> None:
            start = partial(self._start, story, cursor, versions if by_bisection else [])
            if needs_build and not self._toolchain:
                self._ask_for_packages(start)
            else:
                start()

        self._screen.work("render", look, lambda found: begin(*found))

    def stop(self) -> None:
        renders, self._renders, self.waiting = self._renders, None, {}
        if renders:
            renders.close()

    def _ask_for_packages(self, then: Callable[[], None]) -> None:
        from refine_replay.verify.toolchain import Toolchain
        from refine_replay.verify.toolchain.packages import lent_from

        def lend(typed: str) -> None:
            self._toolchain = Toolchain(lent=lent_from([typed.strip() or "."]))

        hint = (
            "This app needs a build, which runs in a sandbox. Name a node_modules folder that has its packages. "
            "It is only read. The setting `packages` saves this question."
        )
        prompt = Prompt("Packages to build with", hint=hint, submit=lend)
        self._screen.app.push_screen(prompt, lambda typed: None if typed is None else then())

    def _start(self, story: Story, cursor: int, to_bisect: list[int]) -> None:
        from refine_replay.verify.render import Renders

        self._story, self._renders = story, Renders(self._screen.snapshot, toolchain=self._toolchain)
        self._to_bisect, self._bisected = to_bisect, ""
        self.found = {key: render for key, render in self.found.items() if render.verdict != "unverified"}
        versions = [] if to_bisect else [event.key for event in story.events if event.size is not None]
        self.waiting = dict.fromkeys(sorted(versions, key=lambda key: abs(story.positions[key] - cursor)))
        self._next(0)
        self._changed()

    def _bisect(self, story: Story) -> None:
        from refine_replay.verify.render.bisection import bisect

        found = bisect(self._to_bisect, self.found)
        if found.next:
            self.waiting = {found.next: None}
            return
        self._screen.notify(bisection_words(found, self.found, story.short_id), timeout=20)
        if found.first_broken:
            ending = "or before" if found.between else ""
            self._bisected = f"stopped opening at {story.short_id(found.first_broken)} {ending}".strip()
            self._go_to(story.positions[found.first_broken])

    def _next(self, unverified: int) -> None:
        snapshot, renders, story = self._screen.snapshot, self._renders, self._story
        if story and self._to_bisect:
            self._bisect(story)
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
        from refine_replay.verify.render.bisection import MOST_UNVERIFIED

        if key in self.waiting:
            del self.waiting[key]
            self.found[key] = render
            unverified = unverified + 1 if render.verdict == "unverified" else 0
            if unverified >= MOST_UNVERIFIED and not self._to_bisect:
                self._screen.notify(
                    f"Stopped, as version after version is {render.words}", severity="warning"
                )
                self.waiting = {}
            self._next(unverified)
            self._changed()
