"""The create probe: send each create route a record, and read it back."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from refine_replay.model.verdicts import Finding, Verdict
from refine_replay.verify.backend_runs import BackendRun
from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.backend.guessing import MARK, Guesser
from refine_replay.verify.toolchain.backend.operations import (
    Operation,
    create_routes,
    readers_of,
    singular,
    words_of,
)
from refine_replay.verify.toolchain.backend.reading_back import (
    NotSaved,
    dropped,
    identifier_in,
    is_accepted,
    record_in,
    why_not_found,
)
from refine_replay.verify.toolchain.backend.running import Answer, Backend, Request
from refine_replay.verify.toolchain.failures import error_line, is_mistake

_MOST_LEARNT = 12
_UNFILLED_COLUMN = re.compile(r"NOT NULL constraint failed: \w+\.(\w+)")
_UNSENT_KEY = re.compile(r"KeyError: '(\w+)'")
# What code says when it gets text in place of a list, an object or a number.
_WRONG_TYPE = re.compile(
    r"\.(map|forEach|reduce|filter|join|some|every|toFixed) is not a function|string indices|not supported between"
    r"|'(str|int)' object has no attribute '(get|items|keys|append|strip|lower)'|unsupported operand.*'str'"
)
# For a handler that passes its body on whole, and so names no field.
_ANY_RECORD: dict[str, Any] = {"properties": {"name": {}, "title": {}}}
_PEOPLE = frozenset({"owner", "author", "creator", "assignee", "member"})


@dataclass
class Prober:
    """`document` is the OpenAPI document that `operations` came from, if they did."""

    backend: Backend
    operations: Sequence[Operation]
    document: Any = None
    warnings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._routes = create_routes(self.operations)
        self._guesser = Guesser(self.document, self.backend.origin)
        self._trials: dict[str, BackendRun | None] = {}
        self._identifiers: dict[str, object] = {}
        self._sent: dict[str, list[Answer]] = {}

    def run(self) -> list[BackendRun]:
        for route in self._routes:
            self._probe(route)
        return [trial for trial in self._trials.values() if trial]

    def _probe(self, route: Operation) -> None:
        name = str(route)
        if name in self._trials:
            return
        self._trials[name], self._sent[name] = None, []
        verdict: Verdict
        field, line = route.field, route.line
        try:
            verdict, note = "ok", self._create_and_read(route)
        except CannotRun as why:
            verdict, note = "unverified", f"was not shown to save: {why}"
        except NotSaved as failure:
            verdict, note = "broken", str(failure)
            field, line = (failure.field, failure.line) if failure.field else (field, line)
        del self._trials[name]  # It then follows those that it refers to.
        self._trials[name] = BackendRun(
            "probe", name, verdict, note, field, line, tuple(map(str, self._sent[name]))
        )

    def _create_and_read(self, route: Operation) -> str:
        path = self._filled(route)
        if path is None:
            raise CannotRun("the record that its path names could not be created")
        self._create_parents(route)
        if not self.backend.is_up:
            raise CannotRun("the backend had stopped")
        readers = readers_of(route, self.operations)
        listing = [each for each in readers if not (each.is_of_one or each.query.get("required"))]
        lists = list(filter(None, map(self._filled, listing)))
        before = {each: self.backend.send(Request("GET", each)).text for each in lists}
        sent, created = self._create(route, path)
        identifier = self._identifiers[str(route)] = identifier_in(created.json, f"{route.noun}_id")
        ones = [p for each in readers if each.is_of_one and (p := self._filled(each, created))]
        reads = [self._send(route, Request("GET", each)) for each in (*ones, *lists)]
        if crashed := next((read for read in reads if read.is_crash), None):
            raise self._crash(route, crashed, f"is read back by GET {crashed.request.path}, which crashes")
        marks = MARK.findall(json.dumps(sent))
        on_disk, is_uncommitted = self.backend.stored(marks)
        if marks and is_uncommitted and not on_disk:
            raise NotSaved(f"answers {created.status} without committing, so a restart loses the record")
        for read in filter(lambda read: read.is_success, reads):
            if any(mark in read.text.lower() for mark in marks) or record_in(read.json, sent, identifier):
                self._compare(route, sent, record_in(read.json, sent, identifier))
                return f"saves a record, and GET {read.request.path} reads it back"
        raise why_not_found(created, reads, before, on_disk)

    def _create(self, route: Operation, path: str) -> tuple[Any, Answer]:
        """The record that it accepted. A second guess has only what is required, or numbers in place of text."""
        guesses: list[dict[str, Any]] = [
            {},
            {"whole": False} if route.is_declared else {"unknown": "integer"},
        ]
        required = set(self._guesser.flattened(route.body).get("required", ()))
        refused: list[tuple[Any, Answer]] = []
        for guess in guesses:
            sent, answer = self._post(route, path, guess)
            if is_accepted(answer):
                return sent, answer
            refused.append((sent, answer))
            has_no_other = answer.is_crash or _UNFILLED_COLUMN.search(answer.text) or sent.keys() <= required
            if not answer.is_up or (route.is_declared and has_no_other) or answer.status in (401, 403):
                break
        sent, answer = refused[-1 if route.is_declared and answer.is_crash else 0]
        if column := _UNFILLED_COLUMN.search(answer.log + answer.text):
            raise self._crash(route, answer, f"leaves out `{column[1]}`, a column that the table requires")
        if not answer.is_crash:
            raise CannotRun(f"it refuses the guessed record with {answer.shown}; a scenario can settle this")
        failure = self._crash(
            route, answer, f"crashes with {answer.status}" if answer.is_up else "stops the backend"
        )
        is_incomplete = not (route.body or is_mistake(answer.log))
        is_mistyped = MARK.search(str(failure)) or _WRONG_TYPE.search(str(failure))
        if "FOREIGN KEY" in str(failure) or (not route.is_declared and (is_incomplete or is_mistyped)):
            raise CannotRun(f"the guessed record may be why it {failure}; a scenario can settle this")
        raise failure

    def _post(self, route: Operation, path: str, guess: Mapping[str, Any]) -> tuple[Any, Answer]:
        """Where no schema is declared, the record is corrected by what the backend's errors say of it."""
        schema = self._guesser.flattened(route.body)
        if not (route.is_declared or route.body or guess):
            schema = _ANY_RECORD
        for _ in range(_MOST_LEARNT):
            body = self._with_references(route, schema, self._guesser.record(schema, **guess))
            query = self._with_references(route, route.query, self._guesser.record(route.query, **guess))
            address = f"{path}?{urlencode(query, doseq=True)}" if query else path
            has_body = route.body is not None or not route.is_declared
            answer = self._send(route, Request("POST", address, body if has_body else None, route.is_form))
            if (
                route.is_declared
                or is_accepted(answer)
                or not (answer.is_up and (learnt := _learnt(answer, body)))
            ):
                break
            schema = {"properties": {**schema.get("properties", {}), **learnt}}
        return query | body, answer

    def _create_parents(self, route: Operation) -> None:
        """Before its lists are first read, so that only its own record can change them."""
        schema = self._guesser.flattened(route.body)
        self._with_references(route, schema, dict.fromkeys(schema.get("properties", ()), 1))

    def _with_references(
        self, route: Operation, schema: Mapping[str, Any], record: dict[str, Any]
    ) -> dict[str, Any]:
        for name, value in list(record.items()):
            words = words_of(name) or [""]
            is_named_so = len(words) > 1 and words[-1] in ("id", "ids")
            about = self._guesser.flattened(schema.get("properties", {}).get(name))
            is_number = self._guesser.flattened(about.get("items", about)).get("type") == "integer"
            parent = self._parent(words[:-1] if is_named_so else words) if is_named_so or is_number else None
            if (identifier := self._created_by(parent)) is not None:
                record[name] = [identifier] if isinstance(value, list) else identifier
            elif (parent or is_named_so) and route.is_declared and name not in schema.get("required", ()):
                del record[name]
            elif parent and not isinstance(value, list):
                raise CannotRun(f"its `{name}` refers to a record that {parent} did not create")
            elif parent or is_named_so:
                record[name] = [] if isinstance(value, list) else 1 if isinstance(value, int) else value
        return record

    def _parent(self, words: Sequence[str]) -> Operation | None:
        nouns = [singular("".join(words[start:])) for start in range(len(words))]
        nouns += ["user"] if _PEOPLE.intersection(words) else []
        return next((route for noun in nouns for route in self._routes if route.noun == noun), None)

    def _created_by(self, route: Operation | None) -> object:
        if route:
            self._probe(route)
        return self._identifiers.get(str(route))

    def _filled(self, route: Operation, created: Answer | None = None) -> str | None:
        """Its path with an identifier for each parameter: that of `created` for the last, if it is given."""
        path = route.path
        for name in reversed(route.parameters):
            if created and name == route.parameters[-1]:
                is_id = words_of(name)[-1:] in (["id"], ["pk"]) or name.endswith("id")
                value = identifier_in(created.json, name) if is_id else _value_of(created.json, name)
            else:
                segment = path.partition(f"/{{{name}}}")[0].rpartition("/")[2]
                value = self._created_by(self._parent(words_of(segment)))
            if value is None:
                return None
            path = path.replace(f"{{{name}}}", quote(str(value), safe="", errors="replace"))
        return path

    def _send(self, route: Operation, request: Request) -> Answer:
        self._sent[str(route)].append(answer := self.backend.send(request))
        return answer

    def _crash(self, route: Operation, answer: Answer, what: str) -> NotSaved:
        crash = self.backend.crash_of(answer, route.field, route.line)
        earlier = (each for sent in self._sent.values() for each in sent if each is not answer)
        if "database is locked" in str(crash) and any(each.status >= 400 for each in earlier):
            raise CannotRun("a request that failed earlier has left the database locked")
        return NotSaved(f"{what}: {str(crash).rstrip('.')}", crash.field, crash.line)

    def _compare(self, route: Operation, sent: Mapping[str, Any], read: Mapping[str, Any] | None) -> None:
        required = self._guesser.flattened(route.body).get("required", ())
        for name in dropped(sent, read or {}) if route.body or route.is_declared else ():
            if name in required:
                raise NotSaved(f"saves the record without `{name}`, which it requires")
            message = f"{route} was sent `{name}`, and the record is read back without it. Save it too."
            self.warnings.append(Finding("probe", "warning", route.field, route.line, message))


def _learnt(answer: Answer, sent: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of a field that the backend missed, or whose text it could not convert."""
    missed = _UNSENT_KEY.search(answer.log) or _UNFILLED_COLUMN.search(answer.log + answer.text)
    if missed and missed[1] not in sent:
        return {missed[1]: {}}
    error = error_line(answer.log)
    kind = (
        {"type": "string", "format": "date"}
        if re.search("date|time|isoformat", error)
        else {"type": "integer"}
    )
    is_quoted = (name for name, value in sent.items() if MARK.search(str(value)) and repr(value) in error)
    return dict.fromkeys(is_quoted, kind) if error.startswith("ValueError") else {}


def _value_of(answer: Any, name: str) -> object:
    return answer.get(name) if isinstance(answer, Mapping) else None
