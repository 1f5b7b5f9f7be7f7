"""Elements that an edit removed while a script still looks them up by id."""

from collections.abc import Iterator

from refine_replay.checks.breakage.removals import Fate, RemovedInUse, fate_of, opens_comment
from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.markup import ids_in, looks_up, lookups_of, may_compute_id, may_give_id
from refine_replay.syntax.modules import is_garbled
from refine_replay.syntax.resolution.scopes import scope_of

_FAMILIES = ("page", "script", "component")


class MissingElement(Fault, frozen=True):
    check = "missing-element"

    element: str

    def sentence(self) -> str:
        return f"The edit removes the element `#{self.element}`, so this finds nothing. Remove it too."


def in_edit(edit: Edit) -> Iterator[Fault]:
    for field, change in edit.changes.items():
        if family_of(field) in _FAMILIES and (ids := _removed_ids(change)) and not is_garbled(change.after):
            for user in _possible_users(edit, field):
                if asked := ids & edit.output.summary(looks_up, user):
                    yield from _in_vain(edit, field, user, asked)


def _in_vain(edit: Edit, holder: str, user: str, ids: set[str]) -> Iterator[Fault]:
    """For each element, the first lookup that fails, or else the first that copes."""
    facts, asked = edit.output.facts(user), {one.element for one in lookups_of(edit.parent.facts(user), ids)}
    gone = {element for element in asked if not _may_exist(edit, user, element)}
    lookups = sorted(lookups_of(facts, gone) if gone else (), key=lambda one: (one.copes, one.at))
    for element, at, copes in {one.element: one for one in reversed(lookups)}.values():
        if copes:
            yield MissingElement(user, facts.line_at(at), element, severity="warning")
        else:
            fate: Fate = "renamed" if fate_of(edit, holder, element) == "renamed" else "lost"
            yield RemovedInUse(user, facts.line_at(at), f"the element `#{element}`", holder, fate, "looks up")


def _removed_ids(change: Change) -> set[str]:
    if opens_comment(change) and ids_in(change.before.text):
        return ids_in(change.before.code) - ids_in(change.after.code)
    return ids_in(change.removed) - ids_in(change.added)


def _possible_users(edit: Edit, field: str) -> list[str]:
    """A page's own scripts or, as modules can reach any element, all of them."""
    scope = scope_of(edit.output if field in edit.output else edit.parent, field)
    users = [one for one in scope.fields if one in edit.output]
    if field not in edit.output and family_of(field) == "page":
        return []
    if users and not any(scope_of(edit.output, one).is_module for one in users):
        return users
    scripts = (
        one for one in edit.output.in_family("script", "component") if edit.output.summary(looks_up, one)
    )
    return sorted({*users, *(one for one in scripts if scope_of(edit.output, one).is_module)})


def _may_exist(edit: Edit, user: str, element: str) -> bool:
    """A loop may now write what was spelt out before."""
    scope = scope_of(edit.output, user)
    makers = edit.output.in_family(*_FAMILIES) if scope.is_module else scope.fields
    return any(may_give_id(edit.output.facts(one), element) for one in makers) or any(
        may_compute_id(change.added, element) for field, change in edit.changes.items() if field in makers
    )
