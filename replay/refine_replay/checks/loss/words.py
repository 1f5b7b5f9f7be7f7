"""A text's code as words, and as the runs of three words by which it is recognised elsewhere."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from itertools import compress
from math import fsum
from typing import TypeAlias

from refine_replay.checks.thresholds import LONGEST_LITERAL
from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts, blanked
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.statements import Span

# The hash of three words in a row. It is never stored, and 64 bits make a clash too rare to matter.
Run: TypeAlias = int

_WORD_BYTES = bytes(c if c > 127 or chr(c).isalnum() or chr(c) in "_$" else 32 for c in range(256))
# Formatters add and drop quotes, commas, semicolons and parentheses, so those are no part of a skeleton.
_NOT_SKELETON = bytes(c for c in range(256) if chr(c) not in "{}[]<>=+-*/%&|!?:.")
_TERM = lazy_pattern(rb"(?:[A-Z]?[a-z\x80-\xff]++|[A-Z]++(?![a-z]))[0-9]*+")


def words_of(code: str) -> list[bytes]:
    return code.encode("utf-8", "replace").translate(_WORD_BYTES).split()


def runs_of(words: Sequence[bytes]) -> Iterable[Run]:
    return map(hash, zip(words, words[1:], words[2:], strict=False))


def terms_of(words: Iterable[bytes]) -> set[bytes]:
    """What the words speak of: `saveBooking2` gives `save` and `booking2`, since look-alikes differ by number."""
    return set(b" ".join(_TERM.findall(b" ".join(set(words)))).lower().split())


class Code:
    """One field, less its comments and its imports, which every move rewrites."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    @cached_property
    def text(self) -> str:
        """A very long string on one line is data, such as a picture, and is left out too."""
        code = self.facts.code
        long = self.facts.marked("string", longer_than=LONGEST_LITERAL)
        return blanked(code, [span for span in long if code.find("\n", *span) < 0])

    @cached_property
    def bare(self) -> str:
        """The code without what it says: strings and prose are blanked."""
        return blanked(self.facts.code, [*self.facts.strings, *self.facts.prose])

    @property
    def size(self) -> int:
        """In characters, comments aside."""
        return len(self.facts.text) - sum(end - start for start, end in self.facts.comments)

    @cached_property
    def words(self) -> list[bytes]:
        return words_of(self.text)

    @cached_property
    def in_order(self) -> list[Run]:
        return list(runs_of(self.words))

    @cached_property
    def runs(self) -> Counter[Run]:
        return Counter(self.in_order)

    def share_of(self, some: Set[Run]) -> float:
        """What near copies all say weighs little, so that one survivor does not stand for them all."""
        counts = self.runs
        return fsum([1 / counts[run] for run in some]) / self._weight if some else 0.0

    @cached_property
    def _weight(self) -> float:
        return fsum([1 / count for count in self.runs.values()])

    def words_in(self, span: Span) -> list[bytes]:
        return words_of(self.text[span.start : span.end])

    def runs_in(self, span: Span) -> set[Run]:
        return set(runs_of(self.words_in(span)))

    def words_among(self, some: Set[Run]) -> set[bytes]:
        chosen = list(map(some.__contains__, self.in_order))
        return set[bytes]().union(*(compress(self.words[place:], chosen) for place in range(3)))

    def skeleton(self, span: Span) -> bytes:
        """The operators and brackets alone, which no renaming or rewording changes."""
        return self.bare[span.start : span.end].encode("utf-8", "replace").translate(None, _NOT_SKELETON)

    @cached_property
    def whole(self) -> Declaration:
        return Declaration("(whole field)", "value", (), Span(0, len(self.text)), None)

    @cached_property
    def named(self) -> dict[tuple[tuple[str, ...], int], Declaration]:
        """Each declaration under its path and, since overloads share one, its number among those of that path."""
        seen = Counter[tuple[str, ...]]()
        named = {}
        for found in self.facts.declarations:
            named[found.path, seen[found.path]] = found
            seen[found.path] += 1
        return named

    @cached_property
    def first_named(self) -> dict[str, Declaration]:
        return {found.name: found for found in reversed(self.facts.declarations)}

    def offset_of_word(self, index: int) -> int:
        encoded = self.text.encode("utf-8", "replace")
        rest = encoded.translate(_WORD_BYTES).split(None, index)[-1:]
        return len(encoded[: len(encoded) - len(b"".join(rest))].decode("utf-8", "replace"))
