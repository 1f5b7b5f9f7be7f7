"""What ruff and mypy do not see in the source."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_constant_is_defined_twice():
    """The later one would silently win, also over a threshold with another meaning."""
    counts = Counter(
        (str(file.relative_to(ROOT)), target.id)
        for folder in ("replay", "tui")
        for file in (ROOT / folder).rglob("*.py")
        for statement in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    )
    assert counts and [name for name, count in counts.items() if count > 1] == []
