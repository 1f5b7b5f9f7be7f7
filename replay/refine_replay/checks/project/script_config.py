"""The import aliases that TypeScript and Vite are configured with."""

import json
import posixpath
import re
from typing import Any, NamedTuple

from refine_replay.checks.project.script_code import blank_out, lex
from refine_replay.checks.project.view import Project

TYPESCRIPT_CONFIGS = ("tsconfig.json", "tsconfig.app.json", "jsconfig.json")
VITE_CONFIGS = tuple(f"vite.config.{extension}" for extension in ("ts", "js", "mts", "mjs"))

_MAX_EXTENDS = 8
_QUOTED = r"""["'`]([^"'`\n]*+)["'`]"""
_VITE_ALIAS = re.compile(
    rf"""(?:find\s*+:\s*+{_QUOTED}\s*+,\s*+replacement|{_QUOTED}|(?<![\w$])([\w$]++))\s*+:\s*+"""
    r"""((?:[\w.]++\((?:new\s)?){1,3}[^()]{0,200}+\)|["'][./][^"'\n]*+["'])"""
)


class Alias(NamedTuple):
    """An import that matches `pattern` stands for one of `paths`. A `*` in both stands for the same text."""

    pattern: str
    paths: tuple[str, ...]

    def expand(self, source: str) -> list[str]:
        start, star, end = self.pattern.partition("*")
        if not (source.startswith(start) and source.endswith(end) if star else source == start):
            return []
        middle = source[len(start) : len(source) - len(end)]
        return [posixpath.normpath(path.replace("*", middle)) for path in self.paths]


def aliases_for(project: Project, field: str) -> list[Alias]:
    return project.derived(_aliases_in_folder, posixpath.dirname(field))


def _aliases_in_folder(project: Project, folder: str) -> list[Alias]:
    inside = posixpath.join(folder, "_")
    configs = [
        project.nearest(inside, *VITE_CONFIGS),
        *(project.nearest(inside, n) for n in TYPESCRIPT_CONFIGS),
    ]
    return [alias for config in configs if config for alias in project.derived(aliases_of, config)]


def aliases_of(project: Project, config: str) -> list[Alias]:
    if not config.endswith(".json"):
        return list(project.fact(_vite_aliases, config))
    paths: Any = None
    base = paths_folder = None
    for _ in range(_MAX_EXTENDS):
        settings, folder = _as_object(project.fact(read_jsonc, config)), posixpath.dirname(config)
        options = _as_object(settings.get("compilerOptions"))
        if base is None and isinstance(options.get("baseUrl"), str):
            base = posixpath.join(folder, options["baseUrl"])
        if paths is None:
            paths, paths_folder = options.get("paths"), folder
        if not isinstance(extended := settings.get("extends"), str):
            break
        config = posixpath.normpath(posixpath.join(folder, extended.removesuffix(".json") + ".json"))
    root = base or paths_folder or ""
    aliases = [
        Alias(pattern, tuple(posixpath.join(root, path) for path in targets if isinstance(path, str)))
        for pattern, targets in _as_object(paths).items()
        if isinstance(targets, list)
    ]
    return [*aliases, Alias("*", (posixpath.join(base, "*"),))] if base else aliases


def _vite_aliases(field: str, text: str) -> tuple[Alias, ...]:
    lexed = lex(text, False)
    section = re.search(r"\balias\s*+:\s*+(?:\{[^{}]*+\}|\[[^\[\]]*+\])", lexed.code)
    if not section:
        return ()
    aliases = []
    for found in _VITE_ALIAS.finditer(blank_out(text, list(lexed.comments)), *section.span()):
        name = (found[1] or found[2] or found[3] or "").rstrip("/")
        steps = [step.strip("/") for step in re.findall(_QUOTED, found[4])]
        if name and steps and "$" not in "".join(steps):
            path = posixpath.join(posixpath.dirname(field), *steps)
            aliases += [Alias(name, (path,)), Alias(f"{name}/*", (posixpath.join(path, "*"),))]
    return tuple(aliases)


def read_jsonc(field: str, text: str) -> Any:
    """JSON that may have comments and trailing commas; None if it does not parse."""
    try:
        return json.loads(without_json_extras(text))
    except (ValueError, RecursionError):
        return None


def without_json_extras(text: str) -> str:
    """The text with comments and trailing commas turned into spaces."""
    text = text.removeprefix("\ufeff")
    lexed = lex(text, False)
    commas = [(found.start(), found.start() + 1) for found in re.finditer(r",\s*+[}\]]", lexed.code)]
    return blank_out(text, sorted([*lexed.comments, *commas]))


def _as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
