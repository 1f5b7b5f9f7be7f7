import pytest

from refine_replay.checks.rules import judge
from tests.checks.breaking import PYTHON_APP, checks_of, new_blockers, replaced

IN_USE, UNDEFINED = ["removed-in-use"], ["undefined-name"]
NOTE = "  note(line) {\n    this.lines.push(line);\n  }\n"
LEND = "  lend(seed) {\n    this.note(`lent ${seed}`);\n  }\n"
LEDGER = {
    "js": f"""\
class Ledger {{
  constructor() {{
    this.lines = [];
  }}

{LEND}
{NOTE}}}

const Store = {{
  save(book) {{
    localStorage.setItem("ledger", book.lines.join());
  }},
  clear: () => localStorage.clear(),
}};

const ledger = new Ledger();
ledger.lend("kale");
Store.save(ledger);
"""
}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (NOTE, "", IN_USE),
        (LEND, "", IN_USE),
        ("  note(line)", "  write(line)", IN_USE),
        ("  save(book)", "  keep(book)", IN_USE),
        ("this.lines = [];", "this.lines = this.load();", UNDEFINED),
        ('ledger.lend("kale")', 'ledger.borrow("kale")', UNDEFINED),
        ("Store.save(ledger)", "Store.keep(ledger)", UNDEFINED),
        ("note(", "write(", []),
        ("  clear: () => localStorage.clear(),\n", "", []),
        ("  note(line) {", "  note = (line) => {", []),
        (f"{NOTE}}}", "}\nLedger.prototype.note = function (line) {};", []),
        (f"{NOTE}}}", "}\nObject.assign(Ledger.prototype, notes);", []),
        ("this.lines = [];", "this.lines = [];\n    this.load = () => 1;\n    this.load();", []),
        ("this.lines = [];", "this.lines = [this.toString(), this.load?.()];", []),
        (
            "this.lines = [];",
            "this.lines = [];\n    document.body.onclick = function () { this.remove(); };",
            [],
        ),
        ("Store.save(ledger);", "Store.save(ledger);\n[[]].forEach((ledger) => ledger.sort());", []),
        ("  clear:", "  show() { this.scrollTo(); },\n  ...window.extras,\n  clear:", []),
    ],
)
def test_methods_of_classes_and_objects(old, new, expected):
    assert checks_of(LEDGER, replaced(LEDGER, "js", old, new)) == expected


def test_a_removed_method_destroys_and_is_reported_at_its_call():
    output = replaced(LEDGER, "js", NOTE, "")
    (found,) = new_blockers(LEDGER, output)
    assert (found.line, judge(LEDGER, output).verdict) == (7, "destroyed")
    assert "`Ledger.note`" in found.message


def test_a_base_class_may_have_the_method():
    parent = replaced(LEDGER, "js", "class Ledger", "class Ledger extends HTMLElement")
    assert checks_of(parent, replaced(parent, "js", "this.lines = [];", "this.attachShadow();")) == []


def test_an_inline_handler_needs_its_method():
    parent = {**LEDGER, "html": '<button onclick="Store.clear()">Clear</button>'}
    assert checks_of(parent, replaced(parent, "js", "  clear: () => localStorage.clear(),\n", "")) == IN_USE


def test_a_method_that_the_anchor_already_lacked_is_not_blamed():
    parent = replaced(LEDGER, "js", NOTE, "")
    assert checks_of(parent, replaced(parent, "js", "lent ${seed}", "gave ${seed}")) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def note(", "def write(", IN_USE),
        ("self.lines = []", "self.lines = self.load()", UNDEFINED),
        ("note(", "write(", []),
        ("self.lines = []", "self.load = list\n        self.lines = self.load()", []),
        ("def note(", "def __getattr__(", []),
        (
            "class Ledger:\n    def __init__(self):",
            "class Ledger(dict):\n    def f(self):\n        self.keys()",
            [],
        ),
    ],
)
def test_methods_in_python(old, new, expected):
    assert checks_of(PYTHON_APP, replaced(PYTHON_APP, "library/loans.py", old, new)) == expected


def test_a_mixin_may_call_what_its_users_define():
    mixin = "class Noting:\n    def lend(self):\n        self.note(1)\n"
    assert checks_of(PYTHON_APP, {**PYTHON_APP, "library/noting.py": mixin}) == []


SHARED = {
    "src/ledger.js": LEDGER["js"]
    .replace("const ledger", "export const ledger")
    .replace('ledger.lend("kale");', ""),
    "src/main.js": 'import { ledger } from "./ledger.js";\n\nledger.lend("kale");\n',
}


def test_a_method_that_another_file_calls():
    (found,) = new_blockers(SHARED, replaced(SHARED, "src/ledger.js", LEND, ""))
    assert (found.check, found.field, found.line) == ("removed-in-use", "src/main.js", 3)


def test_a_method_may_move_to_a_base_class():
    output = replaced(SHARED, "src/ledger.js", NOTE, "")
    output = replaced(
        output, "src/ledger.js", "class Ledger", 'import B from "./b.js";\nclass Ledger extends B'
    )
    assert new_blockers(SHARED, {**output, "src/b.js": f"export default class B {{\n{NOTE}}}\n"}) == []
