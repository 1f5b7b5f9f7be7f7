"""Which language a field is written in, going by its name."""

from typing import Literal, TypeAlias

Language: TypeAlias = Literal["javascript", "typescript", "tsx", "html", "css", "python", "json"]

_BY_CORE_FIELD: dict[str, Language] = {"js": "javascript", "html": "html", "css": "css"}
_BY_EXTENSION: dict[str, Language] = {
    "js": "javascript",
    "jsx": "javascript",
    "mjs": "javascript",
    "cjs": "javascript",
    "ts": "typescript",
    "tsx": "tsx",
    "html": "html",
    "htm": "html",
    "css": "css",
    "py": "python",
    "json": "json",
}
SCRIPT_LANGUAGES: frozenset[Language] = frozenset({"javascript", "typescript", "tsx"})


def language_of(field: str) -> Language | None:
    _, dot, extension = field.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else _BY_CORE_FIELD.get(field)
