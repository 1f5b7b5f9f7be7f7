"""Questions put to one script's syntax tree. A regex finds the places, so that the tree is never walked whole."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from tree_sitter import Node

from refine_replay.checks.findings.reading.addresses import Address, Piece
from refine_replay.checks.languages import language_of
from refine_replay.checks.parsing import parse
from refine_replay.checks.project.pages import scripts_only

FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
TAGS = ("jsx_opening_element", "jsx_self_closing_element")

_WRAPPERS = (
    "parenthesized_expression",
    "jsx_expression",
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
)
_ASSIGNMENT = re.compile(r"(?<![\w$])([\w$]++)\s*+(?:\+|\|\||\?\?)?=(?![=>])")
_MAX_DEPTH = 60  # of nesting that is looked through, so that generated code costs no more than written code
_MAX_PIECES = 24
_MAX_IN_BROKEN = 1_000  # text that does not parse is one flat node, in which each look-up is a scan


class Script:
    """For a page, its inline scripts."""

    def __init__(self, field: str, text: str) -> None:
        language = language_of(field)
        self.text = scripts_only(text) if language == "html" else text
        self._source = self.text.encode("utf-8", "replace")
        self.root = parse(
            language if language in ("typescript", "tsx") else "javascript", self.text
        ).root_node
        self._declared: dict[int, dict[str, Node | None]] = {}

    def found(self, words: re.Pattern[str], *types: str) -> Iterator[Node]:
        """For each match outside comments and strings, the closest node around it that has one of these types."""
        offset = done = 0
        for match in islice(words.finditer(self.text), _MAX_IN_BROKEN if self.root.has_error else None):
            offset += len(self.text[done : match.start()].encode("utf-8", "replace"))
            done = match.start()
            leaf = self.root.descendant_for_byte_range(offset, offset + 1)
            if leaf and not leaf.child_count and leaf.type not in ("comment", "string_fragment", "jsx_text"):
                node = next((node for node in ancestors(leaf, 4) if node.type in types), None)
                if node:
                    yield node

    def value_of(self, node: Node | None) -> Node | None:
        """The node itself or, for the name of a constant or function of this script, what it stands for."""
        node = unwrapped(node)
        if node is None or node.type not in ("identifier", "shorthand_property_identifier"):
            return node
        name = text_of(node)
        for scope in ancestors(node):
            if scope.type in ("program", "statement_block", *FUNCTIONS) and name in self.declared_in(scope):
                return unwrapped(self.declared_in(scope)[name]) or node
        return node

    def declared_in(self, scope: Node) -> dict[str, Node | None]:
        """A name whose value can vary, such as a parameter, has None."""
        if scope.id not in self._declared:
            self._declared[scope.id] = dict(_declarations(scope, self._is_assigned_once))
        return self._declared[scope.id]

    def _is_assigned_once(self, name: str) -> bool:
        return self._assignments[name] == 1

    @cached_property
    def _assignments(self) -> Counter[str]:
        return Counter(_ASSIGNMENT.findall(self.text))

    def function_of(self, node: Node | None) -> Node | None:
        """The function that an expression gives, also inside a wrapper such as `useCallback(...)`."""
        node = self.value_of(node)
        if node and node.type == "call_expression" and (given := arguments(node)):
            node = self.value_of(given[0])
        return node if node and node.type in FUNCTIONS else None

    def address(self, node: Node | None) -> Address:
        """The text that an expression gives, as far as the script's constants tell."""
        pieces: list[Piece] = []
        pending = [(node, "")]
        for _ in range(4 * _MAX_PIECES):
            if not pending:
                return tuple(piece for piece in pieces if piece.text != "")
            given, name = pending.pop()
            given = unwrapped(given)
            name = text_of(given) if given and given.type == "identifier" else name
            value = self.value_of(given)
            if (text := literal(value)) is not None:
                pieces.append(Piece(text, name))
            elif value and value.type in ("template_string", "template_substitution"):
                pending += [(part, "") for part in reversed(value.named_children)]
            elif value and (sign := text_of(child(value, "operator"))) in ("+", "||", "??"):
                left = child(value, "left")
                is_default = sign != "+" and ".env." in text_of(left)  # process.env.API || "/api"
                pending.append((child(value, "right"), name) if sign == "+" or is_default else (None, ""))
                pending += [(left, "")] if sign == "+" else []
            else:
                pieces.append(Piece(None, name))
        return (Piece(None),)


def ancestors(node: Node, most: int = _MAX_DEPTH) -> Iterator[Node]:
    for _ in range(most):
        if (parent := node.parent) is None:
            return
        yield (node := parent)


def child(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def text_of(node: Node | None) -> str:
    return node.text.decode("utf-8", "replace") if node and node.text else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts_of(node: Node | None) -> list[Node]:
    return [part for part in node.named_children if part.type != "comment"] if node else []


def unwrapped(node: Node | None) -> Node | None:
    while node and node.type in _WRAPPERS:
        node = next(iter(parts_of(node)), None)
    return node


def literal(node: Node | None) -> str | None:
    node = unwrapped(node)
    if node and node.type == "string_fragment":
        return text_of(node)
    is_text = node and node.type in ("string", "template_string")
    if is_text and not any(part.type == "template_substitution" for part in parts_of(node)):
        return text_of(node)[1:-1]
    return None


def arguments(call: Node) -> list[Node]:
    return parts_of(child(call, "arguments"))


def callee(call: Node) -> tuple[Node | None, str]:
    """What a call is made on, and the name that is called: `app` and `get` of `app.get(...)`."""
    function = child(call, "function") or child(call, "constructor")
    if function and function.type == "await_expression":  # the grammar's reading of `await api.get<T>(...)`
        function = function.named_children[-1]
    if function and function.type == "member_expression":
        return child(function, "object"), text_of(child(function, "property"))
    return None, text_of(function) if function and function.type == "identifier" else ""


def entries(node: Node | None) -> dict[str, Node | None]:
    """An object's properties or a tag's attributes. One that is spread in has the name `...`."""
    found: dict[str, Node | None] = {}
    for part in parts_of(node):
        if part.type == "pair":
            found[text_of(child(part, "key")).strip("'\"")] = child(part, "value")
        elif part.type == "jsx_attribute":
            name, *value = part.named_children
            found[text_of(name)] = value[-1] if value else None
        elif part.type == "shorthand_property_identifier":
            found[text_of(part)] = part
        elif part.type in ("spread_element", "jsx_expression"):
            found["..."] = part
    return found


def statements(function: Node) -> list[Node]:
    """A function's statements, or the one expression of an arrow. A plain `try` stands for what it tries."""
    body = child(function, "body")
    found = parts_of(body) if body is None or body.type == "statement_block" else [body]
    return [
        inner
        for part in found
        for inner in (parts_of(child(part, "body")) if _is_plain_try(part) else [part])
    ]


def _is_plain_try(statement: Node) -> bool:
    return statement.type == "try_statement" and child(statement, "finalizer") is None


def _declarations(scope: Node, is_assigned_once: Callable[[str], bool]) -> Iterator[tuple[str, Node | None]]:
    if scope.type in FUNCTIONS:
        parameters = text_of(child(scope, "parameters") or child(scope, "parameter"))
        yield from ((name, None) for name in re.findall(r"[\w$]+", parameters))
        return
    for statement in scope.named_children:
        declaration = child(statement, "declaration") or statement
        if declaration.type == "function_declaration":
            yield text_of(child(declaration, "name")), declaration
        elif declaration.type in ("lexical_declaration", "variable_declaration"):
            is_constant = text_of(child(declaration, "kind")) == "const"
            for variable in parts_of(declaration):
                names, value = (
                    re.findall(r"[\w$]+", text_of(child(variable, "name"))),
                    child(variable, "value"),
                )
                is_plain = names == [text_of(child(variable, "name"))]
                is_address = (literal(value) or "").startswith(("http", "/"))
                is_fixed = is_plain and (
                    is_constant
                    or (value and value.type in FUNCTIONS)
                    or (is_address and is_assigned_once(names[0]))
                )
                yield from ((name, value if is_fixed else None) for name in names)
