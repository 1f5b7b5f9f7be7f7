"""What redaction keeps: the words of the languages and platforms, and those that the checks look for."""

import builtins
import keyword
import pkgutil
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib import import_module, resources

from refine_replay import checks
from refine_replay.checks.findings.dependency_pairs import PAIRS
from refine_replay.checks.substance import placeholders
from refine_replay.checks.substance.dangling.glance import known_globals
from refine_replay.curation.pseudonyms import folded

# These are kept inside a longer name too, where the checks read them: `useCart` becomes `useXkqz`.
AFFIXES = frozenset(["use", "on", "set", "handle", "submit", "id", "0", "1"])

_WORD = re.compile(r"[A-Za-z_$]\w*", re.ASCII)
_REGEX_SYNTAX = re.compile(r"\\[A-Za-z]|\[[^]]*]|\(\?P?<\w+>")
_EITHER_CASE = re.compile(r"\[([a-z])\1]", re.IGNORECASE)
_SENTENCE = re.compile(r"[A-Za-z]{2,},? [A-Za-z]+,? [A-Za-z]{2,}")
_REMARK = re.compile(r'(?://|/?\*|#(?![!-~])|--|\.\.\.|…|""")[^\n]{1,200}')
_PAIRED = "|".join(re.escape(name) for pair in PAIRS for name in (pair.package, pair.partner))
_PAIR_VERSION = re.compile(rf"""(?i)\b(?:{_PAIRED})(?:\[\w{{1,20}}])? ?[=<>~]([=<>~^!,." 0-9]{{1,30}})""")


@cache
def kept_words() -> frozenset[str]:
    """In lower case. A word is kept in any case, but only where it stands whole."""
    listed = resources.files(__package__).joinpath("keywords.txt").read_text(encoding="utf-8")
    python = [*keyword.kwlist, *dir(builtins), *sys.stdlib_module_names]
    words = [*re.sub("#.*", "", listed).split(), *python, *known_globals(), *_words_of_checks()]
    return frozenset(word.lower() for word in words)


def _words_of_checks() -> Iterator[str]:
    """Read from the checks' own constants, so that redaction follows whenever a check learns a name."""
    for found in pkgutil.walk_packages(checks.__path__, f"{checks.__name__}."):
        if found.name != placeholders.__name__:
            for name, constant in vars(import_module(found.name)).items():
                if name.isupper():
                    yield from _words_in(constant)


def _words_in(constant: object) -> Iterator[str]:
    if isinstance(constant, re.Pattern):
        constant = constant.pattern
    if isinstance(constant, str) and ("|" in constant or not _SENTENCE.search(constant)):
        yield from _WORD.findall(_REGEX_SYNTAX.sub(" ", _EITHER_CASE.sub(r"\1", constant)))
    elif isinstance(constant, Mapping):
        yield from _words_in(tuple(constant.items()))
    elif isinstance(constant, tuple | list | set | frozenset):
        for item in constant:
            yield from _words_in(item)


def kept_spans(text: str) -> Iterator[tuple[int, int]]:
    """The stretches of a text that stay because of where they stand, in order and apart."""
    done = 0
    for start, end in sorted(
        [*_placeholder_spans(text), *(pin.span(1) for pin in _PAIR_VERSION.finditer(text))]
    ):
        if start >= done:
            yield start, (done := end)


def _placeholder_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a comment says "rest unchanged" or the like, less any words of the customer's within the phrase."""
    for remark in _REMARK.finditer(text):
        for phrase in placeholders._placeholder().finditer(folded(remark[0])):
            start = remark.start() + phrase.start()
            yield from ((start + first, start + last) for first, last in _fixed_parts(phrase[0]))


@lru_cache(maxsize=256)
def _fixed_parts(phrase: str) -> list[tuple[int, int]]:
    """A letter belongs to the phrase if the phrase is no longer one without it."""
    matches = placeholders._placeholder().fullmatch
    fixed = "".join(
        "x" if letter.strip(".…") and not matches(f"{phrase[:at]}q{phrase[at + 1 :]}") else " "
        for at, letter in enumerate(phrase)
    )
    return [run.span() for run in re.finditer("x+", fixed)]


def every_kept_word() -> list[str]:
    return sorted(kept_words() | AFFIXES)
