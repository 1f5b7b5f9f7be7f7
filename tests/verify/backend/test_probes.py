"""Create probes, against real FastAPI, Flask and Express."""

import sqlite3
from contextlib import closing

import pytest

from refine_replay.sources.folders import read_version, write_version
from refine_replay.verify.toolchain import Toolchain
from refine_replay.verify.toolchain.backend.guessing import Guesser
from refine_replay.verify.toolchain.backend.operations import Operation, create_routes
from tests.verify.backend.apps import EXPRESS, FASTAPI, FLASK
from tests.verify.tools import LENT, edited, found, line_of, needs, needs_packages, places

INSERT = '    row = db.execute("INSERT INTO books'
CAUGHT = """import sqlite3 as s
from fastapi.responses import JSONResponse
app.add_exception_handler(s.IntegrityError, lambda _, error: JSONResponse({"detail": str(error)}, 409))
class Author"""


def probed(fields, folder=None):
    [run] = [run for run in Toolchain(folder, lent=LENT, probe=True).run(fields) if run.tool == "probe"]
    return run


@needs()
def test_what_a_record_refers_to_is_created_first_in_an_empty_database(tmp_path):
    write_version(FASTAPI, tmp_path)
    with closing(sqlite3.connect(tmp_path / "library.db")) as stale:
        stale.execute("CREATE TABLE books (other)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = probed(read_version(tmp_path), tmp_path)
    assert [(trial.name, trial.verdict) for trial in run.trials] == [
        ("POST /authors", "ok"),
        ("POST /books", "ok"),
    ]
    assert run.findings == ()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@needs()
@pytest.mark.parametrize(
    ("changes", "severity", "words", "place"),
    [
        ([("(book.title,", "(book.name,")], "blocker", "crashes with 500: AttributeError", INSERT),
        ([("(book.title,", "(None,")], "blocker", "leaves out `title`", INSERT),
        ([("(book.title,", "(None,"), ("class Author", CAUGHT)], "blocker", "leaves out `title`", None),
        ([("    db.commit()\n", "    db.rollback()\n")], "blocker", "answers 201 without saving", None),
        ([("book.author_id, book.note", "None, book.note")], "blocker", "without `author_id`", None),
        (
            [("return dict(row)\n", "return row.dict()\n")],
            "blocker",
            "GET /books/1, which crashes",
            "row.dict",
        ),
        ([("book.note))", "None))")], "warning", "was sent `note`", None),
        (
            [("if not db.execute(", "if book.title or db.execute(")],
            "unverified",
            "refuses the guessed record",
            None,
        ),
        ([('@app.get("/books/{book_id}")', "")], "unverified", "no route showed", None),
    ],
)
def test_fastapi(changes, severity, words, place):
    fields = edited(FASTAPI, *changes)
    [finding] = probed(fields).findings
    assert (finding.severity, finding.field, words in finding.message) == (severity, "main.py", True)
    assert not place or finding.line == line_of(fields, "main.py", place)


@needs()
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([], None),
        ([('data["title"]', "data.title")], "crashes with 500"),
        ([('data["title"]', "None")], "leaves out `title`"),
        ([("    db.commit()\n", "")], "without committing"),
        ([("db.commit()", "db.rollback()")], "without saving"),
    ],
)
def test_flask(changes, words):
    run = probed(edited(FLASK, *changes))
    assert [(trial.name, trial.verdict) for trial in run.trials] == [
        ("POST /api/notes", "broken" if words else "ok")
    ]
    assert all(words in finding.message and finding.field == "shop/notes.py" for finding in run.findings)


@needs()
def test_tables_that_only_a_migration_makes_are_not_the_apps_fault():
    fields = edited(FLASK, ('db.execute("CREATE', 'print("CREATE'))
    assert [finding.severity for finding in probed(fields).findings] == ["blocker"]
    assert [f.severity for f in probed(fields | {"migrations/0001.sql": ""}).findings] == ["unverified"]


@needs_packages
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([], []),
        (
            [("const { title, dueDate } = req.body;", "const title = 'a';"), ("dueDate }", "...req.body }")],
            [],
        ),
        ([("title.trim()", "title.map(String)")], [("unverified", "server.js", 6)]),
        ([("title.trim()", "title.strip()")], [("blocker", "server.js", 9)]),
        ([("todos.push(todo);", "")], [("blocker", "server.js", 6)]),
        ([("todos.push(todo);", "return setTimeout(() => nope());")], [("blocker", "server.js", 10)]),
        ([("if (!title)", "if (title)")], [("unverified", "server.js", 6)]),
    ],
)
def test_express(changes, expected):
    assert places(probed(edited(EXPRESS, *changes)).findings) == expected


@needs_packages
def test_a_controller_in_another_file_says_which_fields_to_send():
    server = EXPRESS["server.js"]
    handler = server[server.index("(req, res) => {") : server.index(");\n\napp.get")]
    fields = edited(
        EXPRESS, (handler, "add"), ("const todos = [];", 'const { add, todos } = require("./todos");')
    )
    controller = f"const todos = (exports.todos = []);\nexports.add = {handler};\n"
    [trial] = probed(fields | {"todos.js": controller}).trials
    assert (trial.verdict, "dueDate" in trial.exchanges[0]) == ("ok", True)


@needs_packages
def test_a_hidden_failure_to_reach_a_server_is_unverified(listener):
    reach = (
        f"return require('net').connect({listener.port}, '127.0.0.1').on('error', () => res.sendStatus(500));"
    )
    [finding] = probed(edited(EXPRESS, ("todos.push(todo);", reach))).findings
    assert (finding.severity, "network" in finding.message) == ("unverified", True)
    assert not listener.was_reached()


def test_with_no_backend_nothing_was_probed():
    assert places(found("probe", {"html": "<p>Hi"}, probe=True)) == [("unverified", "", 0)]


def test_actions_are_no_create_routes():
    posts = [
        "/login",
        "/search",
        "/orders/{id}",
        "/orders/{id}/cancel",
        "/calculate",
        "/orders",
        "/create_task",
        "/book",
    ]
    operations = [
        *(Operation("POST", path) for path in posts),
        Operation("GET", "/books"),
        Operation("GET", "/login"),
    ]
    assert [route.path for route in create_routes(operations)] == ["/orders", "/create_task", "/book"]


def test_a_guessed_record_keeps_to_its_schema_and_its_values_differ():
    properties = {
        "id": {"type": "integer"},
        "first": {"type": "string", "minLength": 20},
        "second": {"anyOf": [{"type": "string", "maxLength": 5}, {"type": "null"}]},
        "stars": {"type": "integer", "exclusiveMinimum": 10},
        "state": {"$ref": "#/defs/State"},
        "starts": {"type": "string", "format": "date"},
        "ends": {"type": "string", "format": "date"},
        "parent": {"$ref": "#/defs/Node"},
    }
    document = {
        "defs": {"State": {"enum": ["open"]}, "Node": {"properties": properties, "required": ["parent"]}}
    }
    record = Guesser(document, "").record({"$ref": "#/defs/Node"})
    assert ("id" in record, len(record["first"]), len(record["second"])) == (False, 20, 5)
    assert (record["stars"], record["state"], record["starts"] < record["ends"]) == (11, "open", True)
    assert len(set(map(str, record.values()))) == len(record)
