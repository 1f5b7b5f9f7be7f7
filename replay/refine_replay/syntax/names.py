"""What each statement of a script or of Python binds at the top level, and which names it needs from outside.

In `queries/names/`, `@name` is any name, a `@pattern` binds names, and a `@scope` holds those bound inside it. A block
is no scope, so a name may count as bound where it is not, and never the other way round. Other captures give roles.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node, QueryCursor

from refine_replay.syntax.facts import Facts, outermost
from refine_replay.syntax.known import known_names
from refine_replay.syntax.statements import Span, Statement
from refine_replay.syntax.trees import query_of

Origin: TypeAlias = Literal["definition", "variable", "import"]
Role: TypeAlias = Literal["read", "call", "tag", "method", "write", "set", "probe", "type"]

_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier_pattern")
# The field of each part of a pattern in which its names stand. None is for all its children.
_PARTS: dict[str, str | None] = {
    **dict.fromkeys(
        "formal_parameters object_pattern array_pattern rest_pattern import_clause named_imports namespace_import "  # noqa: SIM905
        "import_require_clause import_alias parameters lambda_parameters typed_parameter list_splat_pattern "
        "dictionary_splat_pattern pattern_list tuple_pattern list_pattern as_pattern_target tuple list list_splat "
        "parenthesized_expression type generic_type type_parameter constrained_type splat_type case_pattern "
        "as_pattern union_pattern class_pattern keyword_pattern dict_pattern splat_pattern".split()
    ),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern", "assignment"), "left"),
    **dict.fromkeys(("for_in_statement", "for_statement", "for_in_clause", "type_alias_statement"), "left"),
    **dict.fromkeys(
        ("variable_declarator", "named_expression", "default_parameter", "import_specifier"), "name"
    ),
    **dict.fromkeys(("import_statement", "import_from_statement", "future_import_statement"), "name"),
    **dict.fromkeys(("required_parameter", "optional_parameter"), "pattern"),
    "typed_default_parameter": "name",
    "aliased_import": "alias",
    "nested_identifier": "object",
    "pair_pattern": "value",
    "catch_clause": "parameter",
}
_EXPRESSIONS = ("function_expression", "generator_function", "class", "method_definition")
_TAKES_CALLBACK = ("addEventListener", "setTimeout", "setInterval", "requestAnimationFrame")
# What these bind at the top level stands within two levels of them.
_SHALLOW = ("_declaration", "_definition", "export_statement")
_LONG_FUNCTION = 2000


class Use(NamedTuple):
    """A callback is a `call`, and a JSX component a `tag`. `method` calls the name's `member`, and `set` assigns to it.

    A `probe`, such as `typeof name`, copes with an undefined name. A `type` is never evaluated.
    `window.name` is a use of `name`, with `window` as its `member`.
    """

    name: str
    at: int
    role: Role
    member: str = ""


class Names(NamedTuple):
    """`uses` leaves out what is bound further in than the top level. Those names are `inner`."""

    bindings: dict[str, Origin]
    uses: list[Use]
    inner: dict[str, Origin]


def uses_in(facts: Facts, spans: Iterable[Span | None] = (None,)) -> list[Use]:
    """Those of the statements that the spans touch, or of all, with offsets in the text."""
    read = {at: names for span in spans for at, names in facts.read(read_names, span)}
    return [Use(use.name, at + use.at, *use[2:]) for at in sorted(read) for use in read[at].uses]


def uses_of(facts: Facts, names: Iterable[str]) -> list[Use]:
    """Reads only the statements that mention one of the names."""
    names = {name for name in names if name in facts.text}
    spans = [
        Span(at + start, at + start + 1)
        for at, passage in (facts.passages if names else ())
        for start, statement in zip(passage.starts, passage.statements, strict=True)
        if any(name in statement for name in names)
    ]
    return [use for use in uses_in(facts, spans if len(spans) < 50 else [None]) if use.name in names]


def is_tested(facts: Facts, use: Use) -> bool:
    """Whether the code asks here if the name has a value."""
    is_condition = facts.text.endswith(("if (", "if(", "!"), 0, use.at) and use.role == "read"
    after = facts.text[use.at + len(use.name) : use.at + len(use.name) + 4].lstrip()
    return use.role == "probe" or is_condition or after.startswith(("&&", "||", "?"))


def bindings_of(facts: Facts) -> dict[str, Origin]:
    """All that the text binds at its top level."""
    return facts.derived(_bindings)


def _bindings(facts: Facts) -> dict[str, Origin]:
    return {name: origin for _, found in facts.read(read_bindings) for name, origin in found.items()}


def names_near(facts: Facts, spans: list[Span], *, with_uses: bool = True) -> tuple[list[Use], set[str]]:
    """The uses in these spans that may be unbound, and the names that the spans bind.

    Of a long function around them only the first level is read, so the cost follows the spans.
    """
    uses: list[Use] = []
    bound: set[str] = set()
    for at, passage in facts.passages:
        ranges = [
            (start - at, end - at)
            for start, end in spans
            if start <= end and end - at > -1 and start - at < len(passage.text)
        ]
        if not (ranges and (query := query_of(passage.language, "names")) and (root := passage.root())):
            continue
        whole = Statement(passage.language, root, passage.text[root.start_byte :])
        captured = defaultdict[str, list[Node]](list)
        for start, end in ranges:
            cursor = QueryCursor(query)
            cursor.set_byte_range(max(start, 0), end + 1)
            for capture, nodes in cursor.captures(root).items():
                captured[capture] += nodes
        if not with_uses:
            bound.update(*_scoped(whole, captured)[:2])
            continue
        names = _names(whole, captured)
        bound.update(names.bindings, names.inner)
        wanted = {use.name for use in names.uses} - bindings_of(facts).keys() - built_in_names(facts)
        around = {
            one
            for one in captured["scope"]
            if wanted and not any(start <= one.start_byte and one.end_byte <= end for start, end in ranges)
        }
        for scope in around:
            cursor = QueryCursor(query)
            if scope.end_byte - scope.start_byte > _LONG_FUNCTION:
                cursor.set_max_start_depth(3)
            found = cursor.captures(scope)
            captured["scope"] += found["scope"]
            captured["pattern"] += found.get("pattern", ())
        uses += [
            use._replace(at=at + root.start_byte + use.at)
            for use in (_names(whole, captured) if around else names).uses
        ]
    return uses, bound


def built_in_names(facts: Facts) -> frozenset[str]:
    return known_names("python_builtins" if facts.family == "python" else "script_globals")


def read_bindings(statement: Statement) -> dict[str, Origin]:
    node, query = statement.node, query_of(statement.language, "names")
    is_call = node.type == "expression_statement" and statement.language.family == "script"
    if not query or node.type == "comment" or is_call:
        return {}
    cursor = QueryCursor(query)
    if node.type.endswith(_SHALLOW) and "global " not in statement.text:
        if name := node.child_by_field_name("name"):
            return {statement.text_of(name): "definition"}
        cursor.set_max_start_depth(3 if "declare " in statement.text[:20] else 2)
    return _scoped(statement, cursor.captures(node))[0]


def read_names(statement: Statement) -> Names:
    return _names(statement, statement.captures("names"))


def _names(statement: Statement, captured: dict[str, list[Node]]) -> Names:
    bindings, inner, local, skipped = _scoped(statement, captured)
    roles = _roles(statement, captured, skipped)
    types = outermost((node.start_byte, node.end_byte) for node in captured.get("type", ()))
    uses, zero, text = [], statement.node.start_byte, statement.text
    for node in captured.get("name", ()):
        if (at := node.start_byte) not in skipped:
            name = text[at - zero : node.end_byte - zero]
            if name not in local or not bisect(local[name], at) % 2:
                is_type = bisect(types, at) % 2 or node.type == "type_identifier"
                uses.append(Use(name, at - zero, *(("type", "") if is_type else roles.get(at, ("read", "")))))
    uses = [_on_window(use) if use.name == "window" and use.member else use for use in uses]
    return Names(bindings, sorted(uses, key=lambda use: use.at), inner)


def _on_window(use: Use) -> Use:
    role: Role = "write" if use.role == "set" else "read" if use.role == "method" else "probe"
    return Use(use.member, use.at, role, "window")


def names_in(pattern: Node) -> Iterator[Node]:
    """The names that a pattern binds."""
    pending = [pattern]
    while pending:
        node = pending.pop()
        if (kind := node.type) in _NAMES:
            yield node
        elif kind == "dotted_name":
            yield node.children[0]
        elif kind == "import_specifier":
            yield node.named_children[-1]
        elif kind in _PARTS:
            pending += node.children_by_field_name(field) if (field := _PARTS[kind]) else node.named_children


def _scoped(
    statement: Statement, captured: dict[str, list[Node]]
) -> tuple[dict[str, Origin], dict[str, Origin], dict[str, list[int]], set[int]]:
    """The top-level and inner bindings, the edges of the latter's scopes, and where names stand that are no uses."""
    scopes: list[tuple[int, int]] = []
    bound: list[tuple[Node, Origin]] = []
    skipped = {node.start_byte for node in captured.get("label", ())}
    for scope in captured.get("scope", ()):
        name = scope.child_by_field_name("name") if scope.type != "method_definition" else None
        scopes.append(
            (name.end_byte if name and scope.type not in _EXPRESSIONS else scope.start_byte, scope.end_byte)
        )
        for part in (
            name,
            scope.child_by_field_name("parameter"),
            scope.child_by_field_name("type_parameters"),
        ):
            if part:
                bound += [(node, "definition" if part is name else "variable") for node in names_in(part)]
    for pattern in captured.get("pattern", ()):
        if "import" in (kind := pattern.type) and kind != "import_alias":
            skipped.update(range(pattern.start_byte, pattern.end_byte))
        origin: Origin = "import" if "import" in kind else "variable"
        if (target := pattern.child_by_field_name(_PARTS[kind] or "name")) and origin == "variable":
            origin = "definition" if target.type == "identifier" and not kind.startswith("for") else origin
        bound += [(node, origin) for node in names_in(pattern)]

    top: dict[str, Origin] = {
        statement.text_of(name): "variable"
        for node in captured.get("global", ())
        for name in node.named_children
    }
    inner, local = dict[str, Origin](), defaultdict(list)
    scopes.sort(key=lambda scope: (-scope[0], scope[1]))
    around: list[tuple[int, int]] = []
    for node, origin in sorted(bound, key=lambda one: one[0].start_byte):
        skipped.add(at := node.start_byte)
        while scopes and scopes[-1][0] <= at:
            around.append(scopes.pop())
        while around and around[-1][1] <= at:
            around.pop()
        if around:
            local[name_text := statement.text_of(node)].append(around[-1])
            inner[name_text] = min(origin, inner.get(name_text, origin))  # A definition counts first.
        else:
            top[statement.text_of(node)] = origin
    return top, inner, {name: outermost(spans) for name, spans in local.items()}, skipped


def _roles(
    statement: Statement, captured: dict[str, list[Node]], skipped: set[int]
) -> dict[int, tuple[Role, str]]:
    """By where a name starts. Adds to `skipped` what only looks like a name: `div`, or the `b` of `a as b`."""
    roles: dict[int, tuple[Role, str]] = {}
    members = {}
    for node in captured.get("member", ()):
        owner, *_, member = node.children
        skipped.add(member.start_byte)
        if owner.type == "identifier":
            members[node.id] = statement.text_of(member)
            roles[node.start_byte] = "read", members[node.id]

    def note(node: Node | None, on_name: Role, on_member: Role) -> None:
        if node and node.type == "identifier":
            roles[node.start_byte] = on_name, ""
        elif node and node.id in members:
            roles[node.start_byte] = on_member, members[node.id]

    for call in captured.get("call", ()):
        called = call.child_by_field_name("function") or call.child_by_field_name("constructor")
        is_optional = call.child_count > 2 and statement.text_of(call.children[1]) == "?."
        note(called, "call", "read" if is_optional else "method")
        if called and (name := statement.text_of(called)).endswith(_TAKES_CALLBACK):
            for argument in call.children[-1].named_children[name.endswith("Listener") :][:1]:
                note(argument, "call", "read")
    for node in captured.get("written", ()):
        for name_node in names_in(node):
            note(name_node, "write", "set")
        note(node, "write", "set")
        if re.search(r"\.on[a-z]+$", statement.text_of(node)[-30:]):
            note(node.next_named_sibling, "call", "read")
    for node in captured.get("attribute", ()):
        if re.match("on[A-Z]", statement.text_of(node)):
            note(node.children[-1].named_child(0), "call", "read")
    for tag in captured.get("tag", ()):
        if named := tag.child_by_field_name("name"):
            is_intrinsic = named.id not in members and statement.text_of(named)[:1].islower()
            if is_intrinsic or tag.type == "jsx_closing_element":
                skipped.add(named.start_byte)
            note(named, "tag", "method")
    for node in captured.get("probe", ()):
        note(node, "probe", "probe")
    for clause in captured.get("exports", ()):
        is_forwarded = clause.parent is not None and clause.parent.child_by_field_name("source")
        for specifier in clause.named_children:
            skipped.update(name.start_byte for name in specifier.named_children[not is_forwarded :])
    return roles
