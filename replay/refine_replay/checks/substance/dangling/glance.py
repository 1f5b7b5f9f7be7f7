"""What the older checks and redaction still ask for."""

import re

from refine_replay.syntax.known import known_names

_LITERAL = re.compile(
    r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
    r"""|"(?<!\\")(?:[^"\\\n]++|\\.)*+"|'(?<!\\')(?:[^'\\\n]++|\\.)*+'"""
)


def without_literals(text: str) -> str:
    """Roughly: templates stay, and so does a quote with no partner on its line."""
    return _LITERAL.sub(" ", text)


def known_globals() -> frozenset[str]:
    return known_names("script_globals") | known_names("library_globals")
