"""A fixture as files: a manifest for people to review, and each source byte for byte."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table

from refine_replay.checks.languages import language_of
from refine_replay.curation.layout import ATTRIBUTES, ATTRIBUTES_TEXT, MANIFEST, PARENT
from refine_replay.curation.records import FORMAT, Fixture, Origin, PolicyPin, StepPin
from refine_replay.errors import InputError
from refine_replay.history.fields import CORE_FIELDS, SENTINEL, Fields
from refine_replay.history.records import Attempt

_HEADER = "A regression fixture of refine-replay. Run it with `pytest` or `refine-replay fixture run`."
_LONGEST_STEM = 80
# Names that test runners collect, that Windows reserves, or that tools take for their own settings.
_SPECIAL_STEM = re.compile(r"test|spec$|(con|prn|aux|nul|com\d|lpt\d|package|[jt]sconfig)$", re.IGNORECASE)


def render(fixture: Fixture) -> dict[str, bytes]:
    """Every file of the fixture, by its path within the folder. The manifest comes first."""
    case, sources = fixture.case, _Sources()
    manifest = tomlkit.document()
    manifest.add(tomlkit.comment(_HEADER))
    manifest.update({"format": FORMAT, "class": fixture.kind})
    rest = {"rule": fixture.rule, "reason": fixture.reason, "request": case.request, "scope": [*case.scope]}
    manifest.update({key: value for key, value in rest.items() if value})
    _pin(manifest, fixture)
    manifest[PARENT] = sources.table(PARENT, case.parent)
    if case.output is not None:
        manifest["output"] = sources.table("output", case.output)
    else:
        manifest["attempts"] = [
            sources.attempt(f"attempt-{number}", attempt) for number, attempt in enumerate(case.attempts, 1)
        ]
    usual = asdict(Origin())
    if origin := {key: value for key, value in asdict(case.origin).items() if value != usual[key]}:
        manifest["origin"] = origin
    return {MANIFEST: _encoded(manifest), **sources.files, ATTRIBUTES: ATTRIBUTES_TEXT}


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Write a new folder whole, or not at all."""
    if os.path.lexists(folder):
        raise InputError(f"{folder} exists already; give the fixture another name")
    staging = folder.with_name(f".{uuid.uuid4().hex}")
    try:
        for name, content in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(content)
        staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def rewrite_pins(fixture: Fixture, folder: Path) -> None:
    """Change the class, reason and pins of a manifest, and keep its comments and its sources."""
    path = folder / MANIFEST
    manifest = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    manifest.update({"class": fixture.kind, "reason": fixture.reason})
    if fixture.rule:
        manifest["rule"] = fixture.rule
    _pin(manifest, fixture)
    staging = path.with_name(f".{MANIFEST}")
    staging.write_bytes(_encoded(manifest))
    staging.replace(path)


def _encoded(manifest: tomlkit.TOMLDocument) -> bytes:
    # tomlkit spells ESC as TOML 1.1 does, which the standard library cannot read.
    text = re.sub(r"\\.", lambda escape: r"\u001b" if escape[0] == r"\e" else escape[0], manifest.as_string())
    return text.encode("utf-8", "replace")


def _pin(manifest: tomlkit.TOMLDocument, fixture: Fixture) -> None:
    if fixture.pins.rules:
        manifest["rules"] = {rule: _inline(asdict(pin)) for rule, pin in fixture.pins.rules.items()}
    manifest["policies"] = {policy: _policy(pin) for policy, pin in fixture.pins.policies.items()}


def _policy(pin: PolicyPin) -> str | dict[str, Any]:
    if not pin.steps:
        return pin.outcome
    steps = tomlkit.array().multiline(True)
    steps.extend(_step(step) for step in pin.steps)
    return {"outcome": pin.outcome, "steps": steps}


def _step(step: StepPin) -> InlineTable:
    said: dict[str, Any] = {"base": step.base, "feedback": [*step.feedback]}
    if step.mentions:
        said["mentions"] = [*step.mentions]
    if step.reasons is not None:
        said["reasons"] = [*step.reasons]
    return _inline(said)


def _inline(values: Mapping[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table


class _Sources:
    """Gives each field one safe file name, and each distinct value of it one file."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._paths: dict[tuple[str, bytes], str] = {}
        self._names: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    def attempt(self, folder: str, attempt: Attempt) -> dict[str, Any]:
        facts = {
            "step": "repair" if attempt.is_repair else None,
            "truncated": attempt.truncated,
            "errors": [*attempt.errors],
            "input_tokens": attempt.input_tokens,
            "output_tokens": attempt.output_tokens,
        }
        said: dict[str, Any] = {key: value for key, value in facts.items() if value}
        if isinstance(attempt.output, Mapping):
            return said | {"output": self.table(folder, attempt.output)}
        return said | {"unusable": self._value(folder, "answer", attempt.output)}

    def table(self, folder: str, fields: Fields) -> Table:
        table = tomlkit.table()
        for field, value in fields.items():
            table[field] = self._value(folder, field, value)
        return table

    def _value(self, folder: str, field: str, value: Any) -> str | InlineTable:
        if value == SENTINEL:
            return SENTINEL
        if value is None:
            return _inline({"null": True})
        if isinstance(value, str):
            content = value.encode("utf-8", "surrogatepass")
            return self._file(folder, self._name(field, _suffix(field)), content)
        content = json.dumps(value, indent=2).encode() + b"\n"
        return _inline({"json": self._file(folder, self._name(field, ".json"), content)})

    def _file(self, folder: str, name: str, content: bytes) -> str:
        path = self._paths.setdefault((name, content), f"{folder}/{name}")
        self.files[path] = content
        return path

    def _name(self, field: str, suffix: str) -> str:
        if (field, suffix) not in self._names:
            stem = "app" if field in CORE_FIELDS else field.removesuffix(suffix.removesuffix(".txt"))
            stem = re.sub(r"[^A-Za-z0-9]+", "-", stem)[-_LONGEST_STEM:].strip("-") or "file"
            stem = f"file-{stem}" if _SPECIAL_STEM.match(stem) else stem
            name, copy = stem + suffix, 1
            while name.lower() in self._taken:
                copy += 1
                name = f"{stem}-{copy}{suffix}"
            self._taken.add(name.lower())
            self._names[field, suffix] = name
        return self._names[field, suffix]


def _suffix(field: str) -> str:
    """Python gets `.txt` as well, so that no test runner of the host project can import it."""
    language = language_of(field)
    if language is None:
        return ".txt"
    return ".py.txt" if language == "python" else "." + field.rpartition(".")[2].lower()
