"""Syntax trees, shared by every check so that a text is parsed once."""

from functools import cache, lru_cache
from importlib import import_module

import tree_sitter

from refine_replay.checks.languages import Language

_GRAMMARS: dict[Language, tuple[str, str]] = {
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "html": ("tree_sitter_html", "language"),
    "css": ("tree_sitter_css", "language"),
    "python": ("tree_sitter_python", "language"),
}


@cache
def grammar(language: Language) -> tree_sitter.Language:
    module, function = _GRAMMARS[language]
    return tree_sitter.Language(getattr(import_module(module), function)())


@lru_cache(maxsize=32)
def parse(language: Language, text: str) -> tree_sitter.Tree:
    """Trees are large, so few are kept: cache what you derive from one, not the tree."""
    return tree_sitter.Parser(grammar(language)).parse(text.encode("utf-8", "replace"))
