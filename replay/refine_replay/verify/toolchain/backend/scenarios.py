"""Replay a scenario against a backend, and find the create routes that it shows to save."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from refine_replay.model.verdicts import Verdict
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.backend.operations import Operation, operation_at
from refine_replay.verify.toolchain.backend.reading_back import identifier_in, objects_in, record_in
from refine_replay.verify.toolchain.backend.running import Answer, Backend, Request, shortened
from refine_replay.verify.toolchain.backend.scenario_files import VARIABLE, Scenario, Step
from refine_replay.wording import plural

SECONDS = 60.0


def replay(
    backend: Backend, scenario: Scenario, operations: Sequence[Operation]
) -> tuple[BackendRun, set[str]]:
    """How it went and, if it passed, the routes through which it created a record that it then read back."""
    answers: list[Answer] = []
    saved: dict[str, Any] = {}
    deadline = time.monotonic() + SECONDS

    def ended(verdict: Verdict, note: str, field: str = "", line: int = 0) -> BackendRun:
        return BackendRun("scenario", scenario.name, verdict, note, field, line, tuple(map(str, answers)))

    for number, step in enumerate(scenario.steps, 1):
        request = _request(step, saved)
        handler = operation_at(operations, request.method, request.path) or Operation("", "")
        where = f"at step {number}, {step.request}"
        try:
            if (left := deadline - time.monotonic()) <= 0:
                raise CannotRun(f"its {SECONDS:g} s are spent")
            answers.append(answer := backend.send(request, left))
            if answer.is_crash:
                crash = backend.crash_of(answer, handler.field, handler.line)
                return ended(
                    "broken", f"crashes {where}: {str(crash).rstrip('.')}", crash.field, crash.line
                ), set()
        except CannotRun as why:
            return ended("unverified", f"could not go on {where}: {why}"), set()
        if wrong := _unmet(step, answer, saved):
            note = f"fails {where}: it expects {wrong}, and gets {answer.shown}"
            return ended("broken", note, handler.field, handler.line), set()
        saved |= {name: _at(answer.json, path) for name, path in step.save.items()}
    return ended("ok", f"passes its {plural(len(answers), 'step')}"), set(_shown_to_save(answers, operations))


def _request(step: Step, saved: Mapping[str, Any]) -> Request:
    method, path = step.request.split(maxsplit=1)
    path = VARIABLE.sub(lambda found: quote(str(saved[found[1]]), safe="", errors="replace"), path.strip())
    body = _filled(step.json if step.form is None else step.form, saved)
    headers = {name: str(_filled(value, saved)) for name, value in step.headers.items()}
    return Request(method.upper(), path, body, step.form is not None, headers)


def _filled(value: Any, saved: Mapping[str, Any]) -> Any:
    """A text that is one variable and nothing else takes that value's type."""
    if isinstance(value, dict):
        return {name: _filled(inner, saved) for name, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, saved) for inner in value]
    if not isinstance(value, str):
        return value
    whole = VARIABLE.fullmatch(value)
    return saved[whole[1]] if whole else VARIABLE.sub(lambda found: str(saved[found[1]]), value)


def _unmet(step: Step, answer: Answer, saved: Mapping[str, Any]) -> str | None:
    expected = step.expect
    if answer.status != expected.status if expected.status else answer.status >= 400:
        return f"status {expected.status}" if expected.status else "a success"
    if expected.json is not msgspec.UNSET and not _holds(
        answer.json, wanted := _filled(expected.json, saved)
    ):
        return shortened(json.dumps(wanted, ensure_ascii=False))
    if (text := str(_filled(expected.text, saved))) not in answer.text:
        return f"the text {text!r}"
    return next(
        (f"a value at `{path}`" for path in step.save.values() if _at(answer.json, path) is None), None
    )


def _holds(actual: Any, wanted: Any) -> bool:
    """An object may have more keys, and a list more items in any order; but `[]` is only the empty list."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(
            key in actual and _holds(actual[key], wanted[key]) for key in wanted
        )
    if isinstance(wanted, list) and wanted:
        return isinstance(actual, list) and all(any(_holds(item, each) for item in actual) for each in wanted)
    return bool(actual == wanted)


def _at(value: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _shown_to_save(answers: Sequence[Answer], operations: Sequence[Operation]) -> Iterator[str]:
    for index, created in enumerate(answers):
        request = created.request
        if created.status < 400 and (route := operation_at(operations, request.method, request.path)):
            reads = (
                read for read in answers[index + 1 :] if read.request.method == "GET" and read.is_success
            )
            if any(_shows(read, created) for read in reads):
                yield str(route)


def _shows(read: Answer, created: Answer) -> bool:
    sent = created.request.body
    if read.json is not None:
        return record_in(read.json, sent, identifier_in(created.json)) is not None
    texts = [value for each in objects_in(sent) for value in each.values() if isinstance(value, str)]
    return 2 * sum(text in read.text for text in texts) > len(texts)
