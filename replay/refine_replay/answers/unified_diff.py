"""Unified diffs. Models miscount lines, so a hunk is placed by its text, and its number only breaks a tie."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from refine_replay.answers.edits import (
    AMBIGUOUS,
    NOT_FOUND,
    Change,
    Delete,
    Edit,
    MismatchError,
    Move,
    UnusableError,
    Write,
)
from refine_replay.answers.lines import lines_of, matches, text_from

START = re.compile(
    r"^--- (?P<old>[^\t\n]+).*\n\+\+\+ (?P<new>[^\t\n]+).*\n(?=@@)"
    r"|^rename from (?P<source>.+)\nrename to (?P<target>.+)\n",
    re.MULTILINE,
)
_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_NO_FILE = "/dev/null"


@dataclass(slots=True)
class _Hunk:
    """`line` is the index at which its header puts it. `final_newline` is None where it does not say."""

    line: int | None
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    final_newline: bool | None = None


def diff_edits(answer: str) -> Iterator[Edit]:
    starts = list(START.finditer(answer))
    renamed = None
    for start, end in zip(starts, [*(later.start() for later in starts[1:]), len(answer)], strict=True):
        if start["source"]:
            yield (renamed := Move(start["source"], start["target"]))
            continue
        old, new = start["old"].strip(' "'), start["new"].strip(' "')
        if (old[:2], new[:2]) in (("a/", "b/"), ("/d", "b/"), ("a/", "/d")):
            old, new = old.removeprefix("a/"), new.removeprefix("b/")
        body = answer[start.end() : end]
        if new == _NO_FILE:
            yield Delete(old)
        elif old == _NO_FILE:
            yield Write(new, hunks_for(new, body).apply(""))
        else:
            if old != new and renamed != Move(old, new) and not old.startswith(new):  # Not app.js.orig.
                yield Move(old, new)
            yield hunks_for(new, body)


def hunks_for(path: str, body: str) -> Change:
    hunks = [_hunk(piece) for piece in re.split(r"^(?=@@)", body, flags=re.MULTILINE)[1:]]
    if not any(hunk.old or hunk.new for hunk in hunks):
        raise UnusableError(f"has a diff of {path} with no lines")
    parts = tuple((text_from(hunk.old), text_from(hunk.new)) for hunk in hunks)
    return Change(path, partial(_apply, hunks), parts)


def _hunk(text: str) -> _Hunk:
    header, *lines = lines_of(text)
    numbers = _HEADER.match(header)
    counts = numbers and (int(numbers[2] or 1), int(numbers[3] or 1))
    hunk = _Hunk(int(numbers[1]) - (numbers[2] != "0") if numbers else None)
    length = next((at for at, line in enumerate(lines) if line[:1] not in " +-\\"), len(lines))
    while length and not lines[length - 1]:
        length -= 1
    sign = " "
    for line in lines[:length]:
        if line in ("", "-- ") and counts == (len(hunk.old), len(hunk.new)):
            break  # What follows is prose, whose bullets look like removed lines.
        if line.startswith("\\"):
            hunk.final_newline = sign == "-" and hunk.final_newline is not False
            continue
        sign = line[:1]
        if sign != "+":
            hunk.old.append(line[1:])
        if sign != "-":
            hunk.new.append(line[1:])
    return hunk


def _apply(hunks: list[_Hunk], text: str) -> str:
    lines, shift, final_newline = lines_of(text), 0, text.endswith("\n") or not text
    for hunk in hunks:
        expected = None if hunk.line is None else hunk.line + shift
        if not hunk.old:
            at, new = len(lines) if expected is None else max(expected, 0), hunk.new
        elif not (found := matches(lines, hunk.old, hunk.new)):
            raise MismatchError(NOT_FOUND, text_from(hunk.old))
        elif len(found) > 1 and expected is None:
            raise MismatchError(AMBIGUOUS, text_from(hunk.old))
        else:
            _, at, new = min((abs(index - (expected or 0)), index, new) for index, new in found)
        lines[at : at + len(hunk.old)] = new
        shift += len(hunk.new) - len(hunk.old)
        final_newline = final_newline if hunk.final_newline is None else hunk.final_newline
    return text_from(lines) if final_newline else "\n".join(lines)
