"""Python and the data formats, each of which has a parser that knows the whole of its syntax."""

import json
import re
import warnings
from collections.abc import Callable
from contextlib import suppress

from refine_replay.syntax.facts import blanked, facts_of
from refine_replay.syntax.flaws import Flaw
from refine_replay.syntax.statements import Statement

_JSON_EXTRAS = r'(?s)"(?:[^"\\\n]|\\.)*+"?|(//[^\n]*|/\*.*?(?:\*/|\Z))'
_LAST_COMMA = r'(?s)"(?:[^"\\\n]|\\.)*+"?|(,)(?=\s*+[]}])'

# What came after Python 3.11, the oldest host, and what that version would read in its place.
_NEWER_PYTHON = (
    (r"(?m)^([ \t]*(?:async +)?(?:def|class) +\w+) *\[(?:[^][]|\[(?:[^][]|\[[^][]*+\])*+\])*+\]", r"\1"),
    (r"(?m)^([ \t]*)type +\w+(?: *\[(?:[^][]|\[[^][]*+\])*+\])?(?= *=)", r"\1_"),
    (r"(?m)^([ \t]*except\*?) [\w. ]+,[\w., ]*(?=:)", r"\1 _"),
    (r"(?m)^([ \t]*)lazy +(?=import |from )", r"\1"),
    (r"""\b(?i:t|rt|tr)(?=["'])""", "f"),
    (r"""(\bf(["'])(?!\2).{0,200}\{)[ \t]*+\r?\n[^{}]{0,500}+(?=\})""", r"\1_"),
    (r"([\[({]\s*+)\*\*?(?=\w[^,\n]{0,200} for )", r"\1"),
)
_UNFINISHED_PYTHON = "never closed|unterminated triple|unexpected EOF|expected 'except'"


def _without_json_extras(text: str) -> str:
    for extra in (_JSON_EXTRAS, _LAST_COMMA):
        text = re.sub(extra, lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)
    return text


def _json_flaw(text: str) -> Flaw | None:
    """Comments and trailing commas are forgiven, since the name of the file decides whether they may stand."""
    if not (flaw := _strict_json_flaw(text)):
        return None
    if text[flaw.offset - 1 : flaw.offset + 1] in ("\n{", "\n[") and not any(
        map(_strict_json_flaw, filter(None, text.splitlines()))
    ):
        return None  # JSON Lines
    return _strict_json_flaw(_without_json_extras(text)) or flaw._replace(is_forgiven=True)


def _strict_json_flaw(text: str) -> Flaw | None:
    try:
        json.loads(text if text.strip() else "0", parse_int=str)
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        return _rejected(text, error.pos, reason[0].lower() + reason[1:])
    return None


def _yaml_flaw(text: str) -> Flaw | None:
    import yaml

    try:
        for _ in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            pass
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        return _rejected(text, _start_of(text, line + 1), error.problem or "")
    except (yaml.YAMLError, UnicodeError):
        return _rejected(text, 0, "it holds a character that YAML forbids")
    return None


def _toml_flaw(text: str) -> Flaw | None:
    """`tomllib` reads another version of TOML on each version of Python."""
    import tomlkit.exceptions

    try:
        tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as error:
        reason = str(error).partition(" at line ")[0]
        return _rejected(text, _start_of(text, getattr(error, "line", 1)), reason[0].lower() + reason[1:])
    return None


def _python_flaw(text: str) -> Flaw | None:
    if _compiles(text) or not _python_error(text):
        return None
    older = text
    for newer, stand_in in _NEWER_PYTHON:
        older = re.sub(newer, _keeping_lines(stand_in), older)
    # Since 3.12, an f-string may hold quotes, comments and line breaks.
    kept, done = [], 0
    for start, end in facts_of("older.py", older).strings:
        if start >= done and re.match("(?i)r?f", older[start : start + 2]):
            kept += [older[done:start], '""" ', "\n" * older.count("\n", start, end), '""" ']
            done = end
    if not (error := _python_error("".join([*kept, older[done:]]))):
        return None
    reason = re.sub(r" \(detected at line \d+\)| on line \d+", "", getattr(error, "msg", str(error)))
    flaw = _rejected(text, _start_of(text, getattr(error, "lineno", None) or 1), reason)
    return flaw._replace(reaches_end=flaw.reaches_end or bool(re.search(_UNFINISHED_PYTHON, reason)))


def _compiles(text: str) -> bool:
    """A quick yes for most texts, statement by statement, so that only the changed ones are parsed again."""
    passage = facts_of("whole.py", text).passages[0][1]
    # The grammar skips odd spaces and characters that Python refuses.
    between = blanked(text, zip(passage.starts, passage.ends, strict=True))
    return not (passage.has_error or between.strip(" \r\n")) and all(
        is_sound and (not at or text[at - 1] == "\n" or text[at] == "#")
        for at, is_sound in passage.read(_statement_compiles)
    )


def _statement_compiles(statement: Statement) -> bool:
    """Unlike `ast`, `symtable` makes no object for each node."""
    import symtable

    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return bool(symtable.symtable(f"{statement.text}\n", "", "exec"))
    return False


def _keeping_lines(stand_in: str) -> Callable[[re.Match[str]], str]:
    def replace(found: re.Match[str]) -> str:
        new = found.expand(stand_in)
        return new + " \\\n" * (found[0].count("\n") - new.count("\n"))

    return replace


def _python_error(text: str) -> Exception | None:
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError) as error:
        return error
    return None


def _start_of(text: str, line: int) -> int:
    return len(text) - len(text.split("\n", line - 1)[-1])


def _rejected(text: str, offset: int, reason: str) -> Flaw:
    offset = min(offset, max(len(text.rstrip()) - 1, 0))
    return Flaw("rejected", offset, detail=reason, reaches_end="\n" not in text[offset:].rstrip())


PARSERS: dict[str, Callable[[str], Flaw | None]] = {
    "python": _python_flaw,
    "json": _json_flaw,
    "notebook": _strict_json_flaw,
    "yaml": _yaml_flaw,
    "toml": _toml_flaw,
}
