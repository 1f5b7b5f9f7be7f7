"""Names that a script, a page or Python uses, and that are defined nowhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from refine_replay.checks.breakage import removals
from refine_replay.checks.breakage.removals import RemovedInUse, is_declared_anew, old_spans
from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.known import known_names
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.markup import handler_uses
from refine_replay.syntax.modules import imports_of, is_garbled
from refine_replay.syntax.names import (
    Origin,
    Use,
    bindings_of,
    built_in_names,
    names_near,
    read_names,
    uses_in,
    uses_of,
)
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution.scopes import is_global, loads_unread_code, scope_of
from refine_replay.syntax.statements import Span

FAMILIES = ("script", "python", "page", "component")
_ON_WINDOW = ("write", "window")


class UndefinedName(Fault, frozen=True):
    check = "undefined-name"

    name: str

    def sentence(self) -> str:
        return f"`{self.name}` is used here and defined nowhere. Define or import it."


def in_version(project: Project) -> Iterator[UndefinedName]:
    for field in project.in_family(*FAMILIES):
        facts = project.facts(field)
        if names := _unbound(facts, [*uses_in(facts), *handler_uses(facts)]):
            for use in _undefined(project, field, _unmet_uses(project, field, names), set()):
                yield UndefinedName(field, facts.line_at(use.at), use.name)


def in_edit(edit: Edit) -> Iterator[Fault]:
    suspects = defaultdict[str, set[str]](set)
    for field, change in edit.changes.items():
        if family_of(field) in FAMILIES and not is_garbled(change.after):
            uses, bound = names_near(change.after, spans := removals.spans_to_check(change))
            suspects[field] |= _unbound(change.after, [*uses, *handler_uses(change.after, spans)])
            if not change.is_new:
                if spans != [Span(0, len(change.after.text))]:
                    suspects[field] |= (
                        names_near(change.before, old_spans(change), with_uses=False)[1] - bound
                    )
                if gone := _no_longer_shared(edit, change):
                    for user in scope_of(edit.parent, field).fields:
                        suspects[user] |= gone
    for field, names in sorted(suspects.items()):
        if names and field in edit.output:
            yield from _new_faults(edit, field, names)


def _unbound(facts: Facts, uses: list[Use]) -> set[str]:
    """The names that neither the file's top level nor the language has."""
    names = {use.name for use in uses if use.role != "type"} - built_in_names(facts)
    return names and names - bindings_of(facts).keys()


def _no_longer_shared(edit: Edit, change: Change) -> set[str]:
    """What the file no longer binds at its top level, puts on `window`, or loads."""
    gone = bindings_of(change.before).keys() - bindings_of(change.after).keys()
    if "window." in change.removed:
        gone |= {use.name for use in uses_in(change.before, old_spans(change)) if use[2:] == _ON_WINDOW}
    if family_of(change.field) == "page" and "<script" in change.removed:
        old, new = (set(scope_of(side, change.field).fields) for side in (edit.parent, edit.output))
        gone.update(name for field in old - new for name in bindings_of(edit.parent.facts(field)))
    return gone


def _unmet_uses(project: Project, field: str, names: set[str]) -> list[Use]:
    """The uses of these names that no file in the scope binds, assigns to or tests for."""
    facts, scope = project.facts(field), scope_of(project, field)
    names = {name for name in names if name in facts.text and name[:2] != "__"} - built_in_names(facts)
    if not (
        names := names and names.difference(*(project.summary(bindings_of, one) for one in scope.fields))
    ):
        return []
    uses = uses_of(facts, names)
    if any(family_of(one) in ("page", "component") for one in scope.fields):
        uses += [use for use in handler_uses(facts) if use.name in names]
    others = [
        use for one in scope.fields if uses and one != field for use in uses_of(project.facts(one), names)
    ]
    # Only a classic script makes a global by assigning to it, or reaches its own through `window`.
    uses = [use for use in uses if not (scope.is_module and use.member == "window")]
    must_declare = scope.is_module and family_of(field) != "component" and "using " not in facts.text
    excuses = ("probe",) if must_declare else ("probe", "write")
    excused = {use.name for use in (*uses, *others) if use.role in excuses}
    return sorted(
        (use for use in uses if use.name not in excused and use.role != "type"), key=lambda use: use.at
    )


def _undefined(project: Project, field: str, uses: list[Use], were_defined: set[str]) -> Iterator[Use]:
    """The first use of each name that is surely defined nowhere.

    Any use counts of a name that the parent defined, and any in Python. Another may belong to the platform or to an
    outside script, so it counts only if it is called, and if all the code that could define it can be read.
    """
    scope, is_python = scope_of(project, field), family_of(field) == "python"
    is_in_doubt = not uses or (is_python and scope.is_open)
    if is_in_doubt or any(is_garbled(project.facts(one)) for one in scope.fields):
        return
    sure = [
        use for use in uses if is_python or use.name in were_defined or _is_surely_own(project, field, use)
    ]
    first = {use.name: use for use in reversed(sure)}
    yield from (use for name, use in first.items() if not is_global(project, name, scope))


def _is_surely_own(project: Project, field: str, use: Use) -> bool:
    """Whether a name that the parent did not define would have to be the app's."""
    scope = scope_of(project, field)
    may_be_supplied = scope.is_open or use.name in known_names("library_globals") or use.name[0] == "$"
    if may_be_supplied or use.role not in ("call", "tag", "method"):
        return False
    if not scope.is_module:
        return use.role != "method"
    if use.role == "tag" or (use.role == "call" and not project.derived(loads_unread_code)):
        return True
    return use.name == "React" or project.derived(_is_imported_somewhere, use.name)


def _is_imported_somewhere(project: Project, name: str) -> bool:
    fields = (field for field in project.in_family("script") if name in project.text(field))
    imports = (one for field in fields for one in project.summary(imports_of, field))
    return any(name == local for one in imports for _, local in one.bindings)


def _new_faults(edit: Edit, field: str, names: set[str]) -> Iterator[Fault]:
    # Reading the parent is the dearer half, so first see whether any name is in doubt at all.
    if not (uses := _unmet_uses(edit.output, field, names)):
        return
    names = {use.name for use in uses}
    origins = [one for one in {field, *edit.shrunk} if one in edit.parent and family_of(one) in FAMILIES]
    were_missing = {name for origin in origins for name in _lacking(edit.parent, origin, names)}
    earlier = dict(_definitions(edit, field, names - were_missing))
    were_defined = {
        name for name, (_, how) in earlier.items() if not _may_be_replaced(edit, field, name, how)
    }
    for use in _undefined(edit.output, field, uses, were_defined):
        line = edit.output.facts(field).line_at(use.at)
        holder, origin = earlier.get(use.name, ("", ""))
        if origin == "definition" and holder in edit.changes and not is_declared_anew(edit, use.name):
            fate = removals.fate_of(edit, holder, use.name)
            yield RemovedInUse(field, line, f"`{use.name}`", holder, fate)
        else:
            yield UndefinedName(field, line, use.name, inherited=use.name in were_missing)


def _lacking(project: Project, field: str, names: set[str]) -> Iterable[str]:
    if is_garbled(facts := project.facts(field)):
        return (name for name in names if name in facts.text)
    return (use.name for use in _unmet_uses(project, field, names))


def _definitions(edit: Edit, field: str, names: set[str]) -> Iterator[tuple[str, tuple[str, Origin]]]:
    """Where and how the parent bound each of these names, for this field."""
    for member in scope_of(edit.parent, field).fields if names and field in edit.parent else ():
        facts = edit.parent.facts(member)
        bound: dict[str, Origin] = {}
        spans = old_spans(edit.changes[member]) if member in edit.changes else []
        near = names_near(facts, spans, with_uses=False)[1] if member == field else set()
        for read in (read for span in spans for _, read in facts.read(read_names, span)):
            bound |= {use.name: "definition" for use in read.uses if use[2:] == _ON_WINDOW}
            if member == field:  # A local outside the changed lines is out of reach, and was not removed.
                bound |= {name: how if name in near else "variable" for name, how in read.inner.items()}
        bound |= bindings_of(facts)
        bound |= {local: "import" for one in imports_of(facts) for _, local in one.bindings}
        yield from ((name, (member, bound[name])) for name in names & bound.keys())


def _may_be_replaced(edit: Edit, field: str, name: str, origin: Origin) -> bool:
    """A new library may have taken the place of the app's own function, or a tool that of an import."""
    scope, is_library = scope_of(edit.output, field), name in known_names("library_globals")
    if scope.is_module and scope.is_open:
        return origin == "import" or is_library or is_declared_anew(edit, name)
    pages = (one for one in edit.changes.values() if family_of(one.field) == "page")
    if any(
        {i.source for i in imports_of(one.after)} - {i.source for i in imports_of(one.before)}
        for one in pages
    ):
        return is_library or (loads_unread_code(edit.output) if scope.is_module else scope.is_open)
    return scope.is_open and not scope_of(edit.parent, field).is_open
