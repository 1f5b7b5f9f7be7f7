import pytest

from refine_replay.checks.rules import judge
from tests.checks.breaking import PAGE_APP, PYTHON_APP, REACT_APP, checks_of, new_blockers, replaced, without

IN_USE, UNDEFINED = ["removed-in-use"], ["undefined-name"]
DESCRIBE = "function describe(loan) {\n  return `${loan.name}, lent on ${loan.day}`;\n}\n"
LEND = PAGE_APP["js"][PAGE_APP["js"].index("function lendSeed") :].partition("\n\n")[0]
LOANS = '<ul id="loans"></ul>'


def with_script(code, app=PAGE_APP):
    return {**app, "js": f"{app['js']}{code}\n"}


def with_markup(markup, app=PAGE_APP):
    return replaced(app, "html", "</main>", f"{markup}\n</main>")


def one_page(app):
    body = f"<style>\n{app['css']}</style>\n{app['html']}<script>\n{app['js']}</script>"
    return {"index.html": f"<!doctype html>\n<html>\n<body>\n{body}\n</body>\n</html>\n"}


def site(app):
    page = f'<!doctype html>\n<html>\n<body>\n{app["html"]}<script src="app.js"></script>\n</body>\n</html>\n'
    return {"index.html": page, "app.js": app["js"]}


layouts = pytest.mark.parametrize("laid_out", [dict, one_page, site])

REMOVALS = {
    "a function": ("js", DESCRIBE, ""),
    "a function, by comment": ("js", DESCRIBE, f"/*\n{DESCRIBE}*/\n"),
    "a function, by line comments": ("js", DESCRIBE, "".join(f"// {one}\n" for one in DESCRIBE.splitlines())),
    "an inline handler's function": ("js", LEND, ""),
    "an element": ("html", LOANS, ""),
    "an element, by comment": ("html", LOANS, f"<!-- {LOANS} -->"),
}


@layouts
@pytest.mark.parametrize("removal", REMOVALS)
def test_removing_what_is_still_used_destroys(laid_out, removal):
    parent, output = laid_out(PAGE_APP), laid_out(replaced(PAGE_APP, *REMOVALS[removal]))
    assert checks_of(parent, output) == IN_USE
    assert judge(parent, output).verdict == "destroyed"


@layouts
@pytest.mark.parametrize(
    ("field", "old"), [("js", "function describe"), ("js", "function lendSeed"), ("html", '"seed-name')]
)
def test_a_new_name_that_its_users_do_not_know_breaks(laid_out, field, old):
    parent, output = (
        laid_out(PAGE_APP),
        laid_out(replaced(PAGE_APP, field, old, f"{old}2")),
    )
    assert checks_of(parent, output) == IN_USE
    assert judge(parent, output).verdict == "broken"


@layouts
def test_a_constant_of_one_line_breaks_and_is_no_loss(laid_out):
    parent, output = laid_out(PAGE_APP), laid_out(replaced(PAGE_APP, "js", "const LIMIT = 5;\n", ""))
    assert (checks_of(parent, output), judge(parent, output).verdict) == (IN_USE, "broken")


HARMLESS = {
    "an element that nothing looks up": replaced(PAGE_APP, "html", ' id="hint"', ""),
    "a function with its call": replaced(
        replaced(PAGE_APP, "js", DESCRIBE, ""), "js", "describe(loan)", "loan"
    ),
    "a new name everywhere": replaced(PAGE_APP, "js", "describe", "describeLoan"),
    "a new id everywhere": replaced(
        replaced(PAGE_APP, "js", '"loans"', '"lent"'), "html", '"loans"', '"lent"'
    ),
    "a function as an arrow": replaced(
        PAGE_APP, "js", "function describe(loan)", "const describe = (loan) =>"
    ),
    "a function on window": replaced(PAGE_APP, "js", "function lendSeed()", "window.lendSeed = function ()"),
    "a function in the page": with_markup(
        f"<script>\n{DESCRIBE}</script>", replaced(PAGE_APP, "js", DESCRIBE, "")
    ),
    "an id without quotes": replaced(PAGE_APP, "html", 'id="loans"', "id=loans"),
    "an element that the script writes": with_script(
        f"document.body.innerHTML += '{LOANS}';", replaced(PAGE_APP, "html", LOANS, "")
    ),
    "an element that the script names": with_script(
        'document.createElement("ul").id = "loans";', replaced(PAGE_APP, "html", LOANS, "")
    ),
}


@layouts
@pytest.mark.parametrize("edit", HARMLESS)
def test_removing_renaming_or_moving_with_care_passes(laid_out, edit):
    assert new_blockers(laid_out(PAGE_APP), laid_out(HARMLESS[edit])) == []


@pytest.mark.parametrize(
    ("lookup", "expected"),
    [
        ('document.querySelector("#hint").remove();', IN_USE),
        ("document.querySelector('#hint b').remove();", IN_USE),
        ("const hint = document.getElementById('hint');\nhint.hidden = true;", IN_USE),
        ('const byId = (id) => document.getElementById(id);\nbyId("hint").hidden = true;', IN_USE),
        ('const $ = (query) => document.querySelector(query);\n$("#hint").hidden = true;', IN_USE),
        ('function el(id) {\n  return document.getElementById(id);\n}\nel("hint").hidden = true;', IN_USE),
        ('$("#hint").hide();', []),
        ('document.getElementById("hint")?.remove();', []),
        ('const hint = document.getElementById("hint");\nif (hint) hint.remove();', []),
        ('// document.getElementById("hint").remove();', []),
    ],
)
def test_a_lookup_of_a_removed_element_counts_unless_it_copes(lookup, expected):
    parent = with_script(lookup)
    assert checks_of(parent, replaced(parent, "html", ' id="hint"', "")) == expected


def test_the_finding_stands_at_the_use_and_names_what_is_gone():
    (found,) = new_blockers(PAGE_APP, replaced(PAGE_APP, *REMOVALS["an inline handler's function"]))
    assert (found.field, found.line) == ("html", 4)
    assert "`lendSeed`" in found.message


@layouts
@pytest.mark.parametrize(
    "output",
    [
        with_script("returnSeed();"),
        with_script("returnSeed (1);"),
        with_script("const shelf = new Shelf();"),
        with_script("const text = `${returnSeed()} left`;"),
        with_script('document.addEventListener("click", returnSeed);'),
        with_script("setInterval(returnSeed, 500);"),
        with_script("window.onload = returnSeed;"),
        with_script("// function returnSeed() {}\nreturnSeed();"),
        with_script("const tools = { returnSeed() {} };\nreturnSeed();"),
        with_script('document.body.innerHTML += `<a onclick="returnSeed(${LIMIT})">Return</a>`;'),
        with_markup('<a onclick="returnSeed()">Return</a>'),
        with_markup('<a onClick="returnSeed()">Return</a>'),
        with_markup('<a href="javascript:returnSeed()">Return</a>'),
        with_markup("<a\n\tonclick='return returnSeed(this)'>Return</a>"),
    ],
)
def test_a_new_call_to_what_is_defined_nowhere_breaks(laid_out, output):
    assert checks_of(laid_out(PAGE_APP), laid_out(output)) == UNDEFINED
    assert judge(laid_out(PAGE_APP), laid_out(output)).verdict == "broken"


@layouts
@pytest.mark.parametrize(
    "output",
    [
        with_script("returnSeed();\nfunction returnSeed() {}"),
        with_script(
            "fetch('/x').then(() => requestAnimationFrame(drawLoans), new IntersectionObserver(alert));"
        ),
        with_script("platform.user.getCurrent(drawLoans);"),
        with_script("function twice(action, { after }) {\n  action();\n  after();\n}"),
        with_script("const { open: unlock, ...rest } = window;\nunlock();"),
        with_script("for (const step of [drawLoans]) step();"),
        with_script("let a = 1,\n  later = () => a;\nlater();"),
        with_script("class Shelf {\n  tidy() {}\n  static of(x) {}\n  get size() {}\n}\nnew Shelf().tidy();"),
        with_script('if (typeof returnSeed === "function") returnSeed();'),
        with_script("// returnSeed();\nconst note = 'returnSeed()' + `rgba(0, 0, 0)` + /seed(s)/.source;"),
        with_script("new Promise((done) => setTimeout(done, 9));"),
        with_markup("<p>Call returnSeed() when you are done.</p>"),
        with_markup('<!-- <a onclick="returnSeed()">Return</a> -->'),
        with_markup("""<a onclick="if (confirm('Sure (really)?')) this.remove(); drawLoans()">Return</a>"""),
        with_markup("""<a onclick="drawLoans()" style="color: rgb(0, 0, 0)">Return (all)</a>"""),
        with_markup("""<a onclick="remove(); getElementById('loans').focus()">Return</a>"""),
        with_markup('<script src="https://example.com/confetti.js"></script>', with_script("confetti();")),
    ],
)
def test_a_new_call_to_what_is_or_may_be_defined_passes(laid_out, output):
    assert new_blockers(laid_out(PAGE_APP), laid_out(output)) == []


@pytest.mark.parametrize(("call", "expected"), [("window.greet();", IN_USE), ("window.greet?.();", [])])
def test_a_call_through_window(call, expected):
    output = with_script(call)
    assert checks_of(with_script("function greet() {}", output), output) == expected


@pytest.mark.parametrize(("other", "expected"), [("look.css", UNDEFINED), ("page.php", [])])
def test_a_script_that_no_page_loads_is_judged_only_if_nothing_else_can(other, expected):
    parent = {"app.js": PAGE_APP["js"], other: ""}
    assert checks_of(parent, replaced(parent, "app.js", "  drawLoans();", "  draw();")) == expected


@layouts
def test_an_emptied_script_leaves_its_handlers_dangling(laid_out):
    assert checks_of(laid_out(PAGE_APP), laid_out({**PAGE_APP, "js": ""})) == IN_USE


def test_a_helper_with_a_library_s_name_is_missed_unless_the_library_arrives():
    output = with_script('$("#hint").hidden = true;')
    parent = with_script("const $ = (query) => document.querySelector(query);", output)
    assert checks_of(parent, output) == IN_USE
    assert (
        checks_of(parent, with_markup('<script src="https://example.com/jquery.js"></script>', output)) == []
    )


def test_a_platform_function_that_the_anchor_called_is_not_blamed():
    parent = with_script("showPlatformMenu();")
    judgement = judge(parent, with_script("showPlatformMenu(2);", parent))
    assert judgement.verdict == "ok"
    assert [(found.check, found.inherited) for found in judgement.findings] == [("undefined-name", True)]


def test_a_page_needs_the_script_that_defines_its_handlers():
    parent = site(PAGE_APP)
    assert checks_of(parent, without(parent, "app.js")) == IN_USE
    assert (
        checks_of(parent, replaced(parent, "index.html", '<script src="app.js"></script>', "")) == UNDEFINED
    )


def test_a_script_lifted_out_of_its_page_passes():
    assert new_blockers(one_page(PAGE_APP), site(PAGE_APP)) == []


def test_pages_do_not_share_their_globals():
    parent = {**one_page(PAGE_APP), "about.html": "<!doctype html>\n<p>About</p>\n"}
    assert checks_of(parent, replaced(parent, "about.html", "<p>", '<p onclick="lendSeed()">')) == UNDEFINED


TOGGLE = "  const toggle = () => {\n    setOpen(!isOpen);\n  };\n"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (TOGGLE, "", IN_USE),
        ('import { useState } from "react";\n', "", UNDEFINED),
        ("  countSeeds,\n", "", UNDEFINED),
        ("  const [isOpen, setOpen] = useState(false);\n", "", UNDEFINED),
        ("<h1>", "<h1><Sprout />", UNDEFINED),
        ("<h1>", "<h1 onClick={water}>", UNDEFINED),
        ("useState(false)", "React.useState(false)", UNDEFINED),
        ("useState(false)", "useToggle<boolean>(false)", UNDEFINED),
        ("<h1>", "<h1 onClick={toggle}>", []),
        ("<h1>", "<h1>Packets (all) or packet(s): ", []),
        ("useState(false)", "useState<Partial<Seed> | boolean>(false)", []),
        ("const toggle = () => {", "function toggle() {", []),
    ],
)
def test_names_in_a_component(old, new, expected):
    assert checks_of(REACT_APP, replaced(REACT_APP, "src/App.tsx", old, new)) == expected


def test_a_computed_local_is_code_too():
    total = "  const total = useMemo(() => {\n    return countSeeds(seeds);\n  }, [seeds]);\n"
    output = replaced(REACT_APP, "src/App.tsx", "{countSeeds(seeds)}", "{total}")
    assert checks_of(replaced(output, "src/App.tsx", TOGGLE, total + TOGGLE), output) == IN_USE


def test_a_global_that_the_project_declares_is_defined():
    output = replaced(REACT_APP, "src/App.tsx", "setOpen(!isOpen)", "track(isOpen)")
    assert checks_of(REACT_APP, output) == UNDEFINED
    assert checks_of(REACT_APP, {**output, "src/env.d.ts": "declare function track(x: unknown): void;"}) == []


def test_a_test_file_may_use_its_runner_s_globals():
    assert checks_of(REACT_APP, {**REACT_APP, "src/seeds.test.ts": "it('counts', () => expect(1));\n"}) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def headline(", "def title(", IN_USE),
        ("import json\n", "", UNDEFINED),
        ("json.dumps", "as_text", UNDEFINED),
        ("json.dumps", "repr", []),
        ("headline", "title", []),
        ("import json\n", "from json import *\n", []),
        ("def report(seeds):", "def report(seeds: 'Seeds') -> Report:", []),
    ],
)
def test_names_in_python(old, new, expected):
    assert checks_of(PYTHON_APP, replaced(PYTHON_APP, "main.py", old, new)) == expected


def test_a_python_function_that_moved_without_an_import_is_not_lost():
    output = replaced(PYTHON_APP, "main.py", "def headline(", "def title(")
    assert checks_of(PYTHON_APP, {**output, "words.py": "def headline(seeds):\n    return ''\n"}) == UNDEFINED
