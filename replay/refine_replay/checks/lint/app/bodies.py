"""What a route's handler takes from a request: the record in its body, and the parameters of its path."""

from typing import NamedTuple

from refine_replay.checks.lint.app.handlers import Route, handlers_of
from refine_replay.checks.lint.app.schemas import Member, schema_named, type_of
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import Value, find

_BODIES = ("request.json", "request.get_json", "request.form", "req.body", "request.body")


class Body(NamedTuple):
    """`members` are those of its schema, or those that the handler reads. `used` are those that it passes on."""

    is_form: bool
    members: dict[str, Member]
    used: frozenset[str]


class Taken(NamedTuple):
    """`typed` has, for each name of a schema or type, what is read from it, with "" if it is passed on whole."""

    read: dict[str, Member]
    is_form: bool
    typed: dict[str, set[str]]
    overruled: set[str]
    parameters: dict[str, str]


def taken_by(project: Project, route: Route) -> Taken | None:
    return project.summary(_read_taken, route.field).get((route.line, route.method)) if route.field else None


def body_of(project: Project, route: Route) -> Body | None:
    if not (taken := taken_by(project, route)):
        return None
    for name, read in taken.typed.items():
        if schema := schema_named(project, route.field, name):
            members = {key: member for key, member in schema.members.items() if not member.is_method}
            return Body(
                False, members, frozenset(read | (members.keys() - taken.overruled if "" in read else set()))
            )
    return Body(taken.is_form, taken.read, frozenset(taken.read)) if taken.read else None


def keys_read_in(facts: Facts) -> list[str]:
    """What any function of a file reads from a request's body, as a controller apart from its route does."""
    functions = find(facts, "function", *_BODIES)
    return list(dict.fromkeys(key for function in functions for key in _taken(function).read))


def _read_taken(facts: Facts) -> dict[tuple[int, str], Taken]:
    return {
        (one.route.line, one.route.method): _taken(one.function) for one in handlers_of(facts) if one.function
    }


def _taken(function: Value) -> Taken:
    read, typed, parameters, sources = {}, dict[str, set[str]](), {}, set()
    uses = [use for step in function.all("body") for use in step.find() if use.parent]
    for parameter in function.all("parameter"):
        kind, given = parameter.one("type"), parameter.value if parameter.kind == "binding" else None
        words = " ".join(one.words for one in (kind, given) if one).split()
        if "Form" in words:
            read[parameter.name] = Member(type_of(kind), parameter.line, True)
            sources.add("request.form")
        elif kind and "Depends" not in words:
            parameters[parameter.name] = type_of(kind)
            named = (use for use in uses if (use.kind, use.name) == ("name", parameter.name))
            named = (
                use for use in named if use.role != "member" and not (use.parent and use.parent.is_assigned)
            )
            typed[kind.dotted] = {key for use in named for key in _keys(use, is_record=True) or [""]}
    for use in uses:
        source = use.resolved.parts[0] if use.resolved.name in ("or", "||", "??") else use.resolved
        if source.dotted in _BODIES and not use.is_assigned and use.role != "callee":
            sources.add(source.dotted)
            read |= {key: Member("", use.line, True) for key in _keys(use, source.dotted.endswith("body"))}
            if (taker := use.parent) and taker.name in ("parse", "safeParse") and taker.owner:
                typed[taker.owner.dotted] = {""}
        elif use.name in ("int", "parseInt", "Number") and use.arguments:
            given = use.arguments[0]
            if given.kind == "name" or "params" in given.dotted:
                parameters[given.name] = "integer"
    overruled = {use.name for use in uses if use.is_assigned or use.kind in ("string", "entry")}
    return Taken(read, "request.form" in sources, typed, overruled, parameters)


def _keys(record: Value, is_record: bool) -> list[str]:
    """What is read from it right here. Of a dictionary, which is no record, an attribute is a method."""
    if not (reader := record.parent) or reader.is_assigned:
        return []
    if reader.kind == "binding" and reader.parts[0].kind == "pattern":
        return [part.words.split()[0] for part in reader.parts[0].parts if part.words and part.text[0] != "."]
    if record.role != "owner":
        return []
    if reader.role == "callee":
        key = reader.parent.argument(0) if reader.parent and reader.name == "get" else None
        return [key.string] if key and key.string else []
    key_name = reader.parts[-1].string if reader.kind == "index" else reader.name if is_record else None
    return [key_name] if key_name else []
