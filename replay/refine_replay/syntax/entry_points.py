"""The files that something outside an app starts or loads: a browser, a framework's router, a package manager."""

import json
import posixpath
import re
from typing import Any, NamedTuple

from refine_replay.syntax.facts import Facts
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.project import Project

_ASIDE = re.compile(
    r"(?:^|/)(?:\.[^/]+|__\w+__|tests?|e2e|cypress|coverage|backups?|te?mp)/|(?:^|/)(?:test[_-]|conftest\.)[^/]*$"
    r"|[._](?:test|spec|stories)\.\w+$|\.(?:md|mdx|rst|log|bak|backup|old|orig)$",
    re.IGNORECASE,
)
_CODE = r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)"
# Deployed one by one, with or without a package.json.
_FUNCTIONS = re.compile(
    rf"(?:^|/)(?:supabase/functions/[^/_][^/]*/index|netlify/functions/.+){_CODE}$|^api/.+{_CODE}$"
)
# The patterns below are of paths within a package.
_SETTINGS = re.compile(rf"[\w.-]+\.config{_CODE}")
_USUAL_STARTS = re.compile(
    rf"(?:(?:src|server|backend|electron|src/main)/)?(?:index|main|server|app|App){_CODE}"
)
_ROUTED = {
    "next": r"(?:src/)?(?:app/(?:.+/)?(?:page|layout|template|route|loading|(?:global-)?error|not-found|default"
    r"|sitemap|robots|manifest)|pages/.+|middleware|proxy|instrumentation)",
    "nuxt": r"(?:app/)?(?:pages|layouts|components|composables|middleware|plugins|server|utils)/.+",
    "astro": r"src/pages/.+",
    "gatsby": r"src/pages/.+|gatsby-\w+",
    "@sveltejs/kit": r"src/(?:routes/(?:.+/)?\+.+|hooks.*)",
    "expo-router": r"(?:src/)?app/.+",
    "@remix-run/react": r"app/(?:routes/.+|root|entry\.\w+)",
    "@react-router/dev": r"app/(?:routes(?:/.+)?|root|entry\.\w+)",
    "@tanstack/react-router": r"(?:src|app)/routes/.+",
}
_RUNNING_SCRIPTS = re.compile(r"(?:^|:)(?:start|dev|serve|server)(?::|$)")
_PYTHON_STARTS = (
    "main.py",
    "app.py",
    "server.py",
    "run.py",
    "wsgi.py",
    "asgi.py",
    "__main__.py",
    "streamlit_app.py",
)


class Package(NamedTuple):
    """What a package.json says of how it is run. `starts` are paths within the package."""

    dependencies: frozenset[str]
    starts: tuple[str, ...]


def is_aside(field: str) -> bool:
    """Whether its name says that it is no part of the running app: a test, a note, a backup or a tool's own file."""
    return bool(_ASIDE.search(field))


def entry_points(project: Project) -> set[str]:
    fields = [field for field in project.fields if not is_aside(field)]
    found = {field for field in fields if family_of(field) == "page" or _FUNCTIONS.search(field)}
    if not project.named("manage.py"):  # Django finds its modules by their names in strings.
        found.update(field for field in project.named(*_PYTHON_STARTS) if not is_aside(field))
    for manifest in project.named("package.json"):
        folder, package = manifest.removesuffix("package.json"), project.summary(_package, manifest)
        routed = [f"(?:{paths}){_CODE}" for name, paths in _ROUTED.items() if name in package.dependencies]
        is_routed = re.compile("|".join(routed) or "(?!)").fullmatch
        own = {field.removeprefix(folder): field for field in fields if field.startswith(folder)}
        starts = {path for path in own if is_routed(path) or path in package.starts}
        # Beside a page that loads src/main.tsx, a src/App.tsx is in use only if it is imported.
        has_page = "index.html" in own
        starts.update(
            path
            for path in own
            if _USUAL_STARTS.fullmatch(path)
            and not (has_page and path.startswith("src/") and path.endswith("x"))
        )
        if starts or has_page:
            starts.update(path for path in own if _SETTINGS.fullmatch(path))
        found.update(own[path] for path in starts)
    return found


def _package(facts: Facts) -> Package:
    try:
        manifest = json.loads(facts.text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        manifest = None

    def section(name: str) -> dict[str, Any]:
        value = manifest.get(name) if isinstance(manifest, dict) else None
        return value if isinstance(value, dict) else {"": value}

    named = [value for name in ("main", "module", "bin", "exports") for value in section(name).values()]
    named += [command for name, command in section("scripts").items() if _RUNNING_SCRIPTS.search(name)]
    words = [word for value in named if isinstance(value, str) for word in re.findall(r"[\w./-]+", value)]
    return Package(
        frozenset({*section("dependencies"), *section("devDependencies")}),
        tuple(map(posixpath.normpath, words)),
    )
