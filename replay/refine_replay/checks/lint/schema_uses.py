"""Declarations: code that uses a field that its schema lacks, and a CHECK constraint that SQLite refuses."""

import re
from collections.abc import Iterator

from refine_replay.checks.faults import Fault, blocker_unless
from refine_replay.checks.lint.app.schemas import read_schemas, schema_named, schemas_of
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.paths import is_app_code
from refine_replay.syntax.project import Project
from refine_replay.syntax.sql import refusal_of_check, refusal_of_script
from refine_replay.syntax.values import Value, calls, find

_GIVEN_BY_A_BASE = ("_", "model_", "query", "metadata", "registry", "Config", "schema", "dict", "json")


class NoSuchField(Fault, frozen=True):
    check = "declarations"
    schema: str
    name: str

    def sentence(self) -> str:
        return (
            f"{self.schema} has no field {self.name}. Use the fields that it has now, or put that one back."
        )


class RefusedConstraint(Fault, frozen=True):
    check = "declarations"
    reason: str

    def sentence(self) -> str:
        return f"SQLite refuses this CHECK constraint ({self.reason}). Rewrite it, or check the rule in code."


def missing_fields(project: Project, field: str) -> Iterator[Fault]:
    names_one = any(schema.name in project.text(field) for schema in project.derived(schemas_of))
    for owner, name, line, needs_table in project.summary(_field_uses, field) if names_one else ():
        schema = project.derived(schema_named, field, owner)
        is_missing = schema and not schema.is_open and name not in schema.members
        is_certain = (
            not project.derived(_tables_share_fields) if schema and schema.is_table else not needs_table
        )
        if schema and is_missing and is_certain:
            yield NoSuchField(field, line, schema.name, name)


def _tables_share_fields(project: Project) -> bool:
    """A base class with columns, or another table's `backref`, gives a table fields that it does not list."""
    return any(
        one.name == "Base" or "backref" in project.text(one.field) for one in project.derived(schemas_of)
    )


def _field_uses(facts: Facts) -> list[tuple[str, str, int, bool]]:
    """Those on a parameter with that type and, which is certain only for a table, on the class or in a call of it."""
    names = {*read_schemas(facts), *(local for one in imports_of(facts) for _, local in one.bindings)} - {""}
    found = []
    for owner in find(facts, None, *names) if names else ():
        holder = owner.parent
        if not (holder and owner.kind in ("name", "member") and owner.name[:1].isupper() and owner.dotted):
            continue
        if owner.role == "type" and holder.role == "parameter" and (function := holder.parent):
            named = (one for one in function.find("name", holder.name) if one.name == holder.name)
            uses = (one for one in named if len(one.binders) == 1)
            found += [(owner.dotted, name, line, False) for use in uses for name, line in _read_from(use)]
        found += [(owner.dotted, name, line, True) for name, line in _read_from(owner)]
        if owner.role == "callee":
            found += [(owner.dotted, one.name, one.line, True) for one in holder.parts if one.kind == "entry"]
    return (
        [] if "hasattr(" in facts.text else [use for use in found if not use[1].startswith(_GIVEN_BY_A_BASE)]
    )


def _read_from(owner: Value) -> list[tuple[str, int]]:
    member = owner.parent if owner.role == "owner" else None
    is_read = member and member.kind == "member" and member.role != "callee" and not member.is_assigned
    return [(member.name, member.line)] if member and is_read else []


def refused_constraints(project: Project, field: str) -> Iterator[Fault]:
    for line, reason in project.summary(_refusals, field):
        code = [project.text(one) for one in project.in_family("python", "script") if is_app_code(one)]
        is_defined = "no such function" in reason and any(
            "create_function" in text or ".function(" in text for text in code
        )
        if any("sqlite" in text for text in code) and not is_defined:
            may_use_another = any(name in text for text in code for name in ("postgres", "mysql"))
            yield RefusedConstraint(field, line, reason, severity=blocker_unless(may_use_another))


def _refusals(facts: Facts) -> list[tuple[int, str]]:
    found = [
        (text.line, refusal_of_script(text.string or "")) for text in find(facts, "string", "CHECK", "check")
    ]
    for call in calls(facts, "CheckConstraint"):
        rule, table = call.argument(0, "sqltext"), call.inside("class") or call.inside("call")
        rule = rule.argument(0) if rule and rule.name == "text" else rule
        if rule and table and rule.string:
            # A base class or a mixin may add any column that the rule names.
            bases = [base.name for base in table.arguments if table.kind == "class"]
            is_whole = bases in (["Base"], ["Model"])
            named = [one.name for one in table.find() if one.kind in ("binding", "string")]
            any_name = re.findall(r"\w+", rule.string)
            found.append((call.line, refusal_of_check(rule.string, [*named, "id"] if is_whole else any_name)))
    return [(line, reason) for line, reason in found if reason]
