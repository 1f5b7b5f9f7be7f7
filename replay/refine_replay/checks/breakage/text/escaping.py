"""Check `encoding`, too: characters that were escaped, unescaped or expanded on their way into the file."""

import re
from collections.abc import Callable, Iterator
from html import unescape
from itertools import pairwise

from refine_replay.checks import thresholds
from refine_replay.checks.breakage.text.damage import TextFault, is_document, is_within, line_of
from refine_replay.checks.edit import Change
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.errors import is_quoted, rejected_spans
from refine_replay.syntax.facts import Facts

_ENTITY = r"&(?:amp|lt|gt|quot|#39|#x27|apos);"
_MARKUP = r"^html$|\.(?:html?|xhtml|xml|svg|vue|svelte|astro|php|erb|ejs|hbs|j2|jinja2?|resx|xaml|csproj|plist|rss)$"
_COMMENT = lazy_pattern(r"(?<!\S)(?:///?|#|--) ?[^\W\d]")
_LINE_START = lazy_pattern(rf"(\s*+)([\w$@.].{{3,{thresholds.LINE_START - 1}}})")

ESCAPED = "The code has HTML entities such as `{}` in place of its own characters. Write the characters."
DECODED = (
    "HTML entities such as `{}` were turned into the characters that they stand for. Write the entities."
)
BROKEN_LINE = "A `\\n` in `{}` was turned into a real line break. Write it as `\\n` again."
DOLLARS = "`$$` has become `$` in `{}`, as when a replacement string is expanded. Write `$$`."
MATCH = "The string holds the code that it replaced, `{}`, as when `$&` is expanded. Write `$&`."
SWALLOWED = "A line break is missing, so `{}` is now part of a comment. Put it on a line of its own."
NESTED = "A cell holds the JSON of a whole notebook. Give its cells in place of it."


class Mangled(TextFault, frozen=True):
    """`repairs` are pieces of the new text, each with what it should be."""

    check = "encoding"
    advice: str
    sample: str
    repairs: tuple[tuple[str, str], ...]

    def sentence(self) -> str:
        return self.advice.format(self.sample.strip()[:60])

    def mended(self, before: str, after: str) -> str | None:
        for piece, repaired in self.repairs:
            after = after.replace(piece, repaired)
        return after if self.repairs else None


# A piece of the new text, what it should be, and what to show of it.
Repairs = Iterator[tuple[str, str, str]]


def mangled(change: Change) -> Mangled | None:
    if change.field.endswith(".ipynb") and '\\"nbformat\\"' in change.added and '\\"cells\\"' in change.added:
        line = line_of(change.after.text, '\\"cells\\"')
        if '\\"nbformat\\"' not in change.before.text and "nbformat." not in change.after.text:
            return Mangled(change.field, line, NESTED, sample="", repairs=())
    for advice, find in _KINDS.items():
        if found := list(find(change)):
            repairs = tuple((piece, repaired) for piece, repaired, _ in found)
            line = line_of(change.after.text, found[0][0])
            return Mangled(change.field, line, advice, found[0][2], repairs)
    return None


def _gone_lines(change: Change, sign: str) -> list[str]:
    """The old lines that hold `sign` and are no longer there."""
    if sign not in change.removed:
        return []
    kept = set(change.added.splitlines())
    return [line for line in change.removed.splitlines() if sign in line and line not in kept]


def _rewritten(change: Change, lines: list[str], rewrite: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Those old lines that now stand there rewritten in this way, after their new form."""
    added, removed = (f"\n{side}\n".replace("\r", "") for side in (change.added, change.removed))
    for old in lines[: thresholds.LINES_COMPARED]:
        if (new := rewrite(old)) != old and f"\n{new}\n" in added and f"\n{new}\n" not in removed:
            yield new, old


def _escaped(change: Change) -> Repairs:
    if not re.search(_ENTITY, change.added) or is_document(change.field):
        return
    facts, old_lines = change.after, set(change.removed.splitlines())
    new_lines = set(change.added.splitlines()) - old_lines
    is_markup = re.search(_MARKUP, change.field)
    is_all_escaped = is_markup and "<" not in facts.text
    rejected = {facts.line_at(at) for span in rejected_spans(facts) for at in span}
    for line in re.finditer(rf"(?m)^(?=.*?({_ENTITY}))[^\r\n]*", facts.text):
        if line[0] not in new_lines:
            continue
        plain, at = unescape(line[0]), line.start(1)
        is_code = not is_quoted(facts, at) and not is_within(facts.prose, at)
        if facts.has_grammar and is_code and (facts.line_at(at) in rejected or "&amp;&amp;" in line[0]):
            is_damage = not re.search(r"<\w[^<>]*>|</", line[0]) or "&amp;&amp;" in line[0]
        elif is_markup or facts.has_grammar:  # Escaped once more, or all of a page.
            is_twice = re.search(r"&amp;#?\w+;", line[0]) or is_all_escaped
            is_damage = bool(is_twice) and plain in old_lines
        else:
            is_damage = plain in old_lines or bool(re.search(r"^[^#<]* &amp;&amp; ", line[0]))
        if is_damage:
            yield line[0], plain, line[1]


def _decoded(change: Change) -> Repairs:
    """Only where no old entity survives, and the text means something else for it."""
    lines = [line for line in _gone_lines(change, "&") if re.search(_ENTITY, line)]
    found = list(_rewritten(change, lines, unescape)) or list(
        _rewritten(change, lines, lambda line: re.sub(_ENTITY, lambda one: unescape(one[0]), line))
    )
    old = "\n".join(old for _, old in found)
    if len(entities := re.findall(_ENTITY, old)) < thresholds.DECODED_ENTITIES:
        return
    facts, after = change.before, set(change.after.text.splitlines())
    if any(line in after and re.search(_ENTITY, line) for line in facts.text.splitlines()):
        return
    at = facts.text.find(found[0][1]) + found[0][1].find(entities[0])
    in_text = any(start <= at <= end + 1 for start, end in (*facts.prose, *facts.strings))
    is_xml = re.search(_MARKUP, change.field) and not facts.has_grammar
    is_repair = (
        "&amp;&amp;" in old or "=&gt;" in old or re.search(r"&amp;#?\w+;", old) or "<" not in facts.text
    )
    matters = is_xml or ("&lt;" in entities and (in_text or re.search(_MARKUP, change.field)))
    if matters and not is_repair:
        yield from ((new, old, entities[0]) for new, old in found)


def _broken_lines(change: Change) -> Repairs:
    """A string that may span lines says the same either way."""
    lines = [
        line for line in _gone_lines(change, "\\n") if re.match(r"""[^`\\]*["'][^`]*\\n[^`]*["']""", line)
    ]
    for new, old in _rewritten(change, lines, lambda line: line.replace("\\n", "\n")):
        if '"""' not in old and "'''" not in old and "\n" in change.before.text.strip():
            yield new, old, old


def _dollars(change: Change) -> Repairs:
    """Somebody who takes out a dollar sign on purpose changes nothing else, or other dollar signs too."""
    if change.field.endswith(".sql"):
        quoted = r"(?is)\b((?:as|do)\s+)\$(\s[^$]*+(?:\$\d[^$]*+)*+)\$(?=\s*+(?:;|language))"
        for found in re.finditer(quoted, change.after.text) if "$" in change.added else ():
            if found[0] not in change.before.text:
                yield found[0], f"{found[1]}$${found[2]}$$", f"{found[1].strip()} $"
    elif "$$" in change.removed and "$$" not in change.added:
        found_lines = list(
            _rewritten(change, _gone_lines(change, "$$"), lambda line: line.replace("$$", "$"))
        )
        others = _gone_lines(change, "$")
        is_all = len(change.added) == len(change.removed) - change.removed.count("$$")
        if not is_all and len(others) == len(found_lines):
            yield from ((new, old, new) for new, old in found_lines)


def _expanded_match(change: Change) -> Repairs:
    if "replace" in change.added:
        for found in re.finditer(r"""replace\w*\(.{1,80}?, *(['"`])\\*+(.{12,200}?)\1\)""", change.added):
            code = found[2]
            if "(" in code and code in change.removed and f"{code}{found[1]}" not in change.before.text:
                yield found[0], found[0].replace(code, "$&"), code


def _swallowed(change: Change) -> Repairs:
    """A comment that runs on into what was the start of the next line."""
    if is_document(change.field) or not _COMMENT.search(change.removed):
        return
    old, gone, facts = change.removed.splitlines(), set(_gone_lines(change, "")), change.after
    pairs = [
        (above.strip(), *begins.groups())
        for above, line in pairwise(old)
        if line in gone and _COMMENT.search(above) and (begins := _LINE_START.match(line))
    ]
    new_lines = sorted(set(change.added.splitlines()).difference(old)) if pairs else ()
    for line, opening in ((line, found.end()) for line in new_lines if (found := _COMMENT.search(line))):
        for above, indent, start in pairs[: thresholds.LINES_COMPARED]:
            head = line[: (at := line.rfind(start, opening))].rstrip()
            keeps_indent = indent not in ("", " ") and line[len(head) : at] == indent
            if at < 0 or not (keeps_indent or head.lstrip() == above):
                continue
            is_fewer = facts.text.count(f"\n{indent}{start}") < change.before.text.count(f"\n{indent}{start}")
            if is_fewer and _is_comment(facts, facts.text.find(line) + at):
                yield line, f"{head}\n{indent}{line[at:]}", line[at:]
                break


def _is_comment(facts: Facts, at: int) -> bool:
    return not facts.has_grammar or is_within(facts.comments, at)


_KINDS = {
    ESCAPED: _escaped,
    DECODED: _decoded,
    BROKEN_LINE: _broken_lines,
    DOLLARS: _dollars,
    MATCH: _expanded_match,
    SWALLOWED: _swallowed,
}
