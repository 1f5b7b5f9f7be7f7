"""Tells a style sheet's code from its comments, strings and addresses."""

import re

from refine_replay.checks.project.script_code import blank_out

_LITERAL = re.compile(
    r"""/\*.*?(?:\*/|(?P<open>\Z))|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    r"""|url\([^"')\n]*+|\\[^n]""",
    re.S,
)


def style_code(text: str) -> tuple[str, int | None]:
    """The text with those turned into spaces, and the offset of a comment that is never closed."""
    literals = list(_LITERAL.finditer(text))
    is_open = literals and literals[-1]["open"] is not None
    return blank_out(text, [found.span() for found in literals]), literals[-1].start() if is_open else None
