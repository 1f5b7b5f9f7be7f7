"""HTML and CSS that stop in the middle of something. Browsers forgive the rest, and so does this."""

import re

from refine_replay.checks.findings.syntax import Flaw, last_line
from refine_replay.checks.project import line_at
from refine_replay.checks.project.pages import ATTRIBUTES, is_server_template, markup_only, read_page
from refine_replay.checks.project.styles import style_code

_LAST_TAG = re.compile(rf"""<(?:/?[a-z][\w-]*+{ATTRIBUTES}(?:=\s*+(?:"[^"]*+|'[^']*+))?|/?)\Z""", re.I)


def page_flaw(text: str) -> Flaw | None:
    parts = read_page(text)
    if parts and not (last := parts[-1]).is_closed:
        what = "comment" if last.name == "!--" else f"`<{last.name}>`"
        return Flaw(
            line_at(text, last.tag_start), f"The {what} that opens here is never closed. Close it.", "tail"
        )
    markup = markup_only(text).rstrip()
    if (start := markup.rfind("<")) >= 0 and _LAST_TAG.match(markup, start):
        return Flaw(line_at(text, start), "The tag that opens here is never closed. Close it.", "tail")
    for part in parts:
        content = text[part.start : part.end]
        if part.is_inline_script and not is_server_template(content) and "<!--" not in content[:80]:
            from refine_replay.checks.findings.syntax_scripts import script_flaw

            if flaw := script_flaw("javascript", content):
                return Flaw(line_at(text, part.start) + flaw.line - 1, flaw.message)
    return None


def style_flaw(text: str) -> Flaw | None:
    code, open_comment = style_code(text)
    if open_comment is not None:
        return Flaw(
            line_at(text, open_comment), "The comment that opens here is never closed. Close it.", "tail"
        )
    blocks, stray = [], None
    for brace in re.finditer(r"[{}]", code):
        if brace[0] == "{":
            blocks.append(brace.start())
        elif blocks:
            blocks.pop()
        elif stray is None:
            stray = brace.start()
    if blocks:
        return Flaw(line_at(text, blocks[0]), "The `{` that opens here is never closed. Close it.", "tail")
    if stray is not None:  # a browser drops one rule and goes on
        message = "`}` closes nothing. Remove it, or restore what it closed."
        return Flaw(line_at(text, stray), message, "head", "warning")
    rest = code[max(code.rfind("}"), code.rfind(";")) + 1 :].strip("\ufeff \t\r\n")
    if rest and not rest.startswith(("@import", "@tailwind", "//")):
        return Flaw(
            last_line(code), "The last rule has no block. Finish it, or remove it.", "tail", "warning"
        )
    return None
