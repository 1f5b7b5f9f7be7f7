from refine_replay.checks.rules import judge
from tests.checks.substance.apps import component, function, judge_js, name_of, project, script

LIVE = script(range(5))
WITH_DEAD = script(range(5), unused=range(5, 20))


def test_dead_code_may_go_however_much_it_is():
    judgement = judge_js(WITH_DEAD, LIVE)
    assert judgement.verdict == "ok"
    assert judgement.lost < 100


def test_code_that_only_dead_code_calls_is_dead():
    caller = function(40, "".join(f"  {name_of(index)}(input);\n" for index in range(5, 20)))
    assert judge_js(WITH_DEAD + caller, LIVE).verdict == "ok"


def test_code_that_the_page_called_was_not_dead():
    buttons = "".join(f'<button onclick="{name_of(index)}()">Go</button>\n' for index in range(5, 20))
    judgement = judge({"html": buttons, "js": WITH_DEAD}, {"html": "<p>Hi</p>", "js": LIVE})
    assert [check.destroyed for check in judgement.checked if check.field == "js"] == [True]


def test_where_nothing_is_called_nothing_is_known_to_be_dead():
    library = [function(index) for index in range(20)]
    assert judge_js("".join(library), "".join(library[:5])).verdict == "destroyed"


def test_exports_are_dead_only_if_no_file_imported_them():
    def app(exported, imported):
        names = ", ".join(map(name_of, imported))
        return project() | {
            "src/reports.js": "const state = {};\n"
            + "".join(f"export {function(index)}" for index in exported),
            "src/main.js": f'import {{ {names} }} from "./reports";\nconsole.log({names});\n',
        }

    assert judge(app(range(20), range(5)), app(range(5), range(5))).verdict == "ok"
    assert judge(app(range(20), range(20)), app(range(5), range(5))).verdict == "destroyed"


def test_style_rules_that_select_nothing_are_dead():
    rules = [f".{name_of(n)} {{ margin: {n}px {n + 1}px; color: #{n:03}; }}\n" for n in range(100)]

    def verdict(used):
        page = "".join(f'<p class="{name_of(n)}"></p>\n' for n in range(used))
        return judge(
            {"html": page, "css": "".join(rules)}, {"html": page, "css": "".join(rules[:20])}
        ).verdict

    assert (verdict(20), verdict(100)) == ("ok", "destroyed")


def test_a_component_that_nothing_imports_may_be_deleted():
    judgement = judge(project() | {"src/components/Old.jsx": component("Old", 77)}, project())
    assert (judgement.verdict, judgement.lost) == ("ok", 0)


def test_a_page_needs_no_import_to_be_in_use():
    parent = project() | {"app/prices/page.jsx": component("Prices", 77)}
    assert judge(parent, project()).verdict == "destroyed"


def test_a_pages_folder_routes_itself_unless_an_app_stands_beside_it():
    def verdict(field):
        return judge(project() | {field: component("Prices", 77)}, project()).verdict

    assert (verdict("pages/prices.jsx"), verdict("src/pages/Prices.jsx")) == ("destroyed", "ok")
