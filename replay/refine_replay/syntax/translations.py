"""The keys of a file of translations, and the keys that code reads."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.manifests import lenient_json
from refine_replay.syntax.values import find

_CATALOGUE = lazy_pattern(
    r"(?i)(?:(?:^|/)(?:_?locales?|i18n|l10n|intl|lang(?:uages)?|translations?|messages)/.*|(?:^|/)[a-z]{2}(?:[-_][a-z]{2})?)"
    r"\.(?:json|ya?ml)$|(?:^|/)(?:locales?|i18n|translations?)/(?:.*/)?[a-z]{2}(?:-[a-z]{2})?\.[jt]s$"
    r"|messages\w*\.properties$|/values[\w-]*/strings\.xml$|\.(?:arb|resx|strings|po)$"
)
_LISTED = lazy_pattern(
    r"""(?m)<(?:string|data) name="([^"]+)|^msgid "(.+)"|^"(.+?)"\s*=|^([\w.-]+)[ \t]*[=:]"""
)
_READ = lazy_pattern(
    r"""(?:(?<![\w$])(?:\$?t|_{1,2}|tr|trans|translate|gettext|get(?:Message|String)|GetString|NSLocalizedString)\(\s*"""
    r"""|i18nKey=|[fF]ormat(?:ted)?Message[\s({]+id[:=]\s*|ocalizer\[)(["'`])([^\n]{1,200}?)\1(\s*,\s*(?:["'`]|[^)\n]*default))?"""
    r"""|(?:(?<!android\.)R\.string\.|@string/|l10n\.|Localizations\.of\(\w+\)!?\.|Resources\.|"#\{)([\w.]*\w)"""
    r"""|["']([\w.-]+)["']\s*\|\s*trans"""
)
_PREFIX = lazy_pattern(r"""(?:Translations?\(\[?|keyPrefix:\s*|namespace:\s*)["']([\w.-]+)""")


class Reads(NamedTuple):
    """Each key with its offset and whether a default is given, and the prefixes that the file's keys may have."""

    keys: list[tuple[str, int, bool]]
    prefixes: list[str]


def is_catalogue(field: str) -> bool:
    return _CATALOGUE.search(field) is not None


def keys_of(field: str, facts: Facts) -> set[str] | None:
    """Nested keys are joined by dots, and a group counts as a key. None if the file cannot be read."""
    text = facts.text.removeprefix("\ufeff")
    if field.endswith((".js", ".ts")):
        entries = list(find(facts, "entry"))
        paths = (
            [outer.name for outer in (entry, *entry.around) if outer.kind == "entry"] for entry in entries
        )
        is_plain = entries and not any(find(facts, "spread", "...")) and "import " not in text
        return {".".join(reversed(path)) for path in paths} if is_plain else None
    if not field.endswith((".json", ".arb", ".yml", ".yaml")):
        return {"".join(found) for found in _LISTED.findall(text)}
    if (data := _yaml(text) if field.endswith("ml") else lenient_json(text)) is None:
        return None
    # Rails puts all under the language, and i18next may under its default namespace.
    while (
        isinstance(data, dict)
        and len(data) == 1
        and re.fullmatch(r"[a-z]{2}(?:-\w+)?|translation", str(min(data)))
    ):
        data = data[min(data)]
    return set(_paths(data, "", set()))


def _yaml(text: str) -> Any:
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        return yaml.load(text, yaml.BaseLoader)


def _paths(data: Any, prefix: str, seen: set[int]) -> Iterator[str]:
    if isinstance(data, dict) and id(data) not in seen:  # YAML can hold one group many times, or in itself.
        seen.add(id(data))
        for key, value in data.items():
            yield f"{prefix}{key}"
            yield from _paths(value, f"{prefix}{key}.", seen)


def keys_read(facts: Facts) -> Reads:
    """Serves as a `Project.summary`. Comments count too, since nothing is parsed."""
    keys = [(one[2] or one[4] or one[5], one.start(), bool(one[3])) for one in _READ.finditer(facts.text)]
    return Reads(keys, _PREFIX.findall(facts.text) if keys else [])
