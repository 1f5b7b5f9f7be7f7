"""The one reader of every language's query file: declarations, comments, strings and embedded code.

A pattern captures a whole node under a kind of `Kind`, with its `@name` and its `@body`, or the `@head` that the body
follows, or the `@end` of an empty one. Of two patterns that capture the same declaration, the earlier wins. Other
captures stand alone: `@comment`, `@string`, `@prose` (a page's own text), `@import`, and `@embedded` code with the tag
that it is `@in`.
"""

from collections import defaultdict
from typing import Literal, NamedTuple, TypeAlias, get_args

from tree_sitter import Node

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.languages import BY_SUFFIX, Language
from refine_replay.syntax.statements import Span, Statement

Kind: TypeAlias = Literal["function", "class", "value", "rule", "element"]
Mark: TypeAlias = Literal["comment", "string", "prose", "import"]

_KINDS: tuple[Kind, ...] = get_args(Kind)
_MARKS: tuple[Mark, ...] = get_args(Mark)
_LONGEST_NAME = 60
# Each level holds the text of those inside it, so depth is bounded to keep work on declarations linear.
_DEEPEST = 8
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel")
_SETTING = lazy_pattern(r"""\s(lang|type)\s*=\s*["']?([^"'\s>]*)""")


class Declaration(NamedTuple):
    """`owner` is the path of names around it, empty at the top. `body` is None where it has none."""

    name: str
    kind: Kind
    owner: tuple[str, ...]
    span: Span
    body: Span | None

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.owner, self.name)

    @property
    def title(self) -> str:
        is_member = self.owner and self.kind not in ("element", "rule")
        return f"{self.owner[-1]}.{self.name}" if is_member else self.name


class Outline(NamedTuple):
    """All in the order of the text, a declaration before those inside it."""

    declarations: list[Declaration]
    marks: dict[Mark, list[tuple[int, int]]]
    embedded: list[tuple[Span, Language]]


def read_outline(statement: Statement) -> Outline:
    spans = defaultdict[str, set[tuple[int, int]]](set)
    named: dict[Span, tuple[int, Declaration]] = {}
    embedded, zero = [], statement.node.start_byte
    for pattern, captured in statement.matches():
        if names := captured.get("name"):
            at = statement.span(captured.get("head", names)[0])
            if at not in named or pattern < named[at][0]:
                named[at] = pattern, _declaration(statement, captured)
        elif "embedded" in captured:
            if language := _embedded_language(statement.text_of(captured["in"][0])):
                embedded.append((statement.span(captured["embedded"][0]), language))
        else:
            for mark, nodes in captured.items():
                spans[mark].add((nodes[0].start_byte - zero, nodes[0].end_byte - zero))
    marks = {mark: sorted(spans.get(mark, ())) for mark in _MARKS}
    if marks["comment"]:  # Swift's grammar finds a comment in the string "/* this */".
        quoted = {start + 1 for start, _ in marks["string"]}
        marks["comment"] = [span for span in marks["comment"] if span[0] not in quoted]
    return Outline(_nested([found for _, found in named.values()]), marks, embedded)


def _declaration(statement: Statement, captured: dict[str, list[Node]]) -> Declaration:
    kind = next(kind for kind in _KINDS if kind in captured)
    span = statement.span(captured[kind][0])
    name = " ".join(statement.text_of(part)[: 4 * _LONGEST_NAME] for part in captured["name"])
    if kind == "element":
        name = f"#{name}" if "_id" in captured else f"<{name}>"
    body = statement.span(captured["body"][0]) if "body" in captured else None
    span = Span(span.start, max(span.end, body.end if body else 0))
    if "head" in captured:
        body = Span(statement.span(captured["head"][0]).end, span.end)
    if "end" in captured:
        body = Span(end := statement.span(captured["end"][0]).start, end)
    return Declaration(" ".join(name.split())[:_LONGEST_NAME], kind, (), span, body)


def _nested(declarations: list[Declaration]) -> list[Declaration]:
    """Gives each its owner. A function's local variables are no part of an outline."""
    nested: list[Declaration] = []
    around: list[Declaration] = []
    for found in sorted(declarations, key=lambda found: (found.span.start, -found.span.end)):
        while around and around[-1].span.end <= found.span.start:
            around.pop()
        is_local = found.kind == "value" and around and around[-1].kind != "class"
        if not is_local and len(around) < _DEEPEST:
            around.append(found._replace(owner=around[-1].path) if around else found)
            nested.append(around[-1])
    return nested


def _embedded_language(tag: str) -> Language | None:
    settings = dict(_SETTING.findall(tag := tag.lower()))
    if tag.startswith("<style"):
        return BY_SUFFIX.get(settings.get("lang", "css"))
    return BY_SUFFIX.get(settings.get("lang", "js")) if settings.get("type", "") in _SCRIPT_TYPES else None
