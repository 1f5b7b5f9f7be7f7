"""Apply an answer to its base, and tell what it did to each file."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from refine_replay.answers.edits import (
    Change,
    Delete,
    Edit,
    MismatchError,
    Move,
    Refused,
    UnusableError,
    Write,
)
from refine_replay.answers.parsing import parse
from refine_replay.answers.paths import field_names
from refine_replay.errors import InputError
from refine_replay.model.fields import (
    CORE_FIELDS,
    OTHER_FILES,
    SENTINEL,
    Fields,
    omitted_because,
    parts_of,
    seen_in_part,
)
from refine_replay.model.values import check_fields

Action: TypeAlias = Literal[
    "created", "rewrote", "edited", "deleted", "moved", "copied", "refused", "unapplied"
]


@dataclass(frozen=True, slots=True)
class Effect:
    """What one edit did. `before` and `after` are the file's texts, None where there is none or it is unknown.

    `note` is where a file went, or why an edit was refused or unapplied. `sought` is what that one looked for.
    """

    field: str
    action: Action
    before: str | None = None
    after: str | None = None
    note: str = ""
    sought: str = ""


@dataclass(frozen=True, slots=True)
class Decoded:
    """`output` is ready to merge. It is None if an edit is `unapplied`, or the answer is `unusable`."""

    format: str | None
    output: Fields | None
    effects: tuple[Effect, ...] = ()
    unusable: str | None = None

    @property
    def unapplied(self) -> list[Effect]:
        return [effect for effect in self.effects if effect.action == "unapplied"]

    @property
    def problems(self) -> list[str]:
        """Why there is no output, in sentences."""
        edits = [f"The edit of {one.field or 'a file'} does not apply: {one.note}." for one in self.unapplied]
        return [f"The answer {self.unusable}."] if self.unusable else edits

    def as_json(self) -> dict[str, Any]:
        edits = [
            {"field": one.field, "action": one.action, "note": one.note, "sought": one.sought}
            for one in self.effects
        ]
        return {"format": self.format, "unusable": self.unusable, "edits": edits}


def decode(answer: Any, base: Fields, scope: Collection[str] = ()) -> Decoded:
    """Decode a model's text, or a provider's message. Nothing is guessed, and no answer raises an error."""
    try:
        parsed = parse(answer, base)
    except UnusableError as error:
        return Decoded(None, None, unusable=str(error))
    except RecursionError:
        return Decoded(None, None, unusable="is nested too deeply to read")
    if parsed.output is not None:
        effects = [_replaced(name, base, new) for name, new in parsed.output.items() if new != SENTINEL]
        return Decoded(parsed.format, parsed.output, tuple(effects))

    paths = [edit.path for edit in parsed.edits] + [e.to for e in parsed.edits if isinstance(e, Move)]
    names = field_names(paths, base) | {"": next(iter(base)) if len(base) == 1 else ""}
    files = Files(base)
    effects = [files.apply(renamed(edit, names)) for edit in parsed.edits]
    try:
        check_fields(files.written)
    except InputError as error:
        return Decoded(None, None, unusable=f"cannot be kept: {error}")
    decoded = Decoded(parsed.format, None, tuple(effects))
    # Edits leave the other files alone, so none of those is missing.
    untouched = {name: SENTINEL for name in (*CORE_FIELDS, *scope) if name in base}
    return decoded if decoded.unapplied else replace(decoded, output=untouched | files.written)


def renamed(edit: Edit, names: dict[str, str]) -> Edit:
    edit = replace(edit, path=names[edit.path])
    return replace(edit, to=names[edit.to]) if isinstance(edit, Move) else edit


class Files:
    """A base as edits change it. `written` has each file that they touched, with None for a deleted one."""

    def __init__(self, base: Fields) -> None:
        self._base = base
        self.written: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        return self.written[name] if name in self.written else self._base.get(name)

    def apply(self, edit: Edit) -> Effect:
        old = self.get(edit.path)
        before = _text(old)
        try:
            match edit:
                case Refused(path, why):
                    return Effect(path, "refused", note=why)
                case _ if not edit.path:
                    raise MismatchError("it names no file")
                case Write(path, text):
                    self.written[path] = text
                    return Effect(path, "created" if old is None else "rewrote", before, text)
                case Delete(path):
                    self.written[path] = None
                    return Effect(path, "deleted", before)
                case Move(path, to, is_copy):
                    self.written |= {path: old if is_copy else None, to: self._existing(path)}
                    return Effect(path, "copied" if is_copy else "moved", before, before, note=to)
                case Change(path):
                    new = self.written[path] = self._changed(edit)
                    is_new = old is None and isinstance(new, str)
                    return Effect(path, "created" if is_new else "edited", before, _text(new))
        except MismatchError as error:
            return Effect(edit.path, "unapplied", before, note=error.why, sought=error.sought)

    def _existing(self, name: str, sought: str = "") -> Any:
        if (value := self.get(name)) is not None:
            return value
        if OTHER_FILES in self._base and name not in self.written:
            return seen_in_part(())
        raise MismatchError("there is no such file", sought)

    def _changed(self, change: Change) -> Any:
        is_new = change.may_create and self.get(change.path) is None
        old = "" if is_new else self._existing(change.path, change.parts[0][0])
        if omitted_because(old):
            earlier = parts_of(old) if change.path in self.written else ()
            return seen_in_part((*earlier, *change.parts))
        if not isinstance(old, str):
            raise MismatchError("that field is not text")
        # Models write line feeds, and the tools keep a file's own line ends.
        is_windows = 0 < old.count("\r\n") == old.count("\n")
        if is_windows and not any("\r" in text for part in change.parts for text in part):
            return change.apply(old.replace("\r\n", "\n")).replace("\n", "\r\n")
        return change.apply(old)


def _replaced(name: str, base: Fields, new: Any) -> Effect:
    action: Action = "deleted" if new is None else "rewrote" if name in base else "created"
    return Effect(name, action, _text(base.get(name)), _text(new))


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None
