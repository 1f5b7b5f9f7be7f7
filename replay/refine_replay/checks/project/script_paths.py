"""Which file a script's import, or a page's script tag, leads to."""

import posixpath
import re
from urllib.parse import unquote

from refine_replay.checks.project.modules import PACKAGE, UNKNOWN, Import, Target
from refine_replay.checks.project.script_config import aliases_for
from refine_replay.checks.project.shipping import absent
from refine_replay.checks.project.view import Project

# In the order in which bundlers try them.
ENDINGS = (".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json", ".cjs", ".cts", ".d.ts", ".vue", ".svelte")

_PLATFORMS = (".web", ".native", ".ios", ".android")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".jsx", ".d.ts"),
    ".jsx": (".tsx",),
    ".css": (".scss", ".sass", ".less"),
    ".mjs": (".mts",),
    ".cjs": (".cts",),
}
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)
_SERVED_BY_TOOLS = re.compile(r"/(?:[_@.]|cdn-cgi/|socket\.io/|api/)|(?:.*/)?(?:cordova|livereload|env)\.js")


def resolve(project: Project, field: str, imported: Import) -> Target:
    source = imported.source
    if _ADDRESS.match(source):
        return PACKAGE
    path = source[:1] + re.split("[?#]", source[1:])[0]
    if (
        imported.kind == "tag"
        or (imported.kind == "style" and not field.endswith(".css"))
        or path.startswith("/")
    ):
        return _served(project, field, unquote(path))
    if path.startswith(("./", "../")) or path in (".", ".."):
        target = _first_of(project, [posixpath.normpath(posixpath.join(posixpath.dirname(field), path))])
    else:
        target = _aliased(project, field, path)
    # With a query, such as ?raw or ?worker, the bundler decides what the file exports.
    return UNKNOWN if target.kind == "local" and path != source else target


def _aliased(project: Project, field: str, source: str) -> Target:
    aliases = aliases_for(project, field)
    if paths := [path for alias in aliases if alias.pattern != "*" for path in alias.expand(source)]:
        target = _first_of(project, paths)
        # TypeScript falls back on packages, and "@*" matches every scoped one.
        is_certain = any(alias.pattern[-2:] == "/*" and alias.expand(source) for alias in aliases)
        return target if target.kind == "local" or is_certain else UNKNOWN
    if source.startswith(("@/", "~/")):  # configured somewhere that is not read: go by the convention
        root = posixpath.dirname(project.nearest(field, "package.json") or "")
        paths = [posixpath.join(root, folder, source[2:]) for folder in ("src", "", "app")]
        target = _first_of(project, paths)
        return target if target.kind == "local" or posixpath.dirname(paths[0]) in project.folders else UNKNOWN
    target = _first_of(project, [path for alias in aliases for path in alias.expand(source)])
    if target.kind == "local" and "/" in source:
        return target
    if target.kind == "missing" and "/" in source and posixpath.dirname(target.field) in project.folders:
        return UNKNOWN
    return UNKNOWN if target.kind == "local" or source.startswith(("#", "$", "~")) else PACKAGE


def _first_of(project: Project, paths: list[str]) -> Target:
    for path in paths:
        stem, extension = posixpath.splitext(path)
        index = "index" if path == "." else f"{path}/index"
        for start, endings in (
            (path, ("", *ENDINGS)),
            (stem, _COMPILED_FROM.get(extension, ())),
            (index, ENDINGS),
        ):
            for ending in endings:
                if start + ending in project:
                    return Target("local", start + ending)
    for path in paths:
        variants = (f"{path}{platform}{ending}" for platform in _PLATFORMS for ending in ENDINGS)
        if f"{path}/package.json" in project or any(variant in project for variant in variants):
            return UNKNOWN
    return absent(project, paths[0]) if paths else UNKNOWN


def _served(project: Project, field: str, address: str) -> Target:
    """A server may publish any folder at any address, so a file of that name elsewhere leaves a doubt."""
    if field == "html" or re.search(r"[{}<>%$\s]", address) or _SERVED_BY_TOOLS.match(address):
        return UNKNOWN
    path = posixpath.normpath(posixpath.join(posixpath.dirname(field), address.lstrip("/")))
    if address.startswith("/"):
        inside = posixpath.normpath(address).lstrip("/")
        if found := project.nearest(field, inside, f"public/{inside}", f"static/{inside}"):
            return Target("local", found)
    target = _first_of(project, [path])
    if target.kind != "missing":
        return target
    is_file = posixpath.splitext(path)[1] in (*ENDINGS, ".css")
    is_mapped = address.startswith("/") or "templates/" in field or "<base " in project.text(field)
    return target if is_file and not (is_mapped and project.named(posixpath.basename(path))) else UNKNOWN
