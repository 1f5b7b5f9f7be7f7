"""SEARCH/REPLACE blocks, matched as aider matches them, or as Cline does."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from refine_replay.answers.edits import NOT_FOUND, Change, MismatchError, UnusableError
from refine_replay.answers.fences import FENCE, file_named
from refine_replay.answers.lines import lines_of, matches, places, text_from
from refine_replay.model.fields import Part

START = re.compile(r"^[ \t]*(?:<{3,9}|-{3,9}) SEARCH>?[ \t]*$", re.MULTILINE)
_DIVIDER = re.compile(r"^[ \t]*={5,9}[ \t]*$|^={3,4}$", re.MULTILINE)
_END = re.compile(r"^[ \t]*(?:>{3,9}|\+{3,9}) REPLACE>?[ \t]*$", re.MULTILINE)
_ELISION = re.compile(r"^[ \t]*\.\.\.\n", re.MULTILINE)


def named_blocks(answer: str, known: Collection[str]) -> Iterator[Change]:
    """A block belongs to the file named above it, or else to that of the block before."""
    path = ""
    for above, marker, part in _blocks(answer):
        candidates = [line for line in lines_of(above)[-3:] if line.strip() and not FENCE.match(line)]
        path = (candidates and file_named(candidates[-1], known)) or path
        apply = partial(_as_cline, [part]) if "-" in marker else partial(_as_aider, *part)
        yield Change(path, apply, (part,))


def blocks_for(path: str, diff: str) -> Change:
    """The blocks of one `replace_in_file`."""
    parts = tuple(part for _, _, part in _blocks(diff))
    if not parts:
        raise UnusableError(f"has no SEARCH/REPLACE block in its edit of {path}")
    return Change(path, partial(_as_cline, parts), parts)


def _blocks(text: str) -> Iterator[tuple[str, str, Part]]:
    at = 0
    while start := START.search(text, at):
        end = _END.search(text, start.end())
        dividers = list(_DIVIDER.finditer(text, start.end(), end.start())) if end else []
        if not (end and dividers) or START.search(text, start.end(), end.start()):
            raise UnusableError("has a SEARCH/REPLACE block that is not complete")
        # Underlines in the text itself look like dividers, which nearly always have seven signs.
        divider = next((found for found in dividers if found[0] == "=" * 7), dividers[0])
        old, new = text[start.end() + 1 : divider.start()], text[divider.end() + 1 : end.start()]
        yield text[at : start.start()], start[0], (old, new)
        at = end.end()


def _as_aider(old: str, new: str, text: str) -> str:
    """The first match of whole lines, which may all be indented by another amount."""
    if not old.strip():
        return text + new
    lines, sought = lines_of(text), lines_of(old)
    has_stray_blank = len(sought) > 2 and not sought[0].strip()
    for wanted in (sought, sought[1:]) if has_stray_blank else (sought,):
        for at, replacement in matches(lines, wanted, lines_of(new)):
            return text_from([*lines[:at], *replacement, *lines[at + len(wanted) :]])
    olds, news = _ELISION.split(old), _ELISION.split(new)
    if len(olds) == 1 or len(olds) != len(news):
        raise MismatchError(NOT_FOUND, old)
    for piece, replacing in zip(olds, news, strict=True):
        if piece and text.count(piece) != 1:
            raise MismatchError(NOT_FOUND, piece)
        text = text.replace(piece, replacing) if piece else text + replacing
    return text


def _as_cline(parts: Sequence[Part], text: str) -> str:
    """Every block is looked for in the text as it was, from where the block before it ended."""
    spans: list[tuple[int, int, str]] = []
    reached = 0
    for old, new in parts:
        start, end = _span(text, old, reached) if old else (0, len(text))
        if any(start < other_end and other_start < end for other_start, other_end, _ in spans):
            raise MismatchError("two of its blocks overlap", old)
        spans.append((start, end, new))
        reached = max(reached, end)
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _span(text: str, old: str, reached: int) -> tuple[int, int]:
    if (start := text.find(old, reached)) < 0:
        lines, sought = lines_of(text), lines_of(old)
        for at in places(lines, sought, text.count("\n", 0, reached), str.strip):
            return len(text_from(lines[:at])), len(text_from(lines[: at + len(sought)]))
        if (start := text.find(old)) < 0:
            raise MismatchError(NOT_FOUND, old)
    return start, start + len(old)
