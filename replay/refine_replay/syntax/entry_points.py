"""The files that something outside an app starts or loads: a browser, a framework's router, a package manager."""

import re

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.manifests import Package, read_package
from refine_replay.syntax.paths import is_aside
from refine_replay.syntax.project import Project

_CODE = r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)"
# Deployed one by one, with or without a package.json.
_FUNCTIONS = lazy_pattern(
    rf"(?:^|/)(?:supabase/functions/[^/_][^/]*/index|netlify/functions/.+){_CODE}$|^api/.+{_CODE}$"
)
# The patterns below are of paths within a package.
_SETTINGS = lazy_pattern(rf"[\w.-]+\.config{_CODE}")
_USUAL_STARTS = lazy_pattern(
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
_PYTHON_STARTS = "main.py app.py server.py run.py wsgi.py asgi.py __main__.py streamlit_app.py"


def entry_points(project: Project) -> set[str]:
    fields = [field for field in project.fields if not is_aside(field)]
    found = {field for field in fields if family_of(field) == "page" or _FUNCTIONS.search(field)}
    if not project.named("manage.py"):  # Django finds its modules by their names in strings.
        found.update(field for field in project.named(*_PYTHON_STARTS.split()) if not is_aside(field))
    for manifest in project.named("package.json"):
        folder = manifest.removesuffix("package.json")
        package = project.summary(read_package, manifest) or Package({})
        routed = [f"(?:{paths}){_CODE}" for name, paths in _ROUTED.items() if name in package.versions]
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
