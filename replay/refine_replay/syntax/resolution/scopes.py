"""Which files share their top-level names, and whether anything else may add to them."""

import re
from typing import NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.languages import family_of, name_of_language
from refine_replay.syntax.modules import imports_of, is_module, makes_names_at_run_time
from refine_replay.syntax.names import bindings_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import resolve
from refine_replay.syntax.resolution.aliases import is_config

# Outside scripts that define no function but those of known/library_globals.txt. Any other may define anything.
_KNOWN_SCRIPTS = lazy_pattern(
    r"(?i)tailwindcss|gptengineer|googletagmanager|replit-dev-banner|fontawesome|chart(?:\.umd)?(?:\.min)?\.js"
    r"|/(?:jquery|marked|axios|dayjs|moment|lucide|leaflet|bootstrap|d3|three)(?:[@/]|[-.\dv]*(?:\.bundle|\.min)*\.js)"
)
# Each starts with a word of its own, which the regex engine finds many times faster than a choice of words.
_MAKES_GLOBALS = (
    *(r"eval\((?<!\weval\()", r"with(?<![\w.]with) ?\([\w.]++\) ?\{", r"importScripts\(", r"getScript\("),
    *(r"/\*\s*+globals?\s", r"""createElement\(\s*+["'`]script""", r"<Script\s"),
    r"typeof (?:exports|define)\b",
    r"Object\.\w++\(\s*+(?:window|global(?:This)?|self)\b",
    *(rf"{name}\[[^\]\n]{{1,80}}+\]\s*+=[^=]" for name in ("window", "globalThis", "global", "self")),
)
_SERVER_TEMPLATE = lazy_pattern(r"\{%|<%|<\?(?:php|=)|\{\{\s*(?:>|template )|<!--#include")
_RUN_BY_A_TOOL = lazy_pattern(
    r"(?i)(?:^|[/._-])(?:tests?|specs?|mocks|cypress|cy|e2e|jest|vitest|setuptests|step_definitions)[/._-]"
)
_AUTO_IMPORTERS = lazy_pattern(
    r'"(?:nuxt3?|unplugin-auto-import|unimport|wxt|nitro(?:pack)?|meteor[\w-]*|babel-plugin-auto-import)"'
)
_GIVEN_TO_ALL = lazy_pattern(
    r"""(?:(?:window|global(?:This)?|self)(?: as [^\n]{1,80}?\))?\.(?=[\w$]++\s*+(?:\?\?|\|\|)?=[^=])"""
    r"""|declare (?:function|const|let|var|class) |stubGlobal\(["']|#snippet )([\w$]++)"""
)
_DECLARED = lazy_pattern(r"(?:function|const|let|var|class|namespace) ([\w$]++)")
_NAMED_ELEMENT = lazy_pattern(r"""\b(?:id|name)=\\?["']?([\w$]++)""")
_MODULE_SYNTAX = lazy_pattern(r"(?m)^(?:import|export)\b|require\(")


class Scope(NamedTuple):
    """`is_open`: code that cannot be read, such as an outside script or a tool's own imports, may define more."""

    fields: tuple[str, ...]
    is_open: bool
    is_module: bool = False


def scope_of(project: Project, field: str) -> Scope:
    return project.derived(_scope, field)


def _scope(project: Project, field: str) -> Scope:
    family, facts = family_of(field), project.facts(field)
    if family == "python":
        is_open = makes_names_at_run_time(facts) or "NameError" in facts.text or field.endswith(".pyi")
        return Scope((field,), is_open or any(one.forwards for one in imports_of(facts)), is_module=True)
    if family == "page" or (field == "js" and "html" in project):
        return project.derived(_page_scope, "html" if field == "js" else field)
    if not _is_classic(project, field):
        is_open = bool(_RUN_BY_A_TOOL.search(field)) or project.derived(_imports_by_itself)
        return Scope((field,), is_open, is_module=True)
    if pages := [scope for scope in project.derived(_page_scopes) if field in scope.fields]:
        fields = {member for scope in pages for member in scope.fields}
        return Scope(tuple(sorted(fields)), any(scope.is_open for scope in pages))
    # No page loads it, so who runs it, and beside what, is not known.
    is_alone = field == "js" or all(name.endswith((".js", ".jsx", ".css", ".md")) for name in project.fields)
    is_open = not is_alone or bool(_RUN_BY_A_TOOL.search(field)) or _makes_globals(facts)
    return Scope(tuple(one for one in project.in_family("script") if _is_classic(project, one)), is_open)


def _is_classic(project: Project, field: str) -> bool:
    is_script = name_of_language(field) == "javascript" and not field.endswith((".mjs", ".cjs"))
    return is_script and not project.summary(is_module, field)


def _imports_by_itself(project: Project) -> bool:
    manifests = (project.text(one) for one in project.named("package.json"))
    return any(map(_AUTO_IMPORTERS.search, manifests)) or bool(
        project.named("nuxt.config.ts", "nuxt.config.js")
    )


def _page_scopes(project: Project) -> list[Scope]:
    return [project.derived(_page_scope, page) for page in project.in_family("page")]


def _page_scope(project: Project, page: str) -> Scope:
    text = project.text(page)
    fields = [page, *(["js"] if page == "html" and "js" in project else [])]
    is_fragment = (
        page != "html" and len(project.fields) > 1 and not re.search(r"(?i)<(?:html|body|!doctype)", text)
    )
    is_open = is_fragment or bool(_SERVER_TEMPLATE.search(text))
    for imported in (one for one in project.summary(imports_of, page) if one.kind != "style"):
        target = resolve(project, page, imported)
        if target.kind == "local" and isinstance(project.fields[target.field], str):
            fields.append(target.field)
        elif not imported.bindings and not _KNOWN_SCRIPTS.search(imported.source):
            # The html field may name the js field as a file.
            is_open = is_open or page != "html" or "/" in imported.source.removeprefix("./")
    is_open = is_open or any(project.summary(_makes_globals, one) for one in fields)
    return Scope(tuple(dict.fromkeys(fields)), is_open)


def loads_unread_code(project: Project) -> bool:
    """Whether a module may meet globals that no file declares."""
    if any(
        page.is_open and "<script" in project.text(page.fields[0]) for page in project.derived(_page_scopes)
    ):
        return True
    return any(project.summary(_makes_globals, field) for field in project.in_family("script", "component"))


def _makes_globals(facts: Facts) -> bool:
    return any(re.search(sign, facts.text) for sign in _MAKES_GLOBALS)


def is_global(project: Project, name: str, scope: Scope) -> bool:
    """Whether any file may make this name a global: by a declaration, on `window`, as an id, or through a bundler."""
    if family_of(scope.fields[0]) == "python":
        signs = (f"builtins.{name}", "setattr(builtins", "builtins.__dict__")
        return any(sign in project.text(one) for one in project.in_family("python") for sign in signs)
    has_modules = scope.is_module or any(
        project.summary(is_module, one) for one in scope.fields if family_of(one) == "script"
    )
    fields = project.in_family("script", "page", "component") if has_modules else scope.fields
    if any(name in project.summary(_given_to_all, field) for field in fields):
        return True
    if not scope.is_module:  # `window` has other names, and a string may hold a whole page with its script.
        if any(re.search(rf"\.{re.escape(name)} ?=[^=]", project.text(one)) for one in scope.fields):
            return True
        texts = (facts.text_in(span) for facts in map(project.facts, scope.fields) for span in facts.strings)
        return any(f"function {name}" in text.partition("<script")[2] for text in texts)
    injected = re.compile(rf"(?<![\w$]){re.escape(name)}['\"]?\s*:|jsxInject.*{re.escape(name)}")
    return any(
        injected.search(project.text(one))
        if is_config(one)
        else name in project.summary(_shared_bindings, one)
        for one in fields
    )


def _given_to_all(facts: Facts) -> frozenset[str]:
    names = _DECLARED.findall(facts.text.partition("declare global")[2]) + _GIVEN_TO_ALL.findall(facts.text)
    has_markup = (facts.family == "page") or "innerHTML" in facts.text
    return frozenset(names + (_NAMED_ELEMENT.findall(facts.text) if has_markup else []))


def _shared_bindings(facts: Facts) -> frozenset[str]:
    is_shared = facts.family == "page" or (facts.family == "script" and not _MODULE_SYNTAX.search(facts.text))
    return frozenset(bindings_of(facts) if is_shared else ())
