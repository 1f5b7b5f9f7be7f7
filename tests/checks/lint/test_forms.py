import re

from tests.checks.lint.scaffolds import EXPRESS, FASTAPI, LIBRARY, PAGE, VITE
from tests.checks.lint.twins import Twins, assert_quiet, assert_told_apart, each, edited, swapped

FORM, APP = "frontend/src/BookForm.jsx", "frontend/src/App.jsx"
SAVE = (
    "await (id ? axios.put(`${API_URL}/api/books/${id}`, book) : axios.post(`${API_URL}/api/books/`, book));"
)
STORE = '  localStorage.setItem("who", document.getElementById("who").value);\n'
PASSED_ON = edited(VITE, FORM, "{handleSubmit}", "{(event) => handleSubmit(event)}")
BARE = {
    "Note.jsx": 'export default () => <form onSubmit={(e) => { window.save(e); }}><input name="a" /></form>;'
}
INLINE = {
    "index.html": """<form onsubmit="return save(event)"><input id="who"><button>Book</button></form>
<script>
function save(event) {
  event.preventDefault();
  localStorage.who = document.getElementById("who").value;
}
</script>
"""
}


def idle(body):
    return swapped(VITE, FORM, SAVE, body, "does nothing", at="handleSubmit =")


@each(
    "twins",
    only_stops_the_browser=idle(""),
    comment=idle("// TODO: save the book"),
    logs=idle('console.log("saving", book);'),
    passed_on=Twins(PASSED_ON, edited(PASSED_ON, FORM, SAVE, ""), FORM, "handleSubmit =", "does nothing"),
    behind_a_form_library=swapped(
        edited(VITE, FORM, "{handleSubmit}", "{book.handleSubmit(handleSubmit)}"),
        FORM,
        SAVE,
        "",
        "nothing",
        "handleSubmit =",
    ),
    no_button=swapped(BARE, "Note.jsx", "window.save(e)", "e.preventDefault()", "does nothing"),
    empty_arrow=swapped(VITE, FORM, "{handleSubmit}", "{() => {}}", "does nothing"),
    inline_arrow=swapped(VITE, FORM, "{handleSubmit}", "{(e) => e.preventDefault()}", "does nothing"),
    listener=swapped(PAGE, "js", STORE, "", "does nothing", at="addEventListener"),
    attribute=swapped(INLINE, "index.html", "localStorage.who =", "//", "does nothing", at="<form"),
    attribute_alone=swapped(INLINE, "index.html", "return save(event)", "return false", "does nothing"),
    attribute_and_js_field=Twins(
        {
            "html": INLINE["index.html"].split("\n")[0],
            "js": "function save(event) {\n  event.preventDefault();\n" + STORE + "}\n",
        },
        {
            "html": INLINE["index.html"].split("\n")[0],
            "js": "function save(event) {\n  event.preventDefault();\n}\n",
        },
        "html",
        "<form",
        "does nothing",
    ),
)
def test_a_submit_handler_that_does_nothing(twins):
    assert_told_apart(twins, "forms")


IDLE = edited(VITE, FORM, SAVE, "")
SHARED = edited(
    VITE, FORM, 'const API_URL = "http://localhost:8000";', 'import { API_URL } from "./config";'
) | {"frontend/src/config.js": 'export const API_URL = "http://localhost:8000";\n'}
SLASHED = edited(
    edited(VITE, FORM, '8000"', '8000/"'), FORM, SAVE, "await axios.post(`${API_URL}books`, book);"
)
POST = "`${API_URL}/api/books/`"


@each(
    "twins",
    template=swapped(VITE, FORM, POST, "`${API_URL}api/books/`", "gives http://localhost:8000api/books/"),
    sum=swapped(VITE, FORM, POST, 'API_URL + "api/books/"', "Put a / between them"),
    never_reassigned=swapped(
        edited(VITE, FORM, "const API", "let API"), FORM, POST, 'API_URL + "books"', "no slash"
    ),
    imported=swapped(SHARED, FORM, POST, "`${API_URL}api/books/`", "no slash"),
    default_of_a_setting=swapped(
        edited(VITE, FORM, 'URL = "', 'URL = import.meta.env.VITE_API || "'),
        FORM,
        POST,
        "`${API_URL}books`",
        "no slash",
    ),
    slash_taken_off_the_base=swapped(SLASHED, FORM, '8000/"', '8000"', "no slash", at="axios.post"),
    with_a_backend=swapped(LIBRARY, FORM, POST, "`${API_URL}api/books/`", "no slash"),
    through_a_helper=swapped(
        {"js": 'const BASE = "/api";\nconst call = (path) => fetch(BASE + path);\ncall("/slots");\n'},
        "js",
        'call("/slots")',
        'call("slots")',
        "/apislots",
    ),
)
def test_a_base_url_and_a_path_joined_with_no_slash(twins):
    assert_told_apart(twins, "forms")


NEW_ROUTE = '        <Route path="/books/new" element={<BookForm />} />\n'
GUARDED = edited(edited(VITE, APP, NEW_ROUTE, ""), FORM, "(id ?", '(id !== "new" ?')


@each(
    "twins",
    literal=swapped(VITE, FORM, f"axios.post({POST}", "axios.put(`${API_URL}/api/books/new`", "POST"),
    route_removed=Twins(VITE, edited(VITE, APP, NEW_ROUTE, ""), FORM, "axios.put", "Opened at /books/new"),
    guard_removed=swapped(GUARDED, FORM, '(id !== "new" ?', "(id ?", "When id is `new`"),
    method_chosen_by_the_id=swapped(
        edited(
            GUARDED,
            FORM,
            SAVE.replace("(id ?", '(id !== "new" ?'),
            'const editing = id !== "new";\n'
            '    await fetch(editing ? `/api/books/${id}` : "/api/books", { method: editing ? "PUT" : "POST" });',
        ),
        FORM,
        'id !== "new"',
        "Boolean(id)",
        "When id is `new`",
        at="await fetch",
    ),
)
def test_a_create_form_that_updates_the_id_new(twins):
    assert_told_apart(twins, "forms")


def helped(helper, call):
    return {
        "src/api.js": f'import axios from "axios";\nconst BASE = "http://localhost:8000";\n{helper}\n',
        "src/save.js": f'import api, {{ send }} from "./api";\n\nexport const save = (book) => {call};\n',
    }


DEFAULT, NAMED = "\nexport default {};", "\nexport const send = 1;"


@each(
    "fields",
    function=helped(
        "export function send(path, options) { return fetch(BASE + path, options) }" + DEFAULT,
        'send("/books", book)',
    ),
    arrow=helped(
        "export const send = async (to, body) => await axios.post(`${BASE}${to}`, body);" + DEFAULT,
        'send("/books", book)',
    ),
    builds_the_address=helped(
        "export const send = (path) => BASE + path;" + DEFAULT, 'fetch(send("/books"))'
    ),
    method=helped(
        "const api = { add: (path) => fetch(BASE + path) };\nexport default api;" + NAMED, 'api.add("/books")'
    ),
    through_another=helped(
        "const ask = (path, options) => fetch(BASE + path, options);\n"
        'export default { post(path, body) { return ask(path, { method: "POST", body }) } };' + NAMED,
        'api.post("/books", book)',
    ),
)
def test_a_helper_from_another_file_that_joins_with_no_slash(fields):
    assert_told_apart(swapped(fields, "src/save.js", '"/books"', '"books"', "8000books"), "forms")


STATE = {
    "Books.jsx": """import { useState } from "react";

export default function Books({ api }) {
  const [editingId, setEditingId] = useState(null);
  function save(book) {
    if (editingId && editingId !== "new") {
      return api.put(`/books/${editingId}`, book);
    } else {
      return api.post("/books", book);
    }
  }
  return <p onBlur={save} onClick={() => setEditingId("new")}>{editingId ? "Update" : "Create"}</p>;
}
"""
}
TEST = 'editingId && editingId !== "new"'
TRUTHY = edited(STATE, "Books.jsx", TEST, "editingId")


@each(
    "fields",
    truthy=TRUTHY,
    not_null=edited(STATE, "Books.jsx", TEST, "editingId !== null"),
    through_a_constant=edited(
        STATE, "Books.jsx", f"if ({TEST})", "const known = Boolean(editingId); if (known)"
    ),
    only_the_heading_knows=edited(TRUTHY, "Books.jsx", "{editingId ?", '{editingId !== "new" ?'),
    chooses_the_method={
        "Books.jsx": re.sub(
            r"(?s)if \(.*?\n  }", 'api.ask(!editingId ? "POST" : "PUT", book) }', STATE["Books.jsx"], count=1
        )
    },
)
def test_a_state_set_to_new_ahead_of_a_truthy_test(fields):
    assert_told_apart(Twins(STATE, fields, "Books.jsx", "editingId", "When editingId is `new`"), "forms")


@each(
    "fields",
    never_new=edited(TRUTHY, "Books.jsx", 'setEditingId("new")', "setEditingId(null)"),
    another_flag=edited(
        TRUTHY, "Books.jsx", "    if (", '    if (api.isNew) return api.post("/books", book);\n    if ('
    ),
    told_apart_first=edited(
        TRUTHY, "Books.jsx", "    if (", '    if (editingId === "new") return api.add(book);\n    if ('
    ),
)
def test_a_state_that_is_told_apart(fields):
    assert_quiet(fields)


def editor(control, record):
    return VITE | {
        FORM: f"""import React, {{ useState }} from "react";

export default function BookForm() {{
  const [text, setText] = useState("");
  const save = (event) => {{
    event.preventDefault();
    fetch("/api/books/", {{ method: "POST", body: {record} }});
  }};
  return (
    <form onSubmit={{save}}>
      <{control} value={{text}} onChange={{(event) => setText(event.target.value)}} />
      <button>Save</button>
    </form>
  );
}}
"""
    }


TITLED = editor("textarea", "JSON.stringify({ title: text })")


@each(
    "twins",
    parsed=Twins(
        TITLED,
        editor("textarea", "JSON.stringify(JSON.parse(text))"),
        FORM,
        "JSON.parse",
        "one input for each",
    ),
    sent_as_json=Twins(
        TITLED,
        editor("textarea", 'text, headers: { "Content-Type": "application/json" }'),
        FORM,
        "fetch",
        "raw",
    ),
    sent_as_typed=Twins(
        TITLED, editor('textarea placeholder="Book as JSON"', "text"), FORM, "fetch", "raw JSON"
    ),
    page=swapped(
        {
            "html": '<textarea id="record"></textarea>',
            "js": """async function add() {
  const record = { note: document.getElementById("record").value };
  await fetch("/api/records", { method: "POST", body: JSON.stringify(record) });
}
""",
        },
        "js",
        '{ note: document.getElementById("record").value }',
        'JSON.parse(document.getElementById("record").value)',
        "raw JSON",
    ),
)
def test_a_record_typed_as_raw_json(twins):
    assert_told_apart(twins, "forms")


@each(
    "fields",
    the_button_does_the_work=edited(IDLE, FORM, 'type="submit"', "onClick={() => axios.post(API_URL, book)}"),
    a_button_of_the_page_does_it=edited(
        edited(PAGE, "js", STORE, ""), "html", "<button", '<button onclick="book()"'
    )
    | {"js": PAGE["js"].replace(STORE, "") + f"function book() {{{STORE}}}"},
    a_listener_does_it=edited(PAGE, "html", "<form", '<form onsubmit="return false"'),
    live_search=edited(IDLE, FORM, '<button type="submit">Save</button>', ""),
    handler_from_the_caller=edited(VITE, FORM, SAVE, "window.onSave(book);"),
    shows_a_result=edited(VITE, FORM, SAVE, "alert(`That takes ${book.pages / 30} hours`);"),
    the_browser_sends_it=edited(
        PAGE, "js", f"  event.preventDefault();\n{STORE}", '  console.log("sent");\n'
    ),
    base_ends_in_a_slash=SLASHED,
    base_reassigned={"js": 'var base = "/api";\nbase += "/";\nfetch(base + "books");\n'},
    base_unknown=edited(SLASHED, FORM, '"http://localhost:8000/"', "import.meta.env.VITE_API"),
    one_field_of_json=editor("textarea", "JSON.stringify({ title: 'Emma', extra: JSON.parse(text) })"),
    plain_text_body=editor("textarea", "text"),
)
def test_forms_that_work(fields):
    assert_quiet(fields)


ZOD = edited(EXPRESS, "package.json", '"cors"', '"zod": "*", "cors"') | {
    "server/schema.js": 'const { z } = require("zod");\nexports.task = z.object({ hours: z.number() });\n',
    "public/new.html": '<input name="hours" type="number">\n',
}
TABLE = {
    "models.py": "from sqlalchemy import Column, Float, String\n\n"
    "class Dish:\n    name = Column(String)\n    price = Column(Float)\n",
    "templates/dish.html": '<input name="name">\n<input name="price" type="number">\n',
}


@each(
    "twins",
    number=swapped(LIBRARY, FORM, '"pages" type="number"', '"pages" type="text"', 'type="number"'),
    date=swapped(LIBRARY, FORM, '"published" type="date"', '"published"', 'type="date"'),
    boolean=swapped(LIBRARY, FORM, '"signed" type="checkbox"', '"signed" type="text"', 'type="checkbox"'),
    by_its_value=swapped(
        LIBRARY, FORM, 'name="pages" type="number"', "value={book.pages}", "pages is a number"
    ),
    schema_changed=Twins(
        LIBRARY, edited(LIBRARY, "backend/models.py", "title: str", "title: int"), FORM, "title", "number"
    ),
    zod=swapped(ZOD, "public/new.html", 'type="number"', 'type="text"', "hours is a number"),
    sqlalchemy=swapped(TABLE, "templates/dish.html", 'type="number"', 'type="text"', "price is a number"),
)
def test_a_text_input_for_another_type(twins):
    assert_told_apart(twins, "form-types", "warning")


AS_TEXT = edited(LIBRARY, FORM, 'type="number"', 'type="text"')


@each(
    "fields",
    no_schema=edited(VITE, FORM, 'type="number"', 'type="text"'),
    numeric_keyboard=edited(LIBRARY, FORM, 'type="number"', 'inputMode="numeric"'),
    schemas_disagree=AS_TEXT
    | {"backend/old.py": FASTAPI["backend/models.py"].replace("pages: int", "pages: str")},
)
def test_a_text_input_that_may_be_right(fields):
    assert_quiet(fields)
