"""The data contract, schemas against the code that uses them, and SQLite's constraints."""

import pytest

from refine_replay.checks.judge import edit_findings, version_findings
from refine_replay.checks.lint.app.backend import routes_of
from refine_replay.checks.lint.app.bodies import body_of
from refine_replay.checks.lint.contract import contract_faults
from refine_replay.syntax.project import Project
from tests.checks.lint.scaffolds import EXPRESS, FASTAPI, FLASK
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited, swapped

SHOP = {
    "requirements.txt": "fastapi\nsqlalchemy\n",
    "models.py": """from pydantic import BaseModel
from sqlalchemy import CheckConstraint, Column, Float, Integer, String, create_engine
from sqlalchemy.orm import Session, declarative_base

Base = declarative_base()
db = Session(create_engine("sqlite:///shop.db"))


class Order(Base):
    __tablename__ = "orders"
    __table_args__ = (CheckConstraint("total >= 0"),)
    id = Column(Integer, primary_key=True)
    buyer = Column(String)
    total = Column(Float)


class OrderCreate(BaseModel):
    buyer: str
    total: float = 0
""",
    "main.py": """from fastapi import FastAPI

from models import Order, OrderCreate, db

app = FastAPI()


@app.post("/orders")
def place(order: OrderCreate):
    db.add(Order(buyer=order.buyer.strip(), total=order.total))
    db.commit()
    return db.query(Order).order_by(Order.id).first()


@app.get("/orders/{order_id}")
def show(order_id: int):
    return db.get(Order, order_id)
""",
}
COPIED = edited(SHOP, "main.py", "buyer=order.buyer.strip(), total=order.total", "**order.model_dump()")
TEXT_KEY = edited(SHOP, "models.py", "id = Column(Integer", "id = Column(String")
RULE = "total >= 0"


def document(id_type="integer", read_only=("id",), paths=None):
    members = {"id": {"type": id_type}, "buyer": {"type": "string"}, "total": {"type": "number"}}
    return {
        "openapi": "3.1.0",
        "paths": paths or {"/orders": {"post": {}}, "/orders/{id}": {"get": {}}},
        "components": {
            "schemas": {
                "Order": {"properties": {k: v | {"readOnly": k in read_only} for k, v in members.items()}}
            }
        },
    }


def said(fields, given):
    return [(one.severity, one.field, one.sentence()) for one in contract_faults(Project(fields), given)]


def test_code_that_keeps_the_contract():
    assert said(SHOP, document()) == said(COPIED, document()) == []


def test_an_identifier_of_another_type_than_the_contract_declares():
    ending = "is an integer here, and a string in the contract. Make them agree."
    assert said(SHOP, document("string")) == [
        ("blocker", "models.py", f"Order.id {ending}"),
        ("blocker", "main.py", f"order_id {ending}"),
    ]


@each(
    "fields",
    flask=edited(FLASK, "app.py", "/api/notes", "/orders")
    | {"notes.py": FLASK["notes.py"].replace("number", "id")},
    express=edited(
        edited(EXPRESS, "server.js", "/api/tasks", "/orders"),
        "routes/tasks.js",
        "req.params.id",
        "Number(req.params.id)",
    ),
)
def test_the_type_may_be_declared_on_a_parameter(fields):
    def given(kind):
        parameters = [{"name": "id", "in": "path", "schema": {"type": kind}}]
        return {"paths": {"/orders/{id}": {"delete": {"parameters": parameters}}}}

    assert said(fields, given("integer")) == []
    ((severity, _, sentence),) = said(fields, given("string"))
    assert (severity, sentence[:21]) == ("blocker", "id is an integer here")


@each("fields", read=SHOP, copied=COPIED)
def test_a_client_that_sets_what_the_server_owns(fields):
    ((severity, field, sentence),) = said(fields, document(read_only=["total"]))
    assert (severity, field) == ("blocker", "main.py")
    assert sentence.startswith("POST /orders lets the client set total")


@each(
    "fields",
    ignored=edited(SHOP, "main.py", "order.total", "9"),
    excluded=edited(COPIED, "main.py", "dump()", 'dump(exclude={"total"})'),
    overwritten=edited(COPIED, "main.py", "    db.add", "    order.total = 9\n    db.add"),
)
def test_a_field_that_the_server_sets_itself(fields):
    assert said(fields, document(read_only=["total"])) == []


def test_a_declared_action_with_no_handler():
    given = document(paths={"/orders/{id}/cancel": {"post": {}}, "/orders": {"post": {}}})
    sentence = "The contract declares POST /orders/{id}/cancel, and nothing handles it. Add the route."
    assert said(SHOP, given) == [("blocker", "main.py", sentence)]
    assert {severity for severity, *_ in said({"main.go": "package main"}, given)} == {"unverified"}


@pytest.mark.parametrize("given", [[], 3, {"paths": [], "components": 1, "servers": [{"url": "http://["}]}])
def test_a_document_of_another_shape_declares_nothing(given):
    assert said(SHOP, given) == []


def test_with_no_document_the_versions_own_schema_counts():
    healthy = edited(TEXT_KEY, "main.py", "order_id: int", "order_id: str")
    assert_told_apart(
        Twins(healthy, TEXT_KEY, "main.py", "def show", "a string in the app's schema"), "contract"
    )
    defective = edited(COPIED, "models.py", "    buyer: str", "    id: int\n    buyer: str")
    assert_told_apart(
        Twins(COPIED, defective, "main.py", "def place", "client set id"), "contract", "warning"
    )


def test_a_type_changed_everywhere_is_a_warning_against_the_parent():
    migrated = edited(TEXT_KEY, "main.py", "order_id: int", "order_id: str")
    found = edit_findings(SHOP, migrated)
    assert [(one.severity, one.field) for one in found] == [("warning", "main.py"), ("warning", "models.py")]
    assert "an integer in the parent version's schema" in found[0].message


def changed(old, new, at, says, healthy=SHOP):
    return Twins(healthy, edited(healthy, "models.py", old, new), "main.py", at, says)


@each(
    "twins",
    request=changed("buyer: str", "customer: str", "order.buyer", "OrderCreate has no field buyer"),
    table=changed("buyer = ", "customer = ", "buyer=", "Order has no field buyer"),
    query=changed(
        "buyer = ",
        "who = ",
        "order_by",
        "no field buyer",
        edited(COPIED, "main.py", "Order.id", "Order.buyer"),
    ),
)
def test_a_route_that_uses_a_field_that_its_schema_lost(twins):
    assert_told_apart(twins, "declarations")


RENAMED = edited(SHOP, "models.py", "buyer: str", "customer: str")


@each(
    "fields",
    extra_fields=edited(
        RENAMED, "models.py", "    customer", '    model_config = {"extra": "allow"}\n    customer'
    ),
    a_property=edited(
        RENAMED, "models.py", "float = 0\n", "float = 0\n    @property\n    def buyer(self): return 1\n"
    ),
    a_mixin=edited(RENAMED, "models.py", "(BaseModel)", "(BaseModel, Session)"),
    a_backref=edited(SHOP, "models.py", "buyer = Column(String)", 'x = Column(String, doc="backref")'),
)
def test_a_field_that_may_come_from_elsewhere(fields):
    assert_quiet(fields)


RAW = {
    "db.py": 'import sqlite3\n\nsqlite3.connect("a").execute("CREATE TABLE t (total, CHECK (total >= 0))")\n'
}


@each(
    "twins",
    subquery=swapped(SHOP, "models.py", RULE, "total <= (SELECT 9)", "subqueries prohibited"),
    syntax=swapped(SHOP, "models.py", RULE, "buyer ~ '^[a-z]+$'", "syntax error"),
    column=swapped(SHOP, "models.py", RULE, "price >= 0", "no such column: price"),
    function=swapped(SHOP, "models.py", RULE, "char_length(buyer) > 0", "no such function"),
    today=swapped(SHOP, "models.py", RULE, "buyer < date('now')", "non-deterministic"),
    plain_sql=swapped(RAW, "db.py", RULE, "total <= (SELECT 9)", "subqueries prohibited"),
)
def test_a_constraint_that_sqlite_refuses(twins):
    assert_told_apart(twins, "declarations")


@each(
    "fields",
    another_database=edited(
        edited(SHOP, "models.py", RULE, "buyer ~ 'a'"), "models.py", "sqlite:", "postgresql:"
    ),
    computed=edited(SHOP, "models.py", f'"{RULE}"', 'f"total {db.sign} 0"'),
    pattern=edited(SHOP, "models.py", RULE, "buyer REGEXP 'a' AND length(buyer) > 1 AND buyer IS NOT NULL"),
)
def test_a_constraint_that_may_hold(fields):
    assert version_findings(fields) == []


@each(
    "case",
    schema=(
        FASTAPI,
        False,
        {"title": "string", "pages": "integer", "published": "date", "signed": "boolean", "status": ""},
    ),
    flask=(
        edited(FLASK, "notes.py", "append(note)", 'append((note["a"], note.get("b"), note.keys()))'),
        False,
        {"a": "", "b": ""},
    ),
    flask_form=(edited(FLASK, "notes.py", "request.get_json()", 'request.form["a"]'), True, {"a": ""}),
    express=(
        edited(
            EXPRESS,
            "routes/tasks.js",
            "tasks.push(req.body)",
            "const { a, b: c } = req.body; tasks.push(a, c, req.body.d)",
        ),
        False,
        {"a": "", "b": "", "d": ""},
    ),
)
def test_the_record_that_a_create_route_takes(case):
    project = Project(case[0])
    body = body_of(project, next(route for route in routes_of(project) if route.method == "POST"))
    assert (body.is_form, {name: member.type for name, member in body.members.items()}) == case[1:]
