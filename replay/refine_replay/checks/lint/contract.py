"""Data contract: code that disagrees with what is declared of the app's records and actions."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from refine_replay.checks.edit import Edit
from refine_replay.checks.faults import Fault, mark_inherited
from refine_replay.checks.lint.app.addresses import joined, matches
from refine_replay.checks.lint.app.backend import METHODS, apps_of, routes_of
from refine_replay.checks.lint.app.bodies import body_of, taken_by
from refine_replay.checks.lint.app.detours import is_answered_elsewhere, server_reroutes
from refine_replay.checks.lint.app.handlers import ANY_METHOD, Route
from refine_replay.checks.lint.app.schemas import schemas_of
from refine_replay.model.verdicts import Severity
from refine_replay.syntax.manifests import table_at
from refine_replay.syntax.project import Project

_ID_TYPES = {"integer": "an integer", "string": "a string"}
_PARAMETER = re.compile(r"([\w-]*)/[{<:](?:(int|string|uuid):)?(\w+)")
_VARIANT = re.compile(r"(?<=\w)(?:Create|Update|Read|Base|In|Out|Response|Request|Schema|Model|DB)$")
_GIVEN, _PARENT, _OWN = "the contract", "the parent version's schema", "the app's schema"


class WrongIdType(Fault, frozen=True):
    check = "contract"
    name: str
    found: str
    source: str

    def sentence(self) -> str:
        found, declared = _ID_TYPES[self.found], _ID_TYPES["string" if self.found == "integer" else "integer"]
        return f"{self.name} is {found} here, and {declared} in {self.source}. Make them agree."


class ClientSetsField(Fault, frozen=True):
    check = "contract"
    route: str
    name: str
    source: str

    def sentence(self) -> str:
        said = (
            f"{self.route} lets the client set {self.name}, which the server sets according to {self.source}."
        )
        return f"{said} Leave it out of the request."


class NoHandler(Fault, frozen=True):
    check = "contract"
    route: str

    def sentence(self) -> str:
        if self.severity != "blocker":
            return f"The contract declares {self.route}. No handler was found, but not every route could be read."
        return f"The contract declares {self.route}, and nothing handles it. Add the route."


class _Record(NamedTuple):
    id_type: str
    server_owned: frozenset[str]


def contract_faults(project: Project, document: Any = None, parent: Project | None = None) -> list[Fault]:
    """Against an OpenAPI document, else the parent's schema, else the version's own."""
    if document is not None:
        return [*_disagreements(project, _declared_in(document), _GIVEN), *_unhandled(project, document)]
    found = list(_disagreements(project, _records_of(project), _OWN))
    earlier = _disagreements(project, _records_of(parent), _PARENT) if parent else ()
    return found + [
        fault for fault in earlier if all((fault.field, fault.line) != (one.field, one.line) for one in found)
    ]


def in_edit(edit: Edit) -> list[Fault]:
    found = contract_faults(edit.output, None, edit.parent)
    return found and mark_inherited(found, contract_faults(edit.parent), edit)


def _noun(name: str) -> str:
    """What `Book`, `BookCreate`, `books` and `book_id` have in common."""
    name = re.sub(r"_id$|Id$|[-_]", "", _VARIANT.sub("", name)).lower()
    return re.sub(r"(?:ie|e)?s$|[ey]$", "", re.sub("ss$", "sss", name))


def _records_of(project: Project) -> dict[str, _Record]:
    """A table has the say. With no tables, the first schema of a record that has an id does."""
    found: dict[str, _Record] = {}
    for schema in sorted(project.derived(schemas_of), key=lambda one: not one.is_table):
        if key := schema.members.get("id"):
            owned = frozenset(name for name, member in schema.members.items() if member.is_assigned)
            found.setdefault(_noun(schema.name), _Record(key.type, owned))
    return found


def _declared_in(document: Any) -> dict[str, _Record]:
    found: dict[str, _Record] = {}
    for name, schema in (
        table_at(document, "components", "schemas") or table_at(document, "definitions")
    ).items():
        parts = [schema, *parts] if isinstance(parts := table_at(schema).get("allOf"), list) else [schema]
        members = {key: table_at(one) for part in parts for key, one in table_at(part, "properties").items()}
        owned = frozenset(key for key, one in members.items() if one.get("readOnly") is True)
        known = found.get(noun := _noun(str(name)), _Record("", frozenset()))
        found[noun] = _Record(
            known.id_type or str(table_at(members, "id").get("type", "")), known.server_owned | owned
        )
    for path, _, operation in _operations(document):
        owners = {name: step if name == "id" else name for step, _, name in _PARAMETER.findall(path)}
        for parameter in listed if isinstance(listed := operation.get("parameters"), list) else ():
            if (name := str(table_at(parameter).get("name"))) in owners and name.lower().endswith("id"):
                known = found.get(noun := _noun(owners[name]), _Record("", frozenset()))
                kind = str((table_at(parameter, "schema") or parameter).get("type", ""))
                found[noun] = known._replace(id_type=known.id_type or kind)
    return found


def _disagreements(project: Project, records: dict[str, _Record], source: str) -> Iterator[Fault]:
    for field, line, name, noun, found in _identifiers(project) if records else ():
        declared = records[noun].id_type if noun in records else ""
        if {found, declared} == _ID_TYPES.keys():
            # A number passes for a string, and the parent's type may have been changed on purpose.
            is_certain = source == _GIVEN or (source == _OWN and found == "integer" and "." not in name)
            severity: Severity = "blocker" if is_certain else "warning"
            yield WrongIdType(field, line, name, found, source, severity=severity)
    for route in project.derived(routes_of) if any(one.server_owned for one in records.values()) else ():
        record = records.get(
            _noun(next(filter(str.isidentifier, route.pattern.replace("-", "").split("/")[::-1]), ""))
        )
        body = body_of(project, route) if record and route.method in ("POST", "PUT", "PATCH") else None
        for name in sorted(body.used & record.server_owned) if body and record else ():
            severity, asked = "blocker" if source == _GIVEN else "warning", f"{route.method} {route.pattern}"
            yield ClientSetsField(route.field, route.line, asked, name, source, severity=severity)


def _identifiers(project: Project) -> Iterator[tuple[str, int, str, str, str]]:
    """Where the code gives one a type: its place, its name, the record that it identifies, and that type."""
    for schema in project.derived(schemas_of):
        for name, member in schema.members.items():
            if name == "id" or name.endswith(("_id", "Id")):
                noun = _noun(schema.name if name == "id" else name)
                yield schema.field, member.line, f"{schema.name}.{name}", noun, member.type
    for route in dict.fromkeys(project.derived(routes_of)):
        for step, converter, name in _PARAMETER.findall(route.pattern):
            if name == "id" or name.endswith(("_id", "Id")):
                kind = {"int": "integer", "uuid": "string"}.get(converter) or _parameter_type(
                    project, route, name
                )
                yield route.field, route.line, name, _noun(step if name == "id" else name), kind


def _parameter_type(project: Project, route: Route, name: str) -> str:
    return taken.parameters.get(name, "") if (taken := taken_by(project, route)) else ""


def _unhandled(project: Project, document: Any) -> Iterator[Fault]:
    routes = project.derived(routes_of)
    apps = apps_of(project)
    field, line = apps[0] if apps else (routes[0].field if routes else "", 1)
    hosts = listed if isinstance(listed := table_at(document).get("servers"), list) else []
    urls = (re.sub(r"[\[\]]", "", str(table_at(one).get("url"))) for one in hosts)
    bases = {"", str(table_at(document).get("basePath", "")), *(urlsplit(url).path for url in urls)}
    for path, method, _ in _operations(document):
        asked = [joined(base, re.sub(r"\{\w+\}", "_", path)) for base in bases]
        if not any(
            one.method in (method, ANY_METHOD) and matches(one.pattern, at) for one in routes for at in asked
        ):
            is_certain = routes and not (
                project.derived(is_answered_elsewhere) or project.derived(server_reroutes)
            )
            severity: Severity = "blocker" if is_certain else "unverified"
            yield NoHandler(field, line, f"{method} {path}", severity=severity)


def _operations(document: Any) -> Iterator[tuple[str, str, dict[Any, Any]]]:
    for path, item in table_at(document, "paths").items():
        for method in (one for one in METHODS if one.lower() in table_at(item)):
            yield str(path), method, table_at(item) | table_at(item, method.lower())
