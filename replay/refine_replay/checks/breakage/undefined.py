"""Names that a script, a page or Python uses, and that are defined nowhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from refine_replay.checks.breakage.removals import (
    RemovedInUse,
    is_declared_anew,
    is_lost,
    old_spans,
    spans_to_check,
)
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
    statement_names,
    uses_in,
    uses_of,
)
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution.scopes import is_global, loads_unread_code, scope_of
from refine_replay.syntax.statements import Span

FAMILIES = ("script", "python", "page", "component")


class UndefinedName(Fault, frozen=True, kw_only=True):
    check = "undefined-name"

    name: str

    def sentence(self) -> str:
        return f"`{self.name}` is used here and defined nowhere. Define or import it."


def in_version(project: Project) -> Iterator[UndefinedName]:
    for field in project.in_family(*FAMILIES):
        facts = project.facts(field)
        for use in _undefined(
            project, field, _unbound(facts, [*uses_in(facts), *handler_uses(facts)]), set()
        ):
            yield UndefinedName(field=field, line=facts.line_at(use.at), name=use.name)


def in_edit(edit: Edit) -> Iterator[Fault]:
    suspects = defaultdict[str, set[str]](set)
    for field, change in edit.changes.items():
        if family_of(field) in FAMILIES and not is_garbled(change.after):
            uses, bound = names_near(change.after, spans := spans_to_check(change))
            suspects[field] |= _unbound(change.after, [*uses, *handler_uses(change.after, spans)])
            if not change.is_new:
                suspects[field] |= (
                    names_near(change.before, old_spans(change), with_uses=False)[1]
                    - bound
                    - built_in_names(change.after)
                )
                for user in (
                    scope_of(edit.parent, field).fields if (gone := _no_longer_bound(edit, change)) else ()
                ):
                    suspects[user] |= gone
    for field, names in sorted(suspects.items()):
        if names and field in edit.output:
            yield from _new_faults(edit, field, names)


def _unbound(facts: Facts, uses: list[Use]) -> set[str]:
    """The names that neither the file's top level nor the language has."""
    names = {_global_name(use) for use in uses if use.role != "type"} - built_in_names(facts)
    return names and names - bindings_of(facts).keys()


def _global_name(use: Use) -> str:
    return use.member if use.name == "window" and use.role == "method" else use.name


def _no_longer_bound(edit: Edit, change: Change) -> set[str]:
    gone = bindings_of(change.before).keys() - bindings_of(change.after).keys()
    if "window." in change.removed:
        gone |= {
            use.member for use in uses_in(change.before, old_spans(change)) if use[::2] == ("window", "set")
        }
    if family_of(change.field) == "page" and "<script" in change.removed:
        dropped = set(scope_of(edit.parent, change.field).fields) - set(
            scope_of(edit.output, change.field).fields
        )
        gone.update(name for field in dropped for name in bindings_of(edit.parent.facts(field)))
    return gone - built_in_names(change.after)


def _uses(project: Project, field: str, names: set[str]) -> list[Use]:
    facts = project.facts(field)
    if not (names := {name for name in names if name in facts.text}):
        return []
    on_window = {"window"} if any(f"window.{name}" in facts.text for name in names) else set()
    uses = uses_of(facts, names | on_window)
    tested = {use.member for use in uses if use.name == "window" and use.role != "method"}
    uses = [
        Use(use.member, use.at, "read")
        if use[::2] == ("window", "method") and use.member not in tested
        else use
        for use in uses
    ]
    if family_of(field) == "component" or any(
        family_of(one) == "page" for one in scope_of(project, field).fields
    ):
        uses += handler_uses(facts)
    return sorted((use for use in uses if use.name in names and use.role != "type"), key=lambda use: use.at)


def _undefined(project: Project, field: str, names: set[str], were_defined: set[str]) -> Iterator[Use]:
    """The first use of each name that is defined nowhere.

    Any use counts of a name that the parent defined, and any in Python. Another may belong to the platform or to an
    outside script, so it counts only if it is called, and if all the code that could define it can be read.
    """
    if not names:
        return
    scope, is_python = scope_of(project, field), family_of(field) == "python"
    for member in scope.fields:
        names = {name for name in names if name not in project.summary(bindings_of, member)}

    def counts(use: Use) -> bool:
        return (
            not scope.is_open
            if is_python
            else use.name in were_defined or _is_surely_own(project, field, use)
        )

    first: dict[str, Use] = {}
    for use in _uses(project, field, names):
        if use.name not in first and not use.name.startswith("__") and counts(use):
            first[use.name] = use
    if not first or any(is_garbled(project.facts(member)) for member in scope.fields):
        return
    uses = (use for member in scope.fields for use in uses_of(project.facts(member), first))
    excused = {
        use.name
        for use in uses
        if use.role == "probe" or (use.role == "write" and not (scope.is_module and use.name in were_defined))
    }
    yield from (
        use
        for name, use in first.items()
        if name not in excused and (is_python or not is_global(project, name, scope))
    )


def _is_surely_own(project: Project, field: str, use: Use) -> bool:
    """Whether a name that the parent did not define would have to be the app's."""
    scope = scope_of(project, field)
    if (
        scope.is_open
        or use.role not in ("call", "tag", "method")
        or use.name in known_names("library_globals")
        or use.name[0] == "$"
    ):
        return False
    if not scope.is_module:
        return use.role != "method"
    if use.role == "tag" or (use.role == "call" and not project.derived(loads_unread_code)):
        return True
    return use.name == "React" or project.derived(_is_imported_somewhere, use.name)


def _is_imported_somewhere(project: Project, name: str) -> bool:
    fields = (field for field in project.in_family("script") if name in project.text(field))
    return any(
        name == local
        for field in fields
        for one in project.summary(imports_of, field)
        for _, local in one.bindings
    )


def _new_faults(edit: Edit, field: str, names: set[str]) -> Iterator[Fault]:
    # Reading the parent is the dearer half, so first see whether any name is in doubt at all.
    for member in scope_of(edit.output, field).fields:
        names = {name for name in names if name not in edit.output.summary(bindings_of, member)}
    if not (names := {use.name for use in _uses(edit.output, field, names)}):
        return
    shrunk = [one for one, change in edit.changes.items() if len(change.after.text) < len(change.before.text)]
    origins = [
        one for one in dict.fromkeys([field, *shrunk]) if one in edit.parent and family_of(one) in FAMILIES
    ]
    were_missing = {name for origin in origins for name in _lacking(edit.parent, origin, names)}
    earlier = _definitions(edit, field, names - were_missing)
    were_defined = {
        name for name, (_, origin) in earlier.items() if not _may_come_from_outside(edit, field, name, origin)
    }
    for use in _undefined(edit.output, field, names, were_defined):
        line = edit.output.facts(field).line_at(use.at)
        holder, origin = earlier.get(use.name, ("", ""))
        change = edit.changes.get(holder)
        if origin == "definition" and change and not is_declared_anew(edit, use.name):
            lost = is_lost(edit, holder, use.name)
            yield RemovedInUse(field=field, line=line, what=f"`{use.name}`", holder=holder, is_lost=lost)
        else:
            yield UndefinedName(field=field, line=line, name=use.name, inherited=use.name in were_missing)


def _lacking(project: Project, field: str, names: set[str]) -> Iterable[str]:
    facts, scope = project.facts(field), scope_of(project, field)
    if is_garbled(facts):
        return (name for name in names if name in facts.text)
    used = {use.name for use in _uses(project, field, names)}
    given = {
        use.member
        for one in scope.fields
        if used
        for use in uses_of(project.facts(one), ["window"])
        if use.role == "set"
    }
    return used.difference(given, *(project.summary(bindings_of, member) for member in scope.fields))


def _definitions(edit: Edit, field: str, names: set[str]) -> dict[str, tuple[str, Origin]]:
    """Where and how the parent bound each of these names, for this field."""
    found: dict[str, tuple[str, Origin]] = {}
    for member in scope_of(edit.parent, field).fields if names and field in edit.parent else ():
        facts, change = edit.parent.facts(member), edit.changes.get(member)
        imported = {local for one in imports_of(facts) for _, local in one.bindings}
        spans = old_spans(change) if change else []
        on_window = {use.member for use in uses_in(facts, spans) if use[::2] == ("window", "set")}
        for name in names:
            origin = bindings_of(facts).get(name) or (_binds(facts, name, spans) if member == field else None)
            if origin := origin or ("definition" if name in on_window else None):
                found[name] = member, "import" if name in imported else origin
    return found


def _binds(facts: Facts, name: str, spans: list[Span]) -> Origin | None:
    """How the statements that the spans touch bind the name in a scope of their own."""
    return next(
        (
            names.inner[name]
            for span in spans
            for _, names in statement_names(facts, span)
            if name in names.inner
        ),
        None,
    )


def _may_come_from_outside(edit: Edit, field: str, name: str, origin: Origin) -> bool:
    """A new library may have taken the place of the app's own function, or a tool that of an import."""
    scope = scope_of(edit.output, field)
    if scope.is_module and scope.is_open and (origin != "variable" or name in known_names("library_globals")):
        return origin == "import" or name in known_names("library_globals") or is_declared_anew(edit, name)
    if any(
        "<script" in one.added.lower() and imports_of(one.after) != imports_of(one.before)
        for one in edit.changes.values()
        if family_of(one.field) == "page"
    ):
        return name in known_names("library_globals") or (
            loads_unread_code(edit.output) if scope.is_module else scope.is_open
        )
    return scope.is_open and not scope_of(edit.parent, field).is_open
