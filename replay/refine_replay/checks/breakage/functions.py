"""Functions that an edit removed while they are still called or declared, where names are not resolved."""

import posixpath
from collections.abc import Iterator

from refine_replay.checks.breakage.removals import RemovedInUse, fate_of, removed_functions
from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault
from refine_replay.syntax.known import known_names
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.mentions import head_of, heritage_of, may_stand_in, mentions_of, plain_name
from refine_replay.syntax.outline import Declaration
from refine_replay.syntax.paths import stem_of


def in_edit(edit: Edit) -> Iterator[Fault]:
    for field, change in edit.changes.items():
        if family_of(field) == "other" and not change.is_deleted:
            for function in {one.path: one for one in removed_functions(change)}.values():
                if plain_name(function) and _is_only_source(change, function):
                    yield from _still_needed(edit, change, function)


def _is_only_source(change: Change, function: Declaration) -> bool:
    """Whether nothing inherited, imported or built in can take its place."""
    before, after = change.before, change.after
    if may_stand_in(before, function) or (
        not function.owner and function.name in known_names("other_builtins")
    ):
        return False
    heritage = heritage_of(after, function.owner) if function.owner else ""
    if heritage is None or (function.owner and heritage != heritage_of(before, function.owner)):
        return False
    if _is_overwritten(change, function):
        return True
    imports = [{facts.text_in(span) for span in facts.imports} for facts in (before, after)]
    return imports[1] <= imports[0] and (not heritage or "private" in head_of(before, function))


def _is_overwritten(change: Change, function: Declaration) -> bool:
    """Whether a new function stands between its old neighbours, and nothing else has come or gone."""
    old, new = (
        [one.path for one in facts.declarations if one.kind == "function" and one.owner == function.owner]
        for facts in (change.before, change.after)
    )
    return len(new) >= len(old) and len(set(old) - set(new)) == 1


def _still_needed(edit: Edit, change: Change, function: Declaration) -> Iterator[Fault]:
    output, name, head = edit.output, plain_name(function), head_of(change.before, function)
    folder, stem = posixpath.dirname(change.field), stem_of(change.field)
    fields = output.in_family("other")

    def mentions(among: list[str]) -> list[tuple[str, int, str]]:
        return [
            (field, *mention)
            for field in among
            if name in output.text(field)
            for mention in mentions_of(
                output.facts(field), function, head, {stem, posixpath.basename(folder)}, field == change.field
            )
        ]

    near = [
        one
        for one in fields
        if posixpath.dirname(one) == folder or stem_of(one) == stem or one in edit.changes
    ]
    found = mentions(sorted(near, key=lambda one: one != change.field))
    needs = [one for one in found if one[2] == "call"] or [
        one for one in found if one[2] == "prototype" and _is_overwritten(change, function)
    ]
    if not needs or (change.after.has_error and not change.before.has_error):
        return
    if not any(kind == "binding" for *_, kind in found) and all(
        one[2] != "binding" for one in mentions(fields)
    ):
        field, at, kind = needs[0]
        fate, use = fate_of(edit, change.field, name), "calls" if kind == "call" else "declares"
        yield RemovedInUse(
            field, output.facts(field).line_at(at), f"`{function.title}`", change.field, fate, use
        )
