"""Whole files, each in a fenced block under its name, as in aider's `whole` format."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from refine_replay.answers.paths import is_field_name

FENCE = re.compile(r"^(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)
_LABEL = re.compile(r"^(?:\d+\.|[-*] |file(?: ?name)?:|path:)", re.IGNORECASE)
_NAME_IN_INFO = re.compile(r"""(?:[:\s]|^)(?:\w+=)?["']?([^\s:="']+)["']?$""")


class Block(NamedTuple):
    """`start` is where the body stands in the answer. `name` is the file that it is said to be, if any."""

    name: str | None
    body: str
    start: int


def fenced_blocks(answer: str, known: Collection[str]) -> Iterator[Block]:
    """A block that is never closed runs to the end, and aider writes it all the same."""
    fences = FENCE.finditer(answer)
    for opening in fences:
        depth, end = 1, len(answer)
        for fence in fences:
            # A fence with a language opens a block within this one, as in a README.
            if fence[1].startswith(opening[1]) and not (depth := depth + (1 if fence[2].strip() else -1)):
                end = fence.start()
                break
        above = answer[max(opening.start() - 300, 0) : opening.start()].rstrip().rpartition("\n")[2]
        in_info = _NAME_IN_INFO.search(opening[2].strip()[:300])
        name = file_named(above, known)
        if not name and in_info and "." in in_info[1]:
            name = file_named(in_info[1], known)
        yield Block(name, answer[opening.end() + 1 : end], opening.end() + 1)


def file_named(line: str, known: Collection[str]) -> str | None:
    """The file that a line names and nothing else, whatever Markdown surrounds it."""
    name = _LABEL.sub("", line.strip().lstrip("#").strip(" *")).strip(" *`:").replace("\\_", "_")
    return name if is_field_name(name, known) else None
