"""What a backend's answers say of a record: whether it was accepted, and whether it is there."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from refine_replay.verify.sandbox import CannotRun
from refine_replay.verify.toolchain.backend.running import Answer

_IDENTIFIERS = ("id", "_id", "uuid", "insertId", "lastID", "lastInsertRowid")
_SECRET = re.compile(r"(?i)pass|secret|token")


class NotSaved(Exception):
    """The route does not save. The place is in the app, if one is known."""

    def __init__(self, note: str, field: str = "", line: int = 0) -> None:
        super().__init__(note)
        self.field, self.line = field, line


def objects_in(value: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """Outermost first, since an answer may wrap its record, as in `{"data": [...]}`."""
    if isinstance(value, Mapping):
        yield value
    if isinstance(value, Mapping | list) and depth < 6:
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from objects_in(inner, depth + 1)


def identifier_in(answer: Any, *names: str) -> str | int | None:
    """Under one of `names` or a usual name. Some backends answer with nothing else."""
    if type(answer) is int:
        return answer
    found = (each.get(name) for each in objects_in(answer) for name in (*names, *_IDENTIFIERS))
    return next((value for value in found if type(value) in (int, str)), None)


def record_in(answer: Any, sent: Any, identifier: object = None) -> Mapping[str, Any] | None:
    """The object that has most of the values that were sent, and no other identifier."""
    values = {name: value for each in objects_in(sent) for name, value in each.items() if is_plain(value)}
    for each in objects_in(answer):
        agreed = [is_same(each[name], value) for name, value in values.items() if name in each]
        is_another = identifier is not None and not is_same(each.get("id", identifier), identifier)
        if 2 * sum(agreed) > len(agreed) and not is_another:
            return each
    return None


def is_plain(value: Any) -> bool:
    return type(value) in (str, int, float)


def is_same(one: Any, other: Any) -> bool:
    """A database may change a value's type or letter case."""
    return bool(one == other) or str(one).lower() == str(other).lower()


def is_accepted(answer: Answer) -> bool:
    """Some backends refuse with 200 and an error, and a form that worked redirects, but not to a login."""
    if 300 <= answer.status < 400:
        return answer.is_up and not re.search(r"log-?in|sign-?in|auth", answer.headers.get("location", ""))
    said = answer.json if isinstance(answer.json, Mapping) and answer.status == 200 else {}
    has_error = said.get("error") or said.get("errors") or False in (said.get("success"), said.get("ok"))
    return answer.is_success and answer.is_up and not has_error


def dropped(sent: Mapping[str, Any], read: Mapping[str, Any]) -> Iterator[str]:
    for name, value in sent.items():
        if is_plain(value) and not _SECRET.search(name) and read.get(name, value) in (None, ""):
            yield name


def why_not_found(
    created: Answer, reads: Sequence[Answer], before: Mapping[str, str], on_disk: bool
) -> CannotRun | NotSaved:
    """Only a record that is certainly not there is a failure."""
    lists = [read for read in reads if read.is_success and read.request.path in before]
    unchanged = [read for read in lists if read.text == before[read.request.path]]
    ones = [read for read in reads if read.request.path not in before]
    gone = [
        read
        for read in ones
        if read.status == 404 or (read.is_success and read.text.strip() in ("", "null", "{}"))
    ]
    is_page = "html" in created.headers.get("content-type", "")
    may_be_a_refusal = created.status in (202, 302, 303) or (created.status == 200 and is_page)
    if on_disk:
        return CannotRun("it wrote the record to a file, and no route showed it; a scenario can settle this")
    if not (absent := gone + unchanged) or len(unchanged) < len(lists) or may_be_a_refusal:
        return CannotRun(
            f"it answers {created.status}, and no route showed the record; a scenario can settle this"
        )
    return NotSaved(
        f"answers {created.status} without saving: GET {absent[0].request.path} then gives {absent[0].shown}"
    )
