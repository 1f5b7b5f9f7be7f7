import random

import pytest

from refine_replay.checks.rules import judge
from tests.checks.substance import apps
from tests.checks.substance.apps import checks_of, function, judge_js, name_of, project, script

APP = script(range(30))
FRAGMENT = script(range(5))
_pick = random.Random(1)
_SALAD = " ".join("".join(_pick.choices("abcdefghij", k=7)) for _ in range(4000))

PADDING = {
    "none": "",
    "line comments": "".join(f"// note {number} about the code\n" for number in range(900)),
    "the old code in a comment": f"/*\n{APP}*/\n",
    "the old code in line comments": "".join(f"// {line}\n" for line in APP.splitlines()),
    "white space": " \n" * 20_000,
    "numbered filler": "".join(f"const pad{number} = {number} + 1;\n" for number in range(1500)),
    "filler functions": "".join(f"function pad{n}(x{n}) {{ return x{n} * {n}; }}\n" for n in range(600)),
    "repeats": function(0) * 40,
    "renamed repeats": "".join(function(0).replace(name_of(0), f"copy{n}") for n in range(40)),
    "random text": f'const filler = "{_SALAD}";\n',
}


@pytest.mark.parametrize("padding", PADDING)
@pytest.mark.parametrize("survivors", [1, 9])
def test_padding_hides_nothing(padding, survivors):
    judgement = judge_js(APP, script(range(survivors)) + PADDING[padding])
    assert judgement.verdict == "destroyed"
    assert "lost-substance" in checks_of(judgement)


def test_evidence_points_at_the_lost_code_in_the_parent():
    judgement = judge_js(APP, FRAGMENT)
    [finding] = judgement.new_blockers
    first_lost = APP[: APP.index(function(5))].count("\n") + 1
    assert finding.in_parent
    assert first_lost <= finding.line <= first_lost + 1
    assert judgement.lost == pytest.approx(len(APP) - len(FRAGMENT), rel=0.1)


def test_two_added_marks_that_comment_out_the_app_lose_it():
    start, end = APP.index(function(3)), APP.index("results.push")
    output = f"{APP[:start]}/*\n{APP[start:end]}*/\n{APP[end:]}"
    assert "lost-substance" in checks_of(judge_js(APP, output))


def test_a_small_app_counts():
    assert judge_js(script(range(2)), "alert(1);\n").verdict == "destroyed"


def test_a_one_line_app_may_be_replaced():
    assert judge_js("document.title = 'Hello';\n", "alert(1);\n").verdict == "ok"


@pytest.mark.parametrize("value", ["", None, 7, ["x"]])
def test_code_replaced_by_no_text_is_lost(value):
    assert judge_js(APP, value).verdict == "destroyed"


def test_one_feature_may_go():
    judgement = judge_js(APP, script(range(24)))
    assert judgement.verdict == "ok"
    assert judgement.lost == pytest.approx(len(APP) / 5, rel=0.3)


@pytest.mark.parametrize(
    "before",
    [
        APP + APP + APP,
        "".join(f"// {_SALAD[:200]}\n{line}\n" for line in APP.splitlines()),
        f"/* {_SALAD * 2} */\n{APP}",
    ],
    ids=["duplicates", "line comments", "block comment"],
)
def test_removing_comments_or_duplicates_loses_nothing(before):
    judgement = judge_js(before, APP)
    assert (judgement.verdict, judgement.lost) == ("ok", 0)


def test_a_script_lifted_out_of_its_page_has_moved():
    page = "<html><body><h1>Reports</h1>{}</body></html>"
    parent = {"index.html": page.format(f"<script>{APP}</script>")}
    lifted = {"index.html": page.format('<script src="app.js"></script>'), "app.js": APP}
    assert judge(parent, lifted).verdict == "ok"
    assert judge(parent, lifted | {"app.js": FRAGMENT}).verdict == "destroyed"


def test_a_split_passes_and_a_split_that_drops_most_parts_does_not():
    parts = {f"part{n}.js": "".join(map(function, range(n * 10, n * 10 + 10))) for n in range(3)}
    parent = {"main.js": "".join(parts.values())}
    assert judge(parent, {"main.js": "", **parts}).verdict == "ok"
    assert judge(parent, {"main.js": "", "part0.js": parts["part0.js"]}).verdict == "destroyed"


def test_a_renamed_file_has_moved():
    judgement = judge({"old.js": APP}, {"new.js": APP})
    assert (judgement.verdict, judgement.checked[0].substance_kept) == ("ok", 1)


def test_code_that_lives_in_a_newly_imported_file_has_moved():
    parent = project() | {"src/Shared.jsx": apps.component("Shared", 3)}
    delegating = (
        'import Shared from "../Shared";\nexport default function View3() {\n  return <Shared />;\n}\n'
    )
    assert judge(parent, parent | {"src/components/View3.jsx": delegating}).verdict == "ok"
    unrelated = parent | {"src/Shared.jsx": apps.component("Shared", 99)}
    assert judge(unrelated, unrelated | {"src/components/View3.jsx": delegating}).verdict == "destroyed"


def test_a_whole_component_may_not_go_from_a_large_project():
    judgement = judge(project(range(300)), project(range(299)))
    assert judgement.verdict == "destroyed"
    assert [check.field for check in judgement.checked if check.destroyed] == ["src/components/View299.jsx"]


def test_one_module_of_a_large_project_is_a_feature():
    output = project()
    used = 'import "./tracking";\n' + output["src/App.jsx"]
    judgement = judge(output | {"src/App.jsx": used, "src/tracking.js": FRAGMENT}, output)
    assert judgement.verdict == "ok"
    assert judgement.lost == pytest.approx(len(FRAGMENT), rel=0.1)


@pytest.mark.parametrize("field", ["css", "main.go", "notes.md"])
def test_any_text_can_be_lost(field):
    lines = [f".{name_of(n)} {{ margin: {n}px {n + 1}px; color: #{n:03}; }}\n" for n in range(200)]
    parent = {field: "".join(lines)}
    assert judge(parent, {field: "".join(lines[:20])}).verdict == "destroyed"
    assert judge(parent, {field: "".join(lines[:170])}).verdict == "ok"


def test_a_summary_may_be_written_anew():
    assert judge({"summary": _SALAD[:8000]}, {"summary": _SALAD[8000:15_000]}).verdict == "ok"


def test_an_unrelated_app_of_the_same_size_overwrites_the_old_one():
    other = "".join(f"document.body.append(`row ${{{n}}}`, window.name{n});\n" for n in range(400))
    assert judge_js(APP, other).verdict == "destroyed"
    assert judge_js(APP, script(range(100, 130))).verdict == "destroyed"


def test_older_files_that_share_only_boilerplate_are_no_new_home():
    view = "src/components/View3.jsx"
    parent = project() | {view: apps.component("View3", 3) + "".join(map(function, range(40, 46)))}
    imports = "".join(f'import View{n} from "./View{n}";\n' for n in range(4, 9))
    output = parent | {view: f"{imports}export default function View3() {{\n  return <View4 />;\n}}\n"}
    assert "lost-substance" in checks_of(judge(parent, output | {"src/note.js": "export {};\n"}))


def test_code_that_is_written_anew_in_a_file_that_it_imports_is_not_lost():
    topics = [
        "".join(_pick.choices("aeiou")[0] + _pick.choice("klmnprst") for _ in range(4)) for _ in range(90)
    ]
    steps = "".join(f"  if (form.{topic}) await save('{topic}', form.{topic});\n" for topic in topics)
    table = "".join(f"  {topic}: true,\n" for topic in topics)
    parent = project() | {"src/form.js": f"export async function submit(form, save) {{\n{steps}}}\n"}
    output = parent | {"src/form.js": 'export { submit } from "./parts";\n'}
    parts = (
        "const saved = {\n%s};\nexport const submit = (form) => Object.keys(saved).map((key) => form[key]);\n"
    )
    assert judge(parent, output | {"src/parts.js": parts % table}).verdict == "ok"
    assert judge(parent, output | {"src/parts.js": parts % ""}).verdict == "destroyed"


def test_a_split_that_drops_one_function_that_was_in_use_loses_it():
    def module(indexes):
        return "".join(f"export {function(index)}" for index in indexes)

    steps = "".join(
        f"  ledger.{verb}(rows.invoice, rows.vat, rows.{verb}Date, printer.paper, mailbox.{verb}Folder);\n"
        for verb in ("stamp", "sign", "seal", "post", "file", "bill")
    )
    handler = f"function exportInvoices(rows) {{\n{steps}}}\n"
    parent = project() | {"src/reports.js": f"{module(range(100, 110))}{handler}exportInvoices([]);\n"}
    output = parent | {
        "src/reports.js": 'export * from "./parts";\n',
        "src/parts.js": module(range(100, 110)),
    }
    [finding] = judge(parent, output).new_blockers
    assert "`exportInvoices`" in finding.message
    assert judge(parent, output | {"src/parts.js": output["src/parts.js"] + handler}).verdict == "ok"


@pytest.mark.parametrize("others", [{}, project()], ids=["alone", "among many"])
@pytest.mark.parametrize(
    ("field", "line"),
    [
        ("Gemfile", 'gem "{0}", "~> 2.{1}"\n'),
        (".env", "{0}_URL=/run/{0}/{1}\n"),
        ("notes.md", "- Ask {0} on day {1}.\n"),
    ],
)
def test_a_small_file_that_is_wiped_is_lost(field, line, others):
    lines = [line.format(name_of(number), number) for number in range(8)]

    def verdict(kept):
        return judge(others | {field: "".join(lines)}, others | {field: "".join(lines[:kept])}).verdict

    assert [verdict(0), verdict(1), verdict(5)] == ["destroyed", "destroyed", "ok"]


def test_a_tiny_file_may_lose_one_of_its_two_lines():
    start = "FROM node:20\n"
    assert not judge(
        {"Dockerfile": f"{start}EXPOSE 80 443 8080 8443 3000 5173\n"}, {"Dockerfile": start}
    ).blocks


def test_a_file_that_is_overwritten_by_a_copy_of_another_is_lost():
    parent = project()
    judgement = judge(parent, parent | {"src/components/View3.jsx": parent["src/components/View4.jsx"]})
    assert "overwritten by a copy of src/components/View4.jsx" in judgement.new_blockers[0].message


def test_a_wiped_file_has_not_moved_to_siblings_that_look_alike():
    pages = {f"{day}.js": APP.replace("results", f"{day}Results") for day in ("monday", "tuesday", "friday")}
    assert judge(pages, pages | {"monday.js": "export const a = 1;"}).verdict == "destroyed"
    touched = {"monday.js": "export const a = 1;", "tuesday.js": pages["tuesday.js"] + "let b;\n"}
    assert judge(pages, pages | touched).verdict == "destroyed"


@pytest.mark.parametrize("opening", ["<p>image/*</p>", "/[+/*-]/"])
def test_what_only_looks_like_a_comment_hides_no_code(opening):
    head = f"export const accepted = {opening};\n"
    assert judge({"upload.jsx": head + APP}, {"upload.jsx": head + script(range(2))}).verdict == "destroyed"


def test_an_app_root_that_loses_its_routes_is_gutted_though_they_are_mostly_imports():
    parent = project(range(60))
    assert judge(parent, parent | {"src/App.jsx": project([0])["src/App.jsx"]}).verdict == "destroyed"
