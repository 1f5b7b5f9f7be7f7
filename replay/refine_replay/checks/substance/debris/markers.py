"""Finds debris that stands in code. The same characters in a string, a comment or `<pre>` are content."""

import re
from collections.abc import Iterator

from refine_replay.checks.findings.syntax import Flaw, error_lines, syntax_flaw
from refine_replay.checks.languages import SCRIPT_LANGUAGES, Language, language_of
from refine_replay.checks.project import line_at
from refine_replay.checks.project.script_code import blank_out, lex
from refine_replay.checks.project.view import LineCounter
from refine_replay.checks.substance.debris.signs import (
    ELISION,
    FENCE_LABEL,
    KEYWORDS,
    MARKERS,
    PATCH_LINE,
    SENTENCE,
    WRAPPING_TAG,
    may_hold_debris,
)
from refine_replay.model.verdicts import Finding

PROSE = "prose"
WRAPPED = "a tag around the whole field"
ESCAPED_NEWLINES = "escaped newlines"
MODEL_SPEECH = (
    r"(?:sure|certainly|of course|okay|absolutely)[,!.] (?:here|i\b|below)"
    r"|(?:here(?:['’]s| is| are)|below is|voici|aquí|aqui|hier ist|以下|这是)[^\n]{0,80}"
    r"(?:html|code|código|file|markup|version|updated|代码)"
    r"|i(?:['’]ve| have)? (?:added|updated|changed|made|kept|fixed|replaced|removed|moved)\b"
    r"|\*\*\w|let me know if|this (?:update|change|code|version) (?:adds|keeps|makes|fixes|will)"
)

_PYTHON_LITERAL = (
    r"(?s)#[^\n]*+|(\"{3}|'{3})(?:[^\\]|\\.)*?(?:\1|\Z)"
    r"""|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
)
Debris = tuple[int, str]  # an offset, and what stands there


def first_malformation(field: str, text: str) -> Finding | None:
    text = text.removeprefix("\ufeff")
    flaw = syntax_flaw(field, text)
    if debris := min(_debris(language_of(field), text, flaw), default=None):
        line = line_at(text, debris[0])
        # After a flaw, what is code and what is text is only a guess.
        if (
            not flaw
            or flaw.line >= line
            or flaw.end == "tail"
            or debris[1] in MARKERS
            or not text[: debris[0]].strip()
        ):
            return Finding("debris", "blocker", field, line, _advice(debris[1]))
    return flaw and Finding("syntax", flaw.severity, field, flaw.line, flaw.message)


def _advice(what: str) -> str:
    if what == ESCAPED_NEWLINES:
        return "The code has `\\n` written out where its lines should end. Turn each into a line end."
    return f"The code holds {what}. Remove it, and give the field as complete, plain code."


def _debris(language: Language | None, text: str, flaw: Flaw | None) -> Iterator[Debris]:
    if text.count("\\n") > 4 and "\n" not in (line := text.strip()):
        is_string = re.fullmatch(r'"(?:[^"\\]++|\\.)*+"', line)
        if is_string or line.startswith(("//", "# ", "#!")):
            yield 0, ESCAPED_NEWLINES  # it parses, as one long string or comment
    no_selector = r"(?!\s*+[{,])" if language == "css" else ""
    if language and (label := re.match(rf"\s*+({FENCE_LABEL}){no_selector}", text)):
        yield label.start(1), "the label of a Markdown fence"
    if language not in (None, "html") and (tag := re.match(rf"\s*+({WRAPPING_TAG})", text)):
        yield tag.start(1), WRAPPED
    if language == "html":
        yield from _in_page(text)
    elif language == "css":
        yield from _in_style(text)
    elif language in SCRIPT_LANGUAGES:
        assert language
        yield from _in_script(language, text)
    elif language is None:
        yield from _in_other_source(text)
    elif flaw or text.startswith("--- "):  # the header of a patch is a sum of quotients
        spans = [found.span() for found in re.finditer(_PYTHON_LITERAL, text)]
        code = blank_out(text, spans)
        yield from _markers(text, code)
        yield from _escaped_newline(code)
        lines = LineCounter(text)
        yield from (one for one in _doubtful_lines(text, code) if flaw and lines.at(one[0]) == flaw.line)


def _lines_starting(pattern: str, text: str, code: str) -> Iterator[re.Match[str]]:
    """Matches whose group 1 begins a line, in code."""
    for found in re.finditer(rf"(?m)^[ \t]*+({pattern})", text):
        if code[found.start(1)] != " ":
            yield found


def _markers(text: str, code: str) -> Iterator[Debris]:
    if may_hold_debris(text):
        for found in _lines_starting("|".join(MARKERS.values()), text, code):
            yield found.start(1), next(what for what, sign in MARKERS.items() if re.match(sign, found[1]))


def _escaped_newline(code: str) -> Iterator[Debris]:
    if (offset := code.find("\\n")) >= 0:
        yield offset, ESCAPED_NEWLINES


def _doubtful_lines(text: str, code: str) -> Iterator[Debris]:
    """Lines that are debris if a parser rejects them."""
    yield from ((found.start(1), "a line of a patch") for found in _lines_starting(PATCH_LINE, text, code))
    yield from ((found.start(1), "`...` in place of code") for found in _lines_starting(ELISION, text, code))
    for found in _lines_starting(SENTENCE, text, code):
        if _reads_as_prose(text[found.start(1) : found.start(1) + 200].partition("\n")[0]):
            yield found.start(1), PROSE


def _reads_as_prose(line: str) -> bool:
    """No code has two plain words in a row, a contraction, or Chinese punctuation."""
    opening = re.split(r"""["`(/=]|(?<!\w)'""", line)[0]
    pairs = re.findall(r"\b([^\W\d]\w*+) (?=([^\W\d]\w*+))", opening)
    return any(KEYWORDS.isdisjoint(pair) for pair in pairs) or bool(
        re.search(r"\w['’][a-z]{1,2} |[。：！，]", opening)
    )


def _in_script(language: Language, text: str) -> Iterator[Debris]:
    code = lex(text, language != "typescript").code
    yield from _markers(text, code)
    doubtful = list(_escaped_newline(code))
    if may_hold_debris(text) or re.match(r"\s*[a-z]+ [a-z]+ [a-z]+ [a-z]", text):
        doubtful += _doubtful_lines(text, code)
    # tree-sitter takes any character beyond ASCII for a letter.
    if not code.isascii() and (sign := re.search(r"(?m)^[^\x00-\x7f]{2}[^\n]{0,80}?[。：！，]", code)):
        yield sign.start(), PROSE
    if doubtful:
        rejected = {line for span in error_lines(language, text) for line in span}
        lines = LineCounter(text)
        yield from (one for one in sorted(doubtful) if lines.at(one[0]) in rejected)


def _in_style(text: str) -> Iterator[Debris]:
    from refine_replay.checks.project.styles import style_code

    code = style_code(text)[0]
    yield from _markers(text, code)
    yield from ((found.start(), ESCAPED_NEWLINES) for found in re.finditer(r"[{};]\s*+\\n", code))
    if not may_hold_debris(text):
        return
    yield from (
        (found.start(1), "a line of a patch") for found in _lines_starting(r"\+[ \t]+[a-z-]+: ", text, code)
    )
    depth = done = 0
    for found in _lines_starting(rf"(?![a-z#*>])(?:{SENTENCE})[^{{\n]*+$(?!\s*+\{{)", text, code):
        depth += code.count("{", done, found.start()) - code.count("}", done, found.start())
        done = found.start()
        if depth == 0 and not found[1].rstrip().endswith(","):
            yield found.start(1), PROSE


def _in_page(text: str) -> Iterator[Debris]:
    from refine_replay.checks.project import pages

    for part in pages.read_page(text):
        content = text[part.start : part.end]
        if (part.is_inline_script or part.name == "style") and not pages.is_server_template(content):
            inside = _in_style(content) if part.name == "style" else _in_script("javascript", content)
            yield from ((part.start + offset, what) for offset, what in inside)
    markup = pages.markup_only(text)
    has_escapes = len(re.findall(r">(?:\\r)?\\n(?:\\[nrt]| )*+<", markup)) > 2
    if not has_escapes and not may_hold_debris(markup):
        return
    nesting = pages.nesting(text)
    markup = blank_out(markup, nesting.verbatim)
    if has_escapes:
        tags = [tag.span(1) for tag in re.finditer(rf"<\w({pages.ATTRIBUTES})>", markup)]
        yield from _escaped_newline(blank_out(markup, tags))
    # An element may hold Markdown for a script to render, or a line of = as an ornament.
    outside = blank_out(
        markup, [span for span in nesting.outermost if span[1] < len(text) or not nesting.unclosed]
    )
    for offset, what in _markers(text, markup):
        if text[offset] != "=" and (text[offset] not in "`~" or outside[offset] != " "):
            yield offset, what
    yield from _around_page(text, outside)


def _around_page(text: str, outside: str) -> Iterator[Debris]:
    """Text before a document or after it is prose. A fragment may start with text, so its words decide."""
    from refine_replay.checks.project.pages import is_server_template

    if is_server_template(text) or text.startswith("---"):
        return
    opening = re.search(r"(?i)<!doctype|<html[\s>]", outside)
    closing = outside.lower().rfind("</html>")
    first_tag, last_tag = text.find("<"), text.rfind(">")
    for found in _lines_starting(SENTENCE, text, outside):
        offset = found.start(1)
        is_around_document = (opening and offset < opening.start()) or 0 <= closing < offset
        is_speech = re.match(MODEL_SPEECH, text[offset : offset + 200], re.I)
        if is_around_document or (is_speech and not first_tag < offset < last_tag):
            yield offset, PROSE


def _in_other_source(text: str) -> Iterator[Debris]:
    """With no grammar, only a marker on the first line is sure, and a whole conflict."""
    yield from (one for one in _markers(text, text) if one[0] < 200 and not text[: one[0]].strip())
    conflict = re.search(r"(?m)^<{7} \w", text)
    if conflict and re.search(r"(?m)^={7}\r?$", text) and re.search(r"(?m)^>{7} \w", text):
        yield from _markers(text[: conflict.end()], text)
