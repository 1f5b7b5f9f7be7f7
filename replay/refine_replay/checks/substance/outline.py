"""The named functions, classes, style rules and elements of a field, found with tree-sitter."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from refine_replay.checks.languages import Language
from refine_replay.checks.parsing import parse

Kind = Literal["function", "class", "value", "rule", "element"]

_FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_definition",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
_CLASSES = frozenset({"class", "class_declaration", "class_definition", "abstract_class_declaration"})
_TYPES = frozenset({"interface_declaration", "type_alias_declaration", "enum_declaration"})
# The nodes that give a name to the value inside them, and which of their children is that name.
_NAMERS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "assignment": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
}
_PASSES_NAME = frozenset({"call_expression", "arguments", "parenthesized_expression", "as_expression"})
_MAY_HOLD_FUNCTION = re.compile(rb"=>|function|def |class |\)\s*+[{:]")
_LANDMARKS = frozenset({"header", "nav", "main", "section", "article", "aside", "footer", "form", "dialog"})
_ID = re.compile(r"""\sid\s*+=\s*+["']?([^"'\s>]++)""")
_LONGEST_NAME = 60
# Each level repeats the text of those inside it, so depth is bounded to keep time linear.
_DEEPEST = 6


class Part(NamedTuple):
    """`owner` is the path of names around it, empty at the top. `text` includes the head; `body` does not."""

    name: str
    owner: tuple[str, ...]
    kind: Kind
    line: int
    text: str
    body: str

    @property
    def title(self) -> str:
        is_member = self.owner and self.kind != "element"
        return f"{self.owner[-1]}.{self.name}" if is_member and self.kind != "rule" else self.name


def outline(language: Language | None, code: str) -> list[Part]:
    """The parts of code that has no comments, each before those inside it. Empty if there is no grammar."""
    if language is None or language == "json" or not code.strip():
        return []
    if language == "html":
        return list(_page_parts(code))
    return list(_style_parts(code, 0) if language == "css" else _script_parts(language, code, 0))


def _script_parts(language: Language, code: str, offset: int) -> Iterator[Part]:
    source = code.encode("utf-8", "replace")
    pending: list[tuple[Node, tuple[str, ...], str]] = [(parse(language, code).root_node, (), "")]
    while pending:
        node, owner, given = pending.pop()
        kind = node.type
        if (kind in _FUNCTIONS or kind in _CLASSES) and (body := node.child_by_field_name("body")):
            name = _name(node.child_by_field_name("name")) or given
            if name and not (owner and _is_inline_callback(node, body)):
                line = node.start_point[0] + 1 + offset
                yield Part(
                    name, owner, "class" if kind in _CLASSES else "function", line, _text(node), _text(body)
                )
                owner = (*owner, name)
            if len(owner) < _DEEPEST and _MAY_HOLD_FUNCTION.search(source, body.start_byte, body.end_byte):
                pending.append((body, owner, ""))
            continue
        holds_function = _MAY_HOLD_FUNCTION.search(source, node.start_byte, node.end_byte)
        if kind in _NAMERS or kind in _TYPES:
            given = _name(node.child_by_field_name(_NAMERS.get(kind, "name")))
            if not owner and kind != "pair" and (kind in _TYPES or not holds_function):
                yield Part(given, owner, "value", node.start_point[0] + 1 + offset, _text(node), "")
                continue
        elif kind == "call_expression" and not given and holds_function:
            given = _callback_name(node)
        elif kind == "export_statement":
            given = "default"
        elif kind not in _PASSES_NAME:
            given = ""
        if holds_function or (not owner and kind.endswith(("program", "module", "statement", "declaration"))):
            pending += [(child, owner, given) for child in reversed(node.named_children)]


def _is_inline_callback(function: Node, body: Node) -> bool:
    return (
        body.type != "statement_block" and function.parent is not None and function.parent.type == "arguments"
    )


def _callback_name(call: Node) -> str:
    """`addEventListener("click")` or `app.get("/users")`, for the function that is handed to it."""
    callee, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    if callee is None or arguments is None or callee.type not in ("identifier", "member_expression"):
        return ""
    if callee.end_byte - callee.start_byte > 2 * _LONGEST_NAME:
        callee = callee.child_by_field_name("property")
    first = arguments.named_child(0) if arguments.named_child_count else None
    return f"{_name(callee)}({_name(first) if first and first.type == 'string' else ''})"


def _style_parts(code: str, offset: int) -> Iterator[Part]:
    pending: list[tuple[Node, tuple[str, ...]]] = [(parse("css", code).root_node, ())]
    while pending:
        node, owner = pending.pop()
        children = node.named_children
        if children and children[-1].type in ("block", "keyframe_block_list"):
            text, body = _text(node), _text(children[-1])
            name = _shortened(text.removesuffix(body))
            yield Part(name, owner, "rule", node.start_point[0] + 1 + offset, text, body)
            owner, children = (*owner, name), children[-1].named_children
        if len(owner) < _DEEPEST:
            pending += [(child, owner) for child in reversed(children) if child.type != "declaration"]


def _page_parts(code: str) -> Iterator[Part]:
    pending: list[tuple[Node, tuple[str, ...]]] = [(parse("html", code).root_node, ())]
    while pending:
        node, owner = pending.pop()
        children = node.named_children
        if node.type in ("script_element", "style_element"):
            for raw in (child for child in children if child.type == "raw_text"):
                if node.type == "style_element":
                    yield from _style_parts(_text(raw), raw.start_point[0])
                else:
                    yield from _script_parts("javascript", _text(raw), raw.start_point[0])
            continue
        if node.type == "element" and len(children) > 1 and len(owner) < _DEEPEST:
            opening = _text(children[0])
            tag = _name(children[0].named_child(0)).lower() if children[0].named_child_count else ""
            if (found := _ID.search(opening)) or tag in _LANDMARKS:
                name, text = _shortened(f"#{found[1]}") if found else f"<{tag}>", _text(node)
                body = text.removeprefix(opening).removesuffix(f"</{tag}>")
                yield Part(name, owner, "element", node.start_point[0] + 1, text, body)
                owner = (*owner, name)
        pending += [
            (child, owner) for child in reversed(children) if child.type.endswith(("element", "ERROR"))
        ]


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _name(node: Node | None) -> str:
    return _shortened(_text(node)) if node else ""


def _shortened(text: str) -> str:
    return " ".join(text[: 4 * _LONGEST_NAME].split())[:_LONGEST_NAME]
