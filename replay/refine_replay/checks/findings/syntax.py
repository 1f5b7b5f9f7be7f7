"""Whether a text parses. Where a parser is known to reject good code, a second one must agree."""

import json
import re
from typing import Literal, NamedTuple

from refine_replay.checks.languages import SCRIPT_LANGUAGES, Language, language_of
from refine_replay.checks.project import line_at
from refine_replay.model.verdicts import Severity

JSON_WITH_COMMENTS = (
    r"(?:^|/)(?:[tj]sconfig[^/]*|\.[^/]+|deno|devcontainer|turbo|biome|typedoc|tslint|wrangler|nx|rush"
    r"|api-extractor|cspell|renovate|language-configuration|(?:app|launch)?[sS]ettings[^/]*|launch|tasks)\.json$"
    r"|(?:^|/)\.[\w-]+/"
)
_NEWER_PYTHON = (
    r"""(?:\b|r)[ft]r?["']|^\s*type\s+\w+|^\s*(?:async\s+)?(?:def|class)\s+\w+\[|^\s*except\s[\w., ]+:"""
)
_UNFINISHED_PYTHON = "never closed|unterminated|unexpected EOF|expected an indented block|expected 'except'"


class Flaw(NamedTuple):
    """`end` is the end of the text that would explain the flaw, if it had been cut off there."""

    line: int
    message: str
    end: Literal["head", "tail"] | None = None
    severity: Severity = "blocker"


def syntax_flaw(field: str, text: str) -> Flaw | None:
    """The first flaw of a text; the later ones mostly follow from it."""
    language = language_of(field)
    if language in SCRIPT_LANGUAGES:
        from refine_replay.checks.findings.syntax_scripts import script_flaw

        assert language
        return script_flaw(language, text)
    if language in ("html", "css"):
        from refine_replay.checks.findings import syntax_pages

        return syntax_pages.page_flaw(text) if language == "html" else syntax_pages.style_flaw(text)
    if language == "python":
        return _python_flaw(text)
    return _json_flaw(field, text) if language == "json" else None


def error_lines(language: Language, text: str) -> list[range]:
    """The lines that tree-sitter rejects. It rejects some good code too, so this only confirms."""
    from refine_replay.checks.parsing import parse

    root = parse(language, text).root_node
    if root.end_byte < len(text.rstrip()):  # the parser gave up, which only errors make it do
        return [range(1, last_line(text) + 1)]
    spans, pending = [], [root]
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        if node.has_error and not inner:
            spans.append(range(node.start_point[0] + 1, node.end_point[0] + 2))
        pending += inner
    return spans


def last_line(text: str) -> int:
    return line_at(text, len(text.rstrip()))


def _python_flaw(text: str) -> Flaw | None:
    from refine_replay.checks.project.python_modules import python_tree_or_error

    error = python_tree_or_error(text)
    if isinstance(error, RecursionError | MemoryError):
        return Flaw(1, "This file nests too deeply to be checked.", severity="unverified")
    if not isinstance(error, SyntaxError | ValueError):
        return None
    line = getattr(error, "lineno", None) or 1
    reason = re.sub(r" \(detected at line \d+\)| on line \d+", "", getattr(error, "msg", str(error)))
    if not isinstance(error, IndentationError):
        is_newer = "f-string" in reason or re.search(_NEWER_PYTHON, getattr(error, "text", None) or "")
        if (is_newer or "{{" in text[:200]) and not error_lines("python", text):
            return None
    message = f"Python cannot parse this: {reason}. Correct the statement."
    if line >= last_line(text) or re.search(_UNFINISHED_PYTHON, reason):
        return Flaw(line, message, "tail")
    return Flaw(line, message, "head" if line == line_at(text, len(text) - len(text.lstrip())) else None)


def _json_flaw(field: str, text: str) -> Flaw | None:
    text = text.removeprefix("\ufeff")
    if not text.strip() and not field.endswith("package.json"):
        return None
    if re.search(JSON_WITH_COMMENTS, field):
        from refine_replay.checks.project.script_config import without_json_extras

        text = without_json_extras(text)
    try:
        json.loads(text, parse_int=str)
    except RecursionError:
        return Flaw(1, "This file nests too deeply to be checked.", severity="unverified")
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        message = f"This is not valid JSON: {reason[0].lower()}{reason[1:]}. Correct it."
        if error.lineno >= last_line(text):
            return Flaw(last_line(text), message, "tail")
        return Flaw(error.lineno, message, "head" if error.lineno == 1 else None)
    return None
