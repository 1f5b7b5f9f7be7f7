"""What is certain of one write, before it is made. A file that only shrinks may be half of a move."""

import os
from typing import Any

from refine_replay.answers.decoding import Files
from refine_replay.answers.tool_calls import call_edits
from refine_replay.checks.rules import judge
from refine_replay.model.verdicts import Finding
from refine_replay.sources.folders import file_value
from refine_replay.sources.paths import is_left_out, why_not_read

_CERTAIN = ("placeholder", "debris", "cut-off")
_END_CHARACTERS = 100


def certain_damage(folder: str, path: str, tool: str, arguments: dict[str, Any]) -> list[Finding]:
    """The findings for which to refuse a tool's call on `path`. One that the tool will itself refuse has none."""
    place = os.path.realpath(os.path.join(folder, path))
    name = _name_in(os.path.realpath(folder), place)
    if is_left_out(name) or why_not_read(name):
        return []
    parent = {name: file_value(place, name)} if os.path.isfile(place) else {}
    files = Files(parent)
    effects = [files.apply(edit) for edit in call_edits(tool, arguments | {"file_path": name})]
    if not effects or any(effect.after is None for effect in effects):
        return []
    before, after = effects[0].before or "", effects[-1].after or ""
    # One edit may open a bracket that the next will close. That is no cut-off while the file keeps its end.
    keeps_its_end = bool(before) and after.endswith(before[-_END_CHARACTERS:])
    return [
        found
        for found in judge(parent, {name: after}).new_blockers
        if found.check in _CERTAIN and not (found.check == "cut-off" and keeps_its_end)
    ]


def _name_in(folder: str, place: str) -> str:
    inside = place.removeprefix(os.path.join(folder, ""))
    return os.path.basename(place) if inside == place else inside.replace(os.sep, "/")
