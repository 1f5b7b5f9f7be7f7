"""Declarations: in Python, one that a later one overwrites, and an enum member that does not exist."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum

from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.app.handlers import APPS, ROUTERS
from refine_replay.checks.lint.app.origins import origin_of
from refine_replay.checks.lint.app.requests import VERBS
from refine_replay.model.fields import may_hold
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import Value, find, top_level

_ENUM_BASES = {"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"}
# Any other decorator may keep the function somewhere, and then its name is free to be used again.
_PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "dataclass", "unique", "cache", "lru_cache"}
_DEFINITIONS = ("function", "class")
_INHERITED = {*dir(str), *dir(int), *vars(Enum), "mro", "is_integer"}


class Overwritten(Fault, frozen=True):
    check = "declarations"
    name: str

    def sentence(self) -> str:
        return f"{self.name} is declared again, which overwrites the earlier one. Rename one, or merge them."


class NoSuchMember(Fault, frozen=True):
    check = "declarations"
    enum: str
    member: str
    members: tuple[str, ...]

    def sentence(self) -> str:
        listed = ", ".join(self.members[:8]) + (", …" if self.members[8:] else "")
        return f"{self.enum} has no member {self.member}. Add it, or use one of: {listed}."


def overwritten(project: Project, field: str) -> Iterator[Fault]:
    for name, line in project.summary(_declared_again, field):
        yield Overwritten(field, line, name)


def _declared_again(facts: Facts) -> list[tuple[str, int]]:
    paths = [one.path for one in facts.declarations]
    paths += [(local,) for one in imports_of(facts) for _, local in one.bindings]
    if not (twice := {path[:-1] for path, count in Counter(paths).items() if count > 1 and len(path) < 3}):
        return []
    top = top_level(facts)
    imports = (one for one in imports_of(facts) if "*" not in one.names)
    imported = {one.span.start: [local for _, local in one.bindings] for one in imports}
    found = []
    classes = (one for one in top if one.kind == "class" and (one.name,) in twice)
    for statements in [top if () in twice else [], *(one.all("body") for one in classes)]:
        latest: dict[str, int] = {}
        for index, statement in enumerate(statements if not any(one.has_error for one in statements) else ()):
            is_declaration = statement.kind in _DEFINITIONS or _is_assignment(statement)
            for name in [statement.name] if is_declaration else imported.get(statement.start, []):
                if name in latest and name != "_" and _clashes(name, statements[latest[name] : index + 1]):
                    found.append((name, statement.line))
                latest[name] = index
    return found


def _is_assignment(statement: Value) -> bool:
    is_member = statement.parent is not None and statement.parent.kind == "class"
    is_plain = statement.kind == "binding" and statement.parts[0].kind == "name"
    return is_plain and bool(is_member or statement.value)


def _clashes(name: str, statements: list[Value]) -> bool:
    """Of the first and the last of these, which both declare the name."""
    earlier, later = statements[0], statements[-1]
    if earlier.kind == later.kind == "binding":
        made = [one.value.name if one.value and one.value.kind == "call" else "" for one in (earlier, later)]
        if not (owner := later.inside("class")):
            return made[0] == made[1] and made[0] in (*APPS, *ROUTERS) and _is_read(name, statements[1:])
        types = {annotation.words for one in (earlier, later) if (annotation := one.one("type"))}
        return (_is_enum(owner) or all(made) or len(types) == 2) and not _is_read(name, statements[1:])
    # `name = None` above a definition only reserves the name.
    if earlier.kind == "binding" or not {earlier.kind, later.kind} & {*_DEFINITIONS}:
        return False
    if "flask" in later.facts.text and _routers(earlier) & _routers(later):
        return True  # Flask refuses two views of one name.
    # Functions will find the later class, whoever has used the earlier.
    readers = [later] if earlier.kind == later.kind == "class" else statements[1:]
    return _has_plain_decorators(earlier) and not _is_read(name, readers)


def _is_read(name: str, statements: list[Value]) -> bool:
    """When these run, as opposed to when a function of theirs is called."""
    for use in (use for statement in statements for use in statement.find("name", name) if use.name == name):
        is_bound = use.role == "target" and use.parent is not None and use.parent.kind != "operation"
        waits = any(
            one.role == "body" and one.parent and one.parent.kind == "function" for one in (use, *use.around)
        )
        if not (is_bound or waits or use.role == "member"):
            return True
    return False


def _has_plain_decorators(definition: Value) -> bool:
    return all(decorator.name in _PLAIN_DECORATORS for decorator in definition.all("decorator"))


def _routers(view: Value) -> set[str]:
    routes = (one for one in view.all("decorator") if one.name in ("route", *VERBS))
    return {route.owner.dotted for route in routes if route.owner and "endpoint" not in route.entries}


def _is_enum(owner: Value) -> bool:
    bases = {base.name for base in owner.arguments}
    return bool(bases & _ENUM_BASES) and bases <= {*_ENUM_BASES, "str", "int"} and not owner.entries


def missing_members(project: Project, field: str) -> Iterator[Fault]:
    for owner, member, line in _member_uses(project.facts(field), project.derived(_enum_names)):
        home, name = project.derived(origin_of, field, owner) or (field, owner)
        members = project.summary(_enums, home).get(name) if home in project else None
        if members and member not in members:
            yield NoSuchMember(field, line, name, member, members)


def _enum_names(project: Project) -> set[str]:
    files = may_hold(project.fields, project.in_family("python"), {"Enum", "Flag"})
    return {name for field in files for name in project.summary(_enums, field)}


def _enums(facts: Facts) -> dict[str, tuple[str, ...]]:
    """Each enum whose body is plain, with every name that it binds."""
    found = {}
    for owner in top_level(facts) if "Enum" in facts.text or "Flag" in facts.text else ():
        if owner.kind == "class" and _is_enum(owner) and _has_plain_decorators(owner) and not owner.has_error:
            lines = [line for line in owner.all("body") if line.kind not in ("string", "constant")]
            is_plain = all(line.kind in _DEFINITIONS or _is_assignment(line) for line in lines)
            is_chained = any(line.value and line.value.kind == "binding" for line in lines)
            found[owner.name] = tuple(
                dict.fromkeys(line.name for line in lines if is_plain and not is_chained)
            )
    return found


def _member_uses(facts: Facts, enums: set[str]) -> list[tuple[str, str, int]]:
    """Each `Class.member` and `Class["member"]` whose class may be one of these, and is bound once in the file."""
    names = {name for name in enums if name in facts.text}
    names.update(
        [local for one in imports_of(facts) for name, local in one.bindings if name in names] if names else ()
    )
    uses, assigned = [], set()
    for use in find(facts, None, *(name + sign for name in names for sign in ".[")) if names else ():
        owner = use.owner if use.kind in ("member", "index") else None
        member = (use.name if use.kind == "member" else use.parts[-1].string) if owner else None
        if owner and member and owner.name[:1].isupper() and member not in _INHERITED and member[0] != "_":
            if use.is_assigned:
                assigned.add(member)
            elif owner.kind == "member" or (
                len(owner.binders) == 1 and owner.binders[0].inside("function") is None
            ):
                uses.append((owner.dotted, member, use.line))
    return [use for use in uses if use[1] not in assigned]
