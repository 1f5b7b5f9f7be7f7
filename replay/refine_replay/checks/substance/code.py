"""A text's code without its comments and layout: the words, and the runs of three that are compared."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import cache, cached_property
from itertools import accumulate, compress
from math import fsum
from typing import TypeAlias

from refine_replay.checks.languages import language_of
from refine_replay.syntax.caching import recent

# The hash of three words in a row. It is never stored, and 64 bits make a clash too rare to matter.
Triple: TypeAlias = int

_QUOTED = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_TEMPLATE = r"`(?:[^`\\]++|\\.)*+`"
_BLOCK = r"/\*.*?(?:\*/|\Z)"
_LONG_STRING = r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)'''
_DOCSTRING_START = r"""[ \t]*+[rRuU]?(?:\"\"\"|''')"""

# For each way of writing comments: the code up to the next comment, and that comment.
_SYNTAX = {
    "script": (
        rf"""[^"'`/\\]++|{_QUOTED}|{_TEMPLATE}|\\.|(?<=:)//(?=\w)|/(?![/*])|["'`\\]""",
        rf"//[^\n]*+|{_BLOCK}",
    ),
    "style": (rf"""[^"'/\\]++|{_QUOTED}|\\.|/(?!\*)|["'\\]""", _BLOCK),
    "python": (
        rf"""[^"'#\\\n]++|(?:\n(?!{_DOCSTRING_START}))|(?<=[(\[,=+\\])\n|{_LONG_STRING}|{_QUOTED}|\\.|["'\\]""",
        rf"#[^\n]*+|\n[ \t]*+[rRuU]?(?:{_LONG_STRING})",
    ),
    "hash": (rf"""[^"'#\\]++|{_QUOTED}|\\.|(?<=\S)#|["'\\]""", r"#[^\n]*+"),
    "sql": (rf"""[^"'/\\-]++|{_QUOTED}|\\.|/(?!\*)|-(?!-)|["'\\]""", rf"--[^\n]*+|{_BLOCK}"),
}
_SYNTAX_BY_EXTENSION = {
    **dict.fromkeys(["vue", "svelte", "astro", "svg", "xml"], "markup"),
    **dict.fromkeys(["sh", "yml", "yaml", "toml", "rb"], "hash"),
    **dict.fromkeys(["mts", "cts", "scss", "less", "go", "rs", "java", "kt", "swift", "dart"], "script"),
    **dict.fromkeys(["c", "h", "cpp", "cs", "php", "sol", "prisma"], "script"),
    "sql": "sql",
}
_SYNTAX_BY_LANGUAGE = {"html": "markup", "css": "style", "python": "python", "json": None}
_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|(<(script|style)\b[^<>]*+>)(.*?)(?=</\2|\Z)", re.S | re.I)
_WORDS_AND_LINES = bytes(c if c > 127 or chr(c).isalnum() or chr(c) in "_$\n" else 32 for c in range(256))
# Formatters add and drop quotes, commas, semicolons and parentheses, so those are no part of a skeleton.
_NOT_SKELETON = bytes(c for c in range(256) if chr(c) not in "{}[]<>=+-*/%&|!?:.")
_IMPORT = re.compile(r"""import(?<![\w.$]import)\s[\w\s{},*$]{0,2000}+["'][^"'\n]*+["']""")

# Written code has more distinct runs than this for each word; near copies of one block have fewer.
_REPETITIVE = 0.55

_TOP_DECLARATION = r"\n(?=[a-z])(?:export |default |async )*+(?:function|const|let|var|class) ++([\w$]++)"
# One pattern each, since a search that starts with fixed text is many times faster.
_DECLARATIONS = [
    rf"{start}\s++([\w$]++){end}"
    for start, end in [
        ("function", r"\s*+[(<]"),
        ("def", r"\s*+\("),
        ("class", r"\s*+(?:[{(:]|extends)"),
        ("\n(?:export )?const", ""),
    ]
]


def comment_syntax(field: str) -> str | None:
    """None for prose and data, which have no comments."""
    if language := language_of(field):
        return _SYNTAX_BY_LANGUAGE.get(language, "script")
    return _SYNTAX_BY_EXTENSION.get(field.rpartition(".")[2].lower())


@recent(characters=4 << 20)
def without_comments(syntax: str | None, text: str) -> str:
    """Every line keeps its number."""
    if syntax is None:
        return text
    if syntax == "markup":
        return _MARKUP.sub(_markup_part, text)
    return _stripped(syntax, text)


def _stripped(syntax: str, text: str) -> str:
    # The line break in front lets a docstring on the first line be found like any other.
    parts = _splitter(syntax).findall(f"\n{text}")
    return "".join([code + ("\n" * comment.count("\n") or " ") for code, comment in parts])[1:].rstrip(" ")


def code_of(field: str, text: str) -> str:
    return without_comments(comment_syntax(field), text)


def words_of(code: str) -> list[bytes]:
    return code.encode("utf-8", "replace").translate(_WORDS_AND_LINES).split()


def triples_of(words: Sequence[bytes | None]) -> Iterable[Triple]:
    return map(hash, zip(words, words[1:], words[2:], strict=False))


def skeleton_of(code: str) -> bytes:
    """The operators and brackets alone, which no renaming changes."""
    return code.encode("utf-8", "replace").translate(None, _NOT_SKELETON)


def without_strings(code: str) -> str:
    return re.sub(_QUOTED, "", code)


def largest_first(names: tuple[str, ...], script: str) -> tuple[str, ...]:
    """A name's block is taken to run up to the next declaration that starts a line; nested ones come last."""
    if len(names) < 2:
        return names
    heads = list(re.finditer(_TOP_DECLARATION, f"\n{script}"))
    ends = [head.start() for head in heads[1:]] + [len(script)]
    sizes = {head[1]: end - head.start() for head, end in zip(heads, ends, strict=False)}
    return tuple(sorted(names, key=lambda name: -sizes.get(name, 0)))


class Code:
    """One field's code. Imports are left out, since every move rewrites them."""

    def __init__(self, field: str, text: str) -> None:
        self.text = _IMPORT.sub(lambda found: "\n" * found[0].count("\n"), code_of(field, text))
        self.words = words_of(self.text)

    @cached_property
    def in_order(self) -> list[Triple]:
        """The triple that starts at each word."""
        return list(triples_of(self.words))

    @cached_property
    def triples(self) -> set[Triple]:
        return set(self.in_order)

    @cached_property
    def counts(self) -> Counter[Triple]:
        return Counter(self.in_order)

    @property
    def is_repetitive(self) -> bool:
        return len(self.triples) < _REPETITIVE * len(self.words)

    @property
    def amount(self) -> float:
        """How much code this is, in distinct runs. Near copies are more than what tells them apart."""
        return max(len(self.triples), _REPETITIVE * len(self.words))

    def share_of(self, some: Set[Triple]) -> float:
        """Among near copies, what they all say weighs little, so that one survivor does not stand for all."""
        if not some:
            return 0.0
        if not self.is_repetitive:
            return len(some) / len(self.triples)
        counts = self.counts
        return fsum([1 / counts[one] for one in some]) / self._weight

    @cached_property
    def _weight(self) -> float:
        return fsum([1 / count for count in self.counts.values()])

    @cached_property
    def declared(self) -> set[str]:
        """The names of functions and classes, and of constants at the top level."""
        return {name for pattern in _DECLARATIONS for name in re.findall(pattern, f"\n{self.text}")}

    @cached_property
    def vocabulary(self) -> set[bytes]:
        return set(self.words)

    def words_in(self, some: Set[Triple]) -> set[bytes]:
        chosen = list(map(some.__contains__, self.in_order))
        return set[bytes]().union(*(compress(self.words[place:], chosen) for place in range(3)))

    def line_of_word(self, index: int) -> int:
        lines = self.text.encode("utf-8", "replace").translate(_WORDS_AND_LINES).split(b"\n")
        totals = enumerate(accumulate(map(len, map(bytes.split, lines))), 1)
        return next((number for number, total in totals if total > index), 1)


@cache
def _splitter(syntax: str) -> re.Pattern[str]:
    code, comment = _SYNTAX[syntax]
    return re.compile(rf"((?:{code})*+)({comment}|\Z)", re.S)


def _markup_part(part: re.Match[str]) -> str:
    if not part[1]:
        return "\n" * part[0].count("\n") or " "
    return part[1] + _stripped("style" if part[2].lower() == "style" else "script", part[3])
