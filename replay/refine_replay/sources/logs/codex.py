"""Codex's rollout files. Newer ones wrap each item in a `payload`; older ones give it bare, with no time."""

import json
import posixpath
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from refine_replay.answers.lines import lines_of
from refine_replay.answers.tool_calls import patch_in
from refine_replay.sources.logs import shell
from refine_replay.sources.logs.sessions import (
    CODEX,
    Call,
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

_NOT_A_PERSON = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|skill|user_shell_command|user_action"
    r"|subagent_notification|permissions|INSTRUCTIONS|/?image)\b|# AGENTS\.md instructions|Warning: apply_patch"
    r"|Warning: The maximum number of|Another language model started|You were originally given instructions)"
)
_FOLDER = re.compile(r"<cwd>(.+?)</cwd>|Current working directory: (.+)")
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.MULTILINE)
_SHORTENED = re.compile(
    r"(?:tokens|chars|bytes) truncated|\[\.\.\. (?:omitted|output truncated)|^Total output lines"
)
_CHANGE_OF_FOLDER = re.compile(r"""\s*cd +['"]?([^\s'"&;]+)['"]? *&& *""")
_HUNK = re.compile(r"^@@ -(\d{1,9}).*\n", re.MULTILINE)


def read_session(records: Iterable[dict[str, Any]]) -> Session:
    reader = _Reader()
    for record in records:
        reader.take(record)
    return reader.session


class _Reader:
    def __init__(self) -> None:
        self.session = Session(CODEX)
        self._at: datetime | None = None
        self._folder = ""
        self._model: str | None = None
        self._waiting: dict[str, tuple[str, Any]] = {}
        self._reports: dict[str, dict[str, Any]] = {}
        self._usage: object = None
        # A request is logged twice, as a message and as an event. This is how the last came, if its twin is due.
        self._unpaired: str | None = None

    def take(self, record: dict[str, Any]) -> None:
        self._at = time_in(record) or self._at
        item = record["payload"] if isinstance(record.get("payload"), dict) else record
        if self._at is None:
            return
        if record.get("type") in ("session_meta", "turn_context", None):
            self._take_context(item)
        match item:
            case {"type": "message", "role": "user", "content": content}:
                self._take_words("message", text_in(content))
            case {"type": "user_message", "message": str(words)}:
                self._take_words("event", [words])
            case {"type": "message", "role": "assistant"}:
                self._turn().model, self._unpaired = self._model, None
            case {"type": "token_count", "info": {"last_token_usage": dict(usage)} as info}:
                self._take_usage(usage, info.get("total_token_usage"))
            case {"type": "function_call" | "custom_tool_call", "name": str(name), "call_id": str(call_id)}:
                self._waiting[call_id] = name, _unpacked(item.get("arguments", item.get("input")))
                self._unpaired = None
            case {"type": "local_shell_call", "call_id": str(call_id)}:
                self._waiting[call_id] = "shell", item.get("action")
            case {"type": "patch_apply_end", "call_id": str(call_id), "changes": dict(changes)}:
                self._reports[call_id] = changes
            case {"type": "function_call_output" | "custom_tool_call_output", "call_id": str(call_id)}:
                if call_id in self._waiting:
                    self._take_result(call_id, *self._waiting.pop(call_id), item.get("output"))

    def _take_context(self, item: dict[str, Any]) -> None:
        if isinstance(item.get("id"), str) and not self.session.id:
            self.session.id = item["id"]
        if isinstance(item.get("model"), str):
            self._model = item["model"]
        if isinstance(item.get("cwd"), str):
            self._enter(item["cwd"])
        match item:
            case {"git": {"commit_hash": str(commit)}} if re.fullmatch("[0-9a-f]{40,64}", commit):
                self.session.commit = commit

    def _enter(self, folder: str) -> None:
        self._folder, self.session.root = folder, self.session.root or folder

    def _turn(self) -> Turn:
        return self.session.turns[-1] if self.session.turns else self._new_turn(None)

    def _new_turn(self, request: str | None) -> Turn:
        assert self._at
        turn_id = f"{self.session.id or self._at} {len(self.session.turns)}"
        self.session.turns.append(turn := Turn(turn_id, self._at, request))
        return turn

    def _add(self, step: Step) -> None:
        assert self._at
        turn = self._turn()
        turn.steps.append((self._at, step))
        turn.model = self._model

    def _take_words(self, logged_as: str, texts: list[str]) -> None:
        for text in texts:
            if text.lstrip().startswith("<environment_context") and (folder := _FOLDER.search(text)):
                self._enter((folder[1] or folder[2]).strip())
        words = "\n".join(text for text in texts if not _NOT_A_PERSON.match(text))
        if not (words := words.rpartition("## My request for Codex:")[2].strip()):
            return
        if self._unpaired in (None, logged_as):
            self._new_turn(words)
            self._unpaired = logged_as
        else:
            self._unpaired = None

    def _take_usage(self, usage: dict[str, Any], total: object) -> None:
        sent, received = count_in(usage, "input_tokens"), count_in(usage, "output_tokens")
        # The same counts are logged again until the next call has been made.
        if (usage, total) != self._usage and sent is not None and received is not None and self.session.turns:
            turn, self._usage = self._turn(), (usage, total)
            turn.input_tokens, turn.output_tokens = sent, (turn.output_tokens or 0) + received

    def _take_result(self, call_id: str, name: str, given: Any, output: object) -> None:
        said, status = _outcome(output)
        arguments = given if isinstance(given, dict) else {}
        words = arguments.get("command", arguments.get("cmd"))
        command = _script(words) if isinstance(words, list) else words if isinstance(words, str) else ""
        folder = posixpath.join(self._folder, str(arguments.get("workdir") or ""))
        if change := _CHANGE_OF_FOLDER.match(command):
            folder, command = posixpath.join(folder, change[1]), command[change.end() :]
        if patch := patch_in(name, given):
            has_worked = "Success. Updated the following files" in said or (status == 0 and not command)
            patch = "".join(patch.partition("\n*** End Patch")[:2]) + "\n"
            call = Call(call_id, "apply_patch", patch, folder, None if has_worked else failure_in(said))
            for path, report in self._reports.pop(call_id, {}).items():
                _take_report(call, path, report)
            self._add(call)
        elif command:
            for step in shell.steps_of(call_id, command, folder, status == 0):
                self._add(step)
            if status == 0 and (shown := shell.file_shown(command, said)) and not _SHORTENED.search(said):
                self._add(Look(shown, folder, said))


def _take_report(call: Call, path: str, report: object) -> None:
    match report:
        case {"type": "delete", "content": str(text)}:
            call.found[path] = text
        case {"unified_diff": str(diff)}:
            _, *pieces = _HUNK.split(diff)
            pairs = zip(pieces[::2], pieces[1::2], strict=True)
            call.hunks[path] = [Hunk(int(line), lines_of(body)) for line, body in pairs]


def _script(words: list[Any]) -> str:
    return str(words[2]) if len(words) == 3 and words[1] in ("-lc", "-c") else " ".join(map(str, words))


def _outcome(output: object) -> tuple[str, int | None]:
    """What a tool printed, and its exit status if the log gives one."""
    match value := _unpacked(output):
        case {"output": str(said), "metadata": {"exit_code": int(status)}}:
            return said, status
        case {"content": str(text)}:
            return _outcome(text)
    text = output if isinstance(output, str) else "\n".join(text_in(value))
    header, has_header, said = text.partition("\nOutput:\n")
    exited = _EXIT.search(header) if has_header else None
    is_shortened = "Total output lines" in header
    return (said, None if is_shortened else int(exited[1])) if exited else (text, None)


def _unpacked(value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else value
    except (ValueError, RecursionError):
        return value
