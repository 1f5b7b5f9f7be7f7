"""What a build wrote, as a site whose errors are traced back to the source."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from refine_replay.model.fields import Fields, text_of
from refine_replay.syntax.project import Project
from refine_replay.verify.environment import unset_variable
from refine_replay.verify.processes import run_program
from refine_replay.verify.render.result import CannotRender, PageError
from refine_replay.verify.render.site import Place, Site, first_page, scripts_of, unbuilt_script
from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.installed import find_program

# Node has a reader of source maps. The maps are only data to it.
_LOOK_UP = """const { SourceMap } = require("module");
const { maps, places } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const read = {};
console.log(JSON.stringify(places.map(([file, line, column]) => {
  try {
    const entry = (read[file] ??= new SourceMap(JSON.parse(maps[file]))).findEntry(line - 1, column);
    return entry.generatedLine == line - 1 ? [entry.originalSource, entry.originalLine + 1] : null;
  } catch { return null; }
})));"""


@dataclass(frozen=True)
class BuiltSite(Site):
    """`source` is the version that was built."""

    source: Fields = field(default_factory=dict)

    @property
    def is_bundled(self) -> bool:
        return True

    @property
    def is_whole(self) -> bool:
        return False

    def traced(self, stacks: Mapping[PageError, Sequence[Place]]) -> dict[PageError, PageError]:
        places = list({place for stack in stacks.values() for place in stack})
        origins = dict(zip(places, self._origins(places), strict=True))
        page = first_page(self.source) or ""
        traced = {}
        for error, stack in stacks.items():
            name, line = next(filter(None, map(origins.get, stack)), (page, 0))
            traced[error] = PageError(error.message, name, line)
        return traced

    def doubt_about(self, error: PageError) -> str | None:
        variable = unset_variable(Project(self.source), error.field, error.line, error.message)
        return variable and f"the app needs {variable} when it is built, and no .env file sets it: {error}"

    def _origins(self, places: Sequence[Place]) -> list[tuple[str, int] | None]:
        maps = {
            name: body.decode("utf-8", "replace")
            for name, _, _ in places
            if (body := self.body(f"{name}.map"))
        }
        found = [None] * len(places)
        if maps:
            try:
                node = find_program("node", "install Node.js")
                given = json.dumps({"maps": maps, "places": places}).encode()
                found = json.loads(run_program([str(node), "-e", _LOOK_UP], 60, given=given).output)
            except (CannotRun, ValueError):
                pass  # The error is then shown with no line.
        return [self._origin(place, said) for place, said in zip(places, found, strict=True)]

    def _origin(self, place: Place, said: tuple[str, int] | None) -> tuple[str, int] | None:
        if said is None:
            is_copy = place.name in self.source and self.files[place.name] == self.source[place.name]
            return (place.name, place.line) if is_copy else None
        path = urlsplit(said[0]).path
        name = posixpath.normpath(posixpath.join(posixpath.dirname(place.name), path))
        if name in self.source or "node_modules/" in path:
            return (name, said[1]) if name in self.source else None
        # Bundlers other than Vite count from a folder of their own choosing.
        alike = [name for name in self.source if f"/{name}".endswith(f"/{path.lstrip('./')}")]
        return (alike[0], said[1]) if len(alike) == 1 else None


def built_site(source: Fields, written: Mapping[str, bytes]) -> BuiltSite:
    """Raises `CannotRender` if the build left no page that a browser can open."""
    kept = {name: content for name, content in written.items() if content or name not in source}
    if entry := first_page({name: content for name, content in kept.items() if name.endswith("index.html")}):
        files: Fields = kept
        page = kept[entry].decode("utf-8", "replace")
    else:  # It may have written scripts or styles for a page of the source.
        files, entry = {**source, **kept}, first_page(source) or ""
        page = text_of(files, entry)
    if not page or "templates" in entry.split("/") or unbuilt_script(entry, page):
        raise CannotRender("the build wrote no page that opens by itself, so the app needs its server")
    return BuiltSite(files, entry, _base(files, entry, page), source)


def _base(files: Fields, entry: str, page: str) -> str:
    """The path that the app was built to be served under, going by where its page looks for its scripts."""
    folder = posixpath.dirname(entry)
    for address in scripts_of(entry, page):
        parts = urlsplit(address).path.split("/") if address.startswith("/") and address[1:2] != "/" else []
        for depth in range(1, len(parts)):
            if posixpath.join(folder, *parts[depth:]) in files:
                return "/".join([*parts[:depth], ""])
    return "/"
