"""Tells a style sheet's code from its comments, strings and addresses, and reads what it imports."""

import re

from refine_replay.checks.project.modules import Import, Module
from refine_replay.checks.project.script_code import blank_out
from refine_replay.checks.project.view import LineCounter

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


def read_style(text: str) -> Module:
    """Only relative imports: any other name may be a package's."""
    imports = list(re.finditer(r"""@import\s*+(?:url\(\s*+)?["']?(\.\.?/[^"')\s;]{1,300}+)""", text))
    code, lines = style_code(text)[0] if imports else "", LineCounter(text)
    return Module(
        uses=tuple(
            Import(found[1], lines.at(found.start()), kind="style")
            for found in imports
            if code[found.start()] != " "
        )
    )
