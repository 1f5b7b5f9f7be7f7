import json

import pytest

from refine_replay.checks.rules import judge
from tests.checks.breaking import PAGE_APP, PYTHON_APP, REACT_APP, checks_of, new_blockers, replaced

DOCUMENT = f"<!doctype html>\n<html>\n<body>\n{PAGE_APP['html']}<script>\n{PAGE_APP['js']}</script>\n</body>\n</html>\n"
APPS = {
    "js": PAGE_APP,
    "css": PAGE_APP,
    "html": PAGE_APP,
    "index.html": {"index.html": DOCUMENT},
    "src/App.tsx": REACT_APP,
    "src/seeds.ts": REACT_APP,
    "package.json": REACT_APP,
    "main.py": PYTHON_APP,
}


def in_the_middle(text, lines):
    cut = text.index("\n", len(text) // 2) + 1
    return text[:cut] + lines + text[cut:]


DEBRIS = {
    "a fence around": lambda text: f"```javascript\n{text}```\n",
    "an opening fence": lambda text: f"```\n{text}",
    "a closing fence": lambda text: f"{text}```",
    "a conflict": lambda text: in_the_middle(text, "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n"),
    "search and replace": lambda text: f"<<<<<<< SEARCH\n=======\n{text}>>>>>>> REPLACE\n",
    "a hunk header": lambda text: in_the_middle(text, "@@ -3,7 +3,8 @@\n"),
    "a diff header": lambda text: f"--- a/file\n+++ b/file\n{text}",
    "a fence's label": lambda text: f"javascript\n{text}",
    "a list of changes": lambda text: f"{text}\n**Changes made:**\n- Added the new button\n",
    "a builder's tag": lambda text: f"<lov-code>\n{text}",
    "prose before": lambda text: f"Here is the updated code:\n\n{text}",
    "prose with an apostrophe": lambda text: f"Sure! I've added the button you asked for.\n{text}",
    "prose after": lambda text: f"{text}\nLet me know if you need anything else!\n",
    "prose in French": lambda text: f"Voici le code mis à jour :\n\n{text}",
    "prose in Chinese": lambda text: f"以下是更新后的代码：\n\n{text}",
    "escaped newlines": lambda text: text.replace("\n", "\\n"),
}


@pytest.mark.parametrize("field", APPS)
@pytest.mark.parametrize("kind", DEBRIS)
def test_debris_breaks_a_field_and_loses_nothing(field, kind):
    parent = APPS[field]
    output = {**parent, field: DEBRIS[kind](parent[field])}
    assert [(found.check, found.field) for found in new_blockers(parent, output)] == [("debris", field)]
    assert judge(parent, output).verdict == "broken"


@pytest.mark.parametrize("field", ["js", "src/App.tsx", "src/seeds.ts", "main.py"])
@pytest.mark.parametrize("layout", ["{}: {}", "{:6}\t{}", "{} | {}", "{0}:{0}: {1}"])
def test_a_listing_with_line_numbers_is_debris(field, layout):
    parent = APPS[field]
    listing = "".join(layout.format(*line) for line in enumerate(parent[field].splitlines(keepends=True), 1))
    assert "debris" in checks_of(parent, {**parent, field: listing})


@pytest.mark.parametrize("field", APPS)
def test_a_field_encoded_as_a_json_string_is_debris(field):
    parent = APPS[field]
    assert "debris" in checks_of(parent, {**parent, field: json.dumps(parent[field])})


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("js", "let loans = [];", "-let loans = [];\n+let loans = [1];"),
        ("js", "  drawLoans();\n", "  drawLoans();\\n  alert(1);\n"),
        ("js", "  drawLoans();\n", "  ...\n"),
        ("js", "let loans = [];\n", "let loans = [];\nNow we draw the list.\n"),
        ("js", "let loans = [];\n", "let loans = [];\n```\n\n```js\n"),
        ("css", "  color: white;", "-  color: white;\n+  color: black;"),
        ("index.html", "let loans = [];\n", "let loans = [];\n```\n"),
    ],
)
def test_debris_among_the_lines(field, old, new):
    assert checks_of(APPS[field], replaced(APPS[field], field, old, new)) == ["debris"]


@pytest.mark.parametrize(("field", "tag"), [("js", "script"), ("css", "style"), ("src/App.tsx", "file")])
def test_a_tag_around_a_field_is_debris(field, tag):
    parent = APPS[field]
    assert checks_of(parent, {**parent, field: f"<{tag}>\n{parent[field]}</{tag}>\n"}) == ["debris"]


QUOTED = (
    "Here is the updated code:\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n@@ -1,2 +1,2 @@\n+const a = 1;\n...\n"
)
FENCED = f"```js\n{QUOTED}```\n"
TEMPLATE = FENCED.replace("`", "\\`")


@pytest.mark.parametrize(
    ("field", "addition"),
    [
        ("js", f"const help = `\n{TEMPLATE}`;\n"),
        ("js", f"const help = {json.dumps(FENCED)};\n"),
        ("js", f"/*\n{FENCED}*/\n"),
        ("js", "const steps = {\n  1: function next() {},\n};\nconst shown = `\n2: const a = 1;\n`;\n"),
        ("js", "const fence = /^```(\\w+)\\n/;\n"),
        ("js", "const sum = LIMIT\n  + loans.length\n  - LIMIT;\nconst all = [\n  ...loans,\n];\n"),
        (
            "src/App.tsx",
            "export const Help = () => (\n  <p>\n    Here is the updated code, isn't it?\n  </p>\n);\n",
        ),
        ("src/seeds.ts", "export enum Size {\n  Small = 1,\n}\ndeclare const Unit: string;\n"),
        ("css", f"/*\n{FENCED}*/\n"),
        ("css", 'p::after {\n  content: "```\\n";\n}\n'),
        ("css", "H1 span a,\nBody main p\n{\n  margin:\n    -1px\n    +1px;\n}\n"),
        ("html", f"<pre>\n{FENCED}</pre>\n"),
        ("html", f"<textarea>\n{FENCED}</textarea>\n"),
        ("html", f'<script type="text/markdown">\n{FENCED}</script>\n'),
        ("html", "<p>\nHere is the updated code for the gate.\n=======\n</p>\n"),
        ("html", "Open every Saturday morning.\n"),
        ("main.py", f'HELP = """\n{FENCED}"""\n'),
        ("main.py", "def later():\n    ...\n"),
    ],
)
def test_the_same_characters_as_content_are_fine(field, addition):
    assert new_blockers(APPS[field], {**APPS[field], field: APPS[field][field] + addition}) == []


@pytest.mark.parametrize(("field", "expected"), [("schema.sql", ["debris"]), ("README.md", [])])
def test_a_fence_in_a_language_with_no_grammar(field, expected):
    assert checks_of({field: "select 1;\n"}, {field: "```sql\nselect 1;\n```\n"}) == expected


CUTS = [
    ("js", "loans.push({ na"),
    ("js", "  drawLoans();\n"),
    ("js", ".value;\n  loans"),
    ("css", "background: sea"),
    ("html", '<p id="hi'),
    ("html", "Bring the se"),
    ("index.html", "  drawLoans();\n"),
    ("src/App.tsx", "Show</button>\n"),
    ("src/seeds.ts", "a.packets - b"),
    ("package.json", '"clsx"'),
    ("main.py", 'json.dumps({"head'),
]


@pytest.mark.parametrize(("field", "last_words"), CUTS)
def test_a_field_that_stops_mid_way(field, last_words):
    parent = APPS[field]
    text = "".join(parent[field].partition(last_words)[:2])
    (found,) = new_blockers(parent, {**parent, field: text})
    assert (found.check, found.line) == ("cut-off", text.rstrip().count("\n") + 1)
    assert "stops mid-way" in found.message


@pytest.mark.parametrize(
    ("field", "first_words"),
    [
        ("js", "  return `"),
        ("js", "nction describe"),
        ("css", "  margin: 0"),
        ("html", 'd="seed-name"'),
        ("index.html", "  <input"),
        ("src/App.tsx", "  sortSeeds,"),
        ("package.json", '    "react"'),
        ("main.py", '    """One line'),
    ],
)
def test_a_field_that_starts_mid_way(field, first_words):
    parent = APPS[field]
    output = {**parent, field: "".join(parent[field].partition(first_words)[1:])}
    assert any("starts mid-way" in found.message for found in new_blockers(parent, output))


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("js", "}\n\ndrawLoans();\n", "}\n"),
        ("js", "}\n\ndrawLoans();\n", "}\n\ndrawLoans()"),
        ("css", "main {\n  max-width: 40rem;\n  margin: 0 auto;\n}\n\n", ""),
        ("index.html", "</body>\n</html>\n", ""),
        ("index.html", "<!doctype html>\n", ""),
        ("main.py", '\n\ndef report(seeds):\n    return json.dumps({"headline": headline(seeds)})\n', ""),
    ],
)
def test_dropping_a_whole_first_or_last_part_is_no_cut(field, old, new):
    assert new_blockers(APPS[field], replaced(APPS[field], field, old, new)) == []


def test_debris_that_the_anchor_had_is_shown_and_not_blamed():
    parent = {**PAGE_APP, "js": DEBRIS["a fence around"](PAGE_APP["js"])}
    judgement = judge(parent, replaced(parent, "js", "LIMIT = 5", "LIMIT = 6"))
    assert judgement.verdict == "ok"
    assert [(found.check, found.inherited) for found in judgement.findings] == [("debris", True)]


@pytest.mark.parametrize("kind", DEBRIS)
def test_clearing_debris_passes(kind):
    assert new_blockers({**PAGE_APP, "js": DEBRIS[kind](PAGE_APP["js"])}, PAGE_APP) == []


@pytest.mark.parametrize("field", ["js", "css", "index.html", "src/App.tsx"])
def test_a_cut_inside_brackets_is_found_wherever_it_falls(field):
    parent, text = APPS[field], APPS[field][field]
    cuts = [at for at in range(0, len(text), 7) if text.count("{", 0, at) > text.count("}", 0, at)]
    assert len(cuts) > 10
    for at in cuts:
        assert new_blockers(parent, {**parent, field: text[:at]}), text[:at]
