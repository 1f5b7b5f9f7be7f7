"""Answer one call of a Claude Code hook. It runs before every write, so it loads only what that call needs."""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.verdicts import Finding
from refine_replay_tui.visible import visible

_WRITING_TOOLS = ("Write", "Edit", "MultiEdit")
_MOST_LISTED = 12
_ADVICE = {
    "placeholder": "A comment cannot stand in for code. Write the file in full, or use Edit to change only the"
    " part that differs.",
    "cut-off": "The text ends too early. Write the whole file, or build it up with several smaller edits.",
    "debris": "Take out what is not code, such as fences, edit markers and prose, and write it again.",
}


def answer_hook() -> None:
    """Whatever goes wrong is shown to the user, and blocks nothing."""
    try:
        answer = _answer(_read_call())
    except (InputError, OSError) as error:
        answer = _notice(f"this was not checked: {error}")
    except Exception as error:
        answer = _notice(f"this was not checked, through a fault of ours: {error!r:.300}")
    if answer:  # Claude Code would hand the model anything else that is printed.
        print(json.dumps(answer))


def _read_call() -> dict[str, Any]:
    given = sys.stdin.buffer.read(limits.RECORD_BYTES + 1)
    if len(given) > limits.RECORD_BYTES:
        raise InputError(limits.RECORD_TOO_LARGE)
    try:
        call = json.loads(given)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the hook's input is not JSON ({error})") from None
    if not isinstance(call, dict):
        raise InputError("the hook's input is not a JSON object")
    return call


def _answer(call: dict[str, Any]) -> dict[str, Any] | None:
    event, folder = _text(call, "hook_event_name"), call.get("cwd") or os.getcwd()
    if event == "PreToolUse" and call.get("tool_name") in _WRITING_TOOLS:
        return _before_write(folder, call["tool_name"], call.get("tool_input"))
    if event == "Stop":
        return _at_stop(_text(call, "session_id"), has_been_told=bool(call.get("stop_hook_active")))
    if event == "UserPromptSubmit":
        from refine_replay.gate.turns import note_state

        note_state(_text(call, "session_id"), folder)
    elif event == "SessionEnd":
        from refine_replay.gate.turns import forget_session

        forget_session(_text(call, "session_id"))
    return None


def _before_write(folder: str, tool: str, arguments: Any) -> dict[str, Any] | None:
    """It never answers "allow", which would skip the user's own permissions."""
    from refine_replay.gate.writes import certain_damage

    findings = certain_damage(folder, _text(arguments, "file_path"), tool, arguments)
    if not findings:
        return None
    lines = [f"refine-replay refused this {tool}, and the file is as it was.", *_listed(findings)]
    lines += dict.fromkeys(_ADVICE[found.check] for found in findings)
    decision = {"permissionDecision": "deny", "permissionDecisionReason": "\n".join(lines)}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _at_stop(session: str, *, has_been_told: bool) -> dict[str, Any] | None:
    from refine_replay.gate.turns import judge_turn
    from refine_replay_tui.text.judgements import reason

    judgement, earlier = judge_turn(session)
    if judgement.verdict == "unverified":
        doubts = [found for found in judgement.findings if found.severity == "unverified"]
        return _notice("this turn could not be wholly checked.", *_listed(doubts))
    if not judgement.blocks:
        return None
    lines = _listed(judgement.new_blockers)
    if judgement.verdict == "destroyed":
        lines.append(f"The files that lost code are kept, as they were before this turn, in {earlier}")
    if has_been_told:  # A second refusal could hold the agent for ever.
        return _notice(f"this turn ends with damage: {reason(judgement)}.", *lines)
    lines = [
        f"refine-replay found damage in this turn: {reason(judgement)}.",
        *lines,
        "Put back what was lost and mend what is broken, keeping the change that was asked for. If the user"
        " asked for this removal, or it came from switching branches, leave it and tell the user so.",
    ]
    return {"decision": "block", "reason": "\n".join(lines)}


def _listed(findings: Sequence[Finding]) -> list[str]:
    lines = [
        visible(f"- {found.field}, line {found.line}{' of the old text' * found.in_parent}: {found.message}")
        for found in findings[:_MOST_LISTED]
    ]
    return lines + [f"- and {len(findings) - _MOST_LISTED:,} more"] * (len(findings) > _MOST_LISTED)


def _notice(headline: str, *lines: str) -> dict[str, Any]:
    return {"systemMessage": "\n".join([visible(f"refine-replay: {headline}"), *lines])}


def _text(record: object, key: str) -> str:
    if not (isinstance(record, dict) and isinstance(value := record.get(key), str) and value):
        raise InputError(f"the hook's input has no {key}")
    return value
