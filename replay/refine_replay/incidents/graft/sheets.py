"""One text as a graft reads it: its lines, its chunks, and the words of each."""

from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import accumulate, pairwise

from refine_replay.checks.loss.words import Run, runs_of, words_of
from refine_replay.syntax.chunks import Chunk, chunks_of, lines_of, name_uses_of
from refine_replay.syntax.facts import Facts, blanked, facts_of


class Sheet:
    def __init__(self, field: str, text: str) -> None:
        self.field, self.text = field, text
        self.facts: Facts = facts_of(field, text)
        self.lines = lines_of(self.facts)
        self._traits: dict[Chunk, frozenset[int]] = {}

    @cached_property
    def whole(self) -> Chunk:
        return chunks_of(self.facts)

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line, and of the end."""
        return [0, *accumulate(map(len, self.lines))]

    @cached_property
    def code(self) -> list[str]:
        """The lines with blanks in place of their comments."""
        code = blanked(self.text, self.facts.comments)
        return [code[start:end] for start, end in pairwise(self.starts)]

    @cached_property
    def bare_lines(self) -> list[str]:
        return [line.strip() for line in self.lines]

    @cached_property
    def line_counts(self) -> Counter[str]:
        return Counter(self.bare_lines)

    @cached_property
    def trait_counts(self) -> Counter[int]:
        return Counter(_traits(self.words(self.whole)))

    @cached_property
    def lone_components(self) -> dict[Chunk, str]:
        """The elements whose capitalised tag the text has only once, each with that tag."""
        starts = {one: self.bare_lines[one.start] for one in self.whole.descendants() if one.is_markup}
        tags = {
            one: words_of(line)[0].decode()
            for one, line in starts.items()
            if line[:1] == "<" and line[1:2].isupper()
        }
        counts = Counter(tags.values())
        return {one: tag for one, tag in tags.items() if counts[tag] == 1}

    @cached_property
    def all_names(self) -> set[str]:
        return self.names(0, len(self.lines))

    @cached_property
    def _words(self) -> list[list[bytes]]:
        return [words_of(line) for line in self.code]

    def text_of(self, chunk: Chunk) -> str:
        return "".join(self.lines[chunk.start : chunk.end])

    def words(self, chunk: Chunk) -> list[bytes]:
        return [word for line in self._words[chunk.start : chunk.end] for word in line]

    def own_words(self, chunk: Chunk) -> list[bytes]:
        return [word for line in chunk.own_lines() for word in self._words[line]]

    def size(self, *chunks: Chunk) -> int:
        """In words of code."""
        return sum(sum(map(len, self._words[chunk.start : chunk.end])) for chunk in chunks)

    def runs(self, chunk: Chunk) -> set[Run]:
        return set(runs_of(self.words(chunk)))

    def traits(self, chunk: Chunk) -> frozenset[int]:
        """Its words and its pairs of words, by which even one line is recognised."""
        if chunk not in self._traits:
            self._traits[chunk] = frozenset(_traits(self.words(chunk)))
        return self._traits[chunk]

    def names(self, start: int, end: int) -> set[str]:
        """Those that the code on these lines speaks of."""
        found = name_uses_of(self.facts)
        return {name for _, name in found[bisect_left(found, (start, "")) : bisect_left(found, (end, ""))]}

    def indent(self, line: int) -> str:
        return self.lines[line][: len(self.lines[line]) - len(self.lines[line].lstrip(" \t"))]

    def blanks(self, line: int, step: int) -> int:
        """How many blank lines there are from this one on, upwards or downwards."""
        count = 0
        while 0 <= line + count * step < len(self.lines) and not self.bare_lines[line + count * step]:
            count += 1
        return count

    def title(self, chunk: Chunk) -> str:
        """Its name or key, or else how it starts."""
        if names := chunk.binds or [label for label in chunk.labels if label not in ("return", "default")]:
            return names[0]
        line = self.bare_lines[chunk.start]
        return line if len(line) <= 60 else f"{line[:59]}…"


def is_telling(line: str) -> bool:
    """Whether a line says enough to be known again."""
    return sum(map(str.isalnum, line)) > 8


def _traits(words: list[bytes]) -> list[int]:
    return [*map(hash, words), *map(hash, pairwise(words))]
