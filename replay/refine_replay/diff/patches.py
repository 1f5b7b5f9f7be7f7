"""A change of files as a patch that `git apply` takes."""

import re
from difflib import unified_diff


def file_patch(path: str, before: str | None, after: str, mode: str = "100644") -> str:
    """`before` is None for a new file, which gets the `mode`."""
    old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    head = f"diff --git {old} {new}\n" + (f"new file mode {mode}\n" if before is None else "")
    sides = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before or "", after))
    lines = unified_diff(next(sides), next(sides), "/dev/null" if before is None else old, new)
    return head + "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _quoted(path: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", path)
    return path if escaped == path and " " not in path else f'"{escaped}"'
