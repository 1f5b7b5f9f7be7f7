"""A session's turns as events: one for each request, after one for the files as the agent found them."""

import hashlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from refine_replay.model.fields import OTHER_FILES, SENTINEL, is_seen_in_part, omitted
from refine_replay.model.records import Attempt, Event
from refine_replay.sources.logs.rebuilding import UNKNOWN, Committed, Workspace
from refine_replay.sources.logs.sessions import Call, Session, Turn

_NOT_SHOWN = omitted("the log does not show them")
_MOMENT = timedelta(milliseconds=1)
_FOUND = "the files as the agent found them"


def session_events(session: Session, app: str, committed: Committed) -> Iterator[Event]:
    workspace = Workspace(session.root, committed)
    about = {"agent": session.agent, "session": session.id}
    # What the session's events have left so far. Another session's may be in the app too, so nothing else counts.
    left: dict[str, Any] = {}
    at: datetime | None = None
    for turn in session.turns:
        at = max(turn.at, at + 2 * _MOMENT) if at else turn.at
        touched, calls = workspace.play(turn)
        touched = {name: file for name, file in touched.items() if SENTINEL not in (file.before, file.after)}
        if not touched:
            yield Event(app, event_id(turn), at, "chat", model=turn.model, request=turn.request, extra=about)
            continue
        found = {
            name: file.before
            for name, file in touched.items()
            if name not in left or not (left[name] == file.before or _are_unknown(left[name], file.before))
        }
        parent = None
        if found:
            parent = _hashed(f"before {turn.id}")
            looked_up = [name for name in found if touched[name].is_from_repository]
            extra = about | {"note": _FOUND} | ({"from_repository": looked_up} if looked_up else {})
            yield Event(
                app, parent, at - _MOMENT, "save", extra=extra, changes={OTHER_FILES: _NOT_SHOWN, **found}
            )
        changes = {name: file.result for name, file in touched.items()}
        left |= changes
        attempt = Attempt(
            answer=_answer(calls), input_tokens=turn.input_tokens, output_tokens=turn.output_tokens
        )
        yield Event(
            app,
            event_id(turn),
            at,
            parent=parent,
            model=turn.model,
            request=turn.request,
            attempts=(attempt,),
            extra=about,
            changes=changes,
        )


def event_id(turn: Turn) -> str:
    return _hashed(turn.id)


def fuller(stored: Event, new: Event) -> Event | None:
    """Of two readings of one turn, that from the longer log. None if they are not of one turn."""
    ours, theirs = _call_ids(stored), _call_ids(new)
    is_one_turn = stored.extra.get("agent") == new.extra["agent"] and stored.request == new.request
    if not is_one_turn or not (set(ours) <= set(theirs) or set(theirs) <= set(ours)):
        return None
    return new if _fullness(new) > _fullness(stored) else stored


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _are_unknown(left: Any, found: Any) -> bool:
    return found is UNKNOWN and is_seen_in_part(left)


def _answer(calls: list[Call]) -> list[dict[str, Any]]:
    """The calls as the blocks of one message. A failed one is followed by its error."""
    blocks: list[dict[str, Any]] = []
    for call in calls:
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input})
        if call.failure:
            blocks.append(
                {"type": "tool_result", "tool_use_id": call.id, "is_error": True, "content": call.failure}
            )
    return blocks


def _call_ids(event: Event) -> list[str]:
    answer = event.attempts[0].answer if event.attempts else None
    blocks = answer if isinstance(answer, list) else []
    return [str(block["id"]) for block in blocks if isinstance(block, dict) and "id" in block]


def _fullness(event: Event) -> tuple[int, ...]:
    changes = event.changes or {}
    tokens = event.attempts[0].output_tokens or 0 if event.attempts else 0
    known = sum(isinstance(text, str) for text in changes.values())
    return len(_call_ids(event)), len(changes), tokens, known, event.model is not None
