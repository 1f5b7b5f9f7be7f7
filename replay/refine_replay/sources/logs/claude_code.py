"""Claude Code's logs: a record for each message, with a tool's result in a `user` record of its own."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from refine_replay.sources.logs import shell
from refine_replay.sources.logs.sessions import (
    CLAUDE_CODE,
    Call,
    Command,
    Hunk,
    Look,
    Session,
    Step,
    Turn,
    count_in,
    failure_in,
    text_in,
    time_in,
)

_EDITING_TOOLS = ("Write", "Edit", "MultiEdit")
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NOT_A_PERSON = re.compile(
    r"\s*(?:<(?:local-command|bash-|task-notification|system-reminder|ide_|teammate-message|user-prompt-submit)"
    r"|\[Request interrupted|This session is being continued from|Caveat: The messages below"
    r"|Base directory for this skill|Stop hook feedback)"
)
_SLASH_COMMAND = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)
# What a tool reports having done, which a person may have altered before allowing it.
_AS_DONE = {"oldString": "old_string", "newString": "new_string", "content": "content"}


def read_session(records: Iterable[dict[str, Any]]) -> Session:
    reader = _Reader()
    for record in records:
        reader.take(record)
    # A command such as /theme is answered by the program, and is no request.
    turns = reader.session.turns
    turns[:] = [turn for turn in turns if turn.model or turn.steps or (turn.request or "/")[0] != "/"]
    return reader.session


class _Reader:
    def __init__(self) -> None:
        self.session = Session(CLAUDE_CODE)
        self._at: datetime | None = None
        self._folder = ""
        self._seen: set[str] = set()
        self._waiting: dict[str, tuple[str, dict[str, Any]]] = {}
        self._output_tokens: dict[str, int] = {}

    def take(self, record: dict[str, Any], is_nested: bool = False) -> None:
        self._at = time_in(record) or self._at
        if isinstance(folder := record.get("cwd"), str) and folder != self._folder:
            self._folder = folder
            if not self.session.root or re.match(rf"{re.escape(folder)}[/\\]", self.session.root):
                self.session.root = folder
        if isinstance(session := record.get("sessionId"), str) and not is_nested:
            self.session.id = session
        uuid = str(record.get("uuid") or f"{self.session.id} {self._at} {len(self._seen)}")
        if self._at is None or uuid in self._seen:
            return
        self._seen.add(uuid)
        is_main = not (is_nested or record.get("isSidechain"))
        match record:
            case {"type": "progress", "data": {"message": dict(nested)}} if not is_nested:
                self.take(nested, is_nested=True)
            case {"type": "attachment", "attachment": {"type": "edited_text_file", "filename": str(path)}}:
                self._add(uuid, Look(path, self._folder))
            case {"type": "assistant", "message": dict(message)}:
                self._take_answer(uuid, message, is_main)
            case {"type": "user", "message": {"content": content}}:
                results = _blocks(content, "tool_result")
                for result in results:
                    self._take_result(
                        uuid, result, record.get("toolUseResult") if len(results) == 1 else None
                    )
                if is_main and not results:
                    self._take_words(uuid, record, text_in(content))

    def _turn(self, uuid: str) -> Turn:
        assert self._at
        if not self.session.turns:
            self.session.turns.append(Turn(uuid, self._at, None))
        return self.session.turns[-1]

    def _add(self, uuid: str, step: Step) -> None:
        assert self._at
        self._turn(uuid).steps.append((self._at, step))

    def _take_words(self, uuid: str, record: dict[str, Any], texts: list[str]) -> None:
        assert self._at
        if texts and texts[0].startswith("<bash-input>") and self.session.turns:
            self._add(uuid, Command(re.sub("</?bash-input>", "", texts[0])))
        origin = record.get("origin")
        is_sent = isinstance(origin, dict) and origin.get("kind") not in ("human", "user", None)
        if is_sent or any(record.get(key) for key in ("isMeta", "isCompactSummary", "sourceToolUseID")):
            return
        words = "\n".join(text for text in texts if not _NOT_A_PERSON.match(text)).strip()
        if words.startswith("<command-"):
            words = " ".join(value for _, value in _SLASH_COMMAND.findall(words)).strip()
        if words or (not texts and _blocks(record["message"]["content"], "image")):
            self.session.turns.append(Turn(uuid, self._at, words or "(an image)"))
            self._output_tokens = {}

    def _take_answer(self, uuid: str, message: dict[str, Any], is_main: bool) -> None:
        for block in _blocks(message.get("content"), "tool_use"):
            if isinstance(block.get("input"), dict):
                self._waiting[str(block.get("id"))] = str(block.get("name")), block["input"]
        model, usage = message.get("model"), message.get("usage")
        if not is_main or not isinstance(model, str) or model == "<synthetic>":
            return
        turn = self._turn(uuid)
        turn.model = model
        if isinstance(usage, dict):
            # A message is logged block by block, each time with its counts so far.
            self._output_tokens[str(message.get("id", uuid))] = count_in(usage, "output_tokens") or 0
            turn.input_tokens = sum(count_in(usage, key) or 0 for key in _INPUT_TOKENS)
            turn.output_tokens = sum(self._output_tokens.values())

    def _take_result(self, uuid: str, result: dict[str, Any], details: object) -> None:
        call_id = str(result.get("tool_use_id"))
        name, given = self._waiting.pop(call_id, ("", {}))
        said = "\n".join(text_in(result.get("content")))
        has_failed = bool(result.get("is_error")) or isinstance(details, str)
        if name in _EDITING_TOOLS and isinstance(path := given.get("file_path"), str):
            if has_failed:
                self._add(uuid, Call(call_id, name, given, self._folder, failure_in(said or str(details))))
                if "modified since" in said:
                    self._add(uuid, Look(path, self._folder))
            else:
                self._add(uuid, self._call(call_id, name, given, said, details))
        elif name == "Bash" and isinstance(command := given.get("command"), str):
            for step in shell.steps_of(call_id, command, self._folder, not has_failed):
                self._add(uuid, step)
        elif name == "Read":
            match details:
                case {
                    "file": {"filePath": str(path), "content": str(text), "totalLines": int(count)} as read
                }:
                    line = read.get("startLine")
                    is_whole = text.count("\n") + 1 == count
                    line = None if is_whole else line if isinstance(line, int) else 1
                    self._add(uuid, Look(path, self._folder, text, line, count))

    def _call(self, call_id: str, name: str, given: dict[str, Any], said: str, details: object) -> Call:
        details, path = details if isinstance(details, dict) else {}, given["file_path"]
        done = {ours: details[key] for key, ours in _AS_DONE.items() if isinstance(details.get(key), str)}
        call = Call(call_id, name, {key: done.get(key, value) for key, value in given.items()}, self._folder)
        original = details.get("originalFile", details.get("originalFileContents"))
        if details.get("type") == "create" or said.startswith("File created"):
            call.found[path] = None
        elif isinstance(original, str) and (original or not given.get("old_string")):
            call.found[path] = original
        for hunk in details["structuredPatch"] if isinstance(details.get("structuredPatch"), list) else ():
            match hunk:
                case {"oldStart": int(line), "lines": list(lines)} if all(isinstance(x, str) for x in lines):
                    call.hunks.setdefault(path, []).append(Hunk(line, lines))
        return call


def _blocks(content: object, kind: str) -> list[dict[str, Any]]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]
