import pytest

from refine_replay.checks.rules import judge
from tests.checks.substance.apps import body_of, checks_of, function, judge_js, name_of, python_module, script

APP = script(range(30))
SHAPES = {
    "a.js": "function NAME(input) {\nBODY}\n",
    "arrow.js": "const NAME = (input) => {\nBODY};\n",
    "class.js": "class Holder_NAME {\n  NAME(input) {\nBODY  }\n}\n",
    "object.js": "const holder_NAME = {\n  NAME(input) {\nBODY  },\n};\n",
    "listener.js": 'document.addEventListener("NAME", (input) => {\nBODY});\n',
    "wrapped.js": "(function () {\n  function NAME(input) {\nBODY  }\n})();\n",
    "typed.ts": "export async function NAME(input: any): Promise<unknown> {\nBODY}\n",
    "hook.tsx": "export const NAME = React.useCallback((input: any) => {\nBODY}, []);\n",
    "page.html": "<p>Hi</p>\n<script>\nfunction NAME(input) {\nBODY}\n</script>\n",
}


@pytest.mark.parametrize("field", SHAPES)
def test_one_emptied_body_among_many_is_caught_in_every_shape(field):
    def version(replaced):
        bodies = {index: body_of(index) for index in range(20)} | replaced
        parts = [
            SHAPES[field].replace("NAME", name_of(index)).replace("BODY", body)
            for index, body in bodies.items()
        ]
        return {field: "".join(parts)}

    [finding] = judge(version({}), version({7: ""})).new_blockers
    assert finding.check == "hollowed-body"
    assert name_of(7) in finding.message
    assert name_of(7) in version({})[field].split("\n")[finding.line - 1]
    assert not judge(version({}), version({7: body_of(99)})).blocks


@pytest.mark.parametrize(
    "stub",
    [
        "  // TODO\n",
        "  return null;\n",
        "  return { ok: true, rows: [] };\n",
        '  console.log("called", input);\n',
        '  throw new Error("Not implemented");\n',
        "  return <div>Coming soon</div>;\n",
        "  // filler\n" * 200,
    ],
)
def test_stubs(stub):
    assert checks_of(judge_js(APP, script(range(30), {3: stub}))) == {"hollowed-body"}


@pytest.mark.parametrize(
    "body",
    ["  return input.rows.length;\n", f"  return {name_of(4)}(input);\n", "  input.printReport(state);\n"],
)
def test_a_body_may_become_short_if_it_still_does_something(body):
    assert judge_js(APP, script(range(30), {3: body})).verdict == "ok"


def test_many_bodies_cut_down_to_their_first_line_are_hollow():
    bodies = {index: body_of(index).split("\n")[0] + "\n" for index in range(17)}
    assert "hollowed-body" in checks_of(judge_js(APP, script(range(30), bodies)))


def test_a_body_that_moved_is_not_hollow():
    moved = script(range(30), {3: ""}) + function(50, body_of(3))
    assert judge_js(APP, moved).verdict == "ok"


def test_bodies_that_were_copies_of_each_other_are_still_hollowed():
    same = dict.fromkeys(range(10), body_of(0))
    emptied = same | dict.fromkeys(range(1, 10), "")
    assert "hollowed-body" in checks_of(judge_js(script(range(10), same), script(range(10), emptied)))


@pytest.mark.parametrize(
    "stub", ["pass", "...", '"""Adds up the rows."""', "raise NotImplementedError", "return None"]
)
def test_python_methods(stub):
    parent = {"reports.py": python_module(range(20))}
    hollow = judge(parent, {"reports.py": python_module(range(20), {4: f"        {stub}\n"})})
    assert hollow.verdict == "destroyed"
    shorter = python_module(range(20), {4: "        return len(rows)\n"})
    assert judge(parent, {"reports.py": shorter}).verdict == "ok"


@pytest.mark.parametrize(
    ("field", "shape"),
    [
        ("css", ".NAME {\nBODY}\n"),
        ("html", "<style>\n.NAME {\nBODY}\n</style>\n"),
        ("html", '<section id="NAME">\nBODY</section>\n'),
    ],
)
def test_emptied_rules_and_sections(field, shape):
    def version(emptied):
        bodies = ["".join(f"  --size-{n}: {n}{index}px;\n" for n in range(8)) for index in range(20)]
        bodies[:emptied] = [""] * emptied
        return {
            field: "".join(
                shape.replace("NAME", name_of(n)).replace("BODY", body) for n, body in enumerate(bodies)
            )
        }

    assert "hollowed-body" in checks_of(judge(version(0), version(11)))
    assert judge(version(0), version(1)).verdict == "ok"


FIELDS = "".join(f'<input name="{name}" required />\n' for name in ("email", "password", "city", "street"))
INTRO = "<h1>Sign in to your account</h1>\n<p>No account yet? Ask the front desk for one of your own.</p>\n"
RULE = "display: flex; flex-wrap: wrap; gap: 1ex; list-style: none; place-content: center;"


@pytest.mark.parametrize("field", ["Login.svelte", "login.html"])
@pytest.mark.parametrize(
    ("shape", "body"), [("<form>\nBODY</form>\n", FIELDS), ("<style>\nul {BODY}\n</style>\n", RULE)]
)
def test_one_emptied_section_or_rule_counts_if_it_was_much_of_its_file(field, shape, body):
    def verdict(rest):
        return judge(*({field: rest + shape.replace("BODY", one)} for one in (body, ""))).verdict

    assert verdict(INTRO) == "destroyed"
    assert verdict(INTRO + "".join(f"<p>Branch {number} opens at nine</p>\n" for number in range(20))) == "ok"
