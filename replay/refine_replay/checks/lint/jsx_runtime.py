"""JSX runtime: JSX that compiles to `React.createElement` in a file where `React` is not defined."""

import posixpath
import re
from collections.abc import Iterator

from refine_replay.checks.faults import Fault, blocker_unless
from refine_replay.checks.lint.triggers import words
from refine_replay.model.verdicts import Severity
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.manifests import Package, package_of
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import SPREAD, calls, declared, find

# These have an automatic runtime, or can be set up for one in more ways than are read here.
_OTHER_BUILD_TOOLS = words(
    "next react-scripts expo react-native gatsby parcel astro webpack esbuild rollup tsup @babel/core "
    "@rsbuild/core @remix-run/react @react-router/dev @types/bun rolldown-vite"
)
_VITE_CONFIGS = [f"vite.config.{ending}" for ending in ("ts", "js", "mjs", "mts", "cjs", "cts")]
_MAY_GIVE_A_RUNTIME = re.compile(r"react|remix|solid|jsx|qwik|swc|tanstack|babel|config|^\.", re.I)
_VITE_BEFORE_8 = re.compile(r"[~^=v]?[1-7](?:\.[\w.*-]+)?|(?:>=?\S+ +)?<(?:=?[1-7][\d.]*|8[.0]*)")


class NoJsxRuntime(Fault, frozen=True):
    check = "jsx-runtime"
    remedy: str

    def sentence(self) -> str:
        has = "no" if self.severity == "blocker" else "may have no"
        return f"This JSX has no React import and {has} automatic runtime. Import React, or {self.remedy}."


def faults_in(project: Project, field: str) -> Iterator[Fault]:
    lack = project.derived(
        _lack_of_runtime, posixpath.join(posixpath.dirname(field), "_"), field.endswith(".tsx")
    )
    if lack and (line := project.summary(_first_bare_jsx, field)):
        yield NoJsxRuntime(field, line, lack[1], severity=lack[0])


def _lack_of_runtime(project: Project, beside: str, is_typescript: bool) -> tuple[Severity, str] | None:
    package, vite = package_of(project, beside) or Package({}), project.nearest(beside, *_VITE_CONFIGS)
    if package.is_library or package.versions.keys() & _OTHER_BUILD_TOOLS or not (vite or package.versions):
        return None
    if (vite and project.summary(_may_have_runtime, vite)) or _loads_react_globally(project):
        return None
    configs = (
        project.nearest(beside, name) for name in ("tsconfig.json", "tsconfig.app.json", "jsconfig.json")
    )
    settings = {word for config in configs if config for word in project.summary(_jsx_settings, config)}
    is_set = bool(settings - {"react"})
    if vite or "vite" in package.versions:
        wanted = package.versions.get("vite", "")
        if re.match(r"[~^>=v]*(?:[89]|\d\d)|latest|.*rolldown", wanted):
            return None
        # Vite hands tsconfig's setting to its compiler for TypeScript files, so they may work without the plugin.
        is_certain = _VITE_BEFORE_8.fullmatch(wanted) and not (is_typescript and is_set)
        return "blocker" if is_certain else "warning", "call the React plugin in Vite's config"
    if is_set or "react" not in package.versions:
        return None
    if settings:
        return "blocker", 'set "jsx" to "react-jsx" in tsconfig.json'
    return blocker_unless(package.has_scripts), "add a build tool that has one"


def _jsx_settings(facts: Facts) -> list[str]:
    """What a tsconfig chooses. One that extends another and chooses nothing may have any."""
    chosen = ("react", "react-jsx", "react-jsxdev", "preserve", "jsxFactory")
    dense = "".join(facts.text.split())
    found = [word for word in chosen if f'"jsx":"{word}"' in dense or f'"{word}":' in dense]
    return found or ["extends"] * ('"extends"' in facts.text)


def _may_have_runtime(facts: Facts) -> bool:
    """Whether Vite's config uses something that may set one up, or is computed."""
    for imported in imports_of(facts):
        names = [
            local for _, local in imported.bindings if local and _MAY_GIVE_A_RUNTIME.search(imported.source)
        ]
        if names and sum(use.name in names for use in find(facts, "name", *names)) > len(names):
            return True
    called = (call.words for call in calls(facts, "require") if call.role == "callee")
    names = [one.name for one in find(facts, "name", "jsx", "mergeConfig")]
    return (
        not facts.text
        or any(one.forwards or ("default", "") in one.bindings for one in imports_of(facts))
        or any(map(_MAY_GIVE_A_RUNTIME.search, called))
        or any(name.startswith(("jsx", "mergeConfig")) for name in names)
        or any(find(facts, "spread", SPREAD))
    )


def _loads_react_globally(project: Project) -> bool:
    loaded = (one.source for page in project.named("index.html") for one in project.summary(imports_of, page))
    return any("/react.production" in source or "/react.development" in source for source in loaded)


def _first_bare_jsx(facts: Facts) -> int | None:
    tag = next(find(facts, "element", "</", "/>"), None)
    if tag is None or declared(facts, "React") or "@jsx" in "".join(map(facts.text_in, facts.comments)):
        return None
    return tag.line
