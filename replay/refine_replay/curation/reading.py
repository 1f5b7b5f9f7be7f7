"""Read a fixture's folder. Nothing is guessed: a misspelt key would otherwise pin nothing, in silence."""

import json
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from refine_replay.checks.rules import RULES
from refine_replay.checks.verdicts import RuleName, Verdict
from refine_replay.curation.layout import MANIFEST, PARENT
from refine_replay.curation.pins import versions
from refine_replay.curation.records import (
    CLASSES,
    FORMAT,
    Case,
    Fixture,
    FixtureClass,
    Origin,
    Pins,
    PolicyPin,
    RulePin,
    StepPin,
    fits,
)
from refine_replay.errors import InputError
from refine_replay.history.fields import SENTINEL, resolve_sentinels
from refine_replay.history.records import Attempt
from refine_replay.limits import MEBIBYTE, RECORD_BYTES
from refine_replay.refine.policies import POLICIES
from refine_replay.refine.steps import Outcome, Reason

T = TypeVar("T")
Choice = TypeVar("Choice", bound=str)

_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}
_COMMON_KEYS = ("format", "class", "reason", "request", "scope", "policies", PARENT, "origin")


class _Table:
    """A table of the manifest, whose errors say where in the manifest they are."""

    def __init__(self, values: object, place: str) -> None:
        if not isinstance(values, dict):
            raise InputError(f"{place} must be a table")
        self.values: dict[str, Any] = values
        self.place = place

    def at(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def only(self, *keys: str) -> "_Table":
        if unknown := [key for key in self.values if key not in keys]:
            raise InputError(f"{self.at(unknown[0])} is not a known key; here they are {', '.join(keys)}")
        return self

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        value = self.values.get(key, default)
        if value is None:
            raise InputError(f"{self.at(key)} is missing")
        if type(value) is not kind:
            raise InputError(f"{self.at(key)} must be {_KINDS[kind]}, not {value!r:.60}")
        return value

    def choice(self, key: str, choices: Collection[Choice], default: Choice | None = None) -> Choice:
        return _chosen(self.at(key), str(self.get(key, str, default)), choices)

    def each(self, key: str, kind: type[T]) -> tuple[T, ...]:
        items: list[T] = self.get(key, list, [])
        if any(type(item) is not kind for item in items):
            raise InputError(f"each item of {self.at(key)} must be {_KINDS[kind]}")
        return tuple(items)

    def table(self, key: str, *, optional: bool = False) -> "_Table":
        return _Table(self.get(key, dict, {} if optional else None), self.at(key))

    def tables(self, key: str) -> list["_Table"]:
        if not (items := self.get(key, list)):
            raise InputError(f"{self.at(key)} is empty")
        return [_Table(item, f"{self.at(key)}[{number}]") for number, item in enumerate(items, 1)]


def _chosen(place: str, value: str, choices: Collection[Choice]) -> Choice:
    for choice in choices:
        if choice == value:
            return choice
    raise InputError(f"{place} is {value!r:.60}, and must be one of {', '.join(choices)}")


def read_fixture(folder: Path) -> Fixture:
    """Raises `InputError`, with the manifest's path and the cause, if the fixture is malformed."""
    path = folder / MANIFEST
    try:
        return _fixture(_Table(tomllib.loads(path.read_text(encoding="utf-8-sig")), ""), folder)
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text; save it as UTF-8"
    except ValueError as error:
        cause = f"it is not valid TOML: {error}"
    except RecursionError:
        cause = "it is nested too deeply"
    except OSError as error:
        cause = f"it cannot be read: {error.strerror}"
    except InputError as error:
        cause = str(error)
    raise InputError(f"{path}: {cause}")


def _fixture(manifest: _Table, folder: Path) -> Fixture:
    if (version := manifest.get("format", int)) != FORMAT:
        advice = "; upgrade refine-replay" if version > FORMAT else ""
        raise InputError(f"it has format {version}, and this version reads format {FORMAT}{advice}")
    kind = manifest.choice("class", CLASSES)
    if not (reason := manifest.get("reason", str).strip()):
        raise InputError("reason is empty; say why the fixture exists")
    is_sequence = kind == "sequence"
    manifest.only(*_COMMON_KEYS, *(["attempts"] if is_sequence else ["rule", "rules", "output"]))
    parent = _fields(manifest.table(PARENT), folder)
    if not parent or SENTINEL in parent.values():
        raise InputError(f"{PARENT} must name a file for each of its fields, and have at least one")
    case = Case(
        parent,
        None if is_sequence else resolve_sentinels(_fields(manifest.table("output"), folder), parent),
        tuple(_attempt(table, folder) for table in manifest.tables("attempts")) if is_sequence else (),
        manifest.get("request", str, ""),
        manifest.each("scope", str),
        _origin(manifest.table("origin", optional=True)),
    )
    policies = manifest.table("policies", optional=not is_sequence).only(*POLICIES)
    named = [policy for policy in POLICIES if policy in policies.values]
    if is_sequence:
        if not named:
            raise InputError("policies is empty, so the sequence pins nothing")
        sequences = {policy: _sequence(policies.table(policy), case) for policy in named}
        return Fixture(kind, None, reason, case, Pins({}, sequences))
    rule = manifest.choice("rule", RULES)
    outcomes: tuple[Outcome, ...] = ("published", "failed")
    pinned = {policy: PolicyPin(policies.choice(policy, outcomes)) for policy in named}
    return Fixture(kind, rule, reason, case, Pins(_rules(manifest.table("rules"), kind, rule), pinned))


def _rules(table: _Table, kind: FixtureClass, own: RuleName) -> dict[RuleName, RulePin]:
    table.only(*RULES)
    pins = {}
    for rule in (rule for rule in RULES if rule in table.values or rule == own):
        pin = table.table(rule).only("verdict", "revision")
        pins[rule] = RulePin(pin.choice("verdict", get_args(Verdict)), pin.get("revision", int))
    if not fits(kind, pins[own].verdict):
        raise InputError(f"the class {kind} is {CLASSES[kind]}, but {own} is pinned as {pins[own].verdict}")
    return pins


def _sequence(table: _Table, case: Case) -> PolicyPin:
    outcome: Outcome = table.only("outcome", "steps").choice("outcome", get_args(Outcome))
    tables = table.tables("steps")
    if len(tables) > len(case.attempts) + (outcome == "unknown"):
        raise InputError(f"{table.at('steps')} has {len(tables)} steps for {len(case.attempts)} attempts")
    steps = tuple(_step(step, number, number <= len(case.attempts)) for number, step in enumerate(tables, 1))
    usable = versions(case, steps)
    for step, place in zip(steps, tables, strict=True):
        if step.base not in usable:
            raise InputError(f"{place.at('base')} names attempt {step.base}, which is unusable")
    if outcome == "published" and len(steps) not in usable:
        raise InputError(f"{table.place} publishes attempt {len(steps)}, which is unusable")
    return PolicyPin(outcome, steps)


def _step(table: _Table, number: int, is_answered: bool) -> StepPin:
    table.only("base", "feedback", "mentions", "reasons")
    base = table.values.get("base")
    if base != "anchor" and not (type(base) is int and 0 < base < number):
        raise InputError(f'{table.at("base")} must be "anchor" or the number of an earlier attempt')
    feedback = table.each("feedback", int)
    if not all(0 < earlier < number for earlier in feedback):
        raise InputError(f"{table.at('feedback')} must list the numbers of earlier attempts")
    reasons = [_chosen(table.at("reasons"), said, get_args(Reason)) for said in table.each("reasons", str)]
    return StepPin(base, feedback, tuple(reasons) if is_answered else None, table.each("mentions", str))


def _attempt(table: _Table, folder: Path) -> Attempt:
    body = "unusable" if "unusable" in table.values else "output"
    table.only(body, "errors", "step", "truncated", "input_tokens", "output_tokens")
    output = _fields(table.table(body), folder) if body == "output" else _value(table, body, folder)
    if body == "unusable" and isinstance(output, Mapping):
        raise InputError(f"{table.at(body)} is an object of fields, which belongs under output")
    return Attempt(
        output,
        table.each("errors", str),
        table.choice("step", ["repair"]) if "step" in table.values else None,
        table.get("truncated", bool, False),
        table.get("input_tokens", int, 0) or None,
        table.get("output_tokens", int, 0) or None,
    )


def _origin(table: _Table) -> Origin:
    table.only("app", "id", "anchor", "policy", "redacted", "left_out")
    return Origin(
        table.get("app", str, ""),
        table.get("id", str, ""),
        table.get("anchor", str, ""),
        table.choice("policy", POLICIES, "legacy"),
        table.get("redacted", bool, False),
        table.get("left_out", int, 0),
    )


def _fields(table: _Table, folder: Path) -> dict[str, Any]:
    return {name: _value(table, name, folder) for name in table.values}


def _value(table: _Table, key: str, folder: Path) -> Any:
    match table.values[key]:
        case str(name):
            return SENTINEL if name == SENTINEL else _source(table.at(key), name, folder)
        case {"null": True, **others} if not others:
            return None
        case {"json": str(name), **others} if not others:
            try:
                return json.loads(_source(table.at(key), name, folder).removeprefix("\ufeff"))
            except ValueError as error:
                raise InputError(f"{table.at(key)} names {name}, which is not JSON: {error}") from None
    raise InputError(
        f"{table.at(key)} must be a path, the sentinel, {{json = PATH}} or {{null = true}}; "
        "a field name with a dot goes in quotes"
    )


def _source(place: str, name: str, folder: Path) -> str:
    try:
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise InputError(f"{place} names {name}, which lies outside the fixture")
        if not path.is_file():
            raise InputError(f"{place} names {name}, and there is no such file")
        if path.stat().st_size > RECORD_BYTES:
            raise InputError(
                f"{place} names {name}, which is over the limit of {RECORD_BYTES // MEBIBYTE} MiB"
            )
        return path.read_bytes().decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise InputError(f"{place} names {name}, which is not UTF-8 text") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{place} names {name:.200}, which cannot be read: {error!s:.200}") from None
