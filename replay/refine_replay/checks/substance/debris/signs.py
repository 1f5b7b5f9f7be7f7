"""What debris looks like, wherever it stands."""

import re

from refine_replay.model.fields import SENTINEL

# Each is matched at the start of a line.
MARKERS = {
    "a Markdown fence": r"```|~~~[a-z]*\r?$",
    "a conflict or SEARCH/REPLACE marker": r"<{7} ?[A-Za-z]|>{7} ?\w|-{7} SEARCH|\+{7} REPLACE|[<=>]{7}\r?$",
    "a patch marker": (
        r"@@ -\d|@@ \.\.\.|diff --git |--- a/|\+\+\+ b/|\*\*\* (?:Begin|End|Update|Add) (?:Patch|File)"
    ),
    "a tag of the builder's answer": r"</?(?:lov-(?:code|write|line-replace)|bolt(?:Action|Artifact)|dyad-write)\b",
    "the line numbers of a listing": (
        r"(?:\d++(?::|\t| ?[|→])[ \t]*+)++"
        r"(?:export (?:const|default|function|type) |import (?:[{*]|\w++ from )|const \w++ =|def \w++\()"
    ),
    "the sentinel for an unchanged field": SENTINEL,
}
# What may be left at the very start of a field when the rest of the answer was stripped.
FENCE_LABEL = r"(?:javascript|typescript|[jt]sx?|css|html|python|json)[ \t]*+\r?\n"
WRAPPING_TAG = r"(?i:<(?:script|style|!doctype|html|think(?:ing)?|answer|file|code)[\s>])"
PATCH_LINE = r"[+-][ \t]*+(?:(?:const|let|var|function|import|export|return|def) |if \()"
ELISION = r"(?:\.\.\.|…)(?:[ \t]*+\r?$| \w+ \w)"
SENTENCE = (
    r"(?:[#>*-]{1,3} |\d\. )?\**+(?:[^\W\d][\w'’-]*+[,.!:*]*+ (?:[\w'’`-]++[,.!:*]*+ ){1,2}[\w`]"
    r"|[A-Z][a-z]++ \w++[:!.]\**+[ \r]*+$|[^\x00-\x7f]{2}[^\n]{0,80}?[。：！，])"
)
_KEYWORDS = """
abstract accessor and as assert asserts async await break case catch class const continue declare def
default del delete do elif else enum except export extends finally for from function get global if
implements import in infer instanceof interface is keyof lambda let module namespace new not of or out
override private protected public raise readonly return satisfies set static switch throw try type typeof
unique using var void while with yield
"""
KEYWORDS = frozenset(_KEYWORDS.split())
OTHER_SOURCES = (
    *(".scss", ".sass", ".less", ".vue", ".svelte", ".astro", ".mts", ".cts", ".sql", ".prisma", ".graphql"),
    *(".yml", ".yaml", ".toml", ".sh", ".go", ".rs", ".rb", ".php", ".java", ".kt", ".swift", ".dart", ".cs"),
    *(".c", ".h", ".cpp", ".sol", "Dockerfile", "requirements.txt"),
)

# Looser than the patterns above, and much quicker to compile and to run.
_ANY_LINE = re.compile(
    r"\n[ \t]*+(?:```|~~~|<<<|===|>>>|@@|\*\*|diff |[+-][ \t+-]*+[a-zA-Z-]++[ /:]|\.\.\.\s|</?(?:lov-|bolt|dyad-)"
    r"|(?:#++ |\d\. )?[A-Z][\w'’-]*+[,.!:]? [\w'’`-]++[ ,.!:]|[^\x00-\x7f]"
    r"|(?:\d++(?::|\t| ?[|→])[ \t]*+)++(?:export|import|const|def) )"
)


def is_other_source(field: str) -> bool:
    """Whether this is code in a language that has no grammar here. Markdown and plain text are not."""
    return field.endswith(OTHER_SOURCES)


def may_hold_debris(lines: str) -> bool:
    return _ANY_LINE.search(f"\n{lines}") is not None or lines.count("\\n") > lines.count("\n") + 2
