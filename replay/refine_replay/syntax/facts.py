"""What is known of one text. Each kind of fact is read when it is first asked for, and once."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar, cast

from refine_replay.syntax.caching import ABSENT, TextCache
from refine_replay.syntax.languages import Language, language_of
from refine_replay.syntax.outline import Declaration, Outline, read_outline
from refine_replay.syntax.statements import Passage, Span, Statement

T = TypeVar("T")

_known = TextCache(4_000_000)


class Facts:
    """Plain data, with offsets in characters of `text`. A text with no grammar has only its lines."""

    def __init__(self, language: Language | None, text: str, place: str) -> None:
        self.language, self.text, self._place = language, text, place
        self._derived: dict[Any, Any] = {}

    @property
    def has_grammar(self) -> bool:
        return bool(self.language and self.language.grammar)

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
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])

    def outline(self, within: Span | None = None) -> Outline:
        """Of the top-level statements that a span touches, or of all."""
        whole = Outline([], [], [], [], [], [])
        for at, part in self.read(read_outline, within):
            whole.declarations.extend(
                Declaration(name, kind, owner, _moved(span, at), body and _moved(body, at))
                for name, kind, owner, span, body in part.declarations
            )
            for spans, more in zip(whole[1:5], part[1:5], strict=True):
                spans.extend([Span(start + at, end + at) for start, end in more])
        if len(self.passages) > 1:
            whole.declarations.sort(key=lambda found: found.span.start)
            for spans in whole[1:5]:
                spans.sort()
        return whole

    @cached_property
    def _outline(self) -> Outline:
        return self.outline()

    @property
    def declarations(self) -> list[Declaration]:
        return self._outline.declarations

    @property
    def comments(self) -> list[Span]:
        return self._outline.comments

    @property
    def strings(self) -> list[Span]:
        """With their quotes. A template's span holds the code inside it too."""
        return self._outline.strings

    @property
    def prose(self) -> list[Span]:
        """The text between the tags of a page or of JSX."""
        return self._outline.prose

    @cached_property
    def code(self) -> str:
        """The text with blanks in place of its comments and imports. Offsets stay as they are."""
        blanks = [
            (at + start, at + end)
            for at, outline in self.read(read_outline)
            for start, end in (*outline.comments, *outline.imports)
        ]
        return blanked(self.text, blanks)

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
    if (facts := _known.get(key)) is ABSENT:
        _known.put(key, facts := Facts(language, text, field), len(text))
    return cast(Facts, facts)


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with spaces in place of these spans, which may overlap."""
    kept, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            kept += [text[done:start], " " * (end - max(start, done))]
            done = end
    return "".join([*kept, text[done:]])


def _moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)
