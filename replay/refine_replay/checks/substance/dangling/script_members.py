"""The calls on a script's own classes and objects, where every member can be read."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from refine_replay.checks.findings.imports_edit import importers_of
from refine_replay.checks.findings.reading.script import Script, ancestors, child, parts_of, text_of
from refine_replay.checks.languages import language_of
from refine_replay.checks.project import Project
from refine_replay.checks.project.pages import scripts_only
from refine_replay.checks.project.script_code import code_only
from refine_replay.checks.project.view import LineCounter
from refine_replay.checks.substance.dangling import glance
from refine_replay.checks.substance.dangling.members import MethodCall
from refine_replay.checks.substance.dangling.occurrences import PROVIDING, occurrences
from refine_replay.checks.substance.dangling.scopes import scope_of
from refine_replay.checks.substance.dangling.script_names import handlers_in

# A framework's classes, to which an app cannot have moved a method.
_FRAMEWORK_BASES = re.compile(r"(?:React\.)?(?:Pure)?Component|HTMLElement|LitElement|Phaser\.Scene")
_MAKES_MEMBERS = re.compile(
    r"\.prototype\b(?!\.\w++\.(?:call|apply)\b)|Object\.(?:assign|define\w++|setPrototypeOf)\(\s*+[\w$]"
    r"|new Proxy\b|this\[[^\]\n]{1,80}+\]\s*+=[^=]"
)
_CLASS = re.compile(r"class(?<![\w$.]class)\s++[\w$]")
_OBJECT = re.compile(r"const\s++[\w$]++\s*+(?::[^=;\n]{1,80}+)?=\s*+\{")
_INSTANCE = re.compile(
    r"(?<![\w$.])(?:window\.)?([\w$]++)\s*+(?::[^=;\n]{1,80}+)?=\s*+new\s++([\w$]++)\s*+\("
)
_EMPTY_VARIABLE = re.compile(r"(?:let|var)\s++([\w$]++)\s*+(?:=\s*+null\s*+)?;")
_CALL = re.compile(r"(?<![\w$.])(?:window\.)?([\w$]++)\.([\w$]++)(?:\.bind)?\(")
_OTHER_USE = re.compile(r"\.([\w$]++)(?!\(|\.bind\()")
_OWN_THIS = (
    "function_expression",
    "function_declaration",
    "generator_function",
    "generator_function_declaration",
)


class _Owner(NamedTuple):
    """`members` is None where some cannot be listed. `base` is the name of the class that it extends."""

    members: frozenset[str] | None
    base: str
    is_class: bool


class _Reading(NamedTuple):
    """`on_this` holds an owner, a method and a line for each call on `this`."""

    owners: dict[str, _Owner]
    on_this: list[tuple[str, str, int]]


def script_method_calls(project: Project, field: str, names: set[str]) -> list[MethodCall]:
    """The calls of these methods in the field's scope and, on what it exports, in its importers."""
    scope = scope_of(project, field)
    codes = {member: _code(project, member) for member in scope.fields}
    code = "\n".join(codes.values())
    # A method that is assigned, or tested before it is called, may come and go.
    names = names - glance.COMMON_METHODS - set(_OTHER_USE.findall(code))
    if not names or _MAKES_MEMBERS.search(code):
        return []
    readings = {member: project.fact(_read, member) for member in scope.fields}
    owners = {name: owner for reading in readings.values() for name, owner in reading.owners.items()}
    extended = {owner.base for owner in owners.values()}
    calls = []

    def note(user: str, line: int, owner: str, name: str, is_sure: bool) -> None:
        members, is_whole = _members_of(owners, owner)
        if members is not None:
            calls.append(MethodCall(user, line, owner, name, name in members, is_sure and is_whole))

    for member, reading in readings.items():
        for owner, name, line in reading.on_this:
            # A subclass may have the method, and a framework may lend an object another `this`.
            if name in names and owner not in extended:
                note(member, line, owner, name, owners[owner].is_class)
    if not (holders := _holders(code, owners)):
        return calls
    users = [*scope.fields, *(sorted(importers_of(project, {field}) - {field}) if scope.is_module else ())]
    for user in users:
        found = [one for one in _named_calls(project, user) if one[0] in holders and one[1] in names]
        fixed = _fixed_holders(project, field, user, code, {one[0] for one in found}) if found else set()
        for holder, name, line in found:
            if holder in fixed:
                note(user, line, holders[holder], name, True)
    return calls


def _code(project: Project, field: str) -> str:
    text = project.text(field)
    return code_only(field, scripts_only(text) if language_of(field) == "html" else text)


def _members_of(owners: dict[str, _Owner], name: str) -> tuple[frozenset[str] | None, bool]:
    """With those of its bases, and whether that is all of them."""
    members: frozenset[str] = frozenset()
    for _ in range(10):
        if (owner := owners.get(name)) is None or owner.members is None:
            break
        members, name = members | owner.members, owner.base
        if not name or _FRAMEWORK_BASES.fullmatch(name):
            return members, not name
    return None, False


def _holders(code: str, owners: dict[str, _Owner]) -> dict[str, str]:
    """The variables that hold an owner, or an instance of one."""
    holders = {name: name for name in owners}
    for variable, made in _INSTANCE.findall(code):
        holders[variable] = made if holders.get(variable, made) == made else ""
    return {variable: owner for variable, owner in holders.items() if owner in owners}


def _named_calls(project: Project, field: str) -> Iterator[tuple[str, str, int]]:
    code = _code(project, field)
    lines = LineCounter(code)
    yield from ((found[1], found[2], lines.at(found.start())) for found in _CALL.finditer(code))
    for handler, line in handlers_in(project, field):
        yield from ((holder, name, line) for holder, name in _CALL.findall(handler))


def _fixed_holders(project: Project, home: str, user: str, code: str, holders: set[str]) -> set[str]:
    """Those that stand for nothing else, such as a parameter of the same name."""
    fields = scope_of(project, home).fields
    explained = Counter([*(found[0] for found in _INSTANCE.findall(code)), *_EMPTY_VARIABLE.findall(code)])
    explained.update(name for member in fields for name in project.fact(_read, member).owners)
    if user not in fields:
        imports = [one for one in project.module(user).imports if project.resolve(user, one).field == home]
        holders = holders & {name for one in imports for name in one.names}
        fields = (*fields, user)
        explained.update(holders)
    bound = Counter(
        one.name
        for member in fields
        for one in occurrences(member, project.text(member), frozenset(holders))
        if one.role in PROVIDING
    )
    return {holder for holder in holders if bound[holder] <= explained[holder]}


def _read(field: str, text: str) -> _Reading:
    reading, names = _Reading({}, []), {}
    if not _CLASS.search(text) and not _OBJECT.search(text):
        return reading
    script = Script(field, text)
    nodes = [(node, child(node, "body")) for node in script.found(_CLASS, "class_declaration")]
    for declaration in script.found(_OBJECT, "lexical_declaration"):
        nodes += [(variable, child(variable, "value")) for variable in parts_of(declaration)[:1]]
    for node, body in nodes:
        if body and body.type in ("class_body", "object"):
            name = names[body.id] = text_of(child(node, "name"))
            owner = _owner(node, body)
            reading.owners[name] = owner._replace(members=None) if name in reading.owners else owner
    for use in script.found(re.compile(r"this\.[\w$]++(?:\.bind)?\("), "member_expression"):
        if (body := _home_of_this(use)) and body.id in names and text_of(child(use, "object")) == "this":
            reading.on_this.append((names[body.id], text_of(child(use, "property")), use.start_point[0] + 1))
    return reading


def _owner(node: Node, body: Node) -> _Owner:
    heritage = next((text_of(part) for part in node.children if part.type == "class_heritage"), "")
    base = re.match(r"extends\s+([\w$.]*+\(?)", heritage)
    members = set()
    is_listable = not node.has_error and not any(part.type == "decorator" for part in node.children)
    for part in parts_of(body):
        key = child(part, "name") or child(part, "key") or child(part, "property") or part
        is_listable = is_listable and key.type not in ("spread_element", "computed_property_name")
        members.add(text_of(key)[:200].strip("'\""))
        if text_of(key) == "constructor":  # TypeScript makes members of its parameters
            members |= glance.words_in(text_of(child(part, "parameters")))
    # An object with no function of its own is data, which other code fills in.
    is_listable = is_listable and (body.type == "class_body" or any(map(_is_method, parts_of(body))))
    return _Owner(
        frozenset(members) if is_listable else None, (base[1] or "?") if base else "", body.type != "object"
    )


def _is_method(part: Node) -> bool:
    return (child(part, "value") or part).type in ("method_definition", "arrow_function", *_OWN_THIS)


def _home_of_this(use: Node) -> Node | None:
    """The class body or the object that `this` stands for."""
    for node in ancestors(use):
        if node.type == "class_body":
            return node
        if node.type == "method_definition":
            return node.parent
        if node.type in _OWN_THIS:
            return node.parent.parent if node.parent and node.parent.type == "pair" else None
    return None
