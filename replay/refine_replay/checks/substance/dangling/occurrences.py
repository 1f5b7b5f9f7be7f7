"""What each occurrence of a name in a script does, read from the syntax tree."""

import re
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node

from refine_replay.checks.languages import Language, language_of
from refine_replay.checks.parsing import parse
from refine_replay.checks.project.pages import scripts_only
from refine_replay.checks.project.script_code import code_only
from refine_replay.checks.project.view import LineCounter

# `definition` is a function, a class, or a variable that is top-level or takes several lines.
# `binding` is any other way to provide a name.
Role: TypeAlias = Literal["definition", "import", "binding", "call", "receiver", "read", "type", "other"]

PROVIDING: tuple[Role, ...] = ("definition", "import", "binding")
GLOBAL_OBJECTS = (b"window", b"globalThis", b"self", b"global")
_MAX_DEPTH = 200
_GLOBAL_OWNER = re.compile(r"\b(?:window|globalThis|self|global|root|w|g)\.\Z")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "class")
_DECLARATIONS = (
    "function_declaration",
    "generator_function_declaration",
    "class_declaration",
    "enum_declaration",
)
_IMPORTS = ("import_specifier", "import_clause", "namespace_import", "import_require_clause", "import_alias")
_CALLED_AS = {
    "call_expression": "function",
    "new_expression": "constructor",
    "jsx_opening_element": "name",
    "jsx_self_closing_element": "name",
}
# Where a name is certainly read: a node's type, and the field of it, or None for any child.
_READ_AS = {
    **dict.fromkeys(["arguments", "array", "binary_expression", "ternary_expression", "jsx_expression"]),
    **dict.fromkeys(["return_statement", "spread_element", "subscript_expression", "template_substitution"]),
    **dict.fromkeys(
        ["await_expression", "parenthesized_expression", "unary_expression", "update_expression"]
    ),
    **dict.fromkeys(["augmented_assignment_expression", "as_expression", "non_null_expression"]),
    **dict.fromkeys(["class_heritage", "extends_clause", "export_statement"]),
    **dict.fromkeys(["variable_declarator", "pair"], "value"),
    **dict.fromkeys(["assignment_expression", "assignment_pattern", "for_in_statement"], "right"),
}
_NEITHER = (
    "jsx_closing_element",
    "nested_type_identifier",
    "type_query",
    "export_specifier",
    "expression_statement",
)
_TAKES_CALLBACK = re.compile(rb"addEventListener|setTimeout|setInterval|requestAnimationFrame|on\w+")


class Occurrence(NamedTuple):
    name: str
    role: Role
    line: int


def occurrences(field: str, text: str, names: frozenset[str]) -> list[Occurrence]:
    """What cannot be told, as where the parser is lost, counts as a binding: it makes no finding."""
    if len(names) < 20 and not any(name in text for name in names):
        return []
    language = language_of(field)
    if language == "html" or language is None:
        language, text = "javascript", scripts_only(text)
    code = code_only(field, text)
    pattern = "|".join(map(re.escape, sorted(names))) if len(names) < 20 else r"[\w$]++"
    found, lines, done, offset = [], LineCounter(text), 0, 0
    root, lost = None, set()
    for word in re.finditer(rf"(?<![\w$])(?:{pattern})(?![\w$])", code):
        if word[0] in names and word[0] not in lost and not _is_only_a_property(code, word, language):
            root = root or parse(language, text).root_node
            offset += len(text[done : word.start()].encode("utf-8", "replace"))
            done = word.start()
            node = _leaf_at(root, offset)
            found.append(Occurrence(word[0], _role(node) if node else "binding", lines.at(done)))
            if node is None:
                lost.add(word[0])
    return found


def _leaf_at(root: Node, offset: int) -> Node | None:
    """None in a tree so deep, or an error so wide, that each question about it would cost a walk."""
    cursor = root.walk()
    for _ in range(_MAX_DEPTH):
        if (node := cursor.node) is None or (node.is_error and node.child_count > _MAX_DEPTH):
            break
        if cursor.goto_first_child_for_byte(offset) is None:
            return node if node.start_byte == offset else None
    return None


def _is_only_a_property(code: str, word: re.Match[str], language: Language) -> bool:
    """Told without the tree, which is then often not needed at all."""
    before = code[max(word.start() - 12, 0) : word.start()]
    if before.endswith("."):
        return not before.endswith("...") and not (
            _GLOBAL_OWNER.search(before)
            or (before.endswith(").") and code.startswith((" =", "="), word.end()))
        )
    return language == "javascript" and code.startswith(":", word.end()) and before.rstrip()[-1:] in "{,"


def _role(node: Node) -> Role:
    parent = node.parent
    if parent is None or parent.is_error or node.child_count:
        return "binding"
    if node.type == "property_identifier":
        return _role_of_property(parent)
    if parent.type in _IMPORTS:
        is_renamed = parent.child_by_field_name("alias") not in (None, node)
        return "other" if is_renamed else "import"
    if parent.type in _DECLARATIONS:
        return "definition"
    if node.type == "type_identifier":
        return "binding" if parent.type in ("class", "abstract_class_declaration") else "type"
    if node.type == "shorthand_property_identifier":
        return "binding" if parent.has_error else "read"
    if node.type != "identifier" or _is_beside_error(parent):
        return "binding"
    return _role_of_identifier(node, parent)


def _role_of_identifier(node: Node, parent: Node) -> Role:
    kind = parent.type
    if kind in _CALLED_AS and parent.child_by_field_name(_CALLED_AS[kind]) == node:
        return "other" if kind.startswith("jsx") and (node.text or b"")[:1].islower() else "call"
    if kind == "member_expression":
        holder = parent.parent
        if holder and holder.type in ("type_query", "nested_type_identifier"):
            return "type"
        return "receiver" if holder and holder.type in _CALLED_AS else "read"
    if kind == "unary_expression" and (parent.child(0) or node).type == "typeof":
        return "binding"  # the code asks whether it exists
    if kind in _READ_AS and ((part := _READ_AS[kind]) is None or parent.child_by_field_name(part) == node):
        return "call" if _takes_callback(parent) else "read"
    if kind == "variable_declarator":
        return _role_of_variable(parent)
    if kind == "export_specifier":
        statement = parent.parent and parent.parent.parent
        is_own = (
            statement
            and not statement.child_by_field_name("source")
            and (statement.child(1) or node).type != "type"
        )
        return "read" if is_own and parent.children[0] == node else "other"
    return "other" if kind in _NEITHER else "binding"


def _takes_callback(holder: Node) -> bool:
    """A name that is handed to an event or a timer is as good as called."""
    if holder.type == "assignment_expression":
        taker = holder.child_by_field_name("left")
    elif holder.type in ("arguments", "jsx_expression") and holder.parent:
        taker = holder.parent.child(0)
    else:
        return False
    name = taker and (taker.child_by_field_name("property") or taker)
    return bool(name and not name.child_count and _TAKES_CALLBACK.fullmatch(name.text or b""))


def _role_of_variable(declarator: Node) -> Role:
    value = declarator.child_by_field_name("value")
    if value is None:
        return "binding"
    function = value.child_by_field_name("function")
    called = function.text if function and not function.child_count else None
    if called == b"require":
        return "import"
    holder = declarator.parent and declarator.parent.parent
    is_top_level = holder is not None and holder.type in ("program", "export_statement")
    is_function = value.type in _FUNCTIONS or called == b"useCallback"
    return (
        "definition"
        if is_top_level or is_function or value.end_point[0] > value.start_point[0]
        else "binding"
    )


def _role_of_property(parent: Node) -> Role:
    owner = parent.child_by_field_name("object") if parent.type == "member_expression" else None
    holder = parent.parent
    if owner is None or holder is None:
        return "other"
    is_assigned = holder.type == "assignment_expression" and holder.child_by_field_name("left") == parent
    name = None if owner.child_count else owner.text
    if name in GLOBAL_OBJECTS:
        return "definition" if is_assigned else "read" if _is_plain_call(holder) else "binding"
    is_disguised = owner.type == "parenthesized_expression" or name in (b"root", b"w", b"g")
    return "binding" if is_assigned and is_disguised else "other"


def _is_plain_call(node: Node) -> bool:
    return node.type == "call_expression" and node.child_count == 2  # `f?.()` has three


def _is_beside_error(node: Node) -> bool:
    """A method in a class that failed to parse looks like a call."""
    for _ in range(3):
        if node.is_error or (
            (last := node.child_count and node.child(node.child_count - 1)) and last.is_missing
        ):
            return True
        node = node.parent or node
    return False
