"""What is known of one text. Each kind of fact is read when it is first asked for, and once."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from refine_replay.syntax.caching import ABSENT, TextCache
from refine_replay.syntax.languages import Language, language_of
from refine_replay.syntax.outline import Declaration, Mark, read_outline
from refine_replay.syntax.statements import Passage, Span, Statement

T = TypeVar("T")

_known = TextCache(4_000_000)


class Facts:
    """Plain data, with offsets in characters of `text`. A text with no grammar has only its lines."""

    def __init__(self, language: Language | None, text: str, place: str) -> None:
        self.language, self.text, self._place = language, text, place
        self.family, self.has_grammar = (language.family, bool(language.grammar)) if language else ("", False)
        self._derived: dict[Any, Any] = {}

    @property
    def has_error(self) -> bool:
        """Whether the grammar rejects any of it, rightly or not."""
        return any(passage.has_error for _, passage in self.passages)

    @cached_property
    def passages(self) -> list[tuple[int, Passage]]:
        """The whole text and then any code embedded in it, each with its offset."""
        if not (self.language and self.has_grammar):
            return []
        passages = [(0, whole := Passage(self.language, self.text, self._place))]
        for at, outline in whole.read(read_outline) if self.language.embeds else ():
            for (start, end), language in outline.embedded:
                inner = Passage(language, self.text[at + start : at + end], (self._place, len(passages)))
                passages.append((at + start, inner))
        return passages

    def read(self, reader: Callable[[Statement], T], within: Span | None = None) -> Iterator[tuple[int, T]]:
        """For the readers of this package: each statement's offset, and what `reader` makes of it."""
        for at, passage in self.passages:
            for start, found in passage.read(reader, within and Span(within.start - at, within.end - at)):
                yield at + start, found

    def derived(self, compute: Callable[["Facts"], T]) -> T:
        """`compute(facts)`, worked out once for this text."""
        found: T = self._derived.get(compute, ABSENT)
        if found is ABSENT:
            found = self._derived[compute] = compute(self)
        return found

    def declarations_in(self, within: Span | None) -> list[Declaration]:
        """Those that a span touches, or all."""
        found = [
            Declaration(name, kind, owner, _moved(span, at), body and _moved(body, at))
            for at, part in self.read(read_outline, within)
            for name, kind, owner, span, body in part.declarations
            if not within or (at + span.start <= within.end and within.start <= at + span.end)
        ]
        return sorted(found, key=lambda one: one.span.start) if len(self.passages) > 1 else found

    def marked(self, mark: Mark, within: Span | None = None, longer_than: int = -1) -> list[Span]:
        """In the top-level statements that a span touches, or in all."""
        return sorted(
            Span(at + start, at + end)
            for at, part in self.read(read_outline, within)
            for start, end in part.marks[mark]
            if end - start > longer_than
        )

    @cached_property
    def declarations(self) -> list[Declaration]:
        return self.declarations_in(None)

    @cached_property
    def comments(self) -> list[Span]:
        return self.marked("comment")

    @cached_property
    def strings(self) -> list[Span]:
        """With their quotes. A template's span holds the code inside it too."""
        return self.marked("string")

    @cached_property
    def prose(self) -> list[Span]:
        """The text between the tags of a page or of JSX."""
        return self.marked("prose")

    @cached_property
    def imports(self) -> list[Span]:
        return self.marked("import")

    @cached_property
    def code(self) -> str:
        """The text with blanks in place of its comments and imports. Offsets stay as they are."""
        return blanked(self.text, [*self.comments, *self.imports])

    def holds(self, words: tuple[str, ...]) -> bool:
        """Whether any of these stands anywhere in the text."""
        if words not in self._derived:
            self._derived[words] = any(map(self.text.__contains__, words))
        return bool(self._derived[words])

    def text_in(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def line_at(self, offset: int) -> int:
        return bisect(self._line_starts, offset) + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [found.end() for found in re.finditer("\n", self.text)]


def facts_of(field: str, text: str) -> Facts:
    """Kept by the text, so that versions and files that share one share its facts."""
    language = language_of(field)
    key = language and language.name, text
    facts: Facts = _known.get(key)
    if facts is ABSENT:
        _known.put(key, facts := Facts(language, text, field), len(text))
    return facts


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with spaces in place of these spans, which may overlap."""
    kept, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            kept += [text[done:start], " " * (end - max(start, done))]
            done = end
    return "".join([*kept, text[done:]])


def outermost(spans: Iterable[tuple[int, int]]) -> list[int]:
    """Their starts and ends in turn, so that an offset is inside if an odd number of them are not past it."""
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += start, end
    return edges


def _moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)
