"""Syntax trees, shared by every check so that a text is parsed once."""

from functools import cache
from importlib import import_module
from math import inf
from time import thread_time

import tree_sitter

from refine_replay.checks.languages import Language
from refine_replay.checks.project.caching import recent

_ALWAYS_QUICK = 4000
_PIECE = 1024
# Twenty times what code takes.
_SECONDS, _SECONDS_A_BYTE = 0.5, 5e-6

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


@recent(characters=1 << 20)
def parse(language: Language, text: str) -> tree_sitter.Tree:
    """Trees are large, so few are kept: cache what you derive from one, not the tree.

    Recovering from errors takes quadratic time on some junk. The tree of such a text ends early.
    """
    source = text.encode("utf-8", "replace")
    parser = tree_sitter.Parser(grammar(language))
    if len(source) <= _ALWAYS_QUICK:
        return parser.parse(source)
    deadline = thread_time() + _SECONDS + _SECONDS_A_BYTE * len(source)

    def read(offset: int, _point: object) -> bytes:
        return source[offset : offset + _PIECE] if thread_time() < deadline else b""

    tree = parser.parse(read)
    deadline = inf  # Nodes read their text through the same function.
    return tree
