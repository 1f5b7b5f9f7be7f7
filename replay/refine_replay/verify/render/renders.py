"""Render verdicts that are kept in a snapshot, so that a bad one is final."""

from typing import Self

from refine_replay.model.fields import Fields
from refine_replay.store import Snapshot
from refine_replay.store.renders import store_render, stored_render
from refine_replay.verify.render.renderer import Renderer
from refine_replay.verify.render.result import CannotRender, Render
from refine_replay.verify.render.site import site_of


class Renders:
    """Usable from any thread. All its renders share one browser, which runs until `close`."""

    def __init__(self, snapshot: Snapshot, renderer: Renderer | None = None) -> None:
        self._snapshot = snapshot
        self._renderer = renderer or Renderer()

    def stored(self, fields: Fields) -> Render | None:
        """The verdict that this very code was given, if any. Nothing is run."""
        code_hash = self._hash(fields)
        return self._stored(code_hash) if code_hash else None

    def render(self, fields: Fields, app: str | None, *, again: bool = False) -> Render:
        """Mount the app, unless it is known to be broken or, without `again`, known to open.

        Forgetting `app` removes the verdict and its screenshot.
        """
        if (code_hash := self._hash(fields)) is None:
            return self._renderer.render(fields)
        render = self._stored(code_hash)
        if render is None or render.verdict == "unverified" or (again and render.verdict == "ok"):
            render = self._renderer.render(fields)
        if render.clock is None:  # A missing browser says nothing about the code.
            return render
        store_render(self._snapshot, code_hash, render.as_json(), render.screenshot, app)
        kept = self._stored(code_hash)
        return kept if kept and kept.verdict == "broken" else render

    def close(self) -> None:
        self._renderer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _hash(self, fields: Fields) -> str | None:
        try:
            return site_of(fields).code_hash(self._renderer.platform_api)
        except CannotRender:
            return None

    def _stored(self, code_hash: str) -> Render | None:
        found = stored_render(self._snapshot, code_hash)
        return Render.from_json(*found) if found else None
