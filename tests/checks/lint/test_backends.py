"""Stubs and Endpoints: what the app's own backend answers."""

from tests.checks.lint.scaffolds import EXPRESS, FASTAPI, FLASK, LIBRARY, NEXT, VITE
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited, swapped

ROUTER, MAIN = "backend/books.py", "backend/main.py"
BOOKS, FORM = "frontend/src/Books.jsx", "frontend/src/BookForm.jsx"
TASKS, ORDERS = "routes/tasks.js", "app/api/orders/route.ts"
CREATE = '    shelf[len(shelf)] = book\n    return {"success": True}\n'
PUSH = "  tasks.push(req.body);\n  res.status(201).json({ success: true });\n"
UNWRITTEN, CLAIMS = "is not implemented", "only claims success"


def fastapi(body, says):
    return swapped(FASTAPI, ROUTER, CREATE, f"    {body}\n", says, at="def create_book")


def express(body, says):
    return swapped(EXPRESS, TASKS, PUSH, f"  {body}\n", says, at="router.post")


@each(
    "twins",
    passes=fastapi("pass", UNWRITTEN),
    ellipsis=fastapi('"""Add a book."""\n    ...', UNWRITTEN),
    raises=fastapi("raise NotImplementedError", UNWRITTEN),
    says_so=fastapi('return {"detail": "Not implemented yet"}', UNWRITTEN),
    to_do=fastapi("# TODO: store the book\n    return {}", UNWRITTEN),
    status_501=swapped(
        edited(FASTAPI, ROUTER, "import APIRouter", "import APIRouter, HTTPException"),
        ROUTER,
        CREATE,
        "    raise HTTPException(status_code=501)\n",
        UNWRITTEN,
        at="def create_book",
    ),
    success=fastapi('return {"success": True}', "POST / only claims success"),
    true=fastapi("return True", CLAIMS),
    in_a_try=fastapi('try:\n        return {"status": "saved"}\n    except KeyError:\n        raise', CLAIMS),
    status_ok=fastapi('print(book)\n    return {"status": "ok"}', CLAIMS),
    flask=swapped(FLASK, "notes.py", "    kept.append(note)\n", "", CLAIMS, at="def add_note"),
    flask_no_content=swapped(FLASK, "notes.py", "    del kept[number]\n", "", CLAIMS, at="def delete_note"),
    path_that_holds_another_word=swapped(
        edited(FASTAPI, ROUTER, 'post("/")\ndef create_book', 'post("/authors/blog")\ndef create_author'),
        ROUTER,
        "    shelf[len(shelf)] = book\n",
        "",
        CLAIMS,
        at="def create_author",
    ),
    express_empty=express("// later", UNWRITTEN),
    express_wrapped=swapped(
        edited(
            edited(EXPRESS, TASKS, 'post("/", ', 'post("/", tasks.catchAsync('),
            TASKS,
            "true });\n})",
            "true });\n}))",
        ),
        TASKS,
        "  tasks.push(req.body);\n",
        "",
        CLAIMS,
        "router.post",
    ),
    express_501=express('res.status(501).send("Not implemented");', UNWRITTEN),
    express_throws=express('throw new Error("Not implemented");', UNWRITTEN),
    express_success=express("const { title } = req.body;\n  res.json({ success: true });", CLAIMS),
    next=swapped(NEXT, ORDERS, "  orders.push(await request.text());\n", "", CLAIMS, at="function POST"),
)
def test_a_handler_that_does_no_work(twins):
    assert_told_apart(twins, "stubs")


@each(
    "fields",
    health_check=edited(FASTAPI, MAIN, 'get("/health")', 'post("/health")'),
    log_out=edited(
        edited(EXPRESS, TASKS, "  tasks.push(req.body);\n", ""), TASKS, 'post("/"', 'post("/logout"'
    ),
    hands_it_on=edited(
        FASTAPI, ROUTER, CREATE, '    return {"created": shelf.setdefault(book.title, book)}\n'
    ),
    computes=edited(FASTAPI, ROUTER, CREATE, '    return {"ok": book.pages > 100}\n'),
    a_dependency_does_it=edited(
        edited(FASTAPI, ROUTER, "import APIRouter", "import APIRouter, Depends"),
        ROUTER,
        f"def create_book(book: Book):\n{CREATE}",
        'def create_book(saved=Depends(shelf.update)):\n    return {"success": True}\n',
    ),
    middleware_does_it=edited(
        edited(EXPRESS, TASKS, "  tasks.push(req.body);\n", ""),
        TASKS,
        'post("/",',
        'post("/", tasks.upload(),',
    ),
    a_list_of_todos=edited(FASTAPI, MAIN, '{"status": "ok"}', '{"message": "Welcome to the Todo API"}'),
    returns_a_todo=edited(
        FASTAPI, ROUTER, "def list_books():\n    return [", "def list_books(todo: str):\n    return todo or ["
    ),
    works_at_the_end=edited(
        FASTAPI, ROUTER, CREATE, "    try:\n        return True\n    finally:\n        shelf.clear()\n"
    ),
    counts=edited(EXPRESS, TASKS, PUSH, "  res.json({ ok: true, count: ++tasks.length });\n"),
    refuses=edited(EXPRESS, TASKS, PUSH, "  res.status(403).json({ success: false });\n"),
)
def test_a_short_handler_that_is_no_stub(fields):
    assert_quiet(fields)


CLIENT = edited(LIBRARY, BOOKS, 'fetch("/api/books/")', 'api.get("/books/")')
CLIENT = CLIENT | {
    BOOKS: 'import api from "./api";\n' + CLIENT[BOOKS],
    "frontend/src/api.js": 'import axios from "axios";\n\nexport default axios.create({ baseURL: "/api" });\n',
}
WRONG = edited(LIBRARY, BOOKS, '"/api/books/"', '"/api/novels"')


@each(
    "twins",
    fetch=swapped(
        LIBRARY, BOOKS, '"/api/books/"', '"/api/novels?all=1"', "No route answers GET /api/novels."
    ),
    prefix_left_out=swapped(LIBRARY, BOOKS, '"/api/books/"', '"/books/"', "GET /books/"),
    own_port=swapped(LIBRARY, BOOKS, '"/api/books/"', '"http://localhost:8000/api/novels"', "/api/novels"),
    axios=swapped(LIBRARY, FORM, "/api/books/${id}", "/api/book/${id}", "PUT /api/book/…"),
    method=swapped(LIBRARY, FORM, "axios.put", "axios.patch", "only PUT"),
    axios_instance=swapped(CLIENT, BOOKS, '"/books/"', '"/api/books/"', "/api/api/books"),
    route_renamed=Twins(
        LIBRARY, edited(LIBRARY, ROUTER, 'get("/")', 'get("/all")'), BOOKS, "fetch", "only POST"
    ),
    flask=swapped(FLASK, "templates/index.html", '"/api/notes"', '"/notes"', "POST /notes"),
    express=swapped(EXPRESS, "public/tasks.js", '"/api/tasks/" +', '"/api/task/" +', "DELETE /api/task/…"),
    express_with_a_404_handler=swapped(
        edited(EXPRESS, "server.js", "app.listen", "app.use((req, res) => res.sendStatus(404));\napp.listen"),
        "public/tasks.js",
        '"/api/tasks")',
        '"/api/todos")',
        "/api/todos",
    ),
    next=swapped(NEXT, "app/(shop)/orders/page.tsx", '"/api/orders"', '"/api/order"', "POST /api/order."),
    next_method=Twins(
        NEXT, edited(NEXT, ORDERS, "POST", "PUT"), "app/(shop)/orders/page.tsx", "fetch", "only PUT"
    ),
)
def test_a_request_that_no_route_answers(twins):
    assert_told_apart(twins, "endpoints")


@each(
    "fields",
    no_backend=edited(VITE, BOOKS, '"/api/books/"', '"/api/novels"'),
    other_site=edited(LIBRARY, BOOKS, '"/api/books/"', '"https://books.invalid/novels"'),
    other_port=edited(LIBRARY, BOOKS, '"/api/books/"', '"http://localhost:11434/api/tags"'),
    variable=edited(LIBRARY, BOOKS, '"/api/books/"', "`${window.api}/novels`"),
    file=edited(LIBRARY, BOOKS, '"/api/books/"', '"/data/novels.json"'),
    rewriting_proxy=edited(
        WRONG,
        "frontend/vite.config.js",
        "plugins:",
        'server: { proxy: { "/api": { rewrite: (p) => p.slice(4) } } }, plugins:',
    ),
    prefix_from_a_setting=edited(WRONG, MAIN, 'prefix="/api"', 'prefix=os.environ["PREFIX"]')
    | {BOOKS: LIBRARY[BOOKS]},
    a_page_beside_a_variable_route=edited(
        edited(LIBRARY, BOOKS, '"/api/books/"', '"/books/new"'),
        "frontend/src/App.jsx",
        '"/books/:id"',
        "{window.path}",
    ),
    a_map=edited(LIBRARY, BOOKS, 'fetch("/api/books/")', 'new Map().get("/api/novels")'),
)
def test_a_request_that_may_go_elsewhere(fields):
    assert_quiet(fields)
