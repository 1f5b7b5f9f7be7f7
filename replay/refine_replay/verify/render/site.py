"""A version as the files that the browser is served."""

import hashlib
import json
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from refine_replay.model.fields import CORE_FIELDS, Fields, omitted_because, text_of
from refine_replay.syntax.languages import name_of_language
from refine_replay.verify.manifests import package_section
from refine_replay.verify.render.result import CannotRender

# No such host can exist, and every request for it is answered from the version's fields.
ORIGIN = "https://app.invalid"
_CORE_PATHS = {"__app__.css": "css", "__app__.js": "js"}
_UNBUILT_SCRIPT = re.compile(r"""\bsrc=["']?[^"'\s>]{1,300}\.(?:[jt]sx|ts|vue|svelte)["'\s>]""")
_SERVER_FILE = re.compile(r"(^|/)package\.json$|\.(py|php|rb|go)$")


@dataclass(frozen=True)
class Site:
    """`entry` is the field that holds the page: `html`, or the path of a static site's first page."""

    files: Mapping[str, Any]
    entry: str

    @property
    def is_core(self) -> bool:
        return self.entry == "html"

    @property
    def is_whole(self) -> bool:
        """Whether a file that is not here exists nowhere. A server may supply it, or a lone page's folder."""
        is_lone_page = len(self.files) == 1 and not self.is_core
        return not (is_lone_page or any(_SERVER_FILE.search(name) for name in self.files))

    def code_hash(self, platform_api: str) -> str:
        return hashlib.sha256(json.dumps([self.files, platform_api], sort_keys=True).encode()).hexdigest()

    def field_at(self, url: str) -> str | None:
        if not url.startswith(f"{ORIGIN}/"):
            return None
        path = unquote(urlsplit(url).path).lstrip("/")
        if not path:
            return self.entry
        if self.is_core and path in _CORE_PATHS:
            return _CORE_PATHS[path]
        folder = posixpath.dirname(self.entry)
        names = (posixpath.join(folder, path), posixpath.join(folder, path, "index.html"), path)
        return next((name for name in names if name in self.files), None)

    def body(self, field: str) -> str | None:
        """None for a file whose content the history leaves out."""
        value = self.files.get(field, "")
        if field == "html":
            # On the first line, so that the lines of `html` keep their numbers; and ahead of it,
            # so that an unclosed tag or comment cannot swallow the script.
            mode = "type=module" if _is_module(text_of(self.files, "js")) else "defer"
            script = f"<script {mode} crossorigin src=/__app__.js></script>"
            return (
                f"<!doctype html><link rel=stylesheet href=/__app__.css>{script}{text_of(self.files, field)}"
            )
        if omitted_because(value):
            return None
        return value if isinstance(value, str) else json.dumps(value)


def site_of(fields: Fields) -> Site:
    """Raises `CannotRender` for an app that a browser cannot open as it stands."""
    pages = [name for name in fields if name_of_language(name) == "html" and name != "html"]
    is_core = any(text_of(fields, name) for name in CORE_FIELDS) or "html" in fields
    if is_core and (text_of(fields, "html") or not pages):
        entry = "html"
    elif not pages:
        raise CannotRender(_why_no_page(fields))
    else:
        entry = min(pages, key=lambda name: (posixpath.basename(name) != "index.html", name.count("/"), name))
        if why := _why_unbuilt(fields, entry):
            raise CannotRender(why)
    # Notes such as `design_spec` are not code: changing one must not earn a second verdict.
    return Site({name: fields[name] for name in fields if name in CORE_FIELDS or "." in name}, entry)


def _why_no_page(fields: Fields) -> str:
    if "build" in package_section(fields, "package.json", "scripts"):
        return "the app needs a build: package.json has a build script"
    return "there is no page to open: no html field, and no .html file"


def _why_unbuilt(fields: Fields, entry: str) -> str | None:
    folders = entry.split("/")[:-1]
    for depth in range(len(folders) + 1):
        manifest = "/".join([*folders[:depth], "package.json"])
        if "build" in package_section(fields, manifest, "scripts"):
            return f"the app needs a build: {manifest} has a build script"
    page = text_of(fields, entry)
    if why := omitted_because(fields[entry]):
        return f"the content of {entry} was not kept ({why})"
    if _UNBUILT_SCRIPT.search(page):
        return f"the app needs a build: {entry} loads a source file that browsers cannot run"
    if "templates" in folders and ("{{" in page or "{%" in page):
        return f"the app needs its server: {entry} is a template"
    return None


def _is_module(script: str) -> bool:
    if "import" not in script and "export" not in script:
        return False
    from refine_replay.checks.parsing import parse

    statements = parse("javascript", script).root_node.children
    return any(statement.type in ("import_statement", "export_statement") for statement in statements)
