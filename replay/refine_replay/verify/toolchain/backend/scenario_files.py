"""A scenario's file: requests to a backend, with what each must answer. docs/backends.md describes it."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec

from refine_replay.errors import InputError
from refine_replay.verify.given_files import read_json

MOST_STEPS = 20
VARIABLE = re.compile(r"\{\{ ?(\w+) ?\}\}")
_REQUEST = re.compile(r"(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) +/(?!/).*", re.IGNORECASE)


class Expected(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """With no `status`, any success will do."""

    status: Annotated[int, msgspec.Meta(ge=100, le=499)] | None = None
    json: Any = msgspec.UNSET
    text: str = ""


class Step(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """`save` names values of the answer, each by its dotted path, for later steps to use as `{{name}}`."""

    request: str
    json: Any = None
    form: dict[str, Any] | None = None
    headers: dict[str, str] = {}
    expect: Expected = Expected()
    save: dict[str, str] = {}


class Scenario(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    steps: Annotated[list[Step], msgspec.Meta(min_length=1, max_length=MOST_STEPS)]
    name: str = ""


def read_scenario(path: Path) -> Scenario:
    try:
        scenario = msgspec.convert(read_json(path), Scenario)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not a scenario of 1 to {MOST_STEPS} steps: {error}") from None
    saved: set[str] = set()
    for number, step in enumerate(scenario.steps, 1):
        if not _REQUEST.fullmatch(step.request.strip()):
            raise InputError(
                f"{path}, step {number}: a request is a method and a path, as in `POST /bookings`"
            )
        if step.json is not None and step.form is not None:
            raise InputError(f"{path}, step {number}: a request has `json` or `form`, not both")
        if unknown := sorted(set(VARIABLE.findall(repr(step))) - saved):
            raise InputError(f"{path}, step {number}: no earlier step saves `{unknown[0]}`")
        saved.update(step.save)
    return Scenario(scenario.steps, scenario.name or path.stem)
