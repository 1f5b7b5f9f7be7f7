"""The calls on an app's own classes and objects, where every member can be listed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.syntax.languages import family_of
from refine_replay.syntax.markup import handler_uses
from refine_replay.syntax.modules import exports_of, imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.resolution import resolve
from refine_replay.syntax.resolution.scopes import scope_of
from refine_replay.syntax.values import SPREAD, Value, declared, find

# A framework's classes, to which an app cannot have moved a method.
_FRAMEWORK_BASES = re.compile(r"(?:React\.)?(?:Pure)?Component|HTMLElement|LitElement|Phaser\.Scene")
_MAKES_MEMBERS = re.compile(
    r"\.prototype\b(?!\.\w++\.(?:call|apply)\b)|Object\.(?:assign|define\w++|setPrototypeOf)\(\s*+[\w$]|new Proxy\b"
    r"|this\[[^\]\n]{1,80}+\]\s*+=[^=]|__getattr|setattr\(|__dict__|vars\(|__new__|\[Symbol|applyMixins"
)
_ON_EVERY_OBJECT = (
    "hasOwnProperty",
    "toString",
    "toLocaleString",
    "valueOf",
    "isPrototypeOf",
    "constructor",
    "call",
    "apply",
    "bind",
)
_CALL = re.compile(r"\.(?<=[\w$]\.)([\w$]++)\(")
_METHOD_HEAD = re.compile(
    r"\n[ \t]++(?:(?:static|async|private|public|protected|def) )*+(?!if|for|while|switch|catch|return|use[A-Z])[\w$]++"
    r" ?(?:(?:<.*>)?\((?:[^\n]*\)[^\n;]*(?:[{:]|\{.*\},?)|[^\n()]*,)?\r?\n|[:=] (?:async\b|function\b|\(|[\w$]++ =>))"
)
_OBJECT = re.compile(r"(?:const|let|var) [\w$]++[^\n=]*+= \{")
_DEEPEST = 8


class MethodCall(NamedTuple):
    """`home` is the file of the `owner`. `is_sure`: nothing else, such as a framework, can supply the method."""

    line: int
    owner: str
    home: str
    name: str
    is_met: bool
    is_sure: bool


def doubtful_methods(project: Project, field: str, lines: str) -> set[str]:
    """The methods that these lines call on what may be the app's own, and that stand nowhere but after a dot."""
    texts = [project.text(one) for one in (("html", "js") if field in ("html", "js") else (field,))]
    found = set()
    for owner, name in {
        (re.split(r"[^\w$]", lines[max(at.start() - 40, 0) : at.start()])[-1], at[1])
        for at in _CALL.finditer(lines)
    }:
        signs = (f"{owner} = {{", f"{owner} = new ", f"class {owner}")
        is_own = owner in ("this", "self") or any(sign in text for text in texts for sign in signs)
        if is_own and all(text.count(name) == text.count(f".{name}") for text in texts):
            found.add(name)
    return found


def may_define_method(lines: str, text: str) -> bool:
    """Whether these lines of a text look like the head of a method, and the text like it has an owner for one."""
    return bool(_METHOD_HEAD.search(f"\n{lines}") and ("class " in text or _OBJECT.search(text)))


def method_calls(project: Project, field: str, names: set[str]) -> Iterator[MethodCall]:
    facts = project.facts(field)
    if not (
        names := {
            name
            for name in names
            if f".{name}" in facts.text and name not in _ON_EVERY_OBJECT and name[:2] != "__"
        }
    ):
        return
    calls: list[tuple[int, str, Value | str]] = [
        (member.start, member.name, owner)
        for member in find(facts, "member", *(f".{name}" for name in names))
        if member.name in names
        and (owner := member.owner)
        and owner.kind == "name"
        and facts.text.startswith(("(", ".bind("), member.end)
    ]
    if family_of(field) == "page" or not scope_of(project, field).is_module:
        calls += [(use.at, use.member, use.name) for use in handler_uses(facts) if use.member in names]
    for at, name, receiver in calls:
        is_own = isinstance(receiver, Value) and receiver.name == (
            "self" if family_of(field) == "python" else "this"
        )
        home, shape = (
            (field, _this(receiver))
            if is_own and isinstance(receiver, Value)
            else _meaning(project, field, receiver)
        )
        if shape and (listed := _members(project, home, shape)):
            title = shape.name or (shape.parent.name if shape.parent else "")
            is_met = name in listed[0] or _may_be_added(project, (field, home), name)
            if is_own and not is_met:
                is_met = _is_left_to_heirs(project, home, title, name)
            # A framework may lend an object another `this`, and other classes may complete a mixin.
            is_whole = (
                shape.kind == "class"
                and not re.search("Mixin|Base|Abstract", title)
                and (receiver.name == "this" or "__init__" in listed[0])
                if is_own and isinstance(receiver, Value)
                else True
            )
            yield MethodCall(facts.line_at(at), title, home, name, is_met, listed[1] and is_whole)


def _this(receiver: Value) -> Value | None:
    for outer in receiver.around:
        if outer.kind == "class":
            return outer
        if outer.kind == "function":
            holder = outer.parent.parent if outer.parent and outer.parent.kind == "entry" else outer.parent
            head = outer.text[: (outer.one("body") or outer).start - outer.start]
            is_nested = holder is None or holder.kind not in ("class", "object")
            if receiver.name == "self":
                if any(one.name == "self" for one in outer.all("parameter")):
                    return None if is_nested else holder
            elif not head.rstrip("( \r\n{").endswith("=>") and "=>" not in head:
                return None if is_nested else holder
    return None


def _meaning(project: Project, field: str, name: Value | str, depth: int = 0) -> tuple[str, Value | None]:
    """The class or object that a name stands for, or of which it holds an instance, and its file."""
    value = name.resolved if isinstance(name, Value) else None
    if value is None or (value.kind == "name" and not value.binders):
        word = value.name if value else str(name)
        homes = [
            (one, found)
            for one in scope_of(project, field).fields
            if (found := declared(project.facts(one), word))
        ]
        field, value = homes[0] if len(homes) == 1 else (field, None)
    if value is None or depth > _DEEPEST:
        return field, None
    if value.kind == "name":
        given = [
            one.parent.value
            for one in value.binders
            if one.parent and one.parent.kind == "binding" and one.parent.role != "parameter"
        ]
        if (
            len(given) == len(value.binders)
            and len(made := [one for one in given if one and one.kind != "constant"]) == 1
        ):
            return _meaning(project, field, made[0], depth + 1)
        for imported in (
            imports_of(project.facts(field))
            if len(value.binders) == 1 and value.binders[0].inside("import")
            else ()
        ):
            for export, local in imported.bindings:
                if local == value.name and (target := resolve(project, field, imported)).kind == "local":
                    inner = (exports_of(project.facts(target.field)) or {}).get(export)
                    return _meaning(project, target.field, inner, depth + 1) if inner else (field, None)
    if value.kind == "call" and (callee := value.one("callee")) and callee.kind == "name":
        return _meaning(project, field, callee, depth + 1)
    is_shape = value.kind == "class" or (value.kind == "object" and family_of(field) != "python")
    return field, value if is_shape else None


def _members(project: Project, field: str, shape: Value, depth: int = 0) -> tuple[set[str], bool] | None:
    """With those of its bases, and whether that is all of them."""
    if shape.kind == "object":
        return (
            None
            if SPREAD in shape.entries or "" in shape.entries or "__proto__" in shape.entries
            else (set(shape.entries), True)
        )
    body = shape.all("body")
    members = {one.name or (one.parts[0].name if one.parts else "") for one in body}
    members.update(
        word
        for one in body
        if one.kind != "function" or one.name == "constructor"
        for word in re.findall(r"[\w$]+", one.text.partition("{")[0])
    )
    heading = shape.text[: body[0].start - shape.start] if body else shape.text
    bases = [
        *shape.arguments,
        *(name for one in shape.parts if one.text.startswith("extends") for name in _bases(one)),
    ]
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


def _bases(heritage: Value) -> list[Value]:
    """TypeScript's grammar has one level more than JavaScript's."""
    first = heritage.parts[0]
    return first.parts[:1] if first.text.startswith("extends") else [first]


def _may_be_added(project: Project, fields: tuple[str, str], name: str) -> bool:
    """A method that is assigned, named in a string, or tested before it is called, may come and go."""
    other_use = re.compile(rf"""\.{re.escape(name)}(?![\w$(]|\.bind\()|["']{re.escape(name)}["']""")
    near = {one for field in fields for one in scope_of(project, field).fields}
    assigned = f".{name} = "
    return any(
        other_use.search(code := project.facts(one).code) or _MAKES_MEMBERS.search(code) for one in near
    ) or any(assigned in project.text(one) for one in project.in_family(family_of(fields[1])))


def _is_left_to_heirs(project: Project, home: str, owner: str, name: str) -> bool:
    extends = re.compile(rf"(?:extends (?:\w+\.)?|class \w+\([^)]*\b){re.escape(owner)}\b")
    return any(
        name in (text := project.text(one)) and extends.search(text)
        for one in project.in_family(family_of(home))
    )
