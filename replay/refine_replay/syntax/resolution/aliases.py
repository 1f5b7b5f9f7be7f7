"""The import aliases that TypeScript, Node and bundlers are configured with."""

import posixpath
import re
from functools import lru_cache
from typing import Any, NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.manifests import lenient_json, table_at
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import SPREAD, Value, find

_CONFIG = lazy_pattern(
    r"(?:^|/)(?:[tj]sconfig[^/]*\.json|package\.json|\.babelrc|config-overrides\.js"
    r"|(?:vite|vitest|webpack|rollup|rsbuild|craco|next|nuxt|astro|svelte|vue|babel|metro|electron\.vite)"
    r"\.(?:[\w.]+\.)?(?:config|common|dev|prod)\.[cm]?[jt]s)$"
)
_MAX_EXTENDS = 8
_HERE = ("__dirname", "process.cwd", "import.meta.dirname", "import.meta.url")
_JOINING = ("resolve", "join", "fileURLToPath", "URL")


class Alias(NamedTuple):
    """An import that matches `pattern` stands for one of `paths`. A `*` in both stands for the same text."""

    pattern: str
    paths: tuple[str, ...]

    def matches(self, source: str) -> bool:
        start, star, end = self.pattern.partition("*")
        return source.startswith(start) and source.endswith(end) if star else source == start

    def expand(self, source: str) -> list[str]:
        """Empty if where it leads is not known."""
        start, _, end = self.pattern.partition("*")
        middle = source[len(start) : len(source) - len(end)]
        return [posixpath.normpath(path.replace("*", middle)) for path in self.paths]


class Settings(NamedTuple):
    """Of one tool. Of its `aliases`, the first that matches counts. `is_computed`: it may have more."""

    aliases: tuple[Alias, ...] = ()
    base: str | None = None
    root_dirs: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    is_computed: bool = False


def settings_in(project: Project, folder: str) -> list[Settings]:
    """Those of the closest configuration of each tool, in this folder or above."""
    return [project.derived(settings_of, config) for config in project.of_paths(_configs_for, folder)]


@lru_cache(maxsize=8192)
def is_config(field: str) -> bool:
    return _CONFIG.search(field) is not None


def _configs_for(project: Project, folder: str) -> list[str]:
    here = [one for one in project.derived(_configs) if posixpath.dirname(one) == folder]
    above = project.derived(_configs_for, posixpath.dirname(folder)) if folder.strip("/") else []
    return [*(one for one in above if _tool(one) not in map(_tool, here)), *here]


def _configs(project: Project) -> list[str]:
    return sorted(filter(is_config, project.fields))


def _tool(config: str) -> str:
    return posixpath.basename(config).partition(".")[0].replace("jsconfig", "tsconfig")


def settings_of(project: Project, config: str) -> Settings:
    folder = posixpath.dirname(config)
    if config.endswith("package.json"):
        paths = table_at(project.summary(_json, config), "imports")
        return Settings(_longest_first({key: [path] for key, path in paths.items()}, folder))
    if config.endswith(".json"):
        return _typescript(project, config)
    listed, is_computed = project.summary(_bundler_aliases, config)
    aliases = []
    for name, given in listed:
        path = _within(folder, given or ".")
        # One that leads to no folder may name a package, or count from another root.
        if given is not None and (path == "." or path in project.folders or path in project):
            aliases += [Alias(name, (path,)), Alias(f"{name}/*", (f"{path}/*",))]
        else:
            aliases += [Alias(name, ()), Alias(f"{name}/*", ())]
    return Settings(tuple(aliases), is_computed=is_computed)


def _typescript(project: Project, config: str) -> Settings:
    """Each option comes from the last file that sets it, and its paths count from that file."""
    options: dict[str, tuple[Any, str]] = {}
    pending, own_folder = [config], posixpath.dirname(config)
    for _ in range(_MAX_EXTENDS):
        if pending:
            folder, settings = posixpath.dirname(pending[-1]), project.summary(_json, pending.pop())
            given = table_at(settings, "compilerOptions")
            options = {key: (one, folder) for key, one in given.items()} | options
            extended = _strings(settings.get("extends"))
            pending += [_within(folder, name.removesuffix(".json") + ".json") for name in extended]

    def paths_in(option: str) -> list[str]:
        value, folder = options.get(option, (None, ""))
        return [_within(folder, path, own_folder) for path in _strings(value)]

    base = next(iter(paths_in("baseUrl")), None)
    paths, folder = options.get("paths", (None, ""))
    aliases = _longest_first(table_at(paths), base or folder, own_folder)
    return Settings(
        aliases, base, tuple(paths_in("rootDirs")), tuple(_strings(options.get("moduleSuffixes", [0])[0]))
    )


def _longest_first(paths: dict[str, Any], folder: str, config_folder: str = "") -> tuple[Alias, ...]:
    patterns = sorted(paths, key=lambda pattern: ("*" in pattern, -len(pattern.partition("*")[0])))
    return tuple(
        Alias(pattern, tuple(_within(folder, path, config_folder) for path in _strings(paths[pattern])))
        for pattern in patterns
    )


def _within(folder: str, path: str, config_folder: str = "") -> str:
    if path.startswith("${configDir}"):
        folder, path = config_folder, path.replace("${configDir}", ".")
    return posixpath.normpath(posixpath.join(folder, path))


def _json(facts: Facts) -> dict[str, Any]:
    found = table_at(lenient_json(facts.text))
    return {key: found.get(key) for key in ("compilerOptions", "extends", "imports")}


def _bundler_aliases(facts: Facts) -> tuple[list[tuple[str, str | None]], bool]:
    """Each alias with its path if that is known, and whether there may be others."""
    sections = [
        one.value.resolved for one in find(facts, "entry", "alias") if one.name == "alias" and one.value
    ]
    pairs: list[tuple[str | None, Value | None]] = []
    for section in sections:
        if section.kind == "list":
            found = (one.entries for one in section.parts)
            pairs += [
                (one["find"].string if "find" in one else None, one.get("replacement")) for one in found
            ]
        else:
            pairs += section.entries.items() if section.kind == "object" else [(None, None)]
    aliases = [
        (name.rstrip("/"), _path(path) if path else None) for name, path in pairs if name and name != SPREAD
    ]
    mentions = re.findall(r"[aA]lias|mergeConfig|\bextensions\b", facts.code)
    return aliases, len(aliases) < len(pairs) or len(mentions) > len(sections)


def _path(value: Value, depth: int = 0) -> str | None:
    """From the configuration's folder, if the value only joins strings to that."""
    if value.text.removesuffix("()") in _HERE:
        return "."
    if (text := (value := value.resolved).string) is not None:
        return text.strip("/")
    if value.kind == "call" and value.name in _JOINING and depth < 4:
        steps = [_path(argument, depth + 1) for argument in value.arguments]
        return None if None in steps else posixpath.join(".", *filter(None, steps))
    return None


def _strings(value: Any) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
