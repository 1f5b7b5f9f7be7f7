"""A quick look at the changed lines, which spares most edits of a large file from being read in full."""

import re

from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Change
from refine_replay.checks.substance.debris.signs import may_hold_debris

ALWAYS_READ = 1500

# Each alternative starts with a literal, so that the regex engine skips all other characters at speed.
_DELIMITER = re.compile(
    r"""//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    r"""|\((?:[^(){}\[\]'"`/<\\]*+\))?|\)|\{|\}|\[|\]|`|\\n|\*/|/>|</[\w.-]*+"""
    r"|<(?<![\w$]<)(?!(?:br|hr|img|input)\b[^/>]{0,300}+>)(?:[a-zA-Z][\w.-]*+|>)"
)
_LETTERS_AND_DIGITS = bytes(code for code in range(128) if chr(code).isalnum())
_OPENER_OF = {")": "(", "]": "[", "}": "{", "`": "`", "</": "<>"}


def may_be_malformed(change: Change) -> bool:
    after, language = change.after, language_of(change.field)
    if len(after) < ALWAYS_READ or language in ("python", "json"):
        return True
    if may_hold_debris(change.added):
        return True
    if language is None:
        return False
    if len(change.added) + len(change.removed) > len(after) * 3 // 2:  # reading it all is no slower
        return True
    ends_well = (">",) if language == "html" else (";", "}")
    if change.touches_end and (language == "html" or not after[-200:].rstrip().endswith(ends_well)):
        return True
    if change.touches_start and change.removed:
        return True
    if "<" not in change.added and _punctuation(change.added) == _punctuation(change.removed):
        return False
    return _unpaired(change.added) != _unpaired(change.removed)


def _punctuation(lines: str) -> bytes:
    return lines.encode("ascii", "ignore").translate(None, _LETTERS_AND_DIGITS)


def _unpaired(lines: str) -> list[str]:
    """The delimiters that have no partner in these lines. If both sides agree, the balance is as it was."""
    left: list[str] = []
    for token in _DELIMITER.findall(lines):
        first = token[0]
        if first in "'\"":
            if len(token) < 2 or token[-1] != first:
                left.append(first)
        elif token.startswith("/*"):
            if not token.endswith("*/"):
                left.append(token)
        elif token.startswith("//") or (first == "(" and len(token) > 1):
            continue
        elif left and _closes(token, left[-1]):
            left.pop()
        else:
            left.append(token)
    return left


def _closes(token: str, opener: str) -> bool:
    if token == "/>":
        return opener[0] == "<" and opener[1] != "/"
    return opener == (_OPENER_OF.get(token) or (token.startswith("</") and f"<{token[2:]}"))
