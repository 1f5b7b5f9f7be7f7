"""A provider's message, and the tool calls in it that write or edit a file."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from refine_replay import limits
from refine_replay.answers import begin_patch, search_replace, unified_diff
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
from refine_replay.answers.json_fields import PATH_KEYS, TEXT_KEYS, first_text
from refine_replay.answers.lines import lines_of, text_from

_HOLDERS = ("choices", "candidates", "message", "output", "content", "parts", "tool_calls", "function_call")
_EDITING_TOOL = re.compile(r"write|create|save|update|edit|replace|patch|diff|insert", re.IGNORECASE)
_OLD_KEYS = ("old_string", "old_str", "oldString", "old_text", "oldText", "search", "old")
_NEW_KEYS = ("new_string", "new_str", "newString", "new_text", "newText", "replace", "new")
_CUT_OFF = ("max_tokens", "length", "MAX_TOKENS", "incomplete")
_ENDINGS = ("stop_reason", "finish_reason", "finishReason", "status")
_SOURCE_KEYS = ("source", "from", "old_path", "original_file_path")
_TARGET_KEYS = ("destination", "to", "new_path", "new_file_path")

# Every key and value that decoding goes by.
REPLACEMENT_KEYS = (*_OLD_KEYS, *_NEW_KEYS, "insert_text")
KEYS = (
    *(*_HOLDERS, *_ENDINGS, *REPLACEMENT_KEYS, *_SOURCE_KEYS, *_TARGET_KEYS),
    *("type", "role", "id", "name", "function", "custom", "functionCall", "input", "arguments", "args"),
    *("is_error", "tool_use_id", "command", "cmd", "diff", "patch", "edits", "insert_line"),
    *("replace_all", "replaceAll"),
)
VALUES = (
    *(*_CUT_OFF, "assistant", "user", "system", "tool", "text", "thinking", "reasoning"),
    *("tool_use", "tool_result", "function", "view", "true"),
)


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: Any


@dataclass(slots=True)
class Message:
    """`failures` has, by a call's id, the error of each `tool_result` that says `is_error`."""

    texts: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    is_cut_off: bool = False


def message_in(value: Any) -> Message:
    """Read a response, a message or a list of blocks, as Anthropic, OpenAI or Gemini shape them."""
    message = Message()
    _gather(value, message)
    return message


def _gather(value: Any, message: Message) -> None:
    if isinstance(value, str):
        message.texts.append(value)
    elif isinstance(value, list):
        for item in value:
            _gather(item, message)
    elif isinstance(value, Mapping) and value.get("type") not in ("thinking", "reasoning"):
        message.is_cut_off |= any(value.get(key) in _CUT_OFF for key in _ENDINGS)
        call = value.get("function") or value.get("custom") or value.get("functionCall") or value
        arguments = [call[key] for key in ("input", "arguments", "args") if _is_call(call) and key in call]
        if arguments:
            message.calls.append(ToolCall(str(value.get("id")), call["name"], _unpacked(arguments[0])))
        elif value.get("type") == "tool_result":
            if value.get("is_error"):
                message.failures[str(value.get("tool_use_id"))] = str(value.get("content", ""))
        elif isinstance(value.get("text"), str):
            message.texts.append(value["text"])
        elif value.get("role") not in ("user", "system", "tool"):
            for key in _HOLDERS:
                held = value.get(key)
                _gather(held[:1] if key in _HOLDERS[:2] and isinstance(held, list) else held, message)


def _is_call(value: object) -> bool:
    return isinstance(value, Mapping) and isinstance(value.get("name"), str)


def _unpacked(arguments: Any) -> Any:
    try:
        return json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


def call_edits(name: str, arguments: Any) -> list[Edit]:
    """What one call does to files. Tools are told by the shape of their arguments, as their names vary."""
    if patch := patch_in(name, arguments):
        return list(begin_patch.patch_edits(patch))
    is_editing = bool(_EDITING_TOOL.search(name))
    if not isinstance(arguments, Mapping):
        if is_editing:
            raise UnusableError(f"calls {name} with arguments that are not a JSON object")
        return []
    path = first_text(arguments, PATH_KEYS)
    if re.search("rename|move_", name, re.IGNORECASE) and "remove" not in name.lower():
        source = first_text(arguments, _SOURCE_KEYS) or path
        target = first_text(arguments, _TARGET_KEYS)
        return [Move(source, target)] if source and target else []
    if path and re.search("delete|remove", name, re.IGNORECASE):
        return [Delete(path)]
    if not is_editing or arguments.get("command") == "view" or "director" in name.lower():
        return []
    diff = first_text(arguments, ("diff", "patch")) or ""
    if unified_diff.START.search(diff) and not search_replace.START.search(diff):
        return list(unified_diff.diff_edits(diff))
    return list(_file_edits(name, path, arguments, diff)) if path else []


def patch_in(name: str, arguments: Any) -> str | None:
    """The patch that a call applies: its own input, or a word of a shell command."""
    if isinstance(arguments, Mapping):
        arguments = next((arguments[k] for k in ("input", "patch", "command", "cmd") if k in arguments), None)
    words = arguments if isinstance(arguments, list) else [arguments]
    text = "\n".join(word for word in words if isinstance(word, str))
    start = begin_patch.START.search(text)
    return text[start.start() :] if start and "patch" in (name + text[: start.start()]).lower() else None


def _file_edits(name: str, path: str, arguments: Mapping[str, Any], diff: str) -> Iterator[Edit]:
    line, text = arguments.get("insert_line"), first_text(arguments, TEXT_KEYS)
    replacements = arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]
    if diff:
        yield (unified_diff.hunks_for if diff.startswith("@@") else search_replace.blocks_for)(path, diff)
    elif isinstance(line, int):
        new = first_text(arguments, ("insert_text", *_NEW_KEYS, *TEXT_KEYS)) or ""
        yield Change(path, partial(_insert, line, new), (("", new),))
    elif all(isinstance(one, Mapping) and first_text(one, _OLD_KEYS) is not None for one in replacements):
        for one in replacements:
            old, new = first_text(one, _OLD_KEYS) or "", first_text(one, _NEW_KEYS) or ""
            everywhere = any(one.get(key) in (True, "true") for key in ("replace_all", "replaceAll"))
            yield Change(path, partial(_replace, old, new, everywhere), ((old, new),))
    elif text is not None:
        yield Write(path, text)
    else:
        raise UnusableError(f"calls {name} on {path} with arguments that do not give its new text")


def _replace(old: str, new: str, everywhere: bool, text: str) -> str:
    if not old:
        if text.strip():
            raise MismatchError("it would create the file, which is already there")
        return new
    count = text.count(old)
    if count == 0 or (count > 1 and not everywhere):
        raise MismatchError(AMBIGUOUS if count else NOT_FOUND, old)
    if len(text) + count * (len(new) - len(old)) > limits.FIELD_CHARACTERS:
        raise MismatchError(f"it would make the file longer than {limits.FIELD_CHARACTERS:,} characters")
    return text.replace(old, new)


def _insert(line: int, new: str, text: str) -> str:
    lines = lines_of(text)
    if not 0 <= line <= len(lines):
        raise MismatchError(f"the file has no line {line}")
    return text_from([*lines[:line], *lines_of(new), *lines[line:]])
