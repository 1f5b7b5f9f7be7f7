"""The calls on `self` in Python classes whose every member can be read."""

import ast
import re

from refine_replay.checks.project.python_modules import names_bound_by, parse_python
from refine_replay.checks.substance.dangling.members import MethodCall

_MAKES_MEMBERS = ("__getattr", "setattr(", "__dict__", "vars(")


def python_method_calls(field: str, text: str) -> list[MethodCall]:
    if (
        "self." not in text
        or any(sign in text for sign in _MAKES_MEMBERS)
        or not (tree := parse_python(text))
    ):
        return []
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    bases = {getattr(base, "id", None) for node in classes for base in node.bases}
    # What is assigned to any object, or named in a string as `hasattr` does, may be there.
    anywhere = set(re.findall(r"""["'](\w++)["']""", text)).union(
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    )
    calls = []
    for owner in classes:
        if owner.bases or owner.keywords or owner.name in bases:
            continue
        members, called = _read_class(owner)
        # Classes in other files may complete a mixin or a base class.
        is_sure = "__init__" in members and not re.search("Mixin|Base|Abstract", owner.name)
        for name, line in sorted(called, key=lambda call: call[1]):
            is_met = name in members or name in anywhere or name.startswith("__")
            calls.append(
                MethodCall(field, line, owner.name, name, is_met, is_sure and not owner.decorator_list)
            )
    return calls


def _read_class(owner: ast.ClassDef) -> tuple[set[str], list[tuple[str, int]]]:
    members: set[str] = set()
    called = []
    pending: list[tuple[ast.AST, bool]] = [(node, True) for node in owner.body]
    while pending:
        node, is_in_body = pending.pop()
        if is_in_body:
            members.update(names_bound_by(node))
        match node:
            case ast.ClassDef():
                continue
            case ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr=name)):
                called.append((name, node.lineno))
        is_in_body = is_in_body and not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        pending += [(child, is_in_body) for child in ast.iter_child_nodes(node)]
    return members, called
