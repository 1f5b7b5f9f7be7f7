"""Syntax trees, shared by every check so that a text is parsed once."""

import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from time import thread_time

import tree_sitter

from refine_replay.checks.languages import Language
from refine_replay.syntax.caching import recent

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

    Recovering from errors takes quadratic time on some junk. Such a text gets an empty tree.
    """
    source = text.encode("utf-8", "replace")
    parser = tree_sitter.Parser(grammar(language))
    seconds = _SECONDS + _SECONDS_A_BYTE * len(source)
    deadline = thread_time() + seconds
    # The timeout is deprecated, but `progress_callback`, which replaces it, crashes in tree-sitter 0.25.
    with warnings.catch_warnings(action="ignore"):
        parser.timeout_micros = int(seconds * 1e6)  # type: ignore[misc]
    while thread_time() < deadline:  # The timeout counts wall time, so on a busy machine parsing resumes.
        with suppress(ValueError):
            return parser.parse(source)
    parser.reset()
    return parser.parse(b"")
