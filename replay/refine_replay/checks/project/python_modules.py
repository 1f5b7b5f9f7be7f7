"""The imports and top-level names of a Python file."""

import ast

from refine_replay.checks.project.modules import Import, Module


def read_python(text: str) -> Module:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return Module()
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [Import(alias.name, node.lineno) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            imports.append(Import(source, node.lineno, tuple(alias.name for alias in node.names)))
    return Module(tuple(imports))
