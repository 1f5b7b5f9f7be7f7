"""Declarations: in Python, one that a later one overwrites, and an enum member that does not exist."""

import ast
from collections import Counter
from collections.abc import Iterator
from enum import Enum

from refine_replay.checks.findings.reading.python_backend import APPS, ROUTERS, dotted, last_name
from refine_replay.checks.project import Project
from refine_replay.checks.project.modules import Import
from refine_replay.checks.project.python_modules import names_bound_by, parse_python
from refine_replay.model.verdicts import Finding

CHECK = "declarations"
ENUM_BASES = frozenset({"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"})
# Any other decorator may keep the function somewhere, and then its name is free to be used again.
PLAIN_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "property", "dataclass", "unique", "cache", "lru_cache"}
)

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_INHERITED = frozenset([*dir(str), *dir(int), *vars(Enum), "mro"])
_MOST_LISTED = 8


def find(project: Project, field: str) -> Iterator[Finding]:
    for line, message in project.fact(_overwritten, field):
        yield Finding(CHECK, "blocker", field, line, message)
    for origin, member, line in project.fact(_member_uses, field):
        (name,) = origin.names
        target = project.resolve(field, origin) if origin.source else None
        home = field if target is None else target.field if target.kind == "local" else None
        members = project.fact(_enums, home).get(name) if home else None
        if members is not None and member not in members:
            listed = ", ".join(members[:_MOST_LISTED]) + (", …" if len(members) > _MOST_LISTED else "")
            yield Finding(
                CHECK,
                "blocker",
                field,
                line,
                f"{name} has no member {member}. Add it, or use one of: {listed}.",
            )


def _overwritten(field: str, text: str) -> list[tuple[int, str]]:
    if (tree := parse_python(text)) is None:
        return []
    scopes: list[ast.Module | ast.ClassDef] = [tree, *(n for n in tree.body if isinstance(n, ast.ClassDef))]
    return [found for scope in scopes for found in _overwritten_in(scope, "flask" in text)]


def _overwritten_in(scope: ast.Module | ast.ClassDef, uses_flask: bool) -> Iterator[tuple[int, str]]:
    declared: dict[str, ast.stmt] = {}
    unread: set[str] = set()
    for statement in scope.body:
        unread -= _read_at_once(statement)
        for name in _declared_by(statement, isinstance(scope, ast.ClassDef)):
            earlier = declared.get(name)
            if earlier and name != "_" and _clashes(scope, earlier, statement, name in unread, uses_flask):
                yield (
                    statement.lineno,
                    f"{name} is declared again, which overwrites the earlier one. Rename one, or merge them.",
                )
            declared[name] = statement
            unread.add(name)


def _clashes(scope: ast.AST, earlier: ast.stmt, later: ast.stmt, is_unread: bool, uses_flask: bool) -> bool:
    both = (earlier, later)
    if any(isinstance(each, _DEFINITIONS) for each in both):
        keepers = [_decorators(each) - PLAIN_DECORATORS for each in both]
        if uses_flask and (shared := _routers(earlier) & _routers(later)):
            return bool(shared)  # Flask refuses two views of one name
        if isinstance(earlier, ast.ClassDef) and isinstance(later, ast.ClassDef):
            is_unread = later.name not in _read_at_once(later)  # functions will find the later one
        # `name = None` above a definition only reserves the name.
        return is_unread and not keepers[0] and isinstance(earlier, (*_DEFINITIONS, ast.ImportFrom))
    made = [_constructed(each) for each in both]
    if isinstance(scope, ast.ClassDef):
        types = {ast.dump(each.annotation) for each in both if isinstance(each, ast.AnnAssign)}
        return is_unread and (_is_enum(scope) or all(made) or len(types) == 2)
    return made[0] == made[1] and made[0] in (*APPS, *ROUTERS) and not is_unread


def _decorators(node: ast.stmt) -> set[str]:
    return {last_name(getattr(each, "func", each)) for each in getattr(node, "decorator_list", ())}


def _routers(node: ast.stmt) -> set[str]:
    calls = [each for each in getattr(node, "decorator_list", ()) if isinstance(each, ast.Call)]
    unnamed = [dotted(call.func) for call in calls if all(word.arg != "endpoint" for word in call.keywords)]
    verbs = (".route", ".get", ".post", ".put", ".patch", ".delete")
    return {name.rpartition(".")[0] for name in unnamed if name.endswith(verbs)}


def _constructed(node: ast.stmt) -> str:
    value = getattr(node, "value", None)
    return last_name(value.func) if isinstance(value, ast.Call) else ""


def _declared_by(statement: ast.stmt, is_in_class: bool) -> list[str]:
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name), value=ast.expr()):
            return [name]
        case ast.AnnAssign(ast.Name(name)) if is_in_class:  # a field of a schema
            return [name]
        case ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
    return []


def _read_at_once(statement: ast.stmt) -> set[str]:
    """The names that are read when the statement runs, as opposed to when a function of it is called."""
    names, pending = set(), list[ast.AST]([statement])
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            names.add(node.id)
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        pending += [
            part for part in ast.iter_child_nodes(node) if not (is_function and isinstance(part, ast.stmt))
        ]
    return names


def _is_enum(node: ast.ClassDef) -> bool:
    bases = {last_name(base) for base in node.bases}
    return bool(bases & ENUM_BASES) and bases <= {*ENUM_BASES, "str", "int"} and not node.keywords


def _enums(field: str, text: str) -> dict[str, tuple[str, ...]]:
    """Each enum with every name that its body binds."""
    tree = parse_python(text) if "Enum" in text or "Flag" in text else None
    found = {}
    for node in tree.body if tree else ():
        if isinstance(node, ast.ClassDef) and _is_enum(node) and _decorators(node) <= PLAIN_DECORATORS:
            parts = [
                part
                for line in node.body
                for part in ([line] if isinstance(line, _DEFINITIONS) else ast.walk(line))
            ]
            if not any(isinstance(part, ast.For) for part in parts):
                found[node.name] = tuple(
                    dict.fromkeys(name for part in parts for name in names_bound_by(part))
                )
    return found


def _member_uses(field: str, text: str) -> list[tuple[Import, str, int]]:
    """Each `Class.member` whose class is bound once in the file. A class of this file has no `source`."""
    nodes = list(ast.walk(tree)) if (tree := parse_python(text)) else []
    bound = Counter(name for node in nodes for name in names_bound_by(node))
    origins = {node.name: Import("", 1, (node.name,)) for node in nodes if isinstance(node, ast.ClassDef)}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            origins |= {alias.asname or alias.name: Import(source, 1, (alias.name,)) for alias in node.names}
        elif isinstance(node, ast.Import):
            origins |= {alias.asname or alias.name: Import(alias.name, 1) for alias in node.names}
    origins = {name: origin for name, origin in origins.items() if bound[name] == 1}
    uses, assigned = [], set()
    for node in nodes:
        match node:
            case ast.Attribute(owner, member, context) | ast.Subscript(
                owner, ast.Constant(str(member)), context
            ):
                if not isinstance(context, ast.Load):
                    assigned.add(member)
                elif member not in _INHERITED and member[:1] != "_" and (origin := _origin(owner, origins)):
                    uses.append((origin, member, node.lineno))
    return [use for use in uses if use[1] not in assigned]


def _origin(owner: ast.expr, origins: dict[str, Import]) -> Import | None:
    """The import that would give `Status` or `models.Status`."""
    match owner:
        case ast.Name(name) if name in origins and origins[name].names:
            return origins[name]
        case ast.Attribute(ast.Name(module), name) if module in origins and name[0].isupper():
            source, _, names, _ = origins[module]
            dot = "." if names and not source.endswith(".") else ""
            return Import(dot.join((source, *names)), 1, (name,)) if source else None
    return None
