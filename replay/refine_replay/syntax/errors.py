"""Syntax errors that cannot be a gap in a grammar.

Grammars reject some valid code, so a tree's error proves nothing alone. What the parser did make sense of is set
aside, and the brackets, quotes and tags that are left must pair up. Since a parser that has lost its way may take text
for code, a plain count of the same characters must agree.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache, partial

from tree_sitter import Node

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts, outermost
from refine_replay.syntax.flaws import Flaw
from refine_replay.syntax.formats import PARSERS
from refine_replay.syntax.languages import BY_SUFFIX
from refine_replay.syntax.outline import read_outline
from refine_replay.syntax.statements import Passage, Span, Statement
from refine_replay.syntax.tags import page_flaw

_DELIMITER = lazy_pattern(r"""\\[^(]|[][(){}"'`]|/\*""")
_BROKEN_STRING = lazy_pattern(r"""(["'])(?:(?!\1)[^\\\n$]|\\[^(\r]|\\\([^()\n]*+\)|\$(?!\{))*+\n""")
_OPENERS = {")": "(", "]": "[", "}": "{"}
_QUOTES = ("'", '"', "`")
_TAGS = ("jsx_opening_element", "jsx_closing_element")
_ENDS_A_STATEMENT = (*_OPENERS, *_QUOTES, ";", ",", ">", "++", "--", "!", "?", "end")
# The grammar of CSS loses its way at a bracket in these.
_STYLE_TEXT = r""""[^"\n]*+"|'[^'\n]*+'|(?<=url\()[^"'()\n]++"""
_TEMPLATE_TAG = r"\{%[-+]?\s*+(?:if|for|block|extends|include|set|raw|end)|<%[-=]?\s.{0,200}?%>|<\?(?:php|=)"
_TEMPLATE_VALUE = r"(?<!\$)\{\{-?[ \t]*+[\w.$#/].{0,200}?\}\}"


def flaw_of(facts: Facts) -> Flaw | None:
    """The first one, since the later ones mostly follow from it. A template or a Git LFS pointer has none."""
    return facts.derived(_flaw)


def is_doubtful(facts: Facts) -> bool:
    """Whether any parser objects to the text's code, rightly or not."""
    return any(one.has_error and not one.language.embeds for _, one in facts.passages) or bool(flaw_of(facts))


def rejected_spans(facts: Facts) -> list[Span]:
    """What the grammar rejects. Some of that is valid, so it can only confirm."""
    return [
        Span(at + node.start_byte, at + node.end_byte)
        for at, passage in facts.passages
        if passage.has_error and not passage.language.embeds and (root := passage.root())
        for node in _damaged(root)
        if node.is_error or node.is_missing
    ]


def imbalance(text: str) -> list[int]:
    """By a plain count, how many more of each bracket open than close."""
    return [text.count(opener) - text.count(closer) for closer, opener in _OPENERS.items()]


def is_quoted(facts: Facts, offset: int) -> bool:
    """Whether this place is inside a string or a comment, past its first character."""
    return bisect(facts.derived(_quoted), offset) % 2 == 1


def _quoted(facts: Facts) -> list[int]:
    return outermost((start + 1, end) for start, end in (*facts.strings, *facts.comments))


def _flaw(facts: Facts) -> Flaw | None:
    language, text = facts.language, facts.text
    if not language or text.startswith("version https://git-lfs."):
        return None
    if parser := PARSERS.get(language.name):
        try:
            flaw = parser(text.removeprefix("\ufeff"))
        except (RecursionError, MemoryError):
            return Flaw("unreadable", 0)
        return flaw if flaw and not _is_template(facts, text, f"{_TEMPLATE_TAG}|{_TEMPLATE_VALUE}") else None
    if language.embeds and (flaw := page_flaw(facts)):
        return flaw
    for at, passage in facts.passages:
        if (flaw := _passage_flaw(passage)) and not _is_templated(facts, at, passage):
            return flaw._replace(offset=at + flaw.offset, reaches_end=flaw.reaches_end and not at)
    return None


def _is_templated(facts: Facts, at: int, passage: Passage) -> bool:
    if at:
        return bool(re.search(rf"{_TEMPLATE_TAG}|\A\s*<!--", passage.text))
    return passage.language.name != "php" and _is_template(facts, passage.text, _TEMPLATE_TAG)


def _is_template(facts: Facts, text: str, tag: str) -> bool:
    for found in re.finditer(tag, text):
        before = text[max(found.start() - 300, 0) : found.start()].rpartition("\n")[2]
        if not (before.count('"') % 2 or before.count("'") % 2 or is_quoted(facts, found.start())):
            return True
    return False


def _passage_flaw(passage: Passage) -> Flaw | None:
    text, language = passage.text, passage.language
    if passage.gave_up:
        return Flaw("unreadable", 0)
    if language.embeds:
        return None
    if not passage.has_error or not (root := passage.root()):
        return _overlooked(passage)
    if "@flow" in text[:1000]:  # No grammar here knows its types.
        return None
    plain = text.replace("&", "|") if language.family == "script" else text  # JSX text may hold &&.
    if language.family == "style":
        plain = re.sub(_STYLE_TEXT, lambda found: re.sub(r"[][(){};]", "x", found[0]), text)
    if (plain := _first_branches(plain)) != text:
        return _passage_flaw(Passage(language, plain, "plain"))
    is_jsx = language.name == "typescript" and re.search("</|/>", text)
    if is_jsx and not Passage(BY_SUFFIX["tsx"], text, "as tsx").has_error:
        return Flaw("misplaced-jsx", next(n for n in _damaged(root) if n.is_error or n.is_missing).start_byte)
    flaw = _unpaired(passage, root)
    if not flaw or (flaw.is_of_brackets and not any(imbalance(text))):
        flaw = _unfinished(text, root)
    if not flaw or flaw.token not in _QUOTES:
        flaw = _overlooked(passage) or flaw  # That names the place more exactly.
    # A browser drops the rule beside a stray brace, or a last one that has no block, and goes on.
    if flaw and language.family == "style" and flaw.kind in ("stray", "unfinished"):
        return flaw._replace(is_forgiven=True)
    return flaw


def _overlooked(passage: Passage) -> Flaw | None:
    """What the grammar accepts and the language does not: see `queries/errors/`."""
    for at, flaw in passage.read(_read_overlooked):
        if flaw:
            return flaw._replace(offset=at + flaw.offset)
    text, is_script = passage.text, passage.language.family == "script"
    # The grammars of scripts let a string run past its line only if the next one starts with the closing quote.
    if passage.language.long_strings or (is_script and not re.search(r"""\n[ \t]*+["'] ?[),;+.]""", text)):
        return None
    for at, outline in passage.read(read_outline):
        for start, end in outline.marks["string"]:
            is_attribute = is_script and text[at + start - 1] == "="
            if not is_attribute and _BROKEN_STRING.match(text, at + start, at + end):
                return Flaw("unclosed", at + start, text[at + start])
    return None


def _read_overlooked(statement: Statement) -> Flaw | None:
    if statement.language.family == "script" and "</" not in statement.text:
        return None
    flaws = []
    for _, captured in statement.matches("errors"):
        kind = next(name for name in ("unclosed", "stray", "mismatched") if name in captured)
        at, token = statement.span(node := captured[kind][0]).start, statement.text_of(node)
        if kind == "stray" and node != statement.node:  # as in `range.end`
            continue
        if kind == "mismatched":
            flaws.append(Flaw("mismatched", at, _tag(token), _tag(statement.text_of(captured["opener"][0]))))
        else:
            flaws.append(Flaw("stray", at, token) if kind == "stray" else Flaw("unclosed", at, '"'))
    return min(flaws, key=lambda flaw: flaw.offset, default=None)


def _first_branches(text: str) -> str:
    """Without its macros and later branches, each of which may open a bracket that is closed only once."""
    if not re.search(r"(?m)^[ \t]*+#[ \t]*+(?:endif|define)", text):
        return text
    lines, taken = [], list[bool | None]()  # None: a branch was taken already
    for line in re.findall(r"(?:.*\\\r?\n)*+.*\n?", text):
        directive = re.match(r"[ \t]*+#[ \t]*+(if|el|endif|define)(?:[ \t]+(0|false)\b)?", line)
        if directive and directive[1] == "if":
            taken.append(not directive[2])
        elif directive and taken and directive[1] != "define":
            taken[-1:] = [] if directive[1] == "endif" else [True if taken[-1] is False else None]
        lines.append(re.sub(".", " ", line) if directive or not all(taken) else line)
    return "".join(lines)


def _damaged(root: Node) -> Iterator[Node]:
    """In order: the nodes that hold an error, and their children."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        if node.has_error or node.is_error:
            pending += reversed(node.children)


def _loose_tokens(passage: Passage, root: Node) -> Iterator[tuple[int, str]]:
    """The delimiters that belong to nothing that parsed."""
    text, done = passage.text, 0
    words = passage.language.blocks.split()
    for node in _damaged(root):
        start, end = node.start_byte, node.end_byte
        is_sound = node.is_named and not node.has_error and not node.is_error
        token = node.type if not node.is_named and node.type in words else ""
        if node.type in _TAGS or (node.type == "<" and text.startswith("</", start)):
            token = _tag(text[start : start + 80])
        elif not is_sound and not node.child_count and text.startswith("/*", start):
            token = "/*"
        if (is_sound or token) and done <= start < end:
            yield from ((found.start(), found[0]) for found in _DELIMITER.finditer(text, done, start))
            if token:
                yield start, token
            done = end if is_sound else start + 1
    yield from ((found.start(), found[0]) for found in _DELIMITER.finditer(text, done))


def _tag(text: str) -> str:
    return re.split(r"(?<=.)[\s<>{]", text, maxsplit=1)[0] + ">"


def _unpaired(passage: Passage, root: Node) -> Flaw | None:
    text, opened = passage.text, list[tuple[int, str]]()
    is_odd = cache(partial(_is_odd, text))
    for at, token in _loose_tokens(passage, root):
        last = opened[-1][1] if opened else ""
        if token == "/*" and text.find("*/", at) < 0:
            return Flaw("unclosed", at, token, reaches_end=True)
        if token in _QUOTES and is_odd(token, 0 if token == "`" else text.rfind("\n", 0, at) + 1):
            return Flaw("unclosed", at, token, reaches_end=token == "`" or "\n" not in text[at:].rstrip())
        if token[0] in "\\/'\"`":
            continue
        if token in _OPENERS or token.startswith("</") or token == "end":
            if last == _OPENERS.get(token, token.replace("/", "")) or (token == "end" and last.isalpha()):
                opened.pop()
            else:
                return Flaw("mismatched" if last else "stray", at, token, last)
        else:
            opened.append((at, token))
    return Flaw("unclosed", *opened[-1], reaches_end=True) if opened else None


def _is_odd(text: str, quote: str, line_start: int) -> bool:
    part = text if quote == "`" else text[line_start:].partition("\n")[0]
    return re.sub(r"\\.|(?:^|\s)//.*", "", part).count(quote) % 2 == 1


def _unfinished(text: str, root: Node) -> Flaw | None:
    """The text ends in an error, on a word or sign after which something must come."""
    node, is_rejected = root, False
    while children := [child for child in node.children if child.end_byte > child.start_byte]:
        is_rejected = is_rejected or node.is_error
        node = children[-1]
    is_last = is_rejected and not text[node.end_byte :].strip()
    if is_last and not node.is_named and not node.type.endswith(_ENDS_A_STATEMENT):
        return Flaw("unfinished", node.start_byte, reaches_end=True)
    return None
