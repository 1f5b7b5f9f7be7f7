"""The calls on an app's own classes and objects, where every member can be listed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.patterns import lazy_pattern
from refine_replay.syntax.languages import family_of
from refine_replay.syntax.markup import handler_uses
from refine_replay.syntax.modules import exports_of, imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import resolve
from refine_replay.syntax.resolution.scopes import scope_of
from refine_replay.syntax.values import SPREAD, Value, declared, find

# A framework's classes, to which an app cannot have moved a method.
_FRAMEWORK_BASES = lazy_pattern(r"(?:React\.)?(?:Pure)?Component|HTMLElement|LitElement|Phaser\.Scene")
_MAKES_MEMBERS = lazy_pattern(
    r"\.prototype\b(?!\.\w++\.(?:call|apply)\b)|Object\.(?:assign|define\w++|setPrototypeOf)\(\s*+[\w$]|new Proxy\b"
    r"|this\[[^\]\n]{1,80}+\]\s*+=[^=]|__getattr|setattr\(|__dict__|vars\(|__new__|\[Symbol|applyMixins"
)
_ON_EVERY_OBJECT = lazy_pattern(
    r"hasOwnProperty|to(?:Locale)?String|valueOf|constructor|call|apply|bind|mro|__\w+"
)
# Read from right to left, since a pattern that starts with a sign is found many times faster.
_CALL = lazy_pattern(r"\(([\w$]++)\.([\w$]++)")
_METHOD_HEAD = lazy_pattern(
    r"\n[ \t]++(?:(?:static|async|private|public|protected|def) )*+(?!if|for|while|switch|catch|return|use[A-Z])[\w$]++"
    r" ?(?:(?:<.*>)?\((?:[^\n]*\)[^\n;]*(?:[{:]|\{.*\},?)|[^\n()]*,)?\r?\n|[:=] (?:async\b|function\b|\(|[\w$]++ =>))"
)
_OBJECT = lazy_pattern(r"(?:const|let|var) [\w$]++[^\n=]*+= \{")
_DEEPEST = 8


class MethodCall(NamedTuple):
    """`home` is the file of the `owner`. `is_sure`: nothing else, such as a framework, can supply the method.

    `is_met` is None where the owner does not list the method, and may be given it.
    """

    line: int
    owner: str
    home: str
    name: str
    is_met: bool | None
    is_sure: bool


def doubtful_methods(project: Project, field: str, lines: str) -> set[str]:
    """The methods that these lines call on what may be the app's own, and that stand nowhere but after a dot."""
    texts = [project.text(one) for one in (("html", "js") if field in ("html", "js") else (field,))]
    calls = [(owner[::-1], name[::-1]) for name, owner in set(_CALL.findall(lines[::-1]))]
    made = [text for text in texts if calls and (" = {" in text or " = new " in text or "class " in text)]
    signs = {owner: (f"{owner} = {{", f"{owner} = new ", f"class {owner}") for owner, _ in calls}
    owners = {"this", "self", *(one for one in signs if any(s in text for text in made for s in signs[one]))}
    names = {name for owner, name in calls if owner in owners}
    return {name for name in names if all(text.count(name) == text.count(f".{name}") for text in texts)}


def may_define_method(lines: str, text: str) -> bool:
    """Whether these lines of a text look like the head of a method, and the text like it has an owner for one."""
    return bool(_METHOD_HEAD.search(f"\n{lines}") and ("class " in text or _OBJECT.search(text)))


def method_calls(project: Project, field: str, names: set[str]) -> Iterator[MethodCall]:
    facts = project.facts(field)
    names = {name for name in names if f".{name}" in facts.text and not _ON_EVERY_OBJECT.fullmatch(name)}
    for member in find(facts, "member", *(f".{name}" for name in names)) if names else ():
        is_called = member.name in names and facts.text.startswith(("(", ".bind("), member.end)
        if is_called and (receiver := member.owner) and receiver.kind == "name":
            is_own = receiver.name == ("self" if family_of(field) == "python" else "this")
            home, shape = (field, _this(receiver)) if is_own else _meaning(project, field, receiver)
            yield from _call(project, field, member.start, member.name, home, shape, is_own)
    for use in handler_uses(facts) if names and not scope_of(project, field).is_module else ():
        if use.member in names:
            yield from _call(project, field, use.at, use.member, *_global(project, field, use.name), False)


def _call(
    project: Project, field: str, at: int, name: str, home: str, shape: Value | None, is_own: bool
) -> Iterator[MethodCall]:
    if shape and (listed := _members(project, home, shape)):
        members, is_sure = listed
        owner = shape.name or (shape.parent.name if shape.parent else "")
        is_met: bool | None = name in members
        if not is_met and (
            _may_be_added(project, field, home, name)
            or (is_own and _is_left_to_heirs(project, home, owner, name))
        ):
            is_met = None
        if is_own:
            # A framework may lend an object another `this`, and other classes may complete a mixin.
            is_mixin = re.search("Mixin|Base|Abstract", owner) or (
                family_of(home) == "python" and "__init__" not in members
            )
            is_sure = is_sure and shape.kind == "class" and not is_mixin
        yield MethodCall(project.facts(field).line_at(at), owner, home, name, is_met, is_sure)


def _this(receiver: Value) -> Value | None:
    """The class or object around the closest function that has a `this` of its own, or takes `self`."""
    for outer in receiver.around:
        if outer.kind == "class":
            return outer
        if outer.kind == "function" and (holder := outer.parent):
            head = outer.text[: (outer.one("body") or outer).start - outer.start]
            if "self" in head if receiver.name == "self" else "=>" not in head:
                holder = holder.parent or holder if holder.kind == "entry" else holder
                return holder if holder.kind in ("class", "object") else None
    return None


def _global(project: Project, field: str, name: str, depth: int = 0) -> tuple[str, Value | None]:
    fields = scope_of(project, field).fields
    found = [(one, value) for one in fields if (value := declared(project.facts(one), name))]
    return _meaning(project, *found[0], depth + 1) if len(found) == 1 else (field, None)


def _meaning(project: Project, field: str, value: Value, depth: int = 0) -> tuple[str, Value | None]:
    """The class or object that a value stands for, or of which it is an instance, and its file."""
    value = value.resolved
    if value.kind == "class" or (value.kind == "object" and family_of(field) != "python"):
        return field, value
    if depth > _DEEPEST or value.kind not in ("name", "call"):
        return field, None
    if value.kind == "call":
        home, made_by = _meaning(project, field, value.one("callee") or value, depth + 1)
        return home, made_by if made_by and made_by.kind == "class" else None
    if not (binders := value.binders):
        return _global(project, field, value.name, depth)
    given = [one.parent for one in binders if one.parent]
    given = [one for one in given if one.kind == "binding" and one.role != "parameter"]
    made = [one.value for one in given if one.value and one.value.kind != "constant"]
    if len(given) == len(binders) and len(made) == 1:
        return _meaning(project, field, made[0], depth + 1)
    for imported in imports_of(value.facts) if len(binders) == 1 and binders[0].inside("import") else ():
        for export, local in imported.bindings:
            if local == value.name and (target := resolve(project, field, imported)).kind == "local":
                inner = (exports_of(project.facts(target.field)) or {}).get(export)
                return _global(project, target.field, inner, depth) if inner else (field, None)
    return field, None


def _members(project: Project, field: str, shape: Value, depth: int = 0) -> tuple[set[str], bool] | None:
    """With those of its bases, and whether that is all of them."""
    if shape.kind == "object":
        return None if shape.entries.keys() & {SPREAD, "", "__proto__"} else (set(shape.entries), True)
    body = shape.all("body")
    # A field, an abstract method or a constructor's parameter may hold a function too.
    others = (
        one.text.partition("{")[0] for one in body if one.kind != "function" or one.name == "constructor"
    )
    members = {*(one.name for one in body), *re.findall(r"[\w$]+", " ".join(others))}
    heading = shape.text[: body[0].start - shape.start] if body else shape.text
    bases = [*shape.arguments, *(_base(one) for one in shape.parts if one.text.startswith("extends "))]
    if "metaclass" in heading or depth > _DEEPEST or f"interface {shape.name}" in project.text(field):
        return None
    is_whole = not shape.all("decorator")
    for base in bases:
        home, meant = _meaning(project, field, base) if base.kind == "name" else (field, None)
        if inherited := meant and _members(project, home, meant, depth + 1):
            members, is_whole = members | inherited[0], is_whole and inherited[1]
        elif _FRAMEWORK_BASES.fullmatch(base.text):
            is_whole = False
        else:
            return None
    return members, is_whole


def _base(heritage: Value) -> Value:
    """TypeScript's grammar has one level more than JavaScript's."""
    return _base(heritage.parts[0]) if heritage.parts and heritage.text.startswith("extends ") else heritage


def _may_be_added(project: Project, field: str, home: str, name: str) -> bool:
    """A method that is assigned, named in a string, or tested before it is called, may come and go."""
    other_use = re.compile(rf"""\.{re.escape(name)}(?![\w$(]|\.bind\()|["']{re.escape(name)}["']""")
    near = {*scope_of(project, field).fields, *scope_of(project, home).fields}
    if any(other_use.search(code := project.facts(one).code) or _MAKES_MEMBERS.search(code) for one in near):
        return True
    return any(f".{name} = " in project.text(one) for one in project.in_family(family_of(home)))


def _is_left_to_heirs(project: Project, home: str, owner: str, name: str) -> bool:
    extends = re.compile(rf"(?:extends (?:\w+\.)?|class \w+\([^)]*\b){re.escape(owner)}\b")
    return any(
        name in (text := project.text(one)) and extends.search(text)
        for one in project.in_family(family_of(home))
    )
