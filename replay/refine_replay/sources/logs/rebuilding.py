"""Work out each file's text before and after a turn, as far as the log makes it certain."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeAlias

from refine_replay.answers.decoding import Files
from refine_replay.answers.edits import Change, Delete, Edit, Move, UnusableError, Write
from refine_replay.answers.lines import lines_of, text_from
from refine_replay.answers.tool_calls import call_edits
from refine_replay.model.fields import OUTSIDE, Part, seen_in_part
from refine_replay.sources.logs import shell
from refine_replay.sources.logs.sessions import Call, Command, Hunk, Look, Turn

# A file's text as committed by that time, if that was after the other time. It is only a candidate.
Committed: TypeAlias = Callable[[str, datetime, datetime | None], str | None]

UNKNOWN = seen_in_part(())
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_PATH_IN_PATCH = re.compile(r"^(\*\*\* (?:(?:Add|Delete|Update) File|Move to): )(.+)$", re.MULTILINE)


@dataclass(slots=True)
class Touched:
    """A file that a turn changed. Each side is its text, None if it is not there, or `UNKNOWN`."""

    before: Any
    after: Any
    parts: list[Part] = field(default_factory=list)
    # Whether undoing the parts, last first, leads from `after` back to `before`.
    is_reversible: bool = True
    is_from_repository: bool = False

    @property
    def result(self) -> Any:
        return seen_in_part(self.parts) if self.after is UNKNOWN else self.after


class Workspace:
    """The project's files through one session. Their texts are held only in memory."""

    def __init__(self, root: str, committed: Committed) -> None:
        self._root = posixpath.normpath(root.replace("\\", "/")).rstrip("/") + "/" if root else ""
        self._committed = committed
        self._texts: dict[str, str | None] = {}
        self._changed_at: dict[str, datetime] = {}
        self._touched: dict[str, Touched] = {}

    def play(self, turn: Turn) -> tuple[dict[str, Touched], list[Call]]:
        """What the turn did to each file, and its calls with the paths that the fields have."""
        self._touched, calls = {}, []
        for at, step in turn.steps:
            match step:
                case Call():
                    calls.append(self._call(self._with_field_names(step), at))
                case Look():
                    self._look(self._name(step.path, step.folder), step)
                case Command(text):
                    self._command(text)
        return self._touched, calls

    def _name(self, path: str, folder: str) -> str:
        path = path.strip().replace("\\", "/")
        whole = posixpath.normpath(
            path if _ABSOLUTE.match(path) else posixpath.join(folder.replace("\\", "/"), path)
        )
        if self._root and whole.startswith(self._root):
            return whole.removeprefix(self._root)
        is_outside = _ABSOLUTE.match(whole) or whole.startswith("..")
        return OUTSIDE + whole.replace(":", "").lstrip("./") if is_outside else whole

    def _with_field_names(self, call: Call) -> Call:
        def name(path: str) -> str:
            return self._name(path, call.folder)

        if isinstance(call.input, str):
            given: Any = _PATH_IN_PATCH.sub(lambda line: line[1] + name(line[2]), call.input)
        else:
            given = call.input | {"file_path": name(call.input["file_path"])}
        found = {name(path): text for path, text in call.found.items()}
        return replace(call, input=given, found=found, hunks={name(p): h for p, h in call.hunks.items()})

    def _look(self, name: str, look: Look) -> None:
        if look.text is not None and look.line is None:
            self._learn(name, look.text)
        elif (known := self._texts.pop(name, None)) and look.text and look.line:
            rest = known.split("\n")[look.line - 1 :]
            if known.count("\n") + 1 == look.line_count and "\n".join(rest).startswith(look.text):
                self._texts[name] = known

    def _command(self, command: str) -> None:
        for name in [name for name in self._texts if shell.may_change(command, name)]:
            del self._texts[name]
        for name, touched in self._touched.items():
            if shell.replaces(command, name):
                touched.after, touched.parts, touched.is_reversible = UNKNOWN, [], False
            elif shell.may_change(command, name):
                touched.is_reversible = False

    def _learn(self, name: str, text: str | None) -> None:
        """A whole text also tells what the turn's earlier edits left, and often what they started from."""
        self._texts[name] = text
        touched = self._touched.get(name)
        if touched and touched.after is UNKNOWN and text is not None:
            touched.after = text
            if touched.before is UNKNOWN and touched.is_reversible:
                touched.before = _undone(text, touched.parts)

    def _call(self, call: Call, at: datetime) -> Call:
        if call.failure:
            return call
        for name, text in call.found.items():
            self._learn(name, text)
        call = self._as_the_tool_deletes(call)
        try:
            edits = call_edits(call.name, call.input)
        except UnusableError as error:
            return replace(call, failure=f"it cannot be read: it {error}")
        for edit in edits:
            # Hunks describe the whole call, so they can vouch for a text only before its first edit.
            self._edit(edit, call, call.hunks.pop(edit.path, []), at)
            self._changed_at[edit.path] = at
        return call

    def _as_the_tool_deletes(self, call: Call) -> Call:
        """Claude Code's Edit, told to replace lines with nothing, takes the line break after them too."""
        match call.input:
            case {"file_path": name, "old_string": str(old), "new_string": ""} if not old.endswith("\n"):
                if call.hunks.get(name) and f"{old}\n" in (self._texts.get(name) or ""):
                    return replace(call, input=call.input | {"old_string": f"{old}\n"})
        return call

    def _edit(self, edit: Edit, call: Call, hunks: list[Hunk], at: datetime) -> None:
        name = edit.path
        old = self._texts.get(name, UNKNOWN)
        match edit:
            case Write(_, text):
                if hunks and not (isinstance(old, str) and (name in call.found or _agrees(old, hunks))):
                    old = _before_hunks(text, hunks)
                is_added = call.name == "apply_patch" and name not in self._changed_at
                self._leave(name, None if old is UNKNOWN and is_added else old, text)
            case Delete():
                self._leave(name, old, None)
            case Move(_, to):
                parts = self._touched[name].parts if name in self._touched else []
                self._leave(name, old, None)
                self._leave(to, self._texts.get(to), old).parts = parts
            case Change():
                new = _changed(edit, old, [] if name in call.found else hunks)
                is_from_repository = False
                if new is UNKNOWN and not edit.may_create:
                    old = self._committed(name, at, self._changed_at.get(name)) or UNKNOWN
                    new = _changed(edit, old, hunks)
                    is_from_repository = new is not UNKNOWN
                touched = self._leave(name, UNKNOWN if new is UNKNOWN else old, new, is_reversible=True)
                touched.parts += edit.parts
                touched.is_from_repository |= is_from_repository

    def _leave(self, name: str, old: Any, new: Any, *, is_reversible: bool = False) -> Touched:
        touched = self._touched.setdefault(name, Touched(old, new))
        touched.after = new
        touched.is_reversible &= is_reversible
        if new is UNKNOWN:
            self._texts.pop(name, None)
        else:
            self._texts[name] = new
        return touched


def _changed(change: Change, old: Any, hunks: list[Hunk]) -> Any:
    """The tool did apply the edit, so a text that it does not fit is not the file's."""
    if old is UNKNOWN or (old is not None and not _agrees(old, hunks)):
        return UNKNOWN
    new = Files({} if old is None else {change.path: old}).apply(change).after
    return UNKNOWN if new is None else new


def _agrees(text: str, hunks: list[Hunk]) -> bool:
    """Whether the text has each hunk's old lines at the hunk's place. Claude Code reports tabs as spaces."""
    lines = text.split("\n") if hunks else []
    return all(
        "".join("".join(lines[start - 1 : start - 1 + len(old)]).split()) == "".join("".join(old).split())
        for start, diff in hunks
        if (old := [line[1:] for line in diff if line[:1] in " -"])
    )


def _undone(text: str, parts: list[Part]) -> Any:
    for old, new in reversed(parts):
        if not new or text.count(new) != 1:
            return UNKNOWN
        text = text.replace(new, old)
    return text


def _before_hunks(text: str, hunks: list[Hunk]) -> str:
    """What a file was before it was written whole, from the tool's report of the difference."""
    after, before = lines_of(text), list[str]()
    indent = "\t" if "\n\t" in text else "  "
    taken = 0
    for start, diff in hunks:
        between = max(start - 1 - len(before), 0)
        before += after[taken : taken + between]
        taken += between
        for line in diff:
            if line.startswith("-"):
                depth = (len(line) - 1 - len(line[1:].lstrip(" "))) // 2
                before.append(indent * depth + line[1 + 2 * depth :])
            elif not line.startswith("\\"):
                before += [] if line.startswith("+") else after[taken : taken + 1]
                taken += 1
    signs = "".join(line[:1] for line in hunks[-1].lines)
    lacked_newline = "-\\" in signs or not (text.endswith("\n") or "+\\" in signs)
    return text_from(before + after[taken:]).removesuffix("\n" * lacked_newline)
