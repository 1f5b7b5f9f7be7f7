"""Delimiters that do not balance in JavaScript, TypeScript and JSX."""

import re

from refine_replay.checks.findings.syntax import Flaw, error_lines, last_line
from refine_replay.checks.languages import Language
from refine_replay.checks.project import line_at
from refine_replay.checks.project.script_code import Fault, lex

_OPENED = {"'": "string", '"': "string", "`": "template", "/*": "comment"}


def script_flaw(language: Language, text: str) -> Flaw | None:
    lexed = lex(text, language != "typescript")
    if fault := lexed.fault:
        # tree-sitter does not compare the names of an element's two tags.
        is_tag_pair = fault.kind == "mismatched" and fault.token.startswith("</") and fault.opener[0] == "<"
        return _describe(fault, text) if is_tag_pair or error_lines(language, text) else None
    code = lexed.code.rstrip()
    if code and not code.endswith((";", "}")) and error_lines(language, _last_statement(text, code)):
        line = last_line(code)
        if any(line in span for span in error_lines(language, text)):
            return Flaw(line, "The last statement is not complete. Finish it, or remove it.", "tail")
    return None


def _last_statement(text: str, code: str) -> str:
    """Roughly, to spare a script without semicolons from being parsed whole."""
    starts = [found.end() for found in re.compile(r"\n(?=\w)").finditer(code, max(len(code) - 4000, 0))]
    return text[starts[-1] :] if starts else text


def _describe(fault: Fault, text: str) -> Flaw:
    line = line_at(text, fault.offset)
    if fault.kind == "misplaced-jsx":
        return Flaw(line, "A .ts file cannot hold JSX. Rename it to .tsx.")
    if fault.kind == "stray":
        return Flaw(line, f"`{fault.token}` closes nothing. Remove it, or restore what it closed.", "head")
    if fault.kind == "mismatched":
        message = f"`{fault.token}` comes while `{fault.opener}` is still open. Close each in its turn."
        return Flaw(line, message, "tail" if line == last_line(text) else None)
    what = f"The {_OPENED[fault.token]}" if fault.token in _OPENED else f"The `{fault.token}`"
    runs_to_the_end = fault.token not in "'\"" or line == last_line(text)
    return Flaw(
        line, f"{what} that opens here is never closed. Close it.", "tail" if runs_to_the_end else None
    )
