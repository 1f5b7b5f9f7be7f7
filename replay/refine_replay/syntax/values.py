"""Scripts, Python and pages as values of a few kinds: calls, strings, objects, elements, functions and so on.

A search names words, and only the values that hold one are read, so its cost follows what it finds and not the
size of the file. A value keeps its tree alive: keep what you read from it, and let the value go.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from tree_sitter import Node

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.caching import recent
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.value_kinds import FIRST_CHILD_ONLY, KINDS, ROLES, SKIPPED, SPLICED, ValueKind

SPREAD = "..."

_ESCAPE = lazy_pattern(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.S)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}
# Constants may be made of each other, even in a circle.
_MOST_NAMES_FOLLOWED = 24
# A large script with lines this long is a bundler's output, and has no values.
_LARGE, _MINIFIED_LINE = 50_000, 200
_MOST_WORDS = 120
# Checks look up and down from a value, so depth is bounded to keep their work linear.
_DEEPEST = 120
_WORDED = ("name", "constant", "string", "text")
_DECLARING = ("binding", "function", "class")
_MEMBERS = ("class", "object")


class Value:
    """`role` is what it is to its `parent`: see `value_kinds.py`. `start` and `end` are offsets in the file."""

    def __init__(self, facts: Facts, node: Node, offset: int, role: str, parent: "Value | None") -> None:
        self.facts, self.role, self.parent = facts, role, parent
        self.start, self.end = offset + node.start_byte, offset + node.end_byte
        self._node, self._offset = node, offset
        shaped = node.child_by_field_name("definition") if node.type == "decorated_definition" else node
        self.kind: ValueKind = KINDS.get((shaped or node).type, "other")
        if parent and parent.kind == "element" and node.type == "attribute":  # Python's is a member.
            self.kind = "entry"
        self._root: Value = parent._root if parent else self
        self._depth: int = parent._depth + 1 if parent else 0
        if self._depth > _DEEPEST:
            self.kind = "other"

    @property
    def text(self) -> str:
        return self.facts.text[self.start : self.end]

    @property
    def line(self) -> int:
        """Of a decorated function or class, the line of its name."""
        named = self.one("target") if self._node.type == "decorated_definition" else None
        return self.facts.line_at((named or self).start)

    @property
    def words(self) -> str:
        """The first names, constants and texts in it, with spaces between."""
        leaves = (value for value in islice(self.find(), _MOST_WORDS) if value.kind in _WORDED)
        return " ".join(value.text if value.kind == "text" else value.name for value in leaves)

    @property
    def comments(self) -> str:
        spans = (span for span in self.facts.comments if self.start <= span.start < self.end)
        return " ".join(map(self.facts.text_in, spans))

    @property
    def is_in_template_comment(self) -> bool:
        """Between Jinja's `{#` and `#}`, which the grammar takes for text."""
        return self.facts.text.rfind("{#", 0, self.start) > self.facts.text.rfind("#}", 0, self.start)

    @property
    def is_assigned(self) -> bool:
        return self.role == "target" and self.parent is not None and self.parent.kind == "binding"

    @property
    def has_error(self) -> bool:
        return self._node.has_error

    @cached_property
    def parts(self) -> list["Value"]:
        """The values directly inside, in order. Brackets, blocks, casts and `await` are seen through."""
        is_leaf = self._depth > _DEEPEST or self._node.type == "quoted_attribute_value"
        found, pending = [], [] if is_leaf else _children(self._node, "")
        while pending:
            node, role = pending.pop()
            if node.type in SPLICED:
                pending += _children(node, "" if role == "open_tag" else role or SPLICED[node.type])
            elif role == "definition":
                pending += _children(node, "")
            elif node.type not in SKIPPED:
                found.append(Value(self.facts, node, self._offset, role, self))
        return found

    def all(self, role: str) -> list["Value"]:
        return [part for part in self.parts if part.role == role]

    def one(self, role: str) -> "Value | None":
        return next((part for part in self.parts if part.role == role), None)

    @cached_property
    def name(self) -> str:
        """What is called, declared or bound; a member's last name; an element's tag; an operation's operator."""
        if self.kind in ("name", "constant"):
            return self.text
        if self.kind == "string":
            return "".join(term for term in self.terms if isinstance(term, str))
        if self.kind == "operation":
            sign = self._node.child_by_field_name("operator") or self._node.child_by_field_name("operators")
            return sign.type if sign else "not"
        role = "callee" if self.kind == "call" else "member" if self.kind == "member" else "target"
        is_named_first = self.kind in ("entry", "element", "binding") and self.parts
        named = self.one(role) or (self.parts[0] if is_named_first else None)
        return named.name if named and named.kind in ("name", "member", "string", "constant") else ""

    @cached_property
    def dotted(self) -> str:
        """`a.b.c` for that name, or for a call of it. Empty if it is more than names."""
        names, value = [], self.one("callee") if self.kind == "call" else self
        while value and value.kind == "member":
            names.append(value.name)
            value = value.one("owner")
        return ".".join([value.name, *reversed(names)]) if value and value.kind == "name" else ""

    @property
    def owner(self) -> "Value | None":
        """`a.b` of `a.b.c` and of `a.b.c()`."""
        member = self.one("callee") if self.kind == "call" else self
        return member.one("owner") if member else None

    @property
    def value(self) -> "Value | None":
        """What a binding or an entry is given, or what a statement returns, raises or exports."""
        if self.kind == "binding":
            return self.one("value")
        return self.parts[-1] if len(self.parts) > (self.kind == "entry") else None

    def argument(self, position: int, *keywords: str) -> "Value | None":
        """The one given at this position, or by one of these keywords."""
        given = [*self.arguments[position : position + 1], *filter(None, map(self.entries.get, keywords))]
        return given[0] if given else None

    @property
    def statements(self) -> list["Value"]:
        """A function's, or an arrow's one expression. A `try` with only handlers stands for what it tries."""
        found = []
        for part in self.all("body"):
            others = (
                {one._node.type for one in part.parts if one.role != "body"} if part.kind == "try" else {""}
            )
            found += part.all("body") if others <= {"except_clause", "catch_clause"} else [part]
        return found

    @cached_property
    def arguments(self) -> list["Value"]:
        """A call's, or a class's bases, without those given by keyword."""
        return [part for part in self.all("argument") if part.kind != "entry"]

    @cached_property
    def entries(self) -> dict[str, "Value"]:
        """An object's values, an element's attributes or a call's keywords. What is spread in is under `...`.

        An attribute with no value stands for itself. A key that is worked out counts as a spread.
        """
        found = {}
        for part in self.parts:
            if part.kind == "entry":
                found[part.name or SPREAD] = part.value or part
            elif part.kind == "spread":
                found[SPREAD] = part
            elif self.kind == "object":
                found[part.name] = part
        return found

    @property
    def string(self) -> str | None:
        """Its text, if it is a string, or a sum of strings and constants, with nothing left to fill in."""
        found, pending, followed = list[str](), list[str | Value]([self]), 0
        while pending:
            piece = pending.pop()
            if isinstance(piece, str):
                found.append(piece)
            elif inner := piece.terms:
                pending += reversed(inner)
            elif (followed := followed + 1) < _MOST_NAMES_FOLLOWED and piece.resolved.terms:
                pending.append(piece.resolved)
            else:
                return None
        return "".join(found)

    @property
    def terms(self) -> list["str | Value"]:
        """A template or a sum as its texts and the values between them. Empty if it is neither."""
        if self.kind != "string":
            is_sum = (
                self.name == "+" if self.kind == "operation" else self._node.type == "concatenated_string"
            )
            return [*self.parts] if is_sum else []
        if not (nodes := self._node.children):
            return [self.text]
        holder = self.parent._node.type if self.parent and self.role != "code" else ""
        is_markup = holder == "jsx_attribute" or self._node.type == "quoted_attribute_value"
        is_raw = "r" in self.facts.text[self.start : self._offset + nodes[0].end_byte].lower()
        found: list[str | Value] = []
        done = nodes[0].end_byte
        for node in nodes[1:]:
            if node == nodes[-1] or node.type in ("template_substitution", "interpolation"):
                text = self.facts.text[self._offset + done : self._offset + node.start_byte]
                found.append(_without_entities(text) if is_markup else text if is_raw else _unescaped(text))
                done = node.end_byte
                at = self._offset + node.start_byte
                found += self.parts[(index := bisect_left(self.parts, at, key=_start_of)) : index + 1]
        return [term for term in found if term != ""] or [""]

    @cached_property
    def resolved(self) -> "Value":
        """What a name stands for, if it is bound only once: its value, function or class. Otherwise itself."""
        value = self
        for _ in range(_MOST_NAMES_FOLLOWED):
            binders = value.binders if value.kind == "name" else []
            holder = binders[0].parent if len(binders) == 1 and binders[0].role == "target" else None
            if holder is None or holder.role == "parameter" or holder.kind not in _DECLARING:
                break
            value = (holder.value if holder.kind == "binding" else holder) or value
        return value

    @property
    def binders(self) -> list["Value"]:
        """Where this name is declared, assigned or imported, in the nearest function that does so or inside it."""
        everywhere = self._root._binders_of(self.name)
        for scope in (*(outer for outer in self.around if outer.kind == "function"), self._root):
            if found := everywhere.get(scope):
                return found
        return []

    @property
    def around(self) -> Iterator["Value"]:
        """The values that hold this one, from the inside out."""
        value = self.parent
        while value:
            yield value
            value = value.parent

    def inside(self, kind: ValueKind) -> "Value | None":
        return next((outer for outer in self.around if outer.kind == kind), None)

    def find(self, kind: ValueKind | None = None, *words: str) -> Iterator["Value"]:
        """This value and those in it, outer ones first: all of a kind, or those whose text holds one of the words."""
        return (value for value in self._holding(words) if kind is None or value.kind == kind)

    def _holding(self, words: tuple[str, ...], edge: str = "") -> Iterator["Value"]:
        pattern = re.compile("|".join(f"{re.escape(word)}{edge}" for word in words))
        places = (
            [at.start() for at in pattern.finditer(self.facts.text, self.start, self.end)] if words else []
        )
        places.append(self.end)
        pending = [self]
        while pending:
            value = pending.pop()
            if not words or places[bisect_left(places, value.start)] < value.end:
                yield value
                pending += reversed(value.parts)

    @cached_property
    def _known_binders(self) -> dict[str, dict["Value", list["Value"]]]:
        return {}

    def _binders_of(self, name: str) -> dict["Value", list["Value"]]:
        """By the function, or the file, that they count for."""
        if (found := self._known_binders.get(name)) is None:
            found = self._known_binders[name] = {}
            for value in self._holding((name,), r"(?![\w$])"):
                if value.kind == "name" and value.name == name and (holder := value._binding):
                    is_own_name = value.role == "target" and holder.kind == "function"
                    scope = (holder if is_own_name else value).inside("function") or self
                    # A script's assignment declares nothing: it changes the variable of some function around it.
                    while holder._node.type.endswith("assignment_expression") and scope not in (*found, self):
                        scope = scope.inside("function") or self
                    found.setdefault(scope, []).append(value)
        return found

    @property
    def _binding(self) -> "Value | None":
        """What binds this name, if this is where it is bound."""
        value = self
        while value.parent and value.parent.kind == "pattern" and value.role != "key":
            value = value.parent
        holder = value.parent
        if holder is None or holder.kind in ("entry", "element", "operation"):
            return None
        is_method = holder.kind != "class" and holder.parent is not None and holder.parent.kind in _MEMBERS
        if value.role == "target" and is_method:
            return None
        is_parameter = "parameter" in (value.role, holder.role) and value.role not in ("type", "value")
        return holder if value.role == "target" or is_parameter or holder.kind == "import" else None


def find(facts: Facts, kind: ValueKind | None = None, *words: str) -> Iterator[Value]:
    """`Value.find` on a whole file, with its embedded scripts. A text without the words is not even parsed."""
    if not words or any(word in facts.text for word in words):
        for root in _roots(facts, facts.text):
            yield from root.find(kind, *words)


def calls(facts: Facts, *names: str) -> Iterator[Value]:
    """The calls of a function or method with one of these names."""
    words = [name + opening for name in names for opening in ("(", "<", " (")]
    return (call for call in find(facts, "call", *words) if call.name in names) if names else iter(())


def top_level(facts: Facts) -> list[Value]:
    return [statement for root in _roots(facts, facts.text) for statement in root.parts]


def declared(facts: Facts, name: str) -> Value | None:
    """What a name at the top of a file stands for, if it is bound only once. `default` is the default export."""
    if name == "default":
        exports = (value for value in find(facts, "export", name) if value.text.split()[1:2] == [name])
        return next((export.value.resolved for export in exports if export.value), None)
    roots = _roots(facts, facts.text) if name in facts.text else []
    return next((binder.resolved for root in roots for binder in root._binders_of(name).get(root, ())), None)


@recent(300_000)
def _roots(facts: Facts, text: str) -> list[Value]:
    is_page = facts.language and facts.language.embeds
    if not is_page and len(text) > _LARGE + _MINIFIED_LINE * text.count("\n"):
        return []
    passages = ((at, passage.root()) for at, passage in facts.passages if passage.language.family != "style")
    return [Value(facts, root, at, "", None) for at, root in passages if root]


def _children(node: Node, role: str) -> list[tuple[Node, str]]:
    """Last first. Each has the role of its field, unless the node hands down its own."""
    found, cursor = [], node.walk()
    has_more = cursor.goto_first_child()
    while has_more:
        if (child := cursor.node) and child.is_named:
            field = cursor.field_name or ""
            own = ROLES.get(f"{node.type}.{field}") or ROLES.get(field, field)
            found.append((child, role or own))
        has_more = cursor.goto_next_sibling() and not (found and node.type in FIRST_CHILD_ONLY)
    return found[::-1]


def _start_of(value: Value) -> int:
    return value.start


def _without_entities(text: str) -> str:
    import html  # Rarely needed, and the gate waits for each import.

    return html.unescape(text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda at: chr(int(at[1], 16)) if at[1] else _ESCAPED.get(at[2], at[2]), text)
