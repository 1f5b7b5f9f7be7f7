"""Imports of a file, module or export that the app does not have."""

import posixpath
from collections.abc import Iterator

from refine_replay.checks.breakage.removals import RemovedInUse, fate_of, is_declared_anew, spans_to_check
from refine_replay.checks.edit import Change, Edit
from refine_replay.checks.faults import Fault, blocker_unless, compared
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.modules import FAMILIES, Import, exports_of, imports_of
from refine_replay.syntax.names import bindings_of, is_tested, uses_of
from refine_replay.syntax.paths import stem_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import importers_of, may_export, python, resolve
from refine_replay.syntax.resolution.aliases import is_config, settings_of
from refine_replay.syntax.resolution.targets import Target
from refine_replay.syntax.resolution.web import file_at
from refine_replay.syntax.statements import Span


class UnmetImport(Fault, frozen=True):
    """The `source` leads nowhere or, with a `name`, to a file that lacks it."""

    check = "local-imports"

    source: str
    name: str = ""
    verb: str = "imports"
    is_guess: bool = False

    def sentence(self) -> str:
        if self.name:
            what = "a default export" if self.name == "default" else f"`{self.name}`"
            return f"This {self.verb} {what} from `{self.source}`, which has none. Export it, or correct the import."
        if self.is_guess:
            return f"This {self.verb} `{self.source}`, which was not found. Check that configuration supplies it."
        return f"This {self.verb} `{self.source}`, which the app does not have. Add the file, or correct the path."


def in_version(project: Project) -> Iterator[Fault]:
    for field in project.in_family(*FAMILIES):
        for imported in project.summary(imports_of, field):
            yield from _unmet(project, field, imported, resolve(project, field, imported))


def in_edit(edit: Edit) -> Iterator[Fault]:
    changes = edit.changes.values()
    if all(_keeps_its_aliases(edit, change) for change in changes):
        importers = importers_of(edit.output, {one.field for one in changes if _offers_less(edit, one)})
    else:
        importers = set(edit.output.in_family(*FAMILIES))

    def find(project: Project, field: str) -> Iterator[UnmetImport]:
        spans = None if project is edit.parent or field in importers else spans_to_check(edit.changes[field])
        for imported in project.summary(imports_of, field):
            if spans is None or _is_touched(edit.changes[field], spans, imported):
                target = resolve(project, field, imported)
                if project is edit.output and field in importers:
                    target = _with_hindsight(edit, field, imported, target)
                yield from _unmet(project, field, imported, target)

    fields = importers.union(field for field in edit.changes if family_of(field) in FAMILIES)
    for fault in compared(edit, find, sorted(fields)):
        yield (_removal_behind(edit, fault) if fault.is_new_blocker else None) or fault


def _is_touched(change: Change, spans: list[Span], imported: Import) -> bool:
    """Whether the edit changed the import, or may call something new on a module that it binds whole."""
    if imported.span.touches(spans):
        return True
    is_python = family_of(change.field) == "python"
    return any(f"{local}." in change.added for name, local in imported.bindings if name == "*" or is_python)


def _unmet(project: Project, field: str, imported: Import, target: Target) -> Iterator[UnmetImport]:
    if imported.kind == "optional":
        return
    if target.kind == "local":
        for name, at, source in _names_asked(project, field, imported, target.field):
            if not may_export(project, source, name):
                verb = "imports" if at == imported.span.start else "uses"
                yield _fault(project, field, imported, at, verb, name, is_guess=False)
    elif target.field:
        verb = "loads" if imported.kind in ("tag", "style") else "imports"
        yield _fault(project, field, imported, imported.span.start, verb, "", target.kind == "unknown")


def _names_asked(
    project: Project, field: str, imported: Import, target: str
) -> Iterator[tuple[str, int, str]]:
    """Each with where it is asked for, and of which file: those listed, and those called on a whole module."""
    for name, local in imported.bindings:
        whole = target if name == "*" else None
        if name != "*":
            yield name, imported.span.start, target
            if family_of(field) == "python" and name not in (project.summary(exports_of, target) or ()):
                whole = python.submodule(project, target, name)
        if whole and whole in project and local and imported.kind != "type":
            facts = project.facts(field)
            uses = uses_of(facts, [local])
            # Any other mention may give the name another meaning, or the module another member.
            if all(use.member or use.role == "type" for use in uses) and (
                bindings_of(facts).get(local) == "import" or imported.kind == "dynamic"
            ):
                given = {use.member for use in uses if use.role != "method"}
                calls = {use.member: use.at for use in reversed(uses) if use.member not in given}
                yield from ((member, at, whole) for member, at in calls.items())


def _fault(
    project: Project, field: str, imported: Import, at: int, verb: str, name: str, is_guess: bool
) -> UnmetImport:
    is_harmless = (
        is_guess or _runs_without(project, field, imported, name) or _is_only_looks(project, field, imported)
    )
    line, severity = project.facts(field).line_at(at), blocker_unless(is_harmless)
    return UnmetImport(field, line, imported.source, name, verb, is_guess, severity=severity)


def _is_only_looks(project: Project, field: str, imported: Import) -> bool:
    """A browser goes on without a style sheet. A bundler does not."""
    is_bundled = family_of(field) == "style" and "src/" in field and project.nearest(field, "package.json")
    return imported.kind == "style" and not is_bundled


def _runs_without(project: Project, field: str, imported: Import, name: str) -> bool:
    """A bundler drops an import that only types use, and `require` gives undefined for a missing name."""
    if imported.kind == "type" or field.endswith((".d.ts", ".pyi")):
        return True
    facts = project.facts(field)
    uses = uses_of(facts, (local for asked, local in imported.bindings if local and name in ("", asked)))
    if imported.kind == "dynamic" and family_of(field) != "python" and name in imported.names:
        return not uses or any(is_tested(facts, use) for use in uses)
    return {use.role for use in uses} == {"type"} and family_of(field) != "python"


def _keeps_its_aliases(edit: Edit, change: Change) -> bool:
    return not is_config(change.field) or settings_of(edit.parent, change.field) == settings_of(
        edit.output, change.field
    )


def _offers_less(edit: Edit, change: Change) -> bool:
    if change.is_deleted:
        return True
    if change.is_new:  # It may hide a file that was imported under the same name.
        stem = posixpath.splitext(change.field)[0]
        return family_of(change.field) == "script" and bool(file_at(edit.parent, [stem]))
    if change.field == "js" or (new := exports_of(change.after)) is None:
        return False
    old = exports_of(change.before)
    forwarded = [
        {one.source for one in imports_of(side) if one.forwards} for side in (change.before, change.after)
    ]
    return old is None or bool(old.keys() - new.keys() or forwarded[0] - forwarded[1])


def _with_hindsight(edit: Edit, field: str, imported: Import, target: Target) -> Target:
    """An import of a deleted file may look like a package's, or like one that is configured, but the parent tells."""
    is_python = family_of(field) == "python"
    if target.kind in ("local", "missing") or not (target.field or is_python):
        return target
    old = resolve(edit.parent, field, imported)
    if old.kind != "local" or old.field in edit.output or old.field in edit.output.folders:
        return target
    if is_python and python.is_installed(edit.output, imported.source.partition(".")[0]):
        return target
    is_in_doubt = _has_namesake(edit, old.field) or (target.kind == "unknown" and not target.field)
    return Target("unknown" if is_in_doubt else "missing", old.field)


def _has_namesake(edit: Edit, field: str) -> bool:
    """Whether the edit adds a file of this name, in any folder."""
    stems = [stem_of(change.field) for change in edit.changes.values() if change.is_new]
    return stem_of(field) in stems and stem_of(field) not in ("index", "__init__")


def _removal_behind(edit: Edit, fault: UnmetImport) -> Fault | None:
    """An import that the parent met has lost its code, unless that code only went elsewhere."""
    parent, field, name = edit.parent, fault.field, fault.name
    holders = [
        holder
        for imported in parent.summary(imports_of, field)
        if imported.source == fault.source and (old := resolve(parent, field, imported)).kind == "local"
        for asked, _, holder in (
            _names_asked(parent, field, imported, old.field) if name else [("", 0, old.field)]
        )
        if asked == name
    ]
    if not holders:
        return None
    module = python.submodule(parent, holders[0], name) if name else holders[0]
    if module and module not in edit.output:
        if _has_namesake(edit, module) or fate_of(edit, module) == "renamed":
            return None
        return RemovedInUse(field, fault.line, module, module, "lost", "needs")
    # The holder may have only passed it on from another file.
    for home in dict.fromkeys([holders[0], *(edit.changes if name != "default" else ())]):
        local = (parent.summary(exports_of, home) or {}).get(name) if home in edit.changes else None
        unbound = "" if name == "default" else "import"
        if local is not None and parent.summary(bindings_of, home).get(local, unbound) != "import":
            is_still_there = edit.output.summary(bindings_of, home).get(local, "import") != "import"
            if is_still_there or (local and is_declared_anew(edit, local)):
                return None
            what = "the default export" if name == "default" else f"`{name}`"
            return RemovedInUse(field, fault.line, what, home, fate_of(edit, home, local), "needs")
    return None
