"""A text as nested runs of whole lines, each of which can be put in or taken out without unbalancing the rest.

A chunk is a statement, an element, a member or an entry, with whatever shares its lines. Those inside it stand in
groups, between lines of its own such as `} else {`. A text with no grammar is nested by its indentation.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.facts import Facts, blanked
from refine_replay.syntax.modules import exports_of
from refine_replay.syntax.names import names_in

_DEEPEST = 120
# These have no lines of their own: what they hold belongs to the node around them.
_BARE_LISTS = ("block", "body_statement", "statement_list", "statements", "then", "raw_text")
_EDGES = (*"()[]{}", "jsx_opening_element", "jsx_closing_element", "start_tag", "end_tag", ">", "/>", "end")
# A node of such a type holds a fixed number of parts, so nothing can be put beside one of them.
_FIXED = lazy_pattern(
    "expression|operator|argument|pair|declarator|assignment|definition|clause|^arrow_function"
)
_MARKUP = ("jsx_element", "jsx_self_closing_element", "jsx_expression", "jsx_text", "element", "text")
_NAMED_BY_FIRST_PART = ("jsx_attribute", "attribute", "rule_set")
_MEMBER_NAMES = ("property_identifier", "field_identifier")
_KEY = lazy_pattern(r"""\s*+(?:export\s++)?["']?([\w@$./-]++)["']?\s*+(?:=|:(?!/))""")


@dataclass(eq=False, slots=True)
class Chunk:
    """Lines `start` to `end`, from 0 and without the last. `holder` is the kind of list or node that it stands in.

    `labels` tell it from the others of its group: its name, its key, or that it is the `return`. Code can refer to
    those that it `binds`.
    """

    start: int
    end: int
    kind: str = ""
    holder: str = ""
    labels: tuple[str, ...] = ()
    binds: tuple[str, ...] = ()
    is_import: bool = False
    groups: list["Group"] = field(default_factory=list)
    group: "Group | None" = None

    @property
    def children(self) -> list["Chunk"]:
        return [child for group in self.groups for child in group.chunks]

    @property
    def is_markup(self) -> bool:
        return self.kind in _MARKUP

    @property
    def is_comment(self) -> bool:
        return self.kind == "comment"

    @property
    def is_in_a_list(self) -> bool:
        return not _FIXED.search(self.holder)

    def descendants(self) -> Iterator["Chunk"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def ancestors(self) -> Iterator["Chunk"]:
        """From the innermost to the whole text."""
        group = self.group
        while group:
            yield group.owner
            group = group.owner.group

    def own_lines(self) -> list[int]:
        edges = [self.start, *(edge for group in self.groups for edge in (group.start, group.end)), self.end]
        return [
            line for start, end in zip(edges[::2], edges[1::2], strict=True) for line in range(start, end)
        ]


@dataclass(eq=False, slots=True)
class Group:
    """Chunks with only blank lines between them. Its lines include the blank ones at either end."""

    owner: Chunk
    start: int
    end: int
    chunks: list[Chunk]


class NameUse(NamedTuple):
    line: int
    name: str


def lines_of(facts: Facts) -> list[str]:
    """Each with its line break, but for the last."""
    return facts.derived(_lines)


def chunks_of(facts: Facts) -> Chunk:
    """The whole text as one chunk, with exactly one group."""
    return facts.derived(_whole)


def name_uses_of(facts: Facts) -> list[NameUse]:
    """The names that the code speaks of, local or not, in order. A member counts only as one of `this`."""
    return facts.derived(_name_uses)


def _lines(facts: Facts) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", facts.text)


def _whole(facts: Facts) -> Chunk:
    lines = lines_of(facts)
    found = _Reader(facts).chunks if facts.has_grammar else list(_by_indentation(lines))
    whole = Chunk(0, len(lines), "whole")
    around = [whole]
    for chunk in sorted(found, key=lambda chunk: (chunk.start, -chunk.end)):
        while around[-1].end <= chunk.start:
            around.pop()
        owner = around[-1]
        if chunk.end > owner.end or len(around) > _DEEPEST:
            continue
        start, end = chunk.start, chunk.end
        while start > owner.start and not lines[start - 1].strip():
            start -= 1
        while end < owner.end and not lines[end].strip():
            end += 1
        if not owner.groups or (owner is not whole and owner.groups[-1].end < chunk.start):
            owner.groups.append(Group(owner, start, end, []))
        chunk.group = owner.groups[-1]
        chunk.group.chunks.append(chunk)
        chunk.group.end = end
        around.append(chunk)
    whole.groups = whole.groups or [Group(whole, 0, len(lines), [])]
    return whole


def _by_indentation(lines: list[str]) -> Iterator[Chunk]:
    opened: list[tuple[int, Chunk]] = []
    for index, line in enumerate(lines):
        if not (text := line.strip()):
            continue
        depth, closes = len(line) - len(line.lstrip()), text.startswith(("}", "]", ")", "</"))
        while opened and opened[-1][0] >= depth + closes:
            opened.pop()
        if not (closes and opened):
            key = _KEY.match(line)
            opened.append((depth, Chunk(index, index + 1, labels=(key[1],) if key else ())))
            yield opened[-1][1]
        for _, chunk in opened:
            chunk.end = index + 1


class _Part(NamedTuple):
    """A node, less the white space at its ends."""

    node: Node
    start: int
    end: int


class _Reader:
    def __init__(self, facts: Facts) -> None:
        self.chunks: list[Chunk] = []
        self._facts, self._text = facts, facts.text
        self._code = blanked(facts.text, facts.comments)
        self._imports = facts.imports
        self._declared = {facts.line_at(one.span.start) - 1: one for one in reversed(facts.declarations)}
        is_script = facts.language and facts.language.family == "script"
        self._default = (exports_of(facts) or {}).get("default") if is_script else None
        for self._at, passage in facts.passages:
            root = passage.root()
            pending = [(root, True)] if root else []
            while pending:
                pending += self._read(*pending.pop())

    def _read(self, node: Node, is_root: bool) -> Iterator[tuple[Node, bool]]:
        runs = self._runs(node)
        for index, run in enumerate(runs):
            has_lines_of_its_own = not (is_root or node.type in _BARE_LISTS)
            if (index or not has_lines_of_its_own) and self._stands_alone(run):
                self.chunks.append(self._chunk(run, "whole" if is_root else node.type))
            for part in run:
                spans_lines = self._text.find("\n", part.start, part.end) >= 0
                if (spans_lines or part.node.type in _BARE_LISTS) and "string" not in part.node.type:
                    yield part.node, False

    def _runs(self, node: Node) -> list[list[_Part]]:
        """Its children, divided at each line break between them."""
        runs: list[list[_Part]] = []
        for child in node.children:
            text = self._text[(start := self._at + child.start_byte) : self._at + child.end_byte]
            if length := len(text.strip()):
                start += len(text) - len(text.lstrip())
                if not runs or self._text.find("\n", runs[-1][-1].end, start) >= 0:
                    runs.append([])
                runs[-1].append(_Part(child, start, start + length))
        return runs

    def _stands_alone(self, run: list[_Part]) -> bool:
        first, start, end = run[0].node, run[0].start, run[-1].end
        if not first.is_named or any(part.node.type in _EDGES for part in run):
            return False
        if first.type in _BARE_LISTS and self._text[start] != "{":
            return False
        line_end = self._text.find("\n", end)
        before = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        return (
            not before.strip(" \t\ufeff") and not self._code[end : None if line_end < 0 else line_end].strip()
        )

    def _chunk(self, run: list[_Part], holder: str) -> Chunk:
        node, start, end = run[0].node, run[0].start, run[-1].end
        chunk = Chunk(self._facts.line_at(start) - 1, self._facts.line_at(end - 1), node.type, holder)
        if not self._code[start:end].strip(" \t\r\n{}") and self._code[start:end] != self._text[start:end]:
            chunk.kind = "comment"
            return chunk
        nearest = bisect(self._imports, (end - 1, end))
        chunk.is_import = bool(nearest) and (
            self._imports[nearest - 1].start <= start < self._imports[nearest - 1].end
            or (self._imports[nearest - 1].start >= start and "import" in node.type)
        )
        if chunk.is_import:
            return chunk
        keys, names = self._names(node)
        declared = self._declared.get(chunk.start)
        if not (keys or names) and declared and not declared.name.startswith("<"):
            keys, names = ([], [declared.name]) if declared.name.isidentifier() else ([declared.name], [])
        if holder == "whole" and (self._default in names or self._text.startswith("export default", start)):
            keys.append("default")
        chunk.labels, chunk.binds = (*names, *keys), tuple(names)
        return chunk

    def _names(self, node: Node) -> tuple[list[str], list[str]]:
        """The keys that a node stands under, and the names that it binds."""
        kind = node.type
        if kind.startswith("return"):
            return ["return"], []
        if kind in _NAMED_BY_FIRST_PART or (
            kind == "declaration" and node.children[0].type == "property_name"
        ):
            return [" ".join(self._text_of(node.children[0]).split())], []
        if key := node.child_by_field_name("key"):
            return [self._text_of(key).strip("\"'")], []
        if kind in ("shorthand_property_identifier", "property_signature"):
            return [self._text_of(node.child_by_field_name("name") or node)], []
        if kind in (
            "shorthand_property_identifier_pattern",
            "object_assignment_pattern",
            "required_parameter",
        ):
            return [], [self._text_of(name) for name in names_in(node)]
        if kind in _MARKUP or kind.endswith(("_expression", "invocation", "call")):
            return [], []
        if name := node.child_by_field_name(
            "left" if kind in ("assignment", "short_var_declaration") else "name"
        ):
            return [], [self._text_of(one) for one in (names_in(name) if name.child_count else [name])]
        inner = [
            one
            for part in ("declaration", "definition", "declarator")
            for one in node.children_by_field_name(part)
        ]
        if not inner and kind.endswith(("_declaration", "expression_statement")):
            inner = [
                one for one in node.named_children if one.type.endswith(("declarator", "_spec", "assignment"))
            ]
        return [], [name for one in inner for name in self._names(one)[1]]

    def _text_of(self, node: Node) -> str:
        return self._text[self._at + node.start_byte : self._at + node.end_byte]


def _name_uses(facts: Facts) -> list[NameUse]:
    found = []
    for at, passage in facts.passages:
        pending = [root] if (root := passage.root()) else []
        while pending:
            node = pending.pop()
            if node.child_count:
                pending += node.children
            elif node.is_named and ("identifier" in node.type or node.type in ("name", "constant")):
                start = at + node.start_byte
                is_member = node.type in _MEMBER_NAMES or facts.text[start - 1 : start] == "."
                if not is_member or facts.text.endswith(("this.", "self.", "..."), 0, start):
                    found.append(NameUse(facts.line_at(start) - 1, facts.text[start : at + node.end_byte]))
    return sorted(found)
