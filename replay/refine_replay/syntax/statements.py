"""A text as top-level statements, each of which is read once however many versions hold it."""

from bisect import bisect, bisect_left
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from tree_sitter import Node, QueryCursor

from refine_replay.syntax.caching import ABSENT, TextCache
from refine_replay.syntax.languages import Language
from refine_replay.syntax.trees import parse, query_of

T = TypeVar("T")

# The passage last seen at each place, from which the next one there is likely to differ little.
_latest = TextCache(4_000_000)


class Span(NamedTuple):
    """Offsets in characters."""

    start: int
    end: int

    def touches(self, others: list["Span"]) -> bool:
        return any(start <= self.end and self.start <= end for start, end in others)


class Statement:
    """What a reader is given: one top-level node. The offsets that it gives count from that node's start."""

    __slots__ = ("_start", "language", "node", "text")

    def __init__(self, language: Language, node: Node, text: str) -> None:
        self.language, self.node, self.text, self._start = language, node, text, node.start_byte

    def span(self, node: Node) -> Span:
        return Span(node.start_byte - self._start, node.end_byte - self._start)

    def text_of(self, node: Node) -> str:
        return self.text[node.start_byte - self._start : node.end_byte - self._start]

    def matches(self, topic: str = "") -> list[tuple[int, dict[str, list[Node]]]]:
        """Each match of the topic's query, with the number of its pattern."""
        query = query_of(self.language, topic)
        return QueryCursor(query).matches(self.node) if query else []

    def captures(self, topic: str = "") -> dict[str, list[Node]]:
        """The nodes under each capture's name, in no set order."""
        query = query_of(self.language, topic)
        return QueryCursor(query).captures(self.node) if query else {}


class Passage:
    """A text in one language: a whole file, or a script or style sheet inside a page. It holds no tree."""

    def __init__(self, language: Language, text: str, place: object) -> None:
        """`place` names where the text stands, such as its field. It changes only how long reading takes."""
        self.language, self.text = language, text
        last = _latest.get((place, language.name))
        tree = parse(language, text, None if last is ABSENT else last.text)
        self.gave_up = tree is None
        self.has_error = tree is None or tree.root_node.has_error
        nodes = self._statements_in(tree and tree.root_node)
        self.starts = [node.start_byte for node in nodes]
        self.ends = [node.end_byte for node in nodes]
        self.statements = [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        earlier = {} if last is ABSENT else last._shared
        # What each reader made of each statement. Beside an error, the same text may parse in another way.
        self._shared: dict[tuple[int, str], dict[Any, Any]] = {}
        self._readings: list[dict[Any, Any]] = []
        for node, statement in zip(nodes, self.statements, strict=True):
            key = node.kind_id, statement
            self._readings.append(
                {} if node.has_error else self._shared.setdefault(key, earlier.get(key, {}))
            )
        _latest.put((place, language.name), self, len(text))

    def read(self, reader: Callable[[Statement], T], within: Span | None = None) -> Iterator[tuple[int, T]]:
        """Each statement's offset, and what `reader` makes of it. `within` narrows it to those that it touches."""
        nodes = None
        first = bisect_left(self.ends, within.start) if within else 0
        for index in range(first, bisect(self.starts, within.end) if within else len(self.starts)):
            if reader not in (known := self._readings[index]):
                if not (nodes := nodes or self._statements_in(self.root())):
                    return
                known[reader] = reader(Statement(self.language, nodes[index], self.statements[index]))
            yield self.starts[index], known[reader]

    def root(self) -> Node | None:
        tree = None if self.gave_up else parse(self.language, self.text)
        return tree.root_node if tree else None

    def _statements_in(self, root: Node | None) -> list[Node]:
        return [] if root is None else [root] if self.language.is_flat else root.children
