"""A version as the files that the browser is served."""

import hashlib
import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from refine_replay.model.fields import CORE_FIELDS, Fields, omitted_because, text_of
from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import imports_of, is_module
from refine_replay.syntax.project import Project
from refine_replay.verify.manifests import build_script
from refine_replay.verify.render.result import CannotRender, PageError

# No such host can exist, and every request for it is answered from the version's fields.
ORIGIN = "https://app.invalid"
_CORE_PATHS = {"__app__.css": "css", "__app__.js": "js"}
HOW_TO_BUILD = "run verify with --toolchain, or name its node_modules in the setting `packages`"
_UNBUILT = (".jsx", ".tsx", ".ts", ".vue", ".svelte")
_SERVER_FILE = re.compile(r"(^|/)package\.json$|\.(py|php|rb|go)$")


class Place(NamedTuple):
    """In a file that was served. The line counts from 1, and the column from 0."""

    name: str
    line: int
    column: int


@dataclass(frozen=True)
class Site:
    """`entry` is the field that holds the page: `html`, or the path of a site's first page.

    Its folder is served under the path `base`.
    """

    files: Mapping[str, Any]
    entry: str
    base: str = "/"

    @property
    def is_bundled(self) -> bool:
        """Whether a build has put all the app's code in it, and its router may ask for any path."""
        return False

    @property
    def is_core(self) -> bool:
        return self.entry == "html"

    @property
    def is_whole(self) -> bool:
        """Whether a file that is not here exists nowhere. A server may supply it, or a lone page's folder."""
        is_lone_page = len(self.files) == 1 and not self.is_core
        return not (is_lone_page or any(_SERVER_FILE.search(name) for name in self.files))

    def traced(self, stacks: Mapping[PageError, Sequence[Place]]) -> dict[PageError, PageError]:
        """Each error at its place in the source, going by its stack."""
        return {error: error for error in stacks}

    def doubt_about(self, error: PageError) -> str | None:
        """What other than the app may have caused an error at that place in the source."""
        return None

    def field_at(self, url: str) -> str | None:
        if not url.startswith(f"{ORIGIN}/"):
            return None
        path = unquote(urlsplit(url).path).removeprefix(self.base).lstrip("/")
        if not path:
            return self.entry
        if self.is_core and path in _CORE_PATHS:
            return _CORE_PATHS[path]
        folder = posixpath.dirname(self.entry)
        names = (posixpath.join(folder, path), posixpath.join(folder, path, "index.html"), path)
        return next((name for name in names if name in self.files), None)

    def body(self, field: str) -> bytes | None:
        """None for a file whose content the history leaves out."""
        value = self.files.get(field, "")
        if field == "html":
            # On the first line, so that the lines of `html` keep their numbers; and ahead of it,
            # so that an unclosed tag or comment cannot swallow the script.
            mode = "type=module" if is_module(facts_of("js", text_of(self.files, "js"))) else "defer"
            script = f"<script {mode} crossorigin src=/__app__.js></script>"
            value = (
                f"<!doctype html><link rel=stylesheet href=/__app__.css>{script}{text_of(self.files, field)}"
            )
        if omitted_because(value):
            return None
        if isinstance(value, bytes):
            return value
        return (value if isinstance(value, str) else json.dumps(value)).encode("utf-8", "replace")


def site_of(fields: Fields) -> Site:
    """Raises `CannotRender` for an app that a browser cannot open as it stands."""
    if manifest := manifest_to_build(fields):
        raise CannotRender(f"the app needs a build, by {manifest}: {HOW_TO_BUILD}")
    if not (entry := "html" if _is_core(fields) else first_page(fields)):
        raise CannotRender("there is no page to open: no html field, and no .html file")
    if entry != "html" and (why := _why_unopenable(fields, entry)):
        raise CannotRender(why)
    return Site(code_of(fields), entry)


def code_of(fields: Fields) -> Fields:
    """Notes such as `design_spec` are not code: changing one must not earn a second verdict."""
    return {name: fields[name] for name in fields if name in CORE_FIELDS or "." in name}


def hash_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def first_page(fields: Fields) -> str | None:
    pages = [name for name in fields if family_of(name) == "page" and name != "html"]
    return min(pages, key=lambda n: (posixpath.basename(n) != "index.html", n.count("/"), n), default=None)


def manifest_to_build(fields: Fields) -> str | None:
    """The package.json that builds the app's first page or, where there is no page yet, the outermost."""
    if _is_core(fields):
        return None
    page = first_page(fields)
    manifests = [name for name in Project(fields).named("package.json") if build_script(fields, name)]
    if page:
        around = [name for name in manifests if page.startswith(name.removesuffix("package.json"))]
        return max(around, key=len, default=None)
    return min(manifests, key=len, default=None)


def scripts_of(entry: str, page: str) -> list[str]:
    return [each.source for each in imports_of(facts_of(entry, page)) if each.kind == "tag"]


def unbuilt_script(entry: str, page: str) -> str | None:
    """A source file that the page loads, and that browsers cannot run."""
    return next((src for src in scripts_of(entry, page) if src.endswith(_UNBUILT)), None)


def _is_core(fields: Fields) -> bool:
    has_core = any(text_of(fields, name) for name in CORE_FIELDS) or "html" in fields
    return has_core and bool(text_of(fields, "html") or not first_page(fields))


def _why_unopenable(fields: Fields, entry: str) -> str | None:
    page = text_of(fields, entry)
    if why := omitted_because(fields[entry]):
        return f"the content of {entry} was not kept ({why})"
    if script := unbuilt_script(entry, page):
        return f"the app needs a build: {entry} loads {script}, and no package.json says how to build it"
    if "templates" in entry.split("/")[:-1] and ("{{" in page or "{%" in page):
        return f"the app needs its server: {entry} is a template"
    return None
