"""What is certain of one write, before it is made. A file that only shrinks may be half of a move.

Of the rule's checks, only those that need no other file are loaded and run.
"""

import os
from typing import Any

from refine_replay.checks.breakage import text
from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault
from refine_replay.checks.thresholds import FEWEST_WORDS
from refine_replay.model.fields import Fields
from refine_replay.model.verdicts import Finding
from refine_replay.sources.folders import file_value
from refine_replay.sources.paths import is_left_out, why_not_read

_END_CHARACTERS = 100


def certain_damage(folder: str, path: str, tool: str, arguments: dict[str, Any]) -> list[Finding]:
    """The findings for which to refuse a tool's call on `path`. One that the tool will itself refuse has none."""
    place = os.path.realpath(os.path.join(folder, path))
    name = _name_in(os.path.realpath(folder), place)
    if is_left_out(name) or why_not_read(name):
        return []
    parent = {name: file_value(place, name)} if os.path.isfile(place) else {}
    after = arguments.get("content") if tool == "Write" else _edited(parent, name, tool, arguments)
    if not isinstance(after, str) or parent.get(name) == after:
        return []
    edit = Edit(parent, {name: after})
    # One edit may open a bracket that the next will close. That is no cut-off while the file keeps its end.
    end = edit.changes[name].before.text[-_END_CHARACTERS:]
    certain = ("debris",) if end and after.endswith(end) else ("debris", "cut-off")
    faults: list[Fault] = [one for one in text.in_edit(edit) if one.check in certain and one.is_new_blocker]
    if len(edit.changes[name].removed) > FEWEST_WORDS:
        from refine_replay.checks.loss.placeholders import placeholders
        from refine_replay.checks.loss.tracing import Tracer

        tracer = Tracer(edit)
        faults += placeholders(tracer, tracer.loss(name))
    return [fault.as_finding() for fault in faults]


def _edited(parent: Fields, name: str, tool: str, arguments: dict[str, Any]) -> str | None:
    from refine_replay.answers.decoding import Files
    from refine_replay.answers.tool_calls import call_edits

    files = Files(parent)
    texts = [files.apply(edit).after for edit in call_edits(tool, arguments | {"file_path": name})]
    return texts[-1] if texts and None not in texts else None


def _name_in(folder: str, place: str) -> str:
    inside = place.removeprefix(os.path.join(folder, ""))
    return os.path.basename(place) if inside == place else inside.replace(os.sep, "/")
