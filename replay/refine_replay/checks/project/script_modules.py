"""The imports and exports of JavaScript and TypeScript."""

import re

from refine_replay.checks.project.modules import Import, Module
from refine_replay.checks.project.view import line_at

_IMPORT = re.compile(
    r"""^[ \t]*import\s*(type\s)?(?:([\w$*{},\s]{1,4000}?)from\s*)?["']([^"'\n]+)["']""", re.M
)


def read_script(field: str, text: str) -> Module:
    return Module(
        tuple(
            Import(found[3], line_at(text, found.start()), (), "type" if found[1] else "static")
            for found in _IMPORT.finditer(text)
        )
    )
