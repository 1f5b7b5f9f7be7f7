"""What only an edit shows: a drift from the design, and a table's settings that are no longer JSON."""

from refine_replay.checks import rules
from tests.checks.lint.twins import each, edited, without

SHEET, PAGE = "web/src/design.css", "web/src/Stock.jsx"
OPTIONS = '{{"rows": 5, "columns": [{"field": "name"}]}}'
APP = {
    SHEET: ":root { --accent: #0a7 }\n.page { margin: 0 }\n.title { color: var(--accent) }\n",
    PAGE: f"""import {{ TableBlock }} from "tables";

export default function Stock() {{
  return (
    <div className="page">
      <nav><a href="#add">Add</a></nav>
      <h1 className="title">Stock</h1>
      <p>What is on the shelves today.</p>
      <p>Counted every Monday.</p>
      <TableBlock id="stock" options={OPTIONS} />
      <p>Ask the office about anything else.</p>
    </div>
  );
}}
""",
}
REWRITTEN = """export default () => (
  <section><nav>Menu</nav><h2>Stock</h2><ul><li>What is on the shelves today.</li><li>Counted every Monday.</li></ul>
  <window.TableBlock rows={5} columns="name" /><small>Ask the office about anything else.</small></section>
);
"""
INLINE = edited(APP, PAGE, "<p>Counted", "<p style={{ margin: 4 }}>Counted")


def found(parent, output, check):
    findings = rules.judge(parent, output).findings
    return [(one.severity, one.field, one.line, one.message) for one in findings if one.check == check]


@each(
    "case",
    stylesheet=(edited(APP, SHEET, "0 }", "1em }"), SHEET, 1, "changed the design stylesheet"),
    rewritten=(APP | {PAGE: REWRITTEN}, PAGE, 1, "rewritten whole"),
    navigation=(edited(APP, PAGE, '<nav><a href="#add">Add</a></nav>', ""), PAGE, 1, "no longer has <nav>"),
    component=(edited(APP, PAGE, "<TableBlock", "<table"), PAGE, 1, "no longer has <TableBlock>"),
    inline_style=(INLINE, PAGE, 9, "inline style"),
    colour=(edited(APP, PAGE, "<p>Counted", '<p color="#ff0000">Counted'), PAGE, 9, "colour in hex"),
    colour_in_css=(
        APP | {"web/src/more.css": "#add {\n  color: #f00;\n}\n"},
        "web/src/more.css",
        2,
        "colour",
    ),
)
def test_a_drift_from_the_design_is_a_warning(case):
    output, field, line, says = case
    ((*place, message),) = found(APP, output, "design")
    assert place == ["warning", field, line]
    assert says in message
    assert found(without(APP, SHEET), without(output, SHEET), "design") == []


@each(
    "edit",
    with_its_classes=(
        APP,
        edited(APP, PAGE, "<p>Counted", '<p className="title"><a href="#bad">?</a>Counted'),
    ),
    an_old_style=(INLINE, edited(INLINE, PAGE, "Monday", "Friday")),
    moved=(
        APP,
        edited(APP, PAGE, '<nav><a href="#add">Add</a></nav>', "")
        | {"web/src/Menu.jsx": "export default <nav>Add</nav>;"},
    ),
    another_front_end=(APP, APP | {"admin/src/a.css": "a { color: #f00 }"}),
)
def test_an_edit_that_keeps_the_design(edit):
    assert found(*edit, "design") == []


def test_a_variable_names_another_stylesheet(monkeypatch):
    parent = {"theme.css": APP[SHEET], PAGE: APP[PAGE]}
    output = parent | {PAGE: INLINE[PAGE]}
    assert found(parent, output, "design") == []
    monkeypatch.setenv("REFINE_REPLAY_DESIGN_STYLESHEET", "theme.css")
    assert "classes of theme.css" in found(parent, output, "design")[0][3]


AS_TEXT = edited(APP, PAGE, OPTIONS, f"'{OPTIONS[1:-1]}'")


@each(
    "edit",
    bare_key=(APP, edited(APP, PAGE, '"rows": 5', "rows: 5")),
    closing_comma=(APP, edited(APP, PAGE, "}]}", "}],}")),
    not_a_number=(APP, edited(APP, PAGE, "5", "NaN")),
    in_a_string=(AS_TEXT, edited(AS_TEXT, PAGE, "}]}", "}}")),
)
def test_table_settings_that_are_no_longer_json(edit):
    ((*place, message),) = found(*edit, "table-settings")
    assert place == ["blocker", PAGE, 10]
    assert message.startswith("options of <TableBlock> is no longer strict JSON")
    assert found(edit[1], edited(edit[1], PAGE, "name", "title"), "table-settings") == []


def test_table_settings_may_change():
    assert found(APP, edited(APP, PAGE, '"rows": 5', '"rows": 10, "striped": true'), "table-settings") == []
