"""Whether something that cannot be followed here may answer an address that has no route."""

import re

from refine_replay.checks.lint.app.backend import own_ports, servers
from refine_replay.checks.lint.app.pages import front_ends, is_next
from refine_replay.checks.lint.triggers import words
from refine_replay.syntax.deployment import host_forwards
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.manifests import package_of, python_requirements
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import find

_NEXT_MIDDLEWARE = [
    f"{at}{name}.{end}" for at in ("", "src/") for name in ("middleware", "proxy") for end in ("js", "ts")
]
_FIRST_STEP = re.compile(r"/([\w-]+)(?:/|$)")
_BUILD_CONFIG = re.compile(r"(?:^|/)(?:vite|next|webpack|vue)\.config\.\w+$")
_REROUTING = words("redirects rewrites basePath i18n pageExtensions configureServer setupMiddlewares")
_SERVERS_NOT_READ = words(
    "hono fastify koa elysia @nestjs/core json-server msw miragejs axios-mock-adapter django aiohttp tornado "
    "flask-restx flask-smorest connexion fastapi-users flask-admin flask-security sqladmin"
)
# Some builders list these beside Next.js, and never use them.
_RIVALS_OF_NEXT = words("nuxt astro @sveltejs/kit @remix-run/react")
_BACKEND_NOT_READ = re.compile(
    r"(?:^|/)(?:urls\.py|go\.mod|pom\.xml|Gemfile|Cargo\.toml|build\.gradle.*)$|\.(?:php|csproj)$"
)


def next_reroutes(project: Project, folder: str, path: str = "/") -> bool:
    """Whether a Next.js app has middleware for the path, redirects, rewrites, or a plugin in its configuration."""
    configs = (field for field in project.fields if field.startswith(f"{folder}next.config."))
    middleware = (folder + name for name in _NEXT_MIDDLEWARE if folder + name in project)
    return project.derived(is_next, folder) and (
        any(_may_run(project.summary(_matchers, field), path) for field in middleware)
        or any(project.summary(_read_config, config)[0] for config in configs)
    )


def server_reroutes(project: Project, path: str = "/") -> bool:
    """Whether the host, the development server or the backend's middleware may answer it."""
    configs = filter(_BUILD_CONFIG.search, project.fields)
    return (
        host_forwards(project)
        or any(served.intercepts for served in project.derived(servers).values())
        or any(project.summary(_read_config, config)[0] for config in configs)
        or any(next_reroutes(project, folder, path) for folder in project.of_paths(front_ends))
    )


def proxies_of(project: Project) -> list[str]:
    """Where the development server sends requests. One that rewrites their paths, or is computed, is empty."""
    packages = (package_of(project, manifest) for manifest in project.named("package.json"))
    configs = filter(_BUILD_CONFIG.search, project.fields)
    found = [target for config in configs for target in project.summary(_read_config, config)[1]]
    return found + [package.proxy for package in packages if package and package.proxy]


def is_answered_elsewhere(project: Project) -> bool:
    """Whether requests go to a backend that is not read, so that the routes in sight say nothing of them."""
    packages = (package_of(project, manifest) for manifest in project.named("package.json"))
    required = {name for package in packages if package for name in package.versions}
    required |= {
        one.name for field in project.derived(servers) for one in python_requirements(project, field)
    }
    ports = (target.rstrip("/").rpartition(":")[2] for target in project.derived(proxies_of))
    return (
        not required.isdisjoint(_SERVERS_NOT_READ)
        or ("next" not in required and not required.isdisjoint(_RIVALS_OF_NEXT))
        or any(not port or port not in project.derived(own_ports) for port in ports)
        or any(map(_BACKEND_NOT_READ.search, project.fields))
        or any(project.summary(_redirects_requests, field) for field in project.in_family("script"))
    )


def _matchers(facts: Facts) -> list[str]:
    """The patterns of the paths on which middleware runs. One that is not written out is empty."""
    given = [one.value for one in find(facts, "entry", "matcher") if one.name == "matcher" and one.value]
    return [one.string or "" for value in given for one in (value.parts if value.kind == "list" else [value])]


def _may_run(matchers: list[str], path: str) -> bool:
    """It does not if the path and every matcher start with a plain word, and the path's is another."""
    starts = [found and found[1].lower() for found in map(_FIRST_STEP.match, (path, *matchers))]
    return not (matchers and all(starts)) or starts[0] in starts[1:]


def _read_config(facts: Facts) -> tuple[bool, list[str]]:
    """Whether it reroutes, and the targets of its proxies."""
    reroutes = any(value.name in _REROUTING for value in find(facts, "name", *_REROUTING))
    reroutes |= any(re.match("with[A-Z]", call.name) for call in find(facts, "call", "with"))
    reroutes |= any(one.parent and one.parent.kind == "object" for one in find(facts, "spread", "..."))
    targets = []
    for proxy in (
        entry.value for entry in find(facts, "entry", "proxy") if entry.name == "proxy" and entry.value
    ):
        for rule in proxy.resolved.entries.values() or [proxy]:
            rewrites = not rule.entries.keys().isdisjoint(("rewrite", "pathRewrite"))
            targets.append("" if rewrites else rule.entries.get("target", rule).string or "")
    return reroutes, targets


def _redirects_requests(facts: Facts) -> bool:
    """Whether it changes where every other file's requests go."""
    targets = (one.parts[0].dotted for one in find(facts, "binding", ".baseURL", ".fetch =", "config.url ="))
    return any(target.endswith((".baseURL", ".fetch", "config.url")) for target in targets)
