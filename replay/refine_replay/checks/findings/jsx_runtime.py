"""JSX runtime: JSX that compiles to `React.createElement` in a file where `React` is not defined."""

import posixpath
import re
from collections.abc import Iterator

from refine_replay.checks.findings.reading.manifests import script_packages
from refine_replay.checks.findings.reading.script import TAGS, Script, line_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.script_code import blank_out, lex
from refine_replay.checks.project.script_config import TYPESCRIPT_CONFIGS, VITE_CONFIGS
from refine_replay.model.verdicts import Finding, Severity

CHECK = "jsx-runtime"
# These have an automatic runtime, or can be set up for one in more ways than are read here.
OTHER_BUILD_TOOLS = frozenset({
    "next", "react-scripts", "expo", "react-native", "gatsby", "parcel", "astro", "webpack", "esbuild",
    "rollup", "tsup", "@babel/core", "@rsbuild/core", "@remix-run/react", "@react-router/dev", "@types/bun",
})  # fmt: skip

_PLUGIN_CALL = re.compile(
    r"\b\w{0,30}(?:[rR]eact|[rR]emix|[sS]olid|[jJ]sx|[qQ]wik|swc|tanstack)\w{0,30}\s*+\("
)
_PLUGIN_IMPORT = re.compile(r"""import\s++(\w++)\s++from\s*+["']@vitejs/plugin-react""")
_CONFIGURED_OTHERWISE = re.compile(
    r"""\bjsx(?:Inject|Factory|ImportSource)?\s*+:|mergeConfig|from\s*+["'](?:\.|@[\w./-]*config)|\.\.\.\w*[cC]onfig"""
)
_AUTOMATIC = re.compile(r'"jsx"\s*+:\s*+"react-jsx')
_CLASSIC = re.compile(r'"jsx"\s*+:\s*+"react"')
_DEFINES_REACT = re.compile(
    r"\bimport\s++(?:\*\s*+as\s++)?React\b|\bas\s++React\b|\b(?:const|let|var)\s++React\b|@jsx(?:Runtime|ImportSource)?\s"
)
_TAG = re.compile(r"<[A-Za-z>]")


def find(project: Project, field: str) -> Iterator[Finding]:
    lack = project.derived(_lack_of_runtime, posixpath.dirname(field), field.endswith(".tsx"))
    if lack and (line := project.fact(_first_bare_jsx, field)):
        severity, remedy = lack
        message = f"This JSX has no React import and no automatic runtime. Import React, or {remedy}."
        yield Finding(CHECK, severity, field, line, message)


def _lack_of_runtime(project: Project, folder: str, is_typescript: bool) -> tuple[Severity, str] | None:
    inside = posixpath.join(folder, "_")
    packages = script_packages(project, inside)
    vite = project.nearest(inside, *VITE_CONFIGS)
    if (packages is None and vite is None) or (packages or frozenset()) & OTHER_BUILD_TOOLS:
        return None
    if vite and project.fact(_may_have_runtime, vite):
        return None
    if project.derived(_loads_react_globally):
        return None
    typescript = "".join(project.text(project.nearest(inside, name) or "") for name in TYPESCRIPT_CONFIGS)
    if vite or "vite" in (packages or ()):
        # Vite hands this setting to its compiler for TypeScript files, so they may work without the plugin.
        is_set = is_typescript and _AUTOMATIC.search(typescript)
        return "warning" if is_set else "blocker", "call the React plugin in Vite's config"
    if _CLASSIC.search(typescript):
        return "blocker", 'set "jsx" to "react-jsx" in tsconfig.json'
    if "react" not in (packages or ()) or _AUTOMATIC.search(typescript):
        return None
    may_run_a_tool = '"scripts"' in project.text(project.nearest(inside, "package.json") or "")
    return "warning" if may_run_a_tool else "blocker", "add a build tool that has one"


def _may_have_runtime(field: str, text: str) -> bool:
    code = blank_out(text, list(lex(text, False).comments))
    is_called = any(re.search(rf"\b{name}\s*+\(", code) for name in _PLUGIN_IMPORT.findall(code)[:3])
    return not text or is_called or bool(_PLUGIN_CALL.search(code) or _CONFIGURED_OTHERWISE.search(code))


def _loads_react_globally(project: Project) -> bool:
    return any(
        re.search(r"/react\.(?:production|development)", project.text(page))
        for page in project.named("index.html")
    )


def _first_bare_jsx(field: str, text: str) -> int | None:
    if ("</" not in text and "/>" not in text) or _DEFINES_REACT.search(text):
        return None
    return next((line_of(tag) for tag in Script(field, text).found(_TAG, *TAGS)), None)
