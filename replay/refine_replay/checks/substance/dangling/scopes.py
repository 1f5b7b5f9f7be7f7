"""Which fields share their global names, and whether anything else may add to them."""

import re
from typing import NamedTuple

from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.pages import is_server_template
from refine_replay.checks.project.script_code import code_only

# Outside scripts that define no function but those in LIBRARY_GLOBALS. Any other may define anything.
KNOWN_OUTSIDE_SCRIPTS = re.compile(
    r"tailwindcss|gptengineer|googletagmanager|replit-dev-banner|fontawesome|chart(?:\.umd)?(?:\.min)?\.js"
    r"|/(?:jquery|marked|axios|dayjs|moment|lucide|leaflet|bootstrap|d3|three)(?:[@/]|[-.\dv]*(?:\.bundle|\.min)*\.js)",
    re.I,
)
# Each starts with a word of its own, which the regex engine finds many times faster than a choice of words.
_MAKES_GLOBALS = (
    r"eval\((?<!\weval\()",
    r"with(?<![\w.]with) ?\([\w.]++\) ?\{",
    r"importScripts\(",
    r"getScript\(",
    r"/\*\s*+globals?\s",
    r"""createElement\(\s*+["']script""",
    r"Object\.\w++\(\s*+(?:window|globalThis|self)\b",
    r"typeof (?:exports|define)\b",
    *(rf"{name}\[[^\]\n]{{1,80}}+\]\s*+=[^=]" for name in ("window", "globalThis", "self")),
)
HAS_TOOL_GLOBALS = re.compile(
    r"(?:^|[/._-])(?:tests?|specs?|__tests__|__mocks__|cypress|cy|e2e|setupTests)[/._-]"
)
AUTO_IMPORTERS = ('"nuxt"', '"unplugin-auto-import"', '"wxt"', '"nitropack"', '"meteor')


class Scope(NamedTuple):
    """`is_open`: code that cannot be read, such as an outside script, may define more names."""

    fields: tuple[str, ...]
    is_open: bool
    is_module: bool = False


def scope_of(project: Project, field: str) -> Scope:
    return project.derived(_scope, field)


def _scope(project: Project, field: str) -> Scope:
    if language_of(field) == "html" or (field == "js" and "html" in project):
        return project.derived(_page_scope, "html" if field == "js" else field)
    is_dynamic = project.fact(_makes_globals, field)
    if project.fact(_is_module, field):
        return Scope((field,), is_dynamic or _module_is_open(project, field), is_module=True)
    if pages := [scope for scope in project.derived(_page_scopes) if field in scope.fields]:
        fields = {member for scope in pages for member in scope.fields}
        return Scope(tuple(sorted(fields)), any(scope.is_open for scope in pages))
    # No page loads it, so who runs it, and beside what, is not known.
    scripts = [name for name in project.in_language("javascript") if not project.fact(_is_module, name)]
    is_alone = field == "js" or all(name.endswith((".js", ".jsx", ".css", ".md")) for name in project.fields)
    return Scope(tuple(scripts), is_dynamic or not is_alone)


def _page_scopes(project: Project) -> list[Scope]:
    return [project.derived(_page_scope, page) for page in project.in_language("html")]


def _page_scope(project: Project, page: str) -> Scope:
    text = project.text(page)
    fields = [page, *(["js"] if page == "html" and "js" in project else [])]
    is_fragment = (
        page != "html" and len(project.fields) > 1 and not re.search(r"(?i)<(?:html|body|!doctype)", text)
    )
    is_open = is_server_template(text) or (is_fragment and "<script" not in text)
    for imported in project.module(page).imports if "<script" in text.lower() else ():
        target = project.resolve(page, imported)
        if target.kind == "local" and isinstance(project.fields[target.field], str):
            fields.append(target.field)
        elif imported.kind == "tag" and not KNOWN_OUTSIDE_SCRIPTS.search(imported.source):
            # The html field may name the js field as a file.
            is_open = is_open or page != "html" or "/" in imported.source.removeprefix("./")
    is_open = is_open or any(project.fact(_makes_globals, field) for field in fields)
    return Scope(tuple(dict.fromkeys(fields)), is_open)


def _makes_globals(field: str, text: str) -> bool:
    return any(re.search(sign, text) for sign in _MAKES_GLOBALS)


def _is_module(field: str, text: str) -> bool:
    if language_of(field) != "javascript" or field.endswith((".mjs", ".cjs")):
        return True
    syntax = r"(?m)^[ \t]*+(?:import[\s{\"']|export\s)|require\(|module\.exports"
    return any(word in text for word in ("import", "export", "require")) and bool(
        re.search(syntax, code_only(field, text))
    )


def _module_is_open(project: Project, field: str) -> bool:
    manifest = project.text(project.nearest(field, "package.json") or "")
    if HAS_TOOL_GLOBALS.search(field) or any(name in manifest for name in AUTO_IMPORTERS):
        return True
    if language_of(field) != "javascript":  # TypeScript must declare what it takes from outside
        return False
    page = project.nearest(field, "index.html", "public/index.html")
    return page is not None and project.derived(_page_scope, page).is_open


def provided_elsewhere(project: Project) -> set[str]:
    """The globals that any file of the project declares, or puts on `window`."""
    fields = project.in_language("html", *SCRIPT_LANGUAGES)
    return {name for field in fields for name in project.fact(_provided, field)}


def _provided(field: str, text: str) -> frozenset[str]:
    if (
        field.endswith(".d.ts")
        or "declare global" in text
        or (language_of(field) == "html" and "<script" in text)
    ):
        return frozenset(
            re.findall(r"(?:function|const|let|var|class|namespace|window\.)\s*+([\w$]++)", text)
        )
    assigned = r"(?:window|global(?:This)?|self)(?: as any\))?\.([\w$]++)\s*+=[^=]"
    declared = r"declare (?:function|const|let|var|class) ([\w$]++)"
    return frozenset([*re.findall(assigned, text), *re.findall(declared, text)])
