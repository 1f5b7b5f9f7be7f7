"""The imports and top-level names of a Python file."""

import ast
import threading
import warnings
from collections import Counter
from collections.abc import Iterator

from refine_replay.checks.project.modules import Import, ImportKind, Module
from refine_replay.syntax.caching import recent

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_MADE_AT_RUN_TIME = ("globals()", "locals()", "exec(", "sys.modules")
_ONE_AT_A_TIME = threading.Lock()  # Python 3.11 fails if two threads parse at once.


def parse_python(text: str) -> ast.Module | None:
    tree = python_tree_or_error(text)
    return tree if isinstance(tree, ast.Module) else None


@recent(200_000)
def python_tree_or_error(text: str) -> ast.Module | Exception:
    try:
        with (
            _ONE_AT_A_TIME,
            warnings.catch_warnings(action="ignore"),
        ):  # such as a bad escape in the app's strings
            return ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error.with_traceback(None)


def read_python(text: str) -> Module:
    if (tree := parse_python(text)) is None:
        return Module()
    imports: list[Import] = []
    names: set[str] = set()
    modules: dict[str, str] = {}
    bindings: Counter[str] = Counter()
    calls: list[tuple[int, str, str]] = []
    pending: list[tuple[ast.AST, ImportKind, bool]] = [(tree, "static", True)]
    while pending:
        node, kind, is_top_level = pending.pop()
        for name in names_bound_by(node):
            bindings[name] += 1
            if is_top_level or isinstance(node, ast.Global):
                names.add(name)
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Name):
                calls.append((node.lineno, node.func.value.id, node.func.attr))
        elif isinstance(node, ast.Import):
            imports += [Import(alias.name, node.lineno, (), kind) for alias in node.names]
            modules |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            imports.append(Import(source, node.lineno, tuple(alias.name for alias in node.names), kind))
            start = source + "." * bool(node.module)
            modules |= {alias.asname or alias.name: start + alias.name for alias in node.names}
        is_top_level = is_top_level and not isinstance(node, (*_FUNCTIONS, ast.ClassDef))
        pending += [(child, _kind_within(node, kind), is_top_level) for child in ast.iter_child_nodes(node)]
    imports.sort(key=lambda imported: imported.line)
    is_listable = "__getattr__" not in names and not makes_names_at_run_time(text)
    forwards = tuple(imported for imported in imports if "*" in imported.names)
    uses = {
        (name, member): Import(modules[name], line, (member,), "member")
        for line, name, member in sorted(calls, reverse=True)
        if name in modules and bindings[name] == 1
    }
    return Module(tuple(imports), frozenset(names) if is_listable else None, forwards, tuple(uses.values()))


def makes_names_at_run_time(text: str) -> bool:
    return any(sign in text for sign in _MADE_AT_RUN_TIME)


def names_bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Store):
            yield node.id
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.arg):
        yield node.arg
    elif isinstance(node, ast.Global):
        yield from node.names
    elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
        yield name  # a definition, an exception handler or a pattern


def _kind_within(node: ast.AST, kind: ImportKind) -> ImportKind:
    if isinstance(node, ast.If):
        tested = getattr(node.test, "id", None) or getattr(node.test, "attr", None)
        return "type" if tested == "TYPE_CHECKING" else "optional"
    if isinstance(node, ast.Try | ast.With):
        return "optional"
    return "dynamic" if kind == "static" and isinstance(node, _FUNCTIONS) else kind
