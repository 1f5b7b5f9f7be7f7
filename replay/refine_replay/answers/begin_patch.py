"""The patches of Codex's `apply_patch`, which start with `*** Begin Patch`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from refine_replay.answers.edits import (
    NOT_FOUND,
    Change,
    Delete,
    Edit,
    MismatchError,
    Move,
    UnusableError,
    Write,
)
from refine_replay.answers.lines import lines_of, places, text_from

START = re.compile(r"(?:^|(?<=['\"]))\*\*\* Begin Patch[ \t]*\n", re.MULTILINE)
_END = re.compile(r"^\*\*\* End Patch", re.MULTILINE)
_FILE = re.compile(r"^\*\*\* (Add|Delete|Update) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?", re.MULTILINE)
_PLAIN_PUNCTUATION = {
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " "),
}
# How lines are compared, strictest first.
_LENIENCY: tuple[Callable[[str], str] | None, ...] = (
    None,
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(_PLAIN_PUNCTUATION),
)


@dataclass(slots=True)
class _Chunk:
    """`after` is a line, such as a function's first, below which the chunk is looked for."""

    after: str = ""
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    ends_file: bool = False


def patch_edits(answer: str) -> Iterator[Edit]:
    at = 0
    while start := START.search(answer, at):
        if not (end := _END.search(answer, start.end())):
            raise UnusableError("has a patch with no `*** End Patch`")
        _, *pieces = _FILE.split(answer[start.end() : end.start()])
        for action, path, target, body in zip(*[iter(pieces)] * 4, strict=True):
            yield from _file_edits(action, path.strip(), target, lines_of(body))
        at = end.end()


def _file_edits(action: str, path: str, target: str | None, lines: list[str]) -> Iterator[Edit]:
    if action == "Delete":
        yield Delete(path)
    elif action == "Add":
        if any(line.strip() and line[0] != "+" for line in lines):
            raise UnusableError(f"adds {path} with a line that does not start with +")
        yield Write(path, text_from([line[1:] for line in lines if line.startswith("+")]))
    else:
        if chunks := _chunks(path, lines):
            parts = tuple((text_from(chunk.old), text_from(chunk.new)) for chunk in chunks)
            yield Change(path, partial(_apply, chunks), parts)
        if target:
            yield Move(path, target.strip())


def _chunks(path: str, lines: list[str]) -> list[_Chunk]:
    chunks = [_Chunk()]
    for line in lines:
        chunk = chunks[-1]
        if line.startswith("@@"):
            chunks.append(_Chunk(line[3:]))
        elif line.rstrip() == "*** End of File":
            chunk.ends_file = True
        elif line[:1] not in " +-":
            raise UnusableError(f"updates {path} with a line that starts with none of space, + and -")
        elif line or not chunk.ends_file:
            if line[:1] != "+":
                chunk.old.append(line[1:])
            if line[:1] != "-":
                chunk.new.append(line[1:])
    return [chunk for chunk in chunks if chunk.after or chunk.old != chunk.new or any(chunk.old)]


def _apply(chunks: list[_Chunk], text: str) -> str:
    lines, reached = lines_of(text), 0
    spans: list[tuple[int, int, list[str]]] = []
    for chunk in chunks:
        if chunk.after:
            if (at := _seek(lines, [chunk.after], reached)) is None:
                raise MismatchError(NOT_FOUND, f"{chunk.after}\n")
            reached = at + 1
        old, new = chunk.old, chunk.new
        if not old:
            spans.append((len(lines), 0, new))
            continue
        at = _seek(lines, old, reached, chunk.ends_file)
        if at is None and len(old) > 1 and not old[-1]:  # That blank line stands for the file's last newline.
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            at = _seek(lines, old, reached, chunk.ends_file)
        if at is None:
            raise MismatchError(NOT_FOUND, text_from(chunk.old))
        spans.append((at, len(old), new))
        reached = at + len(old)
    for at, length, new in sorted(spans, key=lambda span: span[0])[::-1]:
        lines[at : at + length] = new
    return text_from(lines[:-1] if lines[-1:] == [""] else lines)


def _seek(lines: list[str], sought: list[str], start: int, ends_file: bool = False) -> int | None:
    start = max(len(lines) - len(sought), 0) if ends_file else start
    return next((at for key in _LENIENCY for at in places(lines, sought, start, key)), None)
