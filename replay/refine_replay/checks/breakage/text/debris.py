"""Check `debris`: parts of a model's answer, or of a tool's output, that stand in the code.

The same characters in a string, a comment, `<pre>` or a document's code block are content.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from refine_replay.checks.breakage.text.damage import TextFault, is_document, is_within
from refine_replay.model.fields import SENTINEL
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.errors import flaw_of, is_doubtful, is_quoted, rejected_spans
from refine_replay.syntax.facts import Facts, facts_of
from refine_replay.syntax.tags import verbatim_spans

FENCE = "a Markdown fence"
CONFLICT = "a conflict or SEARCH/REPLACE marker"
DIVIDER = "the divider of a conflict or of SEARCH/REPLACE"
PATCH = "a patch marker"
BUILDER_TAG = "a tag of the builder's answer"
LISTING = "the line numbers of a listing"
NOTICE = "a reading tool's notice in place of the lines that it left out"
SPEECH = "the model's own words"
PROSE = "prose"
LABEL = "the label of a Markdown fence"
WRAPPER = "a tag around the whole field"
ESCAPES = "escaped newlines"

# Each is matched at the start of a line. No language has code that starts so.
_MARKERS = {
    FENCE: r"```|~~~[a-z]*\r?$",
    CONFLICT: r"<{7} ?[A-Za-z]|>{7} ?\w|-{7} SEARCH|\+{7} REPLACE|(?:<{7}|>{7})\r?$",
    DIVIDER: r"={7}\r?$",
    PATCH: r"@@ -\d|@@ \.\.\.|diff --git |--- a/|\+\+\+ b/|\*\*\* (?:Begin|End|Update|Add) (?:Patch|File)",
    BUILDER_TAG: (
        r"</?(?:lov-[a-z-]+|bolt(?:Action|Artifact)|dyad-[a-z-]+|write_to_file"
        r"|replace_in_file|system-reminder)\b"
    ),
    LISTING: (
        r"(?:\d++(?::|\t| ?[|→])[ \t]*+)++(?:export (?:const|default|function|type) |import (?:[{*]|\w++ from )"
        r"|const \w++ =|(?:def|func|fn|fun) \w++\(|package [\w.]++|(?:public )?class \w|#include|using \w)"
    ),
    NOTICE: (
        r"(?i:(?:\.\.\.|…|[\[(<])[ .\[(]*+(?:showing (?:only )?(?:lines|first|\d)|\+?[\d,]++ (?:more |additional )?"
        r"(?:lines|characters|chars|bytes|tokens) ?(?:truncated|omitted|hidden|in file|not shown|[]).])"
        r"|(?:(?:file|output|content|response) (?:\w++ ){0,2})?(?:truncated|clipped)(?=[]>:.)]| (?:at|to|due|after|\d))"
        r"|file has more lines|lines \d++-\d++ (?:of|omitted|truncated)))"
    ),
    SPEECH: (
        r"(?:Sure|Certainly|Of course|Okay|Absolutely)[,!.] (?:[Hh]ere|I\b|[Bb]elow)|Let me know if "
        r"|(?:Here(?:['’]s| is| are)|Below is|Voici|Aqu[íi] est|Hier ist|以下|这是)[^\n<]{0,80}"
        r"(?:HTML|code|código|file|markup|version|updated|代码)|\*\*[A-Z]\w++[\w ]*+:?\*\*"
        r"|I(?:['’]ve| have)? (?:added|updated|changed|made|kept|fixed|replaced|removed|moved) "
    ),
    "the sentinel for an unchanged field": SENTINEL,
}
# These are debris only where the grammar rejects them.
_DOUBTFUL = {
    "a line of a patch": r"^[+-][ \t]*+(?:(?:const|let|var|function|import|export|return|def) |if \(|[a-z-]++: )",
    "`...` in place of code": r"^[ \t]*+(?:\.\.\.|…)(?:[ \t]*+\r?$| \w+ \w)",
    PROSE: r"^[A-Z][a-z'’]*+[,!]? (?:[\w'’`-]++[,.!]? ){2,40}[\w`]++ ?[.!:]\r?$",
    ESCAPES: r"(?<=[;{}(,:>])(?:\\r)?\\n",
}
_AT_THE_START = {
    LABEL: r"(?:javascript|typescript|[jt]sx?|css|html|python|json|go|rust|java|kotlin|swift|dart|cpp|csharp"
    r"|php|ruby|vue|svelte|yaml|toml)[ \t]*+\r?\n(?!\s*+[{,]\s*+[\w-]++:)",
    WRAPPER: r"(?i:<(?:script|style|!doctype|html|think(?:ing)?|answer|file|code)[\s>])",
}
_REMOVABLE = (FENCE, CONFLICT, DIVIDER, PATCH, BUILDER_TAG, SPEECH, PROSE, LABEL)
_MOST_LINES_REMOVED = 50

# Looser than the patterns above, and much quicker to compile and to run.
_SUSPECT_LINE = lazy_pattern(
    r"\n[ \t]*+(?:```|~~~|<<<|===|>>>|@@|\*\*|diff |---|\+\+\+|\.\.\.\W|…|</?(?:lov-|bolt|dyad-|\w+_file|system-)"
    r"|[\[(<][^\n=]{0,30}(?i:show|lines|trunc|clip|omit)|\d++(?::|\t| ?[|→])[ \t]*+[#a-z\d])"
    r"|\n(?:[+-]|[A-Z][\w'’]*+[,.!]? [\w'’`-]++[ ,.!:]|[^\x00-\x7f])"
)


class Debris(TextFault, frozen=True):
    check = "debris"
    what: str

    @property
    def is_sign_of_a_cut(self) -> bool:
        return self.what != ESCAPES

    def sentence(self) -> str:
        if self.what == ESCAPES:
            return "The code has `\\n` written out where its lines should end. Turn each into a line end."
        return f"The field holds {self.what}. Remove it, and give the field as complete, plain code."

    def mended(self, before: str, after: str) -> str | None:
        if self.what == LISTING:
            return re.sub(r"(?m)^(?: *+\d++(?:: ?|\t| ?[|→] ?))++", "", after)
        if self.what == ESCAPES:
            with suppress(ValueError):
                return str(json.loads(after if after.startswith('"') else f'"{after.strip()}"'))
            return None
        # Of SEARCH/REPLACE, the replacement was meant. Of a conflict, nobody knows which side was.
        after = re.sub(r"(?ms)^[<-]{7} SEARCH\r?\n.*?^={7}\r?\n", "", after)
        for _ in range(_MOST_LINES_REMOVED):
            if not (found := debris(self.field, facts_of(self.field, after))):
                return after
            lines = after.split("\n")
            if found.what not in _REMOVABLE or lines[found.line - 1].startswith(("<<<<<<<", "=======")):
                break
            after = "\n".join(lines[: found.line - 1] + (lines[found.line :] or [""]))
        return None


def may_hold_debris(lines: str) -> bool:
    return bool(_SUSPECT_LINE.search(f"\n{lines}")) or lines.count("\\n") > lines.count("\n")


def debris(field: str, facts: Facts) -> Debris | None:
    """The first of it."""
    if re.search(r"\.(?:patch|diff|rej|orig|snap|log|jsonl|csv|tsv|golden|out)$|\.aider", field):
        return None
    found = min(_in_document(facts.text) if is_document(field) else _in_code(facts), default=None)
    return found and Debris(field, facts.line_at(found[0]), found[1])


def _matches(text: str, patterns: dict[str, str], start: str = "") -> Iterator[tuple[int, str]]:
    either = "|".join(f"({pattern})" for pattern in patterns.values())
    for found in re.finditer(f"(?m){start}(?:{either})", text):
        yield found.start(found.lastindex or 0), list(patterns)[(found.lastindex or 1) - 1]


def _in_code(facts: Facts) -> Iterator[tuple[int, str]]:
    text, language = facts.text, facts.language
    is_markup = language is not None and (language.embeds or language.name == "php")
    if language and (first := re.match(r"\ufeff?\s*+(?=[a-z]++\s*\n|<)", text)):
        for what, pattern in _AT_THE_START.items():
            if not (what == WRAPPER and is_markup) and re.match(pattern, text[first.end() :]):
                yield first.end(), what
    if not may_hold_debris(text) and not is_doubtful(facts):
        return
    if text.count("\\n") > 4 and "\n" not in (line := text.strip()) and language:
        is_string = re.fullmatch(r'"(?:[^"\\]++|\\.)*+"', line)
        is_page = language.embeds and re.match(r"<[^<>]*+>(?:\\r)?\\n", line)
        if is_string or is_page or line.startswith(("//", "# ", "#!")) or flaw_of(facts):
            yield 0, ESCAPES
    if language and language.grammar:
        yield from _by_grammar(facts, is_markup)
    elif language is None:
        yield from _in_plain_code(text)
    elif (flaw := flaw_of(facts)) and not flaw.is_forgiven:
        yield from _matches(text, _MARKERS | {PROSE: _DOUBTFUL[PROSE]}, "^")


def _by_grammar(facts: Facts, is_page: bool) -> Iterator[tuple[int, str]]:
    text = facts.text
    markup = range(text.find("<") + 1, text.rfind(">")) if is_page else range(len(text))
    for at, what in _matches(text, _MARKERS, r"^\ufeff?[ \t]*+"):
        if is_quoted(facts, at) or (is_page and is_within(facts.derived(verbatim_spans), at)):
            continue
        # An element may hold Markdown for a script to render, a line of = as an ornament, or any words.
        may_be_content = what == DIVIDER or (what in (FENCE, SPEECH, NOTICE) and at in markup)
        is_indented_speech = what == SPEECH and text[at - 1 : at] in (" ", "\t")
        if not (may_be_content and is_within(facts.prose, at)) and not is_indented_speech:
            yield at, what
    for at, what in _matches(text, _DOUBTFUL) if is_doubtful(facts) else ():
        is_code = not is_quoted(facts, at) and not is_within(facts.prose, at)
        if is_code and facts.line_at(at) in facts.derived(_rejected_lines):
            yield at, what


def _rejected_lines(facts: Facts) -> set[int]:
    lines = {facts.line_at(flaw.offset)} if (flaw := flaw_of(facts)) else set()
    for start, end in rejected_spans(facts):
        # A long span says only that something before its end is wrong.
        lines.update(range(facts.line_at(start), facts.line_at(end) + 1)[:3])
    return lines


def _in_plain_code(text: str) -> Iterator[tuple[int, str]]:
    """With no grammar, a marker counts at the very start of a line, outside here documents and long strings."""
    quoted = (
        r"""(?ms)(?<!<)<<[-~]? ?['"]?([A-Z_]++\b)(?:.*?^[ \t]*+\1\r?$|.*)|\"{3}.*?\"{3}|^/\*.*?(?:\*/|\Z)"""
    )
    first, last = len(text) - len(text.lstrip()), text.rstrip().rfind("\n") + 1
    for at, what in _matches(_blanked(quoted, text), _MARKERS, "^"):
        if what in (CONFLICT, BUILDER_TAG) or (what, at) in ((NOTICE, last), (FENCE, first)):
            yield at, what


def _in_document(text: str) -> Iterator[tuple[int, str]]:
    """A whole SEARCH/REPLACE block is taken for a lesson, even outside a code block."""
    if may_hold_debris(text):
        lessons = (
            r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^[<-]{7} SEARCH.*?(?:^[>+]{7} REPLACE|\Z)|<pre.*?</pre"
        )
        yield from (one for one in _in_plain_code(_blanked(lessons, text)) if one[1] != BUILDER_TAG)


def _blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda found: " " * len(found[0]), text)
