"""Render verdicts that are kept in a snapshot, so that a bad one is final."""

from typing import Self

from refine_replay.model.fields import Fields
from refine_replay.settings import load_settings
from refine_replay.store import Snapshot
from refine_replay.store.renders import store_render, stored_render
from refine_replay.verify.render.built import built_site
from refine_replay.verify.render.renderer import Renderer
from refine_replay.verify.render.result import CannotRender, PageError, Render
from refine_replay.verify.render.site import code_of, hash_of, manifest_to_build, site_of
from refine_replay.verify.toolchain import Toolchain, ToolRun
from refine_replay.verify.toolchain.packages import lent_from


class Renders:
    """Usable from any thread. All its renders share one browser, which runs until `close`."""

    def __init__(
        self, snapshot: Snapshot, renderer: Renderer | None = None, toolchain: Toolchain | None = None
    ) -> None:
        """`toolchain` builds the apps that need it."""
        self._toolchain = toolchain or toolchain_of_settings()
        self._snapshot = snapshot
        self._renderer = renderer or Renderer()

    def stored(self, fields: Fields) -> Render | None:
        """The verdict that this very code was given, if any. Nothing is run."""
        code_hash = self._hash(fields)
        return self._stored(code_hash) if code_hash else None

    def render(
        self, fields: Fields, app: str | None, *, again: bool = False, build: ToolRun | None = None
    ) -> Render:
        """Mount the app, unless it is known to be broken or, without `again`, known to open.

        `build` is its build, if that has just run. Forgetting `app` removes the verdict and its screenshot.
        """
        if (code_hash := self._hash(fields)) is None:
            return self._renderer.render(fields)
        render = self._stored(code_hash)
        if render is None or render.verdict == "unverified" or (again and render.verdict == "ok"):
            render = self._mounted(fields, build)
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

    def _mounted(self, fields: Fields, build: ToolRun | None) -> Render:
        if not (self._toolchain and (manifest := manifest_to_build(fields))):
            return self._renderer.render(fields)
        build = build or self._toolchain.build(fields, manifest)
        if build.written is not None:
            try:
                return self._renderer.render(built_site(fields, build.written))
            except CannotRender as why:
                return Render("unverified", str(why))
        [failure] = build.findings
        if failure.severity == "unverified":
            return Render("unverified", failure.message)
        return Render("broken", errors=(PageError(failure.message, failure.field, failure.line),))

    def _hash(self, fields: Fields) -> str | None:
        """A built app's code includes its packages."""
        if self._toolchain and (manifest := manifest_to_build(fields)):
            packages = self._toolchain.packages(fields).versions(manifest)
            return hash_of(code_of(fields), self._renderer.platform_api, packages)
        try:
            return hash_of(site_of(fields).files, self._renderer.platform_api)
        except CannotRender:
            return None

    def _stored(self, code_hash: str) -> Render | None:
        found = stored_render(self._snapshot, code_hash)
        return Render.from_json(*found) if found else None


def toolchain_of_settings() -> Toolchain | None:
    """Where the setting `packages` names some, a render that is asked for builds the app with them."""
    packages = load_settings().packages
    return Toolchain(lent=lent_from([packages])) if packages else None
