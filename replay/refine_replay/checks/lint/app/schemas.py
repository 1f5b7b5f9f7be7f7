"""The records that a backend declares, with Pydantic, SQLModel, SQLAlchemy or Zod."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.lint.app.origins import origin_of
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.paths import is_app_code
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import Value, calls, find

_BASES = ("BaseModel", "SQLModel")
_COLUMNS = ("Column", "mapped_column")

# Under OpenAPI's names.
_TYPES = {
    "integer": "int conint PositiveInt NonNegativeInt StrictInt Integer BigInteger SmallInteger",
    "number": "float Decimal confloat condecimal PositiveFloat Float Numeric number",
    "boolean": "bool boolean Boolean",
    "string": "str constr EmailStr UUID UUID4 Uuid String Text string uuid",
    "date": "date Date",
    "date-time": "datetime DateTime",
}
_TYPE_NAMED = {name: kind for kind, names in _TYPES.items() for name in names.split()}
_SCHEMA_FILE = re.compile(r"\.py$|(?:^|/)(?:server|backend|shared|api)/.*\.[jt]s$")


class Member(NamedTuple):
    """`type` is empty unless it is a plain one. A member `is_assigned` by the database, as a counted key is."""

    type: str
    line: int
    is_required: bool = False
    is_assigned: bool = False
    is_method: bool = False


class Schema(NamedTuple):
    """`members` include those of its bases in the same file. If it `is_open`, it may have more."""

    name: str
    members: dict[str, Member]
    is_table: bool = False
    is_open: bool = False
    field: str = ""


def schemas_of(project: Project) -> list[Schema]:
    files = (one for one in sorted(project.fields) if _SCHEMA_FILE.search(one) and is_app_code(one))
    read = ((field, project.summary(read_schemas, field)) for field in files)
    return [schema._replace(field=field) for field, schemas in read for schema in schemas.values()]


def schema_named(project: Project, field: str, name: str) -> Schema | None:
    """The one that a file declares or imports under this name."""
    home, name = origin_of(project, field, name) or (field, name)
    return project.summary(read_schemas, home).get(name) if home in project else None


def type_of(annotation: Value | None) -> str:
    """Of `int`, `Optional[int]`, `int | None`, `Mapped[int]`, `String(20)` or `z.coerce.number().min(1)`."""
    names = [] if annotation is None else annotation.words.split()
    wrappers = ("Optional", "Annotated", "Mapped", "None", "typing", "db", "sa", "sqlalchemy", "z", "coerce")
    names = [name for name in names if name not in wrappers]
    is_union = annotation is not None and "|" in annotation.text and len(names) > 1
    name = names[1] if names[:1] == ["datetime"] and len(names) > 1 else next(iter(names), "")
    return "" if is_union else _TYPE_NAMED.get(name, "")


def read_schemas(facts: Facts) -> dict[str, Schema]:
    found: dict[str, Schema] = {}
    for owner in find(facts, "class", "class ") if facts.holds((*_BASES, "Column(", "Mapped[")) else ():
        bases = [found[base.name] for base in owner.arguments if base.name in found]
        others = [base.name for base in owner.arguments if base.name not in found]
        made = (line.value for line in owner.all("body") if line.value and line.value.kind == "call")
        is_table = "table" in owner.entries or any(call.name in _COLUMNS for call in made)
        if bases or is_table or not set(others).isdisjoint(_BASES):
            members = {name: member for base in bases for name, member in base.members.items()} | dict(
                _members(owner)
            )
            known = {*_BASES, "Base", "Model"} if is_table else {*_BASES}
            is_open = any(base.is_open for base in bases) or not known.issuperset(others)
            is_open |= (
                any(line.kind in ("choice", "try", "other") for line in owner.all("body")) or owner.has_error
            )
            is_open |= any(owner.find(None, '"allow"', "'allow'", ".allow", "__getattr__", "def __init__"))
            found[owner.name] = Schema(owner.name, members, is_table, is_open)
    for call in calls(facts, "object") if "z.object(" in facts.text else ():
        given = call.arguments[0].entries if call.dotted == "z.object" and call.arguments else {}
        holder = None if call.inside("entry") else call.inside("binding")
        name = holder.name if holder else str(call.start)
        members = {
            key: Member(type_of(one), one.line, "optional" not in one.words) for key, one in given.items()
        }
        found[name] = Schema(name, members, is_open=True)
    return found


def _members(owner: Value) -> Iterator[tuple[str, Member]]:
    for line in owner.all("body"):
        if line.kind in ("function", "class"):
            yield line.name, Member("", line.line, is_method=True)
        elif line.kind == "binding":
            call = line.value if line.value and line.value.kind == "call" else None
            options = call.entries if call else {}
            given = call.arguments if call and call.name in _COLUMNS else []
            kind = type_of(line.one("type")) or next(
                filter(None, (type_of(one) for one in given if one.kind != "string")), ""
            )
            is_key = "primary_key" in options and options["primary_key"].name == "True"
            has_default = not options.keys().isdisjoint(("default", "default_factory", "server_default"))
            is_counted = is_key and kind == "integer" and line.name == "id" and "autoincrement" not in options
            is_described = call and call.name == "Field" and all(one.name == "..." for one in call.arguments)
            is_required = line.value is None or bool(is_described and not has_default)
            is_assigned = is_counted or (is_key and has_default)
            yield line.name, Member(kind, line.line, is_required, is_assigned)
