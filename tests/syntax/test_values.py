import pytest

from refine_replay.checks.lint.app.addresses import address_of
from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.values import declared, find


def first(field, text, kind, name):
    return next(value for value in find(facts_of(field, text), kind, name) if value.name == name)


def spelled(value):
    return [piece.text or (piece.name,) for piece in address_of(value)]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("a.ts", 'const BASE = "/é" as string;\nawait api.v1.get<Row>(`${BASE}/rows/${row.id}`, 5);'),
        (
            "a.js",
            'const BASE = "/\\u00e9";\nfunction f(row) { api.v1.get(BASE + "/rows/" + row.id, /* s */ 5) }',
        ),
        ("a.py", 'BASE = "/é"\napi.v1.get(f"{BASE}/rows/{row.id!r}", 5, wait=True)'),
        ("a.html", "<p>é</p>\n<script>let BASE = '/é'; api.v1.get(BASE + '/rows/' + row.id, 5)</script>"),
    ],
)
def test_a_call_reads_alike_in_each_language(field, text):
    call = first(field, text, "call", "get")
    address, seconds = call.arguments
    assert (call.dotted, call.owner.dotted, call.line, seconds.name) == ("api.v1.get", "api.v1", 2, "5")
    assert spelled(address) == ["/é", "/rows/", ("row.id",)]
    assert address.string is None


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("a.tsx", '<nav><a href="/a?b&amp;c" id={"x"} download>Go</a></nav>'),
        ("a.jsx", '<nav><a href="/a?b&amp;c" id={`x`} download /></nav>'),
        ("a.html", '<nav><a href="/a?b&amp;c" id=x download>Go</a></nav>'),
    ],
)
def test_an_element_has_its_attributes(field, text):
    link = first(field, text, "element", "a")
    assert {name: value.string for name, value in link.entries.items()} == {
        "href": "/a?b&c",
        "id": "x",
        "download": None,
    }
    assert link.inside("element").name == "nav"


def test_an_object_has_its_entries():
    text = (
        'const port = 1;\nconst settings = { "@": "src", port, run() {}, ...more };\nexport default settings;'
    )
    entries = declared(facts_of("a.js", text), "default").entries
    assert list(entries) == ["@", "port", "run", "..."]
    assert (entries["@"].string, entries["port"].resolved.name) == ("src", "1")


def test_python_has_decorators_parameters_and_fields():
    text = """class Book(Base, table=True):
    pages: Optional[int] = None

@app.post("/books", status_code=201)
def add(book: Book, db=Depends(open_db)):
    return book
"""
    book, add = first("a.py", text, "class", "Book"), first("a.py", text, "function", "add")
    (pages,), (route,) = book.all("body"), add.all("decorator")
    assert ([base.name for base in book.arguments], list(book.entries)) == (["Base"], ["table"])
    assert (pages.name, pages.one("type").text, pages.value.name) == ("pages", "Optional[int]", "None")
    assert (route.dotted, route.arguments[0].string, add.line) == ("app.post", "/books", 5)
    assert [parameter.name for parameter in add.all("parameter")] == ["book", "db"]
    assert add.all("parameter")[0].one("type").resolved is book
    assert [statement.kind for statement in add.all("body")] == ["return"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('const a = "1"; function f() { const a = "2"; use(a) }', "2"),
        ('const a = "1"; function f() { const a = "2" } use(a)', "1"),
        ('const a = "1"; x.a = "2"; y = { a: "3" }; use(a)', "1"),
        ('const a = "1"; const f = (a) => use(a)', None),
        ('const a = "1"; const f = ({ b: a }) => use(a)', None),
        ('const a = "1"; function f() { for (const a of b) use(a) }', None),
        ('let a = "1"; function f() { a += "2" } use(a)', None),
        ('function f(a = "1") { use(a) }', None),
        ("const a = b + b, b = a + a; use(a)", None),
    ],
)
@pytest.mark.parametrize("field", ["a.js", "a.ts"])
def test_a_name_is_followed_only_to_a_value_that_is_certain(field, text, expected):
    assert first(field, text, "call", "use").arguments[0].string == expected
