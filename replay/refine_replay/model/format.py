"""The history format, version 1: an event as a JSON object, and back. See docs/history-format.md."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, get_args

from refine_replay.errors import InputError
from refine_replay.model.fields import CORE_FIELDS, with_core_names
from refine_replay.model.records import Attempt, Event, Kind, Mark, MarkState, PolicyName, Status
from refine_replay.model.times import format_time, parse_time
from refine_replay.model.values import (
    as_choice,
    as_count,
    as_flag,
    as_name,
    as_text,
    as_texts,
    check_fields,
    parse_json,
    type_name,
    unpacked,
    wrong_type,
)

# These are read only where the record has nothing better. Elsewhere they are a user's own keys.
OPTIONAL_KEYS = frozenset(("changes", "answer"))
EVENT_KEYS = frozenset(Event.__slots__) - {"extra"} - OPTIONAL_KEYS
ATTEMPT_KEYS = frozenset(Attempt.__slots__) - {"extra"} - OPTIONAL_KEYS
_MARK_KEYS = frozenset(Mark.__slots__)

# The default comes first.
_KINDS: tuple[Kind, ...] = ("refine", "generate", "chat", "save", "restore", "clear")
_STATUSES: tuple[Status, ...] = ("published", "failed")
_POLICIES: tuple[PolicyName, ...] = ("legacy", "guarded", "strict")


def event_from_record(record: object) -> Event:
    """Read one record. Keys may come in any letter case; unknown ones are kept in `extra`."""
    if not isinstance(record, dict):
        raise InputError(f"an event must be a JSON object, not {type_name(record)}")
    known, extra = _known_and_extra(record, EVENT_KEYS)
    get = known.get
    app, event_id, at = as_name("app", get("app")), as_name("id", get("id")), get("at")
    if app is None or event_id is None or at is None:
        raise _lacking("app" if app is None else "id" if event_id is None else "at", record)
    kind, status, policy = get("kind", "refine"), get("status", "published"), get("policy", "legacy")
    event = Event(
        app,
        event_id,
        _time("at", at),
        kind if kind in _KINDS else as_choice("kind", kind, _KINDS),
        as_name("parent", known["parent"]) if "parent" in known else None,
        _fields(get("fields")),
        as_name("restores", known["restores"]) if "restores" in known else None,
        status if status in _STATUSES else as_choice("status", status, _STATUSES),
        as_name("model", get("model")),
        as_text("request", get("request")),
        _scope(known["scope"]) if "scope" in known else None,
        policy if policy in _POLICIES else as_choice("policy", policy, _POLICIES),
        _attempts(known["attempts"]) if "attempts" in known else (),
        extra,
        _mark(known["mark"]) if "mark" in known else None,
    )
    return _with_changes_or_answer(event, extra) if extra and event.fields is None else event


def _with_changes_or_answer(event: Event, extra: dict[str, Any]) -> Event:
    if (changes := _taken(extra, "changes", _as_object)) is not None:
        return replace(event, changes=_fields(changes))
    if event.kind in ("refine", "generate") and not event.attempts:
        answer = _taken(extra, "answer", _as_answer)
        return event if answer is None else replace(event, attempts=(Attempt(answer=answer),))
    return event


def _taken(extra: dict[str, Any], key: str, read: Callable[[object], Any]) -> Any:
    """Take a key out of `extra`, if `read` makes something of its value."""
    for spelled in extra:
        if plain_key(spelled) == key and (value := read(extra[spelled])) is not None:
            del extra[spelled]
            return value
    return None


def _as_object(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(InputError):
            value = parse_json(value)
    return value if isinstance(value, dict) else None


def _as_answer(value: object) -> object:
    return value if isinstance(value, str | dict | list) and value != "" else None


def record_from_event(event: Event) -> dict[str, Any]:
    """The record that reads back as this event. Keys that hold their default are left out, but for `kind`."""
    mark = event.mark
    record = {
        "app": event.app,
        "id": event.id,
        "at": format_time(event.at),
        "kind": event.kind,
        "parent": event.parent,
        "restores": event.restores,
        "status": None if event.status == "published" else event.status,
        "model": event.model,
        "request": event.request,
        "scope": None if event.scope is None else list(event.scope),
        "policy": None if event.policy == "legacy" else event.policy,
        "mark": mark and {"state": mark.state, "note": mark.note, "at": format_time(mark.at)},
        "fields": None if event.fields is None else dict(event.fields),
        "changes": None if event.changes is None else dict(event.changes),
        "attempts": [record_from_attempt(attempt) for attempt in event.attempts] or None,
    }
    return _without_nulls(record) | dict(event.extra)


def attempt_from_record(record: object) -> Attempt:
    if not isinstance(record, dict):
        raise InputError(f"an attempt must be a JSON object, not {type_name(record)}")
    known, extra = _known_and_extra(record, ATTEMPT_KEYS)
    get = known.get
    output, step = get("output"), as_name("step", get("step"))
    check_fields(output if isinstance(output, dict) else {"output": output})
    answer = _taken(extra, "answer", _as_answer) if output is None else None
    return Attempt(
        with_core_names(output) if isinstance(output, dict) else output,
        as_texts("errors", get("errors")) or () if get("errors") else (),
        "repair" if step and step.strip().lower() == "repair" else step,
        as_flag("truncated", get("truncated")),
        as_count("input_tokens", get("input_tokens")),
        as_count("output_tokens", get("output_tokens")),
        extra,
        answer,
    )


def record_from_attempt(attempt: Attempt) -> dict[str, Any]:
    optional = {
        "step": attempt.step,
        "truncated": attempt.truncated or None,
        "input_tokens": attempt.input_tokens,
        "output_tokens": attempt.output_tokens,
    }
    output = dict(attempt.output) if isinstance(attempt.output, Mapping) else attempt.output
    said = {"output": output} if attempt.answer is None else {"answer": attempt.answer}
    return {**said, "errors": list(attempt.errors), **_without_nulls(optional), **attempt.extra}


def plain_key(key: str) -> str:
    """`Input Tokens` and `input_tokens` are one key."""
    return "_".join(key.lower().split())


def _known_and_extra(record: dict[str, Any], keys: frozenset[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    if record.keys() <= keys:
        return record, {}
    known, extra = {}, {}
    for spelled, value in record.items():
        key = spelled if spelled in keys else plain_key(spelled)
        if key not in keys:
            extra[spelled] = value
        elif key in known:
            raise InputError(f"`{key}` is given twice, in different spellings")
        else:
            known[key] = value
    check_fields(extra)
    return known, extra


def _lacking(key: str, record: dict[str, Any]) -> InputError:
    if key in map(plain_key, record):
        return InputError(f"`{key}` is empty")
    advice = "--app NAME or --map KEY=app" if key == "app" else f"--map KEY={key}"
    return InputError(
        f"`{key}` is missing (the keys are: {', '.join(record) or 'none':.200}); import it with {advice}"
    )


def _time(key: str, value: object) -> datetime:
    try:
        return parse_time(value)
    except InputError as error:
        raise InputError(f"`{key}`: {error}") from None


def _fields(value: object) -> dict[str, Any] | None:
    fields = unpacked("fields", value)
    if fields is None:
        return None
    if not isinstance(fields, dict):
        raise wrong_type("fields", "an object", fields)
    check_fields(fields)
    return with_core_names(fields)


def _scope(value: object) -> tuple[str, ...] | None:
    names = as_texts("scope", value, ",")
    return names and tuple([name.lower() if name.lower() in CORE_FIELDS else name for name in names])


def _attempts(value: object) -> tuple[Attempt, ...]:
    records = unpacked("attempts", value)
    if records is not None and not isinstance(records, list):
        raise wrong_type("attempts", "a list", records)
    attempts: list[Attempt] = []
    try:
        for record in records or ():
            attempts.append(attempt_from_record(record))
    except InputError as error:
        raise InputError(f"attempt {len(attempts) + 1}: {error}") from None
    return tuple(attempts)


def _mark(value: object) -> Mark | None:
    record = unpacked("mark", value)
    if record is None:
        return None
    known = _known_and_extra(record, _MARK_KEYS)[0] if isinstance(record, dict) else {}
    if not (as_name("mark.state", known.get("state")) and "at" in known):
        raise InputError("`mark` must be an object with `state`, `at` and, if you like, `note`")
    state: MarkState = as_choice("mark.state", known["state"], get_args(MarkState))
    return Mark(state, as_text("mark.note", known.get("note")) or "", _time("mark.at", known["at"]))


def _without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}
