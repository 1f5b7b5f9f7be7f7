"""Bodies that do nothing: they log, throw, or return a constant or a scrap of fixed markup."""

import re
from collections.abc import Iterator

from refine_replay.checks.substance.code import words_of

_MOST_WORDS = 40
_MOST_CHARACTERS = 2000
_HEAD = 80

# Compiled on first use, which most edits never come to.
_IDLE = (
    r"""\b(?:console\.\w++|alert|print|logg(?:er|ing)\.\w++)\([^\n;]*+|\b(?:throw|raise)\b[^\n;]*+"""
    r"""|"[^"\n]*+"|'[^'\n]*+'|`[^`$]*+`|</?[a-z][^<>{}]*+>[^<>{}]*+|\b\w++\s*+:"""
    r"""|\b(?:return|pass|null|undefined|void|None|[Tt]rue|[Ff]alse|\d++|Promise\.resolve|NotImplemented)\b"""
)
_IDLE_BLOCK = r"""\{\s*+(?:[};"']|(?:return|throw|void|console|alert|logger)\b)"""
_IDLE_ARROW = r"""=>\s*+(?:[\d"'`(\[<]|(?:null|undefined|void|true|false|console|alert|Promise)\b)"""
_NO_FUNCTION = r"[\s}]*+(?:if|else|for|while|try|catch|finally)\b(?!.*(?:=>|function))|.*[=(,:|?]\s*$"
_NESTING = r"[(){}\[\];\n]"


def is_idle(body: str) -> bool:
    return len(words_of(body)) <= _MOST_WORDS and not words_of(re.sub(_IDLE, " ", body))


def likely_stubs(script: str) -> Iterator[str]:
    """Each with the line that leads up to it. Found without parsing, so some are no functions."""
    for opening in (*re.finditer(_IDLE_BLOCK, script), *re.finditer(_IDLE_ARROW, script)):
        start = opening.start()
        earliest = max(start - _HEAD, 0)
        head = script[script.rfind("\n", earliest, start) + 1 or earliest : start]
        if script[start] == "{" and len(head) < _HEAD and re.match(_NO_FUNCTION, head):
            continue
        body = _body_at(script, start)
        if body and is_idle(body):
            yield head + body


def _body_at(script: str, start: int) -> str | None:
    """The block, or the arrow and its expression; None if it is too long for a stub."""
    rest = script[start : start + _MOST_CHARACTERS]
    depth, ends = 0, "}" if rest[0] == "{" else ";\n"
    for mark in re.finditer(_NESTING, rest):
        depth += (mark[0] in "({[") - (mark[0] in ")}]")
        if depth < 0 or (depth == 0 and mark[0] in ends and rest[: mark.end()].strip() != "=>"):
            return rest[: mark.end()].rstrip()
    return rest.rstrip() if len(rest) < _MOST_CHARACTERS else None
