"""Replay's Render step. Stored verdicts are shown at once; the browser starts only when asked."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from refine_replay.comparing.policies import Comparison
from refine_replay_tui.screens.base import BaseScreen
from refine_replay_tui.text.story.told import Told
from refine_replay_tui.text.story.validation import render_told

if TYPE_CHECKING:
    from refine_replay.verify.render import Render, Renderer


class Rendering:
    """Of a refine's result, and of its anchor. `changed` is called whenever there is more to tell."""

    def __init__(self, screen: BaseScreen, comparison: Comparison, changed: Callable[[], object]) -> None:
        self._screen, self._snapshot, self._changed = screen, screen.shell.snapshot, changed
        self._app, self._versions = comparison.event.app, comparison.renderable
        self._renders: list[Render | None] = [None] * len(self._versions)
        self._renderer: Renderer | None = None
        self._is_running = False
        screen.work("render", self._stored, self._take)

    def told(self) -> Told:
        labels = [version.label for version in self._versions]
        return render_told(list(zip(labels, self._renders, strict=True)), "The key o", self._is_running)

    def run(self) -> None:
        if not self._is_running:
            self._is_running = True
            self._screen.work("render", self._rendered, self._take, self._fail)

    def stop(self) -> None:
        if self._renderer:
            threading.Thread(target=self._renderer.close).start()

    def _stored(self) -> "list[Render | None]":
        from refine_replay.verify.render.renders import Renders

        if self._snapshot is None:
            return self._renders
        with Renders(self._snapshot) as renders:
            return [renders.stored(version.fields) for version in self._versions]

    def _rendered(self) -> "list[Render | None]":
        from refine_replay.verify.render import Renderer
        from refine_replay.verify.render.renders import Renders

        with Renderer() as self._renderer:
            if self._snapshot:
                renders = Renders(self._snapshot, self._renderer)
                return [renders.render(version.fields, self._app) for version in self._versions]
            return [
                known if known and known.verdict == "broken" else self._renderer.render(version.fields)
                for known, version in zip(self._renders, self._versions, strict=True)
            ]

    def _take(self, renders: "list[Render | None]") -> None:
        self._renders, self._is_running = renders, False
        self._changed()

    def _fail(self, error: Exception) -> None:
        self._screen.complain(error)
        self._take(self._renders)
