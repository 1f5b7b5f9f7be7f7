"""Form types: a text input for what the backend's schema types as a number, a date or a boolean."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from refine_replay.checks.findings.reading.addresses import NOT_THE_APP
from refine_replay.checks.findings.reading.python_backend import last_name
from refine_replay.checks.project import Project
from refine_replay.checks.project.python_modules import parse_python
from refine_replay.checks.project.view import LineCounter
from refine_replay.model.verdicts import Finding

CHECK = "form-types"
SCHEMA_BASES = ("BaseModel", "SQLModel")
INPUT_TYPES = {
    **dict.fromkeys(
        (
            "int",
            "float",
            "Decimal",
            "conint",
            "confloat",
            "PositiveInt",
            "PositiveFloat",
            "number",
            "Integer",
            "BigInteger",
            "Float",
            "Numeric",
        ),
        "number",
    ),
    **dict.fromkeys(("bool", "boolean", "Boolean"), "checkbox"),
    **dict.fromkeys(("date", "Date"), "date"),
    **dict.fromkeys(("datetime", "DateTime"), "datetime-local"),
}

_MEANING = {
    "number": "a number",
    "checkbox": "a boolean",
    "date": "a date",
    "datetime-local": "a date and time",
}
_ZOD_FILE = re.compile(r"(?:^|/)(?:server|backend|shared|api)/.*\.[jt]s$")
_ZOD_FIELD = re.compile(r"\b(\w++)\s*+:\s*+z\.(?:coerce\.)?(\w++)\(")
_INPUT = re.compile(r"<[iI]nput\b((?:=>|[^<>]){0,1000}+)>")
_TEXT_TYPE = re.compile(r"""(?<![\w-])type\s*+=\s*+(["']text["'])?""")
_HAS_OWN_HANDLING = re.compile(
    r"readOnly|readonly|disabled|input[mM]ode|pattern\s*+=|\{\s*+\.\.\.(?!register)"
)
_NAMES = (
    re.compile(r"""(?:(?<![\w-])name\s*+=\s*+|register\()["'](\w++)["']"""),
    re.compile(r"""(?<![\w-])(?:value=\{|v-model=")(?:\w++\.)*+(\w++)\s*+[}"|?]"""),
    re.compile(r"""(?<![\w-])id\s*+=\s*+["'](\w++)["']"""),
)


def find(project: Project, field: str) -> Iterator[Finding]:
    if NOT_THE_APP.search(field) or not (types := project.derived(_input_types)):
        return
    for name, line in project.fact(_text_inputs, field):
        if wanted := types.get(_plain(name)):
            message = (
                f'{name} is {_MEANING[wanted]} in the backend\'s schema. Give its input type="{wanted}".'
            )
            yield Finding(CHECK, "warning", field, line, message)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _input_types(project: Project) -> dict[str, str | None]:
    """For each name on whose type all schemas agree."""
    found: defaultdict[str, set[str | None]] = defaultdict(set)
    for field in project.fields:
        read = _python_fields if field.endswith(".py") else _zod_fields if _ZOD_FILE.search(field) else None
        for name, type_name in project.fact(read, field) if read else ():
            found[_plain(name)].add(INPUT_TYPES.get(type_name))
    return {name: types.pop() for name, types in found.items() if len(types) == 1 and name != "id"}


def _zod_fields(field: str, text: str) -> list[tuple[str, str]]:
    return _ZOD_FIELD.findall(text) if "z.object(" in text else []


def _python_fields(field: str, text: str) -> list[tuple[str, str]]:
    """Those of Pydantic's models and SQLAlchemy's tables."""
    tree = parse_python(text) if any(sign in text for sign in (*SCHEMA_BASES, "Column(", "Mapped[")) else None
    schemas, found = set(SCHEMA_BASES), []
    for node in tree.body if tree else ():
        if not isinstance(node, ast.ClassDef):
            continue
        if any(last_name(base) in schemas for base in node.bases):
            schemas.add(node.name)
        for line in node.body:
            match line:
                case ast.AnnAssign(ast.Name(name), ast.Subscript(ast.Name("Mapped"), kind)):
                    found.append((name, _type_name(kind)))
                case ast.AnnAssign(ast.Name(name), kind) if node.name in schemas:
                    found.append((name, _type_name(kind)))
                case ast.Assign([ast.Name(name)], ast.Call(column, [kind, *_])) if (
                    last_name(column) == "Column"
                ):
                    found.append((name, _type_name(kind)))
    return found


def _type_name(annotation: ast.expr) -> str:
    while True:
        match annotation:
            case ast.Subscript(outer, inner) if last_name(outer) in ("Optional", "Annotated"):
                annotation = inner.elts[0] if isinstance(inner, ast.Tuple) and inner.elts else inner
            case ast.BinOp(inner, _, ast.Constant(None)) | ast.Call(inner):
                annotation = inner
            case _:
                return last_name(annotation)


def _text_inputs(field: str, text: str) -> list[tuple[str, int]]:
    found, lines = [], LineCounter(text)
    for tag in _INPUT.finditer(text):
        typed = _TEXT_TYPE.search(tag[1])
        name = next((named[1] for pattern in _NAMES if (named := pattern.search(tag[1]))), None)
        if name and (typed is None or typed[1]) and not _HAS_OWN_HANDLING.search(tag[1]):
            found.append((name, lines.at(tag.start())))
    return found
