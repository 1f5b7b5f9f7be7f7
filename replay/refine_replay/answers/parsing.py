"""Tell which edit format an answer is in, and read it."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from refine_replay.answers import begin_patch, search_replace, tags, unified_diff
from refine_replay.answers.edits import Edit, Parsed, Refused, UnusableError, Write
from refine_replay.answers.fences import FENCE, fenced_blocks, file_named
from refine_replay.answers.json_fields import fields_in, json_values
from refine_replay.answers.tool_calls import Message, call_edits, message_in

_THINKING = re.compile(r"\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_NO_EDIT = "holds no edit in any known format"


def parse(answer: Any, known: Collection[str]) -> Parsed:
    """`known` are the names of the base's fields. Raises `UnusableError`."""
    parsed = _from_text(answer, known) if isinstance(answer, str) else _from_json(answer, known)
    if parsed is None or (parsed.output is None and not parsed.edits):
        raise UnusableError(_NO_EDIT)
    return parsed


def _from_json(value: Any, known: Collection[str]) -> Parsed | None:
    message = message_in(value)
    is_message = message.calls or (isinstance(value, dict) and ("role" in value or "choices" in value))
    if not is_message and (parsed := fields_in(value, known)):
        return parsed
    if message.is_cut_off:
        raise UnusableError("was cut off at the token limit")
    if edits := tuple(_called(message)):
        return Parsed("tool calls", edits)
    # A tool of the builder's own may take the fields as its arguments.
    structured = (fields_in(call.arguments, known) for call in message.calls)
    return next(filter(None, structured), None) or _from_text("\n".join(message.texts), known)


def _called(message: Message) -> Iterable[Edit]:
    for call in message.calls:
        if (failure := message.failures.get(call.id)) is None:
            yield from call_edits(call.name, call.arguments)
            continue
        try:
            paths = [edit.path for edit in call_edits(call.name, call.arguments)]
        except UnusableError:
            paths = [""]
        yield from (Refused(path, failure) for path in dict.fromkeys(paths))


def _from_text(answer: str, known: Collection[str]) -> Parsed | None:
    """The format whose mark comes first holds, since a file's text may quote any other."""
    answer = answer.removeprefix("\ufeff")
    if answer.count("\r\n") == answer.count("\n"):
        answer = answer.replace("\r\n", "\n")
    if thinking := _THINKING.match(answer):
        answer = answer[thinking.end() :]
    files = [block for block in fenced_blocks(answer, known) if block.name]

    def is_quoted(at: int) -> bool:
        return any(0 < at - file.start < len(file.body) and _is_a_file(file.body) for file in files)

    readers: list[tuple[str, re.Pattern[str], Callable[[str], Iterable[Edit]]]] = [
        ("tags", tags.START, tags.tag_edits),
        ("a patch", begin_patch.START, begin_patch.patch_edits),
        ("SEARCH/REPLACE", search_replace.START, lambda text: search_replace.named_blocks(text, known)),
        ("a unified diff", unified_diff.START, unified_diff.diff_edits),
    ]
    marks = [(mark.start(), name, read) for name, start, read in readers if (mark := start.search(answer))]
    marks = sorted([mark for mark in marks if not is_quoted(mark[0])], key=lambda mark: mark[0])
    first = min([len(answer), *(at for at, _, _ in marks), *(file.start for file in files)])
    for at, _, value in json_values(answer):
        if at < first and (parsed := _from_json(value, known)):
            return parsed
    for _, name, read in marks:
        if edits := tuple(read(answer)):
            return Parsed(name, edits)
    if files:
        edits = tuple(_listed(file.name or "", file.body) for file in files)
        return Parsed("whole files", edits)
    return None


def _is_a_file(body: str) -> bool:
    """Whether a named block holds a file's text, and not edits to that file."""
    starts = ("<<<", "--- ", "-------", "@@ ", "diff --git", "Index: ", "*** Begin Patch")
    # Models often give the name and the fence twice.
    lines = (line for line in body[:1000].split("\n") if line.strip())
    first = next((line for line in lines if not (FENCE.match(line) or file_named(line, ()))), "")
    return not first.lstrip().startswith(starts)


def _listed(name: str, body: str) -> Edit:
    return unified_diff.hunks_for(name, body) if body.startswith("@@ ") else Write(name, body)
