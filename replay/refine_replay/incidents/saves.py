"""Saves from a code editor: what a faulty one did, and how to do it right."""

import json
from collections.abc import Iterator
from typing import Any

from refine_replay.errors import InputError
from refine_replay.model.fields import OTHER_FILES, SENTINEL, Fields, changed_fields, require_fields, text_of
from refine_replay.model.incidents import Flag
from refine_replay.settings import load_settings
from refine_replay.wording import listed


def apply_save(stored: Fields, edited: Fields, *, glue: tuple[str, str] | None = None) -> dict[str, Any]:
    """The version to store after a save: `stored`, with the `edited` fields over it and no glue.

    A field that the editor did not send stays, and one sent as None is deleted. `glue` is the text that starts
    and the text that ends a block that the platform injects; by default, the settings `glue_start` and `glue_end`.
    """
    require_fields("stored", stored)
    require_fields("edited", edited)
    if glue is None:
        settings = load_settings()
        glue = (settings.glue_start, settings.glue_end)
    if isinstance(glue, str) or len(glue) != 2:
        raise InputError("glue must be two markers: the text that starts a block, and the text that ends it")
    if not all(glue):
        raise InputError("the glue markers cannot be empty")
    saved = {**stored, **{name: value for name, value in edited.items() if value != SENTINEL}}
    return {
        name: _without_glue(value, *glue) if isinstance(value, str) else value
        for name, value in saved.items()
        if not (value is None and name in edited)
    }


def save_flags(event: int, stored: Fields, saved: Fields, glue_start: str) -> Iterator[Flag]:
    """What a save did wrong, apart from what a rule finds."""
    if OTHER_FILES in saved:  # The files as an agent found them, which no editor wrote.
        return
    if dropped := dropped_fields(stored, saved):
        values = [stored[name] for name in dropped]
        lost = sum(len(value if isinstance(value, str) else json.dumps(value)) for value in values)
        yield Flag(event, "dropped", "past", lost, f"a save dropped {listed(dropped, 3)}")
    if copies := _repeated_glue(stored, saved, glue_start):
        summary = f"a save left {max(copies.values())} copies of the glue in {listed(list(copies), 3)}"
        yield Flag(event, "glue", "past", 0, summary)


def dropped_fields(stored: Fields, saved: Fields) -> list[str]:
    return [
        name
        for name in changed_fields(stored, saved)
        if saved.get(name) is None and stored.get(name) is not None
    ]


def _repeated_glue(stored: Fields, saved: Fields, start: str) -> dict[str, int]:
    """The fields to which a save added a second or later copy of the glue, with their numbers of copies."""
    copies = {name: text_of(saved, name).count(start) for name in changed_fields(stored, saved)}
    return {
        name: count for name, count in copies.items() if count > max(1, text_of(stored, name).count(start))
    }


def _without_glue(text: str, start: str, end: str) -> str:
    """A start with no end of its own is left, since nothing says where the customer's code resumes."""
    kept, position = [], 0
    while (opening := text.find(start, position)) >= 0 and (
        closing := text.find(end, opening + len(start))
    ) >= 0:
        opening = text.rfind(start, opening, closing)
        kept.append(text[position:opening])
        position = closing + len(end)
        if opening == 0 or text[opening - 1] == "\n":  # The block had lines of its own, which go with it.
            position += next((len(eol) for eol in ("\r\n", "\n") if text.startswith(eol, position)), 0)
    return "".join([*kept, text[position:]])
