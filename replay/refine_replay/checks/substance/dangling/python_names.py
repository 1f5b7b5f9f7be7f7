"""Uses of names that a Python file binds nowhere."""

import ast
import builtins

from refine_replay.checks.project.python_modules import makes_names_at_run_time, names_bound_by, parse_python

# What `site`, gettext, Windows, notebooks and newer Pythons add, so that the answer is the same everywhere.
_EXTRA_BUILTINS = """
_ copyright credits exit help license quit WindowsError PythonFinalizationError display get_ipython
dbutils spark reveal_type
"""
EXTRA_BUILTINS = frozenset(_EXTRA_BUILTINS.split())


def undefined_python_names(field: str, text: str) -> dict[str, int]:
    """Each with the line of its first use. Annotations are left out, as they need not be evaluated."""
    tree = parse_python(text)
    if tree is None or makes_names_at_run_time(text) or "NameError" in text:
        return {}
    bound = {*dir(builtins), *EXTRA_BUILTINS}
    used: dict[str, int] = {}
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        bound.update(names_bound_by(node))
        if isinstance(node, ast.Name) and not node.id.startswith("__"):
            used[node.id] = min(node.lineno, used.get(node.id, node.lineno))
        annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
        pending += [child for child in ast.iter_child_nodes(node) if child not in annotations]
    return {} if "*" in bound else {name: line for name, line in used.items() if name not in bound}
