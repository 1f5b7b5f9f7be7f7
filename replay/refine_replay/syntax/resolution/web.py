"""Which file a script's import, a style sheet's import or a page's tag leads to."""

import posixpath
import re
from urllib.parse import unquote

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution.aliases import Settings, settings_in
from refine_replay.syntax.resolution.targets import PACKAGE, UNKNOWN, Target, absent, doubted

# In the order in which bundlers try them.
_ENDINGS = ".mjs .js .mts .ts .jsx .tsx .json .cjs .cts .d.ts .vue .svelte .node"
ENDINGS = tuple(_ENDINGS.split())
_PLATFORMS = (".web", ".native", ".ios", ".android")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".jsx", ".d.ts"),
    ".jsx": (".tsx",),
    ".css": (".scss", ".sass", ".less"),
    ".mjs": (".mts",),
    ".cjs": (".cts",),
}
_ADDRESS = lazy_pattern(r"[a-z][a-z0-9+.-]*:|//", re.I)
_SERVED_BY_TOOLS = lazy_pattern(
    r"/(?:[_@.]|cdn-cgi/|socket\.io/|api/)|(?:.*/)?(?:cordova|livereload|env)\.js"
)
_CONVENTIONS = {"@": ("src", "", "app"), "~": ("src", "", "app"), "$lib": ("src/lib",)}


def resolve(project: Project, field: str, source: str, kind: str) -> Target:
    if _ADDRESS.match(source):
        return PACKAGE
    path = source[:1] + re.split("[?#]", source[1:])[0]
    path += "index" if path.endswith("/") and kind != "tag" else ""
    folder = posixpath.dirname(field)
    is_linked = kind == "tag" or (kind == "style" and family_of(field) in ("page", "component"))
    if is_linked or path.startswith("/"):
        target = _served(project, field, unquote(path))
    elif path.startswith(("./", "../")) or path in (".", ".."):
        target = _relative(project, folder, posixpath.normpath(posixpath.join(folder, path)))
    else:
        target = project.derived(_aliased, folder, path)
    if target.kind == "missing" and kind != "tag" and _is_mapped(project, source):
        return UNKNOWN
    if target.kind == "local" and kind != "tag" and _is_ambiguous(project, field, path, target.field):
        return UNKNOWN
    # With a query, such as ?raw or ?worker, the bundler decides what the file exports.
    return UNKNOWN if target.kind == "local" and "?" in source and kind not in ("tag", "style") else target


def _is_ambiguous(project: Project, field: str, path: str, found: str) -> bool:
    """Tools differ over `a.js` beside `a.ts`, and a folder's package.json goes before its index."""
    stem = posixpath.splitext(found)[0]
    if stem.endswith("/index") and f"{stem.removesuffix('index')}package.json" in project:
        return posixpath.dirname(found) != posixpath.dirname(field) and not path.endswith(
            posixpath.basename(found)
        )
    has_twin = found.endswith("js") and (f"{stem}.ts" in project or f"{stem}.tsx" in project)
    is_typescript = field.endswith(("ts", "tsx"))
    return has_twin and is_typescript and not project.nearest(field, "vite.config.ts", "vite.config.js")


def _relative(project: Project, folder: str, path: str) -> Target:
    if found := file_at(project, [path]):
        return found
    tools = project.derived(settings_in, folder)
    merged = [
        posixpath.normpath(posixpath.join(other, posixpath.relpath(path, root)))
        for tool in tools
        for root in tool.root_dirs
        if root == "." or path.startswith(f"{root}/")
        for other in tool.root_dirs
    ]
    return file_at(project, merged) or _absent(project, [path], tools)


def _aliased(project: Project, folder: str, source: str) -> Target:
    tools = project.derived(settings_in, folder)
    matches = [next((one for one in tool.aliases if one.matches(source)), None) for tool in tools]
    choices = [alias.expand(source) for alias in dict.fromkeys(matches) if alias]
    is_computed = not all(choices) or any(tool.is_computed for tool in tools)
    if files := {found for paths in choices if (found := file_at(project, paths))}:
        return files.pop() if len(files) == 1 and all(choices) else UNKNOWN
    manifest = project.nearest(posixpath.join(folder, "_"), "package.json") or ""
    based = [posixpath.normpath(posixpath.join(tool.base, source)) for tool in tools if tool.base]
    if found := file_at(project, based):
        return found if "/" in source else UNKNOWN
    # TypeScript falls back on packages, so "@*" or "*" proves nothing, and nor does a name that a package can have.
    if any(alias and alias.pattern.endswith("/*") for alias in matches) and any(choices):
        target = _absent(project, [path for paths in choices for path in paths], tools)
        if '"{}"'.format("/".join(source.split("/")[:2])) in project.text(manifest):
            return PACKAGE
        return doubted(target) if is_computed or re.match(r"[a-z]", source) else target
    prefix, _, rest = source.partition("/")
    if prefix in _CONVENTIONS and rest:  # configured somewhere that is not read
        root = posixpath.dirname(manifest)
        paths = [posixpath.join(root, start, rest) for start in _CONVENTIONS[prefix]]
        return file_at(project, paths) or doubted(_absent(project, paths, tools))
    is_near = "/" in source and any(posixpath.dirname(path) in project.folders for path in based)
    is_aliased = any(alias and alias.pattern not in ("*", "@*") for alias in matches)
    return (
        UNKNOWN if is_near or is_aliased or source.startswith(("#", "$", "~")) or "!" in source else PACKAGE
    )


def file_at(project: Project, paths: list[str]) -> Target | None:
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
    return None


def _absent(project: Project, paths: list[str], tools: list[Settings]) -> Target:
    suffixes = (*_PLATFORMS, *(suffix for tool in tools for suffix in tool.suffixes))
    for path in paths:
        stem, extension = posixpath.splitext(path)
        variants = [
            *(f"{start}{suffix}" for start in (path, f"{path}/index") for suffix in suffixes),
            *(f"{stem}{suffix}{extension}" for suffix in (*suffixes, "@2x", "@3x", ".d")),
            f"{path}/package.json",
        ]
        if file_at(project, variants):
            return UNKNOWN
        if any(tool.is_computed for tool in tools) and any(
            one.rpartition(".")[0] == path for one in project.fields
        ):
            return UNKNOWN
    path = paths[0]
    return absent(project, path, f"{path}/", *(path + ending for ending in (".js", ".ts", ".json")))


def _served(project: Project, field: str, address: str) -> Target:
    """A server may publish any folder at any address, so a file of that name elsewhere leaves a doubt."""
    if field == "html" or re.search(r"[{}<>%$\s]", address) or _SERVED_BY_TOOLS.match(address):
        return UNKNOWN
    path = posixpath.normpath(posixpath.join(posixpath.dirname(field), address.lstrip("/")))
    inside = posixpath.normpath(address).lstrip("/")
    places = (f"public/{inside}", f"static/{inside}")
    if address.startswith("/") and (nearest := project.nearest(field, inside, *places)):
        return Target("local", nearest)
    if found := file_at(project, [path]):
        return found
    name = posixpath.basename(path)
    is_mapped = address.startswith("/") or "templates/" in field or "<base " in project.text(field)
    is_elsewhere = (is_mapped and project.named(name)) or project.nearest(field, *places)
    if is_elsewhere or not name.endswith((*ENDINGS, ".css")):
        return UNKNOWN
    # A route, a redirect or a build script that names the file may supply it.
    others = (
        one for one in project.fields if family_of(one) not in ("page", "style") and not one.endswith(".md")
    )
    target = _absent(project, [path], [])
    return doubted(target) if any(name in project.text(one) for one in others if one != field) else target


def _is_mapped(project: Project, source: str) -> bool:
    """Whether an import map may send this import elsewhere."""
    fields = (
        *project.in_family("page"),
        *project.named("deno.json", "deno.jsonc", "import_map.json", "importmap.json"),
    )
    return any(
        source.startswith(key) if key.endswith("/") else posixpath.basename(key) == posixpath.basename(source)
        for field in fields
        for key in project.summary(_mapped_addresses, field)
    )


def _mapped_addresses(facts: Facts) -> list[str]:
    return re.findall(
        r'"([^"\s]*/[^"\s]*)"\s*:', facts.text.partition('"imports"')[2].partition("</script")[0]
    )
